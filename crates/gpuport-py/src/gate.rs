//! What a release promises, from arguments and from a settings file.

use crate::environments::catalog_at;
use crate::errors::{parse_each, parse_one, to_python};
use gpuport::environments::devices_at;
use gpuport::gate::Gate;
use gpuport::settings::{GateOptions, Settings};
use gpuport::{Catalog, Device, Error, ErrorKind, parse_duration, parse_size};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// `Promises` of `_requests.py`.
#[derive(FromPyObject)]
pub(crate) struct Promises {
    arch: Option<String>,
    arch_for: Vec<String>,
    allow_specialised: bool,
    min_driver: Vec<String>,
    max_size: Option<String>,
    max_download: Option<String>,
    max_jit: Option<String>,
    no_stubs: bool,
    no_extra_targets: bool,
    no_debug: bool,
    vulkan: Vec<String>,
    profile: Vec<String>,
    device: Vec<PathBuf>,
    ignore: Vec<String>,
    deep: bool,
    config: Option<PathBuf>,
}

impl Promises {
    fn resolve(self) -> Result<Promised, Error> {
        let settings = self.config.as_ref().map(Settings::read).transpose()?;
        let settings = settings.unwrap_or_default();
        let in_settings = |error: Error| error.within(settings.path().display());
        let catalog = catalog_at(settings.catalog_file().map_err(in_settings)?.as_deref())?;

        let options = settings.gate_options(catalog).map_err(in_settings)?;
        let options = options.overridden_by(self.options(catalog)?);
        let is_deep = options.needs_deep_reading();
        let gate = options.into_gate(catalog);
        if !gate.checks_anything() {
            let message = "there is nothing to check; give arch, min_driver or another requirement";
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        if gate.no_extra_targets && gate.arch.is_empty() && gate.arch_for.is_empty() {
            let message = "no_extra_targets needs the list of targets; give it as arch";
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        Ok(Promised {
            gate: Arc::new(gate),
            is_deep,
        })
    }

    fn options(&self, catalog: &'static Catalog) -> Result<GateOptions, Error> {
        let driver = |text: &str| catalog.driver(text);
        let vulkan = |text: &str| Device::vulkan(text.parse()?);

        let mut options = GateOptions::default();
        options.arch = parse_one("arch", self.arch.as_deref(), str::parse)?.unwrap_or_default();
        options.arch_for = parse_each("arch_for", &self.arch_for, str::parse)?;
        options.allow_specialised = self.allow_specialised;
        options.min_drivers = parse_each("min_driver", &self.min_driver, driver)?;
        options.max_size = parse_one("max_size", self.max_size.as_deref(), parse_size)?;
        options.max_download = parse_one("max_download", self.max_download.as_deref(), parse_size)?;
        options.max_jit = parse_one("max_jit", self.max_jit.as_deref(), parse_duration)?;
        options.no_stubs = self.no_stubs;
        options.no_extra_targets = self.no_extra_targets;
        options.no_debug = self.no_debug;
        options.vulkan = parse_each("vulkan", &self.vulkan, vulkan)?;
        options.profiles = parse_each("profile", &self.profile, Device::profile)?;
        for path in &self.device {
            options.devices.extend(devices_at(path)?);
        }
        options.ignore = parse_each("ignore", &self.ignore, str::parse)?;
        options.deep = self.deep;
        Ok(options)
    }
}

/// A gate, and how its input must be read.
#[pyclass(frozen, module = "gpuport._native")]
pub(crate) struct Promised {
    pub(crate) gate: Arc<Gate>,
    #[pyo3(get)]
    is_deep: bool,
}

#[pyfunction]
pub(crate) fn promise(promises: Promises) -> PyResult<Promised> {
    promises.resolve().map_err(to_python)
}
