//! A saved module.

use super::image::SavedImage;
use super::values::{convert, is_default};
use crate::error::{Error, ErrorKind};
use crate::model::module::{Container, Module, Pruning, Role};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedModule {
    container: Container,
    offset: u64,
    size: u64,
    role: Role,
    #[serde(default, skip_serializing_if = "is_default")]
    has_gap: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    compressed_bundle_version: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example_kernel: Option<String>,
    /// A position among its file's lists of units.
    #[serde(skip_serializing_if = "Option::is_none")]
    units: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pruning: Option<SavedPruning>,
    images: Vec<SavedImage>,
}

impl SavedModule {
    pub(super) fn of<'a>(module: &'a Module, unit_lists: &mut UnitLists<'a>) -> Self {
        Self {
            container: module.container(),
            offset: module.offset(),
            size: module.size(),
            role: module.role(),
            has_gap: !module.is_complete(),
            compressed_bundle_version: module.compressed_bundle_version(),
            section: module.section().map(String::from),
            name: module.name().map(String::from),
            example_kernel: module.example_kernel().map(String::from),
            units: unit_lists.position_of(module.units()),
            pruning: module.pruning().map(SavedPruning::from),
            images: convert(module.images()),
        }
    }

    pub(super) fn restore(self, unit_lists: &[Arc<[u64]>]) -> Result<Module, Error> {
        let mut module = Module::new(self.container, self.offset, self.size, convert(self.images));
        if self.has_gap {
            module = module.with_gap();
        }
        if let Some(pruning) = self.pruning {
            module = module.with_pruning(pruning.into());
        }
        if let Some(version) = self.compressed_bundle_version {
            module = module.with_compressed_bundle_version(version);
        }
        if let Some(section) = self.section {
            module = module.with_section(section.into());
        }
        if let Some(name) = &self.name {
            module = module.with_name(name);
        }
        if let Some(name) = &self.example_kernel {
            module = module.with_example_kernel(name);
        }
        if let Some(position) = self.units {
            let missing = || Error::new(ErrorKind::Damaged, "a module's units are not listed");
            let units = unit_lists.get(position).ok_or_else(missing)?;
            module = module.with_shared_units(Arc::clone(units));
        }
        // This is last, because a gap and pruning each change the role.
        Ok(module.with_role(self.role))
    }
}

/// The lists of units in one file. Thousands of modules can share one long list, so each is known
/// by its address and saved once.
#[derive(Default)]
pub(super) struct UnitLists<'a>(IndexMap<*const u64, &'a [u64]>);

impl<'a> UnitLists<'a> {
    /// Adds the list if it is new. An empty one has no position.
    fn position_of(&mut self, units: &'a [u64]) -> Option<usize> {
        if units.is_empty() {
            return None;
        }
        let (position, _) = self.0.insert_full(units.as_ptr(), units);
        Some(position)
    }

    pub(super) fn into_lists(self) -> Vec<Vec<u64>> {
        convert(self.0.into_values())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPruning {
    removed: Vec<SavedImage>,
    role: Role,
    is_idle: bool,
    kernel: Option<String>,
    room: u64,
}

impl From<&Pruning> for SavedPruning {
    fn from(pruning: &Pruning) -> Self {
        Self {
            removed: convert(&pruning.removed),
            role: pruning.role,
            is_idle: pruning.is_idle,
            kernel: pruning.kernel.clone(),
            room: pruning.room,
        }
    }
}

impl From<SavedPruning> for Pruning {
    fn from(saved: SavedPruning) -> Self {
        Self {
            removed: convert(saved.removed),
            role: saved.role,
            is_idle: saved.is_idle,
            kernel: saved.kernel,
            room: saved.room,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_list_of_units_is_saved_once() {
        let units: Arc<[u64]> = Arc::new([64, 128]);
        let linked = Module::new(Container::FatBinary, 0, 64, Vec::new()).with_shared_units(units);
        let modules = [linked.clone(), linked];

        let mut lists = UnitLists::default();
        for module in &modules {
            assert_eq!(SavedModule::of(module, &mut lists).units, Some(0));
        }
        assert_eq!(lists.into_lists(), [[64, 128]]);
    }
}
