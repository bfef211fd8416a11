//! AMD's processors and ROCm floors. Nothing here was measured on hardware.

use super::{Evidence::*, Source};
use crate::{Gfx, RocmVersion};

pub(crate) const LLVM_GUIDE: Source = Source(Documented, "LLVM's AMDGPU user guide");
pub(crate) const ROCM_HISTORY: Source = Source(
    Inferred,
    "the first ROCm release known to run on the processor",
);

/// From LLVM's release notes. No floor is published for earlier versions.
pub(crate) const CODE_OBJECT_6_FLOOR: RocmVersion = RocmVersion::new(6, 3);
/// Inferred from when clang gained `--offload-compress`.
pub(crate) const COMPRESSED_BUNDLE_FLOOR: RocmVersion = RocmVersion::new(6, 2);
pub(crate) const OLDEST_ROCM: RocmVersion = RocmVersion::new(4, 0);
pub(crate) const NEWEST_ROCM: RocmVersion = RocmVersion::new(7, 2);

#[derive(Debug)]
pub(crate) struct AmdGpu {
    pub(crate) processor: Gfx,
    machine: u8,
    pub(crate) generation: &'static str,
    pub(crate) generic: Option<Gfx>,
    pub(crate) first_rocm: Option<RocmVersion>,
}

const GFX9: Gfx = Gfx::generic(9, None);
const GFX9_4: Gfx = Gfx::generic(9, Some(4));
const GFX10_1: Gfx = Gfx::generic(10, Some(1));
const GFX10_3: Gfx = Gfx::generic(10, Some(3));
const GFX11: Gfx = Gfx::generic(11, None);
const GFX12: Gfx = Gfx::generic(12, None);

const GENERIC_MACHINES: [(u8, Gfx); 6] = [
    (0x51, GFX9),
    (0x52, GFX10_1),
    (0x53, GFX10_3),
    (0x54, GFX11),
    (0x59, GFX12),
    (0x5f, GFX9_4),
];

/// `first_rocm` is in tenths; 0 where it is not known, or older than any release that matters.
const fn gpu(
    name: u16,
    machine: u8,
    generation: &'static str,
    generic: Option<Gfx>,
    first_rocm: u16,
) -> AmdGpu {
    let first_rocm = if first_rocm == 0 {
        None
    } else {
        Some(RocmVersion::new(first_rocm / 10, first_rocm % 10))
    };
    AmdGpu {
        processor: Gfx::from_digits(name),
        machine,
        generation,
        generic,
        first_rocm,
    }
}

pub(crate) const AMD_GPUS: &[AmdGpu] = &[
    gpu(0x803, 0x2a, "GCN 4", None, 0),
    gpu(0x900, 0x2c, "Vega", Some(GFX9), 0),
    gpu(0x902, 0x2d, "Vega", Some(GFX9), 0),
    gpu(0x904, 0x2e, "Vega", Some(GFX9), 0),
    gpu(0x906, 0x2f, "Vega", Some(GFX9), 0),
    gpu(0x908, 0x30, "CDNA", None, 0),
    gpu(0x909, 0x31, "Vega", Some(GFX9), 0),
    gpu(0x90a, 0x3f, "CDNA 2", None, 43),
    gpu(0x90c, 0x32, "Vega", Some(GFX9), 0),
    gpu(0x940, 0x40, "CDNA 3", None, 57),
    gpu(0x941, 0x4b, "CDNA 3", None, 57),
    gpu(0x942, 0x4c, "CDNA 3", Some(GFX9_4), 60),
    gpu(0x950, 0x4f, "CDNA 4", Some(GFX9_4), 70),
    gpu(0x1010, 0x33, "RDNA", Some(GFX10_1), 0),
    gpu(0x1011, 0x34, "RDNA", Some(GFX10_1), 0),
    gpu(0x1012, 0x35, "RDNA", Some(GFX10_1), 0),
    gpu(0x1013, 0x42, "RDNA", Some(GFX10_1), 0),
    gpu(0x1030, 0x36, "RDNA 2", Some(GFX10_3), 43),
    gpu(0x1031, 0x37, "RDNA 2", Some(GFX10_3), 43),
    gpu(0x1032, 0x38, "RDNA 2", Some(GFX10_3), 43),
    gpu(0x1033, 0x39, "RDNA 2", Some(GFX10_3), 0),
    gpu(0x1034, 0x3e, "RDNA 2", Some(GFX10_3), 0),
    gpu(0x1035, 0x3d, "RDNA 2", Some(GFX10_3), 0),
    gpu(0x1036, 0x45, "RDNA 2", Some(GFX10_3), 0),
    gpu(0x1100, 0x41, "RDNA 3", Some(GFX11), 55),
    gpu(0x1101, 0x46, "RDNA 3", Some(GFX11), 55),
    gpu(0x1102, 0x47, "RDNA 3", Some(GFX11), 55),
    gpu(0x1103, 0x44, "RDNA 3", Some(GFX11), 55),
    gpu(0x1150, 0x43, "RDNA 3.5", Some(GFX11), 60),
    gpu(0x1151, 0x4a, "RDNA 3.5", Some(GFX11), 60),
    gpu(0x1152, 0x55, "RDNA 3.5", Some(GFX11), 63),
    gpu(0x1153, 0x58, "RDNA 3.5", Some(GFX11), 64),
    gpu(0x1200, 0x48, "RDNA 4", Some(GFX12), 63),
    gpu(0x1201, 0x4e, "RDNA 4", Some(GFX12), 63),
];

pub(crate) fn amd_gpu(processor: Gfx) -> Option<&'static AmdGpu> {
    AMD_GPUS.iter().find(|gpu| gpu.processor == processor)
}

pub(crate) fn gfx_of_machine(code: u8) -> Option<Gfx> {
    let exact = AMD_GPUS.iter().map(|gpu| (gpu.machine, gpu.processor));
    exact
        .chain(GENERIC_MACHINES)
        .find(|&(machine, _)| machine == code)
        .map(|(_, processor)| processor)
}
