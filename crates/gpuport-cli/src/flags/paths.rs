//! The paths to read.

use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Paths {
    /// Files, archives or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
}
