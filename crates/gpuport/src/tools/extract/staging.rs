//! Holds the images of one input until all have been read.
//!
//! No name is given out before then. So a file under its final name is always whole, and which of
//! two images with one name comes first does not depend on the threads.

use super::names::Name;
use crate::read::visitor::{Payload, Visitor};
use crate::tools::filter::Filter;
use gpuport_core::{Error, Image, ImageKind};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use tempfile::TempDir;

pub(super) struct Staged {
    pub(super) path: String,
    pub(super) offset: u64,
    pub(super) index: usize,
    pub(super) name: Name,
    pub(super) size: u64,
    /// Where its bytes wait, or why they could not be written.
    pub(super) file: Result<PathBuf, Error>,
}

impl Staged {
    fn place(&self) -> (&str, u64, usize) {
        (&self.path, self.offset, self.index)
    }

    pub(super) fn contents(&self) -> Option<Vec<u8>> {
        fs::read(self.file.as_ref().ok()?).ok()
    }
}

pub(super) struct Staging<'a> {
    filter: &'a Filter,
    output: &'a Path,
    /// A hidden folder within the output, from which a file is moved without being copied. It is
    /// made for the first image, when an input that holds the output has already been listed.
    folder: OnceLock<Result<TempDir, Error>>,
    next_number: AtomicU64,
    staged: Mutex<Vec<Staged>>,
}

impl<'a> Staging<'a> {
    pub(super) fn new(filter: &'a Filter, output: &'a Path) -> Self {
        Self {
            filter,
            output,
            folder: OnceLock::new(),
            next_number: AtomicU64::new(0),
            staged: Mutex::default(),
        }
    }

    /// The images by path, offset and index, and then by their bytes. Their files last as long as
    /// `self` does.
    pub(super) fn take_in_order(&mut self) -> Vec<Staged> {
        let staged = self.staged.get_mut();
        let mut staged = std::mem::take(staged.unwrap_or_else(PoisonError::into_inner));
        staged.sort_by(|a, b| a.place().cmp(&b.place()));
        for rivals in staged.chunk_by_mut(|a, b| a.place() == b.place()) {
            if rivals.len() > 1 {
                rivals.sort_by_cached_key(|image| image.contents().map(digest));
            }
        }
        staged
    }

    fn write(&self, bytes: &[u8]) -> Result<PathBuf, Error> {
        let make = || Ok(TempDir::with_prefix_in(".gpuport-", self.output)?);
        let folder = self
            .folder
            .get_or_init(make)
            .as_ref()
            .map_err(Error::clone)?;
        let number = self.next_number.fetch_add(1, Relaxed);
        let file = folder.path().join(number.to_string());
        fs::write(&file, bytes)?;
        Ok(file)
    }
}

impl Visitor for Staging<'_> {
    fn wants(&self, image: &Image) -> bool {
        self.filter.takes_target_and_kind(image)
    }

    fn visit(&self, payload: Payload<'_>) {
        if !self.filter.takes(payload.image) {
            return;
        }
        let bytes = without_padding(&payload);
        let image = Staged {
            path: payload.path.to_owned(),
            offset: payload.module_offset,
            index: payload.index,
            name: Name::of(&payload),
            size: bytes.len() as u64,
            file: self.write(bytes),
        };
        let mut staged = self.staged.lock().unwrap_or_else(PoisonError::into_inner);
        staged.push(image);
    }
}

/// The same in every release, unlike the standard library's hash.
fn digest(bytes: Vec<u8>) -> u64 {
    siphasher::sip::SipHasher13::new().hash(&bytes)
}

/// An image's bytes as other tools take them: ptxas refuses the NULs that pad PTX.
fn without_padding<'a>(payload: &Payload<'a>) -> &'a [u8] {
    let mut bytes = payload.bytes;
    if payload.image.kind() == ImageKind::Ptx {
        while let [text @ .., 0] = bytes {
            bytes = text;
        }
    }
    bytes
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, ptx};

    fn payload<'a>(image: &'a Image, bytes: &'a [u8]) -> Payload<'a> {
        Payload {
            path: "k",
            module_offset: 0,
            index: 0,
            image,
            bytes,
        }
    }

    #[test]
    fn only_ptx_loses_its_trailing_nuls() {
        let written = |image| without_padding(&payload(&image, b"code\0\0")).to_vec();
        assert_eq!(written(ptx("sm_80", "8.0")), b"code");
        assert_eq!(written(cubin("sm_80")), b"code\0\0");
    }

    #[test]
    fn two_images_at_one_place_have_one_order_whichever_came_first() {
        let ordered = |arrivals: [&[u8]; 2]| {
            let folder = TempDir::new().unwrap();
            let filter = Filter::default();
            let mut staging = Staging::new(&filter, folder.path());
            for bytes in arrivals {
                staging.visit(payload(&cubin("sm_80"), bytes));
            }
            let staged = staging.take_in_order();
            Vec::from_iter(staged.iter().map(|image| image.contents().unwrap()))
        };
        assert_eq!(ordered([b"one", b"two"]), ordered([b"two", b"one"]));
    }
}
