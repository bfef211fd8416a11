//! What all steps of reading share.

pub(crate) mod budget;
pub(crate) mod found;
pub(crate) mod visitor;
pub(crate) mod workers;
