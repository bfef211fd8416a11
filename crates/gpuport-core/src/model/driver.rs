//! Driver versions.

use super::target::Api;
use super::version::{DottedNumbers, RocmVersion};
use crate::error::Error;
use crate::words::trimmed_lowercase;
use std::fmt;

/// NVIDIA's branches have had three digits since long before CUDA. A smaller number is a CUDA or
/// ROCm version that was typed without its prefix.
const FIRST_NVIDIA_BRANCH: u16 = 100;

/// An NVIDIA driver (`580.95.05`), a whole NVIDIA branch (`580`), or a ROCm release.
///
/// A part that is left out means the newest: `535` loads whatever the last 535 driver loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Driver(Release);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Release {
    Nvidia {
        branch: u16,
        minor: Option<u16>,
        patch: Option<u16>,
    },
    Rocm(RocmVersion),
}

impl Driver {
    /// The first number of an NVIDIA driver; `None` for ROCm.
    pub const fn nvidia_branch(self) -> Option<u16> {
        match self.0 {
            Release::Nvidia { branch, .. } => Some(branch),
            Release::Rocm(_) => None,
        }
    }

    /// The ROCm release; `None` for an NVIDIA driver.
    pub const fn rocm(self) -> Option<RocmVersion> {
        match self.0 {
            Release::Rocm(version) => Some(version),
            Release::Nvidia { .. } => None,
        }
    }

    /// The kind of code that it loads: CUDA's or ROCm's.
    pub fn api(self) -> Api {
        match self.0 {
            Release::Nvidia { .. } => Api::Cuda,
            Release::Rocm(_) => Api::Rocm,
        }
    }

    /// Whether this driver is `floor` or later. Drivers of different vendors never are.
    pub fn is_at_least(self, floor: Self) -> bool {
        self.api() == floor.api() && self.filled_with(u16::MAX) >= floor
    }

    /// A name that parses back to this driver. It differs from the printed one for ROCm, which
    /// prints as `6.3` and parses as `rocm6.3`.
    pub fn id(self) -> String {
        match self.0 {
            Release::Nvidia { .. } => self.to_string(),
            Release::Rocm(version) => format!("rocm{version}"),
        }
    }

    /// The driver as the subject of a sentence: `driver 580` or `ROCm 6.3`.
    pub(crate) fn in_words(self) -> String {
        match self.0 {
            Release::Nvidia { .. } => format!("driver {self}"),
            Release::Rocm(version) => format!("ROCm {version}"),
        }
    }

    /// The whole branch that an NVIDIA driver belongs to. A ROCm release stays as it is.
    #[must_use]
    pub fn whole_branch(mut self) -> Self {
        if let Release::Nvidia { minor, patch, .. } = &mut self.0 {
            *minor = None;
            *patch = None;
        }
        self
    }

    /// The oldest release that this name covers.
    pub(crate) fn oldest(self) -> Self {
        self.filled_with(0)
    }

    fn filled_with(mut self, missing: u16) -> Self {
        if let Release::Nvidia { minor, patch, .. } = &mut self.0 {
            minor.get_or_insert(missing);
            patch.get_or_insert(missing);
        }
        self
    }

    /// Reads the names that need no catalog: `580.95.05`, `580`, `r580` and `rocm6.3`.
    pub(crate) fn from_version(text: &str) -> Result<Self, Error> {
        let lower = trimmed_lowercase(text);
        if let Some(version) = after_prefix(&lower, "rocm") {
            return Ok(version.parse::<RocmVersion>()?.into());
        }

        let version = after_prefix(&lower, "r").unwrap_or(&lower);
        let Some(numbers) = DottedNumbers::parse(version) else {
            let expected = "a driver such as 580.95.05, 580, cuda12.4 or rocm6.3";
            return Err(Error::invalid_value(text, expected));
        };
        if numbers.major < FIRST_NVIDIA_BRANCH {
            let expected = format!("a driver version; did you mean cuda{lower} or rocm{lower}?");
            return Err(Error::invalid_value(text, &expected));
        }
        Ok(Self(Release::Nvidia {
            branch: numbers.major,
            minor: numbers.minor,
            patch: numbers.patch,
        }))
    }
}

/// The version in `rocm6.3`, `rocm 6.3` or `rocm-6.3`.
pub(crate) fn after_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(prefix)?;
    Some(rest.trim_start_matches([' ', '-', '_']))
}

impl From<RocmVersion> for Driver {
    fn from(version: RocmVersion) -> Self {
        Self(Release::Rocm(version))
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Release::Nvidia {
                branch,
                minor,
                patch,
            } => {
                write!(f, "{branch}")?;
                for part in [minor, patch].into_iter().flatten() {
                    write!(f, ".{part:02}")?;
                }
                Ok(())
            }
            Release::Rocm(version) => version.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn driver(text: &str) -> Driver {
        Driver::from_version(text).unwrap()
    }

    #[test]
    fn a_driver_prints_as_nvidia_numbers_it() {
        assert_eq!(driver("580.95.5").to_string(), "580.95.05");
        assert_eq!(driver("R580").to_string(), "580");
    }

    #[test]
    fn a_branch_means_its_newest_release() {
        assert!(driver("525").is_at_least(driver("525.60.13")));
        assert!(!driver("525.53").is_at_least(driver("525.60.13")));
        assert!(!driver("525").oldest().is_at_least(driver("525.60.13")));
    }

    #[test]
    fn drivers_of_two_vendors_do_not_compare() {
        assert!(!driver("rocm6.3").is_at_least(driver("390")));
        assert!(!driver("390").is_at_least(driver("rocm6.3")));
    }

    #[test]
    fn an_id_parses_back() {
        for text in ["rocm6.3", "580", "580.95.05"] {
            assert_eq!(driver(text).id(), text);
        }
    }

    #[test]
    fn a_toolkit_version_gets_a_hint() {
        let error = Driver::from_version("12.4").unwrap_err();
        assert!(error.message().contains("cuda12.4"), "{error}");
    }
}
