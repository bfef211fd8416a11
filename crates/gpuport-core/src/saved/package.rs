//! A saved package.

use super::values::{SavedRuntime, convert};
use crate::model::host::Host;
use crate::model::package::Package;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedPackage {
    name: String,
    version: String,
    location: String,
    archive_size: Option<u64>,
    host: Host,
    gpu_dependencies: Vec<String>,
    runtimes: Vec<SavedRuntime>,
}

impl From<&Package> for SavedPackage {
    fn from(package: &Package) -> Self {
        Self {
            name: package.name.clone(),
            version: package.version.clone(),
            location: package.location.clone(),
            archive_size: package.archive_size,
            host: package.host,
            gpu_dependencies: package.gpu_dependencies.clone(),
            runtimes: convert(&package.runtimes),
        }
    }
}

impl From<SavedPackage> for Package {
    fn from(saved: SavedPackage) -> Self {
        Self {
            name: saved.name,
            version: saved.version,
            location: saved.location,
            archive_size: saved.archive_size,
            host: saved.host,
            gpu_dependencies: saved.gpu_dependencies,
            runtimes: convert(saved.runtimes),
        }
    }
}
