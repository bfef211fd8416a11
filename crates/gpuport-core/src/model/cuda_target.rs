//! NVIDIA compute capabilities and the targets that code is built for.

use super::version::number;
use crate::error::Error;
use crate::words::trimmed_lowercase;
use std::{fmt, str::FromStr};

/// An NVIDIA compute capability: `sm_86` is 8.6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sm(u16);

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
        let lower = trimmed_lowercase(text);
        let name = without_prefix(&lower);

        let suffix = match name.chars().last() {
            Some('a') => Suffix::Architecture,
            Some('f') => Suffix::Family,
            _ => Suffix::Plain,
        };
        let digits = name.strip_suffix(['a', 'f']).unwrap_or(name);

        match capability(digits) {
            Some(sm) => Ok(Self::new(sm, suffix)),
            None => Err(Error::invalid_value(
                text,
                "a CUDA target such as sm_86 or 9.0a",
            )),
        }
    }
}

serde_as_text!(CudaTarget);

fn without_prefix(name: &str) -> &str {
    match name.strip_prefix("compute").or(name.strip_prefix("sm")) {
        Some(rest) => rest.strip_prefix(['_', '-', ' ']).unwrap_or(rest),
        None => name,
    }
}

/// Reads `86` or `8.6`.
fn capability(digits: &str) -> Option<Sm> {
    let value = match digits.as_bytes() {
        [.., b'.', _] => number(&digits.replacen('.', "", 1))?,
        _ => number(digits)?,
    };
    (10..1000).contains(&value).then_some(Sm(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_same_target() {
        let expected = CudaTarget::new(Sm::new(90), Suffix::Architecture);
        for text in ["sm_90a", "SM90A", "compute_90a", "90a", " 9.0a"] {
            assert_eq!(text.parse(), Ok(expected), "{text}");
        }
        assert_eq!(expected.to_string(), "sm_90a");
    }

    #[test]
    fn what_is_no_capability_is_refused() {
        for text in ["sm_", "9", "9.00", "sm_1000", "90b", "90af", "-90"] {
            assert!(text.parse::<CudaTarget>().is_err(), "{text}");
        }
    }
}
