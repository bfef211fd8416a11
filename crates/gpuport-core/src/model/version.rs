//! Two-part versions. Each has its own type, so that they cannot be mixed up.

use crate::error::Error;
use crate::words::split_at_byte;
use std::{fmt, str::FromStr};

/// Reads digits only: `str::parse` would also take a sign.
pub(crate) fn number(text: &str) -> Option<u16> {
    if text.starts_with('+') {
        return None;
    }
    text.parse().ok()
}

/// One to three numbers that are separated by dots, such as `580.95.05`.
pub(crate) struct DottedNumbers {
    pub(crate) major: u16,
    pub(crate) minor: Option<u16>,
    pub(crate) patch: Option<u16>,
}

impl DottedNumbers {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut parts = split_at_byte(text, b'.');
        let mut numbers = Self {
            major: number(parts.next()?)?,
            minor: None,
            patch: None,
        };
        if let Some(minor) = parts.next() {
            numbers.minor = Some(number(minor)?);
        }
        if let Some(patch) = parts.next() {
            numbers.patch = Some(number(patch)?);
        }
        parts.next().is_none().then_some(numbers)
    }
}

macro_rules! version {
    ($(#[$meta:meta])* $name:ident, expected = $expected:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            major: u16,
            minor: u16,
        }

        impl $name {
            /// The version `major.minor`, whether or not it has been released.
            pub const fn new(major: u16, minor: u16) -> Self {
                Self { major, minor }
            }

            /// The number before the dot.
            pub const fn major(self) -> u16 {
                self.major
            }

            /// The number after the dot.
            pub const fn minor(self) -> u16 {
                self.minor
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}.{}", self.major, self.minor)
            }
        }

        /// Reads `1`, `1.2` or `1.2.3`. The patch level is dropped, since it changes no rule.
        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match DottedNumbers::parse(text.trim()) {
                    Some(numbers) => Ok(Self::new(numbers.major, numbers.minor.unwrap_or(0))),
                    None => Err(Error::invalid_value(text, $expected)),
                }
            }
        }

        serde_as_text!($name);
    };
}

version! {
    /// A PTX ISA version, as in `.version 8.7`.
    PtxVersion, expected = "a PTX version such as 8.7"
}

version! {
    /// A CUDA toolkit release.
    CudaVersion, expected = "a CUDA version such as 12.4"
}

version! {
    /// A ROCm release.
    RocmVersion, expected = "a ROCm version such as 6.3"
}

/// A release of JetPack or of Jetson Linux.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct JetPackVersion {
    major: u16,
    minor: u16,
}

impl JetPackVersion {
    pub(crate) fn major(self) -> u16 {
        self.major
    }
}

impl fmt::Display for JetPackVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for JetPackVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = DottedNumbers::parse(text);
        let numbers = numbers.ok_or_else(|| Error::invalid_value(text, "a release such as 6.2"))?;
        Ok(Self {
            major: numbers.major,
            minor: numbers.minor.unwrap_or(0),
        })
    }
}

version! {
    /// A SPIR-V version.
    SpirvVersion, expected = "a SPIR-V version such as 1.5"
}

version! {
    /// A Vulkan API version.
    VulkanVersion, expected = "a Vulkan version such as 1.2"
}

version! {
    /// An OpenCL API version.
    OpenClVersion, expected = "an OpenCL version such as 3.0"
}

/// The CUDA toolkit behind a file, as exactly as the part that was read tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Toolkit {
    major: u16,
    minor: Option<u16>,
}

impl Toolkit {
    /// Some release of this major version. From CUDA 11 on, all of them need the same driver.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_has_one_to_three_parts() {
        assert_eq!("12".parse(), Ok(CudaVersion::new(12, 0)));
        assert_eq!(" 12.4 ".parse(), Ok(CudaVersion::new(12, 4)));
        assert_eq!("12.4.1".parse(), Ok(CudaVersion::new(12, 4)));

        for text in ["", "12.", "+12.4", "12.4.1.0", "twelve"] {
            assert!(text.parse::<CudaVersion>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_minor_version_is_a_whole_number() {
        assert!("7.10".parse::<RocmVersion>().unwrap() > RocmVersion::new(7, 9));
    }

    #[test]
    fn a_toolkit_shows_how_exactly_it_is_known() {
        assert_eq!(Toolkit::any_of(12).to_string(), "12.x");
        assert_eq!(Toolkit::from(CudaVersion::new(12, 4)).to_string(), "12.4");
    }
}
