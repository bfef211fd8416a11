//! The user's say in which failures matter.

/// Which inferences a [`PackageJudge`](crate::PackageJudge) may draw.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(super) is_strict: bool,
    pub(super) optional: Vec<String>,
}

impl Policy {
    /// Infers from structure and from the catalog, and takes no part as optional.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws no inference at all, so that every module and every gap counts.
    #[must_use]
    pub fn with_strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Names parts that are not needed. Each entry is a package's name or a glob (`*`, `?`) on
    /// such names, on a file's name or on the end of its path.
    #[must_use]
    pub fn with_optional(mut self, entries: &[String]) -> Self {
        self.optional.extend_from_slice(entries);
        self
    }

    /// Whether no inference is drawn.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }
}
