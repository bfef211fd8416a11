//! What must hold of the built-in data files, beyond their being readable.

use super::facts::Catalog;
use super::source::Sources;
use super::table::{DataFile, Row};
use super::tables::Tables;
use crate::model::cuda_target::CudaTarget;
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

/// Every data file that names sources, found on disk so that a new one cannot be forgotten.
fn data_files() -> Vec<DataFile> {
    let mut files = Vec::new();
    let mut folders = vec![PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/data"))];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
                continue;
            }
            files.push(DataFile {
                name: path.display().to_string().leak(),
                text: fs::read_to_string(&path).unwrap().leak(),
            });
        }
    }
    files.retain(|file| file.columns().contains(&"source"));
    files
}

fn assert_unique(rows: &[Row], column: &str) {
    let mut seen = HashSet::new();
    for row in rows {
        let key = row.text(column).unwrap();
        assert!(seen.insert(key), "{key} has two rows");
    }
}

#[test]
fn every_row_names_its_sources() {
    let sources = Sources::from_rows(&Tables::builtin().sources.rows().unwrap()).unwrap();
    let files = data_files();
    assert!(files.len() > 10);

    for file in files {
        for row in file.rows().unwrap() {
            sources.of(&row).unwrap();
            for cell in row
                .cells
                .iter()
                .filter(|cell| cell.column.ends_with("-source"))
            {
                sources.in_column(&row, cell.column).unwrap();
            }
        }
    }
}

#[test]
fn no_key_has_two_rows() {
    let tables = Tables::builtin();
    assert_unique(&tables.sources.rows().unwrap(), "id");
    assert_unique(&tables.cuda_releases.rows().unwrap(), "toolkit");
    assert_unique(&tables.nvidia_gpus.rows().unwrap(), "chip");
    assert_unique(&tables.shared_memory.rows().unwrap(), "chip");
    assert_unique(&tables.amd_gpus.rows().unwrap(), "chip");
    assert_unique(&tables.amd_gpus.rows().unwrap(), "elf-machine");
    assert_unique(&tables.driver_floors.rows().unwrap(), "name");
}

#[test]
fn every_gpu_has_a_driver_that_compiles_its_first_ptx() {
    let catalog = Catalog::builtin();
    for gpu in catalog.nvidia.all() {
        let version = CudaTarget::from(gpu.sm).first_ptx_version().unwrap();
        let driver = catalog.first_driver_for_ptx(version).unwrap();
        assert!(
            gpu.last_driver.is_none_or(|last| last.is_at_least(driver)),
            "{}",
            gpu.sm
        );
    }
}

#[test]
fn a_gpus_toolkits_are_releases() {
    let catalog = Catalog::builtin();
    for gpu in catalog.nvidia.all() {
        for toolkit in [gpu.first_toolkit, gpu.last_toolkit].into_iter().flatten() {
            assert!(
                catalog.releases.branch_of(toolkit).is_some(),
                "{}: {toolkit}",
                gpu.sm
            );
        }
    }
}

#[test]
fn no_product_is_older_than_its_chip() {
    let catalog = Catalog::builtin();
    for chip in catalog.gpus() {
        for name in chip.products() {
            let product = catalog.gpu(name).unwrap();
            assert!(product.first_driver() >= chip.first_driver(), "{name}");
        }
    }
}

#[test]
fn what_loads_of_shared_memory_is_within_the_most() {
    let nvidia = &Catalog::builtin().nvidia;
    for gpu in nvidia.all() {
        let shared = nvidia.shared_memory(gpu.sm);
        assert!(
            shared.most.is_none_or(|most| shared.loads <= most),
            "{}",
            gpu.sm
        );
    }
}
