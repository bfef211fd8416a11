//! What a gate finds, and how findings are ignored.

use crate::{Error, ErrorKind, File, Module};
use wildmatch::WildMatch;

/// The stable name of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A module has no machine code that runs on a promised target.
    MissingTarget,
    /// A module has no PTX of a promised target.
    MissingPtx,
    /// A module needs a later driver than promised.
    DriverTooOld,
    /// A module has code for a promised GPU, and still fails there or may.
    DoesNotLoad,
    /// A shader needs more than a promised profile guarantees.
    ProfileNotMet,
    /// The GPU code is over the size ceiling.
    TooLarge,
    /// A module has a target that was not promised.
    ExtraTarget,
    /// A module is a debug build.
    DebugCode,
    /// There is no code that a promise could be held against.
    NoGpuCode,
    /// Part of the input could not be read.
    Unreadable,
}

impl Rule {
    const NAMES: [(Self, &str); 10] = [
        (Self::MissingTarget, "missing-target"),
        (Self::MissingPtx, "missing-ptx"),
        (Self::DriverTooOld, "driver-too-old"),
        (Self::DoesNotLoad, "does-not-load"),
        (Self::ProfileNotMet, "profile-not-met"),
        (Self::TooLarge, "too-large"),
        (Self::ExtraTarget, "extra-target"),
        (Self::DebugCode, "debug-code"),
        (Self::NoGpuCode, "no-gpu-code"),
        (Self::Unreadable, "unreadable"),
    ];

    /// The stable name, as printed and as written in settings.
    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Whether a finding shows that the promise is broken, rather than that it could not be checked.
    pub fn is_certain(self) -> bool {
        !matches!(self, Self::NoGpuCode | Self::Unreadable)
    }
}

/// One way in which a release falls short, in one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// Its stable name.
    pub rule: Rule,
    /// The file; `None` if it is about the whole input.
    pub file: Option<&'a File>,
    /// The modules that it holds for.
    pub modules: Vec<&'a Module>,
    /// What is wrong.
    pub message: String,
    /// Whether an [`Ignore`] covers it.
    pub ignored: bool,
}

/// Findings to let pass: `NAME`, `NAME:GLOB` for some paths only, or `*:GLOB` for all findings there.
#[derive(Clone, Debug)]
pub struct Ignore {
    rule: Option<Rule>,
    /// The glob as typed, and behind any folders.
    paths: Option<[WildMatch; 2]>,
}

impl Ignore {
    pub(super) fn covers(&self, finding: &Finding<'_>) -> bool {
        let is_path = |globs: &[WildMatch; 2]| {
            finding
                .file
                .is_some_and(|file| globs.iter().any(|glob| glob.matches(file.path())))
        };
        self.rule.is_none_or(|rule| rule == finding.rule) && self.paths.as_ref().is_none_or(is_path)
    }
}

impl std::str::FromStr for Ignore {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, glob) = text
            .split_once(':')
            .map_or((text, None), |(name, glob)| (name, Some(glob.trim())));
        let rule = Rule::NAMES
            .iter()
            .find(|(_, known)| name.trim().eq_ignore_ascii_case(known))
            .map(|&(rule, _)| rule);
        if rule.is_none() && (name != "*" || glob.is_none()) {
            let names = Rule::NAMES.map(|(_, name)| name).join(", ");
            return Err(Error::new(
                ErrorKind::InvalidValue,
                format!("`{}` is not one of: {names}", name.escape_debug()),
            ));
        }
        Ok(Self {
            rule,
            paths: glob.map(|glob| [WildMatch::new(glob), WildMatch::new(&format!("*/{glob}"))]),
        })
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}

impl std::str::FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let ignore: Ignore = text.parse()?;
        ignore
            .rule
            .ok_or_else(|| Error::new(ErrorKind::InvalidValue, "no rule is named"))
    }
}
