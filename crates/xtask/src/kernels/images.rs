//! The images of an input, as files of their own that another program can be given.

use anyhow::Result;
use gpuport::extract::Extractor;
use gpuport::filter::Filter;
use gpuport::{Origin, Reader, Statement};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub(super) struct Images {
    /// In an order that looks random, and is the same in every run.
    pub(super) files: Vec<PathBuf>,
    /// The files go when this does.
    _folder: TempDir,
}

impl Images {
    pub(super) fn of(input: &Path, filter: Filter) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let extractor = Extractor::new(folder.path(), filter)?;
        let reader = Reader::new().with_jobs(0).with_mapping(true);
        let (_, extracted) = extractor.extract(&reader, Origin::Path(input))?;

        let mut files = Vec::new();
        for image in extracted {
            image.result?;
            files.push(image.output);
        }
        files.sort();
        fastrand::Rng::with_seed(1).shuffle(&mut files);
        Ok(Self {
            files,
            _folder: folder,
        })
    }
}

pub(super) fn read_with_kernels(bytes: &[u8]) -> Statement {
    Reader::new().with_kernels(true).read_bytes("", bytes)
}
