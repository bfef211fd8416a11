//! The GPUs of the machine that this runs on, as `nvidia-smi` or `vulkaninfo` report them.
//!
//! ```no_run
//! use gpuport::{Catalog, environments::Selection, machine::Machine};
//!
//! let statement = gpuport::read("libkernels.so")?;
//! let machine = Machine::detect(Catalog::builtin());
//! let selection = Selection::default();
//! let mut environments = machine.environments(&selection)?;
//! machine.cover_shaders(&statement, &selection, &mut environments);
//! # Ok::<(), gpuport::Error>(())
//! ```

mod jit_cache;
mod jit_variables;
mod nvidia_smi;
mod programs;

use crate::environments::list::Environments;
use crate::environments::selection::Selection;
use gpuport_core::{Api, Catalog, Device, Environment, Error, ErrorKind, Host, Statement};

/// What was found on this machine.
#[derive(Clone, Debug)]
pub struct Machine {
    /// NVIDIA GPUs with their drivers or, if there is none, Vulkan devices.
    found: Vec<Environment>,
    notes: Vec<String>,
}

impl Machine {
    /// Runs `nvidia-smi` and, if that finds no GPU, `vulkaninfo`. Both are looked for in `PATH`.
    ///
    /// NVIDIA GPUs follow the variables `CUDA_FORCE_PTX_JIT`, `CUDA_DISABLE_PTX_JIT`,
    /// `CUDA_MODULE_LOADING` and `CUDA_CACHE_*`.
    pub fn detect(catalog: &'static Catalog) -> Self {
        let listing = nvidia_smi::parse(&programs::nvidia_smi().unwrap_or_default(), catalog);

        let mut found = Vec::new();
        for gpu in listing.gpus {
            let gpu = jit_variables::apply(gpu, |name| std::env::var(name).ok());
            found.push(gpu.with_host(this_host()));
        }
        if found.is_empty() {
            found.extend(programs::vulkaninfo().into_iter().map(on_this_host));
        }

        let notes = listing
            .unknown_rows
            .iter()
            .map(|row| format!("skipped a GPU that nvidia-smi reports as `{row}`"))
            .collect();
        Self { found, notes }
    }

    /// Whether no GPU was found.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// What was skipped, in words for the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The environments of `selection`, with this machine's GPUs in place of any that it names.
    ///
    /// It is an error if no GPU was found.
    pub fn environments(&self, selection: &Selection) -> Result<Environments, Error> {
        if self.is_empty() {
            let message = "found no GPU on this machine (tried nvidia-smi and vulkaninfo)";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        selection.environments_with(&self.found)
    }

    /// Adds this machine's Vulkan devices to `environments`, if there are shaders that need them.
    ///
    /// This is a step of its own because `vulkaninfo` is slow, and most inputs have no shaders.
    /// If it finds no device, Vulkan becomes one of the [`Environments::missing_apis`].
    pub fn cover_shaders(
        &self,
        statement: &Statement,
        selection: &Selection,
        environments: &mut Environments,
    ) {
        let apis = statement.apis();
        let is_covered = self.found.iter().any(|found| found.api() == Api::Vulkan);
        if apis.contains(&Api::Vulkan) && !is_covered {
            add_vulkan_devices(programs::vulkaninfo(), &apis, selection, environments);
        }
    }
}

/// `apis` are the kinds of code in the input.
fn add_vulkan_devices(
    devices: Vec<Device>,
    apis: &[Api],
    selection: &Selection,
    environments: &mut Environments,
) {
    if devices.is_empty() {
        environments.missing_apis.push(Api::Vulkan);
        return;
    }
    // With nothing for CUDA to load, its "not applicable" would hide that the shaders load.
    if !apis.contains(&Api::Cuda) {
        let entries = &mut environments.entries;
        entries.retain(|entry| entry.environment().api() != Api::Cuda);
    }
    for device in devices {
        let environment = selection.apply_to(on_this_host(device));
        environments.entries.push(environment.into());
    }
}

fn on_this_host(device: Device) -> Environment {
    Environment::from(device).with_host(this_host())
}

fn this_host() -> Host {
    let name = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    name.parse().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::VulkanVersion;

    fn after_adding(devices: Vec<Device>, apis: &[Api], selection: &Selection) -> Environments {
        let mut environments = Environments::from_iter(["h100".parse().unwrap()]);
        add_vulkan_devices(devices, apis, selection, &mut environments);
        environments
    }

    fn one_device() -> Vec<Device> {
        vec![Device::vulkan(VulkanVersion::new(1, 3)).unwrap()]
    }

    fn apis_of(environments: &Environments) -> Vec<Api> {
        environments.to_vec().iter().map(Environment::api).collect()
    }

    #[test]
    fn a_mixed_input_is_checked_on_the_gpu_and_the_device() {
        let both = [Api::Cuda, Api::Vulkan];
        let environments = after_adding(one_device(), &both, &Selection::default());
        assert_eq!(apis_of(&environments), both);
    }

    #[test]
    fn shaders_alone_are_checked_on_the_device_alone() {
        let environments = after_adding(one_device(), &[Api::Vulkan], &Selection::default());
        assert_eq!(apis_of(&environments), [Api::Vulkan]);
    }

    #[test]
    fn with_no_device_vulkan_is_missing() {
        let both = [Api::Cuda, Api::Vulkan];
        let environments = after_adding(Vec::new(), &both, &Selection::default());
        assert_eq!(environments.missing_apis(), [Api::Vulkan]);
    }

    #[test]
    fn added_devices_follow_the_selection() {
        let selection = Selection {
            host: "windows-riscv64".parse().unwrap(),
            ..Selection::default()
        };
        let environments = after_adding(one_device(), &[Api::Vulkan], &selection);
        assert_eq!(environments.to_vec()[0].host(), selection.host);
    }
}
