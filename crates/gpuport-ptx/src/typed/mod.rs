//! The values that the tree's words and numbers stand for.
//!
//! The tree holds text as it was written, so that it can keep what it does not know. These are
//! worked out from that text on demand, and are `None` for anything unknown.

pub(crate) mod constant;
mod declaration;
pub(crate) mod directive;
pub(crate) mod keywords;
