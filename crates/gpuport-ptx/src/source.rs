//! The entry point: a module's text, and the ways to read it.

use crate::ast::Tree;
use crate::header::{Header, starts_with_header};
use crate::requirements::analysis::Analysis;
use crate::stream::Statements;
use crate::text::{Location, Text};
use gpuport_core::{Error, Limits};

/// The text of one module.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    text: Text<'a>,
    limits: Limits,
    jobs: usize,
}

impl<'a> Source<'a> {
    /// Takes ASCII, UTF-8 or UTF-16, with or without a byte-order mark. As for the driver, the
    /// text ends at a NUL.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            text: Text::decode(bytes),
            limits: Limits::default(),
            jobs: 1,
        }
    }

    /// Replaces the default limits. Only the PTX depth matters here.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets how many threads [`analyze`](Self::analyze) may use; 0 is no bound. The default is 1,
    /// the caller's. It uses at most two, and only for a module of several megabytes.
    #[must_use]
    pub fn with_jobs(self, jobs: usize) -> Self {
        Self { jobs, ..self }
    }

    /// The text that spans and error offsets refer to.
    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    /// Whether the first thing after any comments is a PTX header directive.
    pub fn looks_like_ptx(&self) -> bool {
        starts_with_header(self.text())
    }

    /// Reads the header and nothing after it.
    pub fn header(&self) -> Result<Header, Error> {
        Header::read(self.statements())
    }

    /// Reads statement by statement. After an error it resumes at the next statement.
    pub fn statements(&self) -> Statements<'_> {
        Statements::new(&self.text, self.limits)
    }

    /// Reads everything into a tree.
    pub fn tree(&self) -> Tree<'_> {
        crate::tree::build(self.statements())
    }

    /// Reads everything into a tree that has the comments too, as statements of their own.
    ///
    /// A comment in the middle of a statement is put before it.
    pub fn tree_with_comments(&self) -> Tree<'_> {
        crate::tree::with_comments(self.statements())
    }

    /// Reads everything, checks its names and types, and works out what it needs.
    pub fn analyze(&self) -> Analysis {
        Analysis::of(&self.text, self.limits, self.jobs)
    }

    /// The line and column of a byte offset.
    pub fn locate(&self, offset: usize) -> Location<'_> {
        self.text.locate(offset)
    }
}
