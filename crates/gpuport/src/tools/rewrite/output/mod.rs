//! Writing an output so that it appears whole or not at all.

pub(super) mod destination;
pub(super) mod quiet;
pub(super) mod sparse;
pub(super) mod staging;
