//! LLVM offload binaries, which OpenMP, CUDA, HIP and SYCL put in `.llvm.offloading`.

use crate::{Entry, Error, ErrorKind, Label, error, field};

/// The first bytes of an offload binary.
pub const BINARY_MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];

const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
const MAX_ENTRIES: u64 = 4096;
const MAX_STRINGS: u64 = 64;

/// The version, the total length, where the entries start, and how many there are.
fn header(start: &[u8]) -> Option<[u64; 4]> {
    let (version, size, entries_at, last) = (
        field::<4>(start, 4)?,
        field::<8>(start, 8)?,
        field::<8>(start, 16)?,
        field::<8>(start, 24)?,
    );
    let count = match version {
        1 if last == ENTRY_SIZE => 1,
        2 if (1..=MAX_ENTRIES).contains(&last) => last,
        _ => return None,
    };
    let fits = entries_at >= HEADER_SIZE && entries_at.checked_add(count * ENTRY_SIZE)? <= size;
    (start.starts_with(&BINARY_MAGIC) && fits).then_some([version, size, entries_at, count])
}

fn not_one() -> Error {
    error(
        ErrorKind::WrongFormat,
        "not an offload binary of a known version",
    )
}

/// Reads the first 32 bytes of an offload binary, and gives its total length.
pub fn binary_size(start: &[u8]) -> Result<u64, Error> {
    header(start).map(|[_, size, ..]| size).ok_or_else(not_one)
}

/// Reads an offload binary's entries. `start` must hold its tables, which come before the images.
pub fn binary_entries(start: &[u8]) -> Result<Vec<Entry>, Error> {
    let [version, total, entries_at, count] = header(start).ok_or_else(not_one)?;
    let string = |at: u64| {
        let text = start.get(usize::try_from(field::<8>(start, at)?).ok()?..)?;
        std::str::from_utf8(
            text[..text.len().min(256)]
                .split(|&byte| byte == 0)
                .next()?,
        )
        .ok()
    };
    let entry = |at: u64| {
        let [strings_at, strings, offset, size] =
            [8, 16, 24, 32].map(|within| field::<8>(start, at + within));
        let (strings_at, offset, size) = (
            strings_at.filter(|&at| at < total.min(1 << 32))?,
            offset?,
            size?,
        );
        let pairs = (0..strings?.min(MAX_STRINGS))
            .map(|index| strings_at + index * if version == 1 { 16 } else { 24 });
        let value_of = |key| {
            pairs
                .clone()
                .find(|&at| string(at) == Some(key))
                .and_then(|at| string(at + 8))
        };
        let label = Label::new(
            value_of("triple").unwrap_or_default(),
            value_of("arch").unwrap_or_default(),
        );
        (offset.checked_add(size)? <= total).then_some(Entry {
            label,
            offset,
            size,
        })
    };
    let entries = (0..count).map(|index| {
        entry(
            entries_at
                .checked_add(index * ENTRY_SIZE)
                .filter(|&at| at < 1 << 32)?,
        )
    });
    entries
        .collect::<Option<_>>()
        .ok_or_else(|| error(ErrorKind::Damaged, "damaged offload binary: a bad entry"))
}
