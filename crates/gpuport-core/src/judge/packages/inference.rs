//! Each way in which code can be inferred not to matter.

use super::status::{Basis, LeftOutCode};

/// Why some code does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Inference {
    OtherGpus(Basis),
    Accelerator,
    /// A better build counts instead.
    Alternative,
    NoKernels,
    LinkerInput,
    /// What the catalog takes the file for.
    Unused(&'static str),
    PackageWithoutCode,
    OtherVendorsFile,
    Optional,
}

impl Inference {
    pub(super) fn code(self) -> LeftOutCode {
        match self {
            Self::OtherGpus(_) => LeftOutCode::OtherGpus,
            Self::Accelerator => LeftOutCode::Accelerator,
            Self::Alternative => LeftOutCode::Alternative,
            Self::NoKernels => LeftOutCode::NoKernels,
            Self::LinkerInput | Self::Unused(_) => LeftOutCode::NotRun,
            Self::PackageWithoutCode | Self::OtherVendorsFile => LeftOutCode::NoCodeExpected,
            Self::Optional => LeftOutCode::Optional,
        }
    }

    pub(super) fn basis(self) -> Basis {
        match self {
            Self::OtherGpus(basis) => basis,
            Self::Unused(_) => Basis::Catalog,
            Self::Optional => Basis::User,
            _ => Basis::Structure,
        }
    }

    pub(super) fn words(self) -> &'static str {
        match self {
            Self::OtherGpus(_) => "built for other GPUs",
            Self::Accelerator => "a library for other GPUs only",
            Self::Alternative => "another build of the same library",
            Self::NoKernels => "no kernel that does anything",
            Self::LinkerInput => "input to a linker",
            Self::Unused(what) => what,
            Self::PackageWithoutCode => "unreadable, in a package with no GPU code",
            Self::OtherVendorsFile => "unreadable, in a file for another kind of driver",
            Self::Optional => "marked as optional",
        }
    }
}
