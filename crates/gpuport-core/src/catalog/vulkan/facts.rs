//! The features, properties and limits that rules read. Each has one key, whichever struct a
//! device description states it in.

use super::enable::Enable;
use super::flags::Flag;
use crate::catalog::lazy::{parse_rows, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::device::Device;
use crate::model::version::VulkanVersion;
use std::collections::HashMap;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/facts.tsv");

/// By key.
static FACTS: LazyLock<HashMap<&str, Fact>> = LazyLock::new(|| {
    let facts = parse_rows(FILE, Fact::from_row);
    facts.into_iter().map(|fact| (fact.key, fact)).collect()
});

/// The key of the fact that each member states.
static KEYS: LazyLock<HashMap<Member<'_>, &str>> = LazyLock::new(|| {
    let mut keys = HashMap::new();
    for fact in FACTS.values() {
        for &member in &fact.members {
            keys.insert(member, fact.key);
        }
    }
    keys
});

struct Fact {
    key: &'static str,
    providers: Vec<Enable>,
    members: Vec<Member<'static>>,
}

impl Fact {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            key: row.text("key")?,
            providers: parse_words(row, "provided-by", Enable::parse)?,
            members: parse_words(row, "members", Member::parse)?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Member<'a> {
    /// A struct, or an extension that has the struct.
    holder: &'a str,
    name: &'a str,
}

impl<'a> Member<'a> {
    fn parse(text: &'a str) -> Result<Self, Error> {
        match text.split_once('.') {
            Some((holder, name)) => Ok(Self { holder, name }),
            None => Err(Error::invalid_value(text, "of the form HOLDER.MEMBER")),
        }
    }
}

/// The first version and the extensions that have a fact. A device with none of them cannot have
/// it. The list is empty if the catalog lacks the key.
pub(crate) fn providers(key: &str) -> &'static [Enable] {
    match FACTS.get(key) {
        Some(fact) => &fact.providers,
        None => &[],
    }
}

/// An enable in words. A feature that Vulkan 1.0 did not have is followed by where it is found.
pub(crate) fn describe(enable: &Enable) -> String {
    const ORIGINAL: VulkanVersion = VulkanVersion::new(1, 0);

    let Enable::Fact(key) = enable else {
        return enable.to_string();
    };
    match providers(key) {
        [] | [Enable::Version(ORIGINAL)] => key.to_string(),
        providers => {
            let providers = Vec::from_iter(providers.iter().map(Enable::to_string));
            format!("{key} ({})", providers.join(" or "))
        }
    }
}

/// Panics unless the table has this key.
#[cfg(test)]
pub(super) fn assert_known(key: &str) {
    assert!(FACTS.contains_key(key), "facts.tsv has no {key}");
}

impl Device {
    /// Records a member of a Vulkan struct, or of an extension's struct, if some rule reads it.
    ///
    /// True is 1. The items of an array are members of their own: `name[0]`, `name[1]` and so on.
    pub fn add_member(&mut self, struct_or_extension: &str, member: &str, value: u64) {
        let member = Member {
            holder: struct_or_extension,
            name: member,
        };
        // This shortens the lifetime of the keys to that of the arguments.
        let keys: &HashMap<Member<'_>, &str> = &KEYS;
        if let Some(key) = keys.get(&member) {
            self.add_fact(key, value);
        }
    }

    /// As [`add_member`](Self::add_member), for a set of flags that is given by their names, such
    /// as `VK_SUBGROUP_FEATURE_BALLOT_BIT`.
    ///
    /// Only names of single flags count. `VK_SHADER_STAGE_ALL` adds nothing, since tools print it
    /// when any one stage is set.
    pub fn add_flags<'a>(
        &mut self,
        struct_or_extension: &str,
        member: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) {
        let mut value = 0;
        for flag in names.into_iter().filter_map(Flag::find) {
            value |= flag.value;
        }
        self.add_member(struct_or_extension, member, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::assert_unique;
    use crate::model::device::Coverage;

    fn device() -> Device {
        Device::new_vulkan("", VulkanVersion::new(1, 1), Coverage::Complete)
    }

    #[test]
    fn each_key_is_unique_and_each_member_states_one_fact() {
        assert_unique(FILE, "key");
        for fact in FACTS.values() {
            for member in &fact.members {
                assert_eq!(KEYS[member], fact.key, "{member:?}");
            }
        }
    }

    #[test]
    fn each_fact_is_provided_by_versions_and_extensions() {
        for fact in FACTS.values() {
            let reads_a_fact = fact.providers.iter().any(|it| it.key().is_some());
            assert!(!fact.providers.is_empty(), "{}", fact.key);
            assert!(!reads_a_fact, "{}", fact.key);
        }
    }

    #[test]
    fn a_promoted_feature_has_one_key_in_all_of_its_structs() {
        for holder in [
            "VkPhysicalDeviceVulkan12Features",
            "VkPhysicalDeviceFloat16Int8FeaturesKHR",
            "VK_KHR_shader_float16_int8",
        ] {
            let mut device = device();
            device.add_member(holder, "shaderInt8", 1);
            assert_eq!(device.fact("shaderInt8"), Some(1), "{holder}");
        }
    }

    #[test]
    fn a_name_that_another_extension_reuses_is_another_fact() {
        let mut device = device();
        device.add_member("VkPhysicalDeviceMeshShaderFeaturesNV", "meshShader", 1);

        assert_eq!(Vec::from_iter(device.facts()), [("meshShaderNV", 1)]);
    }

    #[test]
    fn a_name_for_several_stages_adds_none_of_them() {
        let mut device = device();
        let names = ["VK_SHADER_STAGE_COMPUTE_BIT", "VK_SHADER_STAGE_ALL"];
        device.add_flags(
            "VkPhysicalDeviceSubgroupProperties",
            "supportedStages",
            names,
        );

        assert_eq!(device.fact("subgroupSupportedStages"), Some(0x20));
    }

    #[test]
    fn only_a_later_feature_says_where_it_is_found() {
        let describe = |key: &'static str| describe(&Enable::Fact(key.into()));
        let later = "shaderInt8 (Vulkan 1.2 or VK_KHR_shader_float16_int8)";

        assert_eq!(describe("shaderInt8"), later);
        assert_eq!(describe("shaderInt64"), "shaderInt64");
        assert_eq!(describe("unheardOf"), "unheardOf");
    }
}
