//! Facts that several commands work out from statements and verdicts. There is no wording here.

pub(crate) mod host;
pub(crate) mod image_version;
pub(crate) mod loading;
pub(crate) mod unchecked;
