//! `gpus` as JSON.

use crate::json::values::Text;
use gpuport::{Catalog, Cpu, CudaVersion, Driver, Gpu, PtxVersion, catalog};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Gpus {
    /// The date of the catalog.
    date: &'static str,
    gpus: Vec<CatalogGpu>,
    cuda_releases: Vec<CudaRelease>,
}

#[derive(Serialize, JsonSchema)]
struct CatalogGpu {
    /// The chip, such as `sm_90`.
    gpu: Text<Gpu>,
    /// The product, if the GPU was named by one.
    product: Option<&'static str>,
    generation: Option<&'static str>,
    /// All products with this chip.
    products: Vec<&'static str>,
    /// The only CPU that the product is sold with.
    host: Option<Text<Cpu>>,
    /// For an AMD GPU, a ROCm release.
    first_driver: Option<Text<Driver>>,
    /// `first_driver` as `--driver` takes it: `rocm6.3` for ROCm 6.3.
    first_driver_id: Option<String>,
    /// The last branch that supports it, if it has been dropped.
    last_driver: Option<Text<Driver>>,
    evidence: Option<&'static str>,
    source: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct CudaRelease {
    toolkit: Text<CudaVersion>,
    /// The newest PTX that its drivers compile.
    ptx: Text<PtxVersion>,
    linux_driver: Text<Driver>,
    windows_driver: Option<Text<Driver>>,
    evidence: &'static str,
    source: &'static str,
}

impl Gpus {
    pub(super) fn new(catalog: &'static Catalog, gpus: &[Gpu]) -> Self {
        let releases = catalog.cuda_releases().iter();
        Self {
            date: catalog.date(),
            gpus: gpus.iter().copied().map(CatalogGpu::new).collect(),
            cuda_releases: releases.map(CudaRelease::new).collect(),
        }
    }
}

impl CatalogGpu {
    fn new(gpu: Gpu) -> Self {
        let source = gpu.source();
        Self {
            gpu: Text(gpu),
            product: gpu.product(),
            generation: gpu.generation(),
            products: gpu.products().collect(),
            host: gpu.host_cpu().map(Text),
            first_driver: gpu.first_driver().map(Text),
            first_driver_id: gpu.first_driver().map(Driver::id),
            last_driver: gpu.last_driver().map(Text),
            evidence: source.map(|source| source.evidence().as_str()),
            source: source.map(|source| source.name()),
        }
    }
}

impl CudaRelease {
    fn new(release: &catalog::CudaRelease) -> Self {
        Self {
            toolkit: Text(release.toolkit()),
            ptx: Text(release.ptx()),
            linux_driver: Text(release.linux_driver()),
            windows_driver: release.windows_driver().map(Text),
            evidence: release.source().evidence().as_str(),
            source: release.source().name(),
        }
    }
}
