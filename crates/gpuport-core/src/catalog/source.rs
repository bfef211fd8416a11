//! Where a fact comes from, and how far to trust it.

use super::table::Row;
use crate::error::Error;
use foldhash::{HashMap, HashMapExt};

named_enum! {
    /// How a fact is known.
    Evidence {
        /// Seen in a run of the vendor's driver or tools.
        Measured = "measured",
        /// Stated by the vendor.
        Documented = "documented",
        /// Worked out from other facts, or second-hand.
        Inferred = "inferred",
    }
}

/// Where a fact comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    evidence: Evidence,
    name: &'static str,
}

impl Source {
    /// How the fact is known.
    pub fn evidence(self) -> Evidence {
        self.evidence
    }

    /// The document or measurement.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// The sources that rows may name, by their ids.
pub(super) struct Sources(HashMap<&'static str, Source>);

impl Sources {
    pub(super) fn from_rows(rows: &[Row]) -> Result<Self, Error> {
        let mut sources = HashMap::with_capacity(rows.len());
        for row in rows {
            let source = Source {
                evidence: row.required("evidence")?,
                name: row.text("name")?,
            };
            sources.insert(row.text("id")?, source);
        }
        Ok(Self(sources))
    }

    /// The source that the row names in its column `source`.
    pub(super) fn of(&self, row: &Row) -> Result<Source, Error> {
        row.required_with("source", |id| self.find(id))
    }

    /// The source that the row names in another column, for one of its facts.
    pub(super) fn in_column(&self, row: &Row, column: &str) -> Result<Option<Source>, Error> {
        row.optional_with(column, |id| self.find(id))
    }

    pub(super) fn find(&self, id: &str) -> Result<Source, Error> {
        let source = self.0.get(id).copied();
        source.ok_or_else(|| Error::invalid_value(id, "the id of a source"))
    }
}
