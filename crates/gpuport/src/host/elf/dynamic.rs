//! Reads what an ELF file imports from GPU libraries, and what it exports if it is one.
//!
//! Like the system's loader, this goes by the dynamic segment. patchelf moves its tables, and some
//! files have no sections.

use super::file::ElfFile;
use super::versions::Versions;
use crate::host::binary::Wanted;
use crate::host::dynamic::{Dynamic, Library, MAX_GPU_LIBRARIES, MAX_SYMBOLS};
use crate::host::kept::name_at;
use gpuport_core::catalog::{is_gpu_library, is_gpu_symbol};
use gpuport_core::{Binding, Symbol};
use object::read::elf::{FileHeader, GnuHashTable, HashTable, SectionHeader, Sym};
use object::{elf, pod};

const MAX_NEEDED: usize = 1024;
const MAX_SEARCH_FOLDERS: usize = 32;
/// A wheel's search path names a dozen packages, and so is longer than any other name.
const LONGEST_SEARCH_PATH: usize = 4096;
/// Enough of a name to tell whether it may be a GPU library's, without finding its end.
const NAME_START: usize = 16;

pub(super) fn read<Elf: FileHeader>(file: &ElfFile<'_, Elf>, wanted: &Wanted) -> Dynamic {
    let mut dynamic = Dynamic::default();
    if file.dynamic_values(elf::DT_STRTAB).next().is_none() {
        return dynamic;
    }
    let strings = file.dynamic_table(elf::DT_STRTAB).unwrap_or_default();

    let has_all_needed = read_needed(file, strings, &mut dynamic).is_some();
    let name = file.dynamic_values(elf::DT_SONAME).next();
    let name = name.and_then(|offset| gpu_library(name_at(strings, offset)?));
    let is_library = name.is_some() || wanted.is_gpu_library;
    if dynamic.needed.is_empty() && !is_library && !wanted.has_code {
        return dynamic;
    }

    dynamic.binding = binding(file);
    dynamic.search_folders = search_folders(file, strings).unwrap_or_default();

    let symbols = Symbols::read(file, strings);
    let imports = symbols
        .as_ref()
        .and_then(|all| all.read_imports(&mut dynamic));
    dynamic.has_unread_imports = !has_all_needed || imports.is_none();
    if is_library {
        dynamic.library = Some(Library {
            name: name.map(String::from),
            exports: symbols.and_then(|all| all.exports(&mut dynamic)),
        });
    }
    dynamic
}

fn gpu_library(name: &[u8]) -> Option<&str> {
    str::from_utf8(name)
        .ok()
        .filter(|name| is_gpu_library(name))
}

/// `None` if some could not be read.
fn read_needed<Elf: FileHeader>(
    file: &ElfFile<'_, Elf>,
    strings: &[u8],
    dynamic: &mut Dynamic,
) -> Option<()> {
    for (position, offset) in file.dynamic_values(elf::DT_NEEDED).enumerate() {
        if position == MAX_NEEDED || dynamic.needed.len() == MAX_GPU_LIBRARIES {
            return None;
        }
        if let Some(name) = gpu_library(name_at(strings, offset)?) {
            let name = dynamic.copy(name.as_bytes());
            dynamic.needed.insert(name, Vec::new());
        }
    }
    Some(())
}

fn binding<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> Binding {
    let value = |tag| file.dynamic_values(tag).next();
    let flags = elf::DynamicFlags(value(elf::DT_FLAGS).unwrap_or(0));
    let more_flags = elf::DynamicFlags1(value(elf::DT_FLAGS_1).unwrap_or(0));

    if value(elf::DT_BIND_NOW).is_some()
        || flags.contains(elf::DF_BIND_NOW)
        || more_flags.contains(elf::DF_1_NOW)
    {
        Binding::AtLoad
    } else if file.is_program() {
        Binding::AtFirstCall
    } else {
        Binding::ByOpener
    }
}

/// The folders of its search path that lie relative to the file, and so may be in the input.
fn search_folders<Elf: FileHeader>(file: &ElfFile<'_, Elf>, strings: &[u8]) -> Option<Vec<String>> {
    let mut offsets = file
        .dynamic_values(elf::DT_RUNPATH)
        .chain(file.dynamic_values(elf::DT_RPATH));
    let rest = strings.get(usize::try_from(offsets.next()?).ok()?..)?;
    let length = rest
        .iter()
        .take(LONGEST_SEARCH_PATH)
        .position(|&byte| byte == 0)?;

    let folders = str::from_utf8(&rest[..length]).ok()?.split(':');
    let relative = folders.filter_map(|folder| {
        let rest = folder
            .strip_prefix("$ORIGIN")
            .or(folder.strip_prefix("${ORIGIN}"))?;
        Some(format!(".{rest}"))
    });
    Some(relative.take(MAX_SEARCH_FOLDERS).collect())
}

struct Symbols<'a, Elf: FileHeader> {
    endian: Elf::Endian,
    table: &'a [Elf::Sym],
    strings: &'a [u8],
    versions: Versions<'a, Elf>,
}

impl<'a, Elf: FileHeader> Symbols<'a, Elf> {
    fn read(file: &ElfFile<'a, Elf>, strings: &'a [u8]) -> Option<Self> {
        let count = symbol_count(file)?;
        let (table, _) = pod::slice_from_bytes(file.dynamic_table(elf::DT_SYMTAB)?, count).ok()?;
        Some(Self {
            endian: file.endian,
            table,
            strings,
            versions: Versions::read(file, strings, count)?,
        })
    }

    /// `None` if some could not be read. A weak import need not be there, and is passed over.
    fn read_imports(&self, dynamic: &mut Dynamic) -> Option<()> {
        let mut room = MAX_SYMBOLS;
        for (position, symbol) in self.table.iter().enumerate() {
            if !symbol.is_undefined(self.endian) || symbol.st_bind() != elf::STB_GLOBAL {
                continue;
            }
            room = room.checked_sub(1)?;

            let offset = symbol.st_name(self.endian);
            let Some(version) = self.versions.of_symbol(position) else {
                let rest = self.strings.get(offset as usize..)?;
                if is_gpu_symbol(&rest[..rest.len().min(NAME_START)]) {
                    let name = dynamic.copy(name_at(self.strings, offset)?);
                    dynamic.unbound.push(name);
                }
                continue;
            };

            let library = version.library.and_then(|name| str::from_utf8(name).ok());
            if let Some(index) = library.and_then(|name| dynamic.needed.get_index_of(name))
                && let Some(name) = name_at(self.strings, offset)
            {
                let symbol = Symbol::new(dynamic.copy(name), Some(dynamic.copy(version.name)));
                dynamic.needed[index].push(symbol);
            }
        }
        Some(())
    }

    /// Names that are too long to read are left out, as they are of the imports.
    fn exports(&self, dynamic: &mut Dynamic) -> Option<Vec<Symbol>> {
        let mut exports = Vec::new();
        for (position, symbol) in self.table.iter().enumerate() {
            if symbol.is_undefined(self.endian) || symbol.is_local() {
                continue;
            }
            if exports.len() == MAX_SYMBOLS {
                return None;
            }

            // No import is tied to a C++ name without a version, and cuSPARSELt has 90,000.
            let version = self.versions.of_symbol(position);
            let rest = self.strings.get(symbol.st_name(self.endian) as usize..)?;
            if version.is_none() && rest.starts_with(b"_Z") {
                continue;
            }
            if let Some(name) = name_at(rest, 0_u32) {
                let version = version.map(|version| dynamic.copy(version.name));
                exports.push(Symbol::new(dynamic.copy(name), version));
            }
        }
        Some(exports)
    }
}

/// The dynamic segment does not state it. Without sections, it follows from a hash table.
fn symbol_count<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> Option<usize> {
    let endian = file.endian;
    let mut sections = file.sections.iter();
    if let Some(section) = sections.find(|section| section.sh_type(endian) == elf::SHT_DYNSYM) {
        let size = usize::try_from(section.sh_size(endian).into()).ok()?;
        return Some(size / size_of::<Elf::Sym>());
    }

    let count = match file.dynamic_table(elf::DT_HASH) {
        Some(table) => HashTable::<Elf>::parse(endian, table)
            .ok()?
            .symbol_table_length(),
        None => {
            let table = file.dynamic_table(elf::DT_GNU_HASH)?;
            GnuHashTable::<Elf>::parse(endian, table)
                .ok()?
                .symbol_table_length(endian)?
        }
    };
    Some(count as usize)
}
