//! The way in: options, and the three kinds of source.

use crate::archive::{self, Format};
use crate::read::budget::{Budget, ReadWith};
use crate::read::found::{Context, Found};
use crate::read::visitor::Visitor;
use crate::read::workers::Workers;
use crate::source::input::Input;
use crate::source::walk;
use crate::{Environment, Error, ErrorKind, Limits, Statement};
use std::io::{Read, Seek};
use std::{fmt, fs, path::Path, sync::Arc};

/// Smaller files are read in one call, which is quicker than mapping them.
const SMALL_FILE: u64 = 256 << 10;

/// Told of work as it is found and done, in bytes of the files on disk. It may be called from several threads.
pub trait Progress: Send + Sync {
    /// There are this many more bytes to read.
    fn expect(&self, bytes: u64);
    /// This many more have been read.
    fn advance(&self, bytes: u64);
}

/// Reads GPU code into a [`Statement`].
///
/// By default it uses one thread, maps nothing, and reads no more of an image than a verdict needs.
#[derive(Clone, Default)]
pub struct Reader {
    pub(crate) limits: Limits,
    pub(crate) kernels: bool,
    pub(crate) deep: Vec<Environment>,
    jobs: Option<usize>,
    mapping: bool,
    progress: Option<Arc<dyn Progress>>,
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("limits", &self.limits)
            .field("kernels", &self.kernels)
            .finish_non_exhaustive()
    }
}

impl Reader {
    /// A reader with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Reads every image whole, and records its [kernels](Image::kernels).
    #[must_use]
    pub fn with_kernels(self, kernels: bool) -> Self {
        Self { kernels, ..self }
    }

    /// Reads whole each image that one of these environments might choose: its compression is then verified, and
    /// PTX is held against its own header. A bare PTX file always is.
    #[must_use]
    pub fn with_deep(self, environments: &[Environment]) -> Self {
        Self {
            deep: environments.to_vec(),
            ..self
        }
    }

    /// Uses this many threads, across files, members and images; 0 means one for each core. The statement is the
    /// same at any count.
    #[cfg(feature = "threads")]
    #[must_use]
    pub fn with_jobs(self, jobs: usize) -> Self {
        Self {
            jobs: Some(jobs),
            ..self
        }
    }

    /// Maps large files into memory, so that payloads are jumped over rather than read: about ten times sooner.
    ///
    /// If another program shortens a file while it is mapped, the operating system ends this one.
    #[cfg(feature = "mmap")]
    #[must_use]
    pub fn with_mapping(self, mapping: bool) -> Self {
        Self { mapping, ..self }
    }

    /// Reports progress.
    #[must_use]
    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self {
            progress: Some(progress),
            ..self
        }
    }

    /// Reads a file, an archive or a folder. It is an error only if the path cannot be opened.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Statement, Error> {
        self.visit_path(path.as_ref(), None)
    }

    /// Reads bytes in memory. `name` stands for the path in the statement.
    pub fn read_bytes(&self, name: &str, bytes: &[u8]) -> Statement {
        let (workers, budget) = (Workers::new(self.jobs), Budget::new(self.limits));
        budget.earn(bytes.len() as u64);
        self.context(None, &workers, &budget)
            .read(name, Input::memory(bytes))
            .into_statement()
    }

    /// Reads a stream, such as a download, once and in bounded memory. A failure of the stream is a gap.
    pub fn read_stream(&self, name: &str, stream: impl Read) -> Statement {
        self.visit_stream(name, stream, None)
    }

    fn context<'a>(
        &'a self,
        visitor: Option<&'a dyn Visitor>,
        workers: &'a Workers,
        budget: &'a Budget,
    ) -> Context<'a> {
        Context {
            options: self,
            visitor,
            workers,
            budget,
            depth: 0,
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.progress
            .iter()
            .for_each(|progress| progress.advance(bytes));
    }

    pub(crate) fn visit_stream(
        &self,
        name: &str,
        stream: impl Read,
        visitor: Option<&dyn Visitor>,
    ) -> Statement {
        let (workers, budget) = (Workers::new(self.jobs), Budget::new(self.limits));
        self.stream(self.context(visitor, &workers, &budget), name, stream)
            .into_statement()
    }

    pub(crate) fn visit_path(
        &self,
        path: &Path,
        visitor: Option<&dyn Visitor>,
    ) -> Result<Statement, Error> {
        let (metadata, workers) = (fs::metadata(path)?, Workers::new(self.jobs));
        let (files, mut found) = if metadata.is_dir() {
            walk::folder(path)?
        } else {
            Default::default()
        };
        let total = if metadata.is_dir() {
            files.iter().map(|(_, size)| size).sum()
        } else {
            metadata.len()
        };
        self.progress
            .iter()
            .for_each(|progress| progress.expect(total));
        if !metadata.is_dir() {
            walk::refuse_device(&metadata)?;
            found = self.file(path, visitor, &workers)?;
        }
        let read = |(path, _): (std::path::PathBuf, u64)| {
            self.file(&path, visitor, &workers)
                .unwrap_or_else(|error| Found::gap(&path.to_string_lossy(), error))
        };
        workers
            .map(files, read)
            .into_iter()
            .for_each(|each| found.add(each));
        Ok(found.into_statement())
    }

    fn stream(&self, context: Context<'_>, name: &str, mut stream: impl Read) -> Found {
        let counted = ReadWith(|buffer: &mut [u8]| {
            let count = stream.read(buffer)?;
            context.budget.earn(count as u64);
            self.advance(count as u64);
            Ok(count)
        });
        context.read(name, Input::stream(counted))
    }

    fn file(
        &self,
        path: &Path,
        visitor: Option<&dyn Visitor>,
        workers: &Workers,
    ) -> Result<Found, Error> {
        let (mut file, name, budget) = (
            fs::File::open(path)?,
            path.to_string_lossy(),
            Budget::new(self.limits),
        );
        let (metadata, context) = (file.metadata()?, self.context(visitor, workers, &budget));
        if !metadata.is_file() {
            return Ok(self.stream(context, &name, file));
        }
        let in_memory = |bytes: &[u8]| {
            budget.earn(bytes.len() as u64);
            let found = context.read(&name, Input::memory(bytes));
            self.advance(bytes.len() as u64);
            found
        };
        let is_small = metadata.len() < SMALL_FILE;
        let mut start = Vec::with_capacity(metadata.len().min(SMALL_FILE) as usize);
        file.by_ref()
            .take(if is_small {
                SMALL_FILE
            } else {
                archive::SNIFF_LENGTH
            })
            .read_to_end(&mut start)?;
        file.rewind()?;
        match Format::of(&start) {
            // A zip file without a readable directory is salvaged as a stream.
            #[cfg(feature = "archives")]
            Some(Format::Zip)
                if let Some(found) = archive::read_zip_file(context, &name, file.try_clone()?) =>
            {
                return Ok(found);
            }
            _ if is_small => return Ok(in_memory(&start)),
            // Archives are read through once, so mapping them would only raise the resident size.
            #[cfg(feature = "mmap")]
            None | Some(Format::Ar)
                if self.mapping
                    && let Ok(mapped) = map(&file) =>
            {
                return Ok(in_memory(&mapped));
            }
            _ => {}
        }
        file.rewind()?;
        Ok(self.stream(context, &name, file))
    }
}

#[cfg(feature = "mmap")]
#[allow(unsafe_code)]
fn map(file: &fs::File) -> std::io::Result<memmap2::Mmap> {
    // SAFETY: the mapping is only read, through bounds-checked slices. That the file does not change meanwhile is the
    // caller's risk, which `with_mapping` states.
    unsafe { memmap2::Mmap::map(file) }
}

pub(crate) fn not_a_file() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "not a regular file (a pipe, socket or device), so it was not read",
    )
}
