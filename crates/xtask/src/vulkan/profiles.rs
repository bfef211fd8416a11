//! Derives what each built-in profile guarantees, from the files of KhronosGroup/Vulkan-Profiles.
//!
//! A profile can build on one in another file, so the files are merged into one, which
//! `gpuport::read_devices` then resolves.

use super::data_file::{DataFile, Provenance};
use crate::shell::entries;
use anyhow::{Context, Result, ensure};
use gpuport::{Device, VulkanVersion};
use serde_json::{Map, Value, json};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

const MINIMUM_REQUIREMENTS: &str = "VP_LUNARG_minimum_requirements";

/// `commit` is the commit of KhronosGroup/Vulkan-Profiles that the files are from.
pub(crate) fn generate(folder: &Path, commit: &str) -> Result<()> {
    let mut merged = Merged::default();
    for path in entries(folder)? {
        if path.extension().is_some_and(|ending| ending == "json") {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let file = serde_json::from_slice(&fs::read(&path)?)?;
            merged
                .add_file(&file_name, &file)
                .with_context(|| format!("in {}", path.display()))?;
        }
    }

    let mut table = DataFile::new(
        "profiles.tsv",
        "What each profile and its parents guarantee, beyond what its version does.\n\
         facts: KEY=VALUE, with the keys of facts.tsv. True is 1.\n\
         file: where the profile is defined.",
        ["name", "version", "extensions", "facts", "file"],
    );
    for profile in merged.resolve()? {
        let origin = &merged.origins[profile.name()];
        table.add_row([
            profile.name(),
            &origin.version.to_string(),
            &extensions(&profile),
            &facts(&profile),
            &origin.file_name,
        ]);
    }

    let authors = "The Khronos Group, LunarG and Google";
    table.write(&Provenance {
        task: "vulkan-profiles",
        sources: vec![format!(
            "KhronosGroup/Vulkan-Profiles at {commit}, by {authors}"
        )],
    })
}

/// Several files as one.
#[derive(Default)]
struct Merged {
    /// Files reuse the names of blocks, so each name here starts with its file's.
    blocks: Map<String, Value>,
    profiles: Map<String, Value>,
    /// By the name of the profile.
    origins: HashMap<String, Origin>,
}

struct Origin {
    file_name: String,
    version: VulkanVersion,
}

impl Merged {
    fn add_file(&mut self, file_name: &str, file: &Value) -> Result<()> {
        let blocks = file["capabilities"].as_object();
        for (name, block) in blocks.context("the file has no capabilities")? {
            self.blocks.insert(qualify(file_name, name), block.clone());
        }

        let profiles = file["profiles"].as_object();
        for (name, profile) in profiles.context("the file has no profiles")? {
            self.add_profile(file_name, name, profile)?;
        }
        Ok(())
    }

    fn add_profile(&mut self, file_name: &str, name: &str, profile: &Value) -> Result<()> {
        let version = profile["api-version"].as_str().unwrap_or_default();
        let version: VulkanVersion = version.parse()?;

        // LunarG's lists of what each version requires have mistakes, such as `shaderOutputLayer`
        // in 1.2. They keep their names, and the catalog's own tables stand in for their contents.
        let capabilities = if name.starts_with(MINIMUM_REQUIREMENTS) {
            Value::Null
        } else {
            qualify_all(file_name, &profile["capabilities"])
        };
        // For a real version the reader would add its guarantees, which have tables of their own.
        let merged_profile = json!({
            "api-version": "0.0",
            "profiles": profile["profiles"],
            "capabilities": capabilities,
        });

        let origin = Origin {
            file_name: file_name.into(),
            version,
        };
        self.profiles.insert(name.into(), merged_profile);
        self.origins.insert(name.into(), origin);
        Ok(())
    }

    fn resolve(&self) -> Result<Vec<Device>> {
        for (name, profile) in &self.profiles {
            let parents = profile["profiles"].as_array().into_iter().flatten();
            for parent in parents.filter_map(Value::as_str) {
                ensure!(
                    self.profiles.contains_key(parent),
                    "{name} builds on {parent}, which is not in the folder"
                );
            }
        }

        let file = json!({ "capabilities": self.blocks, "profiles": self.profiles });
        Ok(gpuport::read_devices(file.to_string().as_bytes())?)
    }
}

fn qualify(file_name: &str, block: &str) -> String {
    format!("{file_name}/{block}")
}

/// Qualifies the names in a list of blocks, which can hold lists of alternatives.
fn qualify_all(file_name: &str, blocks: &Value) -> Value {
    match blocks {
        Value::String(block) => qualify(file_name, block).into(),
        Value::Array(list) => list.iter().map(|it| qualify_all(file_name, it)).collect(),
        other => other.clone(),
    }
}

fn extensions(profile: &Device) -> String {
    let mut names = Vec::from_iter(profile.extensions());
    names.sort_unstable();
    names.join(" ")
}

/// A feature that a profile states to be false is no guarantee, and is left out.
fn facts(profile: &Device) -> String {
    let mut facts: Vec<String> = profile
        .facts()
        .filter(|&(_, value)| value != 0)
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    facts.sort();
    facts.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file with one profile for Vulkan 1.0, which requires one feature.
    fn file(profile: &str, feature: &str) -> Value {
        let features = json!({ "VkPhysicalDeviceFeatures": { feature: true } });
        json!({
            "capabilities": { "baseline": { "features": features } },
            "profiles": { profile: { "api-version": "1.0.68", "capabilities": ["baseline"] } },
        })
    }

    #[test]
    fn a_profile_has_its_own_blocks_and_the_minimum_requirements_have_none() {
        let minimum = file("VP_LUNARG_minimum_requirements_1_0", "shaderInt16");
        let mut merged = Merged::default();
        merged.add_file("a", &file("VP_A", "shaderInt64")).unwrap();
        merged.add_file("b", &minimum).unwrap();

        let profiles = merged.resolve().unwrap();
        assert_eq!(facts(&profiles[0]), "shaderInt64=1");
        assert_eq!(facts(&profiles[1]), "");
    }

    #[test]
    fn a_parent_must_be_in_the_folder() {
        let mut child = file("VP_A", "shaderInt64");
        child["profiles"]["VP_A"]["profiles"] = json!(["VP_B"]);
        let mut merged = Merged::default();
        merged.add_file("a", &child).unwrap();

        let error = merged.resolve().unwrap_err().to_string();
        assert!(error.contains("VP_B"), "{error}");
    }
}
