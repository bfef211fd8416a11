//! Reads `ld.so.conf`, for whether it selects a forward-compatibility driver.

use crate::source::input::Input;
use crate::source::paths::SEPARATORS;

const MAX_SIZE: u64 = 64 << 10;
const MAX_FOLDERS: usize = 8;
const LONGEST_FOLDER: usize = 256;

/// A folder that may hold such a driver, and that is on the library search path.
pub(crate) struct ListedFolder {
    /// The path of the file that lists it.
    pub(crate) path: String,
    pub(crate) folder: String,
}

/// If this is no such file, the input is left untouched.
pub(crate) fn read(path: &str, input: &mut Input<'_>) -> Vec<ListedFolder> {
    if !is_configuration(path) {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(input.get(0, MAX_SIZE));
    let lines = text.lines().filter_map(|line| line.split('#').next());
    lines
        .map(str::trim)
        .filter(|line| line.starts_with('/') && line.len() <= LONGEST_FOLDER)
        .filter(|folder| folder.contains("compat"))
        .take(MAX_FOLDERS)
        .map(|folder| ListedFolder {
            path: path.into(),
            folder: folder.into(),
        })
        .collect()
}

fn is_configuration(path: &str) -> bool {
    if !path.ends_with(".conf") {
        return false;
    }
    let mut names = path.rsplit(SEPARATORS);
    names.next() == Some("ld.so.conf") || names.next() == Some("ld.so.conf.d")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folders(path: &str, text: &str) -> Vec<String> {
        let listed = read(path, &mut Input::memory(text.as_bytes()));
        listed.into_iter().map(|each| each.folder).collect()
    }

    #[test]
    fn comments_and_other_folders_are_passed_over() {
        let text = "# /old/compat\n/usr/local/lib\n /usr/local/cuda/compat # new\n";
        let listed = folders("etc/ld.so.conf.d/00-cuda.conf", text);
        assert_eq!(listed, ["/usr/local/cuda/compat"]);
    }

    #[test]
    fn only_the_loaders_own_files_are_read() {
        assert_eq!(folders("etc/ld.so.conf", "/compat").len(), 1);
        assert!(folders("etc/other.conf", "/compat").is_empty());
        assert!(folders("etc/ld.so.conf.d/cuda.conf.off", "/compat").is_empty());
    }
}
