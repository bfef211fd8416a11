//! Compares our verdicts with those of the Khronos validation layer.

use super::job;
use super::lavapipe::{Enabled, Lavapipe};
use super::layer::{Errors, LogReader};
use crate::shell::{fetched, root};
use crate::spirv::samples::{self, Opinion, Sample};
use anyhow::{Result, ensure};
use gpuport::{Device, Environment, Outcome, Reason, ShaderNeeds};
use indexmap::IndexMap;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The rule is about uniform blocks. The layer also applies it to the storage blocks of old SPIR-V,
/// which have the same storage class, and where the rule's own exception holds.
const OVERAPPLIED: &str = "VUID-RuntimeSpirv-uniformAndStorageBuffer16BitAccess-06332";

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
    let comparison = Comparison {
        lavapipe: &lavapipe,
        reader: LogReader::new()?,
        is_verbose: arguments.verbose,
    };
    let whole = device(&lavapipe.description)?;
    let bare = device(&without_features(&lavapipe.description))?;

    println!("With all features:");
    let with_all = comparison.run(&shaders, &Enabled::All, &whole)?;
    println!("With none:");
    let with_none = comparison.run(&shaders, &Enabled::nothing(), &bare)?;
    println!("With the least that gpuport says to enable:");
    let too_little = comparison.count_too_little(&with_all.agreed, &whole)?;

    let differences = with_all.differences + with_none.differences + too_little;
    ensure!(differences == 0, "the verdicts differ");
    Ok(())
}

struct Comparison<'a> {
    lavapipe: &'a Lavapipe,
    reader: LogReader,
    is_verbose: bool,
}

impl Comparison<'_> {
    /// `device` has only what is enabled.
    fn run<'s>(
        &self,
        shaders: &[&'s Sample],
        enabled: &Enabled,
        device: &Device,
    ) -> Result<Tally<'s>> {
        let environment = Environment::from(device.clone());
        let mut tally = Tally::new(self.is_verbose);
        for (sample, log) in shaders.iter().zip(self.lavapipe.logs(shaders, enabled)?) {
            tally.add(sample, &sample.judge(&environment), &self.reader.read(&log));
        }
        tally.print();
        Ok(tally)
    }

    /// Counts the shaders that the layer no longer accepts on a device that is made for each alone.
    fn count_too_little(&self, shaders: &[&Sample], device: &Device) -> Result<usize> {
        let mut by_set: IndexMap<Enabled, Vec<&Sample>> = IndexMap::new();
        for &sample in shaders {
            let enabling = ShaderNeeds::of(sample.requirement()).enabling(device);
            by_set
                .entry(Enabled::exactly(&enabling))
                .or_default()
                .push(sample);
        }

        let mut refused = 0;
        let mut disputed = 0;
        for (enabled, samples) in &by_set {
            for (sample, log) in samples.iter().zip(self.lavapipe.logs(samples, enabled)?) {
                let errors = self.reader.read(&log);
                if errors.invalid.is_empty() && errors.unmet.iter().eq([OVERAPPLIED]) {
                    disputed += 1;
                } else if matches!(
                    Layer::of(&errors, &[]),
                    Layer::Refuses | Layer::CallsInvalid
                ) {
                    refused += 1;
                    println!("{}: {enabled:?} is too little: {errors:?}", sample.name);
                }
            }
        }
        println!(
            "  {} modules in {} sets, {refused} differences",
            shaders.len(),
            by_set.len()
        );
        println!("  {disputed} more are refused only by {OVERAPPLIED}");
        Ok(refused)
    }
}

fn device(description: &Value) -> Result<Device> {
    Ok(gpuport::read_devices(&serde_json::to_vec(description)?)?.remove(0))
}

fn without_features(description: &Value) -> Value {
    let mut description = description.clone();
    let device = &mut description["capabilities"]["device"];
    device["extensions"] = serde_json::json!({});
    switch_off(&mut device["features"]);
    description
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
    /// Only by rules that our verdict lists as not checked.
    RefusesUnchecked,
    /// On any device, as far as it knows.
    CallsInvalid,
    Crashes,
}

impl Layer {
    fn of(errors: &Errors, not_checked: &[&str]) -> Self {
        let is_listed = |rule: &String| not_checked.iter().any(|note| note.contains(rule));
        if !errors.unmet.iter().all(is_listed) {
            Self::Refuses
        } else if !errors.unmet.is_empty() {
            Self::RefusesUnchecked
        } else if !errors.invalid.is_empty() {
            Self::CallsInvalid
        } else if errors.has_crashed {
            Self::Crashes
        } else {
            Self::Accepts
        }
    }
}

struct Tally<'s> {
    /// By what the layer does, and then by our outcome.
    counts: BTreeMap<Layer, BTreeMap<&'static str, usize>>,
    differences: usize,
    /// Those that the layer accepts and that load.
    agreed: Vec<&'s Sample>,
    is_verbose: bool,
}

impl<'s> Tally<'s> {
    fn new(is_verbose: bool) -> Self {
        Self {
            counts: BTreeMap::new(),
            differences: 0,
            agreed: Vec::new(),
            is_verbose,
        }
    }

    fn add(&mut self, sample: &'s Sample, ours: &Opinion, errors: &Errors) {
        let layer = Layer::of(errors, &ours.not_checked);
        let of_layer = self.counts.entry(layer).or_default();
        *of_layer.entry(ours.outcome.as_str()).or_default() += 1;
        if layer == Layer::Accepts && ours.outcome == Outcome::Loads {
            self.agreed.push(sample);
        }

        let name = &sample.name;
        if let Some(difference) = difference(sample, ours, errors) {
            self.differences += 1;
            println!("{name}: {difference}");
        } else if self.is_verbose
            && let (Layer::CallsInvalid | Layer::Crashes, Outcome::Loads)
            | (Layer::Accepts, Outcome::Unknown) = (layer, ours.outcome)
        {
            let words = format!("{}; {:?}", ours.first_reason(), errors.invalid);
            println!("{name}: ({layer:?}, {}) {words}", ours.outcome);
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

fn difference(sample: &Sample, ours: &Opinion, errors: &Errors) -> Option<String> {
    // A capability that was promoted has a name with its vendor, and one without.
    let stem = |name: &str| name.trim_end_matches(char::is_uppercase).to_owned();
    let subjects = Vec::from_iter(ours.reasons.iter().filter_map(Reason::subject).map(stem));
    let unnamed = errors
        .missing
        .iter()
        .find(|name| !subjects.contains(&stem(name)));

    match (Layer::of(errors, &ours.not_checked), ours.outcome) {
        (Layer::Refuses, Outcome::Loads) => Some(format!(
            "it loads, but the layer refuses it: {:?}",
            errors.unmet
        )),
        (Layer::Accepts, Outcome::Fails) => Some(format!(
            "the layer accepts it, but it fails: {}",
            ours.first_reason()
        )),
        _ if !errors.invalid.is_empty() || sample.requirement().is_none() => None,
        _ if unnamed.is_some() => unnamed.map(|name| format!("no reason names {name}")),
        _ if sample.requirement().is_some_and(job::has_clashing_bindings) => None,
        _ => errors
            .wrong_layout
            .first()
            .map(|error| format!("wrong reflection: {error}")),
    }
}
