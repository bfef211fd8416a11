//! Derives gpuport-core's tables of facts from Khronos's registries.

use crate::shell::{entries, fetched, root};
use anyhow::{Context, Result, ensure};
use indexmap::{IndexMap, IndexSet};
use roxmltree::{Document, Node};
use serde_json::Value;
use std::{collections::HashMap, fs, path::Path};

/// Members that rules beyond the enable lists read, by struct. A member that ends in `[]` has three axes.
#[rustfmt::skip]
const MORE_FACTS: &[(&str, &str)] = &[
    ("Features", "fragmentStoresAndAtomics vertexPipelineStoresAndAtomics"),
    ("Limits", "maxComputeWorkGroupSize[] maxComputeWorkGroupInvocations maxComputeSharedMemorySize \
        maxPushConstantsSize maxBoundDescriptorSets"),
    ("Vulkan11Properties", "subgroupSupportedStages subgroupQuadOperationsInAllStages"),
    ("Vulkan12Features", "shaderSubgroupExtendedTypes"),
    ("Vulkan13Features", "maintenance4 shaderZeroInitializeWorkgroupMemory"),
    ("ShaderAtomicFloatFeaturesEXT", "*"),
    ("ShaderAtomicFloat2FeaturesEXT", "*"),
    ("MeshShaderFeaturesEXT", "taskShader meshShader"),
    ("MeshShaderPropertiesEXT", "maxTaskWorkGroupSize[] maxTaskWorkGroupInvocations maxTaskSharedMemorySize \
        maxMeshWorkGroupSize[] maxMeshWorkGroupInvocations maxMeshSharedMemorySize maxMeshOutputVertices \
        maxMeshOutputPrimitives"),
    ("MeshShaderFeaturesNV", "taskShader meshShader"),
    ("MeshShaderPropertiesNV", "maxTaskWorkGroupSize[] maxTaskWorkGroupInvocations maxMeshWorkGroupSize[] \
        maxMeshWorkGroupInvocations maxMeshOutputVertices maxMeshOutputPrimitives"),
];

#[derive(Default)]
struct Registry<'a> {
    aliases: HashMap<&'a str, &'a str>,
    members: IndexMap<&'a str, Vec<&'a str>>,
    /// For each struct, the versions and extensions that have it.
    providers: HashMap<&'a str, IndexSet<String>>,
    bits: HashMap<&'a str, u64>,
    /// For each fact's key, the structs and members that state it.
    facts: IndexMap<String, Vec<(&'a str, String)>>,
}

fn is_for_vulkan(node: &Node<'_, '_>) -> bool {
    node.attribute("api")
        .or(node.attribute("supported"))
        .is_none_or(|apis| apis.split(',').any(|api| api == "vulkan"))
}

fn version(name: &str) -> Option<String> {
    name.split_once("_VERSION_")
        .map(|(_, number)| number.replace('_', "."))
}

impl<'a> Registry<'a> {
    fn read(xml: &'a Document<'a>) -> Self {
        let mut registry = Self::default();
        let named = |tag| {
            xml.descendants()
                .filter(move |node| node.has_tag_name(tag))
                .filter_map(|n| Some((n.attribute("name")?, n)))
        };
        for (name, node) in
            named("type").filter(|(_, node)| node.attribute("category") == Some("struct"))
        {
            let members = node.children().filter_map(|member| {
                member
                    .children()
                    .find(|part| part.has_tag_name("name"))?
                    .text()
            });
            match node.attribute("alias") {
                Some(alias) => _ = registry.aliases.insert(name, alias),
                None => {
                    _ = registry.members.insert(
                        name,
                        members
                            .filter(|name| !["sType", "pNext"].contains(name))
                            .collect(),
                    )
                }
            }
        }
        for (name, node) in named("feature")
            .chain(named("extension"))
            .filter(|(_, node)| is_for_vulkan(node))
        {
            let required = node
                .children()
                .filter(|list| list.has_tag_name("require") && is_for_vulkan(list))
                .flat_map(|list| list.children());
            for held in required
                .filter(|each| each.has_tag_name("type"))
                .filter_map(|each| each.attribute("name"))
            {
                registry
                    .providers
                    .entry(registry.resolve(held))
                    .or_default()
                    .insert(version(name).unwrap_or(name.into()));
            }
        }
        registry.bits = named("enum")
            .filter_map(|(name, node)| {
                Some((name, 1 << node.attribute("bitpos")?.parse::<u8>().ok()?))
            })
            .collect();
        let aliased: Vec<_> = named("enum")
            .filter_map(|(name, node)| Some((name, *registry.bits.get(node.attribute("alias")?)?)))
            .collect();
        registry.bits.extend(aliased);
        registry
    }

    fn resolve(&self, name: &'a str) -> &'a str {
        self.aliases
            .get(name)
            .map_or(name, |alias| self.resolve(alias))
    }

    fn is_core(&self, name: &str) -> bool {
        self.providers.get(name).is_some_and(|providers| {
            providers
                .iter()
                .any(|provider| !provider.starts_with("VK_"))
        })
    }

    /// The key of a member. All core structs that have the member state one fact; elsewhere a name can be reused.
    fn fact(&mut self, holder: &'a str, member: &str) -> String {
        let (holder, bare) = (
            self.resolve(holder),
            member.split('[').next().unwrap_or(member),
        );
        let mut places = vec![(holder, member.to_owned())];
        if self.is_core(holder) {
            let siblings = self.members.iter().filter(|(name, members)| {
                name.starts_with("VkPhysicalDevice")
                    && self.is_core(name)
                    && members.contains(&bare)
            });
            places = siblings
                .map(|(&name, _)| (name, member.to_owned()))
                .collect();
            if let Some(rest) = member
                .strip_prefix("subgroup")
                .filter(|_| holder.ends_with("11Properties"))
            {
                places.push((
                    "VkPhysicalDeviceSubgroupProperties",
                    rest[..1].to_lowercase() + &rest[1..],
                ));
            }
        }
        if let Some((key, _)) = self.facts.iter().find(|(_, known)| **known == places) {
            return key.clone();
        }
        let vendor = &holder[holder.trim_end_matches(char::is_uppercase).len()..];
        let keys = [
            member.to_owned(),
            member.replacen(bare, &format!("{bare}{vendor}"), 1),
            format!("{member}({holder})"),
        ];
        let key = keys
            .into_iter()
            .find(|key| !self.facts.contains_key(key))
            .unwrap_or_default();
        self.facts.insert(key.clone(), places);
        key
    }

    fn enables(&mut self, node: Node<'a, 'a>) -> Result<Vec<String>> {
        let mut ways = IndexSet::new();
        for enable in node.children().filter(Node::is_element) {
            let field = |name| enable.attribute(name);
            ways.insert(
                match (
                    field("struct").or(field("property")),
                    field("feature").or(field("member")),
                    field("value"),
                ) {
                    (Some(holder), Some(member), None | Some("VK_TRUE")) => {
                        self.fact(holder, member)
                    }
                    (Some(holder), Some(member), Some(bit)) => {
                        format!(
                            "{}&{}",
                            self.fact(holder, member),
                            self.bits.get(bit).context(bit.to_owned())?
                        )
                    }
                    _ => field("version")
                        .and_then(version)
                        .or(field("extension").map(String::from))
                        .context("an empty enable")?,
                },
            );
        }
        Ok(Vec::from_iter(ways))
    }

    fn fact_line(&self, key: &str, places: &[(&str, String)]) -> String {
        let providers_of = |holder: &str| {
            self.providers
                .get(holder)
                .into_iter()
                .flatten()
                .map(String::as_str)
        };
        let mut providers: Vec<&str> = places
            .iter()
            .flat_map(|(holder, _)| providers_of(holder))
            .collect();
        providers.sort_unstable();
        providers.dedup_by(|later, first| later == first || !later.starts_with("VK_"));
        let mut spellings = Vec::new();
        for (holder, member) in places {
            let aliases = self
                .aliases
                .keys()
                .copied()
                .filter(|alias| self.resolve(alias) == *holder);
            let extensions = providers_of(holder).filter(|provider| provider.starts_with("VK_"));
            spellings.extend(
                aliases
                    .chain(extensions)
                    .chain([*holder])
                    .map(|name| format!("{name}.{member}")),
            );
        }
        spellings.sort();
        format!(
            "fact\t{key}\t{}\t{}",
            providers.join(" "),
            spellings.join(" ")
        )
    }
}

pub(crate) fn generate(grammar: &Path) -> Result<()> {
    let text = fs::read_to_string(fetched("tools/vk-xml/vulkan_object/vk.xml")?)?;
    let (xml, grammar): (_, Value) = (
        Document::parse(&text)?,
        serde_json::from_slice(&fs::read(grammar)?)?,
    );
    let mut registry = Registry::read(&xml);
    for (holder, members) in MORE_FACTS {
        let (&holder, all) = registry
            .members
            .get_key_value(format!("VkPhysicalDevice{holder}").as_str())
            .context(*holder)?;
        for member in if *members == "*" {
            all.clone()
        } else {
            members.split_whitespace().collect()
        } {
            let axes = member
                .strip_suffix("[]")
                .map_or(vec![member.into()], |name| {
                    (0..3).map(|axis| format!("{name}[{axis}]")).collect()
                });
            axes.iter()
                .for_each(|member| _ = registry.fact(holder, member));
        }
    }
    let list = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    let kinds = list(&grammar["operand_kinds"]);
    let capabilities = list(
        &kinds
            .iter()
            .find(|kind| kind["kind"] == "Capability")
            .context("no capabilities")?["enumerants"],
    );
    let number_of = |name: &Value| {
        capabilities
            .iter()
            .find(|c| c["enumerant"] == *name || list(&c["aliases"]).contains(name))
            .map(|c| &c["value"])
    };
    let (mut lines, mut enables) = (Vec::new(), HashMap::<&Value, IndexSet<String>>::new());
    for node in xml.descendants() {
        let name = node.attribute("name").unwrap_or_default();
        match (
            node.tag_name().name(),
            node.has_tag_name("spirvcapability")
                .then(|| number_of(&name.into()))
                .flatten(),
        ) {
            ("spirvextension", _) => lines.push(format!(
                "extension\t{name}\t{}",
                registry.enables(node)?.join(" ")
            )),
            (_, Some(number)) => enables
                .entry(number)
                .or_default()
                .extend(registry.enables(node)?),
            ("spirvcapability", None) => eprintln!("warning: the grammar has no capability {name}"),
            _ => {}
        }
    }
    for capability in &capabilities {
        let implies: Vec<_> = list(&capability["capabilities"])
            .iter()
            .filter_map(number_of)
            .map(Value::to_string)
            .collect();
        let ways = Vec::from_iter(enables.remove(&capability["value"]).unwrap_or_default());
        let name = capability["enumerant"]
            .as_str()
            .context("a nameless capability")?;
        // A promoted capability keeps its vendor's name in modules that declare the vendor's extension.
        for (alias, extension) in list(&capability["aliases"])
            .iter()
            .filter_map(Value::as_str)
            .flat_map(|alias| {
                let extensions = list(&capability["extensions"])
                    .into_iter()
                    .filter_map(|each| each.as_str().map(String::from));
                extensions
                    .filter(move |each| {
                        each.split('_')
                            .nth(1)
                            .is_some_and(|vendor| alias.ends_with(vendor))
                    })
                    .map(move |each| (alias, each))
            })
        {
            lines.push(format!(
                "alias\t{}\t{extension}\t{alias}",
                capability["value"]
            ));
        }
        lines.push(format!(
            "capability\t{}\t{name}\t{}\t{}",
            capability["value"],
            implies.join(" "),
            ways.join(" ")
        ));
    }
    lines.extend(
        registry
            .facts
            .iter()
            .map(|(key, places)| registry.fact_line(key, places)),
    );
    write(
        "vulkan.tsv",
        "`cargo xtask vulkan-tables` from vk.xml 1.4.366 and the SPIR-V grammar, by The Khronos Group",
        &lines,
    )
}

/// A profile takes in its version's guarantees and its parents from the table, so those are passed in from the folder.
pub(crate) fn generate_profiles(folder: &Path) -> Result<()> {
    let mut merged = serde_json::json!({ "capabilities": {}, "profiles": {} });
    for (index, path) in entries(folder)?
        .iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
        .enumerate()
    {
        // Files reuse the names of blocks.
        let json: Value = serde_json::from_slice(&fs::read(path)?)?;
        let renamed = |name: &str| format!("{index}/{name}");
        for (name, block) in json["capabilities"]
            .as_object()
            .context("no capabilities")?
        {
            merged["capabilities"][renamed(name)] = block.clone();
        }
        for (name, profile) in json["profiles"].as_object().context("no profiles")? {
            let mut profile = profile.clone();
            for entry in profile["capabilities"].as_array_mut().into_iter().flatten() {
                let alternatives = entry
                    .as_array()
                    .cloned()
                    .unwrap_or_else(|| vec![entry.clone()]);
                *entry = alternatives
                    .iter()
                    .filter_map(Value::as_str)
                    .map(renamed)
                    .collect();
            }
            let version: gpuport::VulkanVersion = profile["api-version"]
                .as_str()
                .unwrap_or_default()
                .parse()?;
            let mut parents = profile["profiles"].as_array().cloned().unwrap_or_default();
            parents.push(format!("VP_LUNARG_minimum_requirements_1_{}", version.minor()).into());
            profile["profiles"] = parents.into();
            merged["profiles"][name] = profile;
        }
    }
    let line = |device: &gpuport::Device| {
        let mut extensions: Vec<_> = device.extensions().collect();
        let mut facts: Vec<_> = device
            .facts()
            .filter(|&(_, value)| value != 0)
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        extensions.sort_unstable();
        facts.sort();
        let version = device
            .vulkan_version()
            .map(|version| version.to_string())
            .unwrap_or_default();
        format!(
            "{}\t{version}\t{}\t{}",
            device.name(),
            extensions.join(" "),
            facts.join(" ")
        )
    };
    let lines: Vec<_> = gpuport::read_devices(merged.to_string().as_bytes())?
        .iter()
        .map(line)
        .collect();
    ensure!(
        lines
            .iter()
            .any(|line| line.contains("minimum_requirements")),
        "the folder lacks the minimum requirements"
    );
    write(
        "profiles.tsv",
        "`cargo xtask vulkan-profiles` from KhronosGroup/Vulkan-Profiles, by The Khronos Group, LunarG and Google",
        &lines,
    )
}

fn write(name: &str, origin: &str, lines: &[String]) -> Result<()> {
    let text = format!(
        "# @generated by {origin}. Do not edit.\n{}\n",
        lines.join("\n")
    );
    Ok(fs::write(
        root().join("crates/gpuport-core/data").join(name),
        text,
    )?)
}
