//! Questions that are always put to the built-in catalog.

use super::facts::Catalog;
use super::releases::CudaRelease;
use crate::error::Error;
use crate::model::amd_target::Gfx;
use crate::model::cuda_target::{CudaTarget, Sm};
use crate::model::driver::Driver;
use crate::model::version::PtxVersion;
use std::str::FromStr;

/// Every CUDA release in the built-in catalog, oldest first.
pub fn cuda_releases() -> &'static [CudaRelease] {
    Catalog::builtin().cuda_releases()
}

/// [`Catalog::first_driver_for_ptx`] of the built-in catalog.
pub fn first_driver_for_ptx(version: PtxVersion) -> Option<Driver> {
    Catalog::builtin().first_driver_for_ptx(version)
}

impl CudaTarget {
    /// Whether PTX with this `.target` compiles for the GPU.
    pub fn ptx_runs_on(self, gpu: Sm) -> bool {
        Catalog::builtin().nvidia.ptx_runs_on(self, gpu)
    }

    /// Whether a cubin of this target is certain to run on the GPU.
    pub fn cubin_runs_on(self, gpu: Sm) -> bool {
        Catalog::builtin().nvidia.cubin_runs_on(self, gpu)
    }

    /// The first PTX version that knows this target; `None` if the built-in catalog does not.
    pub fn first_ptx_version(self) -> Option<PtxVersion> {
        Catalog::builtin().nvidia.first_ptx_version(self)
    }
}

impl Gfx {
    /// The processor with this `EF_AMDGPU_MACH` code, if the built-in catalog has it.
    pub fn from_elf_machine(code: u8) -> Option<Self> {
        Catalog::builtin().amd().with_elf_machine(code)
    }

    /// Whether code for this processor runs on `gpu`: they are the same, or this is its generic
    /// processor.
    pub fn runs_on(self, gpu: Self) -> bool {
        Catalog::builtin().amd().runs_on(self, gpu)
    }
}

/// See [`Catalog::driver`].
impl FromStr for Driver {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Catalog::builtin().driver(text)
    }
}

serde_as_text!(Driver, id);

#[cfg(test)]
mod tests {
    use super::*;

    fn target(text: &str) -> CudaTarget {
        text.parse().unwrap()
    }

    #[test]
    fn a_cubin_runs_on_later_desktop_gpus_of_its_major_version() {
        assert!(target("sm_80").cubin_runs_on(Sm::new(89)));
        assert!(!target("sm_86").cubin_runs_on(Sm::new(80)));
        assert!(!target("sm_80").cubin_runs_on(Sm::new(90)));
        assert!(!target("sm_80").cubin_runs_on(Sm::new(87)));
        assert!(!target("sm_100a").cubin_runs_on(Sm::new(103)));
    }

    #[test]
    fn code_for_thors_old_number_is_for_thor_alone() {
        assert!(target("sm_101").cubin_runs_on(Sm::new(110)));
        assert!(!target("sm_101").cubin_runs_on(Sm::new(103)));
        assert!(!target("sm_100f").ptx_runs_on(Sm::new(101)));
    }

    #[test]
    fn a_suffix_needs_both_its_own_ptx_version_and_its_gpus() {
        let first = |text| {
            target(text)
                .first_ptx_version()
                .map(|version| version.to_string())
        };
        assert_eq!(first("sm_90a").unwrap(), "8.0");
        assert_eq!(first("sm_100a").unwrap(), "8.6");
        assert_eq!(first("sm_100f").unwrap(), "8.8");
        assert_eq!(first("sm_80a"), None);
        assert_eq!(first("sm_90f"), None);
    }

    #[test]
    fn generic_code_runs_on_its_family() {
        let generic = Gfx::from_elf_machine(0x54).unwrap();
        assert_eq!(generic.to_string(), "gfx11-generic");
        assert!(generic.runs_on(Gfx::from_elf_machine(0x41).unwrap()));
        assert!(!generic.runs_on(Gfx::from_elf_machine(0x4c).unwrap()));
    }

    #[cfg(feature = "serde")]
    #[test]
    fn a_saved_rocm_release_parses_back() {
        let rocm: Driver = "rocm6.3".parse().unwrap();
        let saved = serde_json::to_string(&rocm).unwrap();
        assert_eq!(serde_json::from_str::<Driver>(&saved).unwrap(), rocm);
    }
}
