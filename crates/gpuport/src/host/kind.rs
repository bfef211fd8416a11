//! Recognises the format of a host binary, and hands it to the reader of that format.

use super::binary::{HostBinary, Wanted};
use super::kept::{HEAD_SIZE, Kept};
use super::windows::{coff, pe};
use super::{elf, mach_o};
use crate::source::input::{Input, Remains};
use gpuport_core::Host;
use std::ops::Range;

/// The format of a host binary.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Elf {
        section_table: u64,
    },
    /// A Windows program or DLL.
    Pe,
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
        if let Self::Elf { section_table } = self {
            input.keep(elf::plan::symbol_tables(section_table));
        }
    }

    /// Reads the tables. Whatever was not kept, or is damaged, is left out.
    pub(crate) fn describe(self, remains: &Remains<'_>, wanted: &Wanted) -> HostBinary {
        let file = Kept::new(remains);
        let described = match self {
            Self::Elf { .. } => elf::describe(file, wanted),
            Self::Pe => pe::describe(file, wanted),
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
            let section_table = plan.section_table;
            return Some((Self::Elf { section_table }, plan.needed));
        }
        if let Some(host) = mach_o::host(head) {
            return Some((Self::MachO(host), Vec::new()));
        }
        if let Some(needed) = pe::plan(head) {
            return Some((Self::Pe, needed));
        }
        Some((Self::Coff, coff::plan(head)?))
    }
}
