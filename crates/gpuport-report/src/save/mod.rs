//! `save`: what went into a saved statement.

pub(crate) mod json;

use crate::inputs::Inputs;
use crate::json::document;
use crate::note::Note;
use crate::report::{Report, Sealed};
use crate::status::Status;
use crate::text::numbers::{bytes, counted};
use crate::text::printer::Printer;
use crate::text::style::{Colour, Style};
use json::Save;
use std::io::{self, Write};
use std::path::Path;

/// What a saved statement holds, and where it was written.
#[derive(Debug)]
pub struct SaveReport<'a> {
    inputs: &'a Inputs,
    summary: Save,
}

impl<'a> SaveReport<'a> {
    /// The statement of `inputs` took `size` bytes at `output`.
    pub fn new(inputs: &'a Inputs, output: &Path, size: u64) -> Self {
        let statement = inputs.statement();
        let summary = Save {
            output: output.to_string_lossy().into(),
            size,
            files: statement.files().len(),
            modules: statement.modules().count(),
        };
        Self { inputs, summary }
    }
}

impl Sealed for SaveReport<'_> {}

impl Report for SaveReport<'_> {
    fn status(&self) -> Status {
        self.inputs.status_for_description()
    }

    fn notes(&self) -> Vec<Note> {
        self.inputs.notes()
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        let summary = &self.summary;
        let contents = match summary.files {
            0 => "a statement with no GPU code".to_owned(),
            files => {
                let modules = counted(summary.modules, "module");
                format!("the statement of {modules} in {}", counted(files, "file"))
            }
        };
        let size = bytes(summary.size);
        let line = format!("saved {contents} to {} ({size})", summary.output);
        Printer::new(out, colour).line(Style::Plain, &line)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, &self.summary, self.inputs.errors())
    }
}
