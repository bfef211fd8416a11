//! The way in: the options, and the three kinds of source. Nothing below imports this module.

use crate::archive::format::Format;
use crate::container::overlay;
use crate::packages::attach::attach;
use crate::packages::installed;
use crate::packages::places::Places;
use crate::read::budget::Budget;
use crate::read::context::Context;
use crate::read::dispatch;
use crate::read::exclude::Excluder;
use crate::read::found::Found;
use crate::read::interrupt::Interrupt;
use crate::read::options::Options;
use crate::read::progress::{Meter, Progress};
use crate::read::visitor::Visitor;
use crate::read::workers::Workers;
use crate::saved;
use crate::source::adapters::ReadWith;
use crate::source::disk::{self, Contents};
use crate::source::input::Input;
use crate::source::real_path::real_path;
use crate::source::walk;
use gpuport_core::{Environment, Error, InputSize, Limits, Statement};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

/// Reads GPU code into a [`Statement`].
///
/// By default it uses one thread, maps nothing, and reads only the start of a large image.
/// [`Image::depth`](crate::Image::depth) tells how much of each was read.
///
/// With the `serde` feature, an input may also be a saved statement.
#[derive(Clone, Default)]
pub struct Reader {
    options: Options,
    jobs: Option<usize>,
    mapping: bool,
    progress: Option<Arc<dyn Progress>>,
    interrupt: Option<Interrupt>,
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

    /// Leaves unread the files, folders and archive members that one of these
    /// [globs](crate::member_path::Glob) matches. A folder takes all that is under it.
    ///
    /// A glob sees a path from the input's own name on, so folders above the input never match.
    /// A package's metadata is read unless its folder is excluded. [`Statement::exclusions`] tells
    /// how many paths were skipped, and which globs matched nothing.
    ///
    /// ```
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("cache.pyc"), "")?;
    ///
    /// let reader = gpuport::Reader::new().with_exclude(&["*.pyc".into(), "typo".into()]);
    /// let statement = reader.read_path(folder.path())?;
    /// assert_eq!(statement.exclusions().skipped_paths(), 1);
    /// assert!(statement.exclusions().unmatched().eq(["typo"]));
    /// # Ok::<(), gpuport::Error>(())
    /// ```
    #[must_use]
    pub fn with_exclude(mut self, globs: &[String]) -> Self {
        self.options.exclude = globs.to_vec();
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

    /// Lets another thread stop the reading. [`read_path`](Self::read_path) then returns an error,
    /// and other calls a statement in which what was left is a gap.
    #[must_use]
    pub fn with_interrupt(mut self, interrupt: Interrupt) -> Self {
        self.interrupt = Some(interrupt);
        self
    }

    /// Reads a file, an archive or a folder. It is an error only if the path cannot be opened.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Statement, Error> {
        self.visit_path(path.as_ref(), None)
    }

    /// Reads bytes in memory. `name` stands for the path in the statement.
    pub fn read_bytes(&self, name: &str, bytes: &[u8]) -> Statement {
        let run = Run::new(self, name, None);
        if run.excluder.skips(name) {
            return run.finish(Reading::default());
        }
        self.expect(bytes.len() as u64);
        run.finish(run.bytes(name, bytes, None))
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

    #[cfg(feature = "cuda")]
    pub(crate) fn jobs(&self) -> usize {
        self.jobs.unwrap_or(1)
    }

    /// Makes it refuse a saved statement.
    #[cfg(feature = "rewrite")]
    pub(crate) fn needing_code(mut self) -> Self {
        self.options.needs_code = true;
        self
    }

    #[cfg(feature = "rewrite")]
    pub(crate) fn progress(&self) -> Option<&dyn Progress> {
        self.progress.as_deref()
    }

    /// Reads a file that is open at its start and may have no path, and reports no progress.
    #[cfg(feature = "rewrite")]
    pub(crate) fn read_open_file(&self, name: &str, file: &fs::File) -> Result<Statement, Error> {
        let mut silent = self.clone();
        silent.progress = None;
        let run = Run::new(&silent, name, None);
        Ok(run.finish(run.open_file(name, file)?))
    }

    pub(crate) fn visit_stream(
        &self,
        name: &str,
        stream: impl Read,
        visitor: Option<&dyn Visitor>,
    ) -> Statement {
        let run = Run::new(self, name, visitor);
        if run.excluder.skips(name) {
            return run.finish(Reading::default());
        }
        run.finish(run.stream(name, stream, None))
    }

    pub(crate) fn visit_path(
        &self,
        path: &Path,
        visitor: Option<&dyn Visitor>,
    ) -> Result<Statement, Error> {
        let name = path.to_string_lossy();
        let run = Run::new(self, &name, visitor);
        let metadata = fs::metadata(path)?;
        let mut reading = if metadata.is_dir() {
            run.folder(path)?
        } else if run.excluder.skips(&name) {
            return Ok(run.finish(Reading::default()));
        } else {
            disk::refuse_device(&metadata)?;
            self.expect(metadata.len());
            run.file(path)?
        };
        self.check_interrupt()?;
        reading.real_path = real_path(path).ok();
        Ok(run.finish(reading))
    }

    fn check_interrupt(&self) -> Result<(), Error> {
        self.interrupt.as_ref().map_or(Ok(()), Interrupt::check)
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
    /// The path or the name that the caller gave.
    input: &'a str,
    excluder: Excluder,
    visitor: Option<&'a dyn Visitor>,
    workers: Workers,
}

/// What was found in a file, a folder or a stream, and how many bytes that had.
#[derive(Default)]
struct Reading {
    found: Found,
    size: u64,
    /// The input's path with all links resolved, if it is on disk.
    real_path: Option<PathBuf>,
}

impl Reading {
    fn new(found: Found, size: u64) -> Self {
        Self {
            found,
            size,
            real_path: None,
        }
    }
}

/// A regular file that an input's bytes come from. A zip file is read faster through it.
#[derive(Clone, Copy)]
struct OnDisk<'a> {
    file: &'a fs::File,
    length: u64,
}

impl<'a> Run<'a> {
    fn new(reader: &'a Reader, input: &'a str, visitor: Option<&'a dyn Visitor>) -> Self {
        Self {
            reader,
            input,
            excluder: Excluder::new(&reader.options.exclude, input),
            visitor,
            workers: Workers::new(reader.jobs),
        }
    }

    fn finish(&self, reading: Reading) -> Statement {
        let mut found = reading.found;
        let options = &self.reader.options;
        // Beside a statement there can only be damage, such as a wrong checksum of its gzip file.
        if let Some(statement) = found.saved.take()
            && found.files.is_empty()
        {
            return saved::adapt::adapt(*statement, self.input, options);
        }
        saved::recognise::explain_empty_input(&mut found);

        let limits = options.limits;
        let placements = overlay::apply(&mut found, self.input, &self.excluder, limits);

        #[cfg(feature = "offload")]
        crate::kpack::join(&mut found.files, std::mem::take(&mut found.kpack), limits);

        let real_input = reading.real_path.as_deref().map(Path::to_string_lossy);
        let mut places = Places::new(self.input, real_input.as_deref(), placements);
        places.add_links(&found.links);
        if let Some(real_path) = &reading.real_path {
            let surroundings = installed::around(Path::new(self.input), real_path);
            found.manifests.extend(surroundings.manifests);
            places.add_input_names(surroundings.other_names);
        }

        attach(found, self.input, &places)
            .with_input_size(InputSize::new(self.input, reading.size))
            .with_exclusions(self.excluder.exclusions())
            .with_provenance(vec![saved::provenance::of(self.input, options)])
    }

    fn folder(&self, root: &Path) -> Result<Reading, Error> {
        let listing = walk::folder(root, |path| self.excluder.skips(&path.to_string_lossy()))?;
        self.reader.expect(listing.total_size);

        let mut found = Found {
            links: listing.links,
            ..Found::default()
        };
        for unlisted in listing.unlisted {
            let name = unlisted.path.to_string_lossy();
            found.append(Found::unreadable(&name, unlisted.error));
        }
        let results = self
            .workers
            .map(listing.files, |path| match self.file(&path) {
                Ok(reading) => reading.found,
                Err(error) => Found::unreadable(&path.to_string_lossy(), error),
            });
        for result in results {
            found.append(result);
        }
        Ok(Reading::new(found, listing.total_size))
    }

    fn file(&self, path: &Path) -> Result<Reading, Error> {
        self.reader.check_interrupt()?;
        self.open_file(&path.to_string_lossy(), &fs::File::open(path)?)
    }

    fn open_file(&self, name: &str, file: &fs::File) -> Result<Reading, Error> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            // A pipe that the caller named.
            return Ok(self.stream(name, file, None));
        }

        let length = metadata.len();
        let should_map = |start: &[u8]| self.reader.mapping && Format::gains_from_mapping(start);
        let on_disk = Some(OnDisk { file, length });
        Ok(match disk::load(file, length, should_map)? {
            Contents::Read(bytes) => self.bytes(name, &bytes, on_disk),
            #[cfg(feature = "mmap")]
            Contents::Mapped(bytes) => self.bytes(name, &bytes, on_disk),
            Contents::ToStream => self.stream(name, file, on_disk),
        })
    }

    fn bytes(&self, name: &str, bytes: &[u8], on_disk: Option<OnDisk<'_>>) -> Reading {
        let length = bytes.len() as u64;
        let found = self.in_new_context(Some(length), |context| {
            context.budget.allow_for_source(length);
            let input = Input::memory(bytes).with_file(on_disk.map(|on_disk| on_disk.file));
            dispatch::read(context, name, input)
        });
        Reading::new(found, length)
    }

    fn stream(&self, name: &str, mut stream: impl Read, on_disk: Option<OnDisk<'_>>) -> Reading {
        let length = on_disk.map(|on_disk| on_disk.length);
        let mut total = 0;
        let found = self.in_new_context(length, |context| {
            let counted = ReadWith(|buffer: &mut [u8]| {
                let count = stream.read(buffer)?;
                total += count as u64;
                context.budget.allow_for_source(total);
                context.meter.advance(count as u64);
                Ok(count)
            });
            let input = Input::stream(counted).with_file(on_disk.map(|on_disk| on_disk.file));
            dispatch::read(context, name, input)
        });
        Reading::new(found, length.unwrap_or(total))
    }

    /// Gives `read` the context for one file or stream, whose length may be known.
    fn in_new_context(
        &self,
        length: Option<u64>,
        read: impl FnOnce(Context<'_>) -> Found,
    ) -> Found {
        let options = &self.reader.options;
        let meter = Meter::new(self.reader.progress.as_deref(), length);
        let budget = Budget::new(options.limits).with_interrupt(self.reader.interrupt.clone());
        let found = read(Context {
            options,
            input: self.input,
            excluder: &self.excluder,
            visitor: self.visitor,
            workers: &self.workers,
            budget: &budget,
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
