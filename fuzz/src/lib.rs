//! Properties that several fuzz targets assert.

pub mod wrap;

use gpuport::{Environment, Limit, Limits, Outcome, Reader, Statement};
use std::io::Read;

/// Low enough that a run stays quick, which also exercises what happens past a limit.
pub fn limits() -> Limits {
    Limits::default()
        .with(Limit::ImageSize, 4 << 20)
        .with(Limit::DecodedSize, 16 << 20)
        .with(Limit::Modules, 2000)
}

struct Chunked<'a>(&'a [u8], usize);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

/// Reads the bytes whole and as a stream, which must agree, and checks that what was found lies inside them.
pub fn read(data: &[u8]) -> Statement {
    read_with(data, data.len().is_multiple_of(3))
}

/// As [`read`], with or without kernels.
pub fn read_with(data: &[u8], kernels: bool) -> Statement {
    let reader = Reader::new().with_limits(limits()).with_kernels(kernels);
    let whole = reader.read_bytes("input", data);
    let streamed = reader.read_stream("input", Chunked(data, 97 + data.len() % 5000));
    let is_over_limit = |statement: &Statement| {
        statement
            .files()
            .iter()
            .flat_map(|file| file.gaps())
            .any(|gap| gap.kind() == gpuport::ErrorKind::Limit)
    };
    // Where a limit strikes depends on the order of the work.
    if is_over_limit(&whole) || is_over_limit(&streamed) {
        assert!(whole.has_gaps() && streamed.has_gaps());
    } else {
        assert_eq!(whole, streamed);
    }
    let is_decompressed = [&b"\x1f\x8b"[..], b"\x28\xb5", b"\xfd7", b"BZ"]
        .iter()
        .any(|magic| data.starts_with(magic));
    let own_files = whole
        .files()
        .iter()
        .filter(|file| file.path() == "input" && file.gaps().is_empty() && !is_decompressed);
    for module in own_files.flat_map(|file| file.modules()) {
        assert!(module.offset() + module.size() <= data.len() as u64);
    }
    whole
}

/// What `inspect` says is what `check` says, and nothing with a gap loads.
pub fn judge(statement: &Statement) {
    for row in statement.support() {
        assert!(!(row.loads && statement.has_gaps()));
        if let (Outcome::Loads, Some(driver)) = (row.outcome, row.min_driver) {
            assert_eq!(
                statement
                    .check(&Environment::from(row.gpu).with_driver(driver))
                    .tally(),
                row.tally
            );
        }
    }
}
