//! Recognises the format of a host binary, and hands it to the reader of that format.

use super::binary::{HostBinary, Wanted};
use super::kept::{HEAD_SIZE, Kept};
use super::windows::{coff, pe};
use super::{elf, mach_o};
use crate::source::input::{Input, Remains};
use gpuport_core::Host;
use std::ops::Range;
use std::sync::Arc;

/// The format of a host binary.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Elf {
        section_table: u64,
        end: u64,
    },
    /// A Windows program or DLL.
    Pe {
        end: u64,
    },
    /// A Windows object file.
    Coff,
    /// Nothing but its platform is read, so that is known from the start.
    MachO(Host),
}

impl Kind {
    /// Recognises a host binary, and has the input keep what [`Self::describe`] will read.
    pub(crate) fn prepare(input: &mut Input<'_>) -> Option<Self> {
        let (kind, needed) = Self::recognise(input.get(0, HEAD_SIZE))?;
        for range in needed {
            input.keep(range);
        }
        Some(kind)
    }

    /// Has the input keep the symbol tables too.
    ///
    /// They can be large, so this waits until a module has turned up that they could name.
    pub(crate) fn keep_symbols(self, input: &mut Input<'_>) {
        if let Self::Elf { section_table, .. } = self {
            input.keep(elf::plan::symbol_tables(section_table));
        }
    }

    /// Where the program ends by its headers. A launcher has its archive after that.
    pub(crate) fn end(self) -> Option<u64> {
        match self {
            Self::Elf { end, .. } | Self::Pe { end } => Some(end),
            Self::Coff | Self::MachO(_) => None,
        }
    }

    /// The sections of a program or library that is all at hand, without its other tables.
    pub(crate) fn sections(self, bytes: &[u8]) -> Vec<(Range<u64>, Arc<str>)> {
        let remains = Input::memory(bytes).finish();
        let file = Kept::new(&remains);
        let outlined = match self {
            Self::Elf { .. } => elf::outline(file),
            Self::Pe { .. } => pe::outline(file),
            Self::Coff | Self::MachO(_) => None,
        };

        let mut binary = outlined.unwrap_or_default();
        binary.sort_sections();
        binary.sections
    }

    /// Reads the tables. Whatever was not kept, or is damaged, is left out.
    pub(crate) fn describe(self, remains: &Remains<'_>, wanted: &Wanted) -> HostBinary {
        let file = Kept::new(remains);
        let described = match self {
            Self::Elf { .. } => elf::describe(file, wanted),
            Self::Pe { .. } => pe::describe(file, wanted),
            Self::Coff => coff::describe(file),
            Self::MachO(host) => Some(HostBinary::new(host)),
        };

        let mut binary = described.unwrap_or_default();
        binary.sort_sections();
        binary
    }

    /// The format, and the parts of the file that describing it needs.
    fn recognise(head: &[u8]) -> Option<(Self, Vec<Range<u64>>)> {
        if let Some(plan) = elf::plan::Plan::new(head) {
            let kind = Self::Elf {
                section_table: plan.section_table,
                end: plan.end,
            };
            return Some((kind, plan.needed));
        }
        if let Some(host) = mach_o::host(head) {
            return Some((Self::MachO(host), Vec::new()));
        }
        if let Some(needed) = pe::plan(head) {
            return Some((
                Self::Pe {
                    end: pe::end(head)?,
                },
                needed,
            ));
        }
        Some((Self::Coff, coff::plan(head)?))
    }
}
