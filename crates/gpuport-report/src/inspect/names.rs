//! Names from an input, cut to a length that fits a line.

use crate::text::escape;
use gpuport::{AffectedFile, File, Package, member_path};

const LONGEST_NAME: usize = 60;
const LONGEST_VERSION: usize = 40;
const LONGEST_PATH: usize = 120;

pub(super) fn package(package: &Package) -> String {
    escape::shortened(&package.name, LONGEST_NAME)
}

/// `torch 2.8.0`
pub(super) fn release(release: &Package) -> String {
    let version = escape::shortened(&release.version, LONGEST_VERSION);
    format!("{} {version}", package(release))
}

/// What people call the library, or else its file's name.
pub(super) fn library(affected: &AffectedFile<'_>) -> String {
    match affected.known_name() {
        Some(name) => escape::shortened(name, LONGEST_NAME),
        None => file_name(affected.file().path()),
    }
}

pub(super) fn file_name(path: &str) -> String {
    escape::shortened(member_path::file_name(path), LONGEST_NAME)
}

/// The path of a file within its package or else its input, or its name if it is the input.
pub(super) fn place(file: &File) -> String {
    let package = file
        .package()
        .filter(|package| !package.location.is_empty());
    let in_package = package.and_then(|package| file.path().strip_prefix(&package.location));
    let within = match in_package {
        Some(rest) => rest.trim_start_matches(['!', '/', '\\']),
        None => file.path_in_input(),
    };
    match within {
        "" => file_name(file.path()),
        _ => path(within),
    }
}

/// A long path loses its start, since its end says the most.
pub(super) fn path(path: &str) -> String {
    match path.char_indices().nth_back(LONGEST_PATH) {
        Some((last_cut, character)) => {
            let kept = &path[last_cut + character.len_utf8()..];
            format!("…{}", escape::terminal(kept))
        }
        None => escape::terminal(path).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_keeps_its_end() {
        let end = "é".repeat(LONGEST_PATH);
        assert_eq!(path(&end), end);
        assert_eq!(path(&format!("é{end}")), format!("…{end}"));
    }
}
