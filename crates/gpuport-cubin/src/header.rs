//! What the first bytes of a cubin tell, so that a compressed one need not be decoded whole.

use crate::{Elf, Error, ErrorKind, attributes};
use gpuport_core::{CubinRequirement, CudaTarget, CudaVersion, Sm, Suffix, Toolkit};
use memchr::memmem;
use object::LittleEndian as LE;
use object::read::elf::{FileHeader as _, SectionHeader as _};

const EM_CUDA: [u8; 2] = 190u16.to_le_bytes();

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
        bytes.starts_with(b"\x7fELF") && bytes.get(18..20) == Some(&EM_CUDA)
    }

    /// Reads the first 64 bytes. A few hundred more let it tell CUDA 12 from 13.
    pub fn parse(start: &[u8]) -> Result<Self, Error> {
        let error = |kind, message: &str| Err(Error::new(kind, message).at(0));
        if !Self::is_start(start) {
            return error(ErrorKind::WrongFormat, "not a cubin");
        }
        let Ok((elf, rest)) = object::pod::from_bytes::<Elf>(start) else {
            return error(ErrorKind::Truncated, "the cubin ends inside its header");
        };
        if start[4] != 2 {
            return error(
                ErrorKind::Unsupported,
                "a 32-bit cubin, which gpuport does not read",
            );
        }
        let flags = u32::from_le_bytes([start[48], start[49], start[50], start[51]]);
        let byte = |index: usize| u16::from(flags.to_le_bytes()[index]);
        // The layout of the flags goes by the ABI version, never by the SM number.
        let (sm, virtual_sm, is_specific, toolkit) = match start[8] {
            7 => {
                let tenths = u16::from_le_bytes([start[20], start[21]]);
                let toolkit =
                    (tenths >= 30).then(|| CudaVersion::new(tenths / 10, tenths % 10).into());
                // Some shipping cubins for older GPUs set the `a` bit without meaning it.
                (
                    byte(0),
                    byte(2),
                    flags & 0x800 != 0 && byte(0) >= 90,
                    toolkit,
                )
            }
            8 => {
                let is_cuda_12 =
                    byte(1) >= 100 && memmem::find(rest, b".note.nv.cuver\0").is_some();
                (
                    byte(1),
                    0,
                    flags & 0x8 != 0,
                    Some(Toolkit::any_of(if is_cuda_12 { 12 } else { 13 })),
                )
            }
            abi => {
                return error(
                    ErrorKind::Unsupported,
                    &format!("a cubin of ELF ABI {abi}; gpuport reads 7 and 8"),
                );
            }
        };
        let suffix = if is_specific {
            Suffix::Architecture
        } else {
            Suffix::Plain
        };
        let mut requirement = CubinRequirement::new(CudaTarget::new(Sm::new(sm), suffix));
        (requirement.toolkit, requirement.relocatable) = (toolkit, start[16] == 1);
        let table_end = |offset: u64, count: u16, each: u16| {
            offset.saturating_add(u64::from(count) * u64::from(each))
        };
        let sections = table_end(
            elf.e_shoff.get(LE),
            elf.e_shnum.get(LE).max(1),
            elf.e_shentsize.get(LE),
        );
        let segments = table_end(
            elf.e_phoff.get(LE),
            elf.e_phnum.get(LE),
            elf.e_phentsize.get(LE),
        );
        Ok(Self {
            requirement,
            virtual_target: (virtual_sm != 0).then(|| Sm::new(virtual_sm)),
            size: sections.max(segments),
        })
    }

    /// What the cubin asks of the GPU and the driver, as far as the header tells. From CUDA 13 on it omits `a`.
    pub fn requirement(&self) -> CubinRequirement {
        self.requirement.clone()
    }

    pub(crate) fn virtual_target(&self) -> Option<Sm> {
        self.virtual_target
    }

    /// Where the later of its two tables ends. For compilers' output, that is the length of the cubin.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The length of the cubin, given its first [`size`](Self::size) bytes. Those that NVIDIA assembles for its own
    /// tools have their tables first, and their sections after.
    pub fn size_with_sections(&self, start: &[u8]) -> u64 {
        let sections = Elf::parse(start)
            .and_then(|elf| elf.section_headers(LE, start))
            .unwrap_or_default();
        // Memory that a relocatable cubin only reserves has types of NVIDIA's own, and no bytes in the file.
        let is_stored = |kind| !matches!(kind, 0x7000_0007 | 0x7000_000a);
        let ranges = sections
            .iter()
            .filter(|s| is_stored(s.sh_type(LE).0))
            .filter_map(|s| s.file_range(LE));
        let after_tables = ranges.filter(|&(offset, _)| offset >= self.size);
        after_tables
            .map(|(offset, size)| offset.saturating_add(size))
            .fold(self.size, u64::max)
    }
}

/// Adds what a fat binary's copy of `.nv.compat` tells: the `a` suffix, and the toolkit's major version.
pub fn refine_with_compat(requirement: &mut CubinRequirement, compat: &[u8]) {
    let mark = attributes::architecture_mark(compat);
    if mark == Some(true) {
        requirement.target = CudaTarget::new(requirement.target.sm(), Suffix::Architecture);
    }
    if attributes::records(compat).next().is_some() {
        requirement
            .toolkit
            .get_or_insert(Toolkit::any_of(if mark.is_some() { 13 } else { 12 }));
    }
}

/// The name of a kernel, from the section names near the start of a cubin.
pub fn guess_kernel_name(start: &[u8]) -> Option<&str> {
    // Device functions have code sections too, but only kernels have shared memory and a parameter bank.
    [&b"\0.nv.shared."[..], b"\0.nv.constant0.", b"\0.text."]
        .into_iter()
        .find_map(|prefix| {
            let names = memmem::find_iter(start, prefix).filter_map(|at| {
                let name = &start[at + prefix.len()..];
                std::str::from_utf8(&name[..memchr::memchr(0, name)?]).ok()
            });
            names
                .into_iter()
                .find(|name| !name.is_empty() && !name.starts_with("reserved."))
        })
}
