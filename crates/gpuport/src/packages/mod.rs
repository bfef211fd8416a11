//! Which package each file belongs to, from the metadata that lies beside it.

pub(crate) mod attach;
#[cfg(feature = "archives")]
mod conda;
mod debian;
mod description;
mod fields;
pub(crate) mod installed;
pub(crate) mod manifest;
mod owners;
pub(crate) mod places;
mod wheel;
