//! Runs the vendors' programs.

use crate::devices::read_devices;
use crate::text::decode_text;
use gpuport_core::Device;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

/// Ends the search if a `vulkaninfo` answers for any index that it is asked about.
const MAX_VULKAN_DEVICES: usize = 16;
/// How much of a program's complaint is passed on.
const MAX_MESSAGE_LENGTH: usize = 400;

#[derive(Debug)]
pub(super) enum Failure {
    NotInstalled,
    /// A sentence for the user, with the program's own words.
    Said(String),
}

/// A line of CSV for each GPU: its name, its driver and, if known, its compute capability.
pub(super) fn nvidia_smi() -> Result<Vec<u8>, Failure> {
    // Drivers before 510 do not know `compute_cap`.
    query_gpus("name,driver_version,compute_cap").or_else(|_| query_gpus("name,driver_version"))
}

/// A line for each GPU with its UUID, and an indented one for each MIG slice.
pub(super) fn nvidia_smi_uuids() -> Result<Vec<u8>, Failure> {
    run("nvidia-smi", &["-L"]).or_else(|_| query_gpus("uuid"))
}

fn query_gpus(columns: &str) -> Result<Vec<u8>, Failure> {
    let query = format!("--query-gpu={columns}");
    run("nvidia-smi", &[&query, "--format=csv,noheader"])
}

pub(super) fn rocminfo() -> Result<Vec<u8>, Failure> {
    run("rocminfo", &[])
}

pub(super) fn amd_smi_version() -> Result<Vec<u8>, Failure> {
    run("amd-smi", &["version"])
}

pub(super) fn hipconfig_version() -> Result<Vec<u8>, Failure> {
    run("hipconfig", &["--version"])
}

/// The Vulkan devices, with equal neighbours taken once.
pub(super) fn vulkaninfo() -> Result<Vec<Device>, Failure> {
    // `vulkaninfo` describes one GPU at a time, and only into a file.
    let folder = tempfile::tempdir().map_err(|error| vulkaninfo_failure(&error))?;
    let mut devices = describe_vulkan_device(0, folder.path())?;
    // It fails at the first index that has no device.
    let later = (1..MAX_VULKAN_DEVICES)
        .map_while(|index| describe_vulkan_device(index, folder.path()).ok());
    devices.extend(later.flatten());
    devices.dedup();
    Ok(devices)
}

fn describe_vulkan_device(index: usize, folder: &Path) -> Result<Vec<Device>, Failure> {
    let file = folder.join(format!("{index}.json"));
    let mut command = Command::new("vulkaninfo");
    command.arg(format!("--json={index}"));
    command.arg("-o").arg(&file);
    command.current_dir(folder);
    output_of(command)?;

    let description = std::fs::read(file).map_err(|error| vulkaninfo_failure(&error))?;
    read_devices(&description).map_err(|error| vulkaninfo_failure(&error))
}

fn vulkaninfo_failure(error: &dyn std::error::Error) -> Failure {
    Failure::Said(format!(
        "the output of vulkaninfo could not be read: {error}"
    ))
}

fn run(program: &str, arguments: &[&str]) -> Result<Vec<u8>, Failure> {
    let mut command = Command::new(program);
    command.args(arguments);
    output_of(command)
}

fn output_of(mut command: Command) -> Result<Vec<u8>, Failure> {
    let result = command.stdin(Stdio::null()).output();
    let complaint = match result {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        // nvidia-smi and rocminfo complain on standard output.
        Ok(output) => match in_one_line(&[output.stderr, output.stdout].join(&b' ')) {
            silence if silence.is_empty() => output.status.to_string(),
            words => words,
        },
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Failure::NotInstalled),
        Err(error) => error.to_string(),
    };
    let program = command.get_program().display();
    Err(Failure::Said(format!("{program} failed: {complaint}")))
}

/// The words of the output, without the escape sequences that colour them.
fn in_one_line(output: &[u8]) -> String {
    let text = decode_text(output);
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for coloured in pieces {
        plain += coloured.split_once('m').map_or(coloured, |(_, rest)| rest);
    }

    let words: Vec<&str> = plain.split_whitespace().collect();
    words.join(" ").chars().take(MAX_MESSAGE_LENGTH).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_loses_its_colours_and_its_line_breaks() {
        let output = b"\x1b[31mROCk module is NOT loaded,\n  possibly no GPU\x1b[0m\n";
        assert_eq!(
            in_one_line(output),
            "ROCk module is NOT loaded, possibly no GPU"
        );
    }
}
