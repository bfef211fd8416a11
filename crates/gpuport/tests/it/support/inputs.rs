//! Finding inputs in the corpus, and reading them.

use gpuport::{Reader, Statement};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) fn corpus(path: &str) -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.join("../../corpus").join(path)
}

/// The contents of a file of the corpus.
pub(crate) fn bytes(path: &str) -> Vec<u8> {
    fs::read(corpus(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The statement of a file of the corpus.
pub(crate) fn read(path: &str) -> Statement {
    gpuport::read(corpus(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub(crate) fn read_bytes(bytes: &[u8]) -> Statement {
    Reader::new().read_bytes("input", bytes)
}

/// The rows of a tab-separated table in the corpus, each by column name.
pub(crate) fn table(path: &str) -> Vec<HashMap<String, String>> {
    let cells = |line: &str| -> Vec<String> { line.split('\t').map(String::from).collect() };

    let text = String::from_utf8(bytes(path)).unwrap();
    let mut lines = text.lines();
    let columns = cells(lines.next().expect("a line of column names"));
    lines
        .map(|line| columns.iter().cloned().zip(cells(line)).collect())
        .collect()
}

/// Where `part` first occurs in `whole`.
pub(crate) fn position_of(part: &[u8], whole: &[u8]) -> usize {
    memchr::memmem::find(whole, part).expect("the part is in the whole")
}

/// Where an input is read from. A zip file is read from its start in memory, and by its
/// directory on disk.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Memory,
    /// With threads and mapping, as the program reads it.
    Disk,
}

impl Source {
    pub(crate) const ALL: [Self; 2] = [Self::Memory, Self::Disk];

    pub(crate) fn read(self, bytes: &[u8]) -> Statement {
        match self {
            Self::Memory => read_bytes(bytes),
            Self::Disk => {
                let folder = tempfile::tempdir().unwrap();
                let path = folder.path().join("input");
                fs::write(&path, bytes).unwrap();

                let reader = Reader::new().with_jobs(2).with_mapping(true);
                reader.read_path(path).unwrap()
            }
        }
    }
}
