//! Which drivers and GPUs the matrix shows.

use crate::inspect::rows::has_products;
use crate::inspect::support::{Support, runs};
use gpuport::{Api, Catalog, Driver, Gpu};
use std::collections::BTreeSet;

/// As many as fit across the page if no two agree. The oldest are left out.
const MOST_DRIVERS: usize = 21;
/// Far more than any vendor has, so that not even a catalog file makes the page grow.
const MOST_GPUS: usize = 64;

/// The drivers to ask about, oldest first.
///
/// For NVIDIA they are the branches that came with a CUDA release. For AMD they are the ROCm
/// releases that added a GPU, or that the input first loads on.
pub(super) fn drivers(catalog: &'static Catalog, api: Api, support: &[Support]) -> Vec<Driver> {
    let mut drivers: BTreeSet<Driver> = BTreeSet::new();
    if api == Api::Cuda {
        let releases = catalog.cuda_releases().iter();
        drivers.extend(releases.map(|release| release.linux_driver().whole_branch()));
    } else {
        for each in support.iter().filter(|each| each.gpu.api() == api) {
            drivers.extend(each.gpu.first_driver());
            drivers.extend(each.min_driver);
        }
    }
    let too_old = drivers.len().saturating_sub(MOST_DRIVERS);
    drivers.into_iter().skip(too_old).collect()
}

/// The rows: GPUs that were sold or that it runs on, and that the oldest driver has not dropped.
pub(super) fn gpus(api: Api, support: &[Support], oldest: Driver) -> Vec<&Support> {
    let is_shown = |each: &&Support| {
        let gpu = each.gpu;
        let is_known = has_products(gpu) || (api == Api::Rocm && runs(each.status));
        gpu.api() == api && is_known && !gpu.is_dropped_by(oldest)
    };
    let mut shown: Vec<_> = support.iter().filter(is_shown).take(MOST_GPUS).collect();
    shown.sort_by_key(|each| each.gpu.is_tegra());
    shown
}

/// Whether the driver is from the GPU's time.
pub(super) fn supports(driver: Driver, gpu: Gpu) -> bool {
    let is_new_enough = gpu
        .first_driver()
        .is_none_or(|first| driver.is_at_least(first));
    is_new_enough && !gpu.is_dropped_by(driver)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inspect::testing::analyse;
    use crate::testing::{corpus, cubin, library};

    fn driver(name: &str) -> Driver {
        name.parse().unwrap()
    }

    #[test]
    fn nvidia_columns_are_whole_branches() {
        let columns = drivers(Catalog::builtin(), Api::Cuda, &[]);
        assert!(columns.contains(&driver("535")));
        assert!(!columns.contains(&driver("580.65.06")));
    }

    #[test]
    fn amd_columns_have_the_release_that_added_a_gpu() {
        let support = analyse(&corpus(&["offload/hip.bundle"])).support;
        let columns = drivers(Catalog::builtin(), Api::Rocm, &support);
        let mi355x: Gpu = "gfx950".parse().unwrap();
        assert!(columns.contains(&mi355x.first_driver().unwrap()));
    }

    #[test]
    fn a_gpu_has_a_row_until_it_is_dropped() {
        let support = analyse(&library(vec![vec![cubin("sm_90")]])).support;
        let has_kepler = |oldest| {
            let rows = gpus(Api::Cuda, &support, driver(oldest));
            rows.iter().any(|row| row.gpu.to_string() == "sm_35")
        };
        assert!(has_kepler("470"));
        assert!(!has_kepler("510"));
    }
}
