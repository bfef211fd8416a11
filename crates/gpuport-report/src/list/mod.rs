//! `list`: every image, and its kernels.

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
use analysis::Listing;
use gpuport::filter::Filter;
use std::io::{self, Write};

/// The modules and images of the inputs, with their kernels if they were
/// [read with them](gpuport::Reader::with_kernels).
#[derive(Debug)]
pub struct ListReport<'a>(Listing<'a>);

impl<'a> ListReport<'a> {
    /// Lists what `filter` takes.
    pub fn new(inputs: &'a Inputs, filter: &'a Filter) -> Self {
        Self(Listing { inputs, filter })
    }
}

impl Sealed for ListReport<'_> {}

impl Report for ListReport<'_> {
    fn status(&self) -> Status {
        self.0.inputs.status_for_description()
    }

    fn notes(&self) -> Vec<Note> {
        self.0.inputs.notes()
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::List::new(self.0), self.0.inputs.errors())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, corpus_with, cubin, json_of, library, text_of};
    use gpuport::Reader;

    fn only_hopper() -> Filter {
        Filter::default().with_targets(&["sm_90".parse().unwrap()])
    }

    #[test]
    fn a_filtered_image_keeps_its_index() {
        let inputs = library(vec![vec![cubin("sm_80"), cubin("sm_90")]]);
        let json = json_of(&ListReport::new(&inputs, &only_hopper()));
        assert_eq!(json["files"][0]["modules"][0]["images"][0]["index"], 1);
    }

    #[test]
    fn a_module_with_no_image_left_is_not_listed() {
        let inputs = library(vec![vec![cubin("sm_80")], vec![cubin("sm_90")]]);
        let text = text_of(&ListReport::new(&inputs, &only_hopper()));
        assert_contains(&text, "lib.so: 1 module, 1 image\n");
    }

    #[test]
    fn an_image_that_was_read_for_its_kernels_has_full_depth() {
        let reader = Reader::new().with_kernels(true);
        let inputs = corpus_with(&reader, &["hosts/kernels.fatbin"]);
        let json = json_of(&ListReport::new(&inputs, &Filter::default()));
        assert_eq!(json["files"][0]["modules"][0]["images"][0]["depth"], "full");
    }
}
