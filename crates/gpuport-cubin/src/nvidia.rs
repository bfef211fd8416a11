//! NVIDIA's flavour of ELF: the values that it adds to the standard's.

use object::LittleEndian as LE;
use object::elf::{self, SectionType, SymbolType};

pub(crate) type FileHeader = elf::FileHeader64<LE>;
pub(crate) type SectionHeader = elf::SectionHeader64<LE>;
pub(crate) type Symbol = elf::Sym64<LE>;

/// The bit of `e_flags` that marks an `a` target in ABI 7.
pub(crate) const EF_ARCHITECTURE_ABI_7: u32 = 0x800;
/// The same in ABI 8. Only CUDA 12 sets it; CUDA 13 has a record in `.nv.compat` instead.
pub(crate) const EF_ARCHITECTURE_ABI_8: u32 = 0x8;

/// Global memory that a relocatable cubin reserves. It has no bytes in the file.
pub(crate) const SHT_GLOBAL: SectionType = SectionType(elf::SHT_LOPROC + 0x7);
/// Shared memory that a relocatable cubin reserves. It has no bytes in the file.
pub(crate) const SHT_SHARED: SectionType = SectionType(elf::SHT_LOPROC + 0xa);

pub(crate) const STT_TEXTURE: SymbolType = SymbolType(elf::STT_LOOS);
pub(crate) const STT_SAMPLER: SymbolType = SymbolType(elf::STT_LOOS + 1);
pub(crate) const STT_SURFACE: SymbolType = SymbolType(elf::STT_LOOS + 2);

/// The bit of `st_other` that tells a kernel from a device function.
pub(crate) const STO_KERNEL: u8 = 0x10;
