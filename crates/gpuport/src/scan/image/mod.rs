//! Reading one image, whatever container holds it.
//!
//! An image starts as a *label*: what its container says of it. Each is then [outlined](outline),
//! which is cheap. Some [need](need) more, and a [job](job) then reads them whole.

#[cfg(feature = "cuda")]
pub(super) mod cuda;
pub(super) mod job;
pub(super) mod need;
pub(super) mod outline;
pub(super) mod reading;
pub(super) mod stored;
mod whole;
