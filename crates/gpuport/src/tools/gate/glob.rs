//! Globs on the paths of files.

use std::fmt;
use wildmatch::WildMatch;

/// Matches a whole path or its end: `lib/*.so` matches `dist/k.whl!/lib/a.so`.
#[derive(Clone, Debug)]
pub(super) struct PathGlob {
    whole: WildMatch,
    within_folders: WildMatch,
}

impl PathGlob {
    pub(super) fn new(glob: &str) -> Self {
        let glob = glob.trim();
        Self {
            whole: WildMatch::new(glob),
            within_folders: WildMatch::new(&format!("*/{glob}")),
        }
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        let matches = |path: &str| self.whole.matches(path) || self.within_folders.matches(path);
        // One settings file serves Linux and Windows, so its `/` stands for `\` too.
        matches(path) || (path.contains('\\') && matches(&path.replace('\\', "/")))
    }
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.whole.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_the_end_of_a_path() {
        assert!(PathGlob::new("lib/*.so").matches("k.whl!/lib/a.so"));
        assert!(!PathGlob::new("lib/*.so").matches("k.whl!/zlib/a.so"));
    }

    #[test]
    fn a_slash_matches_a_backslash() {
        assert!(PathGlob::new("lib/*.dll").matches(r"C:\dist\lib\a.dll"));
    }
}
