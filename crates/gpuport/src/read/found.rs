//! What reading has turned up so far, and the step that tells what kind of thing an input is.

use crate::archive::{self, Format};
use crate::packages::{self, Manifest};
use crate::read::budget::Budget;
use crate::read::visitor::Visitor;
use crate::read::workers::Workers;
use crate::reader::Reader;
use crate::source::input::Input;
use crate::{Error, File, Limit, Runtime, Statement, scan};

/// All that the reading of one file on disk, or one stream, shares.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Reader,
    pub(crate) visitor: Option<&'a dyn Visitor>,
    pub(crate) workers: &'a Workers,
    pub(crate) budget: &'a Budget,
    pub(crate) depth: u64,
}

#[derive(Default)]
pub(crate) struct Found {
    pub(crate) files: Vec<File>,
    pub(crate) manifests: Vec<(String, Manifest)>,
    /// The runtimes that each host binary links, whether or not it holds GPU code.
    pub(crate) runtimes: Vec<(String, Runtime)>,
}

impl Found {
    pub(crate) fn gap(path: &str, error: Error) -> Self {
        Self {
            files: vec![File::new(path, Vec::new(), vec![error])],
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.files.extend(other.files);
        self.manifests.extend(other.manifests);
        self.runtimes.extend(other.runtimes);
    }

    /// Records damage to the file at `path`, which puts its modules in doubt.
    pub(crate) fn add_gap(&mut self, path: &str, error: Error) {
        let known = self.files.pop_if(|file| file.path() == path);
        self.files.push(
            known
                .unwrap_or_else(|| File::new(path, Vec::new(), Vec::new()))
                .with_damage(error),
        );
    }

    pub(crate) fn into_statement(mut self) -> Statement {
        self.files.sort_by(|a, b| a.path().cmp(b.path()));
        packages::attach(self)
    }
}

impl Context<'_> {
    /// Reads one file or member, of whatever kind.
    pub(crate) fn read(self, path: &str, mut input: Input<'_>) -> Found {
        let Some(format) = Format::of(input.get(0, archive::SNIFF_LENGTH)) else {
            let manifest =
                Manifest::read(path, &mut input).map(|manifest| (path.to_owned(), manifest));
            let mut found = scan::file(self, path, input);
            found.manifests.extend(manifest);
            return found;
        };
        let mut found = Found::default();
        let walked = self
            .deeper()
            .and_then(|inner| archive::read(inner, format, path, &mut input, &mut found));
        // When the source fails, the archive's own complaint is only an echo of that.
        let failure = if self.budget.is_spent() {
            None
        } else {
            input.finish().error
        };
        if let Some(error) = failure.or(walked.err()) {
            found.add_gap(path, error);
        }
        found
    }

    pub(crate) fn deeper(self) -> Result<Self, Error> {
        self.budget.limits.check(Limit::Nesting, self.depth + 1)?;
        Ok(Self {
            depth: self.depth + 1,
            ..self
        })
    }
}
