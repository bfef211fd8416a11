//! NVIDIA's releases, architectures and driver floors.

use super::{CudaRelease, Evidence::*, Source};
use crate::{CudaTarget, CudaVersion, Driver, Os, PtxVersion, Sm, Suffix, Toolkit};

const PTX_MANUAL: Source = Source(Documented, "PTX ISA manual, release history");
const RELEASE_NOTES: Source = Source(Documented, "CUDA Toolkit release notes");
const COMPATIBILITY_GUIDE: Source = Source(Documented, "CUDA Compatibility guide");
const COMPAT_PACKAGE: Source = Source(Measured, "the cuda-compat 13.2 package");
const PUBLIC_REPORTS: Source = Source(Inferred, "public reports of nvidia-smi output");
const DRIVER_MATRIX: Source = Source(
    Documented,
    "Data Center Drivers manual; first branch from the PTX ISA manual",
);
const FIRST_PTX: Source = Source(Inferred, "the first driver whose PTX knows the target");
const JETPACK: Source = Source(
    Inferred,
    "desktop drivers; Jetson drivers come with JetPack and may differ",
);

const fn release(
    toolkit: u16,
    ptx: u16,
    linux: &[u16],
    windows: &[u16],
    source: Source,
) -> CudaRelease {
    let windows = if windows.is_empty() {
        None
    } else {
        Some(Driver::nvidia(windows))
    };
    CudaRelease {
        toolkit: cuda(toolkit),
        ptx: isa(ptx),
        linux: Driver::nvidia(linux),
        windows,
        source,
    }
}

const fn cuda(tenths: u16) -> CudaVersion {
    CudaVersion::new(tenths / 10, tenths % 10)
}

const fn isa(tenths: u16) -> PtxVersion {
    PtxVersion::new(tenths / 10, tenths % 10)
}

/// Toolkit and PTX version in tenths, Linux driver, Windows driver.
pub(super) const RELEASES: &[CudaRelease] = &[
    release(30, 20, &[195], &[], PTX_MANUAL),
    release(31, 21, &[256], &[], PTX_MANUAL),
    release(32, 22, &[260], &[], PTX_MANUAL),
    release(40, 23, &[270], &[], PTX_MANUAL),
    release(41, 30, &[285], &[], PTX_MANUAL),
    release(42, 30, &[295], &[], PTX_MANUAL),
    release(50, 31, &[302], &[], PTX_MANUAL),
    release(55, 32, &[319], &[], PTX_MANUAL),
    release(60, 40, &[331], &[], PTX_MANUAL),
    release(65, 41, &[340], &[], PTX_MANUAL),
    release(70, 42, &[346, 46], &[347, 62], RELEASE_NOTES),
    release(75, 43, &[352, 31], &[353, 66], RELEASE_NOTES),
    release(80, 50, &[367, 48], &[369, 30], RELEASE_NOTES),
    release(90, 60, &[384, 81], &[385, 54], RELEASE_NOTES),
    release(91, 61, &[390, 46], &[391, 29], RELEASE_NOTES),
    release(92, 62, &[396, 26], &[397, 44], RELEASE_NOTES),
    release(100, 63, &[410, 48], &[411, 31], RELEASE_NOTES),
    release(101, 64, &[418, 39], &[418, 96], RELEASE_NOTES),
    release(102, 65, &[440, 33], &[441, 22], RELEASE_NOTES),
    release(110, 70, &[450, 51, 5], &[451, 48], RELEASE_NOTES),
    release(111, 71, &[455, 23], &[456, 38], RELEASE_NOTES),
    release(112, 72, &[460, 27, 3], &[460, 82], RELEASE_NOTES),
    release(113, 73, &[465, 19, 1], &[465, 89], RELEASE_NOTES),
    release(114, 74, &[470, 42, 1], &[471, 11], RELEASE_NOTES),
    release(115, 75, &[495, 29, 5], &[496, 4], RELEASE_NOTES),
    release(116, 76, &[510, 39, 1], &[511, 23], RELEASE_NOTES),
    release(117, 77, &[515, 43, 4], &[516, 1], RELEASE_NOTES),
    release(118, 78, &[520, 61, 5], &[520, 6], RELEASE_NOTES),
    release(120, 80, &[525, 60, 13], &[527, 41], RELEASE_NOTES),
    release(121, 81, &[530, 30, 2], &[531, 14], RELEASE_NOTES),
    release(122, 82, &[535, 54, 3], &[536, 25], RELEASE_NOTES),
    release(123, 83, &[545, 23, 6], &[545, 84], RELEASE_NOTES),
    release(124, 84, &[550, 54, 14], &[551, 61], RELEASE_NOTES),
    release(125, 85, &[555, 42, 2], &[555, 85], RELEASE_NOTES),
    release(126, 85, &[560, 28, 3], &[560, 76], RELEASE_NOTES),
    release(127, 86, &[565], &[], PTX_MANUAL),
    release(128, 87, &[570, 26], &[570, 65], RELEASE_NOTES),
    release(129, 88, &[575, 51, 3], &[576, 2], RELEASE_NOTES),
    release(130, 90, &[580, 65, 6], &[], RELEASE_NOTES),
    release(131, 91, &[590, 44, 1], &[], RELEASE_NOTES),
    release(132, 92, &[595, 45, 4], &[], COMPAT_PACKAGE),
    release(133, 93, &[610], &[], PTX_MANUAL),
    release(134, 94, &[615], &[], PTX_MANUAL),
    release(135, 95, &[620], &[], PUBLIC_REPORTS),
];

pub(crate) const NEWEST: &CudaRelease = &RELEASES[RELEASES.len() - 1];

/// The oldest driver that can do something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Floor {
    pub(crate) linux: Driver,
    windows: Option<Driver>,
    pub(crate) source: Source,
}

impl Floor {
    const fn new(linux: &[u16], windows: &[u16], source: Source) -> Self {
        release(0, 0, linux, windows, source).floor()
    }

    pub(crate) fn on(self, os: Option<Os>) -> Driver {
        self.windows
            .filter(|_| os == Some(Os::Windows))
            .unwrap_or(self.linux)
    }
}

impl CudaRelease {
    const fn floor(&self) -> Floor {
        Floor {
            linux: self.linux,
            windows: self.windows,
            source: self.source,
        }
    }
}

pub(crate) const ZSTD_FLOOR: Floor = Floor::new(
    &[550, 54, 14],
    &[551, 61],
    Source(Documented, "nvcc manual"),
);

/// Driver 580 skips `--concat` groups and 595 reads them (both measured). No driver between them was tried.
pub(crate) const GROUPS_UNCERTAIN_FROM: Driver = Driver::branch(590);
pub(crate) const GROUPS_READ_FROM: Driver = Driver::nvidia(&[595, 45, 4]);

/// From CUDA 13.2 nvlink takes desktop 8.x cubins for Orin (measured). Whether the driver does is not known.
pub(crate) const ORIN_MAY_SHARE_FROM: Driver = Driver::branch(595);

pub(crate) fn branch_of(toolkit: CudaVersion) -> Option<Driver> {
    RELEASES
        .iter()
        .find(|release| release.toolkit == toolkit)?
        .linux
        .nvidia_branch()
        .map(Driver::branch)
}

/// `None` for a version that was never released (8.9), or is newer than the catalog.
pub(crate) fn ptx_floor(version: PtxVersion) -> Option<Floor> {
    // ptxas also takes 1.0 to 1.5, and an undocumented 5.1.
    let version = match (version.major(), version.minor()) {
        (1, 0..=5) => RELEASES[0].ptx,
        (5, 1) => isa(60),
        _ => version,
    };
    RELEASES
        .iter()
        .find(|release| release.ptx == version)
        .map(CudaRelease::floor)
}

/// The newest release whose PTX the driver compiles.
pub(crate) fn release_of(driver: Driver, os: Option<Os>) -> Option<&'static CudaRelease> {
    RELEASES
        .iter()
        .rfind(|release| driver.is_at_least(release.floor().on(os)))
}

/// The floor of a cubin or a runtime. From CUDA 11 on, one floor serves a whole major version.
pub(crate) fn toolkit_floor(toolkit: Toolkit) -> Option<Floor> {
    let first_of_major = || {
        RELEASES
            .iter()
            .find(|release| release.toolkit.major() >= toolkit.major())
    };
    match (toolkit.major(), toolkit.release()) {
        (..=10, Some(exact)) => RELEASES
            .iter()
            .find(|release| release.toolkit >= exact)
            .map(CudaRelease::floor),
        (11, exact) if exact != Some(cuda(110)) => {
            Some(Floor::new(&[450, 80, 2], &[452, 39], COMPATIBILITY_GUIDE))
        }
        _ => first_of_major().map(CudaRelease::floor),
    }
}

/// One compute capability.
#[derive(Debug)]
pub(crate) struct Architecture {
    pub(crate) sm: Sm,
    pub(crate) generation: &'static str,
    first_ptx: PtxVersion,
    /// The first toolkit that builds for it, and the last if it has been dropped.
    pub(crate) toolkits: (CudaVersion, Option<CudaVersion>),
    pub(crate) first_driver: Driver,
    pub(crate) last_branch: Option<Driver>,
    pub(crate) source: Source,
}

/// `toolkits` and `drivers` are first and last; 0 means still current.
const fn architecture(
    sm: u16,
    generation: &'static str,
    first_ptx: u16,
    toolkits: [u16; 2],
    drivers: [u16; 2],
    source: Source,
) -> Architecture {
    Architecture {
        sm: Sm(sm),
        generation,
        first_ptx: isa(first_ptx),
        toolkits: (
            cuda(toolkits[0]),
            if toolkits[1] == 0 {
                None
            } else {
                Some(cuda(toolkits[1]))
            },
        ),
        first_driver: Driver::branch(drivers[0]),
        last_branch: if drivers[1] == 0 {
            None
        } else {
            Some(Driver::branch(drivers[1]))
        },
        source,
    }
}

/// First PTX versions are measured with ptxas 13.5; toolkit ranges are from the PTX ISA manual.
pub(crate) const ARCHITECTURES: &[Architecture] = &[
    architecture(20, "Fermi", 20, [30, 80], [195, 390], DRIVER_MATRIX),
    architecture(21, "Fermi", 20, [30, 80], [195, 390], DRIVER_MATRIX),
    architecture(30, "Kepler", 30, [42, 102], [295, 470], DRIVER_MATRIX),
    architecture(32, "Kepler", 40, [60, 102], [331, 470], JETPACK),
    architecture(35, "Kepler", 31, [50, 118], [302, 470], DRIVER_MATRIX),
    architecture(37, "Kepler", 41, [65, 118], [340, 470], DRIVER_MATRIX),
    architecture(50, "Maxwell", 40, [60, 129], [331, 580], DRIVER_MATRIX),
    architecture(52, "Maxwell", 41, [65, 129], [340, 580], DRIVER_MATRIX),
    architecture(53, "Maxwell", 42, [70, 129], [346, 580], JETPACK),
    architecture(60, "Pascal", 50, [80, 129], [361, 580], DRIVER_MATRIX),
    architecture(61, "Pascal", 50, [80, 129], [361, 580], DRIVER_MATRIX),
    architecture(62, "Pascal", 50, [80, 129], [361, 580], JETPACK),
    architecture(70, "Volta", 51, [90, 129], [384, 580], DRIVER_MATRIX),
    architecture(72, "Volta", 61, [91, 129], [387, 580], JETPACK),
    architecture(75, "Turing", 63, [100, 0], [410, 0], DRIVER_MATRIX),
    architecture(80, "Ampere", 70, [110, 0], [450, 0], DRIVER_MATRIX),
    architecture(86, "Ampere", 71, [111, 0], [455, 0], DRIVER_MATRIX),
    architecture(87, "Ampere", 74, [114, 0], [470, 0], JETPACK),
    architecture(88, "Ampere", 90, [130, 0], [580, 0], FIRST_PTX),
    architecture(89, "Ada", 78, [118, 0], [520, 0], DRIVER_MATRIX),
    architecture(90, "Hopper", 78, [118, 0], [520, 0], DRIVER_MATRIX),
    architecture(100, "Blackwell", 86, [128, 0], [570, 0], DRIVER_MATRIX),
    architecture(101, "Blackwell", 86, [128, 129], [570, 575], JETPACK),
    architecture(103, "Blackwell", 88, [129, 0], [575, 0], FIRST_PTX),
    architecture(107, "Rubin", 94, [134, 0], [615, 0], FIRST_PTX),
    architecture(110, "Blackwell", 90, [130, 0], [580, 0], JETPACK),
    architecture(120, "Blackwell", 87, [128, 0], [570, 0], DRIVER_MATRIX),
    architecture(121, "Blackwell", 88, [129, 0], [575, 0], FIRST_PTX),
];

pub(crate) fn architecture_of(sm: Sm) -> Option<&'static Architecture> {
    ARCHITECTURES
        .iter()
        .find(|architecture| architecture.sm == sm)
}

/// 48 KiB is documented for every GPU. More was measured to load on 9.0, although ptxas refuses it offline.
pub(crate) fn static_shared_known_to_load(sm: Sm) -> u64 {
    if sm.0 == 90 { 227 << 10 } else { 48 << 10 }
}

/// Tegra GPUs share no cubins with their desktop neighbours. nvlink treats 8.8 as it does 8.7.
pub(crate) fn is_tegra(sm: Sm) -> bool {
    matches!(sm.0, 32 | 53 | 62 | 72 | 87 | 88 | 101 | 110)
}

pub(crate) fn first_ptx_version(target: CudaTarget) -> Option<PtxVersion> {
    let plain = architecture_of(target.sm()).map(|architecture| architecture.first_ptx);
    match (target.sm().0, target.suffix()) {
        // Valid as a `.target`, though no GPU in the catalog has these numbers.
        (10 | 11, Suffix::Plain) => Some(isa(10)),
        (12 | 13, Suffix::Plain) => Some(isa(12)),
        (82, Suffix::Plain) => Some(isa(62)),
        (_, Suffix::Plain) => plain,
        (90.., Suffix::Architecture) => plain.map(|version| version.max(isa(80))),
        (100.., Suffix::Family) => plain.map(|version| version.max(isa(88))),
        _ => None,
    }
}

impl Architecture {
    /// Windows numbers run above their branch (582 is of branch 580), so a GPU lasts until the next branch.
    pub(crate) fn is_dropped_by(&self, driver: Driver) -> bool {
        let branches = RELEASES
            .iter()
            .filter_map(|release| release.linux.nvidia_branch().map(Driver::branch));
        self.last_branch
            .and_then(|last| branches.into_iter().find(|&b| b > last))
            .is_some_and(|b| driver.is_at_least(b))
    }
}
