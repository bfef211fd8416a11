//! From `check`'s flags to environments.

use crate::machine;
use crate::output::note;
use gpuport::{
    Device, Driver, Environment, Gpu, Host, OpenClVersion, PtxJit, RocmVersion, VulkanVersion,
};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Environments (with none, this machine's)")]
pub(crate) struct Arguments {
    /// GPUs: sm_86, 8.6, gfx942, or products such as a10g and "RTX 5090"
    #[arg(long, value_delimiter = ',', value_name = "GPU")]
    gpu: Vec<Gpu>,
    /// NVIDIA drivers: 580.95.05, 580 or cuda12.4 [default: the oldest that works]
    #[arg(long, value_delimiter = ',', value_name = "VERSION")]
    driver: Vec<Driver>,
    /// ROCm releases, for AMD GPUs [default: the oldest that works]
    #[arg(long, value_delimiter = ',', value_name = "VERSION")]
    rocm: Vec<RocmVersion>,
    /// Whether the driver compiles PTX: default, force or disable
    #[arg(long, value_name = "MODE")]
    ptx_jit: Option<PtxJit>,
    /// Vulkan versions: only what each guarantees
    #[arg(long, value_delimiter = ',', value_name = "VERSION")]
    vulkan: Vec<VulkanVersion>,
    /// OpenCL versions: only what each guarantees
    #[arg(long, value_delimiter = ',', value_name = "VERSION")]
    opencl: Vec<OpenClVersion>,
    /// Built-in Vulkan profiles, such as roadmap-2024 or android-16
    #[arg(long, value_delimiter = ',', value_name = "NAME", value_parser = Device::profile)]
    profile: Vec<Device>,
    /// A device description (vulkaninfo, clinfo, gpuinfo.org, a profile), or a folder of them
    #[arg(long, value_name = "FILE")]
    device: Vec<PathBuf>,
    /// The host, such as aarch64 or windows-x86_64
    #[arg(long)]
    host: Option<Host>,
    /// More libraries that pick among their modules at run time
    #[arg(long, value_name = "GLOB")]
    selective: Vec<String>,
}

/// An environment, with the file that describes it.
pub(crate) struct Named {
    pub(crate) environment: Environment,
    pub(crate) file: Option<String>,
}

impl Arguments {
    pub(crate) fn is_this_machine(&self) -> bool {
        self.gpu.len()
            + self.vulkan.len()
            + self.opencl.len()
            + self.profile.len()
            + self.device.len()
            == 0
    }

    pub(crate) fn resolve(&self) -> Result<Vec<Named>, String> {
        let mut devices = Vec::new();
        let versions = self
            .vulkan
            .iter()
            .map(|&v| Device::vulkan(v))
            .chain(self.opencl.iter().map(|&v| Device::opencl(v)));
        for device in versions.chain(self.profile.iter().cloned().map(Ok)) {
            devices.push(Named {
                environment: device.map_err(|error| error.to_string())?.into(),
                file: None,
            });
        }
        for path in &self.device {
            devices.extend(described(path)?);
        }
        let gpus = self.gpu.iter().map(|&gpu| gpu.into()).collect();
        let gpus: Vec<Environment> = if self.is_this_machine() {
            machine::environments()?
        } else {
            gpus
        };
        let drivers: Vec<Driver> = self
            .driver
            .iter()
            .copied()
            .chain(self.rocm.iter().map(|&v| v.into()))
            .collect();
        let is_for = |driver: &Driver, gpu: &Environment| gpu.api() == driver.api();
        if let Some(unused) = drivers
            .iter()
            .find(|driver| !gpus.iter().any(|gpu| is_for(driver, gpu)))
        {
            let (flag, vendor) = if unused.rocm().is_some() {
                ("--rocm", "AMD")
            } else {
                ("--driver", "NVIDIA")
            };
            return Err(format!("{flag} {unused} needs an {vendor} GPU in --gpu"));
        }
        let with_drivers = gpus.iter().flat_map(|gpu| {
            let each: Vec<_> = drivers
                .iter()
                .filter(|driver| is_for(driver, gpu))
                .map(|&d| gpu.clone().with_driver(d))
                .collect();
            if each.is_empty() {
                vec![gpu.clone()]
            } else {
                each
            }
        });
        let all = with_drivers
            .map(|environment| Named {
                environment,
                file: None,
            })
            .chain(devices);
        Ok(all
            .map(|Named { environment, file }| {
                let jit = self.ptx_jit.unwrap_or(environment.ptx_jit());
                let environment = environment
                    .with_ptx_jit(jit)
                    .with_host(self.host.unwrap_or_default());
                Named {
                    environment: environment.with_selective(&self.selective),
                    file,
                }
            })
            .collect())
    }
}

fn described(path: &Path) -> Result<Vec<Named>, String> {
    let failed =
        |path: &Path, error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
    let read = |path: &Path| {
        let bytes = std::fs::read(path).map_err(|error| failed(path, &error))?;
        let devices = gpuport::read_devices(&bytes).map_err(|error| failed(path, &error))?;
        let file = || Some(path.to_string_lossy().into_owned());
        Ok(devices
            .into_iter()
            .map(|device| Named {
                environment: device.into(),
                file: file(),
            })
            .collect::<Vec<_>>())
    };
    if !path.is_dir() {
        return read(path);
    }
    let (mut found, mut pending) = (
        Vec::new(),
        std::collections::BTreeSet::from([path.to_owned()]),
    );
    while let Some(next) = pending.pop_first() {
        if next.is_dir() && (next == path || !next.is_symlink()) {
            let entries = std::fs::read_dir(&next).and_then(|list| {
                list.map(|entry| Ok(entry?.path()))
                    .collect::<Result<Vec<_>, _>>()
            });
            pending.extend(entries.map_err(|error| failed(&next, &error))?);
        } else if next.is_file() {
            // A `.json` file that cannot be read may be the device that matters; a README is not.
            let is_json = next
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            match read(&next) {
                Ok(devices) => found.extend(devices),
                Err(message) if is_json => return Err(message),
                Err(_) => note("note", &failed(&next, &"skipped; not a device description")),
            }
        }
    }
    Some(found)
        .filter(|found| !found.is_empty())
        .ok_or_else(|| failed(path, &"no device description in this folder"))
}
