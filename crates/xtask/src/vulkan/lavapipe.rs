//! Runs modules through the Khronos validation layer on lavapipe, Mesa's software device.

use super::job;
use super::registry::{self, Registry};
use crate::shell::{entries, fetched, root, run};
use crate::spirv::answers::Answers;
use crate::spirv::samples::Sample;
use anyhow::{Context, Result};
use gpuport::Enabling;
use roxmltree::Document;
use serde_json::Value;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE: &str = "crates/xtask/data/create_pipelines.c";
/// The answers are kept after each batch, so that a run that is stopped loses little.
const BATCH: usize = 200;

/// What the application enables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Enabled {
    All,
    /// An API version, extensions and features, as the program takes them.
    Only(String),
}

impl Enabled {
    pub(super) fn nothing() -> Self {
        Self::Only("1.4".into())
    }

    pub(super) fn exactly(enabling: &Enabling<'_>) -> Self {
        let mut words = vec![enabling.api_version().to_string()];
        words.extend(enabling.extensions().iter().map(ToString::to_string));
        words.extend(enabling.features().iter().map(ToString::to_string));
        Self::Only(words.join(","))
    }

    fn argument(&self) -> &str {
        match self {
            Self::All => "all",
            Self::Only(list) => list,
        }
    }
}

pub(super) struct Lavapipe {
    tools: Tools,
    /// What `vulkaninfo --json` says of the device.
    pub(super) description: Value,
    program: PathBuf,
    answers: Answers,
    scratch: tempfile::TempDir,
}

impl Lavapipe {
    pub(super) fn new() -> Result<Self> {
        let tools = Tools(fetched("tools/vulkan")?);
        let scratch = tempfile::tempdir()?;
        let description = tools.describe(scratch.path())?;
        let program = tools.build_program(&description, scratch.path())?;

        let packages = entries(&tools.0.join("conda-meta"))?;
        let packages = Vec::from_iter(packages.iter().filter_map(|path| path.file_name()));
        let answers = Answers::open("vulkan-answers", (packages, fs::read(root().join(SOURCE))?))?;
        Ok(Self {
            tools,
            description,
            program,
            answers,
            scratch,
        })
    }

    /// Creates each module and its pipelines, unless an earlier run did. Each log has a line for
    /// each error: the rule's id, a tab, and the message.
    pub(super) fn logs(&self, samples: &[&Sample], enabled: &Enabled) -> Result<Vec<String>> {
        let questions = samples.iter().map(|sample| Question::new(sample, enabled));
        let questions: Vec<Question<'_>> = questions.collect();

        let mut open: Vec<&Question<'_>> = questions.iter().collect();
        open.retain(|question| self.answers.get(question).is_none());
        for batch in open.chunks(BATCH) {
            self.ask(batch, enabled)?;
        }

        let answer = |question| self.answers.get(question).context("an answer was not kept");
        questions.iter().map(answer).collect()
    }

    fn ask(&self, questions: &[&Question<'_>], enabled: &Enabled) -> Result<()> {
        let folder = self.scratch.path();
        let mut command = self.tools.command(&self.program)?;
        command.current_dir(folder).arg(enabled.argument());
        for (number, question) in questions.iter().enumerate() {
            fs::write(folder.join(format!("{number}.spv")), question.module)?;
            fs::write(folder.join(number.to_string()), &question.job)?;
            command.arg(number.to_string());
        }

        let mut logs: HashMap<usize, String> = HashMap::new();
        for line in run(&mut command)?.lines() {
            if let Some((job, error)) = line.split_once('\t')
                && let Ok(number) = job.parse()
            {
                *logs.entry(number).or_default() += &format!("{error}\n");
            }
        }
        for (number, question) in questions.iter().enumerate() {
            self.answers
                .set(question, &logs.remove(&number).unwrap_or_default())?;
        }
        Ok(())
    }
}

#[derive(Hash)]
struct Question<'a> {
    module: &'a [u8],
    job: String,
    enabled: &'a Enabled,
}

impl<'a> Question<'a> {
    fn new(sample: &'a Sample, enabled: &'a Enabled) -> Self {
        Self {
            module: &sample.bytes,
            job: sample.requirement().map(job::describe).unwrap_or_default(),
            enabled,
        }
    }
}

/// The conda environment that has the driver, the layer and the headers.
struct Tools(PathBuf);

impl Tools {
    fn describe(&self, scratch: &Path) -> Result<Value> {
        let output = scratch.join("device.json");
        let mut vulkaninfo = self.command(&self.0.join("bin/vulkaninfo"))?;
        run(vulkaninfo.args(["--json", "-o"]).arg(&output))?;
        Ok(serde_json::from_slice(&fs::read(output)?)?)
    }

    fn build_program(&self, description: &Value, scratch: &Path) -> Result<PathBuf> {
        let header = self.feature_macros(description)?;
        fs::write(scratch.join("feature_list.h"), header)?;

        let program = scratch.join("create_pipelines");
        let mut compiler = Command::new("cc");
        compiler.arg(root().join(SOURCE));
        compiler.arg("-I").arg(scratch);
        compiler.arg("-I").arg(self.0.join("include"));
        compiler.arg(self.0.join("lib/libvulkan.so.1"));
        compiler.arg("-o").arg(&program);
        run(&mut compiler)?;
        Ok(program)
    }

    /// A line of C for each struct of features that the device reports, and for each feature.
    fn feature_macros(&self, description: &Value) -> Result<String> {
        let text = fs::read_to_string(self.0.join("share/vulkan/registry/vk.xml"))?;
        let xml = Document::parse(&text)?;
        let registry = Registry::read(&xml)?;
        let device = &description["capabilities"]["device"];

        let mut header = String::new();
        for member in &registry.structs["VkPhysicalDeviceFeatures"] {
            header += &format!(
                "FEATURE(\"VkPhysicalDeviceFeatures.{member}\", VkPhysicalDeviceFeatures2, \
                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, features.{member})\n"
            );
        }
        for (name, node) in registry::named(&xml, "type") {
            let extends = node.attribute("structextends").unwrap_or_default();
            let kind = node
                .children()
                .find_map(|member| member.attribute("values"));
            let is_reported = device["features"].get(name).is_some();
            let (Some(kind), true) = (kind, extends.contains("VkPhysicalDeviceFeatures2")) else {
                continue;
            };
            if is_reported {
                header += &format!("REPORTED({name}, {kind})\n");
            } else if !registry.is_core(name) {
                continue;
            }
            for member in &registry.structs[name] {
                header += &format!("FEATURE(\"{name}.{member}\", {name}, {kind}, {member})\n");
            }
        }
        Ok(header)
    }

    /// A command that sees only lavapipe, and this environment's layers.
    fn command(&self, program: &Path) -> Result<Command> {
        let manifest = entries(&self.0.join("share/vulkan/icd.d"))?
            .into_iter()
            .find(|path| path.to_string_lossy().contains("lvp"))
            .context("the Vulkan tools do not include lavapipe")?;
        let layers = self.0.join("share/vulkan/explicit_layer.d");

        let mut command = Command::new(program);
        command.env("VK_ICD_FILENAMES", manifest);
        command.env("VK_LAYER_PATH", layers);
        command.env("LD_LIBRARY_PATH", self.0.join("lib"));
        command.env("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0");
        // Or the layer would not validate a module that it has seen with other features.
        command.env("VK_LAYER_CHECK_SHADERS_CACHING", "0");
        Ok(command)
    }
}
