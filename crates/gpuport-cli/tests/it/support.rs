//! Running the program, and asserting on what it did.

use crate::launch::program;
use serde_json::Value;
use std::fs;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The root of the checkout.
pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn corpus(path: &str) -> Vec<u8> {
    fs::read(root().join("corpus").join(path)).unwrap()
}

/// The program with the words of `line` as its arguments, to be run in the [root].
pub(crate) fn command(line: &str) -> Command {
    let mut command = program();
    command.args(line.split_whitespace());
    command.current_dir(root());
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

pub(crate) fn run(line: &str) -> Run {
    Run::of(&mut command(line))
}

/// Compares `actual` with the file at `path`, or with `SNAPSHOTS=overwrite` writes it there.
pub(crate) fn assert_snapshot(path: impl AsRef<Path>, actual: &str) {
    let expected = snapbox::Data::read_from(&root().join(path), None);
    snapbox::assert_data_eq!(actual, expected.raw());
}

/// A temporary folder to run the program in.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn with_file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = command(line);
        command.current_dir(self.path());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    pub(crate) fn count_entries(&self, subfolder: &str) -> usize {
        fs::read_dir(self.path().join(subfolder)).unwrap().count()
    }
}

/// What the program did. Each assertion shows the command and its output when it fails.
pub(crate) struct Run {
    command: String,
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            command: format!("{:?}", Vec::from_iter(command.get_args())),
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("the output is not JSON ({error}): {self}"),
        }
    }

    #[track_caller]
    pub(crate) fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "wrong exit status: {self}");
        self
    }

    /// Asserts that `words` are on standard output or standard error.
    #[track_caller]
    pub(crate) fn says(&self, words: &str) -> &Self {
        assert!(self.has(words), "`{words}` is missing: {self}");
        self
    }

    #[track_caller]
    pub(crate) fn does_not_say(&self, words: &str) -> &Self {
        assert!(!self.has(words), "{words:?} should not be there: {self}");
        self
    }

    /// On Windows, a `/` in the words also stands for a `\`.
    fn has(&self, words: &str) -> bool {
        let has = |text: &str| {
            text.contains(words) || text.replace(MAIN_SEPARATOR_STR, "/").contains(words)
        };
        has(&self.stdout) || has(&self.stderr)
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{} exited with {}", self.command, self.status)?;
        write!(f, "{}{}", self.stderr, self.stdout)
    }
}

/// The path with this platform's separator.
pub(crate) fn native(path: &str) -> String {
    path.replace('/', MAIN_SEPARATOR_STR)
}

/// The items of a JSON array.
#[track_caller]
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// A fat binary of these entries, each with its header.
pub(crate) fn fat_binary(entries: &[u8]) -> Vec<u8> {
    let magic: u32 = 0xba55_ed50;
    let version: u16 = 1;
    [
        &magic.to_le_bytes()[..],
        &version.to_le_bytes(),
        &(FAT_BINARY_HEADER_SIZE as u16).to_le_bytes(),
        &(entries.len() as u64).to_le_bytes(),
        entries,
    ]
    .concat()
}

pub(crate) const FAT_BINARY_HEADER_SIZE: usize = 16;
