//! Folders that a test fills and then reads.

use super::inputs::bytes;
use gpuport::{File, Statement};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A temporary folder to fill and then read.
pub(crate) struct Folder {
    pub(crate) root: TempDir,
}

impl Folder {
    /// A folder with GPU code at each of these paths.
    pub(crate) fn with_code_at(paths: &[&str]) -> Self {
        let folder = Self {
            root: TempDir::new().unwrap(),
        };
        for path in paths {
            folder.write(path, bytes("field/lz4.fatbin"));
        }
        folder
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.path().join(path)).unwrap();
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub(crate) fn read(&self) -> Statement {
        gpuport::read(self.root.path()).unwrap()
    }

    /// The paths of a statement's files within this folder, with `/` on every platform.
    pub(crate) fn paths(&self, statement: &Statement) -> Vec<String> {
        let relative = |file: &File| {
            let path = Path::new(file.path()).strip_prefix(self.root.path());
            with_slashes(path.unwrap().to_str().unwrap())
        };
        statement.files().iter().map(relative).collect()
    }
}

/// The path as it would be on Unix.
pub(crate) fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The name of the package of the file whose path ends as given.
pub(crate) fn package_of<'a>(statement: &'a Statement, name: &str) -> Option<&'a str> {
    let file = statement
        .files()
        .iter()
        .find(|file| with_slashes(file.path()).ends_with(name));
    let package = file.expect("the file is listed").package()?;
    Some(&package.name)
}
