//! Globs on the paths of files.

use crate::source::paths::portable;
use std::fmt;
use wildmatch::WildMatch;

/// Matches a whole path or its end: `lib/*.so` matches `dist/k.whl!/lib/a.so`.
#[derive(Clone, Debug)]
pub(super) struct PathGlob {
    /// As it was given.
    text: String,
    whole: WildMatch,
    within_folders: WildMatch,
}

impl PathGlob {
    pub(super) fn new(glob: &str) -> Self {
        let text = glob.trim().to_owned();
        let glob = portable(&text);
        Self {
            text,
            whole: WildMatch::new(&glob),
            within_folders: WildMatch::new(&format!("*/{glob}")),
        }
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        let matches = |path: &str| self.whole.matches(path) || self.within_folders.matches(path);
        // One settings file serves Linux and Windows, so its `/` stands for `\` too.
        if path.contains('\\') {
            return matches(&portable(path));
        }
        matches(path)
    }
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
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

    #[test]
    fn a_backslash_matches_a_slash() {
        assert!(PathGlob::new(r"lib\*.dll").matches("k.whl!/lib/a.dll"));
    }
}
