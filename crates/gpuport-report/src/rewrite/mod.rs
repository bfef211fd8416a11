//! `prune` and `repair`: what changed, what was lost, or why nothing was written.

mod analysis;
pub(crate) mod json;
mod text;

use crate::json::document;
use crate::note::Note;
use crate::report::{Report, Sealed};
use crate::status::Status;
use crate::text::printer::Printer;
use crate::text::style::Colour;
use analysis::{Analysis, Command};
use gpuport::PackageStatus;
use gpuport::rewrite::Rewritten;
use std::io::{self, Write};
use std::path::Path;

/// What a [`Rewriter`](gpuport::rewrite::Rewriter) did with an input.
#[derive(Debug)]
pub struct RewriteReport<'a>(Analysis<'a>);

impl<'a> RewriteReport<'a> {
    /// The report of pruning `input`.
    pub fn pruned(input: &'a Path, result: &'a Rewritten) -> Self {
        Self(Analysis::new(Command::Prune, input, result))
    }

    /// The report of repairing `input`.
    pub fn repaired(input: &'a Path, result: &'a Rewritten) -> Self {
        Self(Analysis::new(Command::Repair, input, result))
    }
}

impl Sealed for RewriteReport<'_> {}

impl Report for RewriteReport<'_> {
    fn status(&self) -> Status {
        let result = self.0.result;
        let mut statuses = result.statuses.iter();
        let is_in_doubt = statuses.any(|status| status.after == PackageStatus::Unknown);
        if result.is_refused() {
            Status::Failure
        } else if self.0.command == Command::Repair && is_in_doubt {
            Status::Unknown
        } else {
            Status::Success
        }
    }

    fn notes(&self) -> Vec<Note> {
        text::notes(&self.0)
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::Rewrite::new(&self.0), &[])
    }
}
