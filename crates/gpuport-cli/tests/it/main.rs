//! The program, run as a user runs it.

mod catalog;
mod check;
mod contract;
mod deep;
mod diff;
mod extract;
mod first_start;
mod fleet;
mod gate;
mod host_needs;
mod hostile_names;
mod inspect;
mod list;
#[cfg(unix)]
mod machine;
mod manual;
mod packages;
mod program;
mod ptx;
mod rewrite;
mod settings;
mod shaders;
mod size;
mod stubs;
mod support;
