//! Writing images out, decompressed.

use crate::filter::Filter;
use crate::read::visitor::{Payload, Visitor};
use crate::{Error, ErrorKind, Image, ImageKind, Origin, Reader, Statement};
use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::hash::Hasher;
use std::io::Write;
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
#[derive(Debug)]
pub struct Extractor {
    folder: PathBuf,
    filter: Filter,
    overwrite: bool,
    taken: Mutex<HashSet<String>>,
    written: Mutex<Vec<Extracted>>,
}

impl Extractor {
    /// Creates the folder if need be. Nothing in it is overwritten.
    pub fn new(folder: impl AsRef<Path>, filter: Filter) -> Result<Self, Error> {
        fs::create_dir_all(&folder)?;
        Ok(Self {
            folder: folder.as_ref().into(),
            filter,
            overwrite: false,
            taken: Mutex::default(),
            written: Mutex::default(),
        })
    }

    /// Replaces files that were there before.
    #[must_use]
    pub fn with_overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Reads an input, and writes the images that the filter takes. Obfuscated ones are left out.
    pub fn extract(
        &self,
        reader: &Reader,
        origin: Origin<'_>,
    ) -> Result<(Statement, Vec<Extracted>), Error> {
        let statement = origin.read(
            &reader.clone().with_kernels(self.filter.needs_kernels()),
            Some(self),
        )?;
        let mut written =
            std::mem::take(&mut *self.written.lock().unwrap_or_else(PoisonError::into_inner));
        written.sort_by(|a, b| (&a.path, a.offset, a.image).cmp(&(&b.path, b.offset, b.image)));
        Ok((statement, written))
    }

    /// The hash of the whole path tells apart files of one name, whatever order threads meet them in.
    fn name_for(&self, payload: &Payload<'_>) -> String {
        let safe = |text: &str| -> String {
            let kept = |c: char| {
                if c.is_ascii_alphanumeric() || "._-+".contains(c) {
                    c
                } else {
                    '_'
                }
            };
            text.trim_start_matches(['.', '-'])
                .chars()
                .take(80)
                .map(kept)
                .collect()
        };
        let mut hasher = std::hash::DefaultHasher::new();
        hasher.write(payload.path.as_bytes());
        let file = safe(payload.path.rsplit(['/', '\\']).next().unwrap_or_default());
        let target = payload
            .image
            .target()
            .map(|target| format!(".{}", safe(&target.to_string())))
            .unwrap_or_default();
        let stem = format!(
            "{}_{:08x}_{:08x}_{}",
            if file.is_empty() { "input" } else { &file },
            hasher.finish() as u32,
            payload.module_offset,
            payload.index
        );
        let ending = match payload.image.kind() {
            ImageKind::Cubin => "cubin",
            ImageKind::Ptx => "ptx",
            ImageKind::LtoIr => "ltoir",
            ImageKind::TileIr => "tileir",
            ImageKind::Spirv => "spv",
            ImageKind::AmdCodeObject => "hsaco",
            ImageKind::LlvmBitcode => "bc",
            _ => "bin",
        };
        // An archive can hold one path twice.
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let copy = if taken.insert(stem.to_ascii_lowercase()) {
            String::new()
        } else {
            format!("-{}", taken.len())
        };
        taken.insert(format!("{stem}{copy}").to_ascii_lowercase());
        format!("{stem}{copy}{target}.{ending}")
    }

    /// A file is removed and made anew, never opened: it could be a link out of the folder.
    fn write(&self, output: &Path, bytes: &[u8]) -> Result<u64, Error> {
        if self.overwrite && output.symlink_metadata().is_ok() {
            fs::remove_file(output)?;
        }
        let mut file = OpenOptions::new()
            .write(true)
            .create_new(true)
            .open(output)
            .map_err(|error| match error.kind() {
                std::io::ErrorKind::AlreadyExists => {
                    Error::new(ErrorKind::Io, "it exists already (--force overwrites it)")
                }
                _ => error.into(),
            })?;
        file.write_all(bytes)?;
        Ok(bytes.len() as u64)
    }
}

impl Visitor for Extractor {
    fn wants(&self, image: &Image) -> bool {
        self.filter.takes_label(image)
    }

    fn visit(&self, payload: Payload<'_>) {
        if !self.filter.takes(payload.image) {
            return;
        }
        // ptxas refuses the NULs that pad PTX.
        let padding = payload
            .bytes
            .iter()
            .rev()
            .take_while(|&&byte| byte == 0 && payload.image.kind() == ImageKind::Ptx)
            .count();
        let output = self.folder.join(self.name_for(&payload));
        let result = self.write(&output, &payload.bytes[..payload.bytes.len() - padding]);
        let extracted = Extracted {
            path: payload.path.into(),
            offset: payload.module_offset,
            image: payload.index,
            output,
            result,
        };
        self.written
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(extracted);
    }
}
