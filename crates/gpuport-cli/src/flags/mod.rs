//! Groups of flags that commands share.
//!
//! The doc comments on fields are the text of `--help`. The structs have none, since clap would
//! take those as the description of each command that uses them.

pub(crate) mod environments;
pub(crate) mod filter;
pub(crate) mod global;
pub(crate) mod paths;
pub(crate) mod policy;
pub(crate) mod selective;
pub(crate) mod values;
pub(crate) mod wildcards;
