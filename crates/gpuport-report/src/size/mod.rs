//! `size`: where the bytes of GPU code go.

mod analysis;
pub(crate) mod json;
mod text;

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

pub use analysis::SizeBy;

/// The size of the inputs' GPU code, in rows that add up to it.
#[derive(Debug)]
pub struct SizeReport<'a> {
    analysis: Analysis<'a>,
    top: usize,
}

impl<'a> SizeReport<'a> {
    /// Adds up the sizes. By target, it also finds which GPUs of `catalog` depend on each row.
    pub fn new(inputs: &'a Inputs, by: SizeBy, catalog: &'static Catalog) -> Self {
        Self {
            analysis: Analysis::new(inputs, by, catalog),
            top: usize::MAX,
        }
    }

    /// Gives only the largest `top` rows a line of text each. JSON always has them all.
    #[must_use]
    pub fn with_top(self, top: usize) -> Self {
        Self { top, ..self }
    }
}

impl Sealed for SizeReport<'_> {}

impl Report for SizeReport<'_> {
    fn status(&self) -> Status {
        self.analysis.inputs.status_for_description()
    }

    fn notes(&self) -> Vec<Note> {
        self.analysis.inputs.notes()
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.analysis, self.top, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let errors = self.analysis.inputs.errors();
        document::write(out, json::Size::new(&self.analysis), errors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, cubin, json_of, library, text_of};

    fn three_targets() -> Inputs {
        library(vec![vec![cubin("sm_90"), cubin("sm_75"), cubin("sm_70")]])
    }

    #[test]
    fn rows_beyond_the_top_are_added_up() {
        let inputs = three_targets();
        let report = SizeReport::new(&inputs, SizeBy::Target, Catalog::builtin()).with_top(1);
        let text = text_of(&report);
        let rest = text.lines().find(|line| line.ends_with("2 more rows"));
        assert_contains(rest.unwrap(), "2.0 kB   66.7%");
        assert_eq!(json_of(&report)["rows"][2]["name"], "sm_70");
    }

    #[test]
    fn only_a_target_has_a_cost_of_dropping_it() {
        let inputs = three_targets();
        let dropping = |by| {
            let report = SizeReport::new(&inputs, by, Catalog::builtin());
            json_of(&report)["rows"][0]["dropping"].take()
        };
        assert_eq!(dropping(SizeBy::Target)["lost"][0], "sm_90");
        assert!(dropping(SizeBy::File).is_null());
    }
}
