//! A wheel, a conda package or a Debian package.

use super::host::{Host, Runtime};

/// The package that a file was installed from or found in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Package {
    /// Its name, such as `torch`.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The archive or folder that its files are under. It tells two copies of one release apart.
    pub location: String,
    /// The size of the archive, if the package is one, such as a wheel: what a user downloads.
    pub archive_size: Option<u64>,
    /// The platform that it is built for.
    pub host: Host,
    /// The packages of GPU libraries that it depends on.
    pub gpu_dependencies: Vec<String>,
    /// For each vendor, the oldest runtime that its binaries link.
    pub runtimes: Vec<Runtime>,
}

impl Package {
    /// Its name in the form that all spellings share: `Foo_Bar` is `foo-bar`.
    pub fn normalized_name(&self) -> String {
        normalized_name(&self.name)
    }
}

/// A package's name in the form that all its spellings share: `Foo_Bar` is `foo-bar`.
pub(crate) fn normalized_name(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}
