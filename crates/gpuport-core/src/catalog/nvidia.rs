//! NVIDIA's GPUs, and which targets' code runs on which.

use super::cells;
use super::source::{Source, Sources};
use super::table::Row;
use super::tables::Tables;
use crate::error::Error;
use crate::model::cuda_target::{CudaTarget, Sm, Suffix};
use crate::model::driver::Driver;
use crate::model::version::{CudaVersion, PtxVersion};

/// One compute capability.
#[derive(Debug)]
pub(crate) struct NvidiaGpu {
    pub(crate) sm: Sm,
    pub(crate) generation: &'static str,
    /// An embedded GPU, which shares no cubins with its desktop neighbours.
    pub(crate) is_tegra: bool,
    pub(crate) first_driver: Driver,
    pub(crate) last_driver: Option<Driver>,
    /// Where the drivers come from.
    pub(crate) source: Source,
    pub(crate) first_toolkit: Option<CudaVersion>,
    pub(crate) last_toolkit: Option<CudaVersion>,
    first_ptx: PtxVersion,
}

impl NvidiaGpu {
    fn from_row(row: &Row, sources: &Sources) -> Result<Self, Error> {
        let gpu = Self {
            sm: row.required_with("chip", cells::sm)?,
            generation: row.text("generation")?,
            is_tegra: row.optional("tegra")?.unwrap_or(false),
            first_driver: row.required_with("first-driver", cells::nvidia_driver)?,
            last_driver: row.optional_with("last-driver", cells::nvidia_driver)?,
            source: sources.of(row)?,
            first_toolkit: row.optional("first-toolkit")?,
            last_toolkit: row.optional("last-toolkit")?,
            first_ptx: row.required("first-ptx")?,
        };
        if gpu
            .last_driver
            .is_some_and(|last| !last.is_at_least(gpu.first_driver))
        {
            return Err(row.place.error("the last driver is older than the first"));
        }
        Ok(gpu)
    }
}

/// A GPU that takes other cubins than the usual rule says.
#[derive(Debug)]
struct CubinException {
    sm: Sm,
    /// CUDA 13 renamed Thor from 10.1 to 11.0, and code for the old name still means that GPU.
    renamed_to: Option<Sm>,
    desktop_cubins_from: Option<Driver>,
}

impl CubinException {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            sm: row.required_with("chip", cells::sm)?,
            renamed_to: row.optional_with("renamed-to", cells::sm)?,
            desktop_cubins_from: row.optional_with("desktop-cubins-from", cells::nvidia_driver)?,
        })
    }
}

/// How many bytes of static shared memory a kernel may have on one GPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SharedMemory {
    sm: Sm,
    /// This much is known to load.
    pub(crate) loads: u64,
    /// No block may have more than this.
    pub(crate) most: Option<u64>,
}

impl SharedMemory {
    /// What CUDA documents for every GPU.
    const GUARANTEED: u64 = 48 << 10;

    fn from_row(row: &Row) -> Result<Self, Error> {
        let in_bytes = |kibibytes: u32| u64::from(kibibytes) << 10;
        Ok(Self {
            sm: row.required_with("chip", cells::sm)?,
            loads: row.optional("loads")?.map_or(Self::GUARANTEED, in_bytes),
            most: row.optional("most")?.map(in_bytes),
        })
    }
}

/// A `.target` that is no GPU's plain name.
#[derive(Debug)]
struct PtxTarget {
    target: CudaTarget,
    first_ptx: PtxVersion,
}

impl PtxTarget {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            target: row.required("target")?,
            first_ptx: row.required("first-ptx")?,
        })
    }
}

#[derive(Debug)]
pub(crate) struct NvidiaGpus {
    /// In order of number.
    gpus: Vec<NvidiaGpu>,
    exceptions: Vec<CubinException>,
    shared_memory: Vec<SharedMemory>,
    ptx_targets: Vec<PtxTarget>,
}

impl NvidiaGpus {
    pub(super) fn from_tables(tables: &Tables, sources: &Sources) -> Result<Self, Error> {
        let mut gpus = tables
            .nvidia_gpus
            .parse(|row| NvidiaGpu::from_row(row, sources))?;
        gpus.sort_by_key(|gpu| gpu.sm);
        Ok(Self {
            gpus,
            exceptions: tables.cubin_exceptions.parse(CubinException::from_row)?,
            shared_memory: tables.shared_memory.parse(SharedMemory::from_row)?,
            ptx_targets: tables.ptx_targets.parse(PtxTarget::from_row)?,
        })
    }

    pub(crate) fn all(&self) -> &[NvidiaGpu] {
        &self.gpus
    }

    pub(crate) fn find(&self, sm: Sm) -> Option<&NvidiaGpu> {
        let index = self.gpus.binary_search_by_key(&sm, |gpu| gpu.sm).ok()?;
        Some(&self.gpus[index])
    }

    pub(crate) fn is_tegra(&self, sm: Sm) -> bool {
        self.find(sm).is_some_and(|gpu| gpu.is_tegra)
    }

    pub(crate) fn shared_memory(&self, sm: Sm) -> SharedMemory {
        let known = self.shared_memory.iter().find(|limits| limits.sm == sm);
        known.copied().unwrap_or(SharedMemory {
            sm,
            loads: SharedMemory::GUARANTEED,
            most: None,
        })
    }

    /// The first driver that may give this Tegra GPU the cubins of its desktop neighbours.
    pub(crate) fn desktop_cubins_from(&self, sm: Sm) -> Option<Driver> {
        self.exception(sm)?.desktop_cubins_from
    }

    /// The number that a later toolkit gave this GPU.
    pub(crate) fn renamed_to(&self, sm: Sm) -> Option<Sm> {
        self.exception(sm)?.renamed_to
    }

    fn exception(&self, sm: Sm) -> Option<&CubinException> {
        self.exceptions.iter().find(|exception| exception.sm == sm)
    }

    /// The number under which `gpu` knows code that was built for `target`.
    fn number_seen_by(&self, target: CudaTarget, gpu: Sm) -> Sm {
        match self.renamed_to(target.sm()) {
            Some(renamed) if target.sm() != gpu => renamed,
            _ => target.sm(),
        }
    }

    /// Whether PTX with this `.target` compiles for the GPU.
    pub(crate) fn ptx_runs_on(&self, target: CudaTarget, gpu: Sm) -> bool {
        let own = self.number_seen_by(target, gpu);
        match target.suffix() {
            Suffix::Plain => target.sm() <= gpu,
            Suffix::Architecture => own == gpu,
            Suffix::Family => {
                // A GPU that was renamed never was of the family that its old number suggests.
                let is_later_in_family =
                    is_later_of_same_major(gpu, own) && self.renamed_to(gpu).is_none();
                own == gpu || is_later_in_family
            }
        }
    }

    /// Whether a cubin of this target is certain to run on the GPU.
    pub(crate) fn cubin_runs_on(&self, target: CudaTarget, gpu: Sm) -> bool {
        let own = self.number_seen_by(target, gpu);
        if own == gpu {
            return true;
        }
        target.suffix() != Suffix::Architecture
            && is_later_of_same_major(gpu, own)
            && !self.is_tegra(own)
            && !self.is_tegra(gpu)
    }

    /// The first PTX version that knows the target.
    pub(crate) fn first_ptx_version(&self, target: CudaTarget) -> Option<PtxVersion> {
        let of_gpu = self.find(target.sm()).map(|gpu| gpu.first_ptx);
        if target.suffix() == Suffix::Plain {
            let listed = self.ptx_targets.iter().find(|row| row.target == target);
            return of_gpu.or(listed.map(|row| row.first_ptx));
        }

        // `sm_90a` came with PTX 8.0, so `sm_100a` needs 8.0 and also whatever `sm_100` needs.
        let first_with_suffix = self
            .ptx_targets
            .iter()
            .find(|row| row.target.suffix() == target.suffix() && row.target.sm() <= target.sm())?;
        Some(of_gpu?.max(first_with_suffix.first_ptx))
    }
}

pub(crate) fn is_later_of_same_major(later: Sm, earlier: Sm) -> bool {
    later.major() == earlier.major() && later > earlier
}
