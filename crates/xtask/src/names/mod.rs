//! The table of product names: made from the vendors' tables, and compared with them.

pub(crate) mod check;
mod listings;
mod pci_ids;
pub(crate) mod sources;
pub(crate) mod table;
