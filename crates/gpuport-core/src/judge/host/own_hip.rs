//! The HIP runtimes that an input brings, as PyTorch's wheels for ROCm do.
//!
//! Such a runtime loads the input's code in place of the ROCm that is installed.

use super::providers::Provider;
use crate::catalog::facts::Catalog;
use crate::catalog::hip;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::host::Runtime;
use crate::model::statement::Statement;
use std::collections::BTreeSet;

/// The major version of each; `None` where its name has none.
#[derive(Clone, Debug, Default)]
pub(in crate::judge) struct OwnHip(BTreeSet<Option<u16>>);

impl OwnHip {
    pub(super) fn of(statement: &Statement) -> Self {
        let libraries = statement.all_files().filter_map(Provider::of);
        let runtimes = libraries.filter(|library| library.name.stem == "amdhip");
        let runtimes = runtimes.map(|runtime| runtime.name.version.first().copied());
        Self(runtimes.collect())
    }

    /// The release to judge the file's code by, if one of these runtimes would load it. Only the
    /// major version is known, so it is the last release that has that.
    pub(in crate::judge) fn release_for(&self, file: &File, catalog: &Catalog) -> Option<Driver> {
        let linked = file.runtimes().iter().find_map(|runtime| match runtime {
            Runtime::Hip(major) => Some(*major),
            _ => None,
        });
        let major = match linked {
            Some(_) => *self.0.get(&linked)?,
            None => *self.0.last()?,
        };
        let last = major
            .and_then(hip::runtime)
            .and_then(|runtime| runtime.last_rocm);
        Some(last.map_or(catalog.floors.newest_rocm, Driver::from))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    fn outcome(linked: u16, brought: &str, machine: &str) -> Outcome {
        let code = library("libk.so", [bundle([code_object("gfx90a", 6)])])
            .with_host(Host::default(), vec![Runtime::Hip(linked)]);
        let linkage = Linkage::default().with_library(brought, None);
        let runtime = library(brought, []).with_linkage(linkage);

        let input = statement([code]).with_host_files(vec![runtime]);
        input.check(&environment(machine)).outcome()
    }

    #[test]
    fn the_installed_release_does_not_matter_beside_the_inputs_own_runtime() {
        assert_eq!(
            outcome(7, "libamdhip64.so.7", "gfx90a@rocm5.7"),
            Outcome::Loads
        );
        assert_eq!(
            outcome(6, "amdhip64_6.dll", "gfx90a@rocm7.0"),
            Outcome::Loads
        );
    }

    #[test]
    fn the_inputs_own_runtime_may_be_too_old_for_its_code() {
        assert_eq!(
            outcome(5, "libamdhip64.so.5", "gfx90a@rocm7.0"),
            Outcome::Fails
        );
    }

    #[test]
    fn a_runtime_of_another_major_version_is_of_no_use() {
        assert_eq!(
            outcome(7, "libamdhip64.so.6", "gfx90a@rocm6.4"),
            Outcome::Fails
        );
    }
}
