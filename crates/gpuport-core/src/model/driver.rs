//! Driver versions.

use crate::{CudaVersion, Error, ErrorKind, RocmVersion, catalog, model::version::number};
use std::{fmt, str::FromStr};

/// An NVIDIA driver (`580.95.05`), a whole NVIDIA branch (`580`), or a ROCm release.
///
/// A part that is left out means the newest: `535` loads whatever the last 535 driver loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Driver(Release);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Release {
    Nvidia(u16, Option<u16>, Option<u16>),
    Rocm(RocmVersion),
}

impl Driver {
    pub(crate) const fn branch(branch: u16) -> Self {
        Self(Release::Nvidia(branch, None, None))
    }

    pub(crate) const fn nvidia(parts: &[u16]) -> Self {
        let minor = if parts.len() > 1 {
            Some(parts[1])
        } else {
            None
        };
        let patch = if parts.len() > 2 {
            Some(parts[2])
        } else {
            None
        };
        Self(Release::Nvidia(parts[0], minor, patch))
    }

    /// The first number of an NVIDIA driver; `None` for ROCm.
    pub const fn nvidia_branch(self) -> Option<u16> {
        match self.0 {
            Release::Nvidia(branch, ..) => Some(branch),
            Release::Rocm(_) => None,
        }
    }

    /// The ROCm release; `None` for an NVIDIA driver.
    pub const fn rocm(self) -> Option<RocmVersion> {
        match self.0 {
            Release::Rocm(version) => Some(version),
            Release::Nvidia(..) => None,
        }
    }

    /// The kind of code that it loads: CUDA's or ROCm's.
    pub fn api(self) -> crate::Api {
        if self.rocm().is_some() {
            crate::Api::Rocm
        } else {
            crate::Api::Cuda
        }
    }

    /// Whether this driver is `floor` or later. Drivers of different vendors never are.
    pub fn is_at_least(self, floor: Self) -> bool {
        self.rocm().is_some() == floor.rocm().is_some() && self.filled_with(u16::MAX) >= floor
    }

    /// The oldest release that this name covers.
    pub(crate) fn oldest(self) -> Self {
        self.filled_with(0)
    }

    fn filled_with(self, missing: u16) -> Self {
        match self.0 {
            Release::Nvidia(branch, minor, patch) => {
                Self::nvidia(&[branch, minor.unwrap_or(missing), patch.unwrap_or(missing)])
            }
            Release::Rocm(_) => self,
        }
    }

    /// The driver as the subject of a sentence.
    pub(crate) fn in_words(self) -> String {
        format!(
            "{} {self}",
            if self.rocm().is_some() {
                "ROCm"
            } else {
                "driver"
            }
        )
    }
}

impl From<RocmVersion> for Driver {
    fn from(version: RocmVersion) -> Self {
        Self(Release::Rocm(version))
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Release::Nvidia(branch, minor, patch) => {
                write!(f, "{branch}")?;
                minor
                    .into_iter()
                    .chain(patch)
                    .try_for_each(|part| write!(f, ".{part:02}"))
            }
            Release::Rocm(version) => version.fmt(f),
        }
    }
}

/// Reads `580.95.05`, `580`, `r580`, `cuda12.4` (the branch that came with it) and `rocm6.3`.
impl FromStr for Driver {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_ascii_lowercase();
        let after = |prefix| {
            lower
                .strip_prefix(prefix)
                .map(|rest: &str| rest.trim_start_matches([' ', '-', '_']))
        };
        if let Some(version) = after("rocm") {
            return Ok(version.parse::<RocmVersion>()?.into());
        }
        if let Some(version) = after("cuda") {
            let version: CudaVersion = version.parse()?;
            return catalog::branch_of(version).ok_or_else(|| {
                Error::new(
                    ErrorKind::InvalidValue,
                    format!("the catalog has no CUDA {version}; name a driver version"),
                )
            });
        }
        let parts: Option<Vec<u16>> = after("r")
            .unwrap_or(&lower)
            .split('.')
            .map(number)
            .collect();
        match parts {
            Some(parts) if parts.len() <= 3 && parts[0] >= 100 => Ok(Self::nvidia(&parts)),
            Some(parts) if parts.len() <= 3 => Err(Error::invalid_value(
                text,
                &format!("a driver version; did you mean cuda{lower} or rocm{lower}?"),
            )),
            _ => Err(Error::invalid_value(
                text,
                "a driver such as 580.95.05, 580, cuda12.4 or rocm6.3",
            )),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Driver {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Without its prefix a ROCm release would not parse back.
        serializer.collect_str(&format_args!(
            "{}{self}",
            if self.rocm().is_some() { "rocm" } else { "" }
        ))
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Driver {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}
