//! `inspect`: which GPUs and drivers can load an input.

mod analysis;
mod cause;
mod contents;
mod hosts;
mod html;
pub(crate) mod json;
mod markdown;
mod names;
mod rows;
mod shaders;
mod support;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod text;
mod wording;

use crate::inputs::Inputs;
use crate::json::document;
use crate::note::Note;
use crate::report::{Report, Sealed};
use crate::status::Status;
use crate::text::printer::Printer;
use crate::text::style::Colour;
use analysis::Analysis;
use gpuport::{Catalog, Policy};
use std::io::{self, Write};

/// The status of the inputs on each GPU of a catalog, and what their shaders need.
#[derive(Debug)]
pub struct InspectReport<'a>(Analysis<'a>);

impl<'a> InspectReport<'a> {
    /// Judges the inputs on each GPU of `catalog`.
    ///
    /// `selective` is as for [`Environment::with_selective`](gpuport::Environment::with_selective).
    pub fn new(inputs: &'a Inputs, catalog: &'static Catalog, selective: &'a [String]) -> Self {
        Self::with_policy(inputs, catalog, selective, &Policy::new())
    }

    /// As [`new`](Self::new), with the user's say in which failures matter.
    pub fn with_policy(
        inputs: &'a Inputs,
        catalog: &'static Catalog,
        selective: &'a [String],
        policy: &Policy,
    ) -> Self {
        Self(Analysis::new(inputs, catalog, selective, policy))
    }

    /// Writes a table for release notes.
    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        markdown::write(&self.0, out)
    }

    /// Writes one self-contained page, with a matrix of GPUs and drivers and what fails where.
    ///
    /// The page is under 2 MB for any input. Writing it judges the inputs a few more times for
    /// each GPU.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        html::write(&self.0, out)
    }
}

impl Sealed for InspectReport<'_> {}

impl Report for InspectReport<'_> {
    fn status(&self) -> Status {
        self.0.inputs.status_for_description()
    }

    fn notes(&self) -> Vec<Note> {
        let mut notes = self.0.inputs.notes();
        for entry in self.0.assessor.judge.unmatched_entries() {
            notes.push(Note::unmatched_optional(entry));
        }
        notes
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::Inspect::new(&self.0), self.0.inputs.errors())
    }
}
