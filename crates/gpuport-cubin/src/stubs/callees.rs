//! Finds which function a call goes to, where the address is filled in as the module loads.

use crate::attributes;
use crate::sections::{Sections, Symbols};
use gpuport_core::KernelBody;
use object::elf::{Rel64, Rela64};
use object::read::elf::Sym as _;
use object::{LittleEndian as LE, SymbolIndex, pod};
use zerocopy::FromBytes;
use zerocopy::little_endian::U32;

// Attributes of `.nv.info.<kernel>`. Each is a list of numbers.
/// The symbols of the functions that the kernel uses and the cubin does not define.
const EXTERNAL_SYMBOLS: u8 = 0x0f;
/// The offsets of its calls to functions that the driver supplies.
const SYSTEM_CALL_OFFSETS: u8 = 0x46;

/// A stub calls a function or two. With this bound, a long list cannot be searched for every call.
const MOST_ENTRIES: usize = 64;

/// The records of one kernel that tell where its calls go.
pub(crate) struct Callees<'c, 'a> {
    pub(crate) sections: &'c Sections<'a>,
    pub(crate) symbols: &'c Symbols<'a>,
    pub(crate) kernel: &'c str,
    /// Its section `.nv.info.<kernel>`.
    pub(crate) info: &'a [u8],
}

impl Callees<'_, '_> {
    /// What the call at `offset` does: it prints, it asserts, or it is work.
    pub(super) fn of_call(&self, offset: usize) -> KernelBody {
        if self.numbers(SYSTEM_CALL_OFFSETS).any(|each| each == offset) {
            // The list does not say which call goes to which function.
            let bodies = self
                .numbers(EXTERNAL_SYMBOLS)
                .map(|each| self.of_symbol(each));
            return bodies.reduce(KernelBody::and).unwrap_or(KernelBody::Works);
        }
        // Before CUDA 12, a call is relocated in place.
        match self.symbol_relocated_at(offset as u64) {
            Some(symbol) => self.of_symbol(symbol as usize),
            None => KernelBody::Works,
        }
    }

    fn numbers(&self, attribute: u8) -> impl Iterator<Item = usize> {
        let record = attributes::records(self.info).find(|each| each.attribute == attribute);
        let numbers = record.and_then(|record| <[U32]>::ref_from_bytes(record.value).ok());
        let numbers = numbers.filter(|numbers| numbers.len() <= MOST_ENTRIES);
        let numbers = numbers.unwrap_or_default().iter();
        numbers.map(|number| number.get() as usize)
    }

    fn symbol_relocated_at(&self, offset: u64) -> Option<u32> {
        let plain = self.relocations::<Rel64<LE>>(".rel");
        let with_addends = self.relocations::<Rela64<LE>>(".rela");
        let mut all = plain.map(Rela64::from).chain(with_addends);
        let relocation = all.find(|each| each.r_offset.get(LE) == offset)?;
        Some(relocation.r_sym(LE, false))
    }

    fn relocations<T: pod::Pod>(&self, prefix: &str) -> impl Iterator<Item = T> {
        let name = format!("{prefix}.text.{}", self.kernel);
        let table = self.sections.data_of(&name).ok().flatten();
        let entries = pod::slice_from_all_bytes(table.unwrap_or_default());
        entries
            .unwrap_or_default()
            .iter()
            .copied()
            .take(MOST_ENTRIES)
    }

    fn of_symbol(&self, index: usize) -> KernelBody {
        let symbol = self.symbols.symbol(SymbolIndex(index)).ok();
        let external = symbol.filter(|symbol| symbol.is_undefined(LE));
        let name = external.and_then(|symbol| self.symbols.symbol_name(LE, symbol).ok());
        name.and_then(KernelBody::of_calling)
            .unwrap_or(KernelBody::Works)
    }
}
