//! Turns syntax errors and the checker's findings into faults, which are certain or are doubts.

use crate::check::certainty::is_certain;
use crate::check::findings::Finding;
use crate::text::Text;
use gpuport_core::{Error, ErrorKind, PtxFault, PtxFaultKind, PtxVersion};

/// A verdict needs the first few errors, and `ptx` shows the rest.
const MAX_FAULTS_OF_A_KIND: usize = 3;
/// A module with no `.version` is refused whatever else it has.
const ANY_KNOWN_VERSION: PtxVersion = PtxVersion::new(8, 0);

#[derive(Default)]
pub(super) struct Review {
    /// The checker's errors that are certain.
    pub(super) errors: Vec<Error>,
    faults: Vec<PtxFault>,
}

impl Review {
    pub(super) fn of(
        text: &Text<'_>,
        version: Option<PtxVersion>,
        syntax_errors: &[Error],
        findings: Vec<Finding>,
    ) -> Self {
        let version = version.unwrap_or(ANY_KNOWN_VERSION);
        let is_certain = |offset| is_certain(text.as_str(), offset, version);
        let mut review = Self::default();

        for finding in findings {
            let Finding { offset, .. } = finding;
            let mut kind = finding.kind;
            if finding.is_error() && is_certain(offset) {
                let error = Error::new(ErrorKind::Syntax, &finding.message);
                review.errors.push(error.placed_at(offset as u64));
            } else if finding.is_error() {
                kind = PtxFaultKind::Unknown;
            }
            review.add(kind, word_at(text, offset), text, offset, &finding.message);
        }

        // Later syntax errors may only follow from the first.
        if let Some(error) = syntax_errors.first() {
            let offset = error.offset().unwrap_or(0) as usize;
            // The other kinds say that reading stopped, and not that the text is wrong.
            let is_wrong = matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Truncated);
            let kind = if is_wrong && is_certain(offset) {
                PtxFaultKind::Invalid
            } else {
                PtxFaultKind::Unknown
            };
            review.add(kind, "syntax", text, offset, error.message());
        }
        review
    }

    /// Notes a second `.version`, or another `.target`. The table speaks of only one.
    pub(super) fn add_second_header(&mut self, text: &Text<'_>, offset: usize) {
        self.errors
            .retain(|error| error.offset() != Some(offset as u64));
        let message = "gpuport does not know which of two headers applies";
        self.add(PtxFaultKind::Unknown, "syntax", text, offset, message);
    }

    fn add(
        &mut self,
        kind: PtxFaultKind,
        subject: &str,
        text: &Text<'_>,
        offset: usize,
        message: &str,
    ) {
        let alike = self.faults.iter().filter(|fault| fault.kind == kind);
        if alike.count() < MAX_FAULTS_OF_A_KIND {
            let place = text.locate(offset);
            let message = format!("line {}, column {}: {message}", place.line, place.column);
            self.faults.push(PtxFault::new(kind, subject, message));
        }
    }

    /// The survey's faults, and those of the review that say more.
    pub(super) fn faults_with(&self, mut faults: Vec<PtxFault>) -> Vec<PtxFault> {
        for fault in &self.faults {
            let is_same =
                |known: &PtxFault| known.kind == fault.kind && known.subject == fault.subject;
            if fault.kind == PtxFaultKind::Invalid || !faults.iter().any(is_same) {
                faults.push(fault.clone());
            }
        }
        faults
    }
}

/// The name, mnemonic or number at `offset`, as the subject of a fault.
fn word_at<'t>(text: &'t Text<'_>, offset: usize) -> &'t str {
    const LONGEST: usize = 200;
    let rest = text.as_str().get(offset..).unwrap_or_default();
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$%.:".contains(byte);
    let length = rest.bytes().take(LONGEST).take_while(is_in_word).count();
    rest[..length].trim_end_matches(':')
}
