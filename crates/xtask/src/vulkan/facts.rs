//! Gives one key to each feature, property or limit, whichever struct states it.
//!
//! `shaderInt8` is the same fact in `VkPhysicalDeviceVulkan12Features` as in
//! `VkPhysicalDeviceShaderFloat16Int8Features`. But `meshShader` is one fact in the EXT struct
//! and another in the NV struct.

use super::registry::{Provider, Registry};
use anyhow::{Context, Result};
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// A member of a struct. An item of an array is a member of its own, such as `size[0]`.
#[derive(PartialEq)]
struct Place<'a> {
    holder: &'a str,
    member: String,
}

/// The facts that have been asked for so far.
pub(super) struct Facts<'a> {
    registry: &'a Registry<'a>,
    /// By key.
    places: IndexMap<String, Vec<Place<'a>>>,
}

impl<'a> Facts<'a> {
    pub(super) fn new(registry: &'a Registry<'a>) -> Self {
        Self {
            registry,
            places: IndexMap::new(),
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.places.keys().map(String::as_str)
    }

    /// The key of the fact that a member states, if that has been asked for.
    pub(super) fn find(&self, holder: &'a str, member: &str) -> Option<&str> {
        let places = self.places_stating(self.registry.current_name(holder), member);
        let (key, _) = self.places.iter().find(|(_, known)| **known == places)?;
        Some(key)
    }

    /// Adds the fact that a member states, unless it is there already, and gives its key.
    ///
    /// The first fact to ask for a name gets it. The next one adds its vendor: `meshShaderNV`.
    pub(super) fn add(&mut self, holder: &'a str, member: &str) -> Result<String> {
        if let Some(key) = self.find(holder, member) {
            return Ok(key.into());
        }

        let holder = self.registry.current_name(holder);
        let places = self.places_stating(holder, member);
        let (name, index) = split_index(member);
        let vendor = &holder[holder.trim_end_matches(char::is_uppercase).len()..];
        let candidates = [
            member.to_owned(),
            format!("{name}{vendor}{index}"),
            format!("{member}({holder})"),
        ];
        let key = candidates
            .into_iter()
            .find(|key| !self.places.contains_key(key))
            .with_context(|| format!("every key for {holder}.{member} is taken"))?;
        self.places.insert(key.clone(), places);
        Ok(key)
    }

    /// All core structs that have a member of one name state the same fact.
    fn places_stating(&self, holder: &'a str, member: &str) -> Vec<Place<'a>> {
        let place_in = |holder| Place {
            holder,
            member: member.into(),
        };
        if !self.registry.is_core(holder) {
            return vec![place_in(holder)];
        }

        let (name, _) = split_index(member);
        let mut places = Vec::new();
        for (&sibling, members) in &self.registry.structs {
            let is_about_devices = sibling.starts_with("VkPhysicalDevice");
            if is_about_devices && self.registry.is_core(sibling) && members.contains(&name) {
                places.push(place_in(sibling));
            }
        }

        // These were renamed: `subgroupSupportedStages` was `supportedStages`.
        if holder == "VkPhysicalDeviceVulkan11Properties"
            && let Some(old_name) = member.strip_prefix("subgroup")
        {
            let (initial, rest) = old_name.split_at(1);
            places.push(Place {
                holder: "VkPhysicalDeviceSubgroupProperties",
                member: initial.to_lowercase() + rest,
            });
        }
        places
    }

    /// The first version that has the fact, if any does, then each extension that has it.
    pub(super) fn providers(&self, key: &str) -> Vec<String> {
        let all: BTreeSet<&Provider<'_>> = self.places[key]
            .iter()
            .flat_map(|place| self.registry.providers(place.holder))
            .collect();

        let mut names = Vec::new();
        for provider in all {
            match provider {
                Provider::Version(version) if names.is_empty() => names.push(version.to_string()),
                Provider::Version(_) => {}
                Provider::Extension(name) => names.push((*name).to_owned()),
            }
        }
        names
    }

    /// Each way in which a device description can refer to the fact, as `HOLDER.MEMBER`. The
    /// holder is any name of a struct, or an extension that has the struct.
    pub(super) fn spellings(&self, key: &str) -> Vec<String> {
        let mut spellings = Vec::new();
        for Place { holder, member } in &self.places[key] {
            spellings.push(format!("{holder}.{member}"));
            for old_name in self.registry.old_names(holder) {
                spellings.push(format!("{old_name}.{member}"));
            }
            for provider in self.registry.providers(holder) {
                if let Provider::Extension(extension) = provider {
                    spellings.push(format!("{extension}.{member}"));
                }
            }
        }
        spellings.sort();
        spellings
    }
}

/// Splits `size[0]` into `size` and `[0]`.
fn split_index(member: &str) -> (&str, &str) {
    member.split_at(member.find('[').unwrap_or(member.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use roxmltree::Document;

    const XML: &str = r#"<registry>
        <type category="struct" name="VkPhysicalDeviceA"><member><name>x</name></member></type>
        <type category="struct" name="VkPhysicalDeviceB"><member><name>x</name></member></type>
        <type category="struct" name="VkPhysicalDeviceMeshNV"><member><name>x</name></member></type>
        <type category="struct" name="VkPhysicalDeviceAKHR" alias="VkPhysicalDeviceA"/>
        <feature name="VK_VERSION_1_1"><require><type name="VkPhysicalDeviceA"/></require></feature>
        <feature name="VK_VERSION_1_2"><require><type name="VkPhysicalDeviceB"/></require></feature>
        <extension name="VK_a"><require><type name="VkPhysicalDeviceAKHR"/></require></extension>
    </registry>"#;

    fn with_facts(test: impl FnOnce(Facts<'_>)) {
        let xml = Document::parse(XML).unwrap();
        let registry = Registry::read(&xml).unwrap();
        test(Facts::new(&registry));
    }

    #[test]
    fn core_structs_share_a_key_and_a_vendors_struct_gets_its_own() {
        with_facts(|mut facts| {
            assert_eq!(facts.add("VkPhysicalDeviceAKHR", "x[1]").unwrap(), "x[1]");
            assert_eq!(facts.add("VkPhysicalDeviceB", "x[1]").unwrap(), "x[1]");
            assert_eq!(
                facts.add("VkPhysicalDeviceMeshNV", "x[1]").unwrap(),
                "xNV[1]"
            );
        });
    }

    #[test]
    fn a_fact_has_its_first_version_its_extensions_and_all_of_their_spellings() {
        let spellings = [
            "VK_a.x",
            "VkPhysicalDeviceA.x",
            "VkPhysicalDeviceAKHR.x",
            "VkPhysicalDeviceB.x",
        ];
        with_facts(|mut facts| {
            facts.add("VkPhysicalDeviceB", "x").unwrap();
            assert_eq!(facts.providers("x"), ["1.1", "VK_a"]);
            assert_eq!(facts.spellings("x"), spellings);
        });
    }
}
