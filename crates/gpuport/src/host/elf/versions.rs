//! GNU symbol versions, which also tell the library that each import is from.

use super::file::ElfFile;
use crate::host::kept::name_at;
use object::elf::{self, Verdaux, Verdef, Vernaux, Verneed, Versym};
use object::pod::{self, Pod};
use object::read::elf::FileHeader;
use std::collections::HashMap;

/// Real lists have some dozen entries. Entries can overlap, so only a count bounds the work.
const MAX_ENTRIES: usize = 256;
const MAX_NEEDED_VERSIONS: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub(super) name: &'a [u8],
    /// The library that it is needed from; `None` for a version that this file defines.
    pub(super) library: Option<&'a [u8]>,
}

pub(super) struct Versions<'a, Elf: FileHeader> {
    endian: Elf::Endian,
    /// One for each symbol. It is empty if the file has no versions.
    of_symbols: &'a [Versym<Elf::Endian>],
    by_index: HashMap<u16, Version<'a>>,
}

impl<'a, Elf: FileHeader> Versions<'a, Elf> {
    /// `None` if the file has versions that cannot be read.
    pub(super) fn read(
        file: &ElfFile<'a, Elf>,
        strings: &'a [u8],
        symbol_count: usize,
    ) -> Option<Self> {
        let mut versions = Self {
            endian: file.endian,
            of_symbols: &[],
            by_index: HashMap::new(),
        };
        let has = |tag| file.dynamic_values(tag).next().is_some();
        if has(elf::DT_VERSYM) {
            let table = file.dynamic_table(elf::DT_VERSYM)?;
            versions.of_symbols = pod::slice_from_bytes(table, symbol_count).ok()?.0;
        }
        if has(elf::DT_VERDEF) {
            versions.add_defined(file.dynamic_table(elf::DT_VERDEF)?, strings)?;
        }
        if has(elf::DT_VERNEED) {
            versions.add_needed(file.dynamic_table(elf::DT_VERNEED)?, strings)?;
        }
        Some(versions)
    }

    pub(super) fn of_symbol(&self, position: usize) -> Option<Version<'a>> {
        let index = self.of_symbols.get(position)?.0.get(self.endian).index();
        self.by_index.get(&index.0).copied()
    }

    fn add_defined(&mut self, table: &'a [u8], strings: &'a [u8]) -> Option<()> {
        let endian = self.endian;
        let next = |entry: &Verdef<_>| entry.vd_next.get(endian);
        for Entry { fields, bytes } in linked_list(table, next)? {
            // The base entry names the file, and its symbols have no version.
            if fields.vd_flags.get(endian).contains(elf::VER_FLG_BASE) {
                continue;
            }
            let names = bytes.get(fields.vd_aux.get(endian) as usize..)?;
            let (first, _) = pod::from_bytes::<Verdaux<Elf::Endian>>(names).ok()?;
            let version = Version {
                name: name_at(strings, first.vda_name.get(endian))?,
                library: None,
            };
            self.by_index.insert(fields.vd_ndx.get(endian).0, version);
        }
        Some(())
    }

    fn add_needed(&mut self, table: &'a [u8], strings: &'a [u8]) -> Option<()> {
        let endian = self.endian;
        let next_library = |entry: &Verneed<_>| entry.vn_next.get(endian);
        let next_version = |entry: &Vernaux<_>| entry.vna_next.get(endian);

        let mut room = MAX_NEEDED_VERSIONS;
        for Entry { fields, bytes } in linked_list(table, next_library)? {
            let library = Some(name_at(strings, fields.vn_file.get(endian))?);
            let list = bytes.get(fields.vn_aux.get(endian) as usize..)?;
            for Entry { fields, .. } in linked_list(list, next_version)? {
                room = room.checked_sub(1)?;
                let name = name_at(strings, fields.vna_name.get(endian))?;
                let index = fields.vna_other(endian).index();
                self.by_index.insert(index.0, Version { name, library });
            }
        }
        Some(())
    }
}

struct Entry<'a, T> {
    fields: &'a T,
    /// All bytes from the start of the entry, which its offsets count from.
    bytes: &'a [u8],
}

/// The entries of a list in which each gives the distance to the next, or 0 at the end.
fn linked_list<T: Pod>(mut bytes: &[u8], next: impl Fn(&T) -> u32) -> Option<Vec<Entry<'_, T>>> {
    let mut entries = Vec::new();
    while entries.len() < MAX_ENTRIES {
        let (fields, _) = pod::from_bytes(bytes).ok()?;
        entries.push(Entry { fields, bytes });
        match next(fields) {
            0 => return Some(entries),
            distance => bytes = bytes.get(distance as usize..)?,
        }
    }
    None
}
