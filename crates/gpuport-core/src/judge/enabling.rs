//! Chooses, among the ways in which a device meets some needs, the fewest things to enable.

use super::answer::Answer;
use super::needs::Need;
use super::provision::Provision;
use super::vulkan_offers::offers;
use crate::catalog::vulkan::api_extensions::ApiExtension;
use crate::catalog::vulkan::enable::Enable;
use crate::model::device::Device;
use crate::model::struct_member::StructMember;
use crate::model::version::VulkanVersion;
use std::collections::BTreeSet;

const ORIGINAL: VulkanVersion = VulkanVersion::new(1, 0);
const VULKAN_1_2_FEATURES: &str = "VkPhysicalDeviceVulkan12Features";
/// With this extension, that struct must have these features true (VUID-VkDeviceCreateInfo-02835).
const VIEWPORT_AND_LAYER: &str = "VK_EXT_shader_viewport_index_layer";
const VIEWPORT_AND_LAYER_FEATURES: [&str; 2] = ["shaderOutputViewportIndex", "shaderOutputLayer"];

/// What an application must ask for when it creates its instance and its device.
///
/// An API version costs nothing, so it is preferred to an extension wherever the device has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enabling<'a> {
    api_version: VulkanVersion,
    instance_extensions: Vec<&'static str>,
    extensions: Vec<&'static str>,
    features: Vec<StructMember>,
    unmet: Vec<Need<'a>>,
}

impl<'a> Enabling<'a> {
    pub(super) fn choose<'n>(needs: impl IntoIterator<Item = &'n Need<'a>>, device: &Device) -> Self
    where
        'a: 'n,
    {
        let mut unmet = Vec::new();
        let mut choices = Vec::new();
        for need in needs {
            let ways = ways_to_meet(need, device);
            if ways.is_empty() {
                unmet.push(need.clone());
            } else {
                choices.push(ways);
            }
        }

        let mut all = smallest_cover(choices);
        all.add_required_features();
        Self {
            api_version: all.api_version,
            instance_extensions: all.instance_extensions.into_iter().collect(),
            extensions: all.extensions.into_iter().collect(),
            features: all.features.into_iter().collect(),
            unmet,
        }
    }

    /// The least `apiVersion`, for which the other lists were made.
    pub fn api_version(&self) -> VulkanVersion {
        self.api_version
    }

    /// Extensions of the instance that those of the device depend on, by name.
    pub fn instance_extensions(&self) -> &[&'static str] {
        &self.instance_extensions
    }

    /// Extensions of the device, with those that they depend on, by name.
    pub fn extensions(&self) -> &[&'static str] {
        &self.extensions
    }

    /// The features to set, by struct and then by name.
    pub fn features(&self) -> &[StructMember] {
        &self.features
    }

    /// The needs that the device is not known to meet. Nothing is enabled for them.
    pub fn unmet(&self) -> &[Need<'a>] {
        &self.unmet
    }
}

/// Things that are enabled together.
#[derive(Clone, Debug)]
struct Set {
    api_version: VulkanVersion,
    instance_extensions: BTreeSet<&'static str>,
    extensions: BTreeSet<&'static str>,
    features: BTreeSet<StructMember>,
}

impl Set {
    fn empty() -> Self {
        Self {
            api_version: ORIGINAL,
            instance_extensions: BTreeSet::new(),
            extensions: BTreeSet::new(),
            features: BTreeSet::new(),
        }
    }

    fn union<'s>(sets: impl IntoIterator<Item = &'s Self>) -> Self {
        let mut all = Self::empty();
        for set in sets {
            all.api_version = all.api_version.max(set.api_version);
            all.instance_extensions.extend(&set.instance_extensions);
            all.extensions.extend(&set.extensions);
            all.features.extend(&set.features);
        }
        all
    }

    /// The number of names, and then the version.
    fn cost(&self) -> (usize, VulkanVersion) {
        let names = self.instance_extensions.len() + self.extensions.len() + self.features.len();
        (names, self.api_version)
    }

    fn includes(&self, other: &Self) -> bool {
        self.api_version >= other.api_version
            && self
                .instance_extensions
                .is_superset(&other.instance_extensions)
            && self.extensions.is_superset(&other.extensions)
            && self.features.is_superset(&other.features)
    }

    fn add_required_features(&mut self) {
        let has_struct = self
            .features
            .iter()
            .any(|it| it.structure() == VULKAN_1_2_FEATURES);
        if has_struct && self.extensions.contains(VIEWPORT_AND_LAYER) {
            for name in VIEWPORT_AND_LAYER_FEATURES {
                self.features
                    .insert(StructMember::new(VULKAN_1_2_FEATURES, name));
            }
        }
    }
}

/// A set that includes one of the ways of each choice, and has no way that it can do without.
fn smallest_cover(mut choices: Vec<Vec<Set>>) -> Set {
    // What there is no way around comes first, since it may serve the other choices too.
    choices.sort_by_key(Vec::len);
    let mut chosen: Vec<&Set> = Vec::new();
    let mut all = Set::empty();
    for ways in &choices {
        let best = ways.iter().min_by_key(|way| Set::union([&all, way]).cost());
        if let Some(way) = best.filter(|way| !all.includes(way)) {
            all = Set::union([&all, way]);
            chosen.push(way);
        }
    }

    // A later way can make an earlier one needless.
    for position in (0..chosen.len()).rev() {
        let way = chosen.remove(position);
        let rest = Set::union(chosen.iter().copied());
        let is_met = |ways: &Vec<Set>| ways.iter().any(|way| rest.includes(way));
        if !choices.iter().all(is_met) {
            chosen.insert(position, way);
        }
    }
    Set::union(chosen)
}

fn ways_to_meet(need: &Need<'_>, device: &Device) -> Vec<Set> {
    let mut provisions = need.provisions();
    provisions.retain(|provision| offers(device, &provision.enable) == Answer::Yes);
    let way = |provision: &Provision| {
        let mut set = with_dependencies(&provision.provider, device)?;
        set.features
            .extend(provision.member().filter(StructMember::is_feature));
        Some(set)
    };

    // A description that drops things can have a feature and lack the extension that it came with.
    let is_listed = |it: &Provision| offers(device, &it.provider) == Answer::Yes;
    if provisions.iter().any(is_listed) {
        provisions.retain(is_listed);
    }
    provisions.iter().filter_map(way).collect()
}

/// `None` for a version that the device lacks. A device that has an extension is bound to have one
/// of the sets that it depends on.
fn with_dependencies(provider: &Enable, device: &Device) -> Option<Set> {
    let mut own = Set::empty();
    let name = match *provider {
        Enable::Extension(name) => name,
        Enable::Version(version) if Some(version) <= device.vulkan_version() => {
            own.api_version = version;
            return Some(own);
        }
        _ => return None,
    };

    let known = ApiExtension::find(name);
    if known.as_ref().is_some_and(|known| known.is_of_instance) {
        own.instance_extensions.insert(name);
    } else {
        own.extensions.insert(name);
    }

    let mut ways = Vec::new();
    for all_of in known.iter().flat_map(|known| &known.depends) {
        let parts = all_of.iter().map(|part| with_dependencies(part, device));
        if let Some(parts) = parts.collect::<Option<Vec<Set>>>() {
            ways.push(Set::union(parts.iter().chain([&own])));
        }
    }
    let lacks_any = |way: &Set| way.extensions.iter().any(|it| !device.lists_extension(it));
    let best = ways
        .into_iter()
        .min_by_key(|way| (lacks_any(way), way.cost()));
    Some(best.unwrap_or(own))
}
