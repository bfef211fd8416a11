//! What ptxas takes, as `cargo xtask ptx-operands` and `cargo xtask ptx-unlisted` derived it.

pub(super) mod choices;
pub(super) mod rules;
pub(super) mod unlisted;
