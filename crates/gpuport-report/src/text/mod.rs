//! What the commands' texts share: colour, tables, escaping, and the wording of common things.

pub(crate) mod code;
pub(crate) mod escape;
pub(crate) mod excerpt;
pub(crate) mod hardware;
pub(crate) mod host;
pub(crate) mod lists;
pub(crate) mod numbers;
pub(crate) mod printer;
pub(crate) mod remarks;
pub(crate) mod stubs;
pub(crate) mod style;
pub(crate) mod table;
