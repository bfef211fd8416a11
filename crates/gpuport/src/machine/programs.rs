//! Runs the vendors' programs. One that is missing or fails has found nothing.

use crate::devices::read_devices;
use gpuport_core::Device;
use std::path::Path;
use std::process::{Command, Stdio};

/// Ends the search if a `vulkaninfo` answers for any index that it is asked about.
const MAX_VULKAN_DEVICES: usize = 16;

/// A line of CSV for each GPU: its name, its driver and, if known, its compute capability.
pub(super) fn nvidia_smi() -> Option<Vec<u8>> {
    let query = |columns: &str| {
        let mut command = Command::new("nvidia-smi");
        command.arg(format!("--query-gpu={columns}"));
        command.arg("--format=csv,noheader");
        output_of(command)
    };
    // Drivers before 510 do not know `compute_cap`.
    query("name,driver_version,compute_cap").or_else(|| query("name,driver_version"))
}

/// The Vulkan devices, with equal neighbours taken once.
pub(super) fn vulkaninfo() -> Vec<Device> {
    // `vulkaninfo` describes one GPU at a time, and only into a file.
    let Ok(folder) = tempfile::tempdir() else {
        return Vec::new();
    };
    let mut devices = Vec::new();
    for index in 0..MAX_VULKAN_DEVICES {
        match describe_vulkan_device(index, folder.path()) {
            Some(described) => devices.extend(described),
            None => break,
        }
    }
    devices.dedup();
    devices
}

fn describe_vulkan_device(index: usize, folder: &Path) -> Option<Vec<Device>> {
    let file = folder.join(format!("{index}.json"));
    let mut command = Command::new("vulkaninfo");
    command.arg(format!("--json={index}"));
    command.arg("-o").arg(&file);
    command.current_dir(folder);
    output_of(command)?;

    let description = std::fs::read(file).ok()?;
    read_devices(&description).ok()
}

fn output_of(mut command: Command) -> Option<Vec<u8>> {
    command.stdin(Stdio::null()).stderr(Stdio::null());
    let output = command.output().ok()?;
    output.status.success().then_some(output.stdout)
}
