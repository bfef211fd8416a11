//! Writing images out, decompressed.

mod names;

use crate::origin::Origin;
use crate::read::visitor::{Payload, Visitor};
use crate::reader::Reader;
use crate::tools::filter::Filter;
use gpuport_core::{Error, ErrorKind, Image, ImageKind, Statement};
use names::Names;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// One image that was to be written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted {
    /// The file or member that holds it.
    pub path: String,
    /// The offset of its module.
    pub offset: u64,
    /// Its index among the module's images.
    pub image: usize,
    /// Where it was to go, directly in the output folder.
    pub output: PathBuf,
    /// How many bytes were written, or why none were.
    pub result: Result<u64, Error>,
}

/// Writes images into one folder, under names that are safe and that differ from each other.
///
/// Several threads may use one extractor at once.
#[derive(Debug)]
pub struct Extractor {
    folder: PathBuf,
    filter: Filter,
    overwrite: bool,
    /// Shared by all calls of [`extract`](Self::extract), since they write into one folder.
    names: Mutex<Names>,
}

impl Extractor {
    /// Creates the folder if need be. Nothing in it is overwritten.
    pub fn new(folder: impl AsRef<Path>, filter: Filter) -> Result<Self, Error> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            filter,
            overwrite: false,
            names: Mutex::default(),
        })
    }

    /// Replaces files that were there before.
    #[must_use]
    pub fn with_overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Reads an input, and writes the images that the filter takes. Obfuscated ones are left out.
    ///
    /// The list has the images of this input alone, ordered by path, offset and index.
    pub fn extract(
        &self,
        reader: &Reader,
        origin: Origin<'_>,
    ) -> Result<(Statement, Vec<Extracted>), Error> {
        let reader = reader.clone().with_kernels(self.filter.needs_kernels());
        let extraction = Extraction {
            extractor: self,
            extracted: Mutex::default(),
        };
        let statement = origin.read(&reader, Some(&extraction))?;
        Ok((statement, extraction.finish()))
    }

    fn extract_image(&self, payload: &Payload<'_>) -> Extracted {
        let output = self.folder.join(self.assign_name(payload));
        let result = self.write(&output, without_padding(payload));
        Extracted {
            path: payload.path.to_owned(),
            offset: payload.module_offset,
            image: payload.index,
            output,
            result,
        }
    }

    fn assign_name(&self, payload: &Payload<'_>) -> String {
        let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        names.assign(payload)
    }

    fn write(&self, output: &Path, bytes: &[u8]) -> Result<u64, Error> {
        // What is there is removed and never opened, because it could be a link out of the folder.
        if self.overwrite && output.symlink_metadata().is_ok() {
            fs::remove_file(output)?;
        }

        let mut file = File::create_new(output).map_err(creation_error)?;
        file.write_all(bytes)?;
        Ok(bytes.len() as u64)
    }
}

fn creation_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::AlreadyExists => Error::new(
            ErrorKind::Io,
            "the file exists already, and was not overwritten",
        ),
        _ => error.into(),
    }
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

/// One call of [`Extractor::extract`], with the results that are its own.
struct Extraction<'a> {
    extractor: &'a Extractor,
    /// In the order in which the reader's threads finished them.
    extracted: Mutex<Vec<Extracted>>,
}

impl Extraction<'_> {
    fn finish(self) -> Vec<Extracted> {
        let extracted = self.extracted.into_inner();
        let mut extracted = extracted.unwrap_or_else(PoisonError::into_inner);
        extracted.sort_by(|a, b| (&a.path, a.offset, a.image).cmp(&(&b.path, b.offset, b.image)));
        extracted
    }
}

impl Visitor for Extraction<'_> {
    fn wants(&self, image: &Image) -> bool {
        self.extractor.filter.takes_target_and_kind(image)
    }

    fn visit(&self, payload: Payload<'_>) {
        if !self.extractor.filter.takes(payload.image) {
            return;
        }
        let extracted = self.extractor.extract_image(&payload);
        self.extracted
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(extracted);
    }
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, ptx};
    use tempfile::TempDir;

    const PTX: &str = ".version 8.0\n.target sm_80\n.entry fill() { ret; }\n";

    fn extractor(folder: &TempDir) -> Extractor {
        Extractor::new(folder.path(), Filter::default()).unwrap()
    }

    fn extract_ptx(extractor: &Extractor) -> Vec<Extracted> {
        let mut stream = PTX.as_bytes();
        let origin = Origin::Stream("k.ptx", &mut stream);
        let (_, extracted) = extractor.extract(&Reader::new(), origin).unwrap();
        extracted
    }

    /// Where a new extractor would put [`PTX`]. The file is left there.
    fn output_in(folder: &TempDir) -> PathBuf {
        extract_ptx(&extractor(folder)).remove(0).output
    }

    #[test]
    fn an_image_is_written_directly_in_the_folder() {
        let folder = TempDir::new().unwrap();
        let extracted = extract_ptx(&extractor(&folder)).remove(0);
        assert_eq!(extracted.result, Ok(PTX.len() as u64));
        assert_eq!(extracted.output.parent(), Some(folder.path()));
        assert_eq!(fs::read_to_string(extracted.output).unwrap(), PTX);
    }

    #[test]
    fn only_ptx_loses_its_trailing_nuls() {
        let written = |image: &Image| {
            let payload = Payload {
                path: "k",
                module_offset: 0,
                index: 0,
                image,
                bytes: b"code\0\0",
            };
            without_padding(&payload).to_vec()
        };
        assert_eq!(written(&ptx("sm_80", "8.0")), b"code");
        assert_eq!(written(&cubin("sm_80")), b"code\0\0");
    }

    #[test]
    fn a_filter_on_kernels_has_them_read() {
        let count_for = |kernel: &str| {
            let folder = TempDir::new().unwrap();
            let filter = Filter::default().with_kernels(&[kernel.to_owned()]);
            extract_ptx(&Extractor::new(folder.path(), filter).unwrap()).len()
        };
        assert_eq!(count_for("fill"), 1);
        assert_eq!(count_for("copy"), 0);
    }

    #[test]
    fn a_file_that_exists_is_kept() {
        let folder = TempDir::new().unwrap();
        let output = output_in(&folder);
        fs::write(&output, "mine").unwrap();

        let error = extract_ptx(&extractor(&folder))
            .remove(0)
            .result
            .unwrap_err();
        assert_eq!(
            error.message(),
            "the file exists already, and was not overwritten"
        );
        assert_eq!(fs::read_to_string(output).unwrap(), "mine");
    }

    #[test]
    #[cfg(unix)]
    fn overwriting_replaces_a_link_and_spares_its_target() {
        let folder = TempDir::new().unwrap();
        let target = folder.path().join("target");
        fs::write(&target, "mine").unwrap();
        let output = output_in(&folder);
        fs::remove_file(&output).unwrap();
        std::os::unix::fs::symlink(&target, &output).unwrap();

        extract_ptx(&extractor(&folder).with_overwrite(true));
        assert_eq!(fs::read_to_string(output).unwrap(), PTX);
        assert_eq!(fs::read_to_string(target).unwrap(), "mine");
    }

    #[test]
    fn one_input_extracted_twice_gives_two_files() {
        let folder = TempDir::new().unwrap();
        let extractor = extractor(&folder);
        extract_ptx(&extractor);
        assert_eq!(extract_ptx(&extractor).len(), 1);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
