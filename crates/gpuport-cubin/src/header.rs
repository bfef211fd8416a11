//! What the first bytes of a cubin tell, so that a compressed one need not be decoded whole.

use crate::nvidia::{self, FileHeader};
use gpuport_core::{
    CubinRequirement, CudaTarget, CudaVersion, Error, ErrorKind, Sm, Suffix, Toolkit,
};
use memchr::memmem;
use object::read::elf::{FileHeader as _, SectionHeader as _};
use object::{LittleEndian as LE, elf, pod};
use std::mem::offset_of;

/// The ELF header of a cubin.
#[derive(Clone, Debug)]
pub struct Header {
    requirement: CubinRequirement,
    virtual_target: Option<Sm>,
    size: u64,
}

impl Header {
    /// Whether the bytes start like a cubin.
    pub fn is_start(bytes: &[u8]) -> bool {
        // The header may be cut short: that is a damaged cubin, and not some other format.
        let from_machine = bytes.get(offset_of!(FileHeader, e_machine)..);
        bytes.starts_with(&elf::ELFMAG)
            && from_machine.is_some_and(|rest| rest.starts_with(&elf::EM_CUDA.0.to_le_bytes()))
    }

    /// Reads the first 64 bytes. A few hundred more let it tell CUDA 12 from 13.
    pub fn parse(start: &[u8]) -> Result<Self, Error> {
        Self::read(start).map_err(|error| error.placed_at(0))
    }

    fn read(start: &[u8]) -> Result<Self, Error> {
        if !Self::is_start(start) {
            return Err(Error::new(ErrorKind::WrongFormat, "not a cubin"));
        }
        let Ok((header, rest)) = pod::from_bytes::<FileHeader>(start) else {
            let message = "the cubin ends inside its header";
            return Err(Error::new(ErrorKind::Truncated, message));
        };
        if header.e_ident.class != elf::ELFCLASS64 {
            let message = "a 32-bit cubin, which gpuport does not read";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }

        // The layout of the flags goes by the ABI version, never by the SM number.
        let build = match header.e_ident.abi_version {
            7 => Build::from_abi_7(header),
            8 => Build::from_abi_8(header, rest),
            other => {
                let message = format!("a cubin of ELF ABI {other}; gpuport reads 7 and 8");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        };

        let mut requirement = CubinRequirement::new(build.target);
        requirement.toolkit = build.toolkit;
        requirement.relocatable = is_relocatable(header);
        Ok(Self {
            requirement,
            virtual_target: build.virtual_target,
            size: end_of_tables(header),
        })
    }

    /// What the cubin asks of the GPU and the driver, as far as the header tells.
    ///
    /// From CUDA 13 on, the header does not show the suffix `a`.
    pub fn requirement(&self) -> CubinRequirement {
        self.requirement.clone()
    }

    pub(crate) fn virtual_target(&self) -> Option<Sm> {
        self.virtual_target
    }

    /// Where the later of its two tables ends. For a compiler's output, that is the cubin's length.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The length of the cubin, given its first [`size`](Self::size) bytes.
    ///
    /// The cubins that NVIDIA assembles for its own tools have their tables first, and their
    /// sections after them.
    pub fn size_with_sections(&self, start: &[u8]) -> u64 {
        let sections = FileHeader::parse(start)
            .and_then(|header| header.section_headers(LE, start))
            .unwrap_or_default();

        let mut end = self.size;
        for section in sections {
            if matches!(section.sh_type(LE), nvidia::SHT_GLOBAL | nvidia::SHT_SHARED) {
                continue;
            }
            if let Some((offset, size)) = section.file_range(LE)
                && offset >= self.size
            {
                end = end.max(offset.saturating_add(size));
            }
        }
        end
    }
}

/// The facts that the two ABIs record in different ways.
struct Build {
    target: CudaTarget,
    virtual_target: Option<Sm>,
    toolkit: Option<Toolkit>,
}

impl Build {
    fn from_abi_7(header: &FileHeader) -> Self {
        let flags = header.e_flags.get(LE).0;
        let [sm, _, virtual_sm, _] = flags.to_le_bytes();

        // Some shipping cubins for GPUs before sm_90 set the bit without meaning it.
        let suffix = if flags & nvidia::EF_ARCHITECTURE_ABI_7 != 0 && sm >= 90 {
            Suffix::Architecture
        } else {
            Suffix::Plain
        };
        let virtual_target = match virtual_sm {
            0 => None,
            number => Some(Sm::new(number.into())),
        };
        // `e_version` is 124 for CUDA 12.4. A small value, such as the standard's 1, is no toolkit.
        let toolkit = match header.e_version.get(LE) as u16 {
            ..30 => None,
            tenths => Some(CudaVersion::new(tenths / 10, tenths % 10).into()),
        };

        Self {
            target: CudaTarget::new(Sm::new(sm.into()), suffix),
            virtual_target,
            toolkit,
        }
    }

    /// `after_header` is searched for the names of the sections, which follow the header.
    fn from_abi_8(header: &FileHeader, after_header: &[u8]) -> Self {
        let flags = header.e_flags.get(LE).0;
        let [_, sm, _, _] = flags.to_le_bytes();

        let suffix = if flags & nvidia::EF_ARCHITECTURE_ABI_8 != 0 {
            Suffix::Architecture
        } else {
            Suffix::Plain
        };
        // CUDA 12 writes this ABI only from sm_100 on, with a note that CUDA 13 has renamed.
        let is_cuda_12 = sm >= 100 && memmem::find(after_header, b".note.nv.cuver\0").is_some();

        Self {
            target: CudaTarget::new(Sm::new(sm.into()), suffix),
            virtual_target: None,
            toolkit: Some(Toolkit::any_of(if is_cuda_12 { 12 } else { 13 })),
        }
    }
}

/// Only the low byte counts, so that damage to the other cannot make the cubin pass for linked.
fn is_relocatable(header: &FileHeader) -> bool {
    header.e_type(LE).0 & 0xff == elf::ET_REL.0
}

fn end_of_tables(header: &FileHeader) -> u64 {
    // A count of 0 means that the real count is in the first entry, so there is at least that one.
    let section_count = header.e_shnum(LE).max(1);
    let sections_size = u64::from(section_count) * u64::from(header.e_shentsize(LE));
    let segments_size = u64::from(header.e_phnum(LE)) * u64::from(header.e_phentsize(LE));

    let sections_end = header.e_shoff(LE).saturating_add(sections_size);
    let segments_end = header.e_phoff(LE).saturating_add(segments_size);
    sections_end.max(segments_end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{CubinBuilder, SM_86_ABI_7, SM_90_ABI_8, SM_100_ABI_8};

    fn parse(cubin: CubinBuilder) -> Header {
        Header::parse(&cubin.finish()).unwrap()
    }

    fn target(abi: u8, flags: u32) -> String {
        let header = parse(CubinBuilder::new(abi, flags));
        header.requirement().target.to_string()
    }

    fn error_kind(bytes: &[u8]) -> ErrorKind {
        Header::parse(bytes).unwrap_err().kind()
    }

    #[test]
    fn flags_that_ptxas_writes_give_its_target() {
        assert_eq!(target(7, 0x0056_0556), "sm_86");
        assert_eq!(target(7, 0x005a_0d5a), "sm_90a");
        assert_eq!(target(8, 0x0600_5a04), "sm_90");
        assert_eq!(target(8, 0x0600_640a), "sm_100a");
    }

    #[test]
    fn the_architecture_bit_is_ignored_before_sm_90() {
        let flags = SM_86_ABI_7 | nvidia::EF_ARCHITECTURE_ABI_7;
        assert_eq!(target(7, flags), "sm_86");
    }

    #[test]
    fn abi_7_states_the_toolkit_and_the_virtual_target() {
        let mut cubin = CubinBuilder::new(7, 0x0050_0556);
        cubin.header.e_version.set(LE, 124);

        let header = parse(cubin);
        assert_eq!(header.requirement().toolkit.unwrap().to_string(), "12.4");
        assert_eq!(header.virtual_target(), Some(Sm::new(80)));
    }

    #[test]
    fn the_standard_elf_version_is_no_toolkit() {
        let header = parse(CubinBuilder::new(7, SM_86_ABI_7));
        assert_eq!(header.requirement().toolkit, None);
    }

    #[test]
    fn in_abi_8_the_name_of_a_note_tells_the_toolkit() {
        let major = |flags, note| {
            let mut cubin = CubinBuilder::new(8, flags);
            cubin.add_section(note, &[]);
            parse(cubin).requirement().toolkit.unwrap().major()
        };
        assert_eq!(major(SM_100_ABI_8, ".note.nv.cuver"), 12);
        assert_eq!(major(SM_100_ABI_8, ".note.nv.cuinfo"), 13);
        assert_eq!(major(SM_90_ABI_8, ".note.nv.cuver"), 13);
    }

    #[test]
    fn a_damaged_type_does_not_hide_that_linking_is_needed() {
        let mut cubin = CubinBuilder::sm_90();
        cubin.header.e_type.set(LE, elf::FileType(0x7701));
        assert!(parse(cubin).requirement().relocatable);
    }

    #[test]
    fn an_elf_file_for_a_cpu_is_the_wrong_format() {
        let mut cubin = CubinBuilder::sm_90();
        cubin.header.e_machine.set(LE, elf::EM_X86_64);
        assert_eq!(error_kind(&cubin.finish()), ErrorKind::WrongFormat);
    }

    #[test]
    fn a_cut_header_is_truncated() {
        let bytes = CubinBuilder::sm_90().finish();
        assert_eq!(error_kind(&bytes[..20]), ErrorKind::Truncated);
    }

    #[test]
    fn a_32_bit_cubin_is_unsupported() {
        let mut cubin = CubinBuilder::sm_90();
        cubin.header.e_ident.class = elf::ELFCLASS32;
        assert_eq!(error_kind(&cubin.finish()), ErrorKind::Unsupported);
    }

    #[test]
    fn a_later_abi_is_unsupported() {
        let bytes = CubinBuilder::new(9, SM_90_ABI_8).finish();
        assert_eq!(error_kind(&bytes), ErrorKind::Unsupported);
    }

    #[test]
    fn the_size_is_the_end_of_the_later_table() {
        let bytes = CubinBuilder::sm_90().finish();
        assert_eq!(Header::parse(&bytes).unwrap().size(), bytes.len() as u64);

        let mut cubin = CubinBuilder::sm_90();
        cubin.header.e_phoff.set(LE, 4000);
        cubin.header.e_phnum.set(LE, 2);
        cubin.header.e_phentsize.set(LE, 56);
        assert_eq!(parse(cubin).size(), 4112);
    }

    #[test]
    fn sections_after_the_tables_count_if_they_have_bytes() {
        let mut cubin = CubinBuilder::sm_90();
        for (kind, size) in [(elf::SHT_PROGBITS, 100), (nvidia::SHT_GLOBAL, 1 << 20)] {
            let index = cubin.add_section(".late", &[]);
            let section = cubin.section(index);
            section.sh_type.set(LE, kind);
            section.sh_offset.set(LE, 4000);
            section.sh_size.set(LE, size);
        }

        let bytes = cubin.finish();
        let header = Header::parse(&bytes).unwrap();
        assert_eq!(header.size_with_sections(&bytes), 4100);
    }
}
