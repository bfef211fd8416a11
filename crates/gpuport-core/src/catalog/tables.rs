//! The catalog's tables, as rows that have not been interpreted yet.

use super::table::{DataFile, Row, data_file};
use crate::error::Error;

/// When the catalog was last compared with its sources.
pub const DATE: &str = "2026-12";

#[derive(Clone, Debug)]
pub(super) struct Table {
    #[cfg_attr(not(feature = "catalog-files"), expect(dead_code))]
    pub(super) file: DataFile,
    pub(super) rows: Vec<Row>,
}

impl Table {
    fn read(file: DataFile) -> Result<Self, Error> {
        Ok(Self {
            file,
            rows: file.rows()?,
        })
    }

    pub(super) fn parse<T>(
        &self,
        from_row: impl Fn(&Row) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.rows.iter().map(from_row).collect()
    }
}

/// Each table's data file says what its columns mean.
#[derive(Clone, Debug)]
pub(super) struct Tables {
    pub(super) date: &'static str,
    pub(super) sources: Table,
    pub(super) cuda_releases: Table,
    pub(super) nvidia_gpus: Table,
    pub(super) cubin_exceptions: Table,
    pub(super) shared_memory: Table,
    pub(super) ptx_targets: Table,
    pub(super) amd_gpus: Table,
    pub(super) products: Table,
    pub(super) driver_floors: Table,
    pub(super) selective_libraries: Table,
    pub(super) unused_files: Table,
    pub(super) optional_packages: Table,
    pub(super) package_gpus: Table,
    pub(super) library_names: Table,
}

impl Tables {
    pub(super) fn builtin() -> Result<Self, Error> {
        Ok(Self {
            date: DATE,
            sources: Table::read(data_file!("sources.tsv"))?,
            cuda_releases: Table::read(data_file!("cuda-releases.tsv"))?,
            nvidia_gpus: Table::read(data_file!("nvidia-gpus.tsv"))?,
            cubin_exceptions: Table::read(data_file!("cubin-exceptions.tsv"))?,
            shared_memory: Table::read(data_file!("shared-memory.tsv"))?,
            ptx_targets: Table::read(data_file!("ptx-targets.tsv"))?,
            amd_gpus: Table::read(data_file!("amd-gpus.tsv"))?,
            products: Table::read(data_file!("products.tsv"))?,
            driver_floors: Table::read(data_file!("driver-floors.tsv"))?,
            selective_libraries: Table::read(data_file!("selective-libraries.tsv"))?,
            unused_files: Table::read(data_file!("unused-files.tsv"))?,
            optional_packages: Table::read(data_file!("optional-packages.tsv"))?,
            package_gpus: Table::read(data_file!("package-gpus.tsv"))?,
            library_names: Table::read(data_file!("library-names.tsv"))?,
        })
    }
}
