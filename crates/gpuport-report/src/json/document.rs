//! What surrounds the body of every document.

use crate::note::Note;
use schemars::JsonSchema;
use serde::Serialize;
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
    serde_json::to_writer(&mut buffered, &document)?;
    writeln!(buffered)?;
    buffered.flush()
}
