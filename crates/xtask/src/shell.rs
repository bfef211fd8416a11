//! Paths in the checkout, and running other programs.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("xtask lies in crates/")
}

/// Something that `cargo xtask fetch` puts under `real/`.
pub(crate) fn fetched(path: &str) -> Result<PathBuf> {
    let full = root().join("real").join(path);
    ensure!(
        full.exists(),
        "real/{path} is missing; run `cargo xtask fetch`"
    );
    Ok(full)
}

/// Runs a program and returns its standard output. If it fails, the error has its standard error.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The entries of a folder, sorted by name.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = Vec::new();
    for entry in listing {
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_download_says_how_to_get_it() {
        let error = fetched("no-such-package").unwrap_err();
        assert!(error.to_string().contains("cargo xtask fetch"), "{error}");
    }

    #[cfg(unix)]
    #[test]
    fn a_failure_quotes_the_standard_error() {
        let script = "echo out of paper >&2; exit 1";
        let error = run(Command::new("sh").args(["-c", script])).unwrap_err();
        assert!(error.to_string().ends_with("\nout of paper\n"), "{error}");
    }

    #[test]
    fn entries_are_sorted() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["b", "c", "a"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let expected = ["a", "b", "c"].map(|name| folder.path().join(name));
        assert_eq!(entries(folder.path()).unwrap(), expected);
    }
}
