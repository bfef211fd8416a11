//! `inspect`: which GPUs and drivers can load an input.

mod analysis;
mod contents;
mod html;
pub(crate) mod json;
mod markdown;
mod rows;
mod shaders;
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
use gpuport::Catalog;
use std::io::{self, Write};

/// Which GPUs of a catalog can load the inputs, and what their shaders need.
#[derive(Debug)]
pub struct InspectReport<'a>(Analysis<'a>);

impl<'a> InspectReport<'a> {
    /// Judges the inputs on each GPU of `catalog`.
    ///
    /// `selective` is as for [`Environment::with_selective`](gpuport::Environment::with_selective).
    pub fn new(inputs: &'a Inputs, catalog: &'static Catalog, selective: &'a [String]) -> Self {
        Self(Analysis::new(inputs, catalog, selective))
    }

    /// Writes a table for release notes.
    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        markdown::write(&self.0, out)
    }

    /// Writes one self-contained page, with a matrix of GPUs and drivers and what fails where.
    ///
    /// This judges the inputs once more for each cell.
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
        self.0.inputs.notes()
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::Inspect::new(&self.0), self.0.inputs.errors())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, cubin, json_of, library, ptx, text_of, written};

    fn inspect(inputs: &Inputs) -> InspectReport<'_> {
        InspectReport::new(inputs, Catalog::builtin(), &[])
    }

    #[test]
    fn future_gpus_need_ptx() {
        let without = library(vec![vec![cubin("sm_90")]]);
        assert_eq!(json_of(&inspect(&without))["future_gpus"], "fails");
        let with = library(vec![vec![ptx("sm_90", "8.0")]]);
        assert_eq!(json_of(&inspect(&with))["future_gpus"], "loads");
    }

    #[test]
    fn a_target_that_only_some_modules_have_is_counted() {
        let both = vec![cubin("sm_80"), cubin("sm_90a")];
        let inputs = library(vec![both, vec![cubin("sm_80")]]);
        assert_contains(&text_of(&inspect(&inputs)), "  cubin: 80 90a(1)\n");
    }

    #[test]
    fn the_word_selective_is_explained_where_it_is_used() {
        let inputs = library(vec![vec![cubin("sm_80")], vec![cubin("sm_90")]]);
        assert!(!text_of(&inspect(&inputs)).contains("selective"));

        let selective = ["lib.so".to_owned()];
        let report = InspectReport::new(&inputs, Catalog::builtin(), &selective);
        assert_contains(&text_of(&report), "\nselective: ");
    }

    #[test]
    fn markdown_has_a_row_for_each_generation() {
        let inputs = library(vec![vec![cubin("sm_90")]]);
        let markdown = written(|out| inspect(&inputs).write_markdown(out));
        assert_contains(&markdown, "| Hopper | 9.0 | H100, H200 | native |");
    }

    #[test]
    fn the_page_has_its_data_in_place() {
        let inputs = library(vec![vec![cubin("sm_90")]]);
        let page = written(|out| inspect(&inputs).write_html(out));
        assert_contains(&page, r#"id="data">{"title":"lib.so","#);
    }
}
