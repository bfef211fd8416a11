//! A cubin's kernels, with their resources.

use crate::{Cubin, Elf, Error, attributes, damaged};
use gpuport_core::Kernel;
use object::LittleEndian as LE;
use object::elf;
use object::read::elf::{SectionHeader as _, Sym as _, SymbolTable};
use std::collections::HashMap;

/// The bit of `st_other` that marks a kernel.
const ENTRY: u8 = 0x10;
const REGISTER_COUNT: u8 = 0x2f;
const MIN_STACK_SIZE: u8 = 0x12;

impl<'a> Cubin<'a> {
    pub(crate) fn symbols(&self) -> Result<SymbolTable<'a, Elf>, Error> {
        self.sections
            .symbols(LE, self.bytes, elf::SHT_SYMTAB)
            .map_err(damaged)
    }

    /// Its kernels, with the figures that `cuobjdump -res-usage` prints.
    pub fn kernels(&self) -> Result<Vec<Kernel>, Error> {
        let mut figures = HashMap::new();
        for (attribute, data) in attributes::records(self.section(".nv.info")?.unwrap_or_default())
        {
            if let (REGISTER_COUNT | MIN_STACK_SIZE, [symbol, value]) =
                (attribute, data.as_chunks().0)
            {
                figures.insert(
                    (attribute, u32::from_le_bytes(*symbol) as usize),
                    u32::from_le_bytes(*value),
                );
            }
        }
        let mut banks: HashMap<&[u8], Vec<(u8, u64)>> = HashMap::new();
        let mut shared = HashMap::new();
        for (name, section) in &self.by_name {
            if let Some(kernel) = name.strip_prefix(b".nv.shared.") {
                shared.insert(kernel, section.sh_size(LE));
            } else if let Some((bank, kernel)) = constant_bank(name) {
                banks
                    .entry(kernel)
                    .or_default()
                    .push((bank, section.sh_size(LE)));
            }
        }
        let symbols = self.symbols()?;
        let (mut kernels, mut name_bytes) = (Vec::new(), 0);
        for (index, symbol) in symbols.enumerate() {
            if symbol.st_type() != elf::STT_FUNC
                || symbol.st_other().0 & ENTRY == 0
                || symbol.is_undefined(LE)
            {
                continue;
            }
            let name = symbols.symbol_name(LE, symbol).map_err(damaged)?;
            name_bytes += name.len();
            if name_bytes > self.bytes.len() {
                return Err(damaged("its kernel names overlap"));
            }
            let text = symbols
                .symbol_section(LE, symbol, index)
                .ok()
                .flatten()
                .and_then(|at| self.sections.section(at).ok());
            let mut kernel = Kernel::new(String::from_utf8_lossy(name));
            let in_section_header = text
                .map(|text| text.sh_info(LE) >> 24)
                .filter(|&count| count != 0);
            kernel.registers = figures
                .get(&(REGISTER_COUNT, index.0))
                .copied()
                .or(in_section_header);
            // All ones marks a stack of unknown size, as with recursion.
            kernel.stack = Some(
                figures
                    .get(&(MIN_STACK_SIZE, index.0))
                    .copied()
                    .unwrap_or(0),
            )
            .filter(|&n| n != u32::MAX);
            kernel.shared = Some(shared.get(name).copied().unwrap_or(0));
            kernel.constant_banks = banks.remove(name).unwrap_or_default();
            kernel.constant_banks.sort_unstable();
            kernel.size = text.map_or(0, |text| text.sh_size(LE).min(self.bytes.len() as u64));
            kernels.push(kernel);
        }
        Ok(kernels)
    }

    /// Whether it defines no function and no variable, as the stub that the host link adds.
    pub fn is_empty(&self) -> bool {
        let defines = |name: &[u8]| {
            [&b".text."[..], b".nv.global", b".nv.constant"]
                .iter()
                .any(|p| name.starts_with(p))
        };
        !self
            .by_name
            .iter()
            .any(|(name, section)| defines(name) && section.sh_size(LE) > 0)
    }
}

/// Reads `.nv.constant<bank>.<kernel>`.
fn constant_bank(section: &[u8]) -> Option<(u8, &[u8])> {
    let rest = section.strip_prefix(b".nv.constant")?;
    let dot = memchr::memchr(b'.', rest)?;
    Some((
        std::str::from_utf8(&rest[..dot]).ok()?.parse().ok()?,
        &rest[dot + 1..],
    ))
}
