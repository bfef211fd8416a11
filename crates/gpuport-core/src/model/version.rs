//! Two-part versions. Each has its own type, so that they cannot be mixed up.

use crate::Error;
use std::{fmt, str::FromStr};

/// Digits only: `str::parse` would also take a sign.
pub(crate) fn number(text: &str) -> Option<u16> {
    text.bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| text.parse().ok())
        .flatten()
}

/// Reads `1`, `1.2` or `1.2.3`; a patch level changes no rule.
fn major_and_minor(text: &str) -> Option<(u16, u16)> {
    let parts: Vec<u16> = text.trim().split('.').map(number).collect::<Option<_>>()?;
    match parts[..] {
        [major] => Some((major, 0)),
        [major, minor] | [major, minor, _] => Some((major, minor)),
        _ => None,
    }
}

macro_rules! version {
    ($(#[$meta:meta])* $name:ident, $expected:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u16, u16);

        impl $name {
            /// The version `major.minor`, whether or not it has been released.
            pub const fn new(major: u16, minor: u16) -> Self {
                Self(major, minor)
            }

            /// The number before the dot.
            pub const fn major(self) -> u16 {
                self.0
            }

            /// The number after the dot.
            pub const fn minor(self) -> u16 {
                self.1
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}.{}", self.0, self.1)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let (major, minor) = major_and_minor(text).ok_or_else(|| Error::invalid_value(text, $expected))?;
                Ok(Self(major, minor))
            }
        }

        serde_as_text!($name);
    };
}

version!(
    #[doc = "A PTX ISA version, as in `.version 8.7`."]
    PtxVersion,
    "a PTX version such as 8.7"
);
version!(
    #[doc = "A CUDA toolkit release."]
    CudaVersion,
    "a CUDA version such as 12.4"
);
version!(
    #[doc = "A ROCm release."]
    RocmVersion,
    "a ROCm version such as 6.3"
);
version!(
    #[doc = "A SPIR-V version."]
    SpirvVersion,
    "a SPIR-V version such as 1.5"
);
version!(
    #[doc = "A Vulkan API version."]
    VulkanVersion,
    "a Vulkan version such as 1.2"
);
version!(
    #[doc = "An OpenCL API version."]
    OpenClVersion,
    "an OpenCL version such as 3.0"
);

/// The CUDA toolkit behind a file, as exactly as the part that was read tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Toolkit {
    major: u16,
    minor: Option<u16>,
}

impl Toolkit {
    /// Some release of this major version. From CUDA 11 on, that is enough to give the oldest driver.
    pub const fn any_of(major: u16) -> Self {
        Self { major, minor: None }
    }

    /// The major version.
    pub const fn major(self) -> u16 {
        self.major
    }

    /// The exact release, if known.
    pub fn release(self) -> Option<CudaVersion> {
        self.minor.map(|minor| CudaVersion::new(self.major, minor))
    }
}

impl From<CudaVersion> for Toolkit {
    fn from(version: CudaVersion) -> Self {
        Self {
            major: version.major(),
            minor: Some(version.minor()),
        }
    }
}

impl fmt::Display for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.release() {
            Some(release) => release.fmt(f),
            None => write!(f, "{}.x", self.major),
        }
    }
}
