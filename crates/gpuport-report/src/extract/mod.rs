//! `extract`: which images were written out.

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
use gpuport::extract::Extracted;
use gpuport::filter::Filter;
use std::io::{self, Write};
use std::path::Path;

/// What an [`Extractor`](gpuport::extract::Extractor) wrote, and what it could not.
#[derive(Debug)]
pub struct ExtractReport<'a>(Analysis<'a>);

impl<'a> ExtractReport<'a> {
    /// `inputs` and `images` are what an extractor with this `folder` and `filter` gave.
    pub fn new(
        inputs: &'a Inputs,
        images: &'a [Extracted],
        folder: &'a Path,
        filter: &Filter,
    ) -> Self {
        Self(Analysis::new(inputs, images, folder, filter))
    }
}

impl Sealed for ExtractReport<'_> {}

impl Report for ExtractReport<'_> {
    fn status(&self) -> Status {
        if self.0.failures.is_empty() {
            self.0.inputs.status_for_description()
        } else {
            Status::Error
        }
    }

    fn notes(&self) -> Vec<Note> {
        [self.0.inputs.notes(), text::notes(&self.0)].concat()
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let errors = [self.0.inputs.errors(), &self.0.failures].concat();
        document::write(out, json::Extract::new(&self.0), &errors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, cubin, json_of, library};

    #[test]
    fn an_image_that_the_filter_takes_and_that_was_not_written_is_left_out() {
        let inputs = library(vec![vec![cubin("sm_80"), cubin("sm_90")]]);
        let filter = Filter::default().with_targets(&["sm_90".parse().unwrap()]);
        let report = ExtractReport::new(&inputs, &[], Path::new("out"), &filter);
        assert_eq!(json_of(&report)["left_out"], 1);
        assert_contains(&report.notes()[0].to_string(), "left out 1 image");
    }
}
