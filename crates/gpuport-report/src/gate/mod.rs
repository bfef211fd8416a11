//! `gate`: whether a release keeps its promises.

mod analysis;
mod github;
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
use gpuport::gate::Gate;
use std::io::{self, Write};

/// What a [`Gate`] finds in the inputs. The gate passes if the status is [`Status::Success`].
#[derive(Debug)]
pub struct GateReport<'a>(Analysis<'a>);

impl<'a> GateReport<'a> {
    /// Runs the gate.
    pub fn new(inputs: &'a Inputs, gate: &'a Gate) -> Self {
        Self(Analysis::new(inputs, gate))
    }

    /// Writes the text, with each finding as an annotation for GitHub Actions.
    pub fn write_github(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        github::write(&self.0, &mut Printer::new(out, colour))
    }
}

impl Sealed for GateReport<'_> {}

impl Report for GateReport<'_> {
    fn status(&self) -> Status {
        self.0.status()
    }

    fn notes(&self) -> Vec<Note> {
        let mut notes = self.0.inputs.notes();
        for ignore in self.0.unused_ignores() {
            let message = format!("`{ignore}` is to be ignored, but matches no finding");
            notes.push(Note::warning(&message));
        }
        notes
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.0, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::GateResult::new(&self.0), self.0.inputs.errors())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, corpus, cubin, json_of, library, text_of, written};

    fn promising(targets: &str) -> Gate {
        let mut gate = Gate::default();
        gate.arch = targets.parse().unwrap();
        gate
    }

    #[test]
    fn a_broken_promise_fails() {
        let inputs = library(vec![vec![cubin("sm_80")]]);
        let status = GateReport::new(&inputs, &promising("9.0")).status();
        assert_eq!(status, Status::Failure);
    }

    #[test]
    fn a_promise_that_cannot_be_checked_is_unknown() {
        let status = GateReport::new(&Inputs::new(), &promising("9.0")).status();
        assert_eq!(status, Status::Unknown);
    }

    #[test]
    fn an_ignored_finding_is_counted_and_passes() {
        let inputs = library(vec![vec![cubin("sm_80")]]);
        let mut gate = promising("9.0");
        gate.ignore.push("missing-target".parse().unwrap());
        let text = text_of(&GateReport::new(&inputs, &gate));
        assert_contains(&text, "passes: 1 module, 0 findings, 1 ignored");
    }

    #[test]
    fn it_does_not_pass_while_a_path_cannot_be_opened() {
        let inputs = corpus(&["field/lz4.fatbin", "missing"]);
        let json = json_of(&GateReport::new(&inputs, &promising("7.0")));
        assert_eq!(json["findings"], serde_json::json!([]));
        assert_eq!(json["passed"], false);
    }

    #[test]
    fn an_annotation_is_one_line_about_the_file_on_disk() {
        let inputs = corpus(&["archives/k.deb"]);
        let gate = promising("12.0");
        let report = GateReport::new(&inputs, &gate);
        let text = written(|out| report.write_github(out, Colour::Off));
        let line = text.lines().next().unwrap();
        assert_contains(line, "archives/k.deb,title=gpuport missing-target::");
        assert_contains(line, "%0Amodule");
    }
}
