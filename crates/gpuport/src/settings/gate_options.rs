//! The options of a gate, and how those from one source override those from another.

use crate::tools::gate::{Gate, Ignore, PathPromise, Promise};
use gpuport_core::{Catalog, Device, Driver};
use std::time::Duration;

/// What a settings file, or a caller, asks of a [`Gate`]. What is empty or false is not asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GateOptions {
    /// See [`Gate::arch`].
    pub arch: Promise,
    /// See [`Gate::arch_for`].
    pub arch_for: Vec<PathPromise>,
    /// See [`Gate::allow_specialised`].
    pub allow_specialised: bool,
    /// See [`Gate::min_drivers`].
    pub min_drivers: Vec<Driver>,
    /// See [`Gate::max_size`].
    pub max_size: Option<u64>,
    /// See [`Gate::max_download`].
    pub max_download: Option<u64>,
    /// See [`Gate::no_extra_targets`].
    pub no_extra_targets: bool,
    /// See [`Gate::no_debug`].
    pub no_debug: bool,
    /// See [`Gate::max_jit`].
    pub max_jit: Option<Duration>,
    /// See [`Gate::no_stubs`].
    pub no_stubs: bool,
    /// The [Vulkan versions](Device::vulkan) that every shader must fit.
    pub vulkan: Vec<Device>,
    /// The [Vulkan profiles](Device::profile) that every shader must fit.
    pub profiles: Vec<Device>,
    /// The [described devices](crate::environments::devices_at) that every SPIR-V module must fit.
    pub devices: Vec<Device>,
    /// See [`Gate::ignore`].
    pub ignore: Vec<Ignore>,
    /// Whether to read the input [in depth](crate::Reader::with_deep) for the gate's environments.
    pub deep: bool,
}

impl GateOptions {
    /// Replaces each option that `overrides` has, and no other. Findings to ignore are added.
    #[must_use]
    pub fn overridden_by(mut self, overrides: Self) -> Self {
        if !overrides.arch.is_empty() {
            self.arch = overrides.arch;
        }
        if !overrides.arch_for.is_empty() {
            self.arch_for = overrides.arch_for;
        }
        if !overrides.min_drivers.is_empty() {
            self.min_drivers = overrides.min_drivers;
        }
        if !overrides.vulkan.is_empty() {
            self.vulkan = overrides.vulkan;
        }
        if !overrides.profiles.is_empty() {
            self.profiles = overrides.profiles;
        }
        if !overrides.devices.is_empty() {
            self.devices = overrides.devices;
        }
        self.max_size = overrides.max_size.or(self.max_size);
        self.max_download = overrides.max_download.or(self.max_download);
        self.max_jit = overrides.max_jit.or(self.max_jit);
        self.allow_specialised |= overrides.allow_specialised;
        self.no_extra_targets |= overrides.no_extra_targets;
        self.no_debug |= overrides.no_debug;
        self.no_stubs |= overrides.no_stubs;
        self.deep |= overrides.deep;
        self.ignore.extend(overrides.ignore);
        self
    }

    /// Whether the input must be read in depth, since that was asked for or only that shows stubs.
    pub fn needs_deep_reading(&self) -> bool {
        self.deep || self.no_stubs
    }

    /// The gate, which takes its GPUs from `catalog`.
    pub fn into_gate(self, catalog: &'static Catalog) -> Gate {
        Gate {
            arch: self.arch,
            arch_for: self.arch_for,
            allow_specialised: self.allow_specialised,
            min_drivers: self.min_drivers,
            max_size: self.max_size,
            max_download: self.max_download,
            no_extra_targets: self.no_extra_targets,
            no_debug: self.no_debug,
            max_jit: self.max_jit,
            no_stubs: self.no_stubs,
            profiles: [self.vulkan, self.profiles, self.devices].concat(),
            ignore: self.ignore,
            catalog,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vulkan(version: &str) -> GateOptions {
        GateOptions {
            vulkan: vec![Device::vulkan(version.parse().unwrap()).unwrap()],
            ..GateOptions::default()
        }
    }

    fn roadmap() -> GateOptions {
        GateOptions {
            profiles: vec![Device::profile("roadmap-2024").unwrap()],
            ..GateOptions::default()
        }
    }

    fn ignoring(name: &str) -> GateOptions {
        GateOptions {
            ignore: vec![name.parse().unwrap()],
            ..GateOptions::default()
        }
    }

    #[test]
    fn an_option_replaces_the_one_of_its_name() {
        let options = vulkan("1.0").overridden_by(vulkan("1.3"));
        assert_eq!(options.vulkan, vulkan("1.3").vulkan);
    }

    #[test]
    fn a_profile_leaves_the_vulkan_version_alone() {
        let options = vulkan("1.0").overridden_by(roadmap());
        assert_eq!(options.into_gate(Catalog::builtin()).profiles.len(), 2);
    }

    #[test]
    fn a_vulkan_version_leaves_the_profile_alone() {
        let options = roadmap().overridden_by(vulkan("1.0"));
        assert_eq!(options.profiles, roadmap().profiles);
    }

    #[test]
    fn findings_to_ignore_add_up() {
        let options = ignoring("too-large").overridden_by(ignoring("debug-code"));
        assert_eq!(options.ignore.len(), 2);
    }
}
