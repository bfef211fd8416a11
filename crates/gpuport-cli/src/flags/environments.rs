//! The flags that say what to check on.

use crate::flags::selective::Selective;
use crate::flags::values::{opencl_version, parse_each, vulkan_version};
use gpuport::environments::{Selection, gpu_with_driver};
use gpuport::{Catalog, Device, Driver, Host, PtxJit, RocmVersion};
use gpuport_report::ErrorReport;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "What to check on (by default, this machine's GPUs)")]
pub(crate) struct EnvironmentFlags {
    #[command(flatten)]
    gpus: GpuFlags,

    /// Vulkan versions, each with only the features that it guarantees
    #[arg(long, value_delimiter = ',', value_name = "VERSION", value_parser = vulkan_version)]
    vulkan: Vec<Device>,

    /// OpenCL versions, each with only the features that it guarantees
    #[arg(long, value_delimiter = ',', value_name = "VERSION", value_parser = opencl_version)]
    opencl: Vec<Device>,

    /// Built-in Vulkan profiles, such as roadmap-2024 or android-16
    #[arg(long, value_delimiter = ',', value_name = "NAME", value_parser = Device::profile)]
    profile: Vec<Device>,

    /// A JSON file from vulkaninfo, clinfo or gpuinfo.org, a Vulkan profile, or a folder of these
    #[arg(long, value_name = "FILE")]
    device: Vec<PathBuf>,

    /// The CPU and operating system, such as aarch64 or windows-x86_64
    #[arg(long)]
    host: Option<Host>,

    #[command(flatten)]
    selective: Selective,
}

impl EnvironmentFlags {
    pub(crate) fn into_selection(
        self,
        catalog: &'static Catalog,
    ) -> Result<Selection, ErrorReport> {
        let mut selection = self.gpus.selection(catalog)?;
        selection.devices = [self.vulkan, self.opencl, self.profile].concat();
        selection.device_files = self.device;
        selection.host = self.host.unwrap_or_default();
        selection.selective = self.selective.globs;
        Ok(selection)
    }
}

// The flags that name GPUs and their drivers. Clap would take a doc comment for the description of
// each command that has them.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct GpuFlags {
    /// GPUs: sm_86, 8.6, gfx942, or products such as a10g and "RTX 5090"; h100@580 gives one its
    /// own driver
    #[arg(long, value_delimiter = ',', value_name = "GPU")]
    gpu: Vec<String>,

    /// Your machines, as `nvidia-smi --query-gpu=name,driver_version --format=csv` prints them; a
    /// `host` column may name each
    #[arg(long, value_name = "FILE")]
    fleet: Vec<PathBuf>,

    /// NVIDIA drivers: 580.95.05, 580, cuda12.4, jetpack6.2 or wsl560.94 [default: the oldest that
    /// works]
    #[arg(long, value_delimiter = ',', value_name = "VERSION")]
    driver: Vec<String>,

    /// ROCm releases, for AMD GPUs [default: the oldest that works]
    #[arg(long, value_delimiter = ',', value_name = "VERSION")]
    rocm: Vec<RocmVersion>,

    /// Whether the driver compiles PTX: default, force, disable or force-and-disable
    #[arg(long, value_name = "MODE")]
    ptx_jit: Option<PtxJit>,
}

impl GpuFlags {
    pub(crate) fn selection(&self, catalog: &'static Catalog) -> Result<Selection, ErrorReport> {
        let mut drivers = parse_each("--driver", &self.driver, |text| catalog.driver(text))?;
        drivers.extend(self.rocm.iter().copied().map(Driver::from));

        let mut selection = Selection::default();
        for named in parse_each("--gpu", &self.gpu, |text| gpu_with_driver(text, catalog))? {
            match named.driver() {
                Some(_) => selection.pairs.push(named),
                None => selection.gpus.extend(named.gpu()),
            }
        }
        selection.fleet_files.clone_from(&self.fleet);
        selection.catalog = Some(catalog);
        selection.drivers = drivers;
        selection.ptx_jit = self.ptx_jit;
        Ok(selection)
    }
}
