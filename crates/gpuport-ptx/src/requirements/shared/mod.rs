//! The static shared memory of each kernel.
//!
//! A kernel has its own variables, the module-scope ones that it names, and all those of the
//! functions that it names, transitively. The `tracker` follows the survey and builds a `graph` of
//! what names what. At the end, `layout` places what each kernel reaches as ptxas does.

mod graph;
mod layout;
pub(super) mod tracker;

pub(super) use graph::Node;
