//! Container images as they run: a file that a later layer replaces or deletes is not reported.
//!
//! A stream may bring its manifest last, so layers are read like any other archive, and applied
//! once the input has ended.
//!
//! 1. While reading, each tar leaves a [`layer`] and each manifest a [`document`].
//! 2. [`stacks`] follows the documents to the layers of each image.
//! 3. [`overlay`] works out which of the files that were found each image keeps.

pub(crate) mod document;
pub(crate) mod layer;
pub(crate) mod overlay;
pub(crate) mod placement;
mod stacks;
