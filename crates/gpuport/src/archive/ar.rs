//! `ar` archives: static libraries of every platform, and Debian packages.
//!
//! `object` reads these too, but only with random access, and a member of a wheel is a stream.

use super::ar_index::Index;
use super::members::{Archive, MAX_NAME_LENGTH, Sink, cut_member, exactly};
use crate::read::work::Work;
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind};
use object::archive::{Header, MAGIC, TERMINATOR};
use std::ops::Range;

const HEADER_SIZE: u64 = size_of::<Header>() as u64;

pub(super) fn read(
    archive: Archive<'_>,
    input: &mut Input<'_>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    let mut long_names = Vec::new();
    let mut last_indexed = None;
    let mut offset = MAGIC.len() as u64;
    while let Some(mut entry) = Entry::read(input, offset)? {
        // A member whose long name cannot be found is read all the same.
        let name = entry
            .take_name(input, &long_names)
            .unwrap_or_else(|| format!("member at {offset}").into_bytes());

        if entry.name_field() == LONG_NAME_TABLE {
            archive.context.check_held(entry.size())?;
            long_names = input.get(entry.data.start, entry.size()).to_vec();
        }
        // Microsoft's second index has the same name as the first, and another format.
        if offset == MAGIC.len() as u64
            && let Some(index) = Index::named(&name)
        {
            let data = input.get(entry.data.start, entry.size().min(MAX_INDEX_SIZE));
            last_indexed = index.last_member(data);
        }

        let mut is_handed_over = false;
        if entry.is_table() {
            archive.context.budget.count_work(Work::FALSE_START)?;
        } else {
            let path = archive.admit(name.strip_suffix(b"/").unwrap_or(&name))?;
            if !archive.skips(&path) {
                sink.member(&path, entry.contents(input));
                is_handed_over = true;
            }
        }

        if !input.reaches(entry.data.end) {
            // A member that is cut short has reported that itself.
            if is_handed_over {
                return Ok(());
            }
            return Err(cut_member().at(offset));
        }
        offset = entry.data.end.next_multiple_of(2);
    }

    if last_indexed.is_some_and(|last| last >= offset) {
        let message = "the archive is cut short: its index names members that lie beyond its end";
        return Err(Error::new(ErrorKind::Truncated, message).placed_at(offset));
    }
    Ok(())
}

/// The offsets come before the names, and this has room for those of four million symbols.
const MAX_INDEX_SIZE: u64 = 32 << 20;
const LONG_NAME_TABLE: &[u8] = b"//";
const SYMBOL_TABLES: [&[u8]; 3] = [b"/", b"/SYM64/", b"/<ECSYMBOLS>/"];

/// A member, or one of the archive's own tables.
struct Entry {
    header: Header,
    data: Range<u64>,
}

impl Entry {
    /// `None` at the end of the archive.
    fn read(input: &mut Input<'_>, offset: u64) -> Result<Option<Self>, Error> {
        let bytes = input.get(offset, HEADER_SIZE);
        if matches!(bytes, [] | [b'\n']) {
            return Ok(None);
        }
        let missing = || {
            Error::new(
                ErrorKind::Damaged,
                "no member header where one should start",
            )
        };
        match Self::parse(bytes, offset) {
            Some(entry) => Ok(Some(entry)),
            None => Err(missing().at(offset)),
        }
    }

    fn parse(bytes: &[u8], offset: u64) -> Option<Self> {
        let (&header, _) = object::pod::from_bytes::<Header>(bytes).ok()?;
        if header.terminator != TERMINATOR {
            return None;
        }
        let start = offset + HEADER_SIZE;
        let data = start..start + decimal(&header.size)?;
        Some(Self { header, data })
    }

    fn size(&self) -> u64 {
        self.data.end - self.data.start
    }

    fn name_field(&self) -> &[u8] {
        self.header.name.trim_ascii_end()
    }

    fn is_table(&self) -> bool {
        self.name_field() == LONG_NAME_TABLE || SYMBOL_TABLES.contains(&self.name_field())
    }

    /// The member's name. If that lies at the start of the data, the data then starts after it.
    fn take_name(&mut self, input: &mut Input<'_>, long_names: &[u8]) -> Option<Vec<u8>> {
        if self.is_table() {
            return Some(self.name_field().to_vec());
        }

        // GNU and Microsoft write `/123` for the name at offset 123 of the table of long names.
        if let Some(digits) = self.name_field().strip_prefix(b"/") {
            let rest = long_names.get(usize::try_from(decimal(digits)?).ok()?..)?;
            let name = rest.iter().take(MAX_NAME_LENGTH).copied();
            return Some(name.take_while(|byte| !b"\n\0".contains(byte)).collect());
        }

        // BSD writes `#1/20` for a name of 20 bytes, padding included, before the data.
        if let Some(length) = self.name_field().strip_prefix(b"#1/").and_then(decimal)
            && length <= self.size().min(MAX_NAME_LENGTH as u64)
        {
            let name = input.get(self.data.start, length).iter().copied();
            self.data.start += length;
            return Some(name.take_while(|&byte| byte != 0).collect());
        }

        Some(self.name_field().to_vec())
    }

    /// A member of an archive in memory stays in memory, so that its payloads can be jumped over.
    fn contents<'i>(&self, input: &'i mut Input<'_>) -> Input<'i> {
        match input.as_memory().and_then(|bytes| self.data_within(bytes)) {
            Some(data) => Input::memory(data),
            None => Input::stream(exactly(input.cursor(self.data.start), self.size())),
        }
    }

    fn data_within<'a>(&self, archive: &'a [u8]) -> Option<&'a [u8]> {
        let start = usize::try_from(self.data.start).ok()?;
        let end = usize::try_from(self.data.end).ok()?;
        archive.get(start..end)
    }
}

fn decimal(field: &[u8]) -> Option<u64> {
    std::str::from_utf8(field).ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::recorder::{Recorder, damage, member};

    fn field<const WIDTH: usize>(text: &str) -> [u8; WIDTH] {
        format!("{text:WIDTH$}").into_bytes().try_into().unwrap()
    }

    fn entry(name: &str, data: &[u8]) -> Vec<u8> {
        let header = Header {
            name: field(name),
            date: field("0"),
            uid: field("0"),
            gid: field("0"),
            mode: field("644"),
            size: field(&data.len().to_string()),
            terminator: TERMINATOR,
        };
        let padding = &b"\n"[..data.len() % 2];
        [object::pod::bytes_of(&header), data, padding].concat()
    }

    /// Reads the entries both in memory and as a stream, which must agree.
    fn read_entries(entries: &[Vec<u8>]) -> Recorder {
        let bytes = [MAGIC.to_vec(), entries.concat()].concat();
        let in_memory = Recorder::run(read, Input::memory(&bytes));
        let streamed = Recorder::run(read, Input::stream(&bytes[..]));
        assert_eq!(in_memory.events, streamed.events);
        assert_eq!(in_memory.failure, streamed.failure);
        in_memory
    }

    #[test]
    fn members_are_handed_over_without_tables_or_padding() {
        let read = read_entries(&[
            entry("/", b"symbols"),
            entry("a.o/", b"odd"),
            entry("b", b""),
        ]);
        assert_eq!(read.events, [member("a.o", b"odd"), member("b", b"")]);
        assert_eq!(read.failure, None);
    }

    #[test]
    fn a_gnu_long_name_comes_from_the_table() {
        let read = read_entries(&[entry("//", b"one.o/\ntwo.o/\n"), entry("/7", b"code")]);
        assert_eq!(read.events, [member("two.o", b"code")]);
    }

    #[test]
    fn a_bsd_long_name_comes_before_the_data() {
        let read = read_entries(&[entry("#1/8", b"long.o\0\0code")]);
        assert_eq!(read.events, [member("long.o", b"code")]);
    }

    #[test]
    fn a_member_whose_name_is_lost_is_still_read() {
        let read = read_entries(&[entry("/99", b"code")]);
        assert_eq!(read.events, [member("member at 8", b"code")]);
    }

    #[test]
    fn a_cut_member_reports_the_cut_itself() {
        let mut cut = entry("a", b"code");
        cut.pop();
        let read = read_entries(&[cut]);
        assert_eq!(
            read.events,
            [member("a", b"cod"), damage("a", ErrorKind::Truncated)]
        );
        assert_eq!(read.failure, None);
    }

    #[test]
    fn a_cut_table_is_a_fault_of_the_archive() {
        let mut cut = entry("/", b"symbol");
        cut.pop();
        assert_eq!(read_entries(&[cut]).failure, Some(ErrorKind::Truncated));
    }

    #[test]
    fn members_before_a_damaged_header_are_kept() {
        let read = read_entries(&[entry("a", b"code"), vec![b'x'; 100]]);
        assert_eq!(read.events, [member("a", b"code")]);
        assert_eq!(read.failure, Some(ErrorKind::Damaged));
    }
}
