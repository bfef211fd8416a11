//! The features, properties and limits that rules read. Each has one key, whichever struct a
//! device description states it in.

use super::enable::Enable;
use super::flags::Flag;
use super::names::{self, Struct};
use crate::catalog::lazy::{parse_rows, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::device::Device;
use crate::model::fact::{self, FactKind};
use crate::model::observation::Observation;
use crate::model::struct_member::StructMember;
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

/// The member in which a device that has `provider` states a fact.
pub(crate) fn member_under(key: &str, provider: &Enable) -> Option<StructMember> {
    // `VkPhysicalDeviceVulkan11Features` came only with Vulkan 1.2.
    let own_struct = match provider {
        Enable::Version(version) if *version >= VulkanVersion::new(1, 2) => Some(format!(
            "VkPhysicalDeviceVulkan{}",
            version.to_string().replace('.', "")
        )),
        _ => None,
    };
    let rank = |member: &&Member<'_>| {
        let holder = member.holder;
        let is_own = own_struct.as_ref().is_some_and(|it| holder.starts_with(it));
        let is_of_a_version = holder.starts_with("VkPhysicalDeviceVulkan1");
        // Of a struct's names, the current one is the most widely agreed, and then the longest.
        let stem = holder.trim_end_matches(char::is_uppercase);
        let agreement = ["EXT", "KHR", ""]
            .iter()
            .position(|&it| it == &holder[stem.len()..]);
        (is_own, !is_of_a_version, agreement, stem.len())
    };

    let members = FACTS.get(key)?.members.iter();
    let in_structs = members.filter(|member| member.holder.starts_with("Vk"));
    let member = in_structs.max_by_key(rank)?;
    Some(StructMember::new(member.holder, member.name))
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

/// The key of the fact that a member states, if some rule reads it.
pub(super) fn key_of(holder: &str, name: &str) -> Option<&'static str> {
    if names::is_spelled_as_in_ash(holder, name)
        && let Some(known) = Struct::find(holder)
    {
        return key_in_c(known.name, &known.member(name)?);
    }
    key_in_c(holder, name)
}

fn key_in_c(holder: &str, name: &str) -> Option<&'static str> {
    // This shortens the lifetime of the members to that of the arguments.
    let keys: &HashMap<Member<'_>, &'static str> = &KEYS;
    keys.get(&Member { holder, name }).copied()
}

/// The value of a fact, from that of its member. [`Device::facts`] describes the units.
fn value_of(key: &str, member: f64) -> Option<u64> {
    let mut value = match FactKind::of(key) {
        FactKind::LowerLimit => member.abs(),
        _ => member,
    };
    if fact::is_fraction_of_a_pixel(key) {
        value *= Observation::PARTS_OF_A_PIXEL;
    }
    (value >= 0.0).then_some(value as u64)
}

impl Device {
    /// Records a member of a Vulkan struct, or of an extension's struct, if some rule reads it.
    ///
    /// True is 1. The items of an array are members of their own: `name[0]`, `name[1]` and so on.
    /// So are the width and the height of an extent. Names may be spelled as in C or as in ash.
    /// [`try_add_member`](Self::try_add_member) reports one that is mistyped.
    pub fn add_member(&mut self, struct_or_extension: &str, member: &str, value: u64) {
        let Some(key) = key_of(struct_or_extension, member) else {
            return;
        };
        if FactKind::of(key) == FactKind::LowerLimit || fact::is_fraction_of_a_pixel(key) {
            self.add_number(struct_or_extension, member, value.cast_signed() as f64);
        } else if key.ends_with("Independence") {
            // Each value of this enum has the flag at its own position.
            self.add_fact(key, 1 << value.min(u64::from(u64::BITS - 1)));
        } else {
            self.add_fact(key, value);
        }
    }

    /// As [`add_member`](Self::add_member), for a limit that is negative or not whole, such as
    /// `minInterpolationOffset`.
    pub fn add_number(&mut self, struct_or_extension: &str, member: &str, value: f64) {
        if let Some(key) = key_of(struct_or_extension, member)
            && let Some(value) = value_of(key, value)
        {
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
        if let Some(key) = key_of(struct_or_extension, member) {
            self.add_fact(key, value);
        }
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
    fn a_fact_is_stated_in_a_struct_that_goes_by_its_current_name() {
        for fact in FACTS.values() {
            for provider in &fact.providers {
                let member = member_under(fact.key, provider).unwrap();
                let known = Struct::find(member.structure()).unwrap();
                assert_eq!(member.structure(), known.name);
            }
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
    fn a_lower_limit_is_kept_as_its_magnitude() {
        let mut device = device();
        let minus_8 = (-8_i64).cast_unsigned();
        device.add_member("VkPhysicalDeviceLimits", "minTexelOffset", minus_8);
        device.add_number("VkPhysicalDeviceLimits", "minInterpolationOffset", -0.5);

        assert_eq!(device.fact("minTexelOffset"), Some(8));
        assert_eq!(device.fact("minInterpolationOffset"), Some(32768));
    }

    #[test]
    fn an_enum_has_the_same_value_by_number_as_by_name() {
        let holder = "VkPhysicalDeviceFloatControlsProperties";
        let member = "roundingModeIndependence";
        let mut by_number = device();
        by_number.add_member(holder, member, 1);
        let mut by_name = device();
        by_name.add_flags(
            holder,
            member,
            ["VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL_KHR"],
        );

        assert_eq!(by_number, by_name);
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
