//! `save` as JSON.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Save {
    /// The file that was written.
    pub(super) output: String,
    /// Its length in bytes.
    pub(super) size: u64,
    /// How many files hold GPU code or could not be read in full.
    pub(super) files: usize,
    pub(super) modules: usize,
}
