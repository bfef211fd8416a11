//! Where the output goes, and whether it may.

use gpuport_core::{Error, ErrorKind};
use std::fs;
use std::path::{Path, PathBuf, is_separator};

pub(crate) struct Destination {
    /// As the caller would name it.
    pub(crate) path: PathBuf,
    /// The nearest folder above it that exists. The output is made there, so that it can be
    /// renamed into its place.
    pub(crate) nearest_folder: PathBuf,
    pub(crate) may_overwrite: bool,
}

impl Destination {
    /// If `input` is a file and `output` a folder, the output goes into it under the same name.
    pub(crate) fn new(input: &Path, output: &Path, may_overwrite: bool) -> Result<Self, Error> {
        let names_folder = output.is_dir() || output.to_string_lossy().ends_with(is_separator);
        let path = match input.file_name() {
            Some(name) if names_folder && !input.is_dir() => output.join(name),
            _ => output.to_owned(),
        };

        let absolute = std::path::absolute(&path)?;
        let nearest_folder = absolute.ancestors().skip(1).find(|above| above.exists());
        let Some(nearest_folder) = nearest_folder.filter(|_| path.file_name().is_some()) else {
            return Err(refusal(&path, "this cannot be the name of the output"));
        };
        let destination = Self {
            nearest_folder: nearest_folder.canonicalize()?,
            path,
            may_overwrite,
        };
        destination.refuse_input(input)?;
        destination.refuse_what_exists(input)?;
        Ok(destination)
    }

    fn refuse_input(&self, input: &Path) -> Result<(), Error> {
        let input = input.canonicalize()?;
        if self.path.canonicalize().is_ok_and(|output| output == input) {
            return Err(refusal(
                &self.path,
                "this is the input, which is never changed",
            ));
        }
        if self.nearest_folder.starts_with(&input) {
            return Err(refusal(
                &self.path,
                "this is inside the input, which is never changed",
            ));
        }
        Ok(())
    }

    fn refuse_what_exists(&self, input: &Path) -> Result<(), Error> {
        let Ok(existing) = fs::symlink_metadata(&self.path) else {
            return Ok(());
        };
        let why = if input.is_dir() {
            if existing.is_dir() && fs::read_dir(&self.path)?.next().is_none() {
                return Ok(());
            }
            "it exists, and only an empty folder is ever replaced by a folder"
        } else if !existing.is_file() && !existing.is_symlink() {
            "it exists, and is not a regular file"
        } else if self.may_overwrite {
            return Ok(());
        } else {
            "it exists; --force overwrites it"
        };
        Err(refusal(&self.path, why))
    }

    /// Makes the folders above it, once there is something to put there.
    pub(super) fn make_parents(&self) -> Result<(), Error> {
        Ok(self.path.parent().map_or(Ok(()), fs::create_dir_all)?)
    }
}

fn refusal(path: &Path, why: &str) -> Error {
    Error::new(ErrorKind::InvalidValue, why).within(path.display())
}
