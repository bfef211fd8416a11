//! A zip file from front to back, by its local headers.
//!
//! This reads downloads and nested archives, and salvages a file that is cut short. The zip
//! libraries' streaming readers refuse stored members with data descriptors, and stop at damage.

use super::descriptor::{self, Descriptor, UntilDescriptor};
use super::layout::{
    self, DirectoryEnd, DirectoryEntry, ExtraHeader, LocalHeader, Zip64Sizes, method,
};
use super::member::{Digest, Member};
use crate::archive::members::{Archive, Sink, exactly};
use crate::read::budget::Budget;
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind};
use std::io::{self, BufReader};
use zerocopy::FromBytes;

/// How much is buffered or searched at a time.
const WINDOW: u64 = 64 << 10;
const SIGNATURE_SIZE: u64 = size_of::<layout::Signature>() as u64;

pub(super) fn read(
    archive: Archive<'_>,
    input: &mut Input<'_>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    let mut members_found = 0_u64;
    let mut members_listed = 0_u64;
    let mut is_closed = false;

    let mut offset = 0;
    while let Some((start, record)) = next_record(input, offset) {
        match record {
            Record::Member => {
                offset = read_member(archive, input, start, sink)?.max(input.furthest());
                members_found += 1;
                is_closed = false;
            }
            Record::DirectoryEntry => {
                let Some(entry) = parse_at::<DirectoryEntry>(input, start) else {
                    is_closed = false;
                    break;
                };
                offset = start + entry.full_length();
                members_listed += 1;
            }
            Record::DirectoryEnd => match parse_at::<DirectoryEnd>(input, start) {
                Some(end) if members_listed == members_found => {
                    offset = start + end.full_length();
                    refuse_trailing_data(input, offset)?;
                    is_closed = true;
                }
                Some(_) if members_listed > 0 => {
                    return Err(miscounted(members_listed, members_found));
                }
                // These four bytes are here by chance, or the record is cut short.
                _ => offset = start + SIGNATURE_SIZE,
            },
        }
        archive.context.budget.check()?;
    }

    if !is_closed {
        let message = "the zip archive is cut short, so members may be missing";
        return Err(Error::new(ErrorKind::Truncated, message));
    }
    Ok(())
}

fn miscounted(listed: u64, found: u64) -> Error {
    let message = format!(
        "the zip archive lists {listed} members, but {found} were found; some are lost or overlap"
    );
    Error::new(ErrorKind::Damaged, message)
}

/// Zeros or another zip archive may follow an archive's end.
fn refuse_trailing_data(input: &mut Input<'_>, end: u64) -> Result<(), Error> {
    let after = input.get(end, WINDOW);
    if after.starts_with(&LocalHeader::SIGNATURE) || after.iter().all(|&byte| byte == 0) {
        return Ok(());
    }
    let message = "other data follows the zip archive, and was not read";
    Err(Error::new(ErrorKind::Damaged, message).at(end))
}

fn parse_at<T: FromBytes>(input: &mut Input<'_>, offset: u64) -> Option<T> {
    layout::parse(input.get(offset, size_of::<T>() as u64))
}

enum Record {
    Member,
    DirectoryEntry,
    DirectoryEnd,
}

impl Record {
    fn starting(bytes: &[u8]) -> Option<Self> {
        match *bytes.first_chunk()? {
            LocalHeader::SIGNATURE => Some(Self::Member),
            DirectoryEntry::SIGNATURE => Some(Self::DirectoryEntry),
            DirectoryEnd::SIGNATURE => Some(Self::DirectoryEnd),
            _ => None,
        }
    }
}

/// The next record and its offset. Padding, an APK's signatures or damage can lie before it.
fn next_record(input: &mut Input<'_>, mut offset: u64) -> Option<(u64, Record)> {
    loop {
        let window = input.get(offset, WINDOW);
        for within in memchr::memchr_iter(b'P', window) {
            if let Some(record) = Record::starting(&window[within..]) {
                return Some((offset + within as u64, record));
            }
        }
        if (window.len() as u64) < WINDOW {
            return None;
        }
        // A signature may straddle the window's end.
        offset += WINDOW - (SIGNATURE_SIZE - 1);
    }
}

/// Reads the member whose header is at `offset`, and gives the offset after it.
fn read_member(
    archive: Archive<'_>,
    input: &mut Input<'_>,
    offset: u64,
    sink: &mut impl Sink,
) -> Result<u64, Error> {
    let Some(header) = Header::read(input, offset) else {
        let message = "the zip archive ends inside a member's header";
        return Err(Error::new(ErrorKind::Truncated, message).at(offset));
    };
    let member = Member {
        path: archive.admit(&header.name)?,
        method: header.fixed.method.get(),
        is_encrypted: header.fixed.has(LocalHeader::IS_ENCRYPTED),
    };

    let budget = archive.context.budget;
    let mut fork = sink.fork();
    let data = if archive.skips(&member.path) {
        let end = skip_data(budget, input, &header, &member);
        Data { end, digest: None }
    } else {
        read_data(budget, input, &header, &member, &mut fork)
    };

    let mut end = data.end;
    let mut stated = Some(header.stated);
    if header.has_descriptor() {
        let bytes = input.get(data.end, descriptor::LOOKAHEAD);
        let descriptor = Descriptor::parse(bytes, data.end - header.data_start);
        end += descriptor.map_or(0, |descriptor| descriptor.length as u64);
        stated = descriptor.map(|descriptor| descriptor.stated);
    }

    if let Some(digest) = data.digest {
        let missing = || Error::new(ErrorKind::Damaged, "the member's checksum is missing");
        let stated = stated.ok_or_else(missing);
        if let Err(error) = stated.and_then(|stated| digest.verify(stated)) {
            fork.damage(&member.path, error);
        }
    }
    sink.join(fork);
    Ok(end)
}

/// What reading a member's data showed.
struct Data {
    end: u64,
    digest: Option<Digest>,
}

/// Gives the end of the data. If the header does not state it, the data is decoded to find it.
fn skip_data(budget: &Budget, input: &mut Input<'_>, header: &Header, member: &Member) -> u64 {
    if header.has_descriptor() {
        read_data(budget, input, header, member, &mut Discard).end
    } else {
        header.data_start.saturating_add(header.stored_size)
    }
}

/// Reads a member to its end, and keeps nothing.
struct Discard;

impl Sink for Discard {
    fn member(&mut self, _: &str, contents: Input<'_>) {
        contents.finish();
    }

    fn damage(&mut self, _: &str, _: Error) {}

    fn fork(&self) -> Self {
        Self
    }

    fn join(&mut self, _: Self) {}
}

fn read_data(
    budget: &Budget,
    input: &mut Input<'_>,
    header: &Header,
    member: &Member,
    sink: &mut impl Sink,
) -> Data {
    let start = header.data_start;
    if !header.has_descriptor() {
        let capacity = header.stored_size.clamp(1, WINDOW) as usize;
        let data = exactly(input.cursor(start), header.stored_size);
        let digest = member.read(budget, BufReader::with_capacity(capacity, data), sink);
        let end = start.saturating_add(header.stored_size);
        return Data { end, digest };
    }

    // Deflate marks its own end.
    if member.method == method::DEFLATE && !member.is_encrypted {
        let mut cursor = input.cursor(start);
        let digest = member.read(budget, &mut cursor, sink);
        let end = cursor.position;
        return Data { end, digest };
    }

    let mut data = BufReader::with_capacity(WINDOW as usize, UntilDescriptor::new(input, start));
    let digest = member.read(budget, &mut data, sink);
    // Pass over what was not read. If that fails the archive ends here, which the caller notices.
    let _ = io::copy(&mut data, &mut io::sink());
    let end = data.get_ref().position;
    Data { end, digest }
}

/// A local header, with what follows its fixed part.
struct Header {
    fixed: LocalHeader,
    name: Vec<u8>,
    /// This and `stated` mean nothing if the member has a descriptor.
    stored_size: u64,
    stated: Digest,
    data_start: u64,
}

impl Header {
    /// `None` if the input ends inside it.
    fn read(input: &mut Input<'_>, offset: u64) -> Option<Self> {
        let fixed: LocalHeader = parse_at(input, offset)?;
        let rest = input.get(offset, fixed.full_length());
        let rest = rest.get(size_of::<LocalHeader>()..)?;
        let (name, extra) = rest.split_at_checked(fixed.name_length.get().into())?;

        let sizes = zip64_sizes(extra).unwrap_or(Zip64Sizes {
            size: fixed.size.into(),
            stored_size: fixed.stored_size.into(),
        });
        Some(Self {
            name: name.to_vec(),
            stored_size: sizes.stored_size.get(),
            stated: Digest {
                crc: fixed.crc.get(),
                size: sizes.size.get(),
            },
            data_start: offset + fixed.full_length(),
            fixed,
        })
    }

    fn has_descriptor(&self) -> bool {
        self.fixed.has(LocalHeader::HAS_DESCRIPTOR)
    }
}

fn zip64_sizes(mut extra: &[u8]) -> Option<Zip64Sizes> {
    loop {
        let (header, rest) = ExtraHeader::read_from_prefix(extra).ok()?;
        let (field, later) = rest.split_at_checked(header.length.get().into())?;
        if header.id == Zip64Sizes::ID
            && let Some(sizes) = layout::parse(field)
        {
            return Some(sizes);
        }
        extra = later;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::recorder::{Recorder, damage, member};
    use crate::archive::zip::builder::{Builder, Plan};
    use zerocopy::IntoBytes;

    fn read_bytes(bytes: &[u8]) -> Recorder {
        Recorder::run(read, Input::stream(bytes))
    }

    fn archive_of(name: &'static str) -> Vec<u8> {
        Builder::default().stored(name, b"code").finish()
    }

    #[test]
    fn members_are_read_with_or_without_descriptors() {
        let archive = Builder::default()
            .member(Plan::stored("a", b"one"))
            .member(Plan::stored("b", b"two").with_descriptor())
            .member(Plan::deflated("c", b"three"))
            .member(Plan::deflated("d", b"four").with_descriptor());
        let read = read_bytes(&archive.finish());
        let expected = [
            member("a", b"one"),
            member("b", b"two"),
            member("c", b"three"),
            member("d", b"four"),
        ];
        assert_eq!(read.events, expected);
        assert_eq!(read.failure, None);
    }

    #[test]
    fn a_wrong_checksum_is_reported_after_its_member() {
        let mut plan = Plan::stored("a", b"code").with_descriptor();
        plan.crc ^= 1;
        let read = read_bytes(&Builder::default().member(plan).finish());
        assert_eq!(
            read.events,
            [member("a", b"code"), damage("a", ErrorKind::Damaged)]
        );
    }

    #[test]
    fn an_encrypted_member_is_passed_over() {
        let mut plan = Plan::stored("a", b"secret").with_descriptor();
        plan.flags |= LocalHeader::IS_ENCRYPTED;
        let archive = Builder::default().member(plan).stored("b", b"code");
        assert_eq!(
            read_bytes(&archive.finish()).events,
            [damage("a", ErrorKind::Encrypted), member("b", b"code")]
        );
    }

    #[test]
    fn an_archive_cut_at_any_byte_is_a_fault() {
        let whole = archive_of("a");
        for length in 0..whole.len() {
            let failure = read_bytes(&whole[..length]).failure;
            assert_eq!(failure, Some(ErrorKind::Truncated), "cut at {length}");
        }
    }

    #[test]
    fn a_listed_member_that_is_missing_is_a_fault() {
        let lost = Plan::stored("b", b"code");
        let archive = Builder::default().stored("a", b"code").list(&lost);
        let read = read_bytes(&archive.finish());
        assert_eq!(read.failure, Some(ErrorKind::Damaged));
    }

    #[test]
    fn archives_end_to_end_are_all_read() {
        let read = read_bytes(&[archive_of("a"), archive_of("b"), vec![0; 9]].concat());
        assert_eq!(read.events, [member("a", b"code"), member("b", b"code")]);
        assert_eq!(read.failure, None);
    }

    #[test]
    fn other_data_after_the_archive_is_a_fault() {
        let read = read_bytes(&[&archive_of("a")[..], b"stray"].concat());
        assert_eq!(read.failure, Some(ErrorKind::Damaged));
    }

    #[test]
    fn a_signature_is_found_across_the_end_of_a_window() {
        let start = WINDOW - 2;
        let bytes = [vec![0; start as usize], archive_of("a")].concat();
        let (found, _) = next_record(&mut Input::memory(&bytes), 0).unwrap();
        assert_eq!(found, start);
    }

    #[test]
    fn zip64_sizes_are_found_among_other_extra_fields() {
        let field = |id: u16, data: &[u8]| {
            let header = ExtraHeader {
                id: id.into(),
                length: (data.len() as u16).into(),
            };
            [header.as_bytes(), data].concat()
        };
        let sizes = Zip64Sizes {
            size: (6 << 30).into(),
            stored_size: (5 << 30).into(),
        };
        let timestamp = field(0x5455, &[0; 5]);
        let extra = [timestamp, field(Zip64Sizes::ID, sizes.as_bytes())].concat();
        assert_eq!(zip64_sizes(&extra).unwrap().as_bytes(), sizes.as_bytes());
    }
}
