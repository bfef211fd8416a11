//! The catalog as a value.

use super::amd::AmdProcessors;
use super::floors::{Floor, Floors};
use super::lazy::VALIDATED;
use super::nvidia::NvidiaGpus;
use super::packages::KnownPackages;
use super::products::{Chip, Product, ProductLine};
use super::releases::{CudaRelease, Releases};
use super::source::Sources;
use super::table::Row;
use super::tables::Tables;
use crate::error::{Error, ErrorKind};
use crate::model::driver::{Driver, after_prefix};
use crate::model::version::{CudaVersion, PtxVersion, Toolkit};
use std::fmt;
use std::sync::{LazyLock, OnceLock};
use wildmatch::WildMatch;

/// All that gpuport knows of NVIDIA's and AMD's GPUs and drivers.
///
/// A [`Gpu`](crate::Gpu) remembers the catalog that it was found in, and is judged by it.
///
/// ```
/// use gpuport_core::Catalog;
///
/// let gpu = Catalog::builtin().gpu("RTX 4090")?;
/// assert_eq!(gpu.generation(), Some("Ada"));
/// # Ok::<(), gpuport_core::Error>(())
/// ```
pub struct Catalog {
    date: &'static str,
    pub(crate) releases: Releases,
    pub(crate) nvidia: NvidiaGpus,
    amd: OnceLock<AmdProcessors>,
    pub(crate) floors: Floors,
    pub(crate) selective_libraries: Vec<WildMatch>,
    pub(crate) packages: KnownPackages,
    product_lines: Vec<ProductLine>,
    pub(super) sources: Sources,
}

impl Catalog {
    /// The catalog that this release of gpuport came with.
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalog> =
            LazyLock::new(|| Catalog::without_amd(&Tables::builtin()).expect(VALIDATED));
        &BUILTIN
    }

    /// Parses every table, and checks them against each other.
    #[cfg(any(test, feature = "catalog-files"))]
    pub(super) fn from_tables(tables: &Tables) -> Result<Self, Error> {
        let mut catalog = Self::without_amd(tables)?;
        catalog.amd = AmdProcessors::from_table(&tables.amd_gpus, &catalog.sources)?.into();

        for (line, row) in catalog.product_lines.iter().zip(&*tables.products.rows()?) {
            line.validate(row)?;
            if catalog.generation_of(line.chip).is_none() {
                let message = "the catalog has no GPU with this product's chip";
                return Err(row.place.error(message));
            }
        }
        Ok(catalog)
    }

    fn without_amd(tables: &Tables) -> Result<Self, Error> {
        let sources = Sources::from_rows(&tables.sources.rows()?)?;
        let glob = |row: &Row| row.text("glob").map(WildMatch::new);
        let product_line = |row: &Row| ProductLine::from_row(row, &sources);
        Ok(Self {
            date: tables.date,
            releases: Releases::from_table(&tables.cuda_releases, &sources)?,
            nvidia: NvidiaGpus::from_tables(tables, &sources)?,
            amd: OnceLock::new(),
            floors: Floors::from_rows(&tables.driver_floors.rows()?, &sources)?,
            selective_libraries: tables.selective_libraries.parse(glob)?,
            packages: KnownPackages::from_tables(tables, &sources)?,
            product_lines: tables.products.parse(product_line)?,
            sources,
        })
    }

    /// The built-in table is the largest, and is parsed only once it is needed.
    pub(crate) fn amd(&self) -> &AmdProcessors {
        self.amd.get_or_init(|| {
            let table = Tables::builtin().amd_gpus;
            AmdProcessors::from_table(&table, &self.sources).expect(VALIDATED)
        })
    }

    /// When it was last compared with its sources, as year and month.
    pub fn date(&self) -> &'static str {
        self.date
    }

    /// Every CUDA release, oldest first.
    pub fn cuda_releases(&self) -> &[CudaRelease] {
        self.releases.all()
    }

    /// The oldest Linux driver that compiles PTX of this version; `None` if no known release has
    /// the version.
    pub fn first_driver_for_ptx(&self, version: PtxVersion) -> Option<Driver> {
        self.releases.ptx_floor(version).map(|floor| floor.linux)
    }

    /// Reads `580.95.05`, `580`, `r580`, `rocm6.3`, or `cuda12.4` for the branch that came with
    /// that toolkit. A Jetson's driver may be named `jetpack6.2` or `l4t36.4`, and a Windows driver
    /// `wsl560.94`, `windows560.94` or `32.0.15.6094`.
    pub fn driver(&self, text: &str) -> Result<Driver, Error> {
        let lower = text.trim().to_ascii_lowercase();
        if let Some(release) = after_prefix(&lower, "jetpack") {
            return self.jetpack(release);
        }
        if let Some(release) = after_prefix(&lower, "l4t") {
            return self.jetpack_of_l4t(release.trim_start_matches('r'));
        }
        let Some(toolkit) = after_prefix(&lower, "cuda") else {
            return Driver::from_version(text);
        };

        let toolkit: CudaVersion = toolkit.parse()?;
        self.releases.branch_of(toolkit).ok_or_else(|| {
            let message = format!("the catalog has no CUDA {toolkit}; name a driver version");
            Error::new(ErrorKind::InvalidValue, message)
        })
    }

    /// The driver branch for a number that `cuDriverGetVersion` gives: 550 for 12040.
    ///
    /// A program outlives its catalog. So a later version stands for the first branch beyond the
    /// catalog, of which the judge claims only what earlier drivers do.
    pub fn driver_for_api_version(&self, number: i32) -> Option<Driver> {
        // CUDA numbers a version as 1000 * major + 10 * minor.
        let number = u16::try_from(number).ok()?;
        if !number.is_multiple_of(10) {
            return None;
        }
        let toolkit = CudaVersion::new(number / 1000, number % 1000 / 10);
        if toolkit > self.releases.newest().toolkit() {
            let branch = self.releases.first_branch_beyond()?;
            return Driver::from_version(&branch.to_string()).ok();
        }
        self.releases.branch_of(toolkit)
    }

    /// The first driver for a cubin or a runtime library from this toolkit.
    pub(crate) fn toolkit_floor(&self, toolkit: Toolkit) -> Option<Floor> {
        const CUDA_11_0: CudaVersion = CudaVersion::new(11, 0);

        // From CUDA 11 on, one driver serves every release of a major version.
        match toolkit.major() {
            ..=10 => self.releases.drivers_from(toolkit),
            11 if toolkit.release() != Some(CUDA_11_0) => Some(self.floors.cuda_11_minor_versions),
            major => self.releases.drivers_from(Toolkit::any_of(major)),
        }
    }

    /// Whether the driver is later than any that the catalog describes.
    pub(crate) fn ends_before(&self, driver: Driver) -> bool {
        if driver.rocm().is_some() {
            return driver > self.floors.newest_rocm;
        }
        self.releases.ends_before(driver)
    }

    pub(super) fn generation_of(&self, chip: Chip) -> Option<&'static str> {
        match chip {
            Chip::Nvidia(sm) => Some(self.nvidia.find(sm)?.generation),
            Chip::Amd(gfx) => Some(self.amd().find_gpu(gfx)?.generation),
        }
    }

    pub(super) fn products(&'static self) -> impl Iterator<Item = Product> {
        self.product_lines.iter().flat_map(ProductLine::products)
    }

    pub(super) fn products_with(&'static self, chip: Chip) -> impl Iterator<Item = Product> {
        let lines = self.product_lines.iter();
        lines
            .filter(move |line| line.chip == chip)
            .flat_map(ProductLine::products)
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog")
            .field("date", &self.date)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ptx_driver(version: &str) -> Option<String> {
        let driver = Catalog::builtin().first_driver_for_ptx(version.parse().unwrap());
        driver.map(|driver| driver.to_string())
    }

    fn toolkit_driver(toolkit: impl Into<Toolkit>) -> Option<String> {
        let floor = Catalog::builtin().toolkit_floor(toolkit.into());
        floor.map(|floor| floor.linux.to_string())
    }

    #[test]
    fn the_built_in_tables_pass_the_checks_of_a_catalog_file() {
        assert_eq!(Catalog::from_tables(&Tables::builtin()).err(), None);
    }

    #[test]
    fn ptx_needs_the_driver_of_the_first_toolkit_that_wrote_it() {
        // CUDA 12.5 and 12.6 both write PTX 8.5.
        assert_eq!(ptx_driver("8.5").unwrap(), "555.42.02");
        assert_eq!(ptx_driver("1.4").unwrap(), "195");
        assert_eq!(ptx_driver("5.1").unwrap(), "384.81");
    }

    #[test]
    fn ptx_that_no_toolkit_wrote_has_no_driver() {
        assert_eq!(ptx_driver("8.9"), None);
        assert_eq!(ptx_driver("99.0"), None);
    }

    #[test]
    fn from_cuda_11_on_one_driver_serves_a_major_version() {
        assert_eq!(toolkit_driver(CudaVersion::new(10, 2)).unwrap(), "440.33");
        assert_eq!(
            toolkit_driver(CudaVersion::new(11, 0)).unwrap(),
            "450.51.05"
        );
        assert_eq!(
            toolkit_driver(CudaVersion::new(11, 8)).unwrap(),
            "450.80.02"
        );
        assert_eq!(
            toolkit_driver(CudaVersion::new(12, 9)).unwrap(),
            "525.60.13"
        );
        assert_eq!(toolkit_driver(Toolkit::any_of(13)).unwrap(), "580.65.06");
        assert_eq!(toolkit_driver(Toolkit::any_of(99)), None);
    }

    #[test]
    fn a_toolkit_names_the_branch_that_came_with_it() {
        let catalog = Catalog::builtin();
        assert_eq!(catalog.driver("CUDA 12.4"), catalog.driver("550"));
        assert!(catalog.driver("cuda99.0").is_err());
    }
}
