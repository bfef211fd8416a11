//! What a release is compared with.

use super::ignore::Ignore;
use super::path_promise::PathPromise;
use super::promise::Promise;
use super::wanted::Wanted;
use gpuport_core::{Api, Catalog, Device, Driver, Environment, Gpu};
use indexmap::IndexSet;
use std::time::Duration;

/// What a release has promised. Each check is off until it is set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gate {
    /// The targets that every module must have.
    pub arch: Promise,
    /// Targets for some files, in place of [`arch`](Self::arch). A file takes the first entry that
    /// matches it.
    pub arch_for: Vec<PathPromise>,
    /// Whether to accept modules that the [judge of packages](crate::PackageJudge) takes to be for
    /// other GPUs, and modules with no kernels. Their package must still have each target.
    pub allow_specialised: bool,
    /// The oldest NVIDIA driver, or ROCm release, that must load it on each promised GPU. If
    /// several are given, each must.
    pub min_drivers: Vec<Driver>,
    /// The most bytes of GPU code, as stored.
    pub max_size: Option<u64>,
    /// The most bytes of each [download](crate::size::downloads).
    pub max_download: Option<u64>,
    /// Whether targets beyond the promise are findings.
    pub no_extra_targets: bool,
    /// Whether debug builds are findings.
    pub no_debug: bool,
    /// The longest that a promised GPU may take to compile all PTX, by [estimate](crate::JitCost).
    pub max_jit: Option<Duration>,
    /// Whether kernels that do nothing on a promised GPU are findings. The input must have been
    /// read [in depth](Self::environments), or [with kernels](crate::Reader::with_kernels).
    pub no_stubs: bool,
    /// The versions, profiles and devices that every SPIR-V module must fit.
    pub profiles: Vec<Device>,
    /// Findings to let pass.
    pub ignore: Vec<Ignore>,
    /// The GPUs and drivers that the promise is about.
    pub catalog: &'static Catalog,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            arch: Promise::default(),
            arch_for: Vec::new(),
            allow_specialised: false,
            min_drivers: Vec::new(),
            max_size: None,
            max_download: None,
            no_extra_targets: false,
            no_debug: false,
            max_jit: None,
            no_stubs: false,
            profiles: Vec::new(),
            ignore: Vec::new(),
            catalog: Catalog::builtin(),
        }
    }
}

/// A promised GPU, with a driver if one was promised for it.
#[derive(PartialEq, Eq, Hash)]
struct Machine {
    gpu: Gpu,
    driver: Option<Driver>,
}

impl From<Machine> for Environment {
    fn from(machine: Machine) -> Self {
        let environment = Self::from(machine.gpu);
        match machine.driver {
            Some(driver) => environment.with_driver(driver),
            None => environment,
        }
    }
}

impl Gate {
    /// Whether any check is on.
    pub fn checks_anything(&self) -> bool {
        !self.arch.is_empty()
            || !self.arch_for.is_empty()
            || !self.min_drivers.is_empty()
            || !self.profiles.is_empty()
            || self.max_size.is_some()
            || self.max_download.is_some()
            || self.no_debug
            || self.looks_beyond_loading()
    }

    pub(super) fn looks_beyond_loading(&self) -> bool {
        self.max_jit.is_some() || self.no_stubs
    }

    /// Every environment in which the release, or a part of it, must load. Give them to
    /// [`Reader::with_deep`](crate::Reader::with_deep) to have all that they load read in full.
    pub fn environments(&self) -> Vec<Environment> {
        let mut machines = self.machines_for(&self.arch);
        for entry in &self.arch_for {
            machines.extend(self.machines_for(&entry.promise));
        }
        let on_gpus = machines.into_iter().map(Environment::from);
        on_gpus.chain(self.devices()).collect()
    }

    /// The environments in which the files of one promise must load.
    pub(super) fn environments_for(&self, promise: &Promise) -> Vec<Environment> {
        let on_gpus = self
            .machines_for(promise)
            .into_iter()
            .map(Environment::from);
        on_gpus.chain(self.devices()).collect()
    }

    fn devices(&self) -> impl Iterator<Item = Environment> {
        self.profiles.iter().cloned().map(Environment::from)
    }

    fn machines_for(&self, promise: &Promise) -> IndexSet<Machine> {
        let mut machines = IndexSet::new();
        for gpu in self.promised_gpus(promise) {
            let has_promised_driver = self
                .min_drivers
                .iter()
                .any(|driver| driver.api() == gpu.api());
            if has_promised_driver {
                for driver in self.drivers_for(gpu) {
                    let driver = Some(driver);
                    machines.insert(Machine { gpu, driver });
                }
            } else if !promise.is_empty() || self.is_for_any_nvidia_gpu(gpu) {
                machines.insert(Machine { gpu, driver: None });
            }
        }
        machines
    }

    /// With no targets promised at all, JIT and stubs are checked wherever the release loads.
    fn is_for_any_nvidia_gpu(&self, gpu: Gpu) -> bool {
        self.looks_beyond_loading() && self.arch_for.is_empty() && gpu.api() == Api::Cuda
    }

    /// The GPUs that the promise names, or that its PTX reaches. With no targets promised, any GPU
    /// may be meant.
    fn promised_gpus(&self, promise: &Promise) -> IndexSet<Gpu> {
        if promise.is_empty() {
            return self.catalog.gpus().collect();
        }
        Wanted::all_of(promise)
            .flat_map(|wanted| wanted.gpus(self.catalog))
            .collect()
    }

    /// The promised drivers that go together with the GPU.
    fn drivers_for(&self, gpu: Gpu) -> IndexSet<Driver> {
        let mut drivers = IndexSet::new();
        for &promised in &self.min_drivers {
            if !gpu.takes(promised) || gpu.is_dropped_by(promised) {
                continue;
            }
            // A GPU that came after the promised driver must work on its own first one.
            drivers.insert(match gpu.first_driver() {
                Some(first) if !promised.is_at_least(first) => first,
                _ => promised,
            });
        }

        // The oldest driver stands for all later ones, and a later one can choose another image.
        if let Some(newest) = self.newest_driver_for(gpu)
            && drivers.iter().any(|&driver| driver < newest)
        {
            drivers.insert(newest);
        }
        drivers
    }

    /// ROCm has none, since each of its major versions needs a build of its own.
    fn newest_driver_for(&self, gpu: Gpu) -> Option<Driver> {
        if gpu.api() != Api::Cuda {
            return None;
        }
        let newest_release = self.catalog.cuda_releases().last()?;
        gpu.last_driver().or(Some(newest_release.linux_driver()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environments(arch: &str, min_drivers: &[&str]) -> Vec<String> {
        let gate = Gate {
            arch: arch.parse().unwrap(),
            min_drivers: min_drivers
                .iter()
                .map(|text| text.parse().unwrap())
                .collect(),
            ..Gate::default()
        };
        gate.environments()
            .iter()
            .map(Environment::to_string)
            .collect()
    }

    #[test]
    fn every_promised_driver_is_tried_and_so_is_the_last() {
        assert_eq!(
            environments("7.0", &["535", "470"]),
            [
                "sm_70, driver 535",
                "sm_70, driver 470",
                "sm_70, driver 580"
            ]
        );
    }

    #[test]
    fn a_later_gpu_is_tried_on_its_own_first_driver() {
        assert_eq!(environments("12.0", &["535"])[0], "sm_120, driver 570");
    }

    #[test]
    fn a_driver_that_dropped_the_gpu_is_not_tried() {
        assert!(environments("7.0", &["590"]).is_empty());
    }

    #[test]
    fn a_gpu_of_several_promises_is_listed_once() {
        let gate = Gate {
            arch: "8.0 9.0".parse().unwrap(),
            arch_for: vec!["k.so=9.0a 10.0".parse().unwrap()],
            ..Gate::default()
        };
        assert_eq!(gate.environments().len(), 3);
    }

    #[test]
    fn each_vendor_gets_its_own_drivers() {
        assert_eq!(
            environments("8.0 gfx90a:xnack+", &["rocm6.3"]),
            ["sm_80", "gfx90a:xnack+, ROCm 6.3"]
        );
    }
}
