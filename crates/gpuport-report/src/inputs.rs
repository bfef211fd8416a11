//! What came of reading several paths.

use crate::json::document::PathError;
use crate::note::Note;
use crate::status::Status;
use crate::text::numbers::counted;
use gpuport::{Error, File, Statement};

const GAPS_SHOWN: usize = 20;

/// What was read from one or more paths, and which of them could not be opened.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    statement: Statement,
    names: Vec<String>,
    /// The names of those that were read and have no GPU code.
    without_code: Vec<String>,
    errors: Vec<PathError>,
}

impl Inputs {
    /// No input yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds what came of reading the path `name`. An error makes a report's status an error too.
    pub fn add(&mut self, name: &str, result: Result<Statement, Error>) {
        self.names.push(name.to_owned());
        match result {
            Ok(statement) => {
                if statement.files().is_empty() && !statement.compiles_at_run_time() {
                    self.without_code.push(name.to_owned());
                }
                self.statement.append(statement);
            }
            Err(error) => self.errors.push(PathError {
                path: Some(name.to_owned()),
                message: error.to_string(),
            }),
        }
    }

    /// All that was read, as one statement.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// The paths as they were given or, if there was only a statement, those of its files.
    pub(crate) fn names(&self) -> Vec<&str> {
        if self.names.is_empty() {
            self.statement.files().iter().map(File::path).collect()
        } else {
            self.names.iter().map(String::as_str).collect()
        }
    }

    pub(crate) fn errors(&self) -> &[PathError] {
        &self.errors
    }

    /// Whether a path could not be opened and no other had GPU code, so there is nothing to say.
    pub fn has_only_errors(&self) -> bool {
        !self.errors.is_empty() && self.statement.files().is_empty()
    }

    /// The least status of a command that judges. What could not be read is part of its verdict.
    pub(crate) fn status_for_verdict(&self) -> Status {
        if self.errors.is_empty() {
            Status::Success
        } else {
            Status::Error
        }
    }

    /// The status of a command that only describes, and so needs to have read everything.
    pub(crate) fn status_for_description(&self) -> Status {
        if self.statement.has_gaps() {
            Status::Error
        } else {
            self.status_for_verdict()
        }
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        self.notes_about(|_| true)
    }

    /// As [`Self::notes`], with warnings only about the files that matter.
    pub(crate) fn notes_about(&self, matters: impl Fn(&File) -> bool) -> Vec<Note> {
        let mut notes: Vec<Note> = self.errors.iter().map(PathError::to_note).collect();
        // With one path, the result itself says that it has no GPU code.
        if self.names.len() > 1 {
            for name in &self.without_code {
                notes.push(Note::new(&format!("{name}: no GPU code")));
            }
        }
        notes.extend(self.gap_notes(matters));
        notes.extend(self.exclusion_notes());
        notes.extend(self.saved_notes());
        notes
    }

    /// Where a saved statement tells less than its input would.
    fn saved_notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        let provenance = self.statement.provenance();
        if let Some(saved) = provenance.iter().find(|each| each.is_outdated) {
            let table = match &saved.ptx_table {
                Some(release) => format!("the PTX rules of ptxas {release}"),
                None => "no support for CUDA".to_owned(),
            };
            notes.push(Note::new(&format!(
                "{} was read by gpuport {}, with {table}; \
                 save it again for the checks that have changed since",
                saved.input, saved.release
            )));
        }
        if let Some(saved) = provenance.iter().find(|each| each.are_kernels_missed) {
            notes.push(Note::warning(&format!(
                "the statement of {} has no kernels, so they are left out; \
                 make it with --deep to keep them",
                saved.input
            )));
        }
        notes
    }

    fn exclusion_notes(&self) -> Vec<Note> {
        let exclusions = self.statement.exclusions();
        let mut notes = Vec::new();
        if exclusions.skipped_paths() > 0 {
            let paths = counted(exclusions.skipped_paths(), "excluded path");
            notes.push(Note::new(&format!("did not read {paths}")));
        }
        for glob in exclusions.unmatched() {
            notes.push(Note::warning(&format!(
                "the exclude entry `{glob}` matches no path"
            )));
        }
        notes
    }

    fn gap_notes(&self, matters: impl Fn(&File) -> bool) -> Vec<Note> {
        let mut notes = Vec::new();
        let mut hidden: usize = 0;
        let damaged = self
            .statement
            .files()
            .iter()
            .filter(|file| !file.gaps().is_empty());
        for file in damaged.filter(|file| matters(file)) {
            for gap in file.gaps() {
                if notes.len() < GAPS_SHOWN {
                    notes.push(gap_note(file, gap));
                } else {
                    hidden += 1;
                }
            }
        }
        if hidden > 0 {
            let parts = counted(hidden, "more part");
            let message = format!("{parts} could not be read; list --json names them all");
            notes.push(Note::warning(&message));
        }
        notes
    }
}

fn gap_note(file: &File, gap: &Error) -> Note {
    let mut message = format!("{} could not be read in full: {gap}", file.path());
    if let Some(limit) = gap.limit() {
        message += &format!("; --{limit} raises the limit");
    }
    Note::warning(&message)
}

impl From<Statement> for Inputs {
    fn from(statement: Statement) -> Self {
        Self {
            statement,
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport::{ErrorKind, Limit, Limits};

    fn with_gaps(gaps: Vec<Error>) -> Inputs {
        Statement::new(vec![File::new("a.so", Vec::new(), gaps)], []).into()
    }

    fn cut_short() -> Error {
        Error::new(ErrorKind::Truncated, "it ends too soon")
    }

    #[test]
    fn a_path_that_cannot_be_opened_is_an_error() {
        let mut inputs = Inputs::new();
        inputs.add("a.so", Err(Error::new(ErrorKind::Io, "not found")));
        assert_eq!(inputs.status_for_verdict(), Status::Error);
        assert_eq!(inputs.notes(), [Note::error("a.so: not found")]);
    }

    #[test]
    fn a_gap_is_an_error_only_for_a_description() {
        let inputs = with_gaps(vec![cut_short()]);
        assert_eq!(inputs.status_for_verdict(), Status::Success);
        assert_eq!(inputs.status_for_description(), Status::Error);
    }

    #[test]
    fn an_empty_path_is_noted_only_among_others() {
        let mut inputs = Inputs::new();
        inputs.add("a.txt", Ok(Statement::default()));
        assert_eq!(inputs.notes(), []);
        inputs.add("b.txt", Ok(Statement::default()));
        assert_eq!(inputs.notes()[0], Note::new("a.txt: no GPU code"));
    }

    #[test]
    fn gaps_beyond_those_shown_are_counted() {
        let notes = with_gaps(vec![cut_short(); GAPS_SHOWN + 2]).notes();
        assert!(notes[GAPS_SHOWN].to_string().contains("2 more parts"));
    }

    #[test]
    fn a_limit_that_was_hit_is_named_by_its_flag() {
        let gap = Limits::default().check(Limit::Nesting, u64::MAX);
        let notes = with_gaps(vec![gap.unwrap_err()]).notes();
        assert!(notes[0].to_string().contains("--max-nesting"));
    }
}
