//! Forward-compatibility drivers: a `libcuda` that an image brings along, to stand in for an older
//! one on the machine.

use super::providers::Provider;
use crate::catalog::gpu::Gpu;
use crate::judge::host_cause::HostCause;
use crate::member_path;
use crate::model::driver::Driver;
use crate::model::file::File;

/// Images list one or two. The bound keeps the work linear.
const MAX_LIBRARY_FOLDERS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct CompatDriver {
    pub(super) version: Driver,
    /// Whether the input's `ld.so.conf` lists its folder, so that it is found before the machine's.
    is_on_search_path: bool,
}

impl CompatDriver {
    /// Such a driver is named like `cuda-12.9/compat/libcuda.so.575.57.08`.
    pub(super) fn of(file: &File, library_folders: &[String]) -> Option<Self> {
        let provider = Provider::of(file).filter(|provider| provider.name.is_driver())?;
        let version = member_path::file_name(file.path()).strip_prefix("libcuda.so.")?;
        let version = Driver::from_version(version).ok()?;

        let folder = &provider.linkage.folder;
        let mut last_two = folder.rsplit('/').take(2);
        if !last_two.any(|name| name.contains("compat")) {
            return None;
        }
        let mut listed = library_folders.iter().take(MAX_LIBRARY_FOLDERS);
        Some(Self {
            version,
            is_on_search_path: listed.any(|listed| may_be_same_folder(listed, folder)),
        })
    }

    /// Why it fails, or may, on a machine that has this GPU and driver.
    pub(super) fn trouble(self, gpu: Gpu, driver: Driver) -> Option<HostCause> {
        let compat = self.version;
        if !driver.is_at_least(compat) {
            return is_geforce(gpu).then_some(HostCause::CompatOnGeForce {
                compat,
                gpu,
                is_on_search_path: self.is_on_search_path,
            });
        }
        // A whole branch may mean this very release.
        let is_later = !compat.is_at_least(driver.oldest());
        (is_later && self.is_on_search_path)
            .then_some(HostCause::CompatOlderThanDriver { compat, driver })
    }
}

/// Whether the folder that `ld.so.conf` lists is the one that was found at `found`. It often goes
/// through a link that drops a version: `/usr/local/cuda/compat` for `usr/local/cuda-12.9/compat`.
fn may_be_same_folder(listed: &str, found: &str) -> bool {
    let mut found = found.rsplit('/');
    let mut listed = listed.rsplit('/').filter(|name| !name.is_empty());
    listed.all(|name| {
        let rest = found.next().and_then(|own| own.strip_prefix(name));
        rest.is_some_and(|rest| rest.is_empty() || is_version_suffix(rest))
    })
}

/// NVIDIA's own images list `compat/lib`, and link that to `compat/lib.real` only where it works.
fn is_version_suffix(text: &str) -> bool {
    let version = text.strip_prefix(['-', '.']);
    version.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

/// With two toolkits, `/usr/local/cuda` could be either. Their packages link it to the newer.
pub(super) fn select_newest<'c>(drivers: impl Iterator<Item = &'c mut CompatDriver>) {
    let mut listed: Vec<_> = drivers.filter(|each| each.is_on_search_path).collect();
    let newest = listed.iter().map(|each| each.version).max();
    for driver in &mut listed {
        driver.is_on_search_path = Some(driver.version) == newest;
    }
}

/// Workstation cards are named `RTX A4000`, `RTX 6000 Ada`, `RTX PRO 6000` or `Quadro RTX 4000`.
fn is_geforce(gpu: Gpu) -> bool {
    let name = gpu.product().unwrap_or_default();
    match name.strip_prefix("RTX ") {
        Some(rest) => rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains("Ada"),
        None => ["GeForce", "GT", "MX", "TITAN"]
            .iter()
            .any(|start| name.starts_with(start)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_folder_may_lack_the_version_of_the_real_one() {
        let found = "image.tar!/usr/local/cuda-12.9/compat";
        assert!(may_be_same_folder("/usr/local/cuda/compat/", found));
        assert!(may_be_same_folder("/usr/local/cuda-12/compat", found));
        assert!(!may_be_same_folder("/usr/local/cuda-13.0/compat", found));
        assert!(!may_be_same_folder("/opt/cuda/compat", found));
        assert!(!may_be_same_folder("/compat/lib", "compat/lib.real"));
    }

    #[test]
    fn of_two_that_may_be_listed_the_newer_is() {
        let mut drivers = ["550.54.15", "580.65.06"].map(|version| CompatDriver {
            version: version.parse().unwrap(),
            is_on_search_path: true,
        });
        select_newest(drivers.iter_mut());
        assert_eq!(drivers.map(|each| each.is_on_search_path), [false, true]);
    }

    #[test]
    fn workstation_and_data_center_cards_are_no_geforce() {
        let is_geforce = |name: &str| is_geforce(name.parse().unwrap());
        assert!(is_geforce("NVIDIA GeForce RTX 4090"));
        assert!(is_geforce("GTX 1080"));
        for name in ["RTX 6000 Ada", "RTX A4000", "A100", "sm_89"] {
            assert!(!is_geforce(name), "{name}");
        }
    }
}
