//! The catalog's tables, as rows that have not been interpreted yet.

use super::table::{DataFile, Row, data_file};
use crate::error::Error;
use std::borrow::Cow;

/// When the catalog was last compared with its sources.
pub const DATE: &str = "2026-12";

/// A built-in data file, with any changes that a user's catalog file has made to it.
#[derive(Clone, Debug)]
pub(super) struct Table {
    pub(super) file: DataFile,
    changed: Option<Vec<Row>>,
}

impl Table {
    fn of(file: DataFile) -> Self {
        let changed = None;
        Self { file, changed }
    }

    pub(super) fn rows(&self) -> Result<Cow<'_, [Row]>, Error> {
        Ok(match &self.changed {
            Some(rows) => Cow::Borrowed(rows),
            None => Cow::Owned(self.file.rows()?),
        })
    }

    #[cfg(feature = "catalog-files")]
    pub(super) fn rows_mut(&mut self) -> Result<&mut Vec<Row>, Error> {
        let rows = match self.changed.take() {
            Some(rows) => rows,
            None => self.file.rows()?,
        };
        Ok(self.changed.insert(rows))
    }

    pub(super) fn parse<T>(
        &self,
        from_row: impl Fn(&Row) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        match &self.changed {
            Some(rows) => rows.iter().map(from_row).collect(),
            None => self.file.each_row().map(|row| from_row(&row?)).collect(),
        }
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
    pub(super) fn builtin() -> Self {
        Self {
            date: DATE,
            sources: Table::of(data_file!("sources.tsv")),
            cuda_releases: Table::of(data_file!("cuda-releases.tsv")),
            nvidia_gpus: Table::of(data_file!("nvidia-gpus.tsv")),
            cubin_exceptions: Table::of(data_file!("cubin-exceptions.tsv")),
            shared_memory: Table::of(data_file!("shared-memory.tsv")),
            ptx_targets: Table::of(data_file!("ptx-targets.tsv")),
            amd_gpus: Table::of(data_file!("amd-gpus.tsv")),
            products: Table::of(data_file!("products.tsv")),
            driver_floors: Table::of(data_file!("driver-floors.tsv")),
            selective_libraries: Table::of(data_file!("selective-libraries.tsv")),
            unused_files: Table::of(data_file!("unused-files.tsv")),
            optional_packages: Table::of(data_file!("optional-packages.tsv")),
            package_gpus: Table::of(data_file!("package-gpus.tsv")),
            library_names: Table::of(data_file!("library-names.tsv")),
        }
    }
}
