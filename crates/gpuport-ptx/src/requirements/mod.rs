//! What a module needs of its `.version` and `.target`, and what stops it from compiling.
//!
//! The `survey` reads the statements once and counts each distinct `form` that they use. The
//! `table` says which headers allow a form, and the `analysis` puts the two together.

pub(crate) mod analysis;
mod faults;
pub(crate) mod feature;
mod footprint;
pub(crate) mod form;
pub(crate) mod lookup;
mod review;
mod scope;
mod shared;
mod survey;
pub(crate) mod table;
