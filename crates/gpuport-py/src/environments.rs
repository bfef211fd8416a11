//! The GPUs, drivers and devices that a call names, or else this machine's.

use crate::errors::{parse_each, parse_one};
use crate::reading::Read;
use crate::worker;
use gpuport::environments::{Environments, Selection, gpu_with_driver};
use gpuport::machine::Machine;
use gpuport::{Catalog, Device, Environment, Error};
use pyo3::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// `Names` of `_requests.py`.
#[derive(FromPyObject)]
pub(crate) struct Names {
    gpu: Vec<String>,
    driver: Vec<String>,
    fleet: Vec<PathBuf>,
    vulkan: Vec<String>,
    opencl: Vec<String>,
    profile: Vec<String>,
    device: Vec<PathBuf>,
    host: Option<String>,
    catalog: Option<PathBuf>,
}

impl Names {
    pub(crate) fn selection(&self) -> Result<Selection, Error> {
        let catalog = catalog_at(self.catalog.as_deref())?;
        let mut selection = Selection::default();
        selection.catalog = Some(catalog);

        for named in parse_each("gpu", &self.gpu, |text| gpu_with_driver(text, catalog))? {
            match named.driver() {
                Some(_) => selection.pairs.push(named),
                None => selection.gpus.extend(named.gpu()),
            }
        }
        selection.drivers = parse_each("driver", &self.driver, |text| catalog.driver(text))?;
        selection.fleet_files.clone_from(&self.fleet);

        let vulkan = parse_each("vulkan", &self.vulkan, |text| Device::vulkan(text.parse()?))?;
        let opencl = parse_each("opencl", &self.opencl, |text| Device::opencl(text.parse()?))?;
        let profiles = parse_each("profile", &self.profile, Device::profile)?;
        selection.devices = [vulkan, opencl, profiles].concat();
        selection.device_files.clone_from(&self.device);

        let host = parse_one("host", self.host.as_deref(), str::parse)?;
        selection.host = host.unwrap_or_default();
        Ok(selection)
    }
}

/// The built-in catalog, with what the file at `path` adds.
pub(crate) fn catalog_at(path: Option<&Path>) -> Result<&'static Catalog, Error> {
    let Some(path) = path else {
        return Ok(Catalog::builtin());
    };
    let in_file = |error: Error| error.within(path.display());
    let bytes = std::fs::read(path).map_err(|error| in_file(error.into()))?;
    gpuport::read_catalog(&bytes).map_err(in_file)
}

/// The environments to check on.
#[pyclass(frozen, module = "gpuport._native")]
pub(crate) struct Selected {
    pub(crate) environments: Arc<Environments>,
    /// What was skipped or assumed while this machine was examined.
    #[pyo3(get)]
    notes: Vec<String>,
    /// Whether the machine can have no other GPU in use than these.
    #[pyo3(get)]
    is_certain: bool,
}

impl Selected {
    fn named(environments: Environments) -> Self {
        Self {
            environments: Arc::new(environments),
            notes: Vec::new(),
            is_certain: true,
        }
    }

    fn on(machine: &Machine, environments: Environments) -> Self {
        let is_complete =
            environments.skipped_gpus().is_empty() && environments.missing_apis().is_empty();
        Self {
            environments: Arc::new(environments),
            notes: machine.notes().to_vec(),
            is_certain: is_complete && !machine.is_order_assumed(),
        }
    }
}

#[pymethods]
impl Selected {
    /// The same, with NVIDIA's GPUs on the driver of the CUDA version that `cuDriverGetVersion`
    /// gave, if that is later than their own.
    fn with_cuda_driver(&self, api_version: i32) -> Self {
        let in_use = Catalog::builtin().driver_for_api_version(api_version);
        let upgrade = |environment: Environment| match (in_use, environment.driver()) {
            (Some(in_use), Some(own)) if in_use.api() == own.api() && !own.is_at_least(in_use) => {
                environment.with_driver(in_use)
            }
            _ => environment,
        };
        let environments = self.environments.to_vec().into_iter().map(upgrade);
        Self::named(environments.collect())
    }

    fn is_empty(&self) -> bool {
        self.environments.entries().is_empty() && self.environments.skipped_gpus().is_empty()
    }

    fn gpus(&self) -> Vec<NamedGpu> {
        let mut gpus = Vec::new();
        for entry in self.environments.entries() {
            let environment = entry.environment();
            if let Some(gpu) = environment.gpu() {
                gpus.push(NamedGpu {
                    chip: gpu.to_string(),
                    product: gpu.product().map(String::from),
                    driver: environment.driver().map(|driver| driver.id()),
                });
            }
        }
        gpus
    }
}

#[derive(IntoPyObject)]
struct NamedGpu {
    chip: String,
    product: Option<String>,
    driver: Option<String>,
}

/// If nothing is named it takes this machine's GPUs and devices that `read` has code for, and there
/// may be none.
#[pyfunction]
pub(crate) fn select(py: Python<'_>, names: Names, read: &Read) -> PyResult<Selected> {
    let inputs = Arc::clone(&read.inputs);
    worker::run(py, move |_| {
        let selection = names.selection()?;
        if !selection.is_empty() {
            return Ok(Selected::named(selection.environments()?));
        }

        let machine = Machine::detect(selection.catalog.unwrap_or_else(Catalog::builtin));
        if machine.is_empty() {
            return Ok(Selected::on(&machine, Environments::default()));
        }
        let mut environments = machine.environments(&selection)?;
        machine.cover_shaders(inputs.statement(), &selection, &mut environments);
        Ok(Selected::on(&machine, environments))
    })
}

/// This machine's NVIDIA and AMD GPUs; with `read`, those that it has code for. It waits for the
/// vendors' programs for `seconds` at most.
#[pyfunction]
pub(crate) fn select_local_gpus(
    py: Python<'_>,
    read: Option<&Read>,
    seconds: Option<u64>,
) -> PyResult<Selected> {
    let inputs = read.map(|read| Arc::clone(&read.inputs));
    let limit = seconds.map_or(Duration::MAX, Duration::from_secs);
    worker::run_within(py, limit, move |_| {
        let machine = Machine::detect_gpus(Catalog::builtin());
        if machine.is_empty() {
            return Ok(Selected::on(&machine, Environments::default()));
        }
        let mut environments = machine.environments(&Selection::default())?;
        if let Some(inputs) = inputs {
            machine.fit_gpus(inputs.statement(), &mut environments);
        }
        Ok(Selected::on(&machine, environments))
    })
}
