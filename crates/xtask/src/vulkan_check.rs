//! Holds our verdicts against the Khronos validation layer, on lavapipe with everything enabled.

use crate::shell::{entries, fetched, root, run as execute};
use anyhow::{Context, Result, ensure};
use gpuport::{Api, ImageKind, Origin, Reader, ReasonCode, extract::Extractor, filter::Filter};
use regex_lite::Regex;
use std::collections::{BTreeSet, HashMap};
use std::{fs, path::Path, path::PathBuf, process::Command};

/// A program of the conda environment, set to use lavapipe and that environment's layers.
fn with_lavapipe(program: &Path, tools: &Path) -> Result<Command> {
    let manifests = entries(&tools.join("share/vulkan/icd.d"))?;
    let manifest = manifests
        .iter()
        .find(|path| path.to_string_lossy().contains("lvp"))
        .context("no lavapipe")?;
    let mut command = Command::new(program);
    command
        .env("VK_ICD_FILENAMES", manifest)
        .env("VK_LAYER_PATH", tools.join("share/vulkan/explicit_layer.d"));
    command
        .env("LD_LIBRARY_PATH", tools.join("lib"))
        .env("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0");
    Ok(command)
}

/// Builds the C program, with a line for each feature struct that the device reports.
fn build(tools: &Path, work: &Path, device: &serde_json::Value) -> Result<PathBuf> {
    let registry = fs::read_to_string(tools.join("share/vulkan/registry/vk.xml"))?;
    let structs = Regex::new(r#"name="(VkPhysicalDevice\w+)"[^>]*>\s*<member[^>]*values="(\w+)""#)?;
    let reported = |name: &str| {
        device["capabilities"]["device"]["features"]
            .get(name)
            .is_some()
    };
    let chained = structs
        .captures_iter(&registry)
        .filter(|found| reported(&found[1]));
    fs::write(
        work.join("chained_features.h"),
        chained
            .map(|found| format!("CHAIN({}, {})\n", &found[1], &found[2]))
            .collect::<String>(),
    )?;
    let mut compiler = Command::new("cc");
    compiler
        .arg(root().join("crates/xtask/data/create_modules.c"))
        .arg("-I")
        .arg(work)
        .arg("-I")
        .arg(tools.join("include"));
    execute(
        compiler
            .arg(tools.join("lib/libvulkan.so.1"))
            .arg("-o")
            .arg(work.join("create_modules")),
    )?;
    Ok(work.join("create_modules"))
}

pub(crate) fn run(mut paths: Vec<PathBuf>) -> Result<()> {
    if paths.is_empty() {
        paths = vec![
            root().join("corpus/field"),
            root().join("corpus/spirv"),
            fetched("unpacked/ggml")?,
        ];
    }
    let (tools, folder) = (fetched("tools/vulkan")?, tempfile::tempdir()?);
    let (work, modules) = (folder.path(), folder.path().join("modules"));
    execute(
        with_lavapipe(&tools.join("bin/vulkaninfo"), &tools)?
            .args(["--json", "-o"])
            .arg(work.join("device.json")),
    )?;
    let description = fs::read(work.join("device.json"))?;
    let program = build(&tools, work, &serde_json::from_slice(&description)?)?;
    let extractor = Extractor::new(&modules, Filter::default().with_kinds(&[ImageKind::Spirv]))?;
    paths.iter().try_for_each(|path| {
        extractor
            .extract(&Reader::new(), Origin::Path(path))
            .map(drop)
    })?;
    let statement = gpuport::read(&modules)?;
    let shaders = statement.files().iter().filter(|file| {
        file.modules()
            .iter()
            .all(|module| module.is_for(Api::Vulkan))
    });
    let log = execute(with_lavapipe(&program, &tools)?.args(shaders.map(gpuport::File::path)))?;

    let named = Regex::new(r"SPIR-V (?:Capability|Extension) (\w+) was declared")?;
    let (mut missing, mut too_new) = (HashMap::<&str, BTreeSet<String>>::new(), BTreeSet::new());
    for line in log
        .lines()
        .filter_map(|line| <[_; 3]>::try_from(line.splitn(3, '\t').collect::<Vec<_>>()).ok())
    {
        match (line[1].rsplit('-').next(), named.captures(line[2])) {
            // A capability or extension that is newer than the layer makes the module invalid to it.
            (Some("08737" | "08739" | "08741"), _) => _ = too_new.insert(line[0]),
            (_, name) => {
                _ = missing
                    .entry(line[0])
                    .or_default()
                    .insert(name.map_or(line[1].into(), |name| name[1].into()))
            }
        }
    }
    let verdict = statement.check(&gpuport::read_devices(&description)?.remove(0).into());
    let comparable = verdict
        .files()
        .iter()
        .filter(|file| file.modules().all(|each| each.module.is_for(Api::Vulkan)));
    let (mut compared, mut rejected, mut differences) = (0, 0, 0);
    for file in comparable.filter(|file| !too_new.contains(file.file().path())) {
        // The layer looks at limits only when a pipeline is made.
        let reasons = file
            .modules()
            .flat_map(|each| each.verdict.reasons())
            .filter(|reason| reason.code() != ReasonCode::LimitExceeded);
        let ours: BTreeSet<String> = reasons
            .map(|reason| reason.subject().unwrap_or(reason.message()).into())
            .collect();
        let theirs = missing.remove(file.file().path()).unwrap_or_default();
        (compared, rejected) = (compared + 1, rejected + usize::from(!theirs.is_empty()));
        if ours != theirs {
            differences += 1;
            println!(
                "{}: we say {ours:?}, the layer {theirs:?}",
                file.file().path()
            );
        }
    }
    println!(
        "{compared} modules compared, {rejected} rejected, {differences} differences; {} are newer than the layer",
        too_new.len()
    );
    ensure!(differences == 0 && compared > 0, "the verdicts differ");
    Ok(())
}
