//! AMD processors and the target ids that code objects are built for.

use super::version::number;
use crate::error::Error;
use crate::words::trimmed_lowercase;
use std::{fmt, str::FromStr};

/// An AMD processor such as `gfx90a`, or a generic one such as `gfx11-generic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gfx {
    major: u16,
    /// Absent in a generic processor that spans a whole major version.
    minor: Option<u8>,
    /// Absent in every generic processor.
    stepping: Option<u8>,
}

impl Gfx {
    /// Whether this stands for a family of processors.
    pub const fn is_generic(self) -> bool {
        self.stepping.is_none()
    }

    pub(crate) const fn major(self) -> u16 {
        self.major
    }

    /// The value of `HSA_OVERRIDE_GFX_VERSION` that makes a GPU pass for this processor, such as
    /// `9.0.10` for gfx90a.
    pub(crate) fn override_version(self) -> String {
        let minor = self.minor.unwrap_or_default();
        let stepping = self.stepping.unwrap_or_default();
        format!("{}.{minor}.{stepping}", self.major)
    }

    fn parse(lower: &str) -> Option<Self> {
        let name = lower.strip_prefix("gfx")?;
        match name.strip_suffix("-generic") {
            Some(family) => Self::parse_generic(family),
            None => Self::parse_exact(name),
        }
    }

    /// Reads `11` or `10-3`.
    fn parse_generic(family: &str) -> Option<Self> {
        let mut parts = family.splitn(2, '-');
        let major = number(parts.next()?)?;
        let minor = match parts.next() {
            Some(minor) => Some(number(minor).filter(|&minor| minor < 16)? as u8),
            None => None,
        };
        Some(Self {
            major,
            minor,
            stepping: None,
        })
    }

    /// Reads `90a` or `1100`. The last character is the stepping, in hexadecimal, and the one
    /// before it is the minor version.
    fn parse_exact(name: &str) -> Option<Self> {
        let mut characters = name.chars();
        let stepping = characters.next_back()?.to_digit(16)?;
        let minor = characters.next_back()?.to_digit(10)?;
        Some(Self {
            major: number(characters.as_str())?,
            minor: Some(minor as u8),
            stepping: Some(stepping as u8),
        })
    }
}

impl fmt::Display for Gfx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.minor, self.stepping) {
            (Some(minor), Some(stepping)) => write!(f, "gfx{}{minor}{stepping:x}", self.major),
            (Some(minor), None) => write!(f, "gfx{}-{minor}-generic", self.major),
            (None, _) => write!(f, "gfx{}-generic", self.major),
        }
    }
}

/// An AMD target id such as `gfx90a:sramecc+:xnack-`. A mode that is left out fits both settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AmdTarget {
    processor: Gfx,
    sramecc: Option<bool>,
    xnack: Option<bool>,
}

impl AmdTarget {
    /// The target for this processor in any mode.
    pub const fn new(processor: Gfx) -> Self {
        Self {
            processor,
            sramecc: None,
            xnack: None,
        }
    }

    /// Sets the SRAM error correction mode.
    #[must_use]
    pub const fn with_sramecc(mut self, sramecc: Option<bool>) -> Self {
        self.sramecc = sramecc;
        self
    }

    /// Sets the page fault replay mode.
    #[must_use]
    pub const fn with_xnack(mut self, xnack: Option<bool>) -> Self {
        self.xnack = xnack;
        self
    }

    /// The processor.
    pub const fn processor(self) -> Gfx {
        self.processor
    }

    /// Whether SRAM error correction must be on or off.
    pub const fn sramecc(self) -> Option<bool> {
        self.sramecc
    }

    /// Whether page fault replay must be on or off.
    pub const fn xnack(self) -> Option<bool> {
        self.xnack
    }
}

impl fmt::Display for AmdTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.processor)?;
        write_mode(f, "sramecc", self.sramecc)?;
        write_mode(f, "xnack", self.xnack)
    }
}

fn write_mode(f: &mut fmt::Formatter<'_>, name: &str, mode: Option<bool>) -> fmt::Result {
    match mode {
        Some(true) => write!(f, ":{name}+"),
        Some(false) => write!(f, ":{name}-"),
        None => Ok(()),
    }
}

impl FromStr for AmdTarget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid =
            || Error::invalid_value(text, "an AMD target such as gfx942 or gfx90a:xnack-");
        let lower = trimmed_lowercase(text);
        let mut parts = lower.split(':');
        let processor = parts.next().and_then(Gfx::parse).ok_or_else(invalid)?;

        let mut target = Self::new(processor);
        for mode in parts {
            match mode {
                "xnack+" => target.xnack = Some(true),
                "xnack-" => target.xnack = Some(false),
                "sramecc+" => target.sramecc = Some(true),
                "sramecc-" => target.sramecc = Some(false),
                _ => return Err(invalid()),
            }
        }
        Ok(target)
    }
}

serde_as_text!(AmdTarget);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn target_ids_print_as_llvm_spells_them() {
        for text in [
            "gfx90a",
            "gfx1100",
            "gfx11-generic",
            "gfx10-3-generic",
            "gfx90a:sramecc+:xnack-",
        ] {
            assert_eq!(text.parse::<AmdTarget>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn modes_may_come_in_any_order_and_case() {
        let target: AmdTarget = "GFX942:XNACK+:sramecc-".parse().unwrap();
        assert_eq!(target.xnack(), Some(true));
        assert_eq!(target.sramecc(), Some(false));
    }

    #[test]
    fn what_is_no_target_id_is_refused() {
        for text in ["gfx", "gfx90", "gfx9é0", "gfx90a:xnack", "sm_90"] {
            assert!(text.parse::<AmdTarget>().is_err(), "{text}");
        }
    }
}
