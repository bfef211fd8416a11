//! The least work that lists a library's entries, against which `check` is timed.

use anyhow::Result;
use gpuport_fatbin::{HEADER_SIZE, MAGIC};
use memchr::memmem::Finder;
use std::fs::File;
use std::path::Path;

/// Maps the file, finds each fat binary, steps through its entry headers, and prints their number.
#[allow(unsafe_code)]
pub(crate) fn walk_headers(path: &Path) -> Result<()> {
    let file = File::open(path)?;
    // SAFETY: nothing writes to the fetched files.
    let bytes = unsafe { memmap2::Mmap::map(&file)? };
    println!("{}", count_entries(&bytes));
    Ok(())
}

fn count_entries(mut rest: &[u8]) -> usize {
    let finder = Finder::new(&MAGIC);
    let mut count = 0;
    while let Some(start) = finder.find(rest) {
        rest = &rest[start..];
        count += gpuport_fatbin::entries(rest).map_or(0, Iterator::count);

        let length = match gpuport_fatbin::entries_size(rest) {
            Ok(size) => HEADER_SIZE.saturating_add(size as usize),
            Err(_) => MAGIC.len(),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_fatbin::EntryKind;
    use gpuport_fatbin::assemble::{EntryBuilder, fat_binary};

    #[test]
    fn entries_are_counted_past_a_stray_magic_number() {
        let entry = EntryBuilder::new(EntryKind::PTX, 80, b"text").finish();
        let module = fat_binary(&entry.repeat(2));
        let library = [&module[..], &MAGIC, b"host code", &module].concat();
        assert_eq!(count_entries(&library), 4);
    }
}
