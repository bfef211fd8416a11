//! A Python package's `RECORD`, which has the hash and the size of each of its files.

use gpuport_core::{Error, ErrorKind};
use sha2::{Digest, Sha256};
use std::io::{self, Write};

/// What `RECORD` says of one file.
#[derive(Clone)]
pub(super) struct Listing {
    hash: String,
    size: u64,
}

/// Works out a file's listing while it is written.
pub(super) struct Hashing<W> {
    output: W,
    hasher: Sha256,
    size: u64,
}

impl<W: Write> Hashing<W> {
    pub(super) fn new(output: W) -> Self {
        Self {
            output,
            hasher: Sha256::new(),
            size: 0,
        }
    }

    pub(super) fn finish(self) -> Listing {
        let digest = data_encoding::BASE64URL_NOPAD.encode(&self.hasher.finalize());
        Listing {
            hash: format!("sha256={digest}"),
            size: self.size,
        }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.output.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        self.size += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// The record with new rows for the paths that `changed` knows. All other bytes stay as they are.
pub(super) fn updated(
    record: &[u8],
    mut changed: impl FnMut(&str) -> Result<Option<Listing>, Error>,
) -> Result<Vec<u8>, Error> {
    let mut rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(record);
    let mut row = csv::ByteRecord::new();
    let mut updated = Vec::with_capacity(record.len());

    let mut start = 0;
    while rows.read_byte_record(&mut row).map_err(unreadable)? {
        let end = rows.position().byte() as usize;
        let line = &record[start..end];
        let path = row.get(0).unwrap_or_default();
        match changed(&String::from_utf8_lossy(path))? {
            Some(listing) => updated.extend(with_listing(line, path, &listing)?),
            None => updated.extend_from_slice(line),
        }
        start = end;
    }
    updated.extend_from_slice(&record[start..]);
    Ok(updated)
}

/// A new row between the line breaks of the old one.
fn with_listing(line: &[u8], path: &[u8], listing: &Listing) -> Result<Vec<u8>, Error> {
    let mut row = Vec::new();
    let size = listing.size.to_string();
    csv::Writer::from_writer(&mut row)
        .write_record([path, listing.hash.as_bytes(), size.as_bytes()])
        .map_err(unreadable)?;

    let before = &line[..line.len() - line.trim_ascii_start().len()];
    let after = &line[line.trim_ascii_end().len()..];
    Ok([before, row.trim_ascii_end(), after].concat())
}

fn unreadable(error: csv::Error) -> Error {
    Error::new(ErrorKind::Damaged, format!("damaged RECORD: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What pip lists for an empty file.
    const EMPTY: &str = "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0";

    fn with_empty(path: &str, record: &str) -> String {
        let empty = Hashing::new(io::sink()).finish();
        let changed = |other: &str| Ok((other == path).then(|| empty.clone()));
        String::from_utf8(updated(record.as_bytes(), changed).unwrap()).unwrap()
    }

    #[test]
    fn only_the_row_of_a_changed_file_changes() {
        let record = with_empty("k.so", "\"a\",md5=x,1\r\nk.so,sha256=y,2\r\nRECORD,,\r\n");
        assert_eq!(
            record,
            format!("\"a\",md5=x,1\r\nk.so,{EMPTY}\r\nRECORD,,\r\n")
        );
    }

    #[test]
    fn a_path_with_a_comma_stays_quoted() {
        assert_eq!(with_empty("a,b", "\"a,b\",,"), format!("\"a,b\",{EMPTY}"));
    }
}
