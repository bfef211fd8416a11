//! Symbols that stop the driver from loading a cubin as it is.

use crate::{Cubin, Error, damaged};
use gpuport_core::CubinObstacle;
use object::read::elf::{SectionHeader as _, Sym as _};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf};

/// Functions that the driver supplies.
const SYSTEM_CALLS: [&[u8]; 4] = [b"vprintf", b"malloc", b"free", b"__assertfail"];
const TEXTURE: u8 = 10;
const SAMPLER: u8 = 11;
const SURFACE: u8 = 12;
/// Until a cubin is linked, its variables lie in sections of NVIDIA's own types, which start here.
const FIRST_NVIDIA_SECTION: u32 = 0x7000_0000;

impl Cubin<'_> {
    pub(crate) fn first_obstacle(&self) -> Result<Option<CubinObstacle>, Error> {
        let symbols = self.symbols()?;
        let name = |symbol| symbols.symbol_name(LE, symbol).map_err(damaged);
        let text = |symbol| name(symbol).map(|name| String::from_utf8_lossy(name).into_owned());
        if let Some(sampler) = symbols.iter().find(|symbol| symbol.st_type().0 == SAMPLER) {
            return Ok(Some(CubinObstacle::Sampler(text(sampler)?)));
        }
        // The driver applies relocations in file order, and reports the first that it cannot.
        for index in self.relocated_symbols()? {
            let symbol = symbols.symbol(index).map_err(damaged)?;
            if let Some(section) = symbols.symbol_section(LE, symbol, index).map_err(damaged)? {
                if self
                    .sections
                    .section(section)
                    .map_err(damaged)?
                    .sh_type(LE)
                    .0
                    >= FIRST_NVIDIA_SECTION
                {
                    return Ok(Some(CubinObstacle::Unplaced(text(symbol)?)));
                }
            } else if matches!(symbol.st_type().0, TEXTURE | SURFACE) {
                return Ok(Some(CubinObstacle::Unplaced(text(symbol)?)));
            } else if symbol.is_undefined(LE)
                && symbol.st_bind() == elf::STB_GLOBAL
                && !SYSTEM_CALLS.contains(&name(symbol)?)
            {
                return Ok(Some(CubinObstacle::Undefined(text(symbol)?)));
            }
        }
        Ok(None)
    }

    /// The symbols that a relocatable cubin's code and data refer to.
    fn relocated_symbols(&self) -> Result<Vec<SymbolIndex>, Error> {
        let (mut indices, mut bytes_read) = (Vec::new(), 0);
        for section in self.sections.iter().filter(|_| self.is_relocatable()) {
            let entry_size = match section.sh_type(LE) {
                elf::SHT_REL => 16,
                elf::SHT_RELA => 24,
                _ => continue,
            };
            let target = self
                .sections
                .section(SectionIndex(section.sh_info(LE) as usize))
                .map_err(damaged)?;
            if !target.sh_flags(LE).contains(elf::SHF_ALLOC) {
                continue;
            }
            let entries = section.data(LE, self.bytes).map_err(damaged)?;
            bytes_read += entries.len();
            if bytes_read > self.bytes.len() {
                return Err(damaged("its relocations overlap"));
            }
            let symbol = |entry: &[u8]| {
                u32::from_le_bytes([entry[12], entry[13], entry[14], entry[15]]) as usize
            };
            indices.extend(
                entries
                    .chunks_exact(entry_size)
                    .map(symbol)
                    .filter(|&index| index != 0)
                    .map(SymbolIndex),
            );
        }
        Ok(indices)
    }
}
