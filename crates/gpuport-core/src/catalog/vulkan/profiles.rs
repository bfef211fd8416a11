//! What the built-in profiles and the Vulkan versions guarantee, as devices.

use super::{guarantees, versions};
use crate::catalog::lazy::{parse_rows, parse_words, words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::device::{Coverage, Device};
use crate::model::version::VulkanVersion;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/profiles.tsv");

static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(|| parse_rows(FILE, Profile::from_row));

struct Profile {
    name: &'static str,
    version: VulkanVersion,
    extensions: Vec<&'static str>,
    facts: Vec<Guarantee>,
}

/// The least value that a fact has on any device of the profile.
struct Guarantee {
    key: &'static str,
    value: u64,
}

impl Guarantee {
    fn parse(text: &'static str) -> Result<Self, Error> {
        let malformed = || Error::invalid_value(text, "of the form KEY=NUMBER");
        let (key, value) = text.split_once('=').ok_or_else(malformed)?;
        let value = value.parse().map_err(|_| malformed())?;
        Ok(Self { key, value })
    }
}

impl Profile {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            version: row.required("version")?,
            extensions: words(row, "extensions"),
            facts: parse_words(row, "facts", Guarantee::parse)?,
        })
    }

    /// `typed` has been through [`simplify`]. It may leave out the prefix, and the words
    /// `requirements` and `vulkan_profile`: `android-16` is `VP_ANDROID_16_requirements`.
    fn is_meant_by(&self, typed: &str) -> bool {
        const PREFIXES: [&str; 4] = ["", "vp", "vpkhr", "vplunarg"];

        let full = simplify(self.name);
        let short = full
            .replace("requirements", "")
            .replace("vulkanprofile", "");
        [full, short].iter().any(|name| {
            let left_out = name.strip_suffix(typed);
            left_out.is_some_and(|prefix| PREFIXES.contains(&prefix))
        })
    }

    fn to_device(&self) -> Device {
        let mut device = Device::new_vulkan(self.name, self.version, Coverage::Promise);
        for extension in &self.extensions {
            device.add_extension(extension);
        }
        for fact in &self.facts {
            device.add_fact(fact.key, fact.value);
        }
        guarantees::add_to(&mut device);
        device
    }
}

/// Drops case and punctuation. It also drops `baseline`, which Android's profiles once had in
/// their names and LunarG's still do.
fn simplify(name: &str) -> String {
    let mut simple = name.to_ascii_lowercase();
    simple.retain(|each| each.is_ascii_alphanumeric());
    simple.replace("baseline", "")
}

impl Device {
    /// Only what this Vulkan version guarantees.
    pub fn vulkan(version: VulkanVersion) -> Result<Self, Error> {
        if versions::find(version).is_some() {
            let name = format!("Vulkan {version}");
            let mut device = Self::new_vulkan(name, version, Coverage::Promise);
            guarantees::add_to(&mut device);
            return Ok(device);
        }

        let all = Vec::from_iter(versions::all().iter().map(|it| it.version.to_string()));
        let expected = format!("a known Vulkan version ({})", all.join(", "));
        Err(Error::invalid_value(&version.to_string(), &expected))
    }

    /// The names of the built-in Vulkan profiles.
    pub fn profile_names() -> impl Iterator<Item = &'static str> {
        PROFILES.iter().map(|profile| profile.name)
    }

    /// A built-in Vulkan profile, by its full name or a short one: `roadmap-2024`, `android-16`.
    pub fn profile(name: &str) -> Result<Self, Error> {
        let typed = simplify(name);
        if let Some(profile) = PROFILES.iter().find(|it| it.is_meant_by(&typed)) {
            return Ok(profile.to_device());
        }

        let all = Vec::from_iter(Self::profile_names());
        let expected = format!("a built-in profile: {}", all.join(", "));
        Err(Error::invalid_value(name, &expected))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::facts::assert_known;

    #[test]
    fn every_guarantee_is_of_a_known_fact() {
        for fact in PROFILES.iter().flat_map(|profile| &profile.facts) {
            assert_known(fact.key);
        }
    }

    #[test]
    fn every_version_has_its_guarantees() {
        for known in versions::all() {
            let device = Device::vulkan(known.version).unwrap();
            assert_eq!(device.vulkan_version(), Some(known.version));
        }
    }

    #[test]
    fn vulkan_1_4_raised_the_limit_on_push_constants() {
        let bytes = |minor| {
            let device = Device::vulkan(VulkanVersion::new(1, minor)).unwrap();
            device.fact("maxPushConstantsSize")
        };

        assert_eq!(bytes(3), Some(128));
        assert_eq!(bytes(4), Some(256));
    }

    #[test]
    fn each_profile_is_found_by_its_own_name() {
        for name in Device::profile_names() {
            assert_eq!(Device::profile(name).unwrap().name(), name);
        }
    }

    #[test]
    fn short_and_former_names_are_understood() {
        for (typed, name) in [
            ("roadmap-2024", "VP_KHR_roadmap_2024"),
            ("Android 16", "VP_ANDROID_16_requirements"),
            ("VP_ANDROID_baseline_2022", "VP_ANDROID_vulkan_profile_2022"),
            ("desktop-2024", "VP_LUNARG_desktop_baseline_2024"),
        ] {
            assert_eq!(Device::profile(typed).unwrap().name(), name);
        }
    }

    #[test]
    fn an_unknown_profile_or_version_is_refused_with_the_known_ones() {
        let profile = Device::profile("2024").unwrap_err();
        let version = Device::vulkan(VulkanVersion::new(9, 0)).unwrap_err();

        assert!(profile.message().contains("roadmap_2024"), "{profile}");
        assert!(version.message().contains("1.3, 1.4"), "{version}");
    }
}
