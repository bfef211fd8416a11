//! The CPU side: what a host binary runs on, and which GPU runtime it links.

use super::version::Toolkit;
use crate::error::Error;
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

/// A host platform. Its system, its processor or both may be left unstated.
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

    /// This platform, with what it leaves unstated taken from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self::new(self.os.or(other.os), self.cpu.or(other.cpu))
    }

    /// Whether the two state different systems or different processors.
    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        self.or(other) != other.or(self)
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

/// Reads `aarch64`, `linux-x86_64`, a target triple, a wheel's platform tag or a conda
/// subdirectory.
impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // The usual name of this processor holds a separator, so it is replaced before splitting.
        let lower = text.trim().to_ascii_lowercase();
        let lower = lower.replace("x86_64", "amd64").replace("x86-64", "amd64");
        // Python's name for Windows on 32-bit x86. Node's `win32-x64` goes on to name another.
        let lower = lower.replace("win32", "windows-x86");

        let mut host = Self::default();
        for word in lower.split(['-', '_', '/', '.', ' ']) {
            if let Some(cpu) = cpu_named(word) {
                host.cpu = Some(cpu);
            } else if let Some(os) = os_named(word) {
                host.os = Some(os);
            } else if !is_filler(word, host) {
                return Err(Error::invalid_value(
                    text,
                    "a host such as aarch64 or linux-x86_64",
                ));
            }
        }
        Ok(host)
    }
}

serde_as_text!(Host);

fn cpu_named(word: &str) -> Option<Cpu> {
    match word {
        "amd64" | "x64" | "64" => Some(Cpu::X86_64),
        "aarch64" | "arm64" | "sbsa" => Some(Cpu::Aarch64),
        "ppc64" | "ppc64le" | "ppc64el" | "powerpc64le" => Some(Cpu::Ppc64),
        "riscv64" => Some(Cpu::Riscv64),
        "x86" | "i386" | "i686" => Some(Cpu::X86),
        "arm" | "armv6l" | "armv7l" | "armhf" => Some(Cpu::Arm),
        "other" | "s390x" | "loongarch64" => Some(Cpu::Other),
        _ => None,
    }
}

fn os_named(word: &str) -> Option<Os> {
    match word {
        "win" | "windows" => Some(Os::Windows),
        "macos" | "macosx" | "osx" | "darwin" => Some(Os::MacOs),
        "android" => Some(Os::Linux),
        _ if word.contains("linux") => Some(Os::Linux),
        _ => None,
    }
}

/// Whether the word says nothing that matters here: a vendor, a C library, or a version of the
/// system that came before it, as in `manylinux_2_28`.
fn is_filler(word: &str, so_far: Host) -> bool {
    let is_system_version = so_far.os.is_some() && word.parse::<u16>().is_ok();
    is_system_version
        || matches!(
            word,
            "any" | "unknown" | "pc" | "apple" | "gnu" | "musl" | "msvc"
        )
}

/// A GPU runtime library that a host binary links dynamically.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Runtime {
    /// `libcudart`.
    Cuda(Toolkit),
    /// `libamdhip64`, with its major version. Up to 7 that is also ROCm's.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn host(text: &str) -> Host {
        text.parse().unwrap()
    }

    #[test]
    fn packaging_systems_spell_one_platform_in_many_ways() {
        let linux = Host::new(Some(Os::Linux), Some(Cpu::X86_64));
        for text in [
            "linux-x86_64",
            "x86_64-unknown-linux-gnu",
            "manylinux_2_28_x86_64",
            "linux-64",
        ] {
            assert_eq!(host(text), linux, "{text}");
        }
        assert_eq!(host("win_amd64").to_string(), "windows-x86_64");
        assert_eq!(host("win32").to_string(), "windows-x86");
        assert_eq!(host("linux_s390x").to_string(), "linux-other");
        assert_eq!(host("any"), Host::default());
    }

    #[test]
    fn an_unknown_word_is_an_error() {
        assert!("linux-sparc".parse::<Host>().is_err());
        assert!("28".parse::<Host>().is_err());
    }

    #[test]
    fn only_what_both_state_can_conflict() {
        assert!(host("linux-x86_64").conflicts_with(host("aarch64")));
        assert!(host("linux").conflicts_with(host("windows-x86_64")));
        assert!(!host("linux").conflicts_with(host("aarch64")));
    }
}
