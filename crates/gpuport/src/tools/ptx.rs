//! PTX modules in depth, bare or embedded.

use crate::read::visitor::{Payload, Visitor};
use crate::{Error, Image, ImageKind, Limits, Origin, Reader, Requirement, Statement};
use std::sync::{Mutex, PoisonError};

pub use gpuport_ptx::{Analysis, Feature, Header};

/// How much of a line is kept on each side of an error. Generated PTX has lines of megabytes.
const EXCERPT: usize = 80;

/// A statement that could not be parsed.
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
    /// The errors of the analysis, placed in the text.
    pub errors: Vec<SyntaxError>,
}

struct Collector(Mutex<Vec<Report>>, Limits);

impl Visitor for Collector {
    fn wants(&self, image: &Image) -> bool {
        // Bare PTX with a bad header has no kind.
        image.kind() == ImageKind::Ptx || *image.requirement() == Requirement::Unknown(None)
    }

    fn visit(&self, payload: Payload<'_>) {
        let source = gpuport_ptx::Source::new(payload.bytes).with_limits(self.1);
        if payload.image.kind() != ImageKind::Ptx && !source.looks_like_ptx() {
            return;
        }
        let analysis = source.analyze();
        let errors = analysis.errors().iter().map(|error| {
            let place = source.locate(error.offset().unwrap_or(0) as usize);
            let hidden = (place.column - 1).saturating_sub(EXCERPT);
            let mut shown = place.text.chars().skip(hidden);
            let excerpt = (
                shown.by_ref().take(place.column - 1 - hidden).collect(),
                shown.take(EXCERPT).collect(),
            );
            SyntaxError {
                line: place.line,
                column: place.column,
                message: error.message().into(),
                excerpt,
            }
        });
        let (path, errors) = (payload.path.into(), errors.collect());
        let report = Report {
            path,
            offset: payload.module_offset,
            image: payload.index,
            analysis,
            errors,
        };
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(report);
    }
}

/// Reads an input, and analyses each PTX image in it. The reports are in the order of the statement.
pub fn analyze(reader: &Reader, origin: Origin<'_>) -> Result<(Statement, Vec<Report>), Error> {
    let collector = Collector(Mutex::default(), reader.limits);
    let statement = origin.read(reader, Some(&collector))?;
    let mut reports = collector
        .0
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    reports.sort_by(|a, b| (&a.path, a.offset, a.image).cmp(&(&b.path, b.offset, b.image)));
    Ok((statement, reports))
}
