//! `diff`: what support was gained and lost between two builds.

mod analysis;
pub(crate) mod json;
mod losses;
mod text;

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

/// What changed between two builds.
///
/// Its status is a failure if a GPU was lost, and unknown if one may have been.
#[derive(Debug)]
pub struct DiffReport<'a>(Analysis<'a>);

impl<'a> DiffReport<'a> {
    /// Compares the builds on each GPU of `catalog`. Their kernels are compared too, if both were
    /// [read with them](gpuport::Reader::with_kernels).
    pub fn new(
        old: &'a Inputs,
        new: &'a Inputs,
        policy: &Policy,
        catalog: &'static Catalog,
    ) -> Self {
        Self(Analysis::new(old, new, policy, catalog))
    }
}

impl Sealed for DiffReport<'_> {}

impl Report for DiffReport<'_> {
    fn status(&self) -> Status {
        self.0.status()
    }

    fn notes(&self) -> Vec<Note> {
        let mut notes = [self.0.old.notes(), self.0.new.notes()].concat();
        let unmatched = self.0.unmatched.iter();
        notes.extend(unmatched.map(|entry| Note::unmatched_optional(entry)));
        notes
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::Difference::new(&self.0), &self.0.errors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, corpus, cubin, library, ptx, text_of};

    fn compare<'a>(old: &'a Inputs, new: &'a Inputs) -> DiffReport<'a> {
        DiffReport::new(old, new, &Policy::new(), Catalog::builtin())
    }

    #[test]
    fn a_lost_gpu_is_a_failure_and_a_gained_one_is_not() {
        let narrow = library(vec![vec![cubin("sm_75")]]);
        let wide = library(vec![vec![cubin("sm_75"), cubin("sm_90")]]);
        assert_eq!(compare(&wide, &narrow).status(), Status::Failure);
        assert_eq!(compare(&narrow, &wide).status(), Status::Success);
    }

    #[test]
    fn two_inputs_without_gpu_code_prove_nothing() {
        let nothing = Inputs::new();
        assert_eq!(compare(&nothing, &nothing).status(), Status::Unknown);
    }

    #[test]
    fn a_part_that_cannot_be_read_leaves_it_in_doubt() {
        let encrypted = corpus(&["archives/encrypted.zip"]);
        assert_eq!(compare(&encrypted, &encrypted).status(), Status::Unknown);
    }

    #[test]
    fn a_path_that_cannot_be_opened_is_not_a_loss() {
        let old = library(vec![vec![cubin("sm_90")]]);
        let missing = corpus(&["missing"]);
        assert_eq!(compare(&old, &missing).status(), Status::Error);
        assert_eq!(text_of(&compare(&old, &missing)), "");
    }

    #[test]
    fn a_change_of_route_is_given_with_its_gpus() {
        let old = library(vec![vec![cubin("sm_90"), ptx("sm_90", "8.0")]]);
        let new = library(vec![vec![ptx("sm_90", "8.0")]]);
        let text = text_of(&compare(&old, &new));
        assert_contains(&text, "native to JIT (about 23 ms): Hopper (sm_90)");
    }
}
