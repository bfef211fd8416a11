//! What the checker finds, and how much of it is kept.

use foldhash::HashSet;
use gpuport_core::PtxFaultKind;

/// After this many errors, more would only cost time.
const MAX_ERRORS: usize = 100;
const MAX_OTHERS: usize = 10;
/// A name is as long as the text makes it, and goes into messages.
const MAX_QUOTED_CHARS: usize = 120;

/// Something that stops ptxas from compiling a module, or may stop it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    /// `Invalid` for an error, and `Unknown` for a doubt.
    pub(crate) kind: PtxFaultKind,
    /// Where the operand, name or statement starts.
    pub(crate) offset: usize,
    pub(crate) message: String,
}

impl Finding {
    pub(super) fn new(kind: PtxFaultKind, offset: usize, message: impl Into<String>) -> Self {
        Self {
            kind,
            offset,
            message: message.into(),
        }
    }

    #[cold]
    pub(super) fn error(offset: usize, message: impl Into<String>) -> Self {
        Self::new(PtxFaultKind::Invalid, offset, message)
    }

    #[cold]
    pub(super) fn undeclared(offset: usize, name: &str) -> Self {
        Self::error(offset, format!("{} is not declared", quoted(name)))
    }

    /// `what` is something that ptxas may or may not take.
    #[cold]
    pub(super) fn doubt(offset: usize, what: &str) -> Self {
        let message = format!("gpuport does not know whether ptxas takes {what}");
        Self::new(PtxFaultKind::Unknown, offset, message)
    }

    pub(crate) fn is_error(&self) -> bool {
        self.kind == PtxFaultKind::Invalid
    }
}

/// The outcome of one check. It ends at its first finding.
pub(super) type Checked<T = ()> = Result<T, Finding>;

/// An error at `offset`, unless the condition holds.
#[inline]
pub(super) fn require(holds: bool, offset: usize, message: &str) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(Finding::error(offset, message))
    }
}

/// Some source text in backquotes, shortened if it is long.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

#[derive(Default)]
pub(super) struct Findings {
    list: Vec<Finding>,
    errors: usize,
    /// One lost declaration would otherwise be reported at each use.
    messages: HashSet<String>,
    /// Set once nothing more is worth reporting.
    is_closed: bool,
}

impl Findings {
    #[cold]
    pub(super) fn add(&mut self, finding: Finding) {
        if self.is_closed {
            return;
        }
        if finding.is_error() {
            if !self.messages.insert(finding.message.clone()) {
                return;
            }
            self.errors += 1;
            self.is_closed = self.errors == MAX_ERRORS;
        } else {
            let alike = self.list.iter().filter(|each| each.kind == finding.kind);
            let bound = match finding.kind {
                // One such address makes the whole module a 32-bit one.
                PtxFaultKind::AddressSize => 1,
                _ => MAX_OTHERS,
            };
            if alike.count() == bound {
                return;
            }
        }
        self.list.push(finding);
    }

    #[inline]
    pub(super) fn note(&mut self, outcome: Checked) {
        if let Err(finding) = outcome {
            self.add(finding);
        }
    }

    /// Takes no more. After a statement that could not be read, any later finding may be its fault.
    pub(super) fn close(&mut self) {
        self.is_closed = true;
    }

    #[inline(always)]
    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// In the order of the text.
    pub(super) fn into_sorted(mut self) -> Vec<Finding> {
        self.list.sort_by_key(|finding| finding.offset);
        self.list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubts_do_not_crowd_out_errors() {
        let mut findings = Findings::default();
        for offset in 0..1000 {
            findings.add(Finding::doubt(offset, "this"));
        }
        for offset in 0..1000 {
            findings.add(Finding::error(offset, offset.to_string()));
        }
        assert_eq!(findings.into_sorted().len(), MAX_OTHERS + MAX_ERRORS);
    }
}
