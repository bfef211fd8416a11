//! Finds the names of the arrays in which a program embeds its modules.

use super::file::ElfFile;
use crate::host::kept::Kept;
use object::read::elf::{FileHeader, SectionHeader, Sym, SymbolTable};
use object::{SymbolIndex, elf};
use std::collections::HashMap;

/// The names of the objects that start at these file offsets, which must be in ascending order.
pub(super) fn names_at<Elf: FileHeader>(
    file: &ElfFile<'_, Elf>,
    offsets: &[u64],
) -> HashMap<u64, String> {
    let mut names = HashMap::new();
    for kind in [elf::SHT_DYNSYM, elf::SHT_SYMTAB] {
        let Ok(table) = file.sections.symbols(file.endian, file.data, kind) else {
            continue;
        };
        for (index, symbol) in table.enumerate() {
            if may_name_data(symbol)
                && let Some(offset) = file_offset(file, &table, index, symbol)
                && offsets.binary_search(&offset).is_ok()
                && let Ok(name) = table.symbol_name(file.endian, symbol)
            {
                names.insert(offset, String::from_utf8_lossy(name).into_owned());
            }
        }
    }
    names
}

/// The symbols that `objcopy` and `.incbin` make have no type, but they are global.
fn may_name_data(symbol: &impl Sym) -> bool {
    symbol.st_type() == elf::STT_OBJECT || symbol.st_bind() != elf::STB_LOCAL
}

/// Goes by the symbol's section, because an object file has no segments.
fn file_offset<'a, Elf: FileHeader>(
    file: &ElfFile<'a, Elf>,
    table: &SymbolTable<'a, Elf, Kept<'a>>,
    index: SymbolIndex,
    symbol: &Elf::Sym,
) -> Option<u64> {
    let section_index = table.symbol_section(file.endian, symbol, index).ok()??;
    let section = file.sections.section(section_index).ok()?;

    let address: u64 = symbol.st_value(file.endian).into();
    let within = address.checked_sub(section.sh_addr(file.endian).into())?;
    file.place_of(section)?.start.checked_add(within)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::binary::Wanted;
    use crate::host::elf::testing::ElfBuilder;
    use crate::host::testing::describe;

    /// The name that is found for data that has one symbol, `shader`, of this binding and type.
    fn name_with(binding: elf::SymbolBind, kind: elf::SymbolType) -> Option<String> {
        let mut file = ElfBuilder::new(elf::EM_X86_64);
        let data = file.add_section(".rodata", elf::SHT_PROGBITS, &[0; 32]);
        let offset = data.start + 8;
        file.add_symbol("shader", elf::SymbolInfo::new(binding, kind), offset);
        let object = elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_OBJECT);
        file.add_symbol("not_asked_for", object, data.start);

        let wanted = Wanted {
            symbols_at: vec![offset],
            ..Wanted::default()
        };
        let mut names = describe(&file.finish(), &wanted).unwrap().symbols;
        let name = names.remove(&offset);
        assert_eq!(names, HashMap::new());
        name
    }

    #[test]
    fn a_static_array_is_named() {
        let name = name_with(elf::STB_LOCAL, elf::STT_OBJECT);
        assert_eq!(name.as_deref(), Some("shader"));
    }

    #[test]
    fn a_global_symbol_needs_no_type() {
        let name = name_with(elf::STB_GLOBAL, elf::STT_NOTYPE);
        assert_eq!(name.as_deref(), Some("shader"));
    }

    #[test]
    fn a_local_label_is_no_name() {
        assert_eq!(name_with(elf::STB_LOCAL, elf::STT_NOTYPE), None);
    }
}
