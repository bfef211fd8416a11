//! What the tests share.

use gpuport::{Environment, Outcome, Reader, ReasonCode, Statement};
use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub(crate) fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../corpus")
        .join(path)
}

pub(crate) fn bytes(path: &str) -> Vec<u8> {
    std::fs::read(corpus(path)).unwrap()
}

pub(crate) fn read(path: &str) -> Statement {
    gpuport::read(corpus(path)).unwrap()
}

pub(crate) fn read_bytes(bytes: &[u8]) -> Statement {
    Reader::new().read_bytes("input", bytes)
}

/// The rows of a table, by column name.
pub(crate) fn table(path: &str) -> Vec<HashMap<String, String>> {
    let text = String::from_utf8(bytes(path)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let names: Vec<_> = lines.next().unwrap().collect();
    lines
        .map(|cells| names.iter().cloned().zip(cells).collect())
        .collect()
}

/// `h100`, or `h100 580`.
pub(crate) fn on(words: &str) -> Environment {
    match words.split_once(' ') {
        Some((gpu, driver)) => on(gpu).with_driver(driver.parse().unwrap()),
        None => words.parse().unwrap(),
    }
}

pub(crate) fn outcome(statement: &Statement, words: &str) -> Outcome {
    statement.check(&on(words)).outcome()
}

/// The reasons of all modules that count.
pub(crate) fn reasons(
    statement: &Statement,
    environment: &Environment,
) -> Vec<(ReasonCode, String)> {
    let verdict = statement.check(environment);
    let modules = verdict
        .files()
        .iter()
        .flat_map(|file| file.modules())
        .filter(|each| each.counts);
    modules
        .flat_map(|each| each.verdict.reasons())
        .map(|r| (r.code(), r.subject().unwrap_or_default().into()))
        .collect()
}

/// Every gap as `path: message`.
pub(crate) fn gaps(statement: &Statement) -> String {
    let files = statement.files().iter();
    files
        .flat_map(|file| {
            file.gaps()
                .iter()
                .map(|gap| format!("{}: {gap}\n", file.path()))
        })
        .collect()
}

pub(crate) fn targets(statement: &Statement) -> Vec<String> {
    statement
        .images()
        .map(|image| {
            image
                .target()
                .map_or(image.kind().to_string(), |target| target.to_string())
        })
        .collect()
}

/// Gives its bytes in pieces of these sizes, over and over.
pub(crate) struct Chunked<'a>(pub(crate) &'a [u8], pub(crate) Vec<usize>);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1.rotate_left(1);
        let length = buffer.len().min(self.1[0]);
        self.0.read(&mut buffer[..length])
    }
}

pub(crate) type Members<'a> = [(&'a str, &'a [u8])];

/// A zip file by another writer than our reader's, with the sizes after the data.
pub(crate) fn zip(members: &Members<'_>, deflate: bool) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for &(name, bytes) in members {
        let method = rawzip::CompressionMethod::new(if deflate { 8 } else { 0 });
        let (mut entry, config) = archive
            .new_file(name)
            .compression_method(method)
            .start()
            .unwrap();
        let stored: Box<dyn Write> = match deflate {
            true => Box::new(flate2::write::DeflateEncoder::new(
                &mut entry,
                flate2::Compression::fast(),
            )),
            false => Box::new(&mut entry),
        };
        let mut writer = config.wrap(stored);
        writer.write_all(bytes).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

pub(crate) fn tar(members: &Members<'_>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Reads bytes as a file on disk, with threads and mapping as the program does.
pub(crate) fn read_as_file(bytes: &[u8]) -> Statement {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input"), bytes).unwrap();
    Reader::new()
        .with_jobs(2)
        .with_mapping(true)
        .read_path(folder.path().join("input"))
        .unwrap()
}

/// A fat binary with the entries of all of these, in order.
pub(crate) fn joined_fat_binaries(parts: &[&[u8]]) -> Vec<u8> {
    let entries: Vec<u8> = parts.iter().flat_map(|part| &part[16..]).copied().collect();
    [
        &parts[0][..8],
        &(entries.len() as u64).to_le_bytes(),
        &entries,
    ]
    .concat()
}
