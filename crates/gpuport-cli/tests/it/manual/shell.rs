//! A shell in a temporary folder, in which one page's commands are run in turn.

use crate::support::{Folder, Run, root};
use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

/// Under an emulator, the program has to be started through it.
const LAUNCHER: &str = concat!(
    "#!/bin/sh\nexec $GPUPORT_TEST_RUNNER '",
    env!("CARGO_BIN_EXE_gpuport"),
    "' \"$@\"\n"
);

/// Stand-ins for `pip` and `npm`, which take packages from `real/`.
const DOWNLOADERS: &str = "crates/gpuport-cli/tests/mocks/downloads";

pub(super) struct Shell {
    folder: Folder,
    programs: Folder,
    last_status: i32,
}

impl Shell {
    /// The folder starts with `corpus` in it, and `gpuport` is on the path.
    pub(super) fn new() -> Self {
        let folder = Folder::new();
        symlink(root().join("corpus"), folder.path().join("corpus")).unwrap();

        let programs = Folder::new().with_file("gpuport", LAUNCHER);
        let executable = Permissions::from_mode(0o755);
        fs::set_permissions(programs.path().join("gpuport"), executable).unwrap();

        Self {
            folder,
            programs,
            last_status: 0,
        }
    }

    pub(super) fn write_file(&self, name: &str, contents: &str) {
        fs::write(self.folder.path().join(name), contents).unwrap();
    }

    /// Both streams go to `stdout`, in order. `$?` is the status of the last run.
    pub(super) fn run(&mut self, script: &str) -> Run {
        let script = script.replace("cargo run -- ", "gpuport ");
        let script = format!("exec 2>&1; (exit {})\n{script}", self.last_status);
        let path = format!(
            "{}:{}:{}",
            self.programs.path().display(),
            root().join(DOWNLOADERS).display(),
            env::var("PATH").unwrap()
        );

        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).current_dir(self.folder.path());
        shell.env("PATH", path).env("REAL", root().join("real"));
        shell.env_remove("CLICOLOR_FORCE");

        let result = Run::of(&mut shell);
        self.last_status = result.status;
        result
    }
}

#[test]
fn a_command_sees_the_files_and_the_status_of_the_one_before() {
    let mut shell = Shell::new();
    shell.run("gpuport --version > version; gpuport no/such/file");
    shell.run("echo $?; cat version").says("2\ngpuport ");
}
