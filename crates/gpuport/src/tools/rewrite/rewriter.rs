//! The way in: the options, and the steps from an input to its output.

use super::edits::prune::Audience;
use super::edits::repair::repairs;
use super::folder::{Folder, permissions_for_copy};
use super::job::{Job, PASSES};
use super::outcome::Rewritten;
use super::output::destination::Destination;
use super::output::staging::{StagedFolder, publish_file, unnamed_file};
use super::plan::Plan;
use super::review::{Aim, Review, refuse_damage};
use crate::read::interrupt::Interrupt;
use crate::reader::Reader;
use gpuport_core::{Catalog, Environment, Error, ErrorKind, PackageJudge, Policy, Statement};
use std::fs;
use std::path::Path;

/// Prunes or repairs an input for some GPUs and drivers.
///
/// Both read their output back and judge it. If it is not what was asked for, nothing is written
/// and the result [is refused](Rewritten::is_refused). An error means that the input is damaged or
/// of a kind that cannot be rewritten, or that the output cannot be written.
#[derive(Clone, Debug)]
pub struct Rewriter {
    reader: Reader,
    environments: Vec<Environment>,
    policy: Policy,
    keeps_ptx: bool,
    may_overwrite: bool,
    interrupt: Interrupt,
}

impl Rewriter {
    /// A rewriter for these GPUs, each with or without a driver.
    ///
    /// It uses the reader's limits and threads, and reports to its
    /// [progress](Reader::with_progress). What the reader [excludes](Reader::with_exclude) is
    /// copied as it is.
    pub fn new(reader: Reader, environments: &[Environment]) -> Self {
        Self {
            reader: reader.needing_code(),
            environments: environments.to_vec(),
            policy: Policy::default(),
            keeps_ptx: false,
            may_overwrite: false,
            interrupt: Interrupt::new(),
        }
    }

    /// Says which parts matter for the statuses, and so for whether a repair is enough.
    #[must_use]
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Makes pruning also keep the PTX, or AMD's SPIR-V, that later GPUs would compile.
    #[must_use]
    pub fn with_ptx_kept(self, keeps_ptx: bool) -> Self {
        Self { keeps_ptx, ..self }
    }

    /// Lets the output replace a file that exists. A folder with contents is never replaced.
    #[must_use]
    pub fn with_overwrite(self, may_overwrite: bool) -> Self {
        Self {
            may_overwrite,
            ..self
        }
    }

    /// Lets another thread, or the progress callback, stop the work.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self {
            reader: self.reader.with_interrupt(interrupt.clone()),
            interrupt,
            ..self
        }
    }

    /// Keeps only what the GPUs use. With no `output` it is a dry run.
    ///
    /// If `input` is a file and `output` a folder, the output goes into it under the same name.
    pub fn prune(&self, input: &Path, output: Option<&Path>) -> Result<Rewritten, Error> {
        self.rewrite(Aim::Prune, input, output)
    }

    /// Makes the input load on the GPUs and drivers, and changes no instruction and no target.
    /// `output` is as for [`prune`](Self::prune).
    pub fn repair(&self, input: &Path, output: Option<&Path>) -> Result<Rewritten, Error> {
        self.rewrite(Aim::Repair, input, output)
    }

    /// Prunes a file in memory, which must not be an archive. A refusal leaves it as it is.
    pub fn prune_bytes(&self, name: &str, bytes: &mut Vec<u8>) -> Result<Rewritten, Error> {
        self.rewrite_bytes(Aim::Prune, name, bytes)
    }

    /// Repairs a file in memory, as [`prune_bytes`](Self::prune_bytes) prunes one.
    pub fn repair_bytes(&self, name: &str, bytes: &mut Vec<u8>) -> Result<Rewritten, Error> {
        self.rewrite_bytes(Aim::Repair, name, bytes)
    }

    fn rewrite(&self, aim: Aim, input: &Path, output: Option<&Path>) -> Result<Rewritten, Error> {
        let in_input = |error: Error| error.within(input.display());
        let metadata = fs::metadata(input).map_err(|error| in_input(error.into()))?;
        if !metadata.is_file() && !metadata.is_dir() {
            let error = Error::new(ErrorKind::Unsupported, "not a regular file or a folder");
            return Err(in_input(error));
        }
        let destination = output.map(|output| Destination::new(input, output, self.may_overwrite));
        let destination = destination.transpose()?;

        let folder = metadata.is_dir().then(|| Folder::list(input));
        let folder = folder.transpose().map_err(in_input)?;
        let size = folder.as_ref().map_or(metadata.len(), Folder::size);
        if let Some(progress) = self.reader.progress() {
            progress.expect(size.saturating_mul(PASSES));
        }

        let statement = self.reader.read_path(input).map_err(in_input)?;
        let plan = self.plan(aim, &statement)?;
        let run = self.start(aim, &statement, &plan, size);
        let result = match &folder {
            Some(folder) => run.write_folder(folder, destination.as_ref()),
            None => run.write_file(input, destination.as_ref()),
        };
        result.map_err(|error| match &destination {
            Some(destination) if error.kind() == ErrorKind::Io => error.within(format_args!(
                "{} was not written",
                destination.path.display()
            )),
            _ => in_input(error),
        })
    }

    fn rewrite_bytes(&self, aim: Aim, name: &str, bytes: &mut Vec<u8>) -> Result<Rewritten, Error> {
        let statement = self.reader.read_bytes(name, bytes);
        let plan = self.plan(aim, &statement)?;
        let mut run = self.start(aim, &statement, &plan, bytes.len() as u64);

        let output = run.job.copy_bytes(name, bytes)?;
        run.refuse_closed_archive()?;
        let result = run.review(output.len() as u64);
        if !result.is_refused() {
            *bytes = output;
        }
        Ok(result)
    }

    fn catalog(&self) -> &'static Catalog {
        let first = self.environments.first();
        first.map_or_else(Catalog::builtin, Environment::catalog)
    }

    fn plan<'a>(&'a self, aim: Aim, input: &'a Statement) -> Result<Plan<'a>, Error> {
        let named = &self.environments;
        if named.is_empty() || named.iter().any(|each| each.gpu().is_none()) {
            let message = "only NVIDIA and AMD GPUs can be named, and at least one must be";
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        self.interrupt.check()?;

        let judge = PackageJudge::new(input, &self.policy, self.catalog());
        let assessments: Vec<_> = named.iter().map(|each| judge.assess(each)).collect();
        for assessment in &assessments {
            refuse_damage(input, assessment)?;
        }

        if aim == Aim::Prune {
            let audience = Audience::new(named, self.keeps_ptx);
            return Ok(Plan::new(input, |_, file| audience.removals(file)));
        }
        Ok(Plan::new(input, |position, file| {
            let verdicts = assessments
                .iter()
                .map(|each| &each.verdict().files()[position]);
            repairs(file, &verdicts.collect::<Vec<_>>(), named)
        }))
    }

    fn start<'a>(
        &'a self,
        aim: Aim,
        input: &'a Statement,
        plan: &'a Plan<'a>,
        size: u64,
    ) -> Run<'a> {
        Run {
            rewriter: self,
            aim,
            input,
            size,
            job: Job::new(input, plan, &self.reader, &self.interrupt),
        }
    }
}

/// One call of a [`Rewriter`], once its edits are planned.
struct Run<'a> {
    rewriter: &'a Rewriter,
    aim: Aim,
    input: &'a Statement,
    /// The length of the input.
    size: u64,
    job: Job<'a>,
}

impl Run<'_> {
    fn write_file(
        mut self,
        path: &Path,
        destination: Option<&Destination>,
    ) -> Result<Rewritten, Error> {
        let name = path.to_string_lossy();
        if destination.is_none() && !self.job.has_edits_in(&name) {
            self.refuse_closed_archive()?;
            return Ok(self.review(self.size));
        }

        let input = fs::File::open(path)?;
        let output = unnamed_file(destination)?;
        self.job.copy(&name, &input, &output)?;
        self.refuse_closed_archive()?;

        let mut result = self.review(output.metadata()?.len());
        if let Some(destination) = destination
            && !result.is_refused()
        {
            let permissions = permissions_for_copy(&input.metadata()?);
            publish_file(&output, permissions, destination, &self.rewriter.interrupt)?;
            result.output = Some(destination.path.clone());
        }
        Ok(result)
    }

    fn write_folder(
        mut self,
        folder: &Folder,
        destination: Option<&Destination>,
    ) -> Result<Rewritten, Error> {
        let Some(destination) = destination else {
            let size = folder.write_edited(&mut self.job, None)?;
            return Ok(self.review(size));
        };

        let interrupt = &self.rewriter.interrupt;
        let staged = StagedFolder::new(destination, interrupt)?;
        let size = folder.write_edited(&mut self.job, Some(staged.path()))?;
        let mut result = self.review(size);
        if !result.is_refused() {
            folder.write_rest(&mut self.job, staged.path())?;
            interrupt.check()?;
            staged.publish(destination)?;
            result.output = Some(destination.path.clone());
        }
        Ok(result)
    }

    /// Fails if the input is an archive that needs edits, none of which could be made.
    fn refuse_closed_archive(&self) -> Result<(), Error> {
        if self.job.has_reached_any() || self.job.skipped().is_empty() {
            return Ok(());
        }
        let message = "its GPU code is in an archive that gpuport does not rewrite; \
                       unpack it, and name the folder";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    fn review(&self, size_after: u64) -> Rewritten {
        let mut result = Rewritten {
            size_before: self.size,
            size_after,
            files: self.job.changed.clone(),
            skipped: self.job.skipped(),
            obstacles: self.job.obstacles.clone(),
            ..Rewritten::default()
        };
        result.files.sort_by(|a, b| a.path.cmp(&b.path));

        let rewriter = self.rewriter;
        let output = self.input.with_files(self.job.files.clone());
        let review = Review::new(self.input, &output, &rewriter.policy, rewriter.catalog());
        review.complete(self.aim, &rewriter.environments, &mut result);
        result
    }
}
