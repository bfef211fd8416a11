//! A GPU with its driver, from names or from the numbers that CUDA reports.

use crate::arguments::{required, text};
use crate::error::{Error, guard};
use gpuport::environments::{Environments, Selection, gpu_with_driver};
use gpuport::{Catalog, Gpu};
use std::ffi::{c_char, c_int};

/// A GPU, with or without its driver.
#[derive(Clone, Debug)]
pub struct Environment {
    /// A list of one, which is how reports take it.
    pub(crate) list: Environments,
}

impl Environment {
    /// Goes the way of `check --gpu`, which adds the CPU that some GPUs are only found with.
    fn boxed(gpu: gpuport::Environment) -> Result<Box<Self>, Error> {
        let mut selection = Selection::default();
        selection.pairs.push(gpu);
        Ok(Box::new(Self {
            list: selection.environments()?,
        }))
    }

    pub(crate) fn gpu(&self) -> &gpuport::Environment {
        self.list.entries()[0].environment()
    }
}

/// A GPU and a driver by name, as `gpuport check --gpu GPU@DRIVER` takes them.
///
/// `gpu` is a product or a chip: "h100", "NVIDIA A10G", "sm_86", "mi300x", or HIP's gcnArchName,
/// "gfx90a:sramecc+:xnack-". `driver` is "580.95.05", "580", "cuda12.4", "jetpack6.2" or
/// "rocm6.3". If it is NULL, verdicts are for the oldest driver that does best.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuport_environment_from_names(
    gpu: *const c_char,
    driver: *const c_char,
    error: Option<&mut Option<Box<Error>>>,
) -> Option<Box<Environment>> {
    guard(error, || {
        // SAFETY: the header asks for a string or NULL.
        let gpu = required(unsafe { text(gpu) }, "gpu")?;
        // SAFETY: the header asks for a string or NULL.
        let name = match unsafe { text(driver) } {
            Some(driver) => format!("{gpu}@{driver}"),
            None => gpu.into_owned(),
        };
        Environment::boxed(gpu_with_driver(&name, Catalog::builtin())?)
    })
}

/// An NVIDIA GPU by its compute capability, with the driver by the number that
/// cuDriverGetVersion() gives: 9, 0 and 12040 are an H100 whose driver supports CUDA 12.4.
///
/// The driver is taken to be the last of the branch that came with that CUDA version. A GPU or a
/// CUDA version that is newer than this library is no error.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_environment_from_cuda(
    major: c_int,
    minor: c_int,
    driver_version: c_int,
    error: Option<&mut Option<Box<Error>>>,
) -> Option<Box<Environment>> {
    guard(error, || {
        let Some(gpu) = gpu_of(major, minor) else {
            let message = format!("no NVIDIA GPU has the compute capability {major}.{minor}");
            return Err(Error::new(&message));
        };
        let Some(driver) = Catalog::builtin().driver_for_api_version(driver_version) else {
            let message = format!(
                "{driver_version} is not a version that cuDriverGetVersion() gives, \
                 such as 12040 for CUDA 12.4"
            );
            return Err(Error::new(&message));
        };
        Environment::boxed(gpuport::Environment::from(gpu).with_driver(driver))
    })
}

/// Frees an environment.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_environment_free(environment: Option<Box<Environment>>) {
    drop(environment);
}

fn gpu_of(major: c_int, minor: c_int) -> Option<Gpu> {
    if !(1..100).contains(&major) || !(0..10).contains(&minor) {
        return None;
    }
    format!("sm_{major}{minor}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::message_of;

    fn from_cuda(major: c_int, minor: c_int, driver: c_int) -> Result<String, String> {
        let mut error = None;
        match gpuport_environment_from_cuda(major, minor, driver, Some(&mut error)) {
            Some(environment) => Ok(environment.gpu().to_string()),
            None => Err(message_of(error)),
        }
    }

    #[test]
    fn a_cuda_version_stands_for_the_branch_that_came_with_it() {
        assert_eq!(from_cuda(9, 0, 12040).unwrap(), "sm_90, driver 550");
        assert_eq!(from_cuda(12, 0, 13000).unwrap(), "sm_120, driver 580");
        assert_eq!(from_cuda(3, 5, 9020).unwrap(), "sm_35, driver 396");
    }

    #[test]
    fn a_gpu_and_a_driver_from_the_future_are_taken() {
        let future = gpuport_environment_from_cuda(20, 0, 20000, None).unwrap();
        let newest = Catalog::builtin().cuda_releases().last().unwrap();
        assert_eq!(future.gpu().gpu().unwrap().to_string(), "sm_200");
        assert!(future.gpu().driver().unwrap() > newest.linux_driver());
    }

    #[test]
    fn what_is_no_compute_capability_is_refused() {
        for (major, minor) in [(0, 0), (8, 5), (1, 20), (-9, 0), (9, -1), (c_int::MAX, 0)] {
            let message = from_cuda(major, minor, 12040).unwrap_err();
            assert!(message.contains("compute capability"), "{message}");
        }
    }

    #[test]
    fn what_is_no_cuda_version_is_refused() {
        for version in [0, 12, 580, 12004, 11900, 58095, -1, c_int::MAX] {
            let message = from_cuda(9, 0, version).unwrap_err();
            assert!(message.contains("cuDriverGetVersion"), "{message}");
        }
    }
}
