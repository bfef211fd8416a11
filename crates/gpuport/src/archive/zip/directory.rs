//! A zip file on disk: its members are read in parallel, by its central directory.

use super::{Digest, read_member};
use crate::archive::{exactly, member_path};
use crate::read::budget::ReadWith;
use crate::read::found::{Context, Found};
use crate::{Error, ErrorKind};
use rawzip::{RECOMMENDED_BUFFER_SIZE, ZipArchive};
use std::io::{BufReader, Read};

/// `None` if the directory is missing or damaged.
pub(crate) fn read_file(context: Context<'_>, path: &str, file: std::fs::File) -> Option<Found> {
    let (context, length) = (context.deeper().ok()?, file.metadata().ok()?.len());
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer).ok()?;
    let (mut records, mut members, mut found) =
        (archive.entries(&mut buffer), Vec::new(), Found::default());
    let mut listed = 0;
    while let Some(record) = records.next_entry().ok()? {
        listed += 1;
        let member = match member_path(context, path, record.file_path().as_ref()) {
            Ok(member) => member,
            Err(error) => return Some(Found::gap(path, error)),
        };
        let stated = Digest {
            crc: record.crc32(),
            size: record.uncompressed_size_hint(),
        };
        let how = (
            record.compression_method().as_u16(),
            record.flags().is_encrypted(),
        );
        match archive.get_entry(record.wayfinder()) {
            Ok(entry) => members.push((record.local_header_offset(), member, entry, how, stated)),
            Err(error) => found.add_gap(
                &member,
                Error::new(ErrorKind::Damaged, format!("damaged zip member: {error}")),
            ),
        }
    }
    // Old writers let the count wrap at 65,536. Any other difference means that entries were lost.
    if listed % (1 << 16) != archive.entries_hint() % (1 << 16) {
        return None;
    }
    // What lies before or after it may be another archive.
    if archive.end_offset() < length
        || (members.iter().all(|&(start, ..)| start != 0) && found.files.is_empty())
    {
        return None;
    }
    context.budget.earn(length);

    // Members that share their data would multiply the work.
    members.sort_by_key(|&(start, ..)| start);
    let mut end = 0;
    members.retain(|(start, member, entry, ..)| {
        let overlaps = *start < end;
        if overlaps {
            found.add_gap(
                member,
                Error::new(
                    ErrorKind::Damaged,
                    "this zip member overlaps another, so it was not read",
                ),
            );
        } else {
            end = entry.compressed_data_range().1;
        }
        !overlaps
    });

    // The largest member sets the time for the whole, so it starts first.
    members.sort_by_key(|&(.., stated)| std::cmp::Reverse(stated.size));
    let read = context.workers.map(
        members,
        |(_, member, entry, (method, is_encrypted), stated)| {
            let (start, end) = entry.compressed_data_range();
            let mut data = exactly(entry.reader(), end - start);
            let counted = ReadWith(|buffer: &mut [u8]| {
                data.read(buffer)
                    .inspect(|&count| context.options.advance(count as u64))
            });
            let buffered =
                BufReader::with_capacity((end - start).clamp(1, 256 << 10) as usize, counted);
            let (mut found, digest) = read_member(context, &member, method, is_encrypted, buffered);
            if let Some(Err(error)) = digest.map(|digest| digest.verify(stated)) {
                found.add_gap(&member, error);
            }
            found
        },
    );
    read.into_iter().for_each(|each| found.add(each));
    Some(found)
}
