//! Compares our verdicts with those of the Khronos validation layer.

use super::lavapipe::Lavapipe;
use crate::shell::{fetched, root};
use anyhow::{Result, ensure};
use gpuport::extract::Extractor;
use gpuport::filter::Filter;
use gpuport::{Api, File, FileVerdict, ImageKind, Origin, Reader, ReasonCode, Statement};
use regex_lite::Regex;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The rules that a module breaks, as the layer sees it, when it is newer than the layer: the code
/// must be valid, and must declare only capabilities and extensions that Vulkan has.
const RULES_FOR_UNKNOWN_SPIRV: [&str; 3] = ["08737", "08739", "08741"];

pub(crate) fn run(mut paths: Vec<PathBuf>) -> Result<()> {
    if paths.is_empty() {
        paths.push(root().join("corpus/field"));
        paths.push(root().join("corpus/spirv"));
        paths.push(fetched("unpacked/ggml")?);
    }

    let scratch = tempfile::tempdir()?;
    let statement = extract_modules(&paths, &scratch.path().join("modules"))?;
    let shaders = statement.files().iter().filter(|file| is_shader(file));
    let shaders: Vec<&str> = shaders.map(File::path).collect();

    let lavapipe = Lavapipe::new(scratch.path())?;
    let description = lavapipe.describe()?;
    let log = lavapipe.create_modules(&description, &shaders)?;
    let layer = LayerReport::parse(&log)?;
    let device = gpuport::read_devices(&description)?.remove(0);

    let mut compared = 0;
    let mut rejected = 0;
    let mut differences = 0;
    for verdict in statement.check(&device.into()).files() {
        let path = verdict.file().path();
        if !is_shader(verdict.file()) || layer.too_new.contains(path) {
            continue;
        }

        let ours = missing_in_our_verdict(verdict);
        let theirs = layer.missing.get(path).cloned().unwrap_or_default();
        compared += 1;
        if !theirs.is_empty() {
            rejected += 1;
        }
        if ours != theirs {
            differences += 1;
            println!("{path}: we say {ours:?}, the layer says {theirs:?}");
        }
    }

    println!("{compared} modules compared, {rejected} rejected, {differences} differences");
    println!("{} more are newer than the layer", layer.too_new.len());
    ensure!(compared > 0, "there was no module to compare");
    ensure!(differences == 0, "the verdicts differ");
    Ok(())
}

/// Writes each SPIR-V module to a file of its own in `folder`, and reads those files.
fn extract_modules(paths: &[PathBuf], folder: &Path) -> Result<Statement> {
    let only_spirv = Filter::default().with_kinds(&[ImageKind::Spirv]);
    let extractor = Extractor::new(folder, only_spirv)?;
    for path in paths {
        extractor.extract(&Reader::new(), Origin::Path(path))?;
    }
    Ok(gpuport::read(folder)?)
}

fn is_shader(file: &File) -> bool {
    file.modules().iter().all(|it| it.is_for(Api::Vulkan))
}

fn missing_in_our_verdict<'a>(verdict: &'a FileVerdict<'_>) -> BTreeSet<&'a str> {
    verdict
        .modules()
        .flat_map(|each| each.verdict.reasons())
        // The layer looks at limits only when a pipeline is made.
        .filter(|reason| reason.code() != ReasonCode::LimitExceeded)
        .map(|reason| reason.subject().unwrap_or(reason.message()))
        .collect()
}

/// What the layer says, by file.
#[derive(Default)]
struct LayerReport<'a> {
    /// The capabilities and extensions that the device lacks. Any other error is its rule's id.
    missing: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The files that the layer cannot judge.
    too_new: HashSet<&'a str>,
}

impl<'a> LayerReport<'a> {
    fn parse(log: &'a str) -> Result<Self> {
        let declared = Regex::new(r"SPIR-V (?:Capability|Extension) (\w+) was declared")?;

        let mut report = Self::default();
        for line in log.lines() {
            let [file, rule, message] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            if RULES_FOR_UNKNOWN_SPIRV.iter().any(|it| rule.ends_with(it)) {
                report.too_new.insert(file);
                continue;
            }

            let name = declared.captures(message).and_then(|found| found.get(1));
            let subject = name.map_or(rule, |name| name.as_str());
            report.missing.entry(file).or_default().insert(subject);
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_goes_by_the_capability_that_it_names_or_else_by_its_rule() {
        let log = "a.spv\tVUID-pCode-08740\tSPIR-V Capability Int8 was declared, but\n\
                   a.spv\tVUID-RuntimeSpirv-None-06278\tan atomic\n";

        let report = LayerReport::parse(log).unwrap();
        let expected = BTreeSet::from(["Int8", "VUID-RuntimeSpirv-None-06278"]);
        assert_eq!(report.missing["a.spv"], expected);
    }

    #[test]
    fn a_module_that_the_layer_cannot_read_is_set_aside() {
        let report = LayerReport::parse("a.spv\tVUID-pCode-08737\tspirv-val failed\n").unwrap();

        assert_eq!(report.too_new, HashSet::from(["a.spv"]));
        assert!(report.missing.is_empty());
    }
}
