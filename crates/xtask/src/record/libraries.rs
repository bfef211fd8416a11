//! Loads each distinct fat binary of some shipping libraries.

use super::ask::ask_driver;
use super::case::{Case, cases, deep_reader, report};
use anyhow::{Context, Result, ensure};
use gpuport::{Container, Environment, Module, PtxJit, Reader, Role};
use gpuport_core::member_path;
use indexmap::IndexSet;
use object::read::archive::ArchiveFile;
use rayon::prelude::*;
use std::collections::HashSet;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::PathBuf;

/// Returns the number of differences from gpuport's verdicts.
pub(super) fn load(folders: &[PathBuf], machine: &Environment) -> Result<usize> {
    let libraries = find_libraries(folders)?;

    let mut seen = Seen::default();
    let mut cases = Vec::new();
    let mut total = 0;
    for path in &libraries {
        let bytes = std::fs::read(path)?;
        let places = fat_binaries(&bytes).with_context(|| format!("cannot take {path} apart"))?;
        total += places.len();

        let new_places = seen.keep_new(&bytes, places).into_par_iter();
        cases.par_extend(new_places.filter_map(|place| judge_alone(path, &bytes, place, machine)));
    }
    println!(
        "{} files hold {total} fat binaries, {} of them distinct",
        libraries.len(),
        seen.hashes.len()
    );

    let answers = ask_driver(&cases, PtxJit::Default)?;
    Ok(report("libraries", &cases, &answers))
}

/// The files on disk that hold a fat binary.
fn find_libraries(folders: &[PathBuf]) -> Result<IndexSet<String>> {
    let reader = Reader::new().with_jobs(0).with_mapping(true);
    let mut paths = IndexSet::new();
    for folder in folders {
        let statement = reader
            .read_path(folder)
            .with_context(|| folder.display().to_string())?;
        for file in statement.files() {
            if file.modules().iter().any(is_fat_binary) {
                paths.insert(member_path::on_disk(file.path()).to_owned());
            }
        }
    }
    Ok(paths)
}

fn is_fat_binary(module: &Module) -> bool {
    module.container() == Container::FatBinary && module.role() != Role::Empty
}

/// Where the fat binaries lie in a library, shared or static.
fn fat_binaries(library: &[u8]) -> Result<Vec<Range<usize>>> {
    let mut places = Vec::new();
    for object in objects(library)? {
        let statement = Reader::new().read_bytes("", &library[object.clone()]);
        let has_members = statement.files().iter().any(|file| !file.path().is_empty());
        ensure!(!has_members, "it is a package; unpack it first");

        for module in statement.modules().filter(|module| is_fat_binary(module)) {
            let start = object.start + module.offset() as usize;
            places.push(start..start + module.size() as usize);
        }
    }
    Ok(places)
}

/// Where the members of a static library lie. Any other file is one object.
fn objects(library: &[u8]) -> Result<Vec<Range<usize>>> {
    let Ok(archive) = ArchiveFile::parse(library) else {
        let whole = 0..library.len();
        return Ok(vec![whole]);
    };
    let mut places = Vec::new();
    for member in archive.members() {
        let (offset, size) = member?.file_range();
        places.push(offset as usize..(offset + size) as usize);
    }
    Ok(places)
}

/// The driver is given the fat binary without the rest of its file, so it is judged without it too.
fn judge_alone(
    path: &str,
    library: &[u8],
    place: Range<usize>,
    machine: &Environment,
) -> Option<Case> {
    let statement = deep_reader(machine).read_bytes(path, &library[place.clone()]);
    let mut case = cases(&statement, machine).pop()?;
    case.request.offset = place.start as u64;
    Some(case)
}

/// The fat binaries that have been met so far.
#[derive(Default)]
struct Seen {
    hashes: HashSet<u64>,
}

impl Seen {
    fn keep_new(&mut self, library: &[u8], places: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let hasher = self.hashes.hasher();
        let hashes: Vec<u64> = places
            .par_iter()
            .map(|place| hasher.hash_one(&library[place.clone()]))
            .collect();

        let mut new_places = Vec::new();
        for (place, hash) in places.into_iter().zip(hashes) {
            if self.hashes.insert(hash) {
                new_places.push(place);
            }
        }
        new_places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_bytes_are_kept_once_across_libraries() {
        let mut seen = Seen::default();
        let first = seen.keep_new(b"aabbaa", vec![0..2, 2..4, 4..6]);
        assert_eq!(first, [0..2, 2..4]);

        let second = seen.keep_new(b"ccbbdd", vec![0..2, 2..4, 4..6]);
        assert_eq!(second, [0..2, 4..6]);
    }
}
