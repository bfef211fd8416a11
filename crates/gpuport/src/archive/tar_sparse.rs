//! Sparse members of pax archives, as GNU tar and bsdtar write them. The `tar` crate reads only
//! those of GNU's own format.
//!
//! The member's data starts with a map in decimal lines: the number of runs, then the offset and
//! the length of each. The runs follow from the next block on, and the holes between are zeros.

use super::members::cut_member;
use super::tar_header;
use crate::source::adapters::ReadWith;
use gpuport_core::{Error, ErrorKind};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

/// A file of a terabyte with every other megabyte a hole has half as many.
const MAX_RUNS: u64 = 1 << 20;
const LONGEST_LINE: u64 = 21;

/// What the attributes of a sparse member say.
#[derive(Default)]
pub(super) struct Sparse {
    /// The header itself has a made-up name, so that old readers do not take the data for the file.
    pub(super) name: Option<Vec<u8>>,
    size: Option<u64>,
    has_map_in_data: bool,
}

impl Sparse {
    /// `None` if the member is not sparse in this way.
    pub(super) fn of(entry: &mut tar::Entry<'_, impl Read>) -> Option<Self> {
        // To ask an entry that is a list of attributes itself would read its data.
        if !entry.header().entry_type().is_file() {
            return None;
        }
        let mut found: Option<Self> = None;
        for attribute in entry.pax_extensions().ok()??.flatten() {
            let Some(key) = attribute.key_bytes().strip_prefix(b"GNU.sparse.") else {
                continue;
            };
            let sparse = found.get_or_insert_default();
            let value = attribute.value_bytes();
            match key {
                b"name" => sparse.name = Some(value.to_vec()),
                b"realsize" => sparse.size = decimal(value),
                b"major" => sparse.has_map_in_data = value == b"1",
                _ => {}
            }
        }
        found
    }

    /// The file, with its holes filled in.
    pub(super) fn expand<R: Read>(&self, data: R) -> Result<impl Read + use<R>, Error> {
        let Some(size) = self.size.filter(|_| self.has_map_in_data) else {
            let message = "a sparse member in a format from before 2007, which gpuport cannot read";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        let mut data = BufReader::new(data);
        let runs = read_map(&mut data, size)
            .ok_or_else(|| Error::new(ErrorKind::Damaged, "a sparse member's map is damaged"))?;
        Ok(with_holes(data, runs, size))
    }
}

/// `None` unless the runs are in order and within the file.
fn read_map(data: &mut impl BufRead, size: u64) -> Option<Vec<Range<u64>>> {
    let mut map_length = 0_usize;
    let mut next_number = || {
        let mut line = Vec::new();
        map_length += data.take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        decimal(line.strip_suffix(b"\n")?)
    };

    let count = next_number().filter(|&count| count <= MAX_RUNS)?;
    let mut runs = Vec::new();
    let mut previous_end = 0;
    for _ in 0..count {
        let start = next_number().filter(|&start| start >= previous_end)?;
        previous_end = start.checked_add(next_number()?)?;
        runs.push(start..previous_end);
    }

    let padding = map_length.next_multiple_of(tar_header::SIZE) - map_length;
    data.read_exact(&mut vec![0; padding]).ok()?;
    (previous_end <= size).then_some(runs)
}

fn with_holes(mut data: impl Read, runs: Vec<Range<u64>>, size: u64) -> impl Read {
    let mut runs = runs.into_iter().peekable();
    let mut position = 0;
    ReadWith(move |buffer: &mut [u8]| {
        while runs.next_if(|run| run.end <= position).is_some() {}
        let next_run = runs.peek().cloned().unwrap_or(size..size);

        let count = if next_run.contains(&position) {
            let count = data.by_ref().take(next_run.end - position).read(buffer)?;
            if count == 0 && !buffer.is_empty() {
                return Err(cut_member().into());
            }
            count
        } else {
            io::repeat(0).take(next_run.start - position).read(buffer)?
        };
        position += count as u64;
        Ok(count)
    })
}

fn decimal(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(map: &str, runs: &str, size: u64) -> Result<String, ErrorKind> {
        let sparse = Sparse {
            name: None,
            size: Some(size),
            has_map_in_data: true,
        };
        let data = format!("{map:\0<512}{runs}");
        let file = sparse.expand(data.as_bytes());
        let text = file.and_then(|file| Ok(io::read_to_string(file)?));
        text.map_err(|error| error.kind())
    }

    #[test]
    fn holes_before_between_and_after_the_runs_are_zeros() {
        let file = expand("3\n1\n2\n5\n1\n8\n0\n", "abc", 8);
        assert_eq!(file.unwrap(), "\0ab\0\0c\0\0");
    }

    #[test]
    fn runs_that_overlap_or_pass_the_end_are_damage() {
        assert_eq!(expand("2\n0\n2\n1\n1\n", "abc", 8), Err(ErrorKind::Damaged));
        assert_eq!(expand("1\n7\n3\n", "abc", 8), Err(ErrorKind::Damaged));
    }

    #[test]
    fn a_run_that_the_data_lacks_is_cut_short() {
        assert_eq!(expand("1\n0\n4\n", "abc", 4), Err(ErrorKind::Truncated));
    }
}
