//! Whether a file on disk is read at once, mapped or streamed.

use gpuport_core::{Error, ErrorKind};
use std::fs;
use std::io::{self, Read, Seek};

/// Smaller files are read in one call, which is quicker than mapping them.
const SMALL_FILE: u64 = 256 << 10;
/// How much of a larger file is looked at to choose between mapping and streaming.
const PREVIEW: u64 = 512;

pub(crate) enum Contents {
    Read(Vec<u8>),
    #[cfg(feature = "mmap")]
    Mapped(memmap2::Mmap),
    /// The file stands at its start, to be read as a stream.
    ToStream,
}

/// Gets at the bytes of a regular file. `should_map` is shown the start of a large one.
pub(crate) fn load(
    mut file: &fs::File,
    length: u64,
    should_map: impl FnOnce(&[u8]) -> bool,
) -> io::Result<Contents> {
    if length < SMALL_FILE {
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(SMALL_FILE).read_to_end(&mut bytes)?;
        return Ok(Contents::Read(bytes));
    }

    let mut start = Vec::with_capacity(PREVIEW as usize);
    file.take(PREVIEW).read_to_end(&mut start)?;
    file.rewind()?;
    if should_map(&start) {
        // Some file systems cannot map, and streaming gives the same result.
        #[cfg(feature = "mmap")]
        if let Ok(mapped) = map(file) {
            return Ok(Contents::Mapped(mapped));
        }
    }
    Ok(Contents::ToStream)
}

#[cfg(feature = "mmap")]
#[allow(unsafe_code)]
fn map(file: &fs::File) -> io::Result<memmap2::Mmap> {
    // SAFETY: the mapping is only read, through bounds-checked slices. That the file does not
    // change meanwhile is the caller's risk, which `Reader::with_mapping` states.
    unsafe { memmap2::Mmap::map(file) }
}

/// A pipe that the caller names is read as a stream, but a device such as `/dev/zero` never ends.
pub(crate) fn refuse_device(metadata: &fs::Metadata) -> Result<(), Error> {
    if is_character_device(metadata) {
        return Err(not_a_file());
    }
    Ok(())
}

#[cfg(unix)]
fn is_character_device(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_character_device(_: &fs::Metadata) -> bool {
    false
}

pub(super) fn not_a_file() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "not a regular file (a pipe, socket or device), so it was not read",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_of(length: u64) -> fs::File {
        let file = tempfile::tempfile().unwrap();
        file.set_len(length).unwrap();
        file
    }

    #[test]
    fn a_small_file_is_read_even_if_it_may_be_mapped() {
        let contents = load(&file_of(100), 100, |_| true).unwrap();
        assert!(matches!(contents, Contents::Read(bytes) if bytes.len() == 100));
    }

    #[test]
    fn a_large_file_is_streamed_from_its_start() {
        let mut file = file_of(SMALL_FILE);
        let contents = load(&file, SMALL_FILE, |_| false).unwrap();
        assert!(matches!(contents, Contents::ToStream));
        assert_eq!(file.stream_position().unwrap(), 0);
    }

    #[test]
    #[cfg(feature = "mmap")]
    fn a_large_file_is_mapped_when_asked() {
        let contents = load(&file_of(SMALL_FILE), SMALL_FILE, |_| true).unwrap();
        assert!(matches!(contents, Contents::Mapped(_)));
    }
}
