//! Windows host binaries: PE images and COFF objects.

pub(super) mod coff;
mod machine;
pub(super) mod pe;
