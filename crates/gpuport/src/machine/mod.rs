//! The GPUs of the machine that this runs on, as the vendors' programs report them.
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

mod amd;
mod jetson;
mod jit_cache;
mod jit_variables;
mod kfd;
mod nvidia;
mod nvidia_smi;
mod programs;
mod rocm_release;
mod rocminfo;
mod survey;
mod visible_devices;

use crate::environments::list::Environments;
use crate::environments::selection::Selection;
use gpuport_core::{Api, Catalog, Device, Environment, Error, ErrorKind, Host, Statement};
use indexmap::IndexMap;
use programs::Failure;
use survey::{Listed, Survey};

/// What was found on this machine.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The distinct NVIDIA and AMD GPUs with their drivers or, if there is none, Vulkan devices.
    found: Vec<Environment>,
    skipped: Vec<Skipped>,
    /// The kinds of GPU whose vendor's program failed.
    failed: Vec<Api>,
    is_order_assumed: bool,
    notes: Vec<String>,
}

/// A GPU whose name or driver was not understood.
#[derive(Clone, Debug)]
struct Skipped {
    api: Api,
    report: String,
}

impl Machine {
    /// Runs `nvidia-smi` and `rocminfo` and, if they find no GPU, `vulkaninfo`. All are looked for
    /// in `PATH`. Where the first two are not installed, Linux is asked for a Jetson or AMD GPU.
    ///
    /// GPUs follow the variables that steer their drivers: `CUDA_VISIBLE_DEVICES`,
    /// `CUDA_FORCE_PTX_JIT`, `CUDA_DISABLE_PTX_JIT`, `CUDA_MODULE_LOADING` and `CUDA_CACHE_*`; and
    /// `HIP_VISIBLE_DEVICES`, `ROCR_VISIBLE_DEVICES` and `HSA_OVERRIDE_GFX_VERSION`.
    pub fn detect(catalog: &'static Catalog) -> Self {
        let mut machine = Self::detect_gpus(catalog);
        if machine.is_empty() {
            machine.found = vulkan_devices(&mut machine.notes);
        }
        machine
    }

    /// As [`Self::detect`], but only NVIDIA's and AMD's GPUs: it never runs `vulkaninfo`.
    pub fn detect_gpus(catalog: &'static Catalog) -> Self {
        let nvidia = nvidia::survey(catalog);
        let has_nvidia = !nvidia.gpus.is_empty() || !nvidia.notes.is_empty();
        let search = if has_nvidia {
            amd::Search::RocmOnly
        } else {
            amd::Search::KernelToo
        };

        let mut machine = Self {
            found: Vec::new(),
            skipped: Vec::new(),
            failed: Vec::new(),
            is_order_assumed: false,
            notes: Vec::new(),
        };
        machine.add(Api::Cuda, nvidia);
        machine.add(Api::Rocm, amd::survey(search, catalog));
        machine
    }

    fn add(&mut self, api: Api, survey: Survey) {
        let described = survey.gpus.into_iter().map(|gpu| (gpu.description(), gpu));
        for gpu in IndexMap::<_, _>::from_iter(described).into_values() {
            match gpu {
                Listed::Known(gpu) if api == Api::Cuda => {
                    let gpu = jit_variables::apply(gpu, |name| std::env::var(name).ok());
                    self.found.push(gpu.with_host(this_host()));
                }
                Listed::Known(gpu) => self.found.push(gpu.with_host(this_host())),
                Listed::Skipped(report) => {
                    self.notes
                        .push(format!("skipped a GPU that is reported as `{report}`"));
                    self.skipped.push(Skipped { api, report });
                }
            }
        }

        self.notes.extend(survey.notes);
        self.is_order_assumed |= survey.is_order_assumed;
        if survey.has_failed {
            self.failed.push(api);
        }
    }

    /// Whether no GPU was found, not even one that had to be skipped.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.skipped.is_empty()
    }

    /// Whether `CUDA_VISIBLE_DEVICES` picks by number among unlike GPUs, so that the driver may
    /// show others than those that were found.
    pub fn is_order_assumed(&self) -> bool {
        self.is_order_assumed
    }

    /// What was skipped, hidden or assumed, and the errors of the vendors' programs, in words for
    /// the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The environments of `selection`, with this machine's GPUs in place of any that it names.
    ///
    /// It is an error if no GPU was found.
    pub fn environments(&self, selection: &Selection) -> Result<Environments, Error> {
        if self.is_empty() {
            let why = if self.notes.is_empty() {
                "tried nvidia-smi, rocminfo and vulkaninfo".to_owned()
            } else {
                self.notes.join("; ")
            };
            let message = format!("found no GPU on this machine ({why})");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }

        let mut environments = selection.environments_with(&self.found)?;
        environments.skipped_gpus = self.skipped_among(&[Api::Cuda, Api::Rocm]);
        Ok(environments)
    }

    /// Fits `environments` to the kinds of code in the input. It adds this machine's Vulkan devices
    /// if there are shaders, and leaves out the GPUs of a vendor for which there is no code.
    ///
    /// This is a step of its own because `vulkaninfo` is slow, and most inputs have no shaders.
    /// A kind of code whose devices could not be listed becomes one of the
    /// [`Environments::missing_apis`].
    pub fn cover_shaders(
        &self,
        statement: &Statement,
        selection: &Selection,
        environments: &mut Environments,
    ) {
        let is_covered = self.found.iter().any(|found| found.api() == Api::Vulkan);
        if statement.apis().contains(&Api::Vulkan) && !is_covered {
            let devices = vulkan_devices(&mut environments.notes);
            add_vulkan_devices(devices, selection, environments);
        }
        self.fit_gpus(statement, environments);
    }

    /// As [`Self::cover_shaders`], without adding Vulkan devices.
    pub fn fit_gpus(&self, statement: &Statement, environments: &mut Environments) {
        let apis = statement.apis();
        let unlisted = self.failed.iter().filter(|api| apis.contains(api));
        environments.missing_apis.extend(unlisted);
        environments.skipped_gpus = self.skipped_among(&apis);
        drop_idle_gpus(&apis, environments);
    }

    fn skipped_among(&self, apis: &[Api]) -> Vec<String> {
        let matters = |gpu: &&Skipped| apis.contains(&gpu.api) || self.found.is_empty();
        let skipped = self.skipped.iter().filter(matters);
        skipped.map(|gpu| gpu.report.clone()).collect()
    }
}

/// The error of `vulkaninfo`, if it has one, goes to `notes`.
fn vulkan_devices(notes: &mut Vec<String>) -> Vec<Environment> {
    match programs::vulkaninfo() {
        Ok(devices) => return devices.into_iter().map(on_this_host).collect(),
        Err(Failure::Said(message)) => notes.push(message),
        Err(Failure::NotInstalled) => {}
    }
    Vec::new()
}

fn add_vulkan_devices(
    devices: Vec<Environment>,
    selection: &Selection,
    environments: &mut Environments,
) {
    if devices.is_empty() {
        environments.missing_apis.push(Api::Vulkan);
    }
    for device in devices {
        environments.entries.push(selection.apply_to(device).into());
    }
}

/// The "not applicable" of a GPU with nothing to load would hide that the rest loads. `apis` are
/// the kinds of code in the input.
fn drop_idle_gpus(apis: &[Api], environments: &mut Environments) {
    let entries = &mut environments.entries;
    let has_code = |environment: &Environment| apis.contains(&environment.api());
    if entries.iter().any(|entry| has_code(entry.environment())) {
        entries
            .retain(|entry| entry.environment().gpu().is_none() || has_code(entry.environment()));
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
        let devices = devices.into_iter().map(on_this_host).collect();
        add_vulkan_devices(devices, selection, &mut environments);
        drop_idle_gpus(apis, &mut environments);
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
