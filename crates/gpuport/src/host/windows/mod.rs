//! Windows host binaries: PE images and COFF objects.

pub(super) mod coff;
mod dynamic;
mod machine;
pub(super) mod pe;
