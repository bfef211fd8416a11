//! The settings that say which machines matter, and which parts of an input do not.

use std::path::PathBuf;
use std::time::Duration;

/// What a settings file says to the commands that judge packages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// See [`Policy::with_optional`](crate::Policy::with_optional).
    pub optional: Vec<String>,
    /// Globs of paths not to read.
    pub exclude: Vec<String>,
    /// The fleet files to check on, when no GPU or device is named.
    pub fleet_files: Vec<PathBuf>,
    /// The longest that a machine may take to compile all PTX. The gate has the same setting.
    pub max_jit: Option<Duration>,
}
