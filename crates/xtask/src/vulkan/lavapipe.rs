//! Runs modules through the Khronos validation layer on lavapipe, Mesa's software device.

use crate::shell::{entries, fetched, root, run};
use anyhow::{Context, Result};
use regex_lite::Regex;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(super) struct Lavapipe<'a> {
    /// The conda environment that has the driver, the layer and the headers.
    tools: PathBuf,
    /// A folder for temporary files.
    scratch: &'a Path,
}

impl<'a> Lavapipe<'a> {
    pub(super) fn new(scratch: &'a Path) -> Result<Self> {
        let tools = fetched("tools/vulkan")?;
        Ok(Self { tools, scratch })
    }

    /// What `vulkaninfo --json` says of the device.
    pub(super) fn describe(&self) -> Result<Vec<u8>> {
        let output = self.scratch.join("device.json");
        let mut vulkaninfo = self.command(&self.tools.join("bin/vulkaninfo"))?;
        run(vulkaninfo.args(["--json", "-o"]).arg(&output))?;
        Ok(fs::read(output)?)
    }

    /// Creates a shader module from each file, with every feature of the description enabled.
    /// Gives a line for each error: the file, the rule's id and the message, separated by tabs.
    pub(super) fn create_modules(&self, description: &[u8], files: &[&str]) -> Result<String> {
        let program = self.build_program(&serde_json::from_slice(description)?)?;
        run(self.command(&program)?.args(files))
    }

    fn build_program(&self, description: &Value) -> Result<PathBuf> {
        let header = self.chained_features(description)?;
        fs::write(self.scratch.join("chained_features.h"), header)?;

        let program = self.scratch.join("create_modules");
        let mut compiler = Command::new("cc");
        compiler.arg(root().join("crates/xtask/data/create_modules.c"));
        compiler.arg("-I").arg(self.scratch);
        compiler.arg("-I").arg(self.tools.join("include"));
        compiler.arg(self.tools.join("lib/libvulkan.so.1"));
        compiler.arg("-o").arg(&program);
        run(&mut compiler)?;
        Ok(program)
    }

    /// A line of C for each struct of features that the device reports, with its `sType`.
    fn chained_features(&self, description: &Value) -> Result<String> {
        let registry = fs::read_to_string(self.tools.join("share/vulkan/registry/vk.xml"))?;
        let structs =
            Regex::new(r#"name="(VkPhysicalDevice\w+)"[^>]*>\s*<member[^>]*values="(\w+)""#)?;
        let reported = &description["capabilities"]["device"]["features"];

        let mut header = String::new();
        for found in structs.captures_iter(&registry) {
            let (_, [name, structure_type]) = found.extract();
            if reported.get(name).is_some() {
                header += &format!("CHAIN({name}, {structure_type})\n");
            }
        }
        Ok(header)
    }

    /// A command that sees only lavapipe, and this environment's layers.
    fn command(&self, program: &Path) -> Result<Command> {
        let manifest = entries(&self.tools.join("share/vulkan/icd.d"))?
            .into_iter()
            .find(|path| path.to_string_lossy().contains("lvp"))
            .context("the Vulkan tools do not include lavapipe")?;
        let layers = self.tools.join("share/vulkan/explicit_layer.d");

        let mut command = Command::new(program);
        command.env("VK_ICD_FILENAMES", manifest);
        command.env("VK_LAYER_PATH", layers);
        command.env("LD_LIBRARY_PATH", self.tools.join("lib"));
        command.env("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0");
        Ok(command)
    }
}
