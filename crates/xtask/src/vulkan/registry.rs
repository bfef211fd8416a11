//! The structs and flags in Khronos's Vulkan registry, `vk.xml`.

use anyhow::{Context, Result};
use indexmap::IndexMap;
use roxmltree::{Document, Node};
use std::collections::{BTreeSet, HashMap};

/// A Vulkan version or extension that has a struct. Versions sort first, the oldest first of all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Provider<'a> {
    Version(gpuport::VulkanVersion),
    Extension(&'a str),
}

#[derive(Default)]
pub(super) struct Registry<'a> {
    /// From an old name of a struct or of a flag to a newer one.
    aliases: HashMap<&'a str, &'a str>,
    /// The members of each struct, without `sType` and `pNext`.
    pub(super) structs: IndexMap<&'a str, Vec<&'a str>>,
    providers: HashMap<&'a str, BTreeSet<Provider<'a>>>,
    /// The value of each flag that is a single bit.
    pub(super) flags: IndexMap<&'a str, u64>,
}

impl<'a> Registry<'a> {
    pub(super) fn read(xml: &'a Document<'a>) -> Result<Self> {
        let mut registry = Self::default();
        for (name, node) in named(xml, "type") {
            if node.attribute("category") == Some("struct") {
                registry.add_struct(name, node);
            }
        }
        for (name, node) in named(xml, "enum") {
            registry.add_flag(name, node)?;
        }
        for (name, node) in named(xml, "feature").chain(named(xml, "extension")) {
            if is_for_vulkan(&node) {
                registry.add_provider(name, node);
            }
        }
        Ok(registry)
    }

    fn add_struct(&mut self, name: &'a str, node: Node<'a, 'a>) {
        if let Some(newer_name) = node.attribute("alias") {
            self.aliases.insert(name, newer_name);
            return;
        }
        let members = node
            .children()
            .filter_map(|member| child_text(member, "name"))
            .filter(|member| !matches!(*member, "sType" | "pNext"));
        self.structs.insert(name, members.collect());
    }

    fn add_flag(&mut self, name: &'a str, node: Node<'a, 'a>) -> Result<()> {
        if let Some(newer_name) = node.attribute("alias") {
            self.aliases.insert(name, newer_name);
        } else if let Some(position) = node.attribute("bitpos") {
            self.flags.insert(name, 1 << position.parse::<u8>()?);
        }
        Ok(())
    }

    fn add_provider(&mut self, name: &'a str, node: Node<'a, 'a>) {
        let provider = match version_in(name) {
            Some(version) => Provider::Version(version),
            None => Provider::Extension(name),
        };
        let types = node
            .children()
            .filter(|list| list.has_tag_name("require") && is_for_vulkan(list))
            .flat_map(|list| list.children())
            .filter(|required| required.has_tag_name("type"))
            .filter_map(|required| required.attribute("name"));
        for name in types {
            let providers = self.providers.entry(self.current_name(name)).or_default();
            providers.insert(provider.clone());
        }
    }

    /// Follows aliases to the name that a struct or a flag is defined under.
    pub(super) fn current_name(&self, name: &'a str) -> &'a str {
        match self.aliases.get(name) {
            Some(newer_name) => self.current_name(newer_name),
            None => name,
        }
    }

    pub(super) fn old_names(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let aliases = self.aliases.keys().copied();
        aliases.filter(move |alias| self.current_name(alias) == name)
    }

    pub(super) fn providers(&self, name: &str) -> impl Iterator<Item = &Provider<'a>> {
        self.providers.get(name).into_iter().flatten()
    }

    /// Whether some Vulkan version has the struct without an extension.
    pub(super) fn is_core(&self, name: &str) -> bool {
        self.providers(name)
            .any(|provider| matches!(provider, Provider::Version(_)))
    }
}

/// The registry's release, such as `1.4.366`.
pub(super) fn release(xml: &Document<'_>) -> Result<String> {
    let version = named(xml, "feature")
        .filter(|(_, node)| is_for_vulkan(node))
        .filter_map(|(name, _)| version_in(name))
        .max()
        .context("vk.xml has no versions")?;

    // The file says `#define <name>VK_HEADER_VERSION</name> 366`.
    let patch = xml
        .descendants()
        .filter(|node| node.has_tag_name("type") && is_for_vulkan(node))
        .flat_map(|node| node.children())
        .find(|node| node.has_tag_name("name") && node.text() == Some("VK_HEADER_VERSION"))
        .and_then(|name| name.tail())
        .context("vk.xml has no VK_HEADER_VERSION")?;
    Ok(format!("{version}.{}", patch.trim()))
}

/// The elements that have this tag and a `name`, with that name.
pub(super) fn named<'a>(
    xml: &'a Document<'a>,
    tag: &'a str,
) -> impl Iterator<Item = (&'a str, Node<'a, 'a>)> {
    xml.descendants()
        .filter(move |node| node.has_tag_name(tag))
        .filter_map(|node| Some((node.attribute("name")?, node)))
}

/// The version in a name such as `VK_VERSION_1_2` or `VK_COMPUTE_VERSION_1_2`.
pub(super) fn version_in(name: &str) -> Option<gpuport::VulkanVersion> {
    let (_, number) = name.split_once("_VERSION_")?;
    number.replace('_', ".").parse().ok()
}

/// The registry also describes Vulkan SC, and extensions that were never released.
pub(super) fn is_for_vulkan(node: &Node<'_, '_>) -> bool {
    match node.attribute("api").or(node.attribute("supported")) {
        Some(apis) => apis.split(',').any(|api| api == "vulkan"),
        None => true,
    }
}

fn child_text<'a>(node: Node<'a, 'a>, tag: &str) -> Option<&'a str> {
    node.children().find(|it| it.has_tag_name(tag))?.text()
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport::VulkanVersion;

    const XML: &str = r#"<registry>
        <type api="vulkansc">#define <name>VK_HEADER_VERSION</name> 19</type>
        <type api="vulkan">#define <name>VK_HEADER_VERSION</name> 366</type>
        <type category="struct" name="New">
            <member><name>sType</name></member><member><name>feature</name></member>
        </type>
        <type category="struct" name="OldKHR" alias="New"/>
        <enum name="BIT" bitpos="6"/>
        <enum name="BIT_NV" alias="BIT"/>
        <feature api="vulkan" name="VK_VERSION_1_2"><require><type name="New"/></require></feature>
        <extension supported="vulkan" name="VK_A">
            <require><type name="OldKHR"/></require>
        </extension>
        <extension supported="disabled" name="VK_B">
            <require><type name="New"/></require>
        </extension>
    </registry>"#;

    #[test]
    fn a_struct_is_provided_under_any_of_its_names() {
        let xml = Document::parse(XML).unwrap();
        let registry = Registry::read(&xml).unwrap();
        let version = Provider::Version(VulkanVersion::new(1, 2));

        let providers = Vec::from_iter(registry.providers("New").cloned());
        assert_eq!(providers, [version, Provider::Extension("VK_A")]);
        assert_eq!(registry.structs["New"], ["feature"]);
    }

    #[test]
    fn a_flag_is_found_through_its_alias() {
        let xml = Document::parse(XML).unwrap();
        let registry = Registry::read(&xml).unwrap();

        assert_eq!(registry.flags[registry.current_name("BIT_NV")], 0x40);
    }

    #[test]
    fn the_release_is_the_newest_version_and_the_header_version() {
        assert_eq!(release(&Document::parse(XML).unwrap()).unwrap(), "1.2.366");
    }
}
