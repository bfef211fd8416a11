//! The form in which a [`Statement`] is saved. `docs/saved-statements.md` describes it.
//!
//! Each type here mirrors one of the model, so that the model can change and old files still open.
//! Versions, targets and named enums are saved as the text that JSON reports have for them.
//! Unknown fields are refused, because a fact that is skipped could turn a failure into "loads".
//! Whatever adds a field or a value must therefore raise the [version](version::FormatVersion).

mod file;
mod image;
mod kernel;
mod linkage;
mod module;
mod package;
mod requirement;
mod spirv;
mod statement;
mod values;
mod version;

use crate::model::statement::Statement;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use statement::SavedStatement;

impl Serialize for Statement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedStatement::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Statement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = SavedStatement::deserialize(deserializer)?;
        saved.restore().map_err(de::Error::custom)
    }
}
