//! What every report can do.

use crate::note::Note;
use crate::status::Status;
use crate::text::style::Colour;
use std::io::{self, Write};

/// The result of one command. Only this crate implements it.
pub trait Report: Sealed {
    /// How the command ended.
    fn status(&self) -> Status;

    /// What the user should see beside the result, in whichever format that is written: what could
    /// not be read, and what was skipped. The program prints these on standard error.
    fn notes(&self) -> Vec<Note>;

    /// Writes the result for people.
    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()>;

    /// Writes the result as one line of JSON.
    fn write_json(&self, out: &mut dyn Write) -> io::Result<()>;
}

/// Other crates cannot name this trait, so [`Report`] can gain methods.
pub trait Sealed {}
