//! Properties that several fuzz targets assert.

use gpuport::{Environment, ErrorKind, Limit, Limits, Outcome, Reader, Statement};
use std::io::{self, Read};

const INPUT_NAME: &str = "input";
/// How files start that gzip, zstd, xz, bzip2 and lz4 have written.
const COMPRESSED_FILE_STARTS: [&[u8]; 5] = [b"\x1f\x8b", b"\x28\xb5", b"\xfd7", b"BZ", b"\x04\x22"];

/// Low enough that a run stays quick, which also exercises what happens past a limit.
pub fn limits() -> Limits {
    Limits::default()
        .with(Limit::ImageSize, 4 << 20)
        .with(Limit::DecodedSize, 16 << 20)
        .with(Limit::Modules, 2000)
        .with(Limit::Work, 5)
        .with(Limit::Memory, 4 << 20)
}

/// The reader for an input. It reads kernels for a third of all inputs, chosen by their length.
pub fn reader_for(data: &[u8]) -> Reader {
    Reader::new()
        .with_limits(limits())
        .with_kernels(data.len().is_multiple_of(3))
}

/// Reads the bytes, and asserts that they read the same as a stream and that what was found lies
/// inside them.
pub fn read(data: &[u8]) -> Statement {
    read_with(&reader_for(data), data)
}

/// As [`read`], with the reader of some other input.
pub fn read_with(reader: &Reader, data: &[u8]) -> Statement {
    let whole = reader.read_bytes(INPUT_NAME, data);
    let stream = ShortReads {
        rest: data,
        max_length: 97 + data.len() % 5000,
    };
    let streamed = reader.read_stream(INPUT_NAME, stream);

    assert_reads_agree(&whole, &streamed);
    assert_modules_lie_inside(&whole, data);
    whole
}

/// Asserts that `support` says what `check` says, and that nothing loads if a part was unreadable.
pub fn assert_support_agrees_with_check(statement: &Statement) {
    for row in statement.support() {
        if statement.has_gaps() {
            assert!(!row.loads);
        }
        if let (Outcome::Loads, Some(driver)) = (row.outcome, row.min_driver) {
            let environment = Environment::from(row.gpu).with_driver(driver);
            assert_eq!(statement.check(&environment).tally(), row.tally);
        }
    }
}

fn assert_reads_agree(whole: &Statement, streamed: &Statement) {
    // Where a limit strikes depends on the order of the work, which differs between the two.
    if is_over_limit(whole) || is_over_limit(streamed) {
        assert!(whole.has_gaps());
        assert!(streamed.has_gaps());
    } else {
        assert_eq!(whole, streamed);
    }
}

fn is_over_limit(statement: &Statement) -> bool {
    let mut gaps = statement.files().iter().flat_map(|file| file.gaps());
    gaps.any(|gap| gap.kind() == ErrorKind::Limit)
}

fn assert_modules_lie_inside(statement: &Statement, data: &[u8]) {
    // The offsets in a compressed file count decompressed bytes.
    let is_compressed = COMPRESSED_FILE_STARTS
        .iter()
        .any(|start| data.starts_with(start));
    if is_compressed {
        return;
    }

    for file in statement.files() {
        if file.path() != INPUT_NAME || !file.gaps().is_empty() {
            continue;
        }
        for module in file.modules() {
            assert!(module.offset() + module.size() <= data.len() as u64);
        }
    }
}

/// A stream that gives few bytes at a time, as a pipe does.
struct ShortReads<'a> {
    rest: &'a [u8],
    max_length: usize,
}

impl Read for ShortReads<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.max_length);
        self.rest.read(&mut buffer[..length])
    }
}
