//! Vulkan and OpenCL devices, real or promised.

use crate::catalog::vulkan::{self, Enable};
use crate::{Api, Error, OpenClVersion, SpirvVersion, VulkanVersion};
use indexmap::{IndexMap, IndexSet};

named_enum! {
    /// What it means when a description leaves something out.
    Coverage {
        /// A full report: an extension that it does not list is absent.
        Complete = "complete",
        /// An export that drops things: only what it states to be false is absent.
        Lossy = "lossy",
        /// A version or profile: devices may have more, so nothing is absent.
        Promise = "promise",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Interface {
    Vulkan(VulkanVersion),
    /// With the SPIR-V versions that it takes.
    OpenCl(Vec<SpirvVersion>),
}

/// A Vulkan or OpenCL device, or what a version or profile guarantees of one.
///
/// It keeps only the facts that some rule reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    name: String,
    interface: Interface,
    coverage: Coverage,
    extensions: IndexSet<String>,
    facts: IndexMap<String, u64>,
}

/// Yes, no, or not known.
pub(crate) type Answer = Option<bool>;

/// Yes if any is; no if all are.
pub(crate) fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
    answers
        .into_iter()
        .max_by_key(|answer| answer.map_or(1, |yes| if yes { 2 } else { 0 }))
        .unwrap_or(Some(false))
}

impl Device {
    fn new(name: String, interface: Interface, coverage: Coverage) -> Self {
        Self {
            name,
            interface,
            coverage,
            extensions: IndexSet::new(),
            facts: IndexMap::new(),
        }
    }

    /// A Vulkan device of which nothing is known yet.
    pub fn new_vulkan(name: impl Into<String>, version: VulkanVersion, coverage: Coverage) -> Self {
        Self::new(name.into(), Interface::Vulkan(version), coverage)
    }

    /// An OpenCL device that takes these SPIR-V versions, and of which nothing else is known yet.
    pub fn new_opencl(
        name: impl Into<String>,
        spirv_versions: Vec<SpirvVersion>,
        coverage: Coverage,
    ) -> Self {
        Self::new(name.into(), Interface::OpenCl(spirv_versions), coverage)
    }

    /// Only what this Vulkan version guarantees.
    pub fn vulkan(version: VulkanVersion) -> Result<Self, Error> {
        let mut device = Self::profile(&format!(
            "VP_LUNARG_minimum_requirements_{}_{}",
            version.major(),
            version.minor()
        ))
        .map_err(|_| {
            Error::invalid_value(
                &version.to_string(),
                "a Vulkan version in the catalog, 1.0 to 1.4",
            )
        })?;
        device.name = format!("Vulkan {version}");
        Ok(device)
    }

    /// Only what this OpenCL version guarantees of a full-profile device.
    pub fn opencl(version: OpenClVersion) -> Result<Self, Error> {
        let spirv_versions = match (version.major(), version.minor()) {
            (1, 0..=2) | (2 | 3, 0) => 0,
            (2, 1) => 1,
            (2, 2) => 3,
            (3, 1) => 5,
            _ => {
                return Err(Error::invalid_value(
                    &version.to_string(),
                    "an OpenCL version in the catalog, 1.0 to 3.1",
                ));
            }
        };
        let spirv_versions = (0..spirv_versions)
            .map(|minor| SpirvVersion::new(1, minor))
            .collect();
        let mut device = Self::new_opencl(
            format!("OpenCL {version}"),
            spirv_versions,
            Coverage::Promise,
        );
        device.add_fact("FULL_PROFILE", 1);
        if version.major() == 2 {
            let required = [
                "GENERIC_ADDRESS_SPACE_SUPPORT",
                "PIPE_SUPPORT",
                "DEVICE_ENQUEUE_CAPABILITIES",
            ];
            for name in required
                .into_iter()
                .chain(["WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"])
            {
                device.add_fact(&format!("CL_DEVICE_{name}"), 1);
            }
        }
        Ok(device)
    }

    /// The names of the built-in Vulkan profiles.
    pub fn profile_names() -> impl Iterator<Item = &'static str> {
        vulkan::profiles().map(|[name, ..]| name)
    }

    /// A built-in Vulkan profile, by its name or by enough of its words: `roadmap-2024`, `android-16`.
    pub fn profile(name: &str) -> Result<Self, Error> {
        let squash = |text: &str| {
            text.to_ascii_lowercase()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "")
        };
        let typed = squash(name).replace("baseline", "");
        let is_meant = |full: &str| {
            let full = squash(full).replace("baseline", "");
            let short = full
                .replace("requirements", "")
                .replace("vulkanprofile", "");
            [full, short].iter().any(|full| {
                ["", "vp", "vpkhr", "vplunarg"]
                    .iter()
                    .any(|p| *full == format!("{p}{typed}"))
            })
        };
        let Some([name, version, extensions, facts]) =
            vulkan::profiles().find(|[full, ..]| is_meant(full))
        else {
            let names: Vec<_> = Self::profile_names().collect();
            return Err(Error::invalid_value(
                name,
                &format!("a built-in profile: {}", names.join(", ")),
            ));
        };
        let mut device = Self::new_vulkan(name, version.parse()?, Coverage::Promise);
        device
            .extensions
            .extend(extensions.split_whitespace().map(String::from));
        let facts = facts.split(' ').filter_map(|fact| fact.split_once('='));
        device
            .facts
            .extend(facts.filter_map(|(key, value)| Some((key.into(), value.parse().ok()?))));
        Ok(device)
    }

    /// Records an extension.
    pub fn add_extension(&mut self, name: &str) {
        self.extensions.insert(name.into());
    }

    /// Records a member of a Vulkan struct, or of an extension's struct. True is 1; an array's items are `name[0]`.
    pub fn add_member(&mut self, struct_or_extension: &str, member: &str, value: u64) {
        if let Some(key) = vulkan::key_of(struct_or_extension, member) {
            self.add_fact(key, value);
        }
    }

    /// Records a fact by its name in [`facts`](Self::facts). Of two values the more capable is kept.
    pub fn add_fact(&mut self, key: &str, value: u64) {
        let known = self.facts.entry(key.into()).or_default();
        *known = if key.starts_with("max") {
            value.max(*known)
        } else {
            value | *known
        };
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Api::Vulkan`] or [`Api::OpenCl`].
    pub fn api(&self) -> Api {
        if self.vulkan_version().is_some() {
            Api::Vulkan
        } else {
            Api::OpenCl
        }
    }

    /// The API version of a Vulkan device.
    pub fn vulkan_version(&self) -> Option<VulkanVersion> {
        match self.interface {
            Interface::Vulkan(version) => Some(version),
            Interface::OpenCl(_) => None,
        }
    }

    /// What its silence means.
    pub fn coverage(&self) -> Coverage {
        self.coverage
    }

    /// Its extensions.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.iter().map(String::as_str)
    }

    /// Its features, properties and limits.
    pub fn facts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.facts.iter().map(|(key, &value)| (key.as_str(), value))
    }

    pub(crate) fn fact(&self, key: &str) -> Option<u64> {
        self.facts.get(key).copied()
    }

    pub(crate) fn spirv_versions(&self) -> &[SpirvVersion] {
        match &self.interface {
            Interface::OpenCl(versions) => versions,
            Interface::Vulkan(_) => &[],
        }
    }

    /// A stated "no" is only "not promised" in a profile.
    pub(crate) fn stated(&self, holds: bool) -> Answer {
        (holds || self.coverage != Coverage::Promise).then_some(holds)
    }

    pub(crate) fn offers(&self, enable: Enable<'_>) -> Answer {
        let (key, bits) = match enable {
            Enable::Version(version) => return self.stated(self.vulkan_version() >= Some(version)),
            Enable::Extension(name) => {
                let is_listed = self.extensions.contains(name);
                return (is_listed || self.coverage == Coverage::Complete).then_some(is_listed);
            }
            Enable::Fact(key) => (key, None),
            Enable::Bits(key, bits) => (key, Some(bits)),
        };
        let providers = vulkan::providers(key);
        let is_provided = any(providers.iter().map(|&provider| self.offers(provider)));
        match self.fact(key) {
            _ if is_provided == Some(false) && !providers.is_empty() => Some(false),
            Some(value) => self.stated(bits.map_or(value != 0, |bits| value & bits == bits)),
            None => self.is_taken_to_lack(key).then_some(false),
        }
    }

    /// `vulkaninfo` lists NVIDIA's extensions and leaves their features out. On NVIDIA's own GPUs those stay unknown.
    /// Other drivers take up such an extension in part, as lavapipe was measured to.
    pub(crate) fn is_taken_to_lack(&self, key: &str) -> bool {
        const NVIDIA: u64 = 0x10de;
        let is_nvidias = |provider: &Enable<'_>| matches!(provider, Enable::Extension(name) if name.starts_with("VK_NV_") && self.extensions.contains(*name));
        self.coverage == Coverage::Complete
            && self.fact(key).is_none()
            && self.fact("vendorID").is_some_and(|vendor| vendor != NVIDIA)
            && vulkan::providers(key).iter().any(is_nvidias)
    }
}
