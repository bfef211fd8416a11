//! SPIR-V modules to put before an outside judge.

use anyhow::Result;
use gpuport::{Container, Environment, Outcome, Reader, Reason, Requirement};
use gpuport::{SpirvRequirement, Statement};
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

pub(crate) struct Sample {
    /// Its file, and its offset unless it is the whole file.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    statement: Statement,
}

/// What gpuport says of a sample.
pub(crate) struct Opinion {
    pub(crate) outcome: Outcome,
    pub(crate) reasons: Vec<Reason>,
    pub(crate) not_checked: Vec<&'static str>,
}

impl Opinion {
    pub(crate) fn first_reason(&self) -> &str {
        self.reasons.first().map_or("", Reason::message)
    }
}

impl Sample {
    pub(crate) fn new(name: String, bytes: Vec<u8>) -> Self {
        let statement = Reader::new().read_bytes("module.spv", &bytes);
        Self {
            name,
            bytes,
            statement,
        }
    }

    /// `None` if gpuport cannot read it.
    pub(crate) fn requirement(&self) -> Option<&SpirvRequirement> {
        match self.statement.images().next()?.requirement() {
            Requirement::Spirv(module) => Some(module),
            _ => None,
        }
    }

    pub(crate) fn judge(&self, environment: &Environment) -> Opinion {
        let verdict = self.statement.check(environment);
        let modules = verdict.files().iter().flat_map(|file| file.modules());
        let reasons = modules.flat_map(|judged| judged.verdict.reasons());
        Opinion {
            outcome: verdict.outcome(),
            reasons: reasons.cloned().collect(),
            not_checked: verdict.not_checked().into_iter().collect(),
        }
    }
}

/// The distinct modules under a path: `.spv` files, and those inside unpacked libraries. Of the
/// latter, only every `step`th is taken.
pub(crate) fn under(path: &Path, step: usize) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    let mut seen = HashSet::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            for sample in in_file(entry.path(), step)? {
                if seen.insert(sample.bytes.clone()) {
                    samples.push(sample);
                }
            }
        }
    }
    Ok(samples)
}

fn in_file(path: &Path, step: usize) -> Result<Vec<Sample>> {
    let name = path.display().to_string();
    let bytes = fs::read(path)?;
    if path.extension().is_some_and(|extension| extension == "spv") {
        return Ok(vec![Sample::new(name, bytes)]);
    }
    if !bytes.starts_with(b"\x7fELF") {
        return Ok(Vec::new());
    }

    let statement = Reader::new().read_bytes(&name, &bytes);
    let bare = statement
        .modules()
        .filter(|it| it.container() == Container::Bare);
    let mut samples = Vec::new();
    for module in bare.step_by(step) {
        let start = usize::try_from(module.offset())?;
        let code = &bytes[start..start + usize::try_from(module.size())?];
        let sample = Sample::new(format!("{name} at {start:#x}"), code.to_vec());
        if sample.requirement().is_some() {
            samples.push(sample);
        }
    }
    Ok(samples)
}
