//! What a release is compared with.

use super::ignore::Ignore;
use super::promise::Promise;
use gpuport_core::{Api, Catalog, Device, Driver, Environment, Gpu};
use indexmap::IndexSet;

/// What a release has promised. Each check is off until it is set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gate {
    /// The targets that every module must have.
    pub arch: Promise,
    /// The oldest NVIDIA driver, or ROCm release, that must load it on each promised GPU. If
    /// several are given, each must.
    pub min_drivers: Vec<Driver>,
    /// The most bytes of GPU code, as stored.
    pub max_size: Option<u64>,
    /// Whether targets beyond the promise are findings.
    pub no_extra_targets: bool,
    /// Whether debug builds are findings.
    pub no_debug: bool,
    /// The Vulkan versions and profiles that every shader must fit.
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
            min_drivers: Vec::new(),
            max_size: None,
            no_extra_targets: false,
            no_debug: false,
            profiles: Vec::new(),
            ignore: Vec::new(),
            catalog: Catalog::builtin(),
        }
    }
}

impl Gate {
    /// Whether any check is on.
    pub fn checks_anything(&self) -> bool {
        !self.arch.is_empty()
            || !self.min_drivers.is_empty()
            || !self.profiles.is_empty()
            || self.max_size.is_some()
            || self.no_debug
    }

    /// Every environment in which the release must load. Give them to
    /// [`Reader::with_deep`](crate::Reader::with_deep) to have all that they load read in full.
    pub fn environments(&self) -> Vec<Environment> {
        let mut environments = Vec::new();
        for gpu in self.promised_gpus() {
            let has_promised_driver = self
                .min_drivers
                .iter()
                .any(|driver| driver.api() == gpu.api());
            if has_promised_driver {
                let on_driver = |driver| Environment::from(gpu).with_driver(driver);
                environments.extend(self.drivers_for(gpu).into_iter().map(on_driver));
            } else if !self.arch.is_empty() {
                environments.push(gpu.into());
            }
        }
        environments.extend(self.profiles.iter().cloned().map(Environment::from));
        environments
    }

    /// The GPUs that the promise names, or that its PTX reaches. With no targets promised, any GPU
    /// may be meant.
    fn promised_gpus(&self) -> IndexSet<Gpu> {
        if self.arch.is_empty() {
            return self.catalog.gpus().collect();
        }
        let named = self
            .arch
            .real()
            .flat_map(|target| self.catalog.gpus_named_by(target));
        let reached = self
            .arch
            .ptx()
            .flat_map(|target| self.catalog.gpus_reached_by(target));
        named.chain(reached).collect()
    }

    /// The promised drivers that go together with the GPU.
    fn drivers_for(&self, gpu: Gpu) -> IndexSet<Driver> {
        let mut drivers = IndexSet::new();
        for &promised in &self.min_drivers {
            if promised.api() != gpu.api() || gpu.is_dropped_by(promised) {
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
    fn each_vendor_gets_its_own_drivers() {
        assert_eq!(
            environments("8.0 gfx90a:xnack+", &["rocm6.3"]),
            ["sm_80", "gfx90a:xnack+, ROCm 6.3"]
        );
    }
}
