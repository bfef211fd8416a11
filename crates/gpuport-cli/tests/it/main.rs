//! The program, run as a user runs it.

// The script needs bash, which only the runners of GitHub add to Windows.
#[cfg(unix)]
mod action;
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
mod launch;
mod list;
// Its mocks are shell scripts. Windows has `tests/windows_machine.rs`.
#[cfg(unix)]
mod machine;
mod manual;
mod packages;
mod program;
mod ptx;
mod rewrite;
mod save;
mod settings;
mod shaders;
mod size;
mod stubs;
mod support;
// Other platforms leave wildcards to the shell, and have one separator.
#[cfg(windows)]
mod windows;
