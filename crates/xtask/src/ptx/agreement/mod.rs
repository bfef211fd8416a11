//! Whether gpuport and ptxas agree on whole modules.
//!
//! A `case` is a module and a GPU. `answers` has what ptxas says of it, `verdict` what gpuport
//! says, and `tally` counts and reports the differences.

pub(super) mod answers;
pub(super) mod case;
pub(super) mod tally;
pub(super) mod verdict;
