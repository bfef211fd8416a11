//! NVIDIA compute capabilities and the targets that code is built for.

use crate::{Error, PtxVersion, catalog, model::version::number};
use std::{fmt, str::FromStr};

/// An NVIDIA compute capability: `sm_86` is 8.6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sm(pub(crate) u16);

impl Sm {
    /// The capability with this number, such as 86 or 121.
    pub const fn new(number: u16) -> Self {
        Self(number)
    }

    /// The number in `sm_86`.
    pub const fn number(self) -> u16 {
        self.0
    }

    /// The 8 of 8.6.
    pub const fn major(self) -> u16 {
        self.0 / 10
    }

    /// The 6 of 8.6.
    pub const fn minor(self) -> u16 {
        self.0 % 10
    }

    /// CUDA 13 renamed Thor from 10.1 to 11.0; code for the old name still means that GPU.
    pub(crate) fn after_renaming(self) -> Self {
        if self.0 == 101 { Self(110) } else { self }
    }

    /// The number under which code built for `self` is held against `gpu`.
    pub(crate) fn as_seen_by(self, gpu: Self) -> Self {
        if self == gpu {
            self
        } else {
            self.after_renaming()
        }
    }
}

impl fmt::Display for Sm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.0)
    }
}

/// How far beyond its own number a [`CudaTarget`] reaches, from widest to narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Suffix {
    /// No suffix.
    Plain,
    /// `f`: this GPU and later ones of its family.
    Family,
    /// `a`: this GPU alone.
    Architecture,
}

/// What a cubin or PTX module was built for, such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CudaTarget {
    sm: Sm,
    suffix: Suffix,
}

impl CudaTarget {
    /// The target with this capability and suffix.
    pub const fn new(sm: Sm, suffix: Suffix) -> Self {
        Self { sm, suffix }
    }

    /// The compute capability.
    pub const fn sm(self) -> Sm {
        self.sm
    }

    /// The suffix.
    pub const fn suffix(self) -> Suffix {
        self.suffix
    }

    /// Whether PTX with this `.target` compiles for the GPU.
    pub fn ptx_runs_on(self, gpu: Sm) -> bool {
        let own = self.sm.as_seen_by(gpu);
        match self.suffix {
            Suffix::Plain => self.sm <= gpu,
            Suffix::Family => {
                own.major() == gpu.major()
                    && own <= gpu
                    && (own == gpu || gpu == gpu.after_renaming())
            }
            Suffix::Architecture => own == gpu,
        }
    }

    /// Whether a cubin of this target is certain to run on the GPU.
    pub fn cubin_runs_on(self, gpu: Sm) -> bool {
        let own = self.sm.as_seen_by(gpu);
        let shares_code = self.suffix != Suffix::Architecture
            && !catalog::is_tegra(own)
            && !catalog::is_tegra(gpu);
        own == gpu || (shares_code && own.major() == gpu.major() && own < gpu)
    }

    /// The first PTX version that knows this target; `None` if the catalog does not.
    pub fn first_ptx_version(self) -> Option<PtxVersion> {
        catalog::first_ptx_version(self)
    }
}

impl From<Sm> for CudaTarget {
    fn from(sm: Sm) -> Self {
        Self::new(sm, Suffix::Plain)
    }
}

impl fmt::Display for CudaTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.suffix {
            Suffix::Plain => "",
            Suffix::Family => "f",
            Suffix::Architecture => "a",
        };
        write!(f, "{}{suffix}", self.sm)
    }
}

/// Reads `sm_90a`, `compute_90a`, `90a` and `9.0a`, in any letter case.
impl FromStr for CudaTarget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_ascii_lowercase();
        let bare = ["compute", "sm"]
            .iter()
            .find_map(|prefix| lower.strip_prefix(prefix))
            .map_or(&*lower, |rest| {
                rest.strip_prefix(['_', '-', ' ']).unwrap_or(rest)
            });
        let (digits, suffix) = match (bare.strip_suffix('a'), bare.strip_suffix('f')) {
            (Some(digits), _) => (digits, Suffix::Architecture),
            (_, Some(digits)) => (digits, Suffix::Family),
            _ => (bare, Suffix::Plain),
        };
        let sm = match digits.split_once('.') {
            Some((major, minor)) if minor.len() == 1 => number(&format!("{major}{minor}")),
            Some(_) => None,
            None => number(digits),
        };
        let sm = sm.filter(|sm| (10..1000).contains(sm));
        let sm =
            sm.ok_or_else(|| Error::invalid_value(text, "a CUDA target such as sm_86 or 9.0a"))?;
        Ok(Self::new(Sm(sm), suffix))
    }
}

serde_as_text!(CudaTarget);
