//! Writes files with their edits, reads them back, and keeps what they then hold.

use super::outcome::{ChangedFile, Obstacle};
use super::output::sparse::write_sparsely;
use super::plan::Plan;
use super::splice::{Length, Spliced, splice};
use super::{static_library, wheel};
use crate::read::interrupt::Interrupt;
use crate::read::progress::Meter;
use crate::reader::Reader;
use gpuport_core::{Error, ErrorKind, File, Module, Statement};
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom};

const BUFFER_SIZE: usize = 256 << 10;
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// Each file counts towards the progress once as it is written, and once as it is read back.
pub(super) const PASSES: u64 = 2;

pub(super) struct Job<'a> {
    plan: &'a Plan<'a>,
    reader: &'a Reader,
    interrupt: &'a Interrupt,
    /// The input's files, each replaced by the output's once that has been read back.
    pub(super) files: Vec<File>,
    pub(super) changed: Vec<ChangedFile>,
    pub(super) obstacles: Vec<Obstacle>,
    /// The paths of the files whose edits were tried.
    reached: HashSet<String>,
    /// The paths of the files that are damaged in the input, where that does not matter.
    damaged: HashSet<String>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        input: &Statement,
        plan: &'a Plan<'a>,
        reader: &'a Reader,
        interrupt: &'a Interrupt,
    ) -> Self {
        let damaged = input
            .files()
            .iter()
            .filter(|file| file.gaps().iter().any(is_damage));
        Self {
            plan,
            reader,
            interrupt,
            files: input.files().to_vec(),
            changed: Vec::new(),
            obstacles: Vec::new(),
            reached: HashSet::new(),
            damaged: damaged.map(|file| file.path().to_owned()).collect(),
        }
    }

    pub(super) fn has_edits_in(&self, path: &str) -> bool {
        self.plan.touches(path)
    }

    pub(super) fn has_reached_any(&self) -> bool {
        !self.reached.is_empty()
    }

    /// The files that need edits, and that were copied as they are.
    pub(super) fn skipped(&self) -> Vec<String> {
        let skipped = self
            .plan
            .paths()
            .filter(|&path| !self.reached.contains(path));
        skipped.map(String::from).collect()
    }

    /// Copies a file on disk with its edits, if it has any. `path` is its name in the statement.
    pub(super) fn copy(
        &mut self,
        path: &str,
        input: &fs::File,
        mut output: &fs::File,
    ) -> Result<(), Error> {
        let length = input.metadata()?.len();
        let meter = Meter::new(self.reader.progress(), Some(length));
        let watched = Watched {
            file: input,
            meter: &meter,
            interrupt: self.interrupt,
        };
        let spliced = self.write(path, watched, output)?;
        meter.finish();

        if !spliced.is_empty() {
            // Some file systems tell of a full disk only now.
            output.sync_all()?;
            output.rewind()?;
            let written = self.reader.read_open_file(path, output)?;
            self.take_in(spliced, &written)?;
        }
        Meter::new(self.reader.progress(), Some(length)).finish();
        self.interrupt.check()
    }

    /// Reports progress for a file of this length that is not copied through here.
    pub(super) fn pass_over(&self, length: u64) {
        if let Some(progress) = self.reader.progress() {
            progress.advance(length.saturating_mul(PASSES));
        }
    }

    /// As [`Self::copy`], for a file in memory that is not an archive.
    pub(super) fn copy_bytes(&mut self, path: &str, mut input: &[u8]) -> Result<Vec<u8>, Error> {
        let Some(plan) = self.plan.of_file(path) else {
            return Ok(input.to_vec());
        };
        let mut output = Vec::new();
        let spliced = splice(plan, Length::Free, self.reader, &mut input, &mut output)?;
        self.take_in(vec![spliced], &self.reader.read_bytes(path, &output))?;
        Ok(output)
    }

    fn write(
        &self,
        path: &str,
        input: Watched<'_>,
        output: &fs::File,
    ) -> Result<Vec<Spliced>, Error> {
        let reader = self.reader;
        let mut file = input.file;
        let mut start = Vec::new();
        if self.has_edits_in(path) {
            file.take(object::archive::MAGIC.len() as u64)
                .read_to_end(&mut start)?;
            file.rewind()?;
        }

        let mut input = BufReader::with_capacity(BUFFER_SIZE, input);
        if let Some(plan) = self.plan.of_file(path) {
            write_sparsely(output, |output| {
                Ok(vec![splice(
                    plan,
                    Length::Free,
                    reader,
                    &mut input,
                    output,
                )?])
            })
        } else if start.starts_with(ZIP_MAGIC) {
            let output = BufWriter::with_capacity(BUFFER_SIZE, output);
            wheel::rewrite(path, self.plan, reader, input.into_inner(), output)
        } else if start == object::archive::MAGIC {
            let members = static_library::members(path, file, self.plan)?;
            file.rewind()?;
            write_sparsely(output, |output| {
                static_library::rewrite(&members, reader, &mut input, output)
            })
        } else {
            write_sparsely(output, |output| Ok(io::copy(&mut input, output)?))?;
            Ok(Vec::new())
        }
    }

    /// Puts the modules that were read back in place of those that were edited.
    fn take_in(&mut self, spliced: Vec<Spliced>, written: &Statement) -> Result<(), Error> {
        for file in written.files() {
            if let Some(gap) = file.gaps().iter().find(|gap| is_damage(gap))
                && !self.damaged.contains(file.path())
            {
                return Err(unreadable(file, gap));
            }
        }

        let by_path: HashMap<&str, &File> = written
            .files()
            .iter()
            .map(|file| (file.path(), file))
            .collect();

        for edits in spliced {
            let old = &self.files[edits.position];
            self.reached.insert(old.path().to_owned());
            self.obstacles.extend(edits.obstacles);
            if edits.changed.is_empty() {
                continue;
            }

            let written = by_path.get(old.path()).copied();
            let new = with_written_modules(old, written, &edits.changed)?;
            self.changed.push(ChangedFile {
                path: old.path().to_owned(),
                modules: edits.changed.len(),
                images_before: old.images().count(),
                images_after: new.images().count(),
                code_size_before: old.modules().iter().map(Module::size).sum(),
                code_size_after: new.modules().iter().map(Module::size).sum(),
                repairs: edits.repairs,
            });
            self.files[edits.position] = new;
        }
        Ok(())
    }
}

/// The old file with the written one's modules at these offsets. It keeps its package and all else
/// that came from its surroundings, which the output does not have yet.
fn with_written_modules(
    old: &File,
    written: Option<&File>,
    changed: &[u64],
) -> Result<File, Error> {
    let missing = || unreadable(old, "a module is missing");
    let written = written.ok_or_else(missing)?;

    let mut modules = old.modules().to_vec();
    let by_offset: HashMap<u64, &Module> = written
        .modules()
        .iter()
        .map(|module| (module.offset(), module))
        .collect();
    for module in &mut modules {
        if changed.binary_search(&module.offset()).is_ok() {
            let new = by_offset.get(&module.offset());
            module.clone_from(new.ok_or_else(missing)?);
        }
    }
    Ok(old.clone().with_modules(modules))
}

fn unreadable(file: &File, cause: impl std::fmt::Display) -> Error {
    let message = format!(
        "the new copy of {} does not read back: {cause}",
        file.path()
    );
    Error::new(ErrorKind::Damaged, message)
}

/// What gpuport merely does not understand is no damage, and is copied as it is.
pub(super) fn is_damage(gap: &Error) -> bool {
    !matches!(gap.kind(), ErrorKind::Unsupported | ErrorKind::Encrypted)
}

/// An input that reports progress, and fails once the rewrite is interrupted.
struct Watched<'a> {
    file: &'a fs::File,
    meter: &'a Meter<'a>,
    interrupt: &'a Interrupt,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.interrupt.check()?;
        let count = self.file.read(buffer)?;
        self.meter.advance(count as u64);
        Ok(count)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
