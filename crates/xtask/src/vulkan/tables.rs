//! Derives what enables each SPIR-V capability and extension, from `vk.xml` and the grammar.

use super::data_file::{DataFile, Provenance};
use super::facts::Facts;
use super::grammar::Grammar;
use super::registry::{self, Registry, named, version_in};
use super::required;
use crate::shell::fetched;
use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;
use roxmltree::{Document, Node};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// The flags of `VkSubgroupFeatureFlags` and `VkShaderStageFlags`, which are all that rules read.
const FLAG_PREFIXES: [&str; 2] = ["VK_SUBGROUP_FEATURE_", "VK_SHADER_STAGE_"];
/// The one enum that rules read. Each of its values is given a bit.
const INDEPENDENCE: &str = "VkShaderFloatControlsIndependence";

/// The members that enable no capability, but that some other rule reads.
const WANTED: &str = include_str!("../../data/vulkan-members.txt");

/// `grammar_commit` is the commit of KhronosGroup/SPIRV-Headers that the grammar is from.
pub(crate) fn generate(grammar_path: &Path, grammar_commit: &str) -> Result<()> {
    let grammar = Grammar::parse(&serde_json::from_slice(&fs::read(grammar_path)?)?)?;
    let text = fs::read_to_string(fetched("tools/vk-xml/vulkan_object/vk.xml")?)?;
    let xml = Document::parse(&text)?;
    let registry = Registry::read(&xml)?;
    let provenance = Provenance {
        task: "vulkan-tables",
        sources: vec![
            format!("vk.xml {}, by The Khronos Group", registry::release(&xml)?),
            format!(
                "the grammar of SPIR-V {}, from KhronosGroup/SPIRV-Headers at {grammar_commit}",
                grammar.version
            ),
        ],
    };

    let mut generator = Generator {
        xml: &xml,
        registry: &registry,
        grammar: &grammar,
        facts: Facts::new(&registry),
    };
    generator.add_wanted_facts()?;
    generator.extensions()?.write(&provenance)?;
    generator.capabilities()?.write(&provenance)?;
    generator.aliases().write(&provenance)?;
    generator.flags()?.write(&provenance)?;
    // These come last, since the other tables add the facts that they refer to.
    required::features(&xml, &generator.facts).write(&provenance)?;
    generator.facts().write(&provenance)
}

struct Generator<'a> {
    xml: &'a Document<'a>,
    registry: &'a Registry<'a>,
    grammar: &'a Grammar,
    facts: Facts<'a>,
}

impl<'a> Generator<'a> {
    fn add_wanted_facts(&mut self) -> Result<()> {
        let lines = WANTED.lines().filter(|line| !line.starts_with('#'));
        let mut holder = "";
        for word in lines.flat_map(str::split_whitespace) {
            if word.starts_with("VkPhysicalDevice") {
                holder = word;
            } else {
                self.add_wanted_member(holder, word)?;
            }
        }
        Ok(())
    }

    fn add_wanted_member(&mut self, holder: &'a str, wanted: &str) -> Result<()> {
        let all = self.registry.structs.get(holder);
        let all = all.with_context(|| format!("vk.xml has no {holder}"))?;
        if wanted == "*" {
            for member in all {
                self.facts.add(holder, member)?;
            }
            return Ok(());
        }

        let (name, length) = wanted.split_once('[').unwrap_or((wanted, ""));
        ensure!(all.contains(&name), "{holder} has no {name}");
        if let Some(length) = length.strip_suffix(']') {
            for axis in 0..length.parse::<u8>()? {
                self.facts.add(holder, &format!("{name}[{axis}]"))?;
            }
        } else {
            self.facts.add(holder, name)?;
        }
        Ok(())
    }

    fn extensions(&mut self) -> Result<DataFile<2>> {
        let mut table = DataFile::new(
            "extensions.tsv",
            "The SPIR-V extensions that Vulkan allows.\n\
             enabled-by: Vulkan versions and extensions, of which any one is enough.",
            ["name", "enabled-by"],
        );
        for (name, node) in named(self.xml, "spirvextension") {
            table.add_row([name, &join(self.enables(node)?)]);
        }
        Ok(table)
    }

    fn capabilities(&mut self) -> Result<DataFile<4>> {
        // vk.xml can list one capability twice, under two of its names.
        let mut enables = HashMap::<u64, IndexSet<String>>::new();
        for (name, node) in named(self.xml, "spirvcapability") {
            match self.grammar.number_of(name) {
                Some(number) => enables
                    .entry(number)
                    .or_default()
                    .extend(self.enables(node)?),
                None => eprintln!("warning: the grammar has no capability {name}"),
            }
        }

        let mut table = DataFile::new(
            "capabilities.tsv",
            "Every SPIR-V capability.\n\
             implies: the capabilities that it declares implicitly.\n\
             enabled-by: Vulkan versions, extensions, keys of facts.tsv, or KEY&FLAG with a flag\n  \
             of flags.tsv. Any one is enough. Vulkan does not allow a capability that has none.",
            ["number", "name", "implies", "enabled-by"],
        );
        for capability in &self.grammar.capabilities {
            let implied = capability.implies.iter();
            let implied = implied.filter_map(|name| self.grammar.number_of(name));
            table.add_row([
                &capability.number.to_string(),
                &capability.name,
                &join(implied),
                &join(enables.remove(&capability.number).unwrap_or_default()),
            ]);
        }
        Ok(table)
    }

    fn aliases(&self) -> DataFile<3> {
        let mut table = DataFile::new(
            "capability-aliases.tsv",
            "The name that a capability goes by in a module that declares a certain extension.",
            ["number", "extension", "name"],
        );
        for capability in &self.grammar.capabilities {
            for alias in capability.vendor_names() {
                table.add_row([&capability.number.to_string(), alias.extension, alias.name]);
            }
        }
        table
    }

    fn flags(&self) -> Result<DataFile<2>> {
        let mut table = DataFile::new(
            "flags.tsv",
            "The bits of VkSubgroupFeatureFlags and VkShaderStageFlags, and a bit for each \
             value of\nVkShaderFloatControlsIndependence.",
            ["name", "value"],
        );
        for prefix in FLAG_PREFIXES {
            let mut flags = Vec::from_iter(&self.registry.flags);
            flags.retain(|(name, _)| name.starts_with(prefix) && !name.contains("_RESERVED_"));
            flags.sort_by_key(|&(_, value)| value);
            for (name, value) in flags {
                table.add_row([name, &value.to_string()]);
            }
        }

        let mut enums = named(self.xml, "enums");
        let independence = enums.find(|&(name, _)| name == INDEPENDENCE);
        let (_, independence) = independence.context("vk.xml has no independence")?;
        for node in independence.children() {
            if let (Some(name), Some(value)) = (node.attribute("name"), node.attribute("value")) {
                table.add_row([name, &(1_u64 << value.parse::<u8>()?).to_string()]);
            }
        }
        Ok(table)
    }

    fn facts(&self) -> DataFile<3> {
        let mut table = DataFile::new(
            "facts.tsv",
            "The features, properties and limits that some rule reads.\n\
             provided-by: the first Vulkan version that has it, and the extensions that do.\n\
             members: how device descriptions refer to it, as STRUCT.MEMBER or EXTENSION.MEMBER.",
            ["key", "provided-by", "members"],
        );
        for key in self.facts.keys() {
            let providers = join(self.facts.providers(key));
            let members = join(self.facts.spellings(key));
            table.add_row([key, &providers, &members]);
        }
        table
    }

    /// The `<enable>` elements of a capability or an extension, as the tables spell them.
    fn enables(&mut self, node: Node<'a, 'a>) -> Result<IndexSet<String>> {
        let elements = node.children().filter(Node::is_element);
        elements.map(|enable| self.enable(enable)).collect()
    }

    fn enable(&mut self, node: Node<'a, 'a>) -> Result<String> {
        let holder = node.attribute("struct").or(node.attribute("property"));
        let member = node.attribute("feature").or(node.attribute("member"));
        if let (Some(holder), Some(member)) = (holder, member) {
            let key = self.facts.add(holder, member)?;
            return Ok(match node.attribute("value") {
                None | Some("VK_TRUE") => key,
                Some(flag) => format!("{key}&{}", self.registry.current_name(flag)),
            });
        }
        if let Some(version) = node.attribute("version").and_then(version_in) {
            return Ok(version.to_string());
        }
        if let Some(extension) = node.attribute("extension") {
            return Ok(extension.into());
        }
        bail!("vk.xml has an <enable> of an unknown form: {node:?}")
    }
}

fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    let words = items.into_iter().map(|item| item.to_string());
    words.collect::<Vec<_>>().join(" ")
}
