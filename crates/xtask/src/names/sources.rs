//! The published tables that name GPUs. Only facts are taken from them.

use super::listings::Listings;
use super::pci_ids::{self, Device};
use crate::shell::fetched;
use anyhow::{Context, Result};
use gpuport::{Sm, Target};
use gpuport_core::catalog::names::without_vgpu_profile;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The driver calls it a GTX 750, which to everyone else is another chip.
const GTX_750_V2: u16 = 0x1407;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A clone of NVIDIA/open-gpu-kernel-modules, with its tags
    kernel_modules: PathBuf,
    /// pci.ids, from pciutils/pciids
    pci_ids: PathBuf,
    /// docs/reference/gpu-arch-specs.rst, from ROCm/ROCm
    amd_specifications: PathBuf,
}

/// A name that one of the vendors' tables gives a GPU.
pub(super) struct Named {
    pub(super) name: String,
    /// `None` for a die that the catalog lacks.
    pub(super) chip: Option<Target>,
    /// Set for NVIDIA's.
    pub(super) device: Option<u16>,
}

pub(super) struct Sources {
    pub(super) listings: Listings,
    pub(super) nvidia_devices: BTreeMap<u16, Device>,
    pub(super) amd_devices: BTreeMap<u16, Device>,
    pub(super) amd_specifications: Vec<Named>,
    /// From `amdgpu.ids`, in which `rocminfo` and the drivers look names up.
    pub(super) amd_marketing_names: Vec<Named>,
    pub(super) pci_ids_date: String,
}

impl Sources {
    pub(super) fn read(arguments: &Arguments) -> Result<Self> {
        let pci_ids = read(&arguments.pci_ids)?;
        let amd_devices = pci_ids::devices(&pci_ids, pci_ids::AMD);
        let amdgpu_ids = read(&fetched("tools/libdrm/share/libdrm/amdgpu.ids")?)?;
        let date = pci_ids
            .lines()
            .find_map(|line| line.split_once("Version: "));

        Ok(Self {
            listings: Listings::read(&arguments.kernel_modules)?,
            nvidia_devices: pci_ids::devices(&pci_ids, pci_ids::NVIDIA),
            amd_specifications: specifications(&read(&arguments.amd_specifications)?)?,
            amd_marketing_names: marketing_names(&amdgpu_ids, &amd_devices),
            amd_devices,
            pci_ids_date: date.context("pci.ids has no version")?.1.into(),
        })
    }

    /// Names by NVIDIA's device ids, each with the chip of that device's die. A device whose
    /// die is not known is left out.
    pub(super) fn nvidia<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a (u16, String)>,
    ) -> Vec<Named> {
        let named = |(id, name): &(u16, String)| {
            Some(Named {
                name: name.clone(),
                chip: self.nvidia_chip(*id)?.into(),
                device: Some(*id),
            })
        };
        rows.into_iter().filter_map(named).collect()
    }

    /// The names that only the driver's own table has: virtual GPUs, and GPUs older than the open
    /// modules. Its other names for newer GPUs are placeholders for unreleased ones.
    pub(super) fn nvidia_beyond_readme(&self) -> Vec<Named> {
        const FIRST_IN_README: Sm = Sm::new(75);
        let is_real = |named: &Named| {
            let is_old =
                matches!(named.chip, Some(Target::Cuda(chip)) if chip.sm() < FIRST_IN_README);
            let is_placeholder = named.name == "(null)"
                || named.name.contains("GeForce GPU")
                || named.name.starts_with("NVIDIA GPU");
            let is_virtual = without_vgpu_profile(&named.name).is_some();
            !is_placeholder && (is_virtual || is_old) && named.device != Some(GTX_750_V2)
        };
        let mut names = self.nvidia(&self.listings.others);
        names.retain(is_real);
        names
    }

    /// The ids of one die lie together, so one that `pci.ids` lacks has its neighbours' chip.
    fn nvidia_chip(&self, id: u16) -> Option<Target> {
        let before = self
            .nvidia_devices
            .range(..=id)
            .rev()
            .find_map(|(_, each)| each.chip)?;
        let after = self
            .nvidia_devices
            .range(id..)
            .find_map(|(_, each)| each.chip)?;
        (before == after).then_some(before)
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A row of these tables starts with a model, its architecture and its target.
fn specifications(text: &str) -> Result<Vec<Named>> {
    let row = Regex::new(r"\*\n +- (?<name>.*)\n +- .*\n +- (?<target>gfx\w+)")?;
    let mut names = Vec::new();
    for row in row.captures_iter(text) {
        names.push(Named {
            name: row["name"].trim().into(),
            chip: Some(row["target"].parse()?),
            device: None,
        });
    }
    Ok(names)
}

/// A line is a device id, a revision and a name, with commas between them.
fn marketing_names(text: &str, devices: &BTreeMap<u16, Device>) -> Vec<Named> {
    let named = |line: &str| {
        let (id, rest) = line.split_once(',')?;
        let id = u16::from_str_radix(id, 16).ok()?;
        let (_, name) = rest.split_once(',')?;
        let chip = pci_ids::amd_chip(id, devices);
        // A device that `pci.ids` lacks says nothing of its name.
        if chip.is_none() && !devices.contains_key(&id) {
            return None;
        }
        Some(Named {
            name: name.trim().into(),
            chip,
            device: None,
        })
    };
    text.lines().filter_map(named).collect()
}
