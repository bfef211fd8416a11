//! Compares ROCm verdicts with comgr, the library that chooses code for HIP. It needs no GPU.

mod bundles;
pub(crate) mod check;
pub(crate) mod comgr;
