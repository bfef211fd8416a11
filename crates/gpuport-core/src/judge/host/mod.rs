//! What host binaries need: functions of the driver, GPU libraries, and drivers for what they
//! compile at run time.
//!
//! `needs` works out once all that holds on any machine, with the help of `providers` and
//! `libraries`. `verdict` then judges each file on one machine, by the rules of `driver_imports`,
//! `compiler` and `compat`.

mod compat;
pub(crate) mod compiler;
mod driver_imports;
mod libraries;
pub(crate) mod needs;
mod own_hip;
mod providers;
#[cfg(test)]
mod tests;
pub(super) mod verdict;
