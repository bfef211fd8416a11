//! A zip file on disk, by its central directory, so that its members can be read in parallel.

use super::member::{Digest, Member};
use crate::archive::members::{Archive, Sink, exactly};
use crate::read::context::Context;
use crate::source::adapters::ReadWith;
use gpuport_core::{Error, ErrorKind};
use rawzip::{FileReader, RECOMMENDED_BUFFER_SIZE, ZipArchive, ZipEntry};
use std::cmp::Reverse;
use std::fs;
use std::io::{BufReader, Read, Seek, SeekFrom};

/// The most of a member's data that is read from the file in one call.
const MAX_READ: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Read,
    /// The directory is missing, damaged, or does not describe the whole file. The sink has been
    /// given nothing, and the file's position is as it was.
    Unusable,
}

pub(super) fn read(
    archive: Archive<'_>,
    mut file: &fs::File,
    sink: &mut impl Sink,
) -> Result<Outcome, Error> {
    let position = file.stream_position()?;
    let outcome = read_if_usable(archive, file, sink)?;
    file.seek(SeekFrom::Start(position))?;
    Ok(outcome)
}

fn read_if_usable(
    archive: Archive<'_>,
    file: &fs::File,
    sink: &mut impl Sink,
) -> Result<Outcome, Error> {
    let length = file.metadata()?.len();
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let Ok(zip) = ZipArchive::from_file(file.try_clone()?, &mut buffer) else {
        return Ok(Outcome::Unusable);
    };
    let Some(mut listing) = Listing::of(archive, &zip, &mut buffer)? else {
        return Ok(Outcome::Unusable);
    };
    // What lies before or after this archive may be another.
    if !listing.may_start_the_file() || zip.end_offset() < length {
        return Ok(Outcome::Unusable);
    }

    let context = archive.context;
    context.budget.allow_for_source(length);
    listing.reject_overlapping();
    for rejected in listing.rejected {
        if !archive.skips(&rejected.path) {
            sink.damage(&rejected.path, rejected.error);
        }
    }

    let mut members = listing.members;
    members.retain(|listed| !archive.skips(&listed.member.path));
    // The largest member sets the time for the whole, so it starts first.
    members.sort_by_key(|listed| Reverse(listed.stated.size));
    let forks = context.workers.map(members, |listed| {
        let mut fork = sink.fork();
        listed.read(context, &mut fork);
        fork
    });
    for fork in forks {
        sink.join(fork);
    }
    Ok(Outcome::Read)
}

/// A member as the directory describes it.
struct Listed<'z> {
    member: Member,
    header_offset: u64,
    stated: Digest,
    entry: ZipEntry<'z, FileReader>,
}

impl Listed<'_> {
    fn read(&self, context: Context<'_>, sink: &mut impl Sink) {
        let (start, end) = self.entry.compressed_data_range();
        let stored_size = end - start;
        let mut data = exactly(self.entry.reader(), stored_size);
        let reported = ReadWith(|buffer: &mut [u8]| {
            let count = data.read(buffer)?;
            context.meter.advance(count as u64);
            Ok(count)
        });
        let buffered = BufReader::with_capacity(stored_size.clamp(1, MAX_READ) as usize, reported);

        if let Some(digest) = self.member.read(context.budget, buffered, sink)
            && let Err(error) = digest.verify(self.stated)
        {
            sink.damage(&self.member.path, error);
        }
    }
}

/// A member that is not to be read, and why.
struct Rejected {
    path: String,
    error: Error,
}

#[derive(Default)]
struct Listing<'z> {
    members: Vec<Listed<'z>>,
    rejected: Vec<Rejected>,
}

impl<'z> Listing<'z> {
    /// `None` if the directory is damaged. It is an error if it lists too many members.
    fn of(
        archive: Archive<'_>,
        zip: &'z ZipArchive<FileReader>,
        buffer: &mut [u8],
    ) -> Result<Option<Self>, Error> {
        let mut listing = Self::default();
        let mut records = zip.entries(buffer);
        loop {
            let record = match records.next_entry() {
                Ok(Some(record)) => record,
                Ok(None) => break,
                Err(_) => return Ok(None),
            };
            let path = archive.admit(record.file_path().as_ref())?;
            match zip.get_entry(record.wayfinder()) {
                Ok(entry) => listing.members.push(Listed {
                    member: Member {
                        path,
                        method: record.compression_method().as_u16(),
                        is_encrypted: record.flags().is_encrypted(),
                    },
                    header_offset: record.local_header_offset(),
                    stated: Digest {
                        crc: record.crc32(),
                        size: record.uncompressed_size_hint(),
                    },
                    entry,
                }),
                Err(error) => listing.reject(path, format!("damaged zip member: {error}")),
            }
        }

        // Old writers let the count wrap at 65,536. Any other difference means lost entries.
        let count = listing.members.len() + listing.rejected.len();
        let is_complete = count as u16 == zip.entries_hint() as u16;
        Ok(is_complete.then_some(listing))
    }

    fn reject(&mut self, path: String, message: String) {
        let error = Error::new(ErrorKind::Damaged, message);
        self.rejected.push(Rejected { path, error });
    }

    /// A rejected member may be the one at the start, and is reported in any case.
    fn may_start_the_file(&self) -> bool {
        let is_first = |listed: &Listed<'_>| listed.header_offset == 0;
        self.members.iter().any(is_first) || !self.rejected.is_empty()
    }

    /// Members that share their data would multiply the work, as in a zip bomb.
    fn reject_overlapping(&mut self) {
        let mut members = std::mem::take(&mut self.members);
        members.sort_by_key(|listed| listed.header_offset);

        let mut previous_end = 0;
        for listed in members {
            if listed.header_offset < previous_end {
                let message = "this zip member overlaps another, so it was not read";
                self.reject(listed.member.path, message.into());
            } else {
                (_, previous_end) = listed.entry.compressed_data_range();
                self.members.push(listed);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::recorder::{Event, Recorder, damage, member};
    use crate::archive::zip::builder::{Builder, Plan};
    use crate::source::input::Input;
    use std::io::Write;

    /// `None` if the directory is unusable.
    fn events_of(bytes: &[u8]) -> Option<Vec<Event>> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();

        let mut outcome = Outcome::Unusable;
        let recorder = Recorder::run(
            |archive, _, sink| {
                outcome = read(archive, &file, sink).unwrap();
                Ok(())
            },
            Input::memory(bytes),
        );
        if outcome == Outcome::Unusable {
            assert_eq!(recorder.events, []);
            return None;
        }
        Some(recorder.events)
    }

    #[test]
    fn the_largest_member_is_read_first() {
        let archive = Builder::default()
            .stored("small", b"1")
            .member(Plan::deflated("large", b"12345"));
        assert_eq!(
            events_of(&archive.finish()).unwrap(),
            [member("large", b"12345"), member("small", b"1")]
        );
    }

    #[test]
    fn a_wrong_checksum_is_reported_after_its_member() {
        let mut plan = Plan::stored("a", b"code");
        plan.crc ^= 1;
        assert_eq!(
            events_of(&Builder::default().member(plan).finish()).unwrap(),
            [member("a", b"code"), damage("a", ErrorKind::Damaged)]
        );
    }

    #[test]
    fn a_member_that_overlaps_another_is_not_read() {
        let mut plan = Plan::stored("b", b"code");
        plan.listed_at = Some(0);
        let archive = Builder::default().stored("a", b"code").member(plan);
        assert_eq!(
            events_of(&archive.finish()).unwrap(),
            [damage("b", ErrorKind::Damaged), member("a", b"code")]
        );
    }

    #[test]
    fn a_directory_that_leaves_out_part_of_the_file_is_unusable() {
        let archive = Builder::default().stored("a", b"code").finish();
        assert_eq!(events_of(&archive.repeat(2)), None);
        assert_eq!(events_of(&[&archive[..], b"stray"].concat()), None);
    }
}
