//! Driver versions.

use super::target::Api;
use super::version::{DottedNumbers, JetPackVersion, RocmVersion};
use crate::error::Error;
use crate::words::trimmed_lowercase;
use std::fmt;

/// NVIDIA's branches have had three digits since long before CUDA. A smaller number is a CUDA or
/// ROCm version that was typed without its prefix.
const FIRST_NVIDIA_BRANCH: u16 = 100;
/// Only Jetson has this branch, and writes its numbers without leading zeros: 540.4.0.
const JETSON_BRANCH: u16 = 540;

/// An NVIDIA driver (`580.95.05`), a whole NVIDIA branch (`580`), a JetPack release
/// (`jetpack6.2`), or a ROCm release.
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
        platform: Platform,
    },
    Rocm(RocmVersion),
}

/// What the name of an NVIDIA driver says of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Platform {
    Unstated,
    Windows,
    /// The driver's numbers are then those of the desktop branch with the same CUDA version.
    JetPack(JetPackVersion),
}

impl Driver {
    /// The first number of an NVIDIA driver; `None` for ROCm. For a JetPack release it is the
    /// desktop branch with the same CUDA version.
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

    pub(crate) fn is_jetpack(self) -> bool {
        matches!(self.platform(), Platform::JetPack(_))
    }

    /// Whether it was named as a driver for Windows.
    pub(crate) fn is_named_for_windows(self) -> bool {
        self.platform() == Platform::Windows
    }

    /// Whether it has the two numbers that every Windows driver has.
    pub(crate) fn has_two_parts(self) -> bool {
        matches!(
            self.0,
            Release::Nvidia {
                minor: Some(_),
                patch: None,
                ..
            }
        )
    }

    /// The JetPack release whose driver does what this desktop branch does.
    pub(crate) fn as_jetpack(self, version: JetPackVersion) -> Self {
        self.for_platform(Platform::JetPack(version))
    }

    fn platform(self) -> Platform {
        match self.0 {
            Release::Nvidia { platform, .. } => platform,
            Release::Rocm(_) => Platform::Unstated,
        }
    }

    fn for_platform(mut self, stated: Platform) -> Self {
        if let Release::Nvidia { platform, .. } = &mut self.0 {
            *platform = stated;
        }
        self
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
        let floor = floor.for_platform(Platform::Unstated);
        self.api() == floor.api() && self.filled_with(u16::MAX) >= floor
    }

    /// A name that parses back to this driver. It differs from the printed one for ROCm, which
    /// prints as `6.3` and parses as `rocm6.3`.
    pub fn id(self) -> String {
        match (self.0, self.platform()) {
            (Release::Rocm(version), _) => format!("rocm{version}"),
            (_, Platform::Unstated) => self.to_string(),
            (_, Platform::Windows) => format!("windows{self}"),
            (_, Platform::JetPack(version)) => format!("jetpack{version}"),
        }
    }

    /// The driver as the subject of a sentence: `driver 580`, `JetPack 6.2` or `ROCm 6.3`.
    pub(crate) fn in_words(self) -> String {
        match self.0 {
            Release::Nvidia { .. } if self.is_jetpack() => self.to_string(),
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
        self.for_platform(Platform::Unstated)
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

    /// Reads the names that need no catalog: `580.95.05`, `580`, `r580`, `rocm6.3`, and for a
    /// Windows driver `wsl560.94`, `windows560.94` and `32.0.15.6094`.
    pub(crate) fn from_version(text: &str) -> Result<Self, Error> {
        let lower = trimmed_lowercase(text);
        if let Some(version) = after_prefix(&lower, "rocm") {
            return Ok(version.parse::<RocmVersion>()?.into());
        }
        if let Some(version) = after_prefix(&lower, "wsl").or(after_prefix(&lower, "windows")) {
            return Ok(Self::from_numbers(version, text)?.for_platform(Platform::Windows));
        }
        Self::from_numbers(&lower, text)
            .or_else(|error| Self::from_device_manager(&lower).ok_or(error))
    }

    /// Windows calls driver 560.94 `32.0.15.6094`: NVIDIA's number is the last five digits.
    fn from_device_manager(text: &str) -> Option<Self> {
        let (model, rest) = text.split_once('.')?;
        model.parse::<u8>().ok()?;
        let numbers = DottedNumbers::parse(rest)?;
        let (high @ 11..=19, low @ 0..=9999) = (numbers.minor?, numbers.patch?) else {
            return None;
        };
        Some(Self(Release::Nvidia {
            branch: high % 10 * 100 + low / 100,
            minor: Some(low % 100),
            patch: None,
            platform: Platform::Windows,
        }))
    }

    /// `text` is the whole name, for an error to quote.
    fn from_numbers(lower: &str, text: &str) -> Result<Self, Error> {
        let version = after_prefix(lower, "r").unwrap_or(lower);
        let Some(numbers) = DottedNumbers::parse(version) else {
            let expected = "a driver such as 580.95.05, 580, cuda12.4, jetpack6.2 or rocm6.3";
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
            platform: Platform::Unstated,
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
                platform: Platform::JetPack(version),
                ..
            } => write!(f, "JetPack {version}"),
            Release::Nvidia {
                branch,
                minor,
                patch,
                ..
            } => {
                let width = if branch == JETSON_BRANCH { 1 } else { 2 };
                write!(f, "{branch}")?;
                for part in [minor, patch].into_iter().flatten() {
                    write!(f, ".{part:0width$}")?;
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
        assert_eq!(driver("540.4.0").to_string(), "540.4.0");
    }

    #[test]
    fn windows_own_number_for_a_driver_is_read() {
        assert_eq!(driver("32.0.15.6094"), driver("wsl560.94"));
        assert_eq!(driver("27.21.14.5148").to_string(), "451.48");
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
        for text in ["rocm6.3", "580", "580.95.05", "windows560.94"] {
            assert_eq!(driver(text).id(), text);
        }
    }

    #[test]
    fn a_toolkit_version_gets_a_hint() {
        let error = Driver::from_version("12.4").unwrap_err();
        assert!(error.message().contains("cuda12.4"), "{error}");
    }
}
