//! The program, run as a user runs it, from the root of the checkout.

mod check;
mod contract;
mod hostile_names;
mod tools;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpuport"));
    command
        .args(line.split_whitespace())
        .current_dir(root())
        .env_remove("CLICOLOR_FORCE");
    command
}

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl From<&mut Command> for Run {
    fn from(command: &mut Command) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        Self {
            status: status.code().unwrap(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    fn says(&self, status: i32, words: &[&str]) {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.status == status && words.iter().all(|word| all.contains(word)),
            "status {}:\n{all}",
            self.status
        );
    }
}

fn run(line: &str) -> Run {
    Run::from(&mut command(line))
}
