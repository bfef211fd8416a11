//! AMD code objects, as LLVM's "User Guide for AMDGPU Backend" describes them.

use crate::metadata;
use gpuport_core::{AmdRequirement, AmdTarget, Error, ErrorKind, Gfx, Kernel, Requirement, Target};
use object::read::elf::{ElfFile64, ElfSymbol64, FileHeader as _};
use object::{LittleEndian as LE, Object, ObjectSection, ObjectSymbol, elf, pod};
use std::collections::HashMap;
use std::fmt::Display;
use std::mem::offset_of;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

type FileHeader = elf::FileHeader64<LE>;

const HEADER_SIZE: usize = size_of::<FileHeader>();
const ELFOSABI_AMDGPU_HSA: elf::OsAbi = elf::OsAbi(64);
/// ELF ABI version 0 is code object version 2.
const FIRST_VERSION: u8 = 2;
/// Before this version, the flags cannot say that a feature must be on or off.
const FIRST_VERSION_WITH_MODES: u8 = 4;

// Fields of `e_flags`.
const PROCESSOR_MASK: u32 = 0xff;
const XNACK_SHIFT: u32 = 8;
const SRAMECC_SHIFT: u32 = 10;
const MODE_MASK: u32 = 0b11;
// The other modes are "unsupported" and "any", and ask nothing of the GPU.
const MODE_OFF: u32 = 2;
const MODE_ON: u32 = 3;

/// Names may share their bytes, but reading many long ones that overlap would take quadratic time.
/// Together they may be this many times as long as the file.
const MAX_NAME_SHARING: usize = 2;

/// The start of a kernel descriptor, at which the symbol `<kernel>.kd` points.
#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
struct KernelDescriptor {
    /// What CUDA calls shared memory.
    group_segment_size: U32,
    /// What CUDA calls the stack.
    private_segment_size: U32,
}

/// An AMD code object, or just the start of one.
#[derive(Clone, Copy, Debug)]
pub struct CodeObject<'a> {
    header: &'a FileHeader,
    bytes: &'a [u8],
}

impl<'a> CodeObject<'a> {
    /// Whether the bytes start like a code object for ROCm.
    pub fn is_start(bytes: &[u8]) -> bool {
        // A header that is cut short after `e_machine` is still that of a code object.
        let identifying = offset_of!(FileHeader, e_version);
        let Some(start) = bytes.get(..identifying) else {
            return false;
        };
        let mut padded = [0; HEADER_SIZE];
        padded[..identifying].copy_from_slice(start);

        pod::from_bytes::<FileHeader>(&padded).is_ok_and(|(header, _)| {
            header.e_ident.magic == elf::ELFMAG
                && header.e_ident.class == elf::ELFCLASS64
                && header.e_ident.data == elf::ELFDATA2LSB
                && header.e_ident.os_abi == ELFOSABI_AMDGPU_HSA
                && header.e_machine(LE) == elf::EM_AMDGPU
        })
    }

    /// Reads the header. Only [`kernels`](Self::kernels) needs more than the first 64 bytes.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        if !Self::is_start(bytes) {
            return Err(Error::new(ErrorKind::WrongFormat, "not an AMD code object").placed_at(0));
        }
        let Ok((header, _)) = pod::from_bytes(bytes) else {
            let message = "the AMD code object ends inside its header";
            return Err(Error::new(ErrorKind::Truncated, message).placed_at(0));
        };
        Ok(Self { header, bytes })
    }

    /// The length of the whole object, which ends with its section table.
    pub fn size(&self) -> u64 {
        let header = self.header;
        let table_size = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
        let table_end = header.e_shoff(LE).saturating_add(table_size);
        table_end.max(HEADER_SIZE as u64)
    }

    /// Whether it must be linked before it can be loaded.
    pub fn is_relocatable(&self) -> bool {
        // Only the low byte counts, so that damage to the other cannot make it pass for linked.
        self.header.e_type(LE).0 & 0xff == elf::ET_REL.0
    }

    /// What it asks of the GPU; [`Requirement::Unknown`] if the catalog lacks its processor.
    pub fn requirement(&self) -> Requirement {
        self.requirement_labelled(None)
    }

    /// As [`requirement`](Self::requirement), but takes the processor from a container's label if
    /// the catalog lacks it.
    pub fn requirement_labelled(&self, label: Option<Target>) -> Requirement {
        let in_catalog = Gfx::from_elf_machine((self.flags() & PROCESSOR_MASK) as u8);
        let processor = match (in_catalog, label) {
            (Some(processor), _) => processor,
            (None, Some(Target::Amd(labelled))) => labelled.processor(),
            (None, _) => return Requirement::Unknown(None),
        };

        let target = AmdTarget::new(processor)
            .with_xnack(self.required_mode(XNACK_SHIFT))
            .with_sramecc(self.required_mode(SRAMECC_SHIFT));
        Requirement::AmdCodeObject(AmdRequirement::new(target, self.version()))
    }

    /// Its kernels, with their memory, registers, parameters and launch bounds.
    pub fn kernels(&self) -> Result<Vec<Kernel>, Error> {
        let file = ElfFile64::<LE>::parse(self.bytes).map_err(damaged)?;
        let mut kernels = self.described_kernels(&file)?;
        metadata::add_to(&mut kernels, &file);
        Ok(kernels)
    }

    /// Its kernels with only their sizes and their memory, which is quicker.
    pub fn kernel_outlines(&self) -> Result<Vec<Kernel>, Error> {
        self.described_kernels(&ElfFile64::parse(self.bytes).map_err(damaged)?)
    }

    fn described_kernels(&self, file: &ElfFile64<'_, LE>) -> Result<Vec<Kernel>, Error> {
        let symbols = named_symbols(file)?;
        let sizes: HashMap<&str, u64> = symbols
            .iter()
            .map(|named| (named.name, named.symbol.size()))
            .collect();

        let mut kernels = Vec::new();
        for named in &symbols {
            let Some(mut kernel) = kernel_described_by(file, named) else {
                continue;
            };
            // The symbol of the code has the kernel's own name.
            if let Some(&size) = sizes.get(kernel.name.as_str()) {
                kernel.size = size.min(self.bytes.len() as u64);
            }
            kernels.push(kernel);
        }
        Ok(kernels)
    }

    fn version(&self) -> u8 {
        let abi_version = self.header.e_ident.abi_version;
        abi_version.saturating_add(FIRST_VERSION)
    }

    fn flags(&self) -> u32 {
        self.header.e_flags.get(LE).0
    }

    /// Whether the feature at `shift` must be on or off, or `None` if either will do.
    fn required_mode(&self, shift: u32) -> Option<bool> {
        if self.version() < FIRST_VERSION_WITH_MODES {
            return None;
        }
        match (self.flags() >> shift) & MODE_MASK {
            MODE_OFF => Some(false),
            MODE_ON => Some(true),
            _ => None,
        }
    }
}

struct NamedSymbol<'data, 'file> {
    name: &'data str,
    symbol: ElfSymbol64<'data, 'file, LE>,
}

fn named_symbols<'data, 'file>(
    file: &'file ElfFile64<'data, LE>,
) -> Result<Vec<NamedSymbol<'data, 'file>>, Error> {
    let is_stripped = file.symbols().next().is_none();
    let table = if is_stripped {
        file.dynamic_symbols()
    } else {
        file.symbols()
    };

    let mut symbols = Vec::new();
    let mut name_bytes = 0;
    for symbol in table {
        let name = symbol.name().map_err(damaged)?;
        name_bytes += name.len();
        if name_bytes > file.data().len().saturating_mul(MAX_NAME_SHARING) {
            return Err(damaged("its symbol names overlap"));
        }
        symbols.push(NamedSymbol { name, symbol });
    }
    Ok(symbols)
}

/// The kernel whose descriptor the symbol defines, if it defines one.
fn kernel_described_by(file: &ElfFile64<'_, LE>, named: &NamedSymbol<'_, '_>) -> Option<Kernel> {
    let name = named.name.strip_suffix(".kd")?;
    let section = file.section_by_index(named.symbol.section_index()?).ok()?;

    let mut kernel = Kernel::new(name);
    let size = size_of::<KernelDescriptor>() as u64;
    if let Ok(Some(bytes)) = section.data_range(named.symbol.address(), size)
        && let Ok(descriptor) = KernelDescriptor::ref_from_bytes(bytes)
    {
        kernel.shared = Some(descriptor.group_segment_size.get().into());
        kernel.static_shared = kernel.shared;
        kernel.stack = Some(descriptor.private_segment_size.get());
    }
    Some(kernel)
}

fn damaged(cause: impl Display) -> Error {
    let message = format!("damaged AMD code object: {cause}");
    Error::new(ErrorKind::Damaged, message).placed_at(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    type SectionHeader = elf::SectionHeader64<LE>;

    const GFX90A: u32 = 0x3f;
    const UNASSIGNED_PROCESSOR: u32 = 0xff;

    fn zeroed<T: pod::Pod>() -> T {
        *pod::from_bytes(&vec![0; size_of::<T>()]).unwrap().0
    }

    fn header(abi_version: u8, flags: u32) -> FileHeader {
        let mut header: FileHeader = zeroed();
        header.e_ident.magic = elf::ELFMAG;
        header.e_ident.class = elf::ELFCLASS64;
        header.e_ident.data = elf::ELFDATA2LSB;
        header.e_ident.version = elf::EV_CURRENT;
        header.e_ident.os_abi = elf::OsAbi(64);
        header.e_ident.abi_version = abi_version;
        header.e_type = elf::ET_DYN.into();
        header.e_machine = elf::EM_AMDGPU.into();
        header.e_flags = elf::FileFlags(flags).into();
        header
    }

    fn requirement(header: FileHeader, label: Option<&str>) -> Requirement {
        let object = CodeObject::parse(pod::bytes_of(&header)).unwrap();
        object.requirement_labelled(label.map(|label| label.parse().unwrap()))
    }

    fn needs(target: &str, version: u8) -> Requirement {
        Requirement::AmdCodeObject(AmdRequirement::new(target.parse().unwrap(), version))
    }

    /// An object with the kernel `k`, whose symbols are in a table of this type.
    fn object_with_kernel(descriptor: KernelDescriptor, table: elf::SectionType) -> Vec<u8> {
        const STRINGS: u16 = 1;
        const DESCRIPTORS: u16 = 2;
        let names = "\0k\0k.kd\0";
        let symbol = |name: &str, size: u64| elf::Sym64::<LE> {
            st_name: (names.find(name).unwrap() as u32).into(),
            st_shndx: elf::SymbolSection(DESCRIPTORS).into(),
            st_size: size.into(),
            ..zeroed()
        };
        let symbols = [zeroed(), symbol("k", 100), symbol("k.kd", 64)];

        let mut contents = Vec::new();
        let mut sections: Vec<SectionHeader> = vec![zeroed()];
        for (kind, data) in [
            (elf::SHT_STRTAB, names.as_bytes()),
            (elf::SHT_PROGBITS, descriptor.as_bytes()),
            (table, pod::bytes_of_slice(&symbols)),
        ] {
            sections.push(SectionHeader {
                sh_type: kind.into(),
                sh_offset: ((HEADER_SIZE + contents.len()) as u64).into(),
                sh_size: (data.len() as u64).into(),
                sh_link: u32::from(STRINGS).into(),
                ..zeroed()
            });
            contents.extend_from_slice(data);
        }

        let header = FileHeader {
            e_shoff: ((HEADER_SIZE + contents.len()) as u64).into(),
            e_shentsize: (size_of::<SectionHeader>() as u16).into(),
            e_shnum: (sections.len() as u16).into(),
            e_shstrndx: elf::SymbolSection(STRINGS).into(),
            ..header(3, GFX90A)
        };
        let table = pod::bytes_of_slice(&sections);
        [pod::bytes_of(&header), &contents, table].concat()
    }

    #[test]
    fn the_flags_give_the_processor_and_its_modes() {
        let version_5 = |flags| requirement(header(3, flags), None);
        assert_eq!(version_5(0x53f), needs("gfx90a", 5));
        assert_eq!(version_5(0x73f), needs("gfx90a:xnack+", 5));
        assert_eq!(version_5(0xe3f), needs("gfx90a:sramecc+:xnack-", 5));
    }

    #[test]
    fn version_3_has_no_modes() {
        assert_eq!(requirement(header(1, 0x33f), None), needs("gfx90a", 3));
    }

    #[test]
    fn a_label_stands_in_only_for_an_unknown_processor() {
        let unknown = header(4, UNASSIGNED_PROCESSOR);
        assert_eq!(requirement(unknown, None), Requirement::Unknown(None));
        assert_eq!(requirement(unknown, Some("gfx1999")), needs("gfx1999", 6));

        let known = header(4, GFX90A);
        assert_eq!(requirement(known, Some("gfx1999")), needs("gfx90a", 6));
    }

    #[test]
    fn an_object_for_another_runtime_is_the_wrong_format() {
        let mut header = header(3, GFX90A);
        header.e_ident.os_abi = elf::OsAbi(65);
        let error = CodeObject::parse(pod::bytes_of(&header)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongFormat);
    }

    #[test]
    fn a_cut_header_is_truncated() {
        let header = header(3, GFX90A);
        let error = CodeObject::parse(&pod::bytes_of(&header)[..20]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }

    #[test]
    fn kernels_are_found_in_either_symbol_table() {
        let mut expected = Kernel::new("k");
        expected.shared = Some(2048);
        expected.static_shared = Some(2048);
        expected.stack = Some(16);
        expected.size = 100;

        for table in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
            let descriptor = KernelDescriptor {
                group_segment_size: 2048.into(),
                private_segment_size: 16.into(),
            };
            let bytes = object_with_kernel(descriptor, table);
            let object = CodeObject::parse(&bytes).unwrap();
            assert_eq!(object.size(), bytes.len() as u64);
            assert_eq!(object.kernels().unwrap(), [expected.clone()]);
        }
    }
}
