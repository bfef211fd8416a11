//! The way in: the options, and the three kinds of source. Nothing below imports this module.

use crate::archive::format::Format;
use crate::packages::attach::attach;
use crate::read::budget::Budget;
use crate::read::context::Context;
use crate::read::dispatch;
use crate::read::found::Found;
use crate::read::options::Options;
use crate::read::progress::{Meter, Progress};
use crate::read::visitor::Visitor;
use crate::read::workers::Workers;
use crate::source::adapters::ReadWith;
use crate::source::disk::{self, Contents};
use crate::source::input::Input;
use crate::source::walk;
use gpuport_core::{Environment, Error, Limits, Statement};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

/// Reads GPU code into a [`Statement`].
///
/// By default it uses one thread, maps nothing, and reads only the start of a large image.
/// [`Image::depth`](crate::Image::depth) tells how much of each was read.
#[derive(Clone, Default)]
pub struct Reader {
    options: Options,
    jobs: Option<usize>,
    mapping: bool,
    progress: Option<Arc<dyn Progress>>,
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("limits", &self.options.limits)
            .field("kernels", &self.options.kernels)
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
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.options.limits = limits;
        self
    }

    /// Reads every image whole, and records its [kernels](crate::Image::kernels).
    #[must_use]
    pub fn with_kernels(mut self, kernels: bool) -> Self {
        self.options.kernels = kernels;
        self
    }

    /// Reads whole each image that one of these environments might choose.
    ///
    /// That finds damage anywhere in the image, and PTX that uses what its own `.target` and
    /// `.version` do not allow. Bare PTX, and images of up to 16 KiB, are read whole in any case.
    #[must_use]
    pub fn with_deep(mut self, environments: &[Environment]) -> Self {
        self.options.deep = environments.to_vec();
        self
    }

    /// Uses this many threads, across files, members and images; 0 means one for each core.
    ///
    /// The statement is the same at any count.
    #[cfg(feature = "threads")]
    #[must_use]
    pub fn with_jobs(mut self, jobs: usize) -> Self {
        self.jobs = Some(jobs);
        self
    }

    /// Maps large files into memory, so that payloads are jumped over rather than read. That is
    /// about ten times faster.
    ///
    /// If another program shortens a file while it is mapped, the operating system ends this one.
    #[cfg(feature = "mmap")]
    #[must_use]
    pub fn with_mapping(mut self, mapping: bool) -> Self {
        self.mapping = mapping;
        self
    }

    /// Reports progress.
    #[must_use]
    pub fn with_progress(mut self, progress: Arc<dyn Progress>) -> Self {
        self.progress = Some(progress);
        self
    }

    /// Reads a file, an archive or a folder. It is an error only if the path cannot be opened.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Statement, Error> {
        self.visit_path(path.as_ref(), None)
    }

    /// Reads bytes in memory. `name` stands for the path in the statement.
    pub fn read_bytes(&self, name: &str, bytes: &[u8]) -> Statement {
        self.expect(bytes.len() as u64);
        attach(Run::new(self, None).bytes(name, bytes, None), name)
    }

    /// Reads a stream, such as a download, once and in bounded memory.
    ///
    /// A failure of the stream is recorded among the file's [gaps](crate::File::gaps).
    pub fn read_stream(&self, name: &str, stream: impl Read) -> Statement {
        self.visit_stream(name, stream, None)
    }

    #[cfg(feature = "cuda")]
    pub(crate) fn limits(&self) -> Limits {
        self.options.limits
    }

    pub(crate) fn visit_stream(
        &self,
        name: &str,
        stream: impl Read,
        visitor: Option<&dyn Visitor>,
    ) -> Statement {
        attach(Run::new(self, visitor).stream(name, stream, None), name)
    }

    pub(crate) fn visit_path(
        &self,
        path: &Path,
        visitor: Option<&dyn Visitor>,
    ) -> Result<Statement, Error> {
        let run = Run::new(self, visitor);
        let metadata = fs::metadata(path)?;
        let found = if metadata.is_dir() {
            run.folder(path)?
        } else {
            disk::refuse_device(&metadata)?;
            self.expect(metadata.len());
            run.file(path)?
        };
        Ok(attach(found, &path.to_string_lossy()))
    }

    fn expect(&self, bytes: u64) {
        if let Some(progress) = &self.progress {
            progress.expect(bytes);
        }
    }
}

/// One call of a [`Reader`]. Its files share the threads, and each has a budget of its own.
struct Run<'a> {
    reader: &'a Reader,
    visitor: Option<&'a dyn Visitor>,
    workers: Workers,
}

/// A regular file that an input's bytes come from. A zip file is read faster through it.
#[derive(Clone, Copy)]
struct OnDisk<'a> {
    file: &'a fs::File,
    length: u64,
}

impl<'a> Run<'a> {
    fn new(reader: &'a Reader, visitor: Option<&'a dyn Visitor>) -> Self {
        Self {
            reader,
            visitor,
            workers: Workers::new(reader.jobs),
        }
    }

    fn folder(&self, root: &Path) -> Result<Found, Error> {
        let listing = walk::folder(root)?;
        self.reader.expect(listing.total_size);

        let mut found = Found::default();
        for unlisted in listing.unlisted {
            let name = unlisted.path.to_string_lossy();
            found.append(Found::unreadable(&name, unlisted.error));
        }
        let results = self.workers.map(listing.files, |path| {
            self.file(&path)
                .unwrap_or_else(|error| Found::unreadable(&path.to_string_lossy(), error))
        });
        for result in results {
            found.append(result);
        }
        Ok(found)
    }

    fn file(&self, path: &Path) -> Result<Found, Error> {
        let name = path.to_string_lossy();
        let file = &fs::File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            // A pipe that the caller named.
            return Ok(self.stream(&name, file, None));
        }

        let length = metadata.len();
        let should_map = |start: &[u8]| self.reader.mapping && Format::gains_from_mapping(start);
        let on_disk = Some(OnDisk { file, length });
        Ok(match disk::load(file, length, should_map)? {
            Contents::Read(bytes) => self.bytes(&name, &bytes, on_disk),
            #[cfg(feature = "mmap")]
            Contents::Mapped(bytes) => self.bytes(&name, &bytes, on_disk),
            Contents::ToStream => self.stream(&name, file, on_disk),
        })
    }

    fn bytes(&self, name: &str, bytes: &[u8], on_disk: Option<OnDisk<'_>>) -> Found {
        let length = bytes.len() as u64;
        self.in_new_context(Some(length), |context| {
            context.budget.allow_for_source(length);
            let input = Input::memory(bytes).with_file(on_disk.map(|on_disk| on_disk.file));
            dispatch::read(context, name, input)
        })
    }

    fn stream(&self, name: &str, mut stream: impl Read, on_disk: Option<OnDisk<'_>>) -> Found {
        self.in_new_context(on_disk.map(|on_disk| on_disk.length), |context| {
            let mut total = 0;
            let counted = ReadWith(|buffer: &mut [u8]| {
                let count = stream.read(buffer)?;
                total += count as u64;
                context.budget.allow_for_source(total);
                context.meter.advance(count as u64);
                Ok(count)
            });
            let input = Input::stream(counted).with_file(on_disk.map(|on_disk| on_disk.file));
            dispatch::read(context, name, input)
        })
    }

    /// Gives `read` the context for one file or stream, whose length may be known.
    fn in_new_context(
        &self,
        length: Option<u64>,
        read: impl FnOnce(Context<'_>) -> Found,
    ) -> Found {
        let options = &self.reader.options;
        let meter = Meter::new(self.reader.progress.as_deref(), length);
        let found = read(Context {
            options,
            visitor: self.visitor,
            workers: &self.workers,
            budget: &Budget::new(options.limits),
            meter: &meter,
            nesting: 0,
        });
        meter.finish();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::{corpus_file, corpus_path};
    use crate::read::progress::tests::Totals;

    fn progress_of(read: impl FnOnce(Reader)) -> Arc<Totals> {
        let totals = Arc::new(Totals::default());
        read(Reader::new().with_progress(totals.clone()));
        totals
    }

    #[test]
    fn bytes_in_memory_report_progress() {
        let totals = progress_of(|reader| drop(reader.read_bytes("input", &[7; 1000])));
        assert_eq!(totals.expected(), 1000);
        assert_eq!(totals.advanced(), 1000);
    }

    #[test]
    fn a_stream_reports_what_it_reads_and_expects_nothing() {
        let totals = progress_of(|reader| drop(reader.read_stream("input", &[7; 1000][..])));
        assert_eq!(totals.expected(), 0);
        assert_eq!(totals.advanced(), 1000);
    }

    #[test]
    fn the_progress_of_a_zip_file_ends_at_its_length() {
        let name = "archives/k.zip";
        let length = corpus_file(name).len() as u64;
        let totals = progress_of(|reader| drop(reader.read_path(corpus_path(name))));
        assert_eq!(totals.expected(), length);
        assert_eq!(totals.advanced(), length);
    }

    #[test]
    #[cfg(all(feature = "cuda", feature = "threads", feature = "mmap"))]
    fn a_mapped_file_reads_as_a_stream_does_on_any_number_of_threads() {
        // Only a file of over 256 KiB is mapped.
        let mut bytes = vec![0xaa; 300 << 10];
        for name in [
            "driver/more/extern-called.fatbin",
            "driver/files/packed13.4-concat-all-sass.fatbin",
            "field/ptx-only-80.fatbin",
            "hosts/kernels.fatbin",
            "offload/hip.bundle",
            "offload/hip-v3.ccob",
            "spirv/atomics.spv",
        ] {
            bytes.extend(corpus_file(name));
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &bytes).unwrap();

        let deep = Reader::new().with_deep(&["h100".parse().unwrap()]);
        for reader in [Reader::new(), deep, Reader::new().with_kernels(true)] {
            let streamed = reader.read_stream(&file.path().to_string_lossy(), &bytes[..]);
            assert!(streamed.modules().count() >= 4);
            for jobs in [1, 3] {
                let mapping = reader.clone().with_mapping(true).with_jobs(jobs);
                assert_eq!(mapping.read_path(&file).unwrap(), streamed, "{jobs} jobs");
            }
        }
    }
}
