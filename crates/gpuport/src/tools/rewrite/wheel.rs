//! Copies a wheel or another zip file. Members without edits are copied without being decompressed.

use super::output::quiet::Quiet;
use super::plan::{FilePlan, Plan};
use super::record::{self, Hashing, Listing};
use super::splice::{Length, Spliced, splice};
use crate::reader::Reader;
use gpuport_core::{Error, ErrorKind, Limit};
use std::collections::HashMap;
use std::io::{BufWriter, Read, Seek, Write};
use zip::read::ZipFile;
use zip::result::ZipError;
use zip::{ZipArchive, ZipWriter};

const BUFFER_SIZE: usize = 256 << 10;
/// A member of this size gets Zip64 fields, since repairing or compressing it can add to it.
const LARGE_MEMBER: u64 = 3 << 30;

pub(super) fn rewrite(
    path: &str,
    plan: &Plan<'_>,
    reader: &Reader,
    input: impl Read + Seek,
    output: impl Write + Seek,
) -> Result<Vec<Spliced>, Error> {
    let mut archive = ZipArchive::new(input).map_err(zip_error)?;
    let mut copy = ZipWriter::new(Quiet::new(output));
    copy.set_raw_comment(archive.comment().into())
        .map_err(zip_error)?;

    let mut spliced = Vec::new();
    let mut listings = HashMap::new();
    let mut records = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(zip_error)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if let Some(plan) = plan.of_member(path, member.name_raw()) {
            drop(member);
            let member = archive.by_index(index).map_err(zip_error)?;
            let (edits, listing) = rewrite_member(plan, reader, member, &mut copy)?;
            spliced.push(edits);
            listings.insert(name, listing);
        } else if is_record(&name) {
            records.push(index);
        } else {
            copy.raw_copy_file(member).map_err(zip_error)?;
        }
    }

    // The record goes last, when all hashes are known.
    for index in records {
        let mut member = archive.by_index(index).map_err(zip_error)?;
        reader.limits().check(Limit::ImageSize, member.size())?;
        let mut text = Vec::new();
        let size = member.size();
        (&mut member).take(size).read_to_end(&mut text)?;

        start_like(&member, &mut copy)?;
        copy.write_all(&record::updated(&text, |path| {
            Ok(listings.get(path).cloned())
        })?)?;
    }
    copy.finish().map_err(zip_error)?.finish()?;
    Ok(spliced)
}

fn rewrite_member(
    plan: &FilePlan<'_>,
    reader: &Reader,
    mut member: ZipFile<'_, impl Read>,
    copy: &mut ZipWriter<impl Write + Seek>,
) -> Result<(Spliced, Listing), Error> {
    start_like(&member, copy)?;
    let mut hashing = Hashing::new(copy);
    let mut buffered = BufWriter::with_capacity(BUFFER_SIZE, &mut hashing);
    let spliced = splice(plan, Length::Free, reader, &mut member, &mut buffered)?;
    buffered.into_inner().map_err(|error| error.into_error())?;
    Ok((spliced, hashing.finish()))
}

/// Starts a member with the name, the time, the permissions and the method of another.
fn start_like(
    member: &ZipFile<'_, impl Read>,
    copy: &mut ZipWriter<impl Write + Seek>,
) -> Result<(), Error> {
    let options = member.options().large_file(member.size() > LARGE_MEMBER);
    let name = member.name().map_err(zip_error)?;
    copy.start_file(name, options).map_err(zip_error)
}

/// A wheel's own record is at its top. Those of packages that it has copied into itself are not.
fn is_record(name: &str) -> bool {
    let folder = name.strip_suffix(".dist-info/RECORD");
    folder.is_some_and(|folder| !folder.contains('/'))
}

fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => Error::new(ErrorKind::Damaged, error.to_string()),
        _ => Error::new(ErrorKind::Unsupported, error.to_string()),
    }
}
