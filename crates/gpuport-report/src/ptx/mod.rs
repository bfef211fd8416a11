//! `ptx`: what each PTX image declares, and what it really needs.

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
use analysis::Images;
use gpuport::Catalog;
use std::io::{self, Write};

/// What each PTX image declares, and what its instructions need.
///
/// Its status is an error if any of them has an error of syntax, of a name or of a type.
#[derive(Debug)]
pub struct PtxReport<'a>(Images<'a>);

impl<'a> PtxReport<'a> {
    /// `inputs` and `images` are what [`gpuport::ptx::analyze`] gave.
    pub fn new(
        inputs: &'a Inputs,
        images: &'a [gpuport::ptx::Report],
        catalog: &'static Catalog,
    ) -> Self {
        Self(Images {
            inputs,
            reports: images,
            catalog,
        })
    }
}

impl Sealed for PtxReport<'_> {}

impl Report for PtxReport<'_> {
    fn status(&self) -> Status {
        if self.0.has_syntax_errors() {
            Status::Error
        } else {
            self.0.inputs.status_for_description()
        }
    }

    fn notes(&self) -> Vec<Note> {
        let mut notes = self.0.inputs.notes();
        notes.extend(self.0.reports.iter().flat_map(text::syntax_errors));
        notes
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::Ptx::new(&self.0), self.0.inputs.errors())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, text_of};
    use gpuport::{Origin, Reader};

    /// The report on a kernel with this body, which starts on line 4.
    fn with_report(version: &str, body: &str, test: impl FnOnce(PtxReport<'_>)) {
        let source = format!(".version {version}\n.target sm_80\n.entry k() {{\n{body}\n}}");
        let mut bytes = source.as_bytes();
        let origin = Origin::Stream("k.ptx", &mut bytes);
        let (statement, images) = gpuport::ptx::analyze(&Reader::new(), origin).unwrap();
        test(PtxReport::new(
            &statement.into(),
            &images,
            Catalog::builtin(),
        ));
    }

    #[test]
    fn a_version_that_is_higher_than_needed_is_pointed_out() {
        with_report("8.0", "ret;", |report| {
            assert_contains(&text_of(&report), "declares 8.0 but needs only 7.0");
        });
    }

    #[test]
    fn a_syntax_error_is_shown_in_place_and_sets_the_status() {
        with_report("7.0", "mov.b32 a b;", |report| {
            assert_eq!(report.status(), Status::Error);
            let note = report.notes().pop().unwrap().to_string();
            assert_contains(&note, "error: k.ptx:4:11");
            assert_contains(&note, "mov.b32 a b;");
        });
    }
}
