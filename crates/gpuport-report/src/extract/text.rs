//! `extract` for people.

use crate::extract::analysis::Analysis;
use crate::note::Note;
use crate::text::numbers::{bytes, counted};
use crate::text::printer::Printer;
use crate::text::style::Style;
use std::io;

const FAILURES_SHOWN: usize = 10;

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let count = counted(analysis.written.len(), "image");
    let size = bytes(analysis.written.iter().map(|written| written.size).sum());
    let folder = analysis.folder.display();
    out.line(Style::Plain, &format!("wrote {count}, {size}, to {folder}"))
}

/// What was not written.
pub(super) fn notes(analysis: &Analysis<'_>) -> Vec<Note> {
    let mut notes = Vec::new();
    if analysis.left_out > 0 {
        let count = counted(analysis.left_out, "image");
        let message = format!("left out {count} with obfuscated or unreadable contents");
        notes.push(Note::new(&message));
    }

    let failures = &analysis.failures;
    for failure in failures.iter().take(FAILURES_SHOWN) {
        notes.push(failure.to_note());
    }
    if failures.len() > FAILURES_SHOWN {
        let more = counted(failures.len() - FAILURES_SHOWN, "more image");
        notes.push(Note::error(&format!("{more} could not be written")));
    }
    notes
}
