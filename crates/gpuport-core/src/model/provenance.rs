//! What read an input, and how thoroughly.

/// How one input was read. It matters once the statement is saved, since a later release may judge
/// it, or a command that wants more than was read.
///
/// **Not part of the public API:** it may change in any release.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provenance {
    /// The path as it was given.
    pub input: String,
    /// The version of gpuport that read it.
    pub release: String,
    /// The release of ptxas whose table of instructions its PTX was compared with.
    pub ptx_table: Option<String>,
    /// Whether every image was read whole, and its kernels were kept.
    pub is_deep: bool,
    /// Whether it was opened from a saved statement, by another release or with another table.
    pub is_outdated: bool,
    /// Whether it was opened from a saved statement that has no kernels, by a caller who wants them.
    pub are_kernels_missed: bool,
}
