//! Analysing every PTX image of an input in full, whether bare or embedded.

use crate::origin::Origin;
use crate::read::visitor::{Payload, Visitor};
use crate::reader::Reader;
use gpuport_core::{Error, Image, ImageKind, Limits, Requirement, Statement};
use gpuport_ptx::Source;
use std::sync::{Mutex, PoisonError};

pub use gpuport_ptx::{Analysis, Feature, Header};

/// How many characters are kept on each side of an error. Generated PTX has lines of megabytes.
const EXCERPT_LENGTH: usize = 80;

/// An error in PTX: a statement that could not be parsed, or a wrong name or type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyntaxError {
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// What was wrong.
    pub message: String,
    /// The source line before the error, and from it on; both shortened if long.
    pub excerpt: (String, String),
}

/// One PTX image, read in full.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The file or member that holds it.
    pub path: String,
    /// The offset of its module.
    pub offset: u64,
    /// Its index among the module's images.
    pub image: usize,
    /// What it holds and needs.
    pub analysis: Analysis,
    /// The syntax and semantic errors of the analysis, with their lines and columns.
    pub errors: Vec<SyntaxError>,
}

/// Reads an input, and analyses each PTX image in it.
///
/// The reports are ordered by path, offset and index.
pub fn analyze(reader: &Reader, origin: Origin<'_>) -> Result<(Statement, Vec<Report>), Error> {
    let analyzer = Analyzer {
        limits: reader.limits(),
        jobs: reader.jobs(),
        reports: Mutex::default(),
    };
    let statement = origin.read(reader, Some(&analyzer))?;
    Ok((statement, analyzer.finish()))
}

/// Analyses PTX images as the reader comes upon them.
struct Analyzer {
    limits: Limits,
    jobs: usize,
    /// In the order in which the reader's threads finished them.
    reports: Mutex<Vec<Report>>,
}

impl Analyzer {
    fn finish(self) -> Vec<Report> {
        let reports = self.reports.into_inner();
        let mut reports = reports.unwrap_or_else(PoisonError::into_inner);
        reports.sort_by(|a, b| (&a.path, a.offset, a.image).cmp(&(&b.path, b.offset, b.image)));
        reports
    }
}

impl Visitor for Analyzer {
    fn wants(&self, image: &Image) -> bool {
        // A PTX file with a bad header is an image of no known kind, and its errors matter most.
        image.kind() == ImageKind::Ptx || *image.requirement() == Requirement::Unknown(None)
    }

    fn visit(&self, payload: Payload<'_>) {
        let source = Source::new(payload.bytes)
            .with_limits(self.limits)
            .with_jobs(self.jobs);
        if payload.image.kind() != ImageKind::Ptx && !source.looks_like_ptx() {
            return;
        }

        let report = Report::new(&payload, &source);
        self.reports
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(report);
    }
}

impl Report {
    fn new(payload: &Payload<'_>, source: &Source<'_>) -> Self {
        let analysis = source.analyze();
        // Checking ends at the first syntax error, so this is the order of the text.
        let errors = analysis.semantic_errors().iter().chain(analysis.errors());
        let errors = errors
            .map(|error| SyntaxError::new(error, source))
            .collect();
        Self {
            path: payload.path.to_owned(),
            offset: payload.module_offset,
            image: payload.index,
            analysis,
            errors,
        }
    }
}

impl SyntaxError {
    fn new(error: &Error, source: &Source<'_>) -> Self {
        let place = source.locate(error.offset().unwrap_or(0) as usize);
        Self {
            line: place.line,
            column: place.column,
            message: error.message().to_owned(),
            excerpt: excerpt(place.text, place.column),
        }
    }
}

/// The text just before a column of a line, and the text from that column on.
fn excerpt(line: &str, column: usize) -> (String, String) {
    let position = column - 1;
    let start = position.saturating_sub(EXCERPT_LENGTH);

    let mut characters = line.chars().skip(start);
    let before = characters.by_ref().take(position - start).collect();
    let after = characters.take(EXCERPT_LENGTH).collect();
    (before, after)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reports(text: &str) -> Vec<Report> {
        let mut stream = text.as_bytes();
        let origin = Origin::Stream("k.ptx", &mut stream);
        let (_, reports) = analyze(&Reader::new(), origin).unwrap();
        reports
    }

    #[test]
    fn each_embedded_image_has_a_report_at_its_offset() {
        let image = "\0.version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n\0";
        let reports = reports(&image.repeat(2));
        let offsets: Vec<u64> = reports.iter().map(|report| report.offset).collect();
        assert_eq!(offsets, [1, 1 + image.len() as u64]);
    }

    #[test]
    fn an_error_has_its_line_column_and_surroundings() {
        let reports = reports(".version 8.0\n.target sm_80\n.entry k() {\nmov.b32 a b;\n}\n");
        let error = &reports[0].errors[0];
        assert_eq!(error.line, 4);
        assert_eq!(error.column, 11);
        assert_eq!(error.excerpt, ("mov.b32 a ".into(), "b;".into()));
    }

    #[test]
    fn a_file_with_a_bad_header_is_reported() {
        let reports = reports(".version 8.0\n.target pentium\n.entry k() { ret; }\n");
        assert_eq!(reports.len(), 1);
        assert!(!reports[0].errors.is_empty());
    }

    #[test]
    fn a_long_line_is_shortened_on_both_sides_by_characters() {
        let line = "\u{b5}".repeat(1000) + &"x".repeat(1000);
        let (before, after) = excerpt(&line, 1001);
        assert_eq!(before, "\u{b5}".repeat(EXCERPT_LENGTH));
        assert_eq!(after, "x".repeat(EXCERPT_LENGTH));
    }
}
