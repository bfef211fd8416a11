//! Writing archives, and finding their fields so as to damage them.

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use std::io::Write;
use std::ops::Range;

/// The name and the contents of each member.
pub(crate) type Members<'a> = [(&'a str, &'a [u8])];

/// A deflated zip file.
pub(crate) fn zip(members: &Members<'_>) -> Vec<u8> {
    write_zip(members, Method::Deflate)
}

/// A zip file without compression, in which the members' bytes can be found as they are.
pub(crate) fn stored_zip(members: &Members<'_>) -> Vec<u8> {
    write_zip(members, Method::Store)
}

/// Compression methods, with their numbers in the zip format.
#[derive(Clone, Copy)]
enum Method {
    Store = 0,
    Deflate = 8,
}

/// Each member's sizes come after its data, which is the hard case for a stream.
fn write_zip(members: &Members<'_>, method: Method) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for &(name, contents) in members {
        let (mut entry, config) = archive
            .new_file(name)
            .compression_method(CompressionMethod::new(method as u16))
            .start()
            .unwrap();
        let encoder: Box<dyn Write> = match method {
            Method::Store => Box::new(&mut entry),
            Method::Deflate => Box::new(DeflateEncoder::new(&mut entry, Compression::fast())),
        };

        let mut writer = config.wrap(encoder);
        writer.write_all(contents).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        drop(encoder);
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

/// Changes where a zip file's directory says that its last member starts.
pub(crate) fn point_last_zip_member_at(archive: &mut [u8], offset: u32) {
    // A central directory header, in section 4.3.12 of PKWARE's APPNOTE.
    const SIGNATURE: &[u8] = b"PK\x01\x02";
    const LOCAL_HEADER_OFFSET: Range<usize> = 42..46;

    let start = memchr::memmem::rfind(archive, SIGNATURE).expect("a directory");
    let header = &mut archive[start..];
    header[LOCAL_HEADER_OFFSET].copy_from_slice(&offset.to_le_bytes());
}

pub(crate) fn tar(members: &Members<'_>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, contents) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, name, contents).unwrap();
    }
    archive.into_inner().unwrap()
}

/// Edits the header of one member of a tar file, and leaves its checksum as the edit left it.
pub(crate) fn edit_tar_header(archive: &mut [u8], name: &str, edit: impl Fn(&mut tar::Header)) {
    let mut reader = tar::Archive::new(&*archive);
    let entry = reader
        .entries()
        .unwrap()
        .map(Result::unwrap)
        .find(|entry| entry.path_bytes() == name.as_bytes())
        .expect("a member of that name");
    let start = entry.raw_header_position() as usize;
    let mut header = entry.header().clone();
    drop(entry);

    edit(&mut header);
    let edited = header.as_bytes();
    archive[start..start + edited.len()].copy_from_slice(edited);
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
