//! Starts the program that was built for the tests.

use std::process::Command;

/// Under qemu, which does not follow a test into what it starts, `GPUPORT_TEST_RUNNER` names qemu.
pub(crate) fn program() -> Command {
    let path = env!("CARGO_BIN_EXE_gpuport");
    let Some(runner) = std::env::var_os("GPUPORT_TEST_RUNNER") else {
        return Command::new(path);
    };
    let mut command = Command::new(runner);
    command.arg(path);
    command
}
