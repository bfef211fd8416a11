//! The header of one entry.

use crate::{Error, ErrorKind, compression};
use gpuport_core::{
    Compression, CubinRequirement, CudaTarget, Image, Limits, PtxRequirement, PtxVersion,
};
use gpuport_core::{PtxFault, PtxFaultKind, Requirement, Sm, Suffix, Target, Toolkit};
use std::{borrow::Cow, ops::Range};

const FIXED_SIZE: usize = 64;

/// What an entry holds, by its code in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryKind(pub u16);

impl EntryKind {
    /// PTX text.
    pub const PTX: Self = Self(0x01);
    /// A cubin.
    pub const CUBIN: Self = Self(0x02);
    /// LTO-IR.
    pub const LTO_IR: Self = Self(0x08);
    /// PTX from `--relocatable-ptx`.
    pub const RELOCATABLE_PTX: Self = Self(0x40);
    /// Tile IR.
    pub const TILE_IR: Self = Self(0x80);
    /// Other entries, compressed together. See [`Entry::members`].
    pub const GROUP: Self = Self(0x100);
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    struct Flags: u64 {
        const DEBUG = 0x2;
        const OLD_COMPRESSION = 0x1000;
        const LZ4 = 0x2000;
        const OTHER_COMPRESSION = 0x4000;
        const ZSTD = 0x8000;
        const OBFUSCATED = 0x1_0000;
        const ARCHITECTURE = 0x10_0000;
        const FAMILY = 0x20_0000;
    }
}

/// The header of one entry, or of one member of a group.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// At least `FIXED_SIZE` bytes.
    header: &'a [u8],
}

fn damaged(cause: &str) -> Error {
    Error::new(
        ErrorKind::Damaged,
        format!("damaged fat binary entry: {cause}"),
    )
    .at(0)
}

fn u32_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

impl<'a> Entry<'a> {
    /// Checks the first 8 bytes of an entry, and gives the length of its whole header.
    pub fn peek_header_size(start: &[u8]) -> Result<usize, Error> {
        match u32_at(start, 4) {
            None => Err(Error::new(
                ErrorKind::Truncated,
                "the fat binary ends inside an entry's header",
            )
            .at(0)),
            Some(size) if start[2..4] == [1, 1] && (FIXED_SIZE..1 << 24).contains(&size) => {
                Ok(size)
            }
            Some(_) => Err(damaged("no entry header where one should start")),
        }
    }

    /// Reads the header at the start of `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = bytes.get(..Self::peek_header_size(bytes)?);
        let cut = || {
            Error::new(
                ErrorKind::Truncated,
                "the fat binary ends inside an entry's header",
            )
            .at(0)
        };
        let entry = Self {
            header: header.ok_or_else(cut)?,
        };
        if entry.field::<4>(16) > entry.stored_size() {
            return Err(damaged("its compressed length is over its size"));
        }
        if entry.field::<4>(28) > 999 {
            return Err(damaged("its target is no GPU's number"));
        }
        Ok(entry)
    }

    fn field<const WIDTH: usize>(&self, at: usize) -> u64 {
        let mut bytes = [0; 8];
        bytes[..WIDTH].copy_from_slice(&self.header[at..at + WIDTH]);
        u64::from_le_bytes(bytes)
    }

    fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.field::<8>(40))
    }

    /// Where the data that the descriptor points at lies.
    fn descriptor(&self) -> Option<Range<usize>> {
        let at = u32_at(self.header, 20).filter(|&at| at != 0)?;
        let start = u32_at(self.header, at)?;
        Some(start..start.checked_add(u32_at(self.header, at.checked_add(4)?)?)?)
    }

    fn identifier_range(&self) -> Option<Range<usize>> {
        let start = u32_at(self.header, 32).filter(|&at| at != 0)?;
        Some(start..start.checked_add(u32_at(self.header, 36)?)?)
    }

    /// What it holds.
    pub fn kind(&self) -> EntryKind {
        EntryKind(self.field::<2>(0) as u16)
    }

    /// The length of this header. The payload follows it.
    pub fn header_size(&self) -> usize {
        self.header.len()
    }

    /// The length of the payload in the file, padding included.
    pub fn stored_size(&self) -> u64 {
        self.field::<8>(8)
    }

    /// The length of the payload once decompressed.
    pub fn size(&self) -> u64 {
        if self.compression() == Compression::None {
            self.stored_size()
        } else {
            self.field::<8>(56)
        }
    }

    /// The target that it is labelled with.
    pub fn target(&self) -> CudaTarget {
        let suffix = match self.flags() {
            flags if flags.contains(Flags::ARCHITECTURE) => Suffix::Architecture,
            flags if flags.contains(Flags::FAMILY) => Suffix::Family,
            _ => Suffix::Plain,
        };
        CudaTarget::new(Sm::new(self.field::<2>(28) as u16), suffix)
    }

    /// How the payload is compressed.
    pub fn compression(&self) -> Compression {
        match self.flags() {
            flags if flags.contains(Flags::ZSTD) => Compression::Zstd,
            flags if flags.contains(Flags::LZ4) => Compression::Lz4,
            flags if flags.intersects(Flags::OLD_COMPRESSION | Flags::OTHER_COMPRESSION) => {
                Compression::Unknown
            }
            _ => Compression::None,
        }
    }

    /// Whether the payload is scrambled, as LTO-IR is. Its header can be read, and nothing more.
    pub fn is_obfuscated(&self) -> bool {
        self.flags().contains(Flags::OBFUSCATED)
    }

    /// The source file's name, or the text of `--ident`.
    pub fn identifier(&self) -> Option<&'a str> {
        std::str::from_utf8(self.header.get(self.identifier_range()?)?)
            .ok()
            .filter(|text| !text.is_empty())
    }

    /// For PTX and LTO-IR, the options to compile it with.
    pub fn options(&self) -> Option<&'a str> {
        std::str::from_utf8(self.header.get(self.descriptor()?)?)
            .ok()
            .filter(|_| self.kind() != EntryKind::CUBIN)
    }

    /// For a cubin of `sm_100` or later, the copy of its `.nv.compat` section.
    pub fn compat(&self) -> Option<&'a [u8]> {
        let range = self
            .descriptor()
            .filter(|_| self.kind() == EntryKind::CUBIN)?;
        self.header.get(range.start..=range.end)?.strip_prefix(&[0])
    }

    /// The image, as far as this header tells. A group has none: see its [`members`](Self::members).
    pub fn image(&self) -> Image {
        let (target, minor, major) = (
            self.target(),
            self.field::<2>(24) as u16,
            self.field::<2>(26) as u16,
        );
        let requirement = match self.kind() {
            EntryKind::CUBIN => {
                let mut cubin = CubinRequirement::new(target);
                // The code version is the ELF ABI, and only CUDA 13 writes ABI 8 for GPUs before sm_100.
                cubin.toolkit =
                    (minor == 8 && target.sm().number() < 100).then_some(Toolkit::any_of(13));
                Requirement::Cubin(cubin)
            }
            EntryKind::PTX | EntryKind::RELOCATABLE_PTX => {
                let mut ptx = PtxRequirement::new(target, PtxVersion::new(major, minor));
                let doubt = || {
                    PtxFault::new(
                        PtxFaultKind::Unknown,
                        "--relocatable-ptx",
                        "how drivers link relocatable PTX is not known",
                    )
                };
                ptx.faults
                    .extend((self.kind() == EntryKind::RELOCATABLE_PTX).then(doubt));
                Requirement::Ptx(ptx)
            }
            EntryKind::LTO_IR => Requirement::LtoIr(target),
            EntryKind::TILE_IR => Requirement::TileIr(target),
            _ => Requirement::Unknown((target.sm().number() >= 10).then_some(Target::Cuda(target))),
        };
        Image::new(requirement, self.size())
            .with_storage(self.compression(), self.stored_size())
            .with_debug(self.flags().contains(Flags::DEBUG))
    }

    /// The members of a group, each with its place in the group's decompressed payload.
    pub fn members(&self) -> Result<Vec<(Self, Range<u64>)>, Error> {
        let table = u32_at(self.header, 20)
            .and_then(|at| self.header.get(at..))
            .unwrap_or_default();
        let mut rest = u32_at(table, 4)
            .and_then(|size| table.get(8..size))
            .ok_or_else(|| damaged("no group table"))?;
        let mut members: Vec<(Self, Range<u64>)> = Vec::new();
        while rest.len() >= FIXED_SIZE {
            // A member's header does not state its own length: it ends after the last thing that it points at.
            let open = Self { header: rest };
            let ends = open
                .identifier_range()
                .into_iter()
                .chain(open.descriptor())
                .map(|range| range.end.saturating_add(1));
            let length = ends
                .fold(FIXED_SIZE, usize::max)
                .min(rest.len() + 1)
                .next_multiple_of(8);
            let (header, after) = rest
                .split_at_checked(length)
                .ok_or_else(|| damaged("a member overruns its group"))?;
            let (member, start) = (Self { header }, open.field::<4>(4));
            let place = start..start.saturating_add(member.stored_size());
            let is_in_order = members
                .last()
                .is_none_or(|(_, previous)| previous.end <= start);
            if place.end > self.size() || !is_in_order || member.kind() == EntryKind::GROUP {
                return Err(damaged("a member lies outside its place in the group"));
            }
            members.push((member, place));
            rest = after;
        }
        if !rest.is_empty() || Some(members.len()) != u32_at(table, 0) {
            return Err(damaged(
                "the group's table does not hold the members that it counts",
            ));
        }
        Ok(members)
    }

    /// The part of the stored payload that a decoder must be given: all but the padding.
    pub fn unpadded_size(&self) -> u64 {
        if self.compression() == Compression::None {
            self.stored_size()
        } else {
            self.field::<4>(16)
        }
    }

    /// Decompresses the payload, which starts at `stored`.
    pub fn decode<'s>(&self, stored: &'s [u8], limits: &Limits) -> Result<Cow<'s, [u8]>, Error> {
        if self.is_obfuscated() {
            return Err(Error::new(ErrorKind::Encrypted, "the entry is obfuscated"));
        }
        limits.check(gpuport_core::Limit::ImageSize, self.size())?;
        let stored = &stored[..self.unpadded_size().min(stored.len() as u64) as usize];
        compression::decode(self.compression(), stored, self.size())
    }
}
