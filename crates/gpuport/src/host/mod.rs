//! What a host binary says about the GPU code in it: platform, sections, symbols and linked runtimes.
//!
//! A stream gives these tables before or after the code, so the parts that will be needed are kept as they pass.

mod elf;
mod windows;

use crate::source::input::{Input, Remains};
use crate::{Cpu, CudaVersion, Error, Host, Os, Runtime, Toolkit};
use object::ReadRef;
use std::{collections::HashMap, ops::Range, sync::Arc};

/// The starts of runtime libraries' names. The scanner keeps the bytes at each, wherever the string table lies.
pub(crate) const RUNTIME_NAMES: [&str; 4] = ["libcudart", "cudart64_", "libamdhip64", "amdhip64_"];
pub(crate) const MAX_RUNTIME_NAME: u64 = 96;
const HEAD: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct HostBinary {
    pub(crate) host: Host,
    /// In file order.
    pub(crate) sections: Vec<(Range<u64>, Arc<str>)>,
    pub(crate) runtimes: Vec<Runtime>,
    /// The names of the objects at the offsets asked for.
    pub(crate) symbols: HashMap<u64, String>,
    /// The offsets of the fat binaries that came from device linking.
    pub(crate) linked: Vec<u64>,
    pub(crate) damage: Option<Error>,
}

/// Which of the costlier tables the modules that were found call for.
pub(crate) struct Wanted {
    pub(crate) symbols_at: Vec<u64>,
    pub(crate) links: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// With the offset of the section table.
    Elf(u64),
    Pe,
    Coff,
    MachO(Cpu),
}

impl Kind {
    /// Recognises a host binary, and has the input keep what [`describe`](Self::describe) will read.
    pub(crate) fn prepare(input: &mut Input<'_>) -> Option<Self> {
        let head = input.get(0, HEAD);
        let (kind, ranges) = match head {
            [0x7f, b'E', b'L', b'F', ..] => elf::plan(head)?,
            [0xcf, 0xfa, 0xed, 0xfe, 7, 0, 0, 1, ..] => (Self::MachO(Cpu::X86_64), Vec::new()),
            [0xcf, 0xfa, 0xed, 0xfe, 12, 0, 0, 1, ..] => (Self::MachO(Cpu::Aarch64), Vec::new()),
            _ => windows::plan(head)?,
        };
        ranges.into_iter().for_each(|range| input.keep(range));
        Some(kind)
    }

    /// Symbol tables can be large, so they are kept only once a module has turned up that they could name.
    pub(crate) fn keep_symbols(self, input: &mut Input<'_>) {
        if let Self::Elf(section_table) = self {
            input.keep(section_table.saturating_sub(64 << 20)..section_table.saturating_add(HEAD));
        }
    }

    pub(crate) fn describe(self, remains: &Remains<'_>, wanted: &Wanted) -> HostBinary {
        let mut binary = match self {
            Self::Elf(_) => elf::describe(remains, wanted),
            Self::Pe => windows::describe_image(remains, wanted),
            Self::Coff => windows::describe_object(remains),
            Self::MachO(cpu) => HostBinary {
                host: Host::new(Some(Os::MacOs), Some(cpu)),
                ..HostBinary::default()
            },
        };
        binary.sections.retain(|(range, _)| !range.is_empty());
        binary.sections.sort_by_key(|(range, _)| range.start);
        binary
    }
}

impl Remains<'_> {
    /// The longest run of bytes at hand from this offset.
    fn tail(&self, offset: u64) -> &[u8] {
        let tails = self.pieces.iter().filter_map(|(start, bytes)| {
            bytes.get(usize::try_from(offset.checked_sub(*start)?).ok()?..)
        });
        tails.max_by_key(|tail| tail.len()).unwrap_or_default()
    }

    fn u64_at(&self, offset: u64) -> Option<u64> {
        self.tail(offset)
            .first_chunk()
            .map(|&bytes| u64::from_le_bytes(bytes))
    }

    /// The runtime named at this offset, as `libcudart.so.12`, `libcudart-1a2b.so.11.0` or `cudart64_110.dll`.
    fn runtime_at(&self, offset: u64) -> Option<Runtime> {
        let name = self
            .read_bytes_at_until(offset..offset.saturating_add(MAX_RUNTIME_NAME), 0)
            .ok()?;
        let name = std::str::from_utf8(name)
            .ok()
            .filter(|name| RUNTIME_NAMES.iter().any(|start| name.starts_with(start)))?;
        let version = name
            .split_once(".so.")
            .or_else(|| name.split_once("64_"))?
            .1;
        let mut numbers = version
            .split(['.', '-', '_'])
            .map(|number| number.parse::<u16>().ok());
        let (major, minor) = match (numbers.next()??, numbers.next().flatten()) {
            (tenths @ 40.., _) => (tenths / 10, Some(tenths % 10)),
            other => other,
        };
        Some(match minor {
            _ if name.contains("hip") => Runtime::Hip(major),
            // All of CUDA 11 calls itself 11.0.
            Some(minor) if major <= 10 => Runtime::Cuda(CudaVersion::new(major, minor).into()),
            _ => Runtime::Cuda(Toolkit::any_of(major)),
        })
    }
}

impl<'a> ReadRef<'a> for &'a Remains<'_> {
    fn len(self) -> Result<u64, ()> {
        Ok(self.length)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'a [u8], ()> {
        self.tail(offset)
            .get(..usize::try_from(size).map_err(drop)?)
            .ok_or(())
    }

    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Result<&'a [u8], ()> {
        // No name that matters is longer, and the bound keeps overlapping names from costing quadratic time.
        let tail = self.tail(range.start);
        let tail = &tail[..range
            .end
            .saturating_sub(range.start)
            .min(tail.len() as u64)
            .min(512) as usize];
        memchr::memchr(delimiter, tail)
            .map(|end| &tail[..end])
            .ok_or(())
    }
}

/// The fat binaries that `nvcc -dlink` made, from the registration records that lie in `records`.
///
/// Such a record is the magic, version 2 and a pointer to the fat binary. Its list of units is only filled in at run
/// time. `follow` reads the pointer at a file offset, and gives the file offset that it points at.
fn linked_modules(
    remains: &Remains<'_>,
    records: Range<u64>,
    follow: impl Fn(u64) -> Option<u64>,
) -> Vec<u64> {
    const LINKED_RECORD: &[u8] = b"\xb1\x43\x62\x46\x02\0\0\0";
    const MAX_LINKS: usize = 64;
    let bytes = remains
        .read_bytes_at(records.start, records.end.saturating_sub(records.start))
        .unwrap_or_default();
    let starts = memchr::memmem::find_iter(bytes, LINKED_RECORD).take(MAX_LINKS);
    starts
        .filter_map(|within| follow(records.start + within as u64 + 8))
        .collect()
}
