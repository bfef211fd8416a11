//! Compares our verdicts with those of the Khronos validation layer.

use super::lavapipe::{Enabled, Lavapipe};
use super::layer::{Errors, LogReader};
use crate::shell::{fetched, root};
use crate::spirv::samples::{self, Opinion, Sample};
use anyhow::{Result, ensure};
use gpuport::{Device, Environment, Outcome, Reason};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Folders of .spv files, or unpacked libraries [default: the corpus and ggml]
    paths: Vec<PathBuf>,
    /// Also list the invalid modules that load, and those that the layer accepts and are unknown
    #[arg(long)]
    verbose: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let mut paths = arguments.paths;
    if paths.is_empty() {
        paths.push(root().join("corpus/field"));
        paths.push(root().join("corpus/spirv"));
        paths.push(fetched("unpacked/ggml")?);
    }

    let mut samples = Vec::new();
    for path in &paths {
        samples.extend(samples::under(path, 1)?);
    }
    let is_shader = |it: &&Sample| it.requirement().is_none_or(|module| !module.is_kernel());
    let shaders: Vec<&Sample> = samples.iter().filter(is_shader).collect();
    ensure!(!shaders.is_empty(), "there is no module to compare");

    let lavapipe = Lavapipe::new()?;
    let reader = LogReader::new()?;
    let mut differences = 0;
    for enabled in [Enabled::All, Enabled::None] {
        let environment = Environment::from(device(&lavapipe.description, &enabled)?);
        let mut tally = Tally::new(arguments.verbose);
        for (sample, log) in shaders.iter().zip(lavapipe.logs(&shaders, &enabled)?) {
            tally.add(sample, &sample.judge(&environment), &reader.read(&log));
        }

        println!("\nFeatures enabled: {enabled:?}");
        tally.print();
        differences += tally.differences;
    }
    ensure!(differences == 0, "the verdicts differ");
    Ok(())
}

/// The device as an application that enables this much has it.
fn device(description: &Value, enabled: &Enabled) -> Result<Device> {
    let mut description = description.clone();
    if *enabled == Enabled::None {
        let device = &mut description["capabilities"]["device"];
        device["extensions"] = serde_json::json!({});
        switch_off(&mut device["features"]);
    }
    Ok(gpuport::read_devices(&serde_json::to_vec(&description)?)?.remove(0))
}

fn switch_off(features: &mut Value) {
    match features {
        Value::Object(members) => {
            for member in members.values_mut() {
                switch_off(member);
            }
        }
        _ => *features = Value::Bool(false),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Accepts,
    /// For want of a feature, an extension or a higher limit.
    Refuses,
    /// On any device, as far as it knows.
    CallsInvalid,
    Crashes,
}

impl Layer {
    fn of(errors: &Errors) -> Self {
        if !errors.unmet.is_empty() {
            Self::Refuses
        } else if errors.is_invalid {
            Self::CallsInvalid
        } else if errors.has_crashed {
            Self::Crashes
        } else {
            Self::Accepts
        }
    }
}

struct Tally {
    /// By what the layer does, and then by our outcome.
    counts: BTreeMap<Layer, BTreeMap<&'static str, usize>>,
    differences: usize,
    is_verbose: bool,
}

impl Tally {
    fn new(is_verbose: bool) -> Self {
        Self {
            counts: BTreeMap::new(),
            differences: 0,
            is_verbose,
        }
    }

    fn add(&mut self, sample: &Sample, ours: &Opinion, errors: &Errors) {
        let layer = Layer::of(errors);
        let of_layer = self.counts.entry(layer).or_default();
        *of_layer.entry(ours.outcome.as_str()).or_default() += 1;

        let name = &sample.name;
        if let Some(difference) = difference(ours, errors) {
            self.differences += 1;
            println!("{name}: {difference}");
        } else if self.is_verbose
            && let (Layer::CallsInvalid | Layer::Crashes, Outcome::Loads)
            | (Layer::Accepts, Outcome::Unknown) = (layer, ours.outcome)
        {
            println!(
                "{name}: ({layer:?}, {}) {}",
                ours.outcome,
                ours.first_reason()
            );
        }
    }

    fn print(&self) {
        for (layer, outcomes) in &self.counts {
            let total: usize = outcomes.values().sum();
            println!("  The layer {layer:?} {total}; we say {outcomes:?}");
        }
        println!("  {} differences", self.differences);
    }
}

fn difference(ours: &Opinion, errors: &Errors) -> Option<String> {
    let subjects = Vec::from_iter(ours.reasons.iter().filter_map(Reason::subject));
    let unnamed = errors
        .missing
        .iter()
        .find(|it| !subjects.contains(&it.as_str()));

    match (Layer::of(errors), ours.outcome) {
        (Layer::Refuses, Outcome::Loads) => Some(format!(
            "it loads, but the layer refuses it: {:?}",
            errors.unmet
        )),
        (Layer::Accepts, Outcome::Fails) => Some(format!(
            "the layer accepts it, but it fails: {}",
            ours.first_reason()
        )),
        _ if errors.is_invalid => None,
        _ if unnamed.is_some() => unnamed.map(|name| format!("no reason names {name}")),
        _ => errors
            .wrong_layout
            .first()
            .map(|error| format!("wrong reflection: {error}")),
    }
}
