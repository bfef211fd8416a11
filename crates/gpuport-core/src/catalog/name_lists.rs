//! Lists of names that are consulted while an input is read, before any GPU is known.

use super::lazy::VALIDATED;
use super::table::{DataFile, data_file};
use crate::model::package::normalized_name;
use std::sync::LazyLock;
use wildmatch::WildMatch;

const DRIVER_FUNCTIONS: DataFile = data_file!("driver-functions.tsv");
const GPU_PACKAGES: DataFile = data_file!("gpu-packages.tsv");

fn column(file: DataFile, name: &str) -> Vec<&'static str> {
    let rows = file.rows().expect(VALIDATED);
    rows.iter()
        .filter_map(|row| row.optional_text(name))
        .collect()
}

/// Whether the CUDA driver is known to supply this device function to the code that it loads.
pub fn is_driver_function(name: &[u8]) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| column(DRIVER_FUNCTIONS, "name"));

    NAMES.iter().any(|known| known.as_bytes() == name)
}

/// Whether a package of this name is known to hold GPU code.
pub fn is_gpu_package(name: &str) -> bool {
    static GLOBS: LazyLock<Vec<WildMatch>> = LazyLock::new(|| {
        column(GPU_PACKAGES, "glob")
            .into_iter()
            .map(WildMatch::new)
            .collect()
    });

    let name = normalized_name(name);
    GLOBS.iter().any(|glob| glob.matches(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpu_packages_are_known_in_any_spelling() {
        for name in [
            "torch",
            "nvidia_cublas_cu12",
            "CuPy-CUDA12x",
            "librocrand1",
            "jax-cuda12-pjrt",
        ] {
            assert!(is_gpu_package(name), "{name}");
        }
    }

    #[test]
    fn a_name_that_only_starts_alike_is_no_gpu_package() {
        for name in [
            "hiplot",
            "librocksdb",
            "libnvme",
            "torchmetrics",
            "pytorch-lightning",
            "tritonclient",
        ] {
            assert!(!is_gpu_package(name), "{name}");
        }
    }

    #[test]
    fn the_driver_supplies_printf_but_not_the_c_library() {
        assert!(is_driver_function(b"vprintf"));
        assert!(!is_driver_function(b"strlen"));
    }
}
