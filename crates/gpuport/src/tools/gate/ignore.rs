//! Findings that the user lets pass.

use super::finding::Finding;
use super::glob::PathGlob;
use super::rule::Rule;
use gpuport_core::{Error, ErrorKind, Target};
use std::fmt;
use std::str::FromStr;

/// The modes that can follow an AMD processor, each after a colon of its own.
const AMD_MODES: [&str; 4] = ["sramecc+", "sramecc-", "xnack+", "xnack-"];

/// Findings to let pass: `NAME`, `NAME:GLOB` for some paths only, or `*:GLOB` for all findings
/// there.
///
/// `@TARGET` after the name or the `*` narrows it to the findings about that
/// [target](Finding::target), as in `missing-target@7.5:flash/*`.
#[derive(Clone, Debug)]
pub struct Ignore {
    /// As it was written.
    text: String,
    /// `None` for every rule.
    rule: Option<Rule>,
    /// `None` for every target, and for findings that have none.
    target: Option<Target>,
    /// `None` for every path.
    paths: Option<PathGlob>,
}

impl Ignore {
    /// Whether it lets this finding pass.
    pub fn covers(&self, finding: &Finding<'_>) -> bool {
        if self.rule.is_some_and(|rule| rule != finding.rule) {
            return false;
        }
        if self.target.is_some() && self.target != finding.target {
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
        let (subject, glob) = split_off_glob(text);
        let (name, target) = match subject.split_once('@') {
            Some((name, target)) => (name, Some(target.parse()?)),
            None => (subject, None),
        };

        // A bare `*` would turn the gate off.
        let is_narrowed = target.is_some() || glob.is_some();
        let rule: Option<Rule> = if name == "*" && is_narrowed {
            None
        } else {
            Some(name.parse()?)
        };
        if let Some(rule) = rule
            && target.is_some()
            && !rule.has_target()
        {
            let message = format!(
                "{rule} is not about one target; only missing-target, missing-ptx, \
                 extra-target and stub-kernels are"
            );
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }

        Ok(Self {
            text: text.to_owned(),
            rule,
            target,
            paths: glob.map(PathGlob::new),
        })
    }
}

/// Splits at the first colon that is not part of a target such as `gfx90a:xnack+`.
fn split_off_glob(text: &str) -> (&str, Option<&str>) {
    for (at, _) in text.match_indices(':') {
        let subject = &text[..at];
        let rest = &text[at + 1..];
        let next_word = rest.split(':').next().unwrap_or(rest);
        if !(subject.contains('@') && AMD_MODES.contains(&next_word)) {
            return (subject, Some(rest));
        }
    }
    (text, None)
}

/// Prints it as it was written.
impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::File;

    fn covers(ignore: &str, rule: Rule, target: Option<&str>, path: &str) -> bool {
        let file = File::new(path, Vec::new(), Vec::new());
        let finding = Finding {
            rule,
            file: Some(&file),
            target: target.map(|target| target.parse().unwrap()),
            modules: Vec::new(),
            message: String::new(),
            ignored: false,
        };
        ignore.parse::<Ignore>().unwrap().covers(&finding)
    }

    fn covers_missing(ignore: &str, target: &str, path: &str) -> bool {
        covers(ignore, Rule::MissingTarget, Some(target), path)
    }

    #[test]
    fn a_name_covers_its_own_rule_only() {
        assert!(covers("debug-code", Rule::DebugCode, None, "a.so"));
        assert!(!covers("debug-code", Rule::MissingPtx, None, "a.so"));
    }

    #[test]
    fn a_glob_covers_every_target_of_its_files() {
        assert!(covers_missing("*:a.so", "sm_75", "lib/a.so"));
        assert!(!covers_missing("*:a.so", "sm_75", "lib/b.so"));
    }

    #[test]
    fn a_target_covers_no_other() {
        let ignore = "missing-target@7.5:a.so";
        assert!(covers_missing(ignore, "sm_75", "a.so"));
        assert!(!covers_missing(ignore, "sm_80", "a.so"));
        assert!(!covers_missing(ignore, "sm_75", "b.so"));
        assert!(!covers("*@7.5", Rule::DebugCode, None, "a.so"));
    }

    #[test]
    fn the_modes_of_an_amd_target_are_not_a_glob() {
        let target = "gfx90a:xnack+";
        assert!(covers_missing("*@gfx90a:xnack+", target, "a.so"));
        assert!(covers_missing("*@gfx90a:xnack+:a.so", target, "a.so"));
    }

    #[test]
    fn an_at_sign_in_a_glob_is_part_of_the_path() {
        assert!(covers_missing("*:@scope/*", "sm_75", "lib/@scope/a.so"));
    }

    #[test]
    fn a_rule_that_has_no_target_takes_none() {
        assert!("debug-code@8.0".parse::<Ignore>().is_err());
    }

    #[test]
    fn everything_cannot_be_ignored_everywhere() {
        assert!("*".parse::<Ignore>().is_err());
    }
}
