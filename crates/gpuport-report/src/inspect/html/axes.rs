//! Which drivers and GPUs the matrix shows.

use crate::inspect::rows::has_products;
use gpuport::{Api, Catalog, Driver, Gpu, Support};
use std::collections::BTreeSet;

/// As many as fit across the page. The oldest are left out.
const MOST_COLUMNS: usize = 21;

/// The columns, oldest first.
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
    let too_old = drivers.len().saturating_sub(MOST_COLUMNS);
    drivers.into_iter().skip(too_old).collect()
}

/// The rows: GPUs that were sold, and that were not dropped before the oldest column.
pub(super) fn gpus(api: Api, support: &[Support], oldest: Driver) -> Vec<Gpu> {
    let is_shown = |gpu: &Gpu| {
        let was_dropped = gpu
            .last_driver()
            .is_some_and(|last| !last.is_at_least(oldest));
        gpu.api() == api && has_products(*gpu) && !was_dropped
    };
    let all = support.iter().map(|each| each.gpu);
    all.filter(is_shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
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
        let support = corpus(&["offload/hip.bundle"]).statement().support();
        let columns = drivers(Catalog::builtin(), Api::Rocm, &support);
        let mi355x: Gpu = "gfx950".parse().unwrap();
        assert!(columns.contains(&mi355x.first_driver().unwrap()));
    }

    #[test]
    fn a_gpu_has_a_row_until_it_is_dropped() {
        let support = library(vec![vec![cubin("sm_90")]]).statement().support();
        let kepler: Gpu = "sm_35".parse().unwrap();
        assert!(gpus(Api::Cuda, &support, driver("470")).contains(&kepler));
        assert!(!gpus(Api::Cuda, &support, driver("510")).contains(&kepler));
    }
}
