//! The CPU side: what a host binary runs on, and which GPU runtime it links.

use crate::{Error, Toolkit};
use std::{fmt, str::FromStr};

named_enum! {
    /// A host processor family.
    Cpu {
        /// 64-bit x86.
        X86_64 = "x86_64",
        /// 64-bit Arm.
        Aarch64 = "aarch64",
        /// 64-bit POWER.
        Ppc64 = "ppc64",
        /// 64-bit RISC-V.
        Riscv64 = "riscv64",
        /// 32-bit x86.
        X86 = "x86",
        /// 32-bit Arm.
        Arm = "arm",
        /// Any other processor.
        Other = "other",
    }
}

named_enum! {
    /// A host operating system. Every ELF file counts as Linux.
    Os {
        /// Linux and Android.
        Linux = "linux",
        /// Windows.
        Windows = "windows",
        /// macOS.
        MacOs = "macos",
    }
}

/// A host platform; either half may be open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Host {
    os: Option<Os>,
    cpu: Option<Cpu>,
}

impl Host {
    /// The platform with this system and processor.
    pub const fn new(os: Option<Os>, cpu: Option<Cpu>) -> Self {
        Self { os, cpu }
    }

    /// The operating system, if stated.
    pub const fn os(self) -> Option<Os> {
        self.os
    }

    /// The processor, if stated.
    pub const fn cpu(self) -> Option<Cpu> {
        self.cpu
    }

    /// Whether both state a half and disagree on it.
    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        self.os.zip(other.os).is_some_and(|(a, b)| a != b)
            || self.cpu.zip(other.cpu).is_some_and(|(a, b)| a != b)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.os, self.cpu) {
            (Some(os), Some(cpu)) => write!(f, "{os}-{cpu}"),
            (Some(os), None) => os.fmt(f),
            (None, Some(cpu)) => cpu.fmt(f),
            (None, None) => f.write_str("any"),
        }
    }
}

/// Reads `aarch64`, `linux-x86_64`, a target triple, a wheel's platform tag or a conda subdirectory.
impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text
            .trim()
            .to_ascii_lowercase()
            .replace("x86_64", "amd64")
            .replace("x86-64", "amd64");
        let (mut host, mut understood) = (Self::default(), true);
        for word in lower.split(['-', '_', '/', '.', ' ']) {
            match word {
                "amd64" | "x64" | "64" => host.cpu = Some(Cpu::X86_64),
                "aarch64" | "arm64" | "sbsa" => host.cpu = Some(Cpu::Aarch64),
                "ppc64" | "ppc64le" | "ppc64el" | "powerpc64le" => host.cpu = Some(Cpu::Ppc64),
                "riscv64" => host.cpu = Some(Cpu::Riscv64),
                "x86" | "i386" | "i686" => host.cpu = Some(Cpu::X86),
                "arm" | "armv7l" | "armhf" => host.cpu = Some(Cpu::Arm),
                "other" => host.cpu = Some(Cpu::Other),
                "win" | "windows" => host.os = Some(Os::Windows),
                "macos" | "macosx" | "osx" | "darwin" => host.os = Some(Os::MacOs),
                "android" => host.os = Some(Os::Linux),
                "any" | "unknown" | "pc" | "apple" | "gnu" | "musl" | "msvc" => {}
                _ if word.contains("linux") => host.os = Some(Os::Linux),
                _ => understood &= host.os.is_some() && word.parse::<u16>().is_ok(),
            }
        }
        understood
            .then_some(host)
            .ok_or_else(|| Error::invalid_value(text, "a host such as aarch64 or linux-x86_64"))
    }
}

serde_as_text!(Host);

/// A GPU runtime library that a host binary links dynamically.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Runtime {
    /// `libcudart`.
    Cuda(Toolkit),
    /// `libamdhip64`, with its major version, which is also ROCm's.
    Hip(u16),
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cuda(toolkit) => write!(f, "CUDA {toolkit} runtime"),
            Self::Hip(major) => write!(f, "HIP {major} runtime"),
        }
    }
}
