//! The kinds of finding.

use gpuport_core::{Error, ErrorKind};
use std::{fmt, str::FromStr};

/// The stable name of a [`Finding`](super::Finding).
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
    /// There is no code of the kind that was promised.
    NoGpuCode,
    /// Part of the input could not be read.
    Unreadable,
    /// A download is over its size ceiling.
    DownloadTooLarge,
    /// A promise by path is for no file.
    UnmatchedPromise,
    /// A promised GPU would take too long to compile the PTX.
    SlowJit,
    /// Kernels that a promised GPU loads do nothing there.
    StubKernels,
}

impl Rule {
    const ALL: [Self; 14] = [
        Self::MissingTarget,
        Self::MissingPtx,
        Self::DriverTooOld,
        Self::DoesNotLoad,
        Self::ProfileNotMet,
        Self::TooLarge,
        Self::ExtraTarget,
        Self::DebugCode,
        Self::NoGpuCode,
        Self::Unreadable,
        Self::DownloadTooLarge,
        Self::UnmatchedPromise,
        Self::SlowJit,
        Self::StubKernels,
    ];

    /// The stable name, as printed and as written in settings.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::MissingTarget => "missing-target",
            Self::MissingPtx => "missing-ptx",
            Self::DriverTooOld => "driver-too-old",
            Self::DoesNotLoad => "does-not-load",
            Self::ProfileNotMet => "profile-not-met",
            Self::TooLarge => "too-large",
            Self::ExtraTarget => "extra-target",
            Self::DebugCode => "debug-code",
            Self::NoGpuCode => "no-gpu-code",
            Self::Unreadable => "unreadable",
            Self::DownloadTooLarge => "download-too-large",
            Self::UnmatchedPromise => "unmatched-promise",
            Self::SlowJit => "slow-jit",
            Self::StubKernels => "stub-kernels",
        }
    }

    /// Whether a finding shows that the promise is broken, rather than that it could not be
    /// checked.
    pub fn is_certain(self) -> bool {
        !matches!(
            self,
            Self::NoGpuCode | Self::Unreadable | Self::UnmatchedPromise
        )
    }

    /// Whether each of its findings is about one target.
    pub(super) fn has_target(self) -> bool {
        matches!(
            self,
            Self::MissingTarget | Self::MissingPtx | Self::ExtraTarget | Self::StubKernels
        )
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_named = |rule: &Self| text.trim().eq_ignore_ascii_case(rule.as_str());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let names = Self::ALL.map(Self::as_str).join(", ");
            let message = format!("`{}` is not one of: {names}", text.escape_debug());
            Error::new(ErrorKind::InvalidValue, message)
        })
    }
}
