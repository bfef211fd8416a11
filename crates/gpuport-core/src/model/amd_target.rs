//! AMD processors and the target ids that code objects are built for.

use crate::{Error, catalog, model::version::number};
use std::{fmt, str::FromStr};

/// An AMD processor such as `gfx90a`, or a generic one such as `gfx11-generic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gfx {
    major: u16,
    minor: Option<u8>,
    /// Absent in a generic processor.
    stepping: Option<u8>,
}

impl Gfx {
    /// The processor whose name spells these hexadecimal digits, the major ones read as decimal.
    pub(crate) const fn from_digits(digits: u16) -> Self {
        let major = (digits >> 12) * 10 + (digits >> 8 & 0xf);
        Self {
            major,
            minor: Some((digits >> 4 & 0xf) as u8),
            stepping: Some((digits & 0xf) as u8),
        }
    }

    pub(crate) const fn generic(major: u16, minor: Option<u8>) -> Self {
        Self {
            major,
            minor,
            stepping: None,
        }
    }

    /// The processor with this `EF_AMDGPU_MACH` code, if the catalog has it.
    pub fn from_elf_machine(code: u8) -> Option<Self> {
        catalog::gfx_of_machine(code)
    }

    /// Whether this stands for a family of processors.
    pub const fn is_generic(self) -> bool {
        self.stepping.is_none()
    }

    /// Whether code for this processor runs on `gpu`: they are the same, or this is its generic processor.
    pub fn runs_on(self, gpu: Self) -> bool {
        self == gpu || catalog::amd_gpu(gpu).is_some_and(|known| known.generic == Some(self))
    }

    pub(crate) const fn major(self) -> u16 {
        self.major
    }

    fn parse(lower: &str) -> Option<Self> {
        let name = lower.strip_prefix("gfx").filter(|name| name.is_ascii())?;
        let digit = |text: &str| {
            number(text)
                .filter(|&digit| digit < 16)
                .map(|digit| digit as u8)
        };
        if let Some(family) = name.strip_suffix("-generic") {
            return match family.split_once('-') {
                Some((major, minor)) => Some(Self::generic(number(major)?, Some(digit(minor)?))),
                None => Some(Self::generic(number(family)?, None)),
            };
        }
        let (major, rest) = name.split_at(name.len().checked_sub(2)?);
        let stepping = u8::from_str_radix(&rest[1..], 16).ok()?;
        Some(Self {
            major: number(major)?,
            minor: Some(digit(&rest[..1])?),
            stepping: Some(stepping),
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
        for (name, mode) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = mode {
                write!(f, ":{name}{}", if on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

impl FromStr for AmdTarget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid =
            || Error::invalid_value(text, "an AMD target such as gfx942 or gfx90a:xnack-");
        let lower = text.trim().to_ascii_lowercase();
        let mut parts = lower.split(':');
        let mut target = Self::new(parts.next().and_then(Gfx::parse).ok_or_else(invalid)?);
        for feature in parts {
            match feature {
                "xnack+" | "xnack-" => target.xnack = Some(feature.ends_with('+')),
                "sramecc+" | "sramecc-" => target.sramecc = Some(feature.ends_with('+')),
                _ => return Err(invalid()),
            }
        }
        Ok(target)
    }
}

serde_as_text!(AmdTarget);
