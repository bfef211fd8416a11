//! What a container says an image is for.

use gpuport_core::Target;

/// The device that an image is labelled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Label {
    /// A CPU.
    Host,
    /// An NVIDIA or AMD GPU.
    Gpu(Target),
    /// Any AMD GPU, through SPIR-V.
    AmdSpirv,
    /// A GPU that the label does not name, or that gpuport does not know.
    Other,
}

impl Label {
    /// From a target triple and an architecture such as `gfx90a:xnack-`.
    pub fn new(triple: &str, architecture: &str) -> Self {
        let machine = triple.split('-').next().unwrap_or_default();
        let is_cpu = [
            "x86",
            "i386",
            "i686",
            "aarch64",
            "arm",
            "powerpc",
            "ppc",
            "riscv",
            "s390",
            "loongarch",
        ];
        match architecture.parse() {
            _ if is_cpu.iter().any(|name| machine.starts_with(name)) => Self::Host,
            _ if machine.starts_with("spirv") && triple.contains("-amd") => Self::AmdSpirv,
            Ok(target) if machine.starts_with("amdg") || machine.starts_with("nvptx") => {
                Self::Gpu(target)
            }
            _ => Self::Other,
        }
    }

    /// From a bundle id such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub fn from_bundle_id(id: &str) -> Self {
        match id.split_once('-') {
            Some(("host", _)) => Self::Host,
            // The triple has three fields or four, so the target is found by its spelling.
            Some((_, rest)) => Self::new(
                rest,
                rest.find("-gfx")
                    .or(rest.find("-sm_"))
                    .map_or("", |at| &rest[at + 1..]),
            ),
            None => Self::Other,
        }
    }

    /// Whether the image is CPU code.
    pub fn is_host(self) -> bool {
        self == Self::Host
    }

    /// The GPU, where one is named.
    pub fn target(self) -> Option<Target> {
        if let Self::Gpu(target) = self {
            Some(target)
        } else {
            None
        }
    }
}
