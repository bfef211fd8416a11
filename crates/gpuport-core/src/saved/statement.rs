//! The whole of a saved statement.

use super::file::SavedFile;
use super::package::SavedPackage;
use super::values::convert;
use super::version::{FormatName, FormatVersion};
use crate::error::Error;
use crate::model::exclusions::Exclusions;
use crate::model::file::File;
use crate::model::input_size::InputSize;
use crate::model::package::Package;
use crate::model::provenance::Provenance;
use crate::model::statement::Statement;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedStatement {
    // With `$` they stay in front when a tool sorts the keys.
    #[serde(rename = "$format")]
    format: FormatName,
    #[serde(rename = "$version")]
    version: FormatVersion,

    read_by: Vec<SavedProvenance>,
    input_sizes: Vec<SavedInputSize>,
    exclusions: SavedExclusions,
    library_folders: Vec<String>,
    packages: Vec<SavedPackage>,
    files: Vec<SavedFile>,
    host_files: Vec<SavedFile>,
}

impl SavedStatement {
    pub(super) fn of(statement: &Statement) -> Self {
        let mut packages: IndexSet<&Package> = statement.packages().collect();
        packages.extend(statement.all_files().filter_map(File::package));
        let save = |file| SavedFile::of(file, &packages);

        Self {
            format: FormatName::Statement,
            version: FormatVersion,
            read_by: convert(statement.provenance()),
            input_sizes: convert(statement.input_sizes()),
            exclusions: statement.exclusions().into(),
            library_folders: statement.library_folders().to_vec(),
            files: statement.files().iter().map(save).collect(),
            host_files: statement.host_files().iter().map(save).collect(),
            packages: convert(packages),
        }
    }

    pub(super) fn restore(self) -> Result<Statement, Error> {
        let packages = self.packages.into_iter().map(Package::from);
        let packages: Vec<Arc<Package>> = packages.map(Arc::new).collect();
        let files = restore_files(self.files, &packages)?;
        let host_files = restore_files(self.host_files, &packages)?;

        let mut statement = Statement::new(files, packages)
            .with_host_files(host_files)
            .with_library_folders(self.library_folders)
            .with_exclusions(self.exclusions.into())
            .with_provenance(convert(self.read_by));
        for size in self.input_sizes {
            statement = statement.with_input_size(InputSize::new(size.path, size.bytes));
        }
        Ok(statement)
    }
}

fn restore_files(files: Vec<SavedFile>, packages: &[Arc<Package>]) -> Result<Vec<File>, Error> {
    let files = files.into_iter();
    files.map(|file| file.restore(packages)).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedProvenance {
    input: String,
    gpuport: String,
    ptx_table: Option<String>,
    kernels: bool,
}

impl From<&Provenance> for SavedProvenance {
    fn from(provenance: &Provenance) -> Self {
        Self {
            input: provenance.input.clone(),
            gpuport: provenance.release.clone(),
            ptx_table: provenance.ptx_table.clone(),
            kernels: provenance.is_deep,
        }
    }
}

impl From<SavedProvenance> for Provenance {
    fn from(saved: SavedProvenance) -> Self {
        Self {
            input: saved.input,
            release: saved.gpuport,
            ptx_table: saved.ptx_table,
            is_deep: saved.kernels,
            is_outdated: false,
            are_kernels_missed: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedInputSize {
    path: String,
    bytes: u64,
}

impl From<&InputSize> for SavedInputSize {
    fn from(size: &InputSize) -> Self {
        Self {
            path: size.path().into(),
            bytes: size.bytes(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedExclusions {
    skipped_paths: u64,
    matched: Vec<String>,
    unmatched: Vec<String>,
}

impl From<&Exclusions> for SavedExclusions {
    fn from(exclusions: &Exclusions) -> Self {
        Self {
            skipped_paths: exclusions.skipped_paths(),
            matched: convert(exclusions.matched()),
            unmatched: convert(exclusions.unmatched()),
        }
    }
}

impl From<SavedExclusions> for Exclusions {
    fn from(saved: SavedExclusions) -> Self {
        Self::new(saved.skipped_paths, saved.matched, saved.unmatched)
    }
}
