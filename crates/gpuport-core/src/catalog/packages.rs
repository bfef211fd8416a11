//! Facts about well-known packages and files. They are consulted after a package's structure.

use super::cells;
use super::source::{Source, Sources};
use super::table::Row;
use super::tables::Tables;
use crate::error::Error;
use crate::member_path;
use crate::model::cuda_target::Sm;
use crate::model::package::{Package, normalized_name};
use crate::model::version::number;
use wildmatch::WildMatch;

#[derive(Debug)]
pub(crate) struct KnownPackages {
    unused_files: Vec<UnusedFiles>,
    optional: Vec<OptionalPackage>,
    oldest_gpus: Vec<OldestGpu>,
    library_names: Vec<LibraryName>,
}

#[derive(Debug)]
struct UnusedFiles {
    glob: WildMatch,
    is_folder: bool,
    what: &'static str,
}

impl UnusedFiles {
    fn from_row(row: &Row) -> Result<Self, Error> {
        let glob = row.text("glob")?;
        Ok(Self {
            glob: WildMatch::new(glob.trim_end_matches('/')),
            is_folder: glob.ends_with('/'),
            what: row.text("what")?,
        })
    }

    fn matches(&self, path: &str) -> bool {
        if !self.is_folder {
            return self.glob.matches(member_path::file_name(path));
        }
        let mut folders = path.rsplit(['/', '\\']).skip(1);
        folders.any(|folder| self.glob.matches(folder))
    }
}

#[derive(Debug)]
struct OptionalPackage {
    package: WildMatch,
    /// Separated by commas.
    callers: &'static str,
}

impl OptionalPackage {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            package: package_glob(row)?,
            callers: row.text("callers")?,
        })
    }
}

/// The oldest GPU that a vendor supports in a library.
#[derive(Debug)]
pub(crate) struct OldestGpu {
    package: WildMatch,
    from_version: Vec<u16>,
    pub(crate) sm: Sm,
    pub(crate) source: Source,
}

impl OldestGpu {
    fn from_row(row: &Row, sources: &Sources) -> Result<Self, Error> {
        Ok(Self {
            package: package_glob(row)?,
            from_version: leading_numbers(row.optional_text("from-version").unwrap_or_default()),
            sm: row.required_with("oldest-gpu", cells::sm)?,
            source: sources.of(row)?,
        })
    }
}

#[derive(Debug)]
struct LibraryName {
    glob: WildMatch,
    name: &'static str,
}

impl LibraryName {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            glob: WildMatch::new(row.text("glob")?),
            name: row.text("name")?,
        })
    }
}

fn package_glob(row: &Row) -> Result<WildMatch, Error> {
    Ok(WildMatch::new(&normalized_name(row.text("package")?)))
}

/// The numbers that a version starts with: 9, 11 and 0 of `9.11.0.post1`.
fn leading_numbers(version: &str) -> Vec<u16> {
    version.split('.').map_while(number).collect()
}

impl KnownPackages {
    pub(super) fn from_tables(tables: &Tables, sources: &Sources) -> Result<Self, Error> {
        Ok(Self {
            unused_files: tables.unused_files.parse(UnusedFiles::from_row)?,
            optional: tables.optional_packages.parse(OptionalPackage::from_row)?,
            oldest_gpus: tables
                .package_gpus
                .parse(|row| OldestGpu::from_row(row, sources))?,
            library_names: tables.library_names.parse(LibraryName::from_row)?,
        })
    }

    /// What the file is, such as `test data`, if no program gives it to the driver.
    pub(crate) fn unused_file(&self, path: &str) -> Option<&'static str> {
        let entry = self.unused_files.iter().find(|entry| entry.matches(path))?;
        Some(entry.what)
    }

    /// The packages that test the GPU before they use this one, by normalized name.
    pub(crate) fn careful_callers(&self, package: &Package) -> Vec<String> {
        let name = normalized_name(&package.name);
        let entries = self
            .optional
            .iter()
            .filter(|entry| entry.package.matches(&name));
        entries
            .flat_map(|entry| cells::list(entry.callers))
            .map(normalized_name)
            .collect()
    }

    pub(crate) fn oldest_gpu(&self, package: &Package) -> Option<&OldestGpu> {
        let name = normalized_name(&package.name);
        let version = leading_numbers(&package.version);
        self.oldest_gpus
            .iter()
            .filter(|entry| entry.package.matches(&name) && version >= entry.from_version)
            .max_by_key(|entry| entry.sm)
    }

    pub(crate) fn library_name(&self, path: &str) -> Option<&'static str> {
        let file_name = member_path::file_name(path);
        let entry = self
            .library_names
            .iter()
            .find(|entry| entry.glob.matches(file_name))?;
        Some(entry.name)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Catalog, Package};

    #[test]
    fn a_folder_of_tests_is_known_by_its_whole_name() {
        let known = &Catalog::builtin().packages;
        assert_eq!(
            known.unused_file("joblib/test/data/a.lzma"),
            Some("test data")
        );
        assert_eq!(known.unused_file("joblib/latest/a.so"), None);
        assert_eq!(known.unused_file("bin/test"), None);
    }

    #[test]
    fn versions_compare_by_number() {
        let oldest = |version: &str| {
            let package = Package {
                name: "nvidia_cudnn_cu12".into(),
                version: version.into(),
                ..Package::default()
            };
            Catalog::builtin()
                .packages
                .oldest_gpu(&package)
                .map(|entry| entry.sm.number())
        };
        assert_eq!(oldest("9.2.1.18"), None);
        assert_eq!(oldest("9.11.0.98"), Some(75));
    }
}
