//! What metadata says about a package, whatever its format.

use crate::read::memory;
use gpuport_core::{Host, Package, catalog};

/// One metadata file may give only a part of it.
#[derive(Debug, Default)]
pub(super) struct Description {
    pub(super) package: Package,
    /// The package's files, relative to its root.
    pub(super) files: Vec<String>,
}

impl Description {
    pub(super) fn named(name: &str, version: &str) -> Self {
        let mut description = Self::default();
        description.package.name = name.into();
        description.package.version = version.into();
        description
    }

    /// What it takes in memory, if it was read at `path`. Each of its files is later indexed under
    /// a name that starts as that path does.
    pub(super) fn memory(&self, path: &str) -> u64 {
        let package = &self.package;
        let names = [&package.name, &package.version];
        let names = names.into_iter().chain(&package.gpu_dependencies);
        let names = names.map(|name| memory::of_path(name));
        let files = self.files.iter();
        let files = files.map(|file| memory::of_text(path) + 2 * memory::of_text(file));
        memory::of_path(path) + names.chain(files).sum::<u64>()
    }

    /// Takes in what another file of the same package says.
    pub(super) fn merge(&mut self, other: Self) {
        // A wheel's list of files has only its folder's name to go by, which turns `-` into `_`.
        let is_spelled_better = other.files.is_empty() && !other.package.name.is_empty();
        if self.package.name.is_empty() || is_spelled_better {
            self.package.name = other.package.name;
            self.package.version = other.package.version;
        }
        if other.package.host != Host::default() {
            self.package.host = other.package.host;
        }
        let dependencies = other.package.gpu_dependencies;
        self.package.gpu_dependencies.extend(dependencies);
        self.files.extend(other.files);
    }

    /// Records which of requirements such as `nvidia-cublas (>=13)` name GPU packages.
    pub(super) fn require<'a>(&mut self, requirements: impl Iterator<Item = &'a str>) {
        for requirement in requirements {
            let name = required_name(requirement);
            if catalog::is_gpu_package(name) && !is_optional(requirement) {
                self.package.gpu_dependencies.push(name.into());
            }
        }
    }
}

fn required_name(requirement: &str) -> &str {
    let requirement = requirement.trim();
    let ends_name = |c: char| !c.is_alphanumeric() && !"-_.+".contains(c);
    &requirement[..requirement.find(ends_name).unwrap_or(requirement.len())]
}

/// As in `cupy; extra == 'all'`, which is installed only on request.
fn is_optional(requirement: &str) -> bool {
    requirement.replace(' ', "").contains("extra==")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpu_dependencies(requirements: &[&str]) -> Vec<String> {
        let mut description = Description::default();
        description.require(requirements.iter().copied());
        description.package.gpu_dependencies
    }

    #[test]
    fn a_dependency_is_named_without_its_version() {
        let found = gpu_dependencies(&["nvidia-cublas (>=13)", " torch>=2.4", "numpy"]);
        assert_eq!(found, ["nvidia-cublas", "torch"]);
    }

    #[test]
    fn an_extra_is_no_dependency() {
        assert!(gpu_dependencies(&["cupy; extra == 'all'"]).is_empty());
    }

    #[test]
    fn the_metadatas_spelling_of_a_name_beats_the_folders_in_either_order() {
        let from_metadata = || Description::named("flash-attn", "2.0");
        let from_folder = || Description {
            files: vec!["k.so".into()],
            ..Description::named("flash_attn", "2.0")
        };
        for [mut first, second] in [
            [from_metadata(), from_folder()],
            [from_folder(), from_metadata()],
        ] {
            first.merge(second);
            assert_eq!(first.package.name, "flash-attn");
            assert_eq!(first.files, ["k.so"]);
        }
    }
}
