//! Writing images out, decompressed.

mod names;
mod staging;

use crate::origin::Origin;
use crate::reader::Reader;
use crate::tools::filter::Filter;
use gpuport_core::{Error, ErrorKind, Statement};
use names::Names;
use staging::{Staged, Staging};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};
use tempfile::TempPath;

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
    /// The real paths of what is never overwritten.
    inputs: Vec<PathBuf>,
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
            inputs: Vec::new(),
            names: Mutex::default(),
        })
    }

    /// Names the files and folders that other calls will read, so that no call overwrites them.
    #[must_use]
    pub fn with_inputs(self, paths: &[PathBuf]) -> Self {
        let inputs = paths.iter().flat_map(fs::canonicalize).collect();
        Self { inputs, ..self }
    }

    /// Replaces files that were there before, unless they are part of the input.
    #[must_use]
    pub fn with_overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Reads an input, and writes the images that the filter takes. Obfuscated ones are left out.
    ///
    /// Each file appears whole or not at all. The list has the images of this input alone, ordered by path, offset and index.
    pub fn extract(
        &self,
        reader: &Reader,
        origin: Origin<'_>,
    ) -> Result<(Statement, Vec<Extracted>), Error> {
        let mut inputs = self.inputs.clone();
        if let Origin::Path(path) = origin {
            inputs.extend(path.canonicalize());
        }

        let reader = reader.clone().with_kernels(self.filter.needs_kernels());
        let mut staging = Staging::new(&self.filter, &self.folder);
        let statement = origin.read(&reader, Some(&staging))?;

        let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        let mut extracted = Vec::new();
        for image in staging.take_in_order() {
            let output = self.folder.join(names.assign(&image.name));
            let result = self.publish(&image, &output, &inputs);
            extracted.push(Extracted {
                path: image.path,
                offset: image.offset,
                image: image.index,
                output,
                result: result.map(|()| image.size),
            });
        }
        Ok((statement, extracted))
    }

    /// Moves an image to its name. A link there is replaced and never followed, since it could lead
    /// out of the folder.
    fn publish(&self, image: &Staged, output: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
        let file = TempPath::try_from_path(image.file.clone()?)?;
        if !self.overwrite {
            let moved = file.persist_noclobber(output);
            return moved.map_err(|failure| creation_error(failure.error));
        }

        if is_within(output, inputs) {
            if fs::read(output).ok() == image.contents() {
                return Ok(());
            }
            let message = "the file is part of the input, and was not overwritten";
            return Err(Error::new(ErrorKind::Io, message));
        }
        file.persist(output).map_err(|failure| failure.error.into())
    }
}

/// Whether the file exists, and is one of these real paths or lies under one.
fn is_within(file: &Path, inputs: &[PathBuf]) -> bool {
    let real = file.canonicalize();
    real.is_ok_and(|real| inputs.iter().any(|input| real.starts_with(input)))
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

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;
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
    #[cfg(unix)] // Making a link takes a privilege on Windows.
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

    #[test]
    fn an_input_is_never_overwritten() {
        let folder = TempDir::new().unwrap();
        let output = output_in(&folder);
        fs::write(&output, "mine").unwrap();

        let extractor = extractor(&folder).with_overwrite(true);
        let extracted = extract_ptx(&extractor.with_inputs(&[folder.path().into()]));
        assert!(extracted[0].result.is_err());
        assert_eq!(fs::read_to_string(output).unwrap(), "mine");
    }
}
