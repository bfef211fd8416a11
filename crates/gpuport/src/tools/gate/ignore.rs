//! Findings that the user lets pass.

use super::finding::Finding;
use super::rule::Rule;
use gpuport_core::Error;
use std::str::FromStr;
use wildmatch::WildMatch;

/// Findings to let pass: `NAME`, `NAME:GLOB` for some paths only, or `*:GLOB` for all findings
/// there.
#[derive(Clone, Debug)]
pub struct Ignore {
    /// `None` for every rule.
    rule: Option<Rule>,
    /// `None` for every path.
    paths: Option<PathGlob>,
}

/// Matches a whole path or its end: `lib/*.so` matches `dist/k.whl!/lib/a.so`.
#[derive(Clone, Debug)]
struct PathGlob {
    whole: WildMatch,
    within_folders: WildMatch,
}

impl PathGlob {
    fn new(glob: &str) -> Self {
        Self {
            whole: WildMatch::new(glob),
            within_folders: WildMatch::new(&format!("*/{glob}")),
        }
    }

    fn matches(&self, path: &str) -> bool {
        self.whole.matches(path) || self.within_folders.matches(path)
    }
}

impl Ignore {
    pub(super) fn covers(&self, finding: &Finding<'_>) -> bool {
        if self.rule.is_some_and(|rule| rule != finding.rule) {
            return false;
        }
        match &self.paths {
            Some(glob) => finding.file.is_some_and(|file| glob.matches(file.path())),
            None => true,
        }
    }
}

impl FromStr for Ignore {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let Some((name, glob)) = text.split_once(':') else {
            return Ok(Self {
                rule: Some(text.parse()?),
                paths: None,
            });
        };
        Ok(Self {
            rule: if name == "*" {
                None
            } else {
                Some(name.parse()?)
            },
            paths: Some(PathGlob::new(glob.trim())),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::File;

    fn covers(ignore: &str, rule: Rule, path: &str) -> bool {
        let file = File::new(path, Vec::new(), Vec::new());
        let finding = Finding {
            rule,
            file: Some(&file),
            modules: Vec::new(),
            message: String::new(),
            ignored: false,
        };
        ignore.parse::<Ignore>().unwrap().covers(&finding)
    }

    #[test]
    fn a_name_covers_its_own_rule_only() {
        assert!(covers("debug-code", Rule::DebugCode, "a.so"));
        assert!(!covers("debug-code", Rule::MissingPtx, "a.so"));
    }

    #[test]
    fn a_glob_matches_the_end_of_a_path() {
        assert!(covers("*:lib/*.so", Rule::MissingPtx, "k.whl!/lib/a.so"));
        assert!(!covers("*:lib/*.so", Rule::MissingPtx, "k.whl!/zlib/a.so"));
    }

    #[test]
    fn everything_cannot_be_ignored_everywhere() {
        assert!("*".parse::<Ignore>().is_err());
    }
}
