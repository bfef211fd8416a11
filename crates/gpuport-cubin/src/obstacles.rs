//! Symbols that stop the driver from loading a cubin as it is.

use crate::nvidia::{self, Symbol};
use crate::sections::{Sections, Symbols, damaged};
use gpuport_core::{CubinObstacle, Error, catalog};
use object::pod::{self, Pod};
use object::read::elf::{SectionHeader as _, Sym as _};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf};

/// The first sampler. The driver refuses a cubin that has one, whether or not it is linked.
pub(crate) fn sampler(symbols: &Symbols<'_>) -> Result<Option<CubinObstacle>, Error> {
    for symbol in symbols.iter() {
        if symbol.st_type() == nvidia::STT_SAMPLER {
            return Ok(Some(CubinObstacle::Sampler(name_of(symbols, symbol)?)));
        }
    }
    Ok(None)
}

/// The first reference of a relocatable cubin that only a linker could resolve.
///
/// The driver applies relocations in file order, and its error is that of the first that fails.
pub(crate) fn unresolved_reference(
    sections: &Sections<'_>,
    symbols: &Symbols<'_>,
) -> Result<Option<CubinObstacle>, Error> {
    for index in referenced_symbols(sections)? {
        if let Some(obstacle) = obstacle_in_reference(sections, symbols, index)? {
            return Ok(Some(obstacle));
        }
    }
    Ok(None)
}

fn obstacle_in_reference(
    sections: &Sections<'_>,
    symbols: &Symbols<'_>,
    index: SymbolIndex,
) -> Result<Option<CubinObstacle>, Error> {
    let symbol = symbols.symbol(index).map_err(damaged)?;
    let is_unplaced = match symbols.symbol_section(LE, symbol, index).map_err(damaged)? {
        // Until a cubin is linked, its variables lie in sections of NVIDIA's own types.
        Some(section) => sections.get(section)?.sh_type(LE).0 >= elf::SHT_LOPROC,
        None => matches!(symbol.st_type(), nvidia::STT_TEXTURE | nvidia::STT_SURFACE),
    };
    if is_unplaced {
        return Ok(Some(CubinObstacle::Unplaced(name_of(symbols, symbol)?)));
    }

    if symbol.is_undefined(LE) && symbol.st_bind() == elf::STB_GLOBAL {
        let name = symbols.symbol_name(LE, symbol).map_err(damaged)?;
        if !catalog::is_driver_function(name) {
            return Ok(Some(CubinObstacle::Undefined(name_of(symbols, symbol)?)));
        }
    }
    Ok(None)
}

/// The symbols that the relocations of code and data refer to, in file order.
fn referenced_symbols(sections: &Sections<'_>) -> Result<Vec<SymbolIndex>, Error> {
    let mut indices = Vec::new();
    let mut bytes_read = 0;
    for section in sections.in_file_order() {
        let kind = section.sh_type(LE);
        if kind != elf::SHT_REL && kind != elf::SHT_RELA {
            continue;
        }
        // Debug information has relocations too, but it is not loaded.
        let patched = sections.get(SectionIndex(section.sh_info(LE) as usize))?;
        if !patched.sh_flags(LE).contains(elf::SHF_ALLOC) {
            continue;
        }

        let data = sections.data(section)?;
        // Reading many tables that overlap would take quadratic time and memory.
        bytes_read += data.len();
        if bytes_read > sections.file_size() {
            return Err(damaged("its relocations overlap"));
        }

        if kind == elf::SHT_REL {
            let relocations = whole_entries::<elf::Rel64<LE>>(data).iter();
            indices.extend(relocations.filter_map(|rel| symbol_index(rel.r_sym(LE))));
        } else {
            let relocations = whole_entries::<elf::Rela64<LE>>(data).iter();
            indices.extend(relocations.filter_map(|rela| symbol_index(rela.r_sym(LE, false))));
        }
    }
    Ok(indices)
}

/// The entries of a table, without any stray bytes after the last.
fn whole_entries<T: Pod>(table: &[u8]) -> &[T] {
    let count = table.len() / size_of::<T>();
    pod::slice_from_bytes(table, count).map_or(&[], |(entries, _)| entries)
}

fn symbol_index(r_sym: u32) -> Option<SymbolIndex> {
    match r_sym {
        0 => None,
        index => Some(SymbolIndex(index as usize)),
    }
}

fn name_of(symbols: &Symbols<'_>, symbol: &Symbol) -> Result<String, Error> {
    let name = symbols.symbol_name(LE, symbol).map_err(damaged)?;
    Ok(String::from_utf8_lossy(name).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cubin::Cubin;
    use crate::testing::CubinBuilder;
    use CubinObstacle::{Sampler, Undefined, Unplaced};

    fn relocatable() -> CubinBuilder {
        let mut cubin = CubinBuilder::sm_90();
        cubin.header.e_type.set(LE, elf::ET_REL);
        cubin
    }

    fn import(cubin: &mut CubinBuilder, name: &str) -> SymbolIndex {
        cubin.add_symbol(name, elf::STT_FUNC, elf::SHN_UNDEF)
    }

    /// Adds a code section that refers to the symbol.
    fn refer_to(cubin: &mut CubinBuilder, symbol: SymbolIndex) -> elf::SymbolSection {
        let code = cubin.add_section(".text.k", b"code");
        cubin.section(code).sh_flags.set(LE, elf::SHF_ALLOC);
        let relocation = elf::Rela64::<LE> {
            r_offset: 0.into(),
            r_info: ((symbol.0 as u64) << 32).into(),
            r_addend: 0.into(),
        };
        let table = cubin.add_section(".rela.text.k", pod::bytes_of(&relocation));
        cubin.section(table).sh_type.set(LE, elf::SHT_RELA);
        cubin.section(table).sh_info.set(LE, code.0.into());
        code
    }

    fn obstacle(cubin: CubinBuilder) -> Option<CubinObstacle> {
        let bytes = cubin.finish();
        let requirement = Cubin::parse(&bytes).unwrap().requirement();
        requirement.unwrap().obstacle
    }

    #[test]
    fn the_first_reference_decides_and_not_the_first_symbol() {
        let mut cubin = relocatable();
        let earlier = import(&mut cubin, "earlier");
        let later = import(&mut cubin, "later");
        refer_to(&mut cubin, later);
        refer_to(&mut cubin, earlier);
        assert_eq!(obstacle(cubin), Some(Undefined("later".into())));
    }

    #[test]
    fn the_driver_supplies_vprintf() {
        let mut cubin = relocatable();
        let symbol = import(&mut cubin, "vprintf");
        refer_to(&mut cubin, symbol);
        assert_eq!(obstacle(cubin), None);
    }

    #[test]
    fn an_import_that_nothing_refers_to_is_harmless() {
        let mut cubin = relocatable();
        import(&mut cubin, "unused");
        assert_eq!(obstacle(cubin), None);
    }

    #[test]
    fn references_from_sections_that_are_not_loaded_are_harmless() {
        let mut cubin = relocatable();
        let symbol = import(&mut cubin, "helper");
        let section = refer_to(&mut cubin, symbol);
        cubin.section(section).sh_flags = elf::SectionFlags(0).into();
        assert_eq!(obstacle(cubin), None);
    }

    #[test]
    fn a_variable_has_no_place_before_linking() {
        let mut cubin = relocatable();
        let globals = cubin.add_section(".nv.global", &[]);
        cubin.section(globals).sh_type.set(LE, nvidia::SHT_GLOBAL);
        let symbol = cubin.add_symbol("counter", elf::STT_OBJECT, globals);
        refer_to(&mut cubin, symbol);
        assert_eq!(obstacle(cubin), Some(Unplaced("counter".into())));
    }

    #[test]
    fn a_texture_has_no_place_before_linking() {
        let mut cubin = relocatable();
        let symbol = cubin.add_symbol("image", nvidia::STT_TEXTURE, elf::SHN_UNDEF);
        refer_to(&mut cubin, symbol);
        assert_eq!(obstacle(cubin), Some(Unplaced("image".into())));
    }

    #[test]
    fn a_sampler_stops_even_a_linked_cubin() {
        let mut cubin = CubinBuilder::sm_90();
        cubin.add_symbol("nearest", nvidia::STT_SAMPLER, elf::SHN_UNDEF);
        assert_eq!(obstacle(cubin), Some(Sampler("nearest".into())));
    }
}
