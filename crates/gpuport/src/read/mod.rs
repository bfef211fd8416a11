//! From an input to what was found in it.
//!
//! [`dispatch`] is the top of the stack and its only recursion. The other modules are the leaves
//! that archives and the scanner share.

pub(crate) mod budget;
pub(crate) mod context;
pub(crate) mod dispatch;
pub(crate) mod exclude;
#[cfg(test)]
pub(crate) mod fixture;
pub(crate) mod found;
pub(crate) mod interrupt;
#[cfg(feature = "archives")]
pub(crate) mod json;
pub(crate) mod memory;
pub(crate) mod options;
pub(crate) mod progress;
pub(crate) mod visitor;
pub(crate) mod work;
pub(crate) mod workers;
