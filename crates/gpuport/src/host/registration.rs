//! The records with which a program registers its fat binaries with the CUDA runtime.
//!
//! A record is a magic number, a version and two pointers, as in NVIDIA's `fatbinary_section.h`.
//! The first pointer is to the fat binary. In version 2, which marks the output of `nvcc -dlink`,
//! the second is to the units that were linked, but their list is only filled in at run time.

use super::kept::Kept;
use object::ReadRef;
use std::ops::Range;

/// The section that holds the records in an ELF file.
pub(crate) const RECORDS_SECTION: &str = ".nvFatBinSegment";

const MAGIC: u32 = 0x4662_43b1;
const VERSION_LINKED: u32 = 2;
/// Where in a record the pointer to its fat binary lies: after the magic number and the version.
pub(super) const POINTER_OFFSET: u64 = 8;

const MAX_LINKED: usize = 64;

/// The file offsets of the fat binaries that came from device linking.
///
/// `follow` reads the pointer at a file offset, and gives the file offset that it points at.
pub(super) fn linked_fat_binaries(
    file: Kept<'_>,
    records: Range<u64>,
    follow: impl Fn(u64) -> Option<u64>,
) -> Vec<u64> {
    let Ok(bytes) = file.read_bytes_at(records.start, records.end - records.start) else {
        return Vec::new();
    };

    // Linkers may put padding between the records, so they are searched for.
    let record_start = [MAGIC, VERSION_LINKED].map(u32::to_le_bytes);
    memchr::memmem::find_iter(bytes, record_start.as_flattened())
        .take(MAX_LINKED)
        .filter_map(|within| follow(records.start + within as u64 + POINTER_OFFSET))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::testing::registration_record;
    use crate::source::input::Input;

    #[test]
    fn only_records_of_version_2_are_followed() {
        let records = [registration_record(1, 0x100), registration_record(2, 0x200)].concat();
        let remains = Input::memory(&records).finish();
        let file = Kept::new(&remains);

        let whole = 0..records.len() as u64;
        let linked = linked_fat_binaries(file, whole, |offset| file.pointer_at(offset));
        assert_eq!(linked, [0x200]);
    }
}
