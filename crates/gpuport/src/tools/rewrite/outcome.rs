//! What pruning or repairing did, or would do.

use gpuport_core::{Environment, Gpu, PackageStatus, PtxVersion, ReasonCode};
use std::path::PathBuf;

/// What pruning or repairing did. After a dry run or a refusal, it is what would have been done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rewritten {
    /// Where the output is. `None` after a dry run or a refusal, and for bytes in memory.
    pub output: Option<PathBuf>,
    /// The length of the input, or of all files in it.
    pub size_before: u64,
    /// The same for the output. A program or a library keeps its length, so this does not count
    /// the zeros that take the place of its removed code.
    pub size_after: u64,
    /// The files and archive members that changed, by path.
    pub files: Vec<ChangedFile>,
    /// The files that should have changed, and that lie in an archive or behind a link which is
    /// copied as it is.
    pub skipped: Vec<String>,
    /// The status in each environment that was named.
    pub statuses: Vec<StatusChange>,
    /// The GPUs of the catalog that can run less of the output than of the input.
    pub lost: Vec<Gpu>,
    /// Whether that is also true of the GPUs that NVIDIA has yet to make.
    pub loses_later_gpus: bool,
    /// Why nothing was written.
    pub refusals: Vec<Refusal>,
    /// The modules that could not be repaired. They lead to a refusal only if they matter.
    pub obstacles: Vec<Obstacle>,
}

impl Rewritten {
    /// Whether the output would not have been what was asked for, and so was not written.
    pub fn is_refused(&self) -> bool {
        !self.refusals.is_empty()
    }
}

/// A file or an archive member whose GPU code changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedFile {
    /// Its path in the input.
    pub path: String,
    /// How many of its modules changed.
    pub modules: usize,
    /// How many images it had.
    pub images_before: usize,
    /// How many it has now.
    pub images_after: usize,
    /// How many bytes its modules took.
    pub code_size_before: u64,
    /// How many they take now.
    pub code_size_after: u64,
    /// The images that were repaired.
    pub repairs: Vec<RepairedImage>,
}

/// An image that is now stored or declared in another way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepairedImage {
    /// The offset of its module.
    pub offset: u64,
    /// Its index among the module's images.
    pub image: usize,
    /// Set if its `.version` was lowered.
    pub lowering: Option<Lowering>,
    /// Whether it went from zstd to LZ4.
    pub is_recompressed: bool,
    /// Whether it was taken out of a `--concat` group.
    pub is_ungrouped: bool,
}

/// A change of PTX's `.version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Lowering {
    /// What it declared.
    pub from: PtxVersion,
    /// What its text needs.
    pub to: PtxVersion,
}

/// How the input and the output fare in one environment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatusChange {
    /// The GPU and its driver.
    pub environment: Environment,
    /// The status of the input.
    pub before: PackageStatus,
    /// The status of the output.
    pub after: PackageStatus,
}

/// One reason why the output was not written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The GPU and the driver that it is about.
    pub environment: Environment,
    /// The problem that remains. `None` if the output would be worse than the input.
    pub code: Option<ReasonCode>,
    /// The reason in words.
    pub message: String,
    /// The files that have the problem.
    pub files: Vec<String>,
}

/// Why one module could not be repaired.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The file that holds it.
    pub path: String,
    /// Its offset.
    pub offset: u64,
    /// The reason in words.
    pub message: String,
    /// If it did not fit in its place, about how many bytes are lacking.
    pub missing_room: Option<u64>,
}
