//! This machine's GPUs, as `nvidia-smi` or `vulkaninfo` report them.

use crate::output::note;
use gpuport::{Environment, Gpu, Host, PtxJit};
use std::process::{Command, Stdio};

pub(crate) fn environments() -> Result<Vec<Environment>, String> {
    let mut found = nvidia();
    found.extend(if found.is_empty() {
        vulkan()
    } else {
        Vec::new()
    });
    let host: Host = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH)
        .parse()
        .unwrap_or_default();
    if found.is_empty() {
        return Err(
            "found no GPU on this machine (tried nvidia-smi and vulkaninfo); name one with --gpu, --vulkan or --device"
                .into(),
        );
    }
    Ok(found
        .into_iter()
        .map(|environment| environment.with_host(host))
        .collect())
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).into())
}

fn nvidia() -> Vec<Environment> {
    let query = |fields: &str| {
        output_of(
            Command::new("nvidia-smi")
                .args([&format!("--query-gpu={fields}"), "--format=csv,noheader"]),
        )
    };
    // Drivers before 510 do not know `compute_cap`.
    let text = query("name,driver_version,compute_cap")
        .or_else(|| query("name,driver_version"))
        .unwrap_or_default();
    let distinct: indexmap::IndexSet<&str> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let read = |line: &str| {
        let fields: Vec<_> = line.split(',').map(str::trim).collect();
        let (by_name, by_number) = (
            fields[0].parse::<Gpu>().ok(),
            fields.get(2).and_then(|number| number.parse::<Gpu>().ok()),
        );
        let gpu = by_name
            .filter(|named| by_number.is_none_or(|gpu| gpu.sm() == named.sm()))
            .or(by_number)?;
        Some(
            Environment::from(gpu)
                .with_driver(fields.get(1)?.parse().ok()?)
                .with_ptx_jit(ptx_jit()),
        )
    };
    let understood = |line| {
        read(line).or_else(|| {
            note(
                "note",
                &format!("skipped a GPU that nvidia-smi reports as `{line}`"),
            );
            None
        })
    };
    distinct.into_iter().filter_map(understood).collect()
}

/// In each pair the variable with `PTX` in its name overrides the other, even when it is 0.
fn ptx_jit() -> PtxJit {
    let is_set = |verb| {
        let variable = |name: String| std::env::var(name).ok();
        let value = variable(format!("CUDA_{verb}_PTX_JIT"))
            .or_else(|| variable(format!("CUDA_{verb}_JIT")));
        value.is_some_and(|value| value.trim().parse::<i64>().is_ok_and(|number| number != 0))
    };
    match (is_set("FORCE"), is_set("DISABLE")) {
        (true, false) => PtxJit::Force,
        (false, true) => PtxJit::Disable,
        (true, true) => PtxJit::ForceAndDisable,
        (false, false) => PtxJit::Default,
    }
}

/// `vulkaninfo` describes one GPU at a time, and only into a file.
pub(crate) fn vulkan() -> Vec<Environment> {
    let Ok(folder) = tempfile::tempdir() else {
        return Vec::new();
    };
    let describe = |index: usize| {
        let file = folder.path().join(format!("{index}.json"));
        output_of(
            Command::new("vulkaninfo")
                .arg(format!("--json={index}"))
                .arg("-o")
                .arg(&file)
                .current_dir(folder.path()),
        )?;
        gpuport::read_devices(&std::fs::read(file).ok()?).ok()
    };
    let mut devices: Vec<_> = (0..16).map_while(describe).flatten().collect();
    devices.dedup();
    devices.into_iter().map(Environment::from).collect()
}
