//! JetPack releases, with which Jetson's drivers come.
//!
//! Their numbers are not the desktop's: `nvidia-smi` prints 540.4.0 for a driver of CUDA 12.6. So
//! each is judged as the desktop branch of its CUDA version.

use super::cells;
use super::facts::Catalog;
use super::lazy::parse_rows;
use super::table::data_file;
use crate::error::{Error, ErrorKind};
use crate::model::cuda_target::Sm;
use crate::model::driver::Driver;
use crate::model::version::{CudaVersion, JetPackVersion};
use std::sync::LazyLock;

#[derive(Debug)]
struct JetPack {
    version: JetPackVersion,
    /// The first release of Jetson Linux that is of this JetPack.
    l4t: JetPackVersion,
    toolkit: CudaVersion,
    reported_driver: Option<Driver>,
    chips: Vec<Sm>,
}

/// Oldest first.
static JETPACKS: LazyLock<Vec<JetPack>> = LazyLock::new(|| {
    parse_rows(data_file!("jetpack.tsv"), |row| {
        let chips = |text| cells::list(text).map(cells::sm).collect();
        Ok(JetPack {
            version: row.required("jetpack")?,
            l4t: row.required("l4t")?,
            toolkit: row.required("toolkit")?,
            reported_driver: row.optional_with("reported-driver", cells::nvidia_driver)?,
            chips: row.required_with("chips", chips)?,
        })
    })
});

impl JetPack {
    fn driver(&self, catalog: &Catalog) -> Option<Driver> {
        let branch = catalog.releases.branch_of(self.toolkit)?;
        Some(branch.as_jetpack(self.version))
    }
}

impl Catalog {
    /// Reads the `6.2` of `jetpack6.2`. A major version alone means its newest release.
    pub(super) fn jetpack(&self, text: &str) -> Result<Driver, Error> {
        let version: JetPackVersion = text.parse()?;
        let is_meant = |each: &&JetPack| {
            each.version == version
                || (!text.contains('.') && each.version.major() == version.major())
        };
        let found = JETPACKS.iter().rfind(is_meant);
        self.driver_of(found, format_args!("JetPack {text}"))
    }

    /// Reads the `36.4.3` of `l4t36.4.3`, a release of Jetson Linux.
    pub(super) fn jetpack_of_l4t(&self, text: &str) -> Result<Driver, Error> {
        let l4t: JetPackVersion = text.parse()?;
        let is_meant = |each: &&JetPack| each.l4t.major() == l4t.major() && each.l4t <= l4t;
        let found = JETPACKS.iter().rfind(is_meant);
        self.driver_of(found, format_args!("Jetson Linux {text}"))
    }

    fn driver_of(
        &self,
        found: Option<&JetPack>,
        name: std::fmt::Arguments,
    ) -> Result<Driver, Error> {
        found.and_then(|found| found.driver(self)).ok_or_else(|| {
            let message =
                format!("the catalog has no {name}; name its CUDA version, as in cuda12.6");
            Error::new(ErrorKind::InvalidValue, message)
        })
    }

    /// The releases that support this GPU, oldest first.
    pub(crate) fn jetpacks_for(&self, gpu: Sm) -> impl Iterator<Item = Driver> {
        let supporting = JETPACKS
            .iter()
            .filter(move |each| each.chips.contains(&gpu));
        supporting.filter_map(|each| each.driver(self))
    }

    /// Whether the newest release still supports this GPU.
    pub(crate) fn is_in_newest_jetpack(&self, gpu: Sm) -> bool {
        JETPACKS
            .last()
            .is_some_and(|last| last.chips.contains(&gpu))
    }

    /// The release whose `nvidia-smi` prints this driver on this GPU.
    pub(crate) fn jetpack_reported_as(&self, driver: Driver, gpu: Sm) -> Option<Driver> {
        // In a branch that desktops have too, only the very number shows that it is Jetson's.
        let is_jetsons_branch =
            self.releases.branch_containing(driver) != Some(driver.whole_branch());
        let is_reported = |first: Driver| {
            let is_same_branch = first.whole_branch() == driver.whole_branch();
            first == driver || (is_jetsons_branch && is_same_branch && driver.is_at_least(first))
        };
        let supporting = JETPACKS.iter().filter(|each| each.chips.contains(&gpu));
        let mut reporting = supporting.filter(|each| each.reported_driver.is_some_and(is_reported));
        reporting.next_back()?.driver(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> String {
        Catalog::builtin().driver(text).unwrap().id()
    }

    #[test]
    fn every_release_has_a_desktop_branch() {
        for jetpack in JETPACKS.iter() {
            assert!(jetpack.driver(Catalog::builtin()).is_some(), "{jetpack:?}");
        }
    }

    #[test]
    fn a_release_is_named_by_jetpack_or_by_jetson_linux() {
        assert_eq!(id("JetPack 6.2.1"), "jetpack6.2");
        assert_eq!(id("jetpack5"), "jetpack5.1");
        assert_eq!(id("l4t35.4.1"), "jetpack5.1");
        assert_eq!(id("L4T R36.3"), "jetpack6.0");
    }

    #[test]
    fn a_release_that_the_catalog_lacks_is_an_error() {
        for text in ["jetpack9.0", "jetpack6.9", "l4t37.1", "jetpack"] {
            assert!(Catalog::builtin().driver(text).is_err(), "{text}");
        }
    }
}
