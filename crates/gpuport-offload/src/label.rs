//! What a container says an image is for.

use gpuport_core::{BundleId, Target};

/// How the first field of a CPU's triple starts.
const CPU_MACHINES: [&str; 10] = [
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
/// The same for the GPUs whose architectures gpuport knows.
const GPU_MACHINES: [&str; 2] = ["amdg", "nvptx"];

/// The kinds of offloading whose entries HIP looks at.
const HIP_KINDS: [&str; 3] = ["hip", "hipv4", "hcc"];
const HIP_TRIPLE: &str = "amdgcn-amd-amdhsa";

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
        let is_one_of = |machines: &[&str]| machines.iter().any(|name| triple.starts_with(name));
        if is_one_of(&CPU_MACHINES) {
            Self::Host
        } else if is_one_of(&GPU_MACHINES) {
            architecture.parse().map_or(Self::Other, Self::Gpu)
        } else if triple.starts_with("spirv") && triple.contains("-amd") {
            Self::AmdSpirv
        } else {
            Self::Other
        }
    }

    /// From a bundle id such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub fn from_bundle_id(id: &str) -> Self {
        let Some((offload_kind, rest)) = id.split_once('-') else {
            return Self::Other;
        };
        if offload_kind == "host" {
            return Self::Host;
        }

        // The triple has three fields or four, so the architecture is found by its spelling.
        let architecture = match rest.find("-gfx").or(rest.find("-sm_")) {
            Some(dash) => &rest[dash + 1..],
            None => "",
        };
        Self::new(rest, architecture)
    }

    /// What HIP makes of the bundle id that this label came from.
    pub(crate) fn as_hip_sees(self, id: &str) -> Option<BundleId> {
        let (offload_kind, rest) = id.split_once('-')?;
        let is_hip = HIP_KINDS.contains(&offload_kind);
        let (Self::Gpu(Target::Amd(target)), Some((triple, _))) = (self, rest.split_once("-gfx"))
        else {
            return if is_hip {
                None
            } else {
                Some(BundleId::NotForHip)
            };
        };

        Some(match triple.strip_prefix(HIP_TRIPLE) {
            Some("-" | "" | "-unknown") if offload_kind == "openmp" => BundleId::OpenMp(target),
            _ if !is_hip => BundleId::NotForHip,
            Some("-") => BundleId::Hip(target),
            Some("" | "-unknown") => BundleId::LooseTriple(target),
            _ => BundleId::OtherTriple(target),
        })
    }

    /// Whether the image is CPU code.
    pub fn is_host(self) -> bool {
        self == Self::Host
    }

    /// The GPU, where one is named.
    pub fn target(self) -> Option<Target> {
        match self {
            Self::Gpu(target) => Some(target),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_label(id: &str, expected: Label) {
        assert_eq!(Label::from_bundle_id(id), expected, "{id}");
    }

    fn gpu(target: &str) -> Label {
        Label::Gpu(target.parse().unwrap())
    }

    #[test]
    fn the_triple_may_have_three_fields_or_four() {
        assert_label("hip-amdgcn-amd-amdhsa-gfx906", gpu("gfx906"));
        assert_label("hipv4-amdgcn-amd-amdhsa--gfx906", gpu("gfx906"));
        assert_label("openmp-nvptx64-nvidia-cuda--sm_90a", gpu("sm_90a"));
    }

    #[test]
    fn the_architecture_may_contain_dashes() {
        for target in ["gfx90a:sramecc+:xnack-", "gfx10-3-generic"] {
            assert_label(&format!("hipv4-amdgcn-amd-amdhsa--{target}"), gpu(target));
        }
    }

    #[test]
    fn hip_goes_by_the_kind_and_the_triple_too() {
        let seen = |start: &str| {
            let id = format!("{start}-gfx906");
            Label::from_bundle_id(&id).as_hip_sees(&id).unwrap()
        };
        let target = "gfx906".parse().unwrap();
        assert_eq!(seen("hip-amdgcn-amd-amdhsa-"), BundleId::Hip(target));
        assert_eq!(seen("hip-amdgcn-amd-amdhsa"), BundleId::LooseTriple(target));
        assert_eq!(
            seen("hipv4-amdgpu9.06-amd-amdhsa-"),
            BundleId::OtherTriple(target)
        );
        assert_eq!(seen("openmp-amdgcn-amd-amdhsa-"), BundleId::OpenMp(target));
        assert_eq!(seen("sycl-amdgcn-amd-amdhsa-"), BundleId::NotForHip);
    }

    #[test]
    fn offloading_to_a_cpu_is_host_code() {
        assert_label("host-sparc-unknown-linux", Label::Host);
        assert_label("openmp-x86_64-unknown-linux-gnu", Label::Host);
    }

    #[test]
    fn only_amds_spirv_is_for_any_amd_gpu() {
        assert_label("hip-spirv64-amd-amdhsa--amdgcnspirv", Label::AmdSpirv);
        assert_label("openmp-spirv64-intel", Label::Other);
    }

    #[test]
    fn a_gpu_without_an_architecture_is_not_named() {
        assert_label("openmp-nvptx64-nvidia-cuda", Label::Other);
    }
}
