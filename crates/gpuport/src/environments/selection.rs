//! What a user names, and how it multiplies into environments.

use crate::environments::device_files;
use crate::environments::fleet::{self, Fleet};
use crate::environments::list::{Entry, Environments};
use gpuport_core::{Catalog, Device, Driver, Environment, Error, ErrorKind, Gpu, Host, PtxJit};
use std::path::PathBuf;

/// The GPUs, drivers and devices to check, and what holds for all of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// The GPUs. Each is checked with each driver of its vendor.
    pub gpus: Vec<Gpu>,
    /// NVIDIA drivers and ROCm releases. A GPU with none is checked with the oldest that works.
    pub drivers: Vec<Driver>,
    /// GPUs that each have a driver of their own; see [`gpu_with_driver`](super::gpu_with_driver).
    pub pairs: Vec<Environment>,
    /// Files that list a fleet's GPUs and drivers, as `nvidia-smi --query-gpu=name,driver_version
    /// --format=csv` prints them, and optionally their hosts. Equal nodes are checked once.
    pub fleet_files: Vec<PathBuf>,
    /// Where the names in fleet files are looked up, if not in the built-in catalog.
    pub catalog: Option<&'static Catalog>,
    /// Vulkan and OpenCL devices, versions and profiles.
    pub devices: Vec<Device>,
    /// Files that [describe devices](crate::read_devices), or folders of them.
    pub device_files: Vec<PathBuf>,
    /// Whether the CUDA driver compiles PTX.
    pub ptx_jit: Option<PtxJit>,
    /// The operating system and CPU, as far as they are known.
    pub host: Host,
    /// See [`Environment::with_selective`].
    pub selective: Vec<String>,
}

impl Selection {
    /// Whether no GPU and no device is named.
    pub fn is_empty(&self) -> bool {
        self.gpus.is_empty()
            && self.pairs.is_empty()
            && self.fleet_files.is_empty()
            && self.devices.is_empty()
            && self.device_files.is_empty()
    }

    /// Each GPU with each of its drivers, then the pairs, the fleet and the devices.
    ///
    /// It is an error if a driver goes with none of the GPUs, or a file cannot be read.
    pub fn environments(&self) -> Result<Environments, Error> {
        let gpus: Vec<Environment> = self.gpus.iter().map(|&gpu| gpu.into()).collect();
        self.environments_with(&gpus)
    }

    /// As [`Self::environments`], with `gpus` in place of those that are named.
    pub(crate) fn environments_with(&self, gpus: &[Environment]) -> Result<Environments, Error> {
        self.refuse_unused_drivers(gpus)?;

        let with_drivers = gpus.iter().flat_map(|gpu| self.with_each_driver(gpu));
        let mut list: Environments = with_drivers.chain(self.pairs.iter().cloned()).collect();
        list.entries.extend(self.fleet()?);
        for device in &self.devices {
            list.entries.push(Environment::from(device.clone()).into());
        }
        for path in &self.device_files {
            device_files::add(path, &mut list)?;
        }

        for entry in &mut list.entries {
            entry.environment = self.apply_to(entry.environment.clone());
        }
        Ok(list)
    }

    /// Sets what holds for every environment.
    pub(crate) fn apply_to(&self, environment: Environment) -> Environment {
        let ptx_jit = self.ptx_jit.unwrap_or(environment.ptx_jit());
        let only_cpu = environment.gpu().and_then(Gpu::only_host_cpu);
        let own_host = environment.host();
        environment
            .with_ptx_jit(ptx_jit)
            .with_host(Host::new(None, only_cpu))
            .with_host(own_host)
            .with_host(self.host)
            .with_selective(&self.selective)
    }

    fn fleet(&self) -> Result<Vec<Entry>, Error> {
        let catalog = self.catalog.unwrap_or_else(Catalog::builtin);
        let mut kinds = Fleet::new();
        for path in &self.fleet_files {
            let in_file = |error: Error| error.within(path.display());
            let bytes = std::fs::read(path).map_err(|error| in_file(error.into()))?;
            fleet::read(&bytes, catalog, &mut kinds).map_err(in_file)?;
        }

        let mut entries = Vec::new();
        for (kind, hosts) in kinds {
            let mut entry = Entry::from(node(kind.gpu, kind.driver));
            entry.hosts = Some(hosts.into_iter().collect());
            entries.push(entry);
        }
        Ok(entries)
    }

    fn with_each_driver(&self, gpu: &Environment) -> Vec<Environment> {
        let mut environments = Vec::new();
        for &driver in &self.drivers {
            if takes(gpu, driver) {
                environments.push(gpu.clone().with_driver(driver));
            }
        }
        if environments.is_empty() {
            environments.push(gpu.clone());
        }
        environments
    }

    fn refuse_unused_drivers(&self, gpus: &[Environment]) -> Result<(), Error> {
        for driver in &self.drivers {
            if gpus.iter().any(|gpu| takes(gpu, *driver)) {
                continue;
            }
            let has_own_drivers = !self.pairs.is_empty() || !self.fleet_files.is_empty();
            let message = if gpus.is_empty() && has_own_drivers {
                format!(
                    "{} applies to no GPU, since each has a driver of its own",
                    driver.id()
                )
            } else if driver.rocm().is_some() {
                format!("ROCm {driver} needs an AMD GPU, and there is none among those to check")
            } else if gpus.iter().any(|gpu| gpu.api() == driver.api()) {
                format!("{driver} needs a Jetson, and there is none among the GPUs to check")
            } else {
                format!(
                    "driver {driver} needs an NVIDIA GPU, and there is none among those to check"
                )
            };
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        Ok(())
    }
}

fn takes(environment: &Environment, driver: Driver) -> bool {
    environment.gpu().is_some_and(|gpu| gpu.takes(driver))
}

/// A node of a fleet. Its driver listed its GPU, which settles whether it knows that product. A
/// driver that is older than the chip itself can only have been written in by hand.
fn node(gpu: Gpu, driver: Driver) -> Environment {
    let first_of_chip = gpu.sm().and_then(|sm| Gpu::from(sm).first_driver());
    if first_of_chip.is_some_and(|first| driver.is_at_least(first)) {
        Environment::from(gpu).with_reported_driver(driver)
    } else {
        Environment::from(gpu).with_driver(driver)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::VulkanVersion;

    fn selection(gpus: &[&str], drivers: &[&str]) -> Selection {
        Selection {
            gpus: gpus.iter().map(|name| name.parse().unwrap()).collect(),
            drivers: drivers.iter().map(|name| name.parse().unwrap()).collect(),
            ..Selection::default()
        }
    }

    fn names(selection: &Selection) -> Vec<String> {
        let environments = selection.environments().unwrap().to_vec();
        environments.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn each_gpu_gets_each_driver_of_its_vendor() {
        let selection = selection(&["sm_80", "gfx942"], &["535", "rocm6.3", "580"]);
        assert_eq!(
            names(&selection),
            ["sm_80, driver 535", "sm_80, driver 580", "gfx942, ROCm 6.3"]
        );
    }

    #[test]
    fn a_gpu_with_no_driver_of_its_vendor_is_kept() {
        let selection = selection(&["sm_80", "gfx942"], &["535"]);
        assert_eq!(names(&selection), ["sm_80, driver 535", "gfx942"]);
    }

    #[test]
    fn a_driver_with_no_gpu_of_its_vendor_is_an_error() {
        let error = selection(&["gfx942"], &["535"]).environments().unwrap_err();
        assert!(error.message().contains("needs an NVIDIA GPU"));
    }

    #[test]
    fn a_chip_that_is_always_joined_to_one_cpu_implies_it() {
        let selection = selection(&["sm_87", "sm_121", "sm_90"], &[]);
        let environments = selection.environments().unwrap().to_vec();
        let hosts = environments.iter().map(|each| each.host().to_string());
        assert_eq!(hosts.collect::<Vec<_>>(), ["aarch64", "aarch64", "any"]);
    }

    #[test]
    fn jetpack_goes_only_with_jetsons() {
        let selection = selection(&["sm_75", "sm_87"], &["jetpack6.2"]);
        assert_eq!(names(&selection), ["sm_75", "sm_87, JetPack 6.2"]);
    }

    #[test]
    fn the_host_holds_for_devices_too() {
        let selection = Selection {
            devices: vec![Device::vulkan(VulkanVersion::new(1, 1)).unwrap()],
            host: "windows".parse().unwrap(),
            ..Selection::default()
        };
        let environments = selection.environments().unwrap().to_vec();
        assert_eq!(environments[0].host(), selection.host);
    }
}
