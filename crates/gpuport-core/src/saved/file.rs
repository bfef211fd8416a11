//! A saved file, and its gaps.

use super::linkage::SavedLinkage;
use super::module::{SavedModule, UnitLists};
use super::values::{SavedRuntime, convert};
use crate::error::{Error, ErrorKind};
use crate::limit::Limit;
use crate::model::file::File;
use crate::model::host::Host;
use crate::model::package::Package;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedFile {
    /// The path is this and then `rest`.
    input: String,
    rest: String,
    host: Host,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    runtimes: Vec<SavedRuntime>,
    /// A position among the statement's packages.
    #[serde(skip_serializing_if = "Option::is_none")]
    package: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    linkage: Option<SavedLinkage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<SavedGap>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unit_lists: Vec<Vec<u64>>,
    modules: Vec<SavedModule>,
}

impl SavedFile {
    pub(super) fn of(file: &File, packages: &IndexSet<&Package>) -> Self {
        let mut unit_lists = UnitLists::default();
        let mut modules = Vec::new();
        for module in file.modules() {
            modules.push(SavedModule::of(module, &mut unit_lists));
        }

        let (input, rest) = file.path().split_at(file.input().len());
        Self {
            input: input.into(),
            rest: rest.into(),
            host: file.host(),
            runtimes: convert(file.runtimes()),
            package: file.package().and_then(|own| packages.get_index_of(own)),
            linkage: file.linkage().map(SavedLinkage::from),
            gaps: convert(file.gaps()),
            unit_lists: unit_lists.into_lists(),
            modules,
        }
    }

    pub(super) fn restore(self, packages: &[Arc<Package>]) -> Result<File, Error> {
        let path = format!("{}{}", self.input, self.rest);
        let unit_lists: Vec<Arc<[u64]>> = convert(self.unit_lists);
        let mut modules = Vec::with_capacity(self.modules.len());
        for module in self.modules {
            modules.push(module.restore(&unit_lists)?);
        }

        let mut file = File::new(path, modules, convert(self.gaps))
            .with_input(&self.input)
            .with_host(self.host, convert(self.runtimes));
        if let Some(linkage) = self.linkage {
            file = file.with_linkage(linkage.into());
        }
        if let Some(position) = self.package {
            let missing = || Error::new(ErrorKind::Damaged, "a file's package is not listed");
            let package = packages.get(position).ok_or_else(missing)?;
            file = file.with_package_only(Arc::clone(package));
        }
        Ok(file)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedGap {
    kind: ErrorKind,
    offset: Option<u64>,
    message: String,
    limit: Option<Limit>,
}

impl From<&Error> for SavedGap {
    fn from(gap: &Error) -> Self {
        Self {
            kind: gap.kind(),
            offset: gap.offset(),
            message: gap.message().into(),
            limit: gap.limit(),
        }
    }
}

impl From<SavedGap> for Error {
    fn from(saved: SavedGap) -> Self {
        let gap = match saved.limit {
            Some(limit) => Self::over_limit(limit, saved.message),
            None => Self::new(saved.kind, saved.message),
        };
        match saved.offset {
            Some(offset) => gap.placed_at(offset),
            None => gap,
        }
    }
}
