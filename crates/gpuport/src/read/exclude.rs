//! Decides which paths of one input are not read, and keeps count of them.

use crate::container::document::Document;
use crate::packages::manifest::Manifest;
use crate::source::paths::{SEPARATORS, below, portable};
use gpuport_core::member_path::{self, Glob};
use gpuport_core::{Exclusions, File};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// The caller's globs, as they apply to one input. All paths given to it start with the input's.
#[derive(Default)]
pub(crate) struct Excluder {
    rules: Vec<Rule>,
    skipped_paths: AtomicU64,
}

impl Excluder {
    pub(crate) fn new(globs: &[String], input: &str) -> Self {
        Self {
            rules: globs.iter().map(|text| Rule::new(text, input)).collect(),
            skipped_paths: AtomicU64::new(0),
        }
    }

    /// Whether to skip the input itself, or a file or folder in a folder that was not skipped.
    pub(crate) fn skips(&self, path: &str) -> bool {
        let is_skipped = self.matches_file(path);
        if is_skipped {
            self.skipped_paths.fetch_add(1, Relaxed);
        }
        is_skipped
    }

    /// Whether to skip a member of an archive, for its own name or for one of its folders.
    pub(crate) fn skips_member(&self, archive: &str, path: &str) -> bool {
        let is_skipped = self.covers(path, archive.len() + member_path::SEPARATOR.len());
        // A zip file may list folders too, which hold nothing themselves.
        if is_skipped && !path.ends_with('/') {
            self.skipped_paths.fetch_add(1, Relaxed);
        }
        is_skipped
    }

    /// Whether to skip a file of a saved statement, for its own name or for a folder or an archive
    /// that it was found in.
    pub(crate) fn skips_saved(&self, file: &File) -> bool {
        let path = file.path();
        let start = path.len() - file.path_in_input().len();
        let is_skipped = self.covers(path, start)
            || member_path::archives(path).any(|archive| self.matches(archive));
        if is_skipped {
            self.skipped_paths.fetch_add(1, Relaxed);
        }
        is_skipped
    }

    /// Whether a glob matches the path, or one of the folders that it names from `start` on.
    pub(crate) fn covers(&self, path: &str, start: usize) -> bool {
        if self.rules.is_empty() {
            return false;
        }
        let mut folders = path[start..]
            .match_indices(SEPARATORS)
            .map(|(end, _)| &path[..start + end]);
        folders.any(|folder| self.matches(folder)) || self.matches_file(path)
    }

    pub(crate) fn exclusions(&self) -> Exclusions {
        let mut matched = Vec::new();
        let mut unmatched = Vec::new();
        for rule in &self.rules {
            if rule.has_matched.load(Relaxed) {
                matched.push(rule.text.clone());
            } else {
                unmatched.push(rule.text.clone());
            }
        }
        Exclusions::new(self.skipped_paths.load(Relaxed), matched, unmatched)
    }

    /// Metadata goes only with its folder, so that `*.json` leaves packages and images whole.
    fn matches_file(&self, path: &str) -> bool {
        let is_metadata = || Manifest::is_at(path) || Document::is_at(path);
        !self.rules.is_empty() && !is_metadata() && self.matches(path)
    }

    /// All globs are tried, so that none is reported as unmatched because another came first.
    fn matches(&self, path: &str) -> bool {
        let mut is_matched = false;
        for rule in &self.rules {
            if rule.matches(path) {
                rule.has_matched.store(true, Relaxed);
                is_matched = true;
            }
        }
        is_matched
    }
}

struct Rule {
    /// The glob as it was given.
    text: String,
    glob: Glob,
    /// How many bytes at the start of each path the glob does not see: the folders above the input.
    hidden: usize,
    has_matched: AtomicBool,
}

impl Rule {
    fn new(text: &str, input: &str) -> Self {
        let pattern = portable(text.trim());
        let pattern = trimmed(&pattern);
        // A glob may spell out the input, as `dist/pkg/tests` does for `dist/pkg`.
        let spells_input = below(pattern, trimmed(&portable(input))).is_some();
        Self {
            text: text.into(),
            glob: Glob::new(pattern),
            hidden: if spells_input { 0 } else { name_start(input) },
            has_matched: AtomicBool::new(false),
        }
    }

    fn matches(&self, path: &str) -> bool {
        let visible = path.get(self.hidden..).unwrap_or_default();
        let visible = visible.trim_end_matches(SEPARATORS);
        !visible.is_empty() && self.glob.matches(visible)
    }
}

/// `./tests/` is `tests`.
fn trimmed(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches(SEPARATORS)
}

/// Where the input's own name starts. `.` and `..` are no names, or `.*` would exclude everything.
fn name_start(input: &str) -> usize {
    let input = input.trim_end_matches(SEPARATORS);
    match member_path::file_name(input) {
        "." | ".." => input.len() + "/".len(),
        name => input.len() - name.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excluder(glob: &str, input: &str) -> Excluder {
        Excluder::new(&[glob.into()], input)
    }

    #[test]
    fn a_closing_slash_or_a_leading_dot_changes_nothing() {
        for glob in ["tests", "tests/", "./tests", "./pkg/tests/"] {
            assert!(excluder(glob, "pkg").skips("pkg/tests"), "{glob}");
        }
    }

    #[test]
    fn a_folder_above_the_input_never_matches() {
        for glob in ["tests", "tests/*", "*/tests/*", "tests/pkg"] {
            let excluder = excluder(glob, "/home/tests/pkg");
            assert!(!excluder.skips("/home/tests/pkg"), "{glob}");
            assert!(!excluder.skips("/home/tests/pkg/k.so"), "{glob}");
        }
    }

    #[test]
    fn a_glob_may_spell_out_the_input() {
        assert!(excluder("dist/pkg/a", "./dist/pkg/").skips("./dist/pkg/a"));
        assert!(excluder("/dist/k.whl!/a", "/dist/k.whl").skips("/dist/k.whl!/a"));
    }

    #[test]
    fn the_input_may_be_spelled_with_the_other_separator() {
        assert!(excluder("dist/pkg/a", r".\dist\pkg\").skips(r".\dist\pkg\a"));
        assert!(excluder(r".\dist\pkg\a\", "dist/pkg").skips(r"dist/pkg\a"));
    }

    #[test]
    fn the_current_folder_is_no_hidden_folder() {
        let excluder = excluder(".*", ".");
        assert!(!excluder.skips("."));
        assert!(excluder.skips("./.git"));
    }

    #[test]
    fn a_member_goes_with_any_of_its_folders() {
        let excluder = excluder("tests", "k.whl");
        assert!(excluder.skips_member("k.whl", "k.whl!/k/tests/data/a.so"));
        assert!(!excluder.skips_member("k.whl", "k.whl!/k/unittests/a.so"));
    }

    #[test]
    fn metadata_goes_only_with_its_folder() {
        let record = "k.whl!/k-1.dist-info/RECORD";
        assert!(!excluder("RE*", "k.whl").skips_member("k.whl", record));
        assert!(excluder("*.dist-info", "k.whl").skips_member("k.whl", record));
    }

    #[test]
    fn a_path_that_two_globs_match_counts_once_and_for_both() {
        let excluder = Excluder::new(&["*.so".into(), "k.*".into()], "pkg");
        excluder.skips("pkg/k.so");
        assert_eq!(excluder.exclusions().skipped_paths(), 1);
        assert_eq!(excluder.exclusions().unmatched().count(), 0);
    }
}
