//! What surrounds the body of every document.

use crate::note::Note;
use crate::text::escape;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, Write};

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Document<'a, Body> {
    /// The version of this format.
    schema: u32,
    #[serde(flatten)]
    body: Body,
    /// What made the exit status 2. After bad usage this is the only other field.
    errors: &'a [PathError],
}

/// A path that could not be opened or written or, with no path, bad usage.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct PathError {
    pub(crate) path: Option<String>,
    pub(crate) message: String,
}

impl PathError {
    pub(crate) fn to_note(&self) -> Note {
        match &self.path {
            Some(path) => Note::error(&format!("{path}: {}", self.message)),
            None => Note::error(&self.message),
        }
    }
}

/// Writes a document as one line.
pub(crate) fn write(
    out: &mut dyn Write,
    body: impl Serialize,
    errors: &[PathError],
) -> io::Result<()> {
    let document = Document {
        schema: SCHEMA_VERSION,
        body,
        errors,
    };
    // A document can be millions of tokens. With a buffer of its own, each is a copy that is
    // inlined, and not a call through `dyn Write`.
    let mut buffered = io::BufWriter::with_capacity(64 << 10, out);
    document.serialize(&mut Serializer::with_formatter(&mut buffered, ForLogs))?;
    writeln!(buffered)?;
    buffered.flush()
}

/// JSON is printed to terminals and CI logs too. This writes what those would act on as escapes,
/// which leaves its meaning as it is.
struct ForLogs;

impl Formatter for ForLogs {
    fn write_string_fragment<W>(&mut self, out: &mut W, text: &str) -> io::Result<()>
    where
        W: ?Sized + Write,
    {
        if escape::is_plain(text) {
            return out.write_all(text.as_bytes());
        }
        for character in text.chars() {
            if character == '#' || escape::is_control(character) {
                write!(out, r"\u{:04x}", u32::from(character))?;
            } else {
                write!(out, "{character}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn commands_and_direction_marks_are_escaped_and_read_back_the_same() {
        let name = "é ##vso[task] \u{202e}\u{9b}";
        let mut out = Vec::new();
        write(&mut out, json!({ "name": name }), &[]).unwrap();

        let text = String::from_utf8(out).unwrap();
        assert!(
            text.contains(r"é \u0023\u0023vso[task] \u202e\u009b"),
            "{text}"
        );
        assert_eq!(text.parse::<Value>().unwrap()["name"], name);
    }
}
