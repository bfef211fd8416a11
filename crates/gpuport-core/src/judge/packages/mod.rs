//! The judge of packages: which failures of modules matter.
//!
//! What a driver does with a module is a fact. Whether a program ever asks for that module is an
//! inference about host code, which is not read. Every real stack holds modules that fail on any
//! given GPU by design, so the inferences here decide whether a package is `ready`. They change no
//! module's verdict, and each names its basis.
//!
//! `layout` sorts the files into packages once. Then, for each environment, `package` takes a
//! package's files apart into libraries and families, `structure` decides which modules of each
//! are meant for other GPUs, `host_files` whose host needs count, and `ledger` gathers the
//! problems and what was left out.

pub(crate) mod assessment;
pub(crate) mod findings;
mod host_files;
mod inference;
pub(crate) mod judge;
mod layout;
mod ledger;
mod library;
mod member;
mod package;
mod path_words;
pub(crate) mod policy;
mod reach;
mod sets;
pub(crate) mod status;
mod structure;
#[cfg(test)]
mod tests;
mod unused;
