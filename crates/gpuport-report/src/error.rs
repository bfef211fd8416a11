//! The report of a command that could not run.

use crate::json::document::{self, PathError};
use crate::note::Note;
use crate::report::{Report, Sealed};
use crate::status::Status;
use crate::text::excerpt::Excerpt;
use crate::text::style::Colour;
use gpuport::Error;
use std::io::{self, Write};

/// Why a command could not run: a wrong value, say, or settings that cannot be read.
///
/// Its message is its one [note](Report::notes), and its text is empty.
#[derive(Clone, Debug)]
pub struct ErrorReport {
    message: String,
    note: Note,
}

impl ErrorReport {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        let note = Note::error(&message);
        Self { message, note }
    }

    /// An error in `text`, which is called `name`. If it has an offset, that place is shown.
    pub fn in_text(name: &str, text: &str, error: &Error) -> Self {
        let Some(offset) = error.offset() else {
            return Self::new(format!("{name}: {error}"));
        };
        let excerpt = Excerpt::at_offset(name, text, offset as usize, error.message());
        Self {
            message: excerpt.to_string(),
            note: Note::error_in(&excerpt),
        }
    }
}

impl From<Error> for ErrorReport {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

impl Sealed for ErrorReport {}

impl Report for ErrorReport {
    fn status(&self) -> Status {
        Status::Error
    }

    fn notes(&self) -> Vec<Note> {
        vec![self.note.clone()]
    }

    fn write_text(&self, _out: &mut dyn Write, _colour: Colour) -> io::Result<()> {
        Ok(())
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let error = PathError {
            path: None,
            message: self.message.trim().to_owned(),
        };
        document::write(out, (), &[error])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::json_of;
    use gpuport::ErrorKind;
    use serde_json::json;

    #[test]
    fn its_document_has_only_the_error() {
        let errors = json!([{ "path": null, "message": "no" }]);
        let expected = json!({ "schema": 1, "errors": errors });
        assert_eq!(json_of(&ErrorReport::new("no\n")), expected);
    }

    #[test]
    fn an_offset_is_shown_as_line_and_column() {
        let error = Error::new(ErrorKind::Syntax, "no").at(4);
        let notes = ErrorReport::in_text("f", "ab\ncd", &error).notes();
        assert!(notes[0].to_string().starts_with("error: f:2:2: no\n"));
    }
}
