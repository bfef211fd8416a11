//! CUDA releases, and which driver a PTX version or a toolkit needs.

use super::cells;
use super::floors::Floor;
use super::source::{Source, Sources};
use super::table::Row;
use super::tables::Table;
use crate::error::{Error, ErrorKind};
use crate::model::driver::Driver;
use crate::model::version::{CudaVersion, PtxVersion, Toolkit};

/// Branches are at least this far apart, and Windows uses the numbers between them.
const BRANCH_SPACING: u16 = 5;
/// CUDA has run under WSL since this branch.
const FIRST_BRANCH_WITH_WSL: u16 = 470;

/// A CUDA release with the PTX version and the drivers that came with it.
#[derive(Debug)]
pub struct CudaRelease {
    toolkit: CudaVersion,
    ptx: PtxVersion,
    drivers: Floor,
}

impl CudaRelease {
    fn from_row(row: &Row, sources: &Sources) -> Result<Self, Error> {
        Ok(Self {
            toolkit: row.required("toolkit")?,
            ptx: row.required("ptx")?,
            drivers: Floor {
                linux: row.required_with("linux-driver", cells::nvidia_driver)?,
                windows: row.optional_with("windows-driver", cells::nvidia_driver)?,
                source: sources.of(row)?,
            },
        })
    }

    /// The toolkit version.
    pub fn toolkit(&self) -> CudaVersion {
        self.toolkit
    }

    /// The newest PTX that its drivers compile.
    pub fn ptx(&self) -> PtxVersion {
        self.ptx
    }

    /// Its first Linux driver, or just the branch where the number is not known.
    pub fn linux_driver(&self) -> Driver {
        self.drivers.linux
    }

    /// Its first Windows driver, where one was published.
    pub fn windows_driver(&self) -> Option<Driver> {
        self.drivers.windows
    }

    /// Where the driver numbers come from.
    pub fn source(&self) -> Source {
        self.drivers.source
    }
}

/// At least one release. They are in order of toolkit, and so of PTX version and of driver.
#[derive(Debug)]
pub(crate) struct Releases(Vec<CudaRelease>);

impl Releases {
    pub(super) fn from_table(table: &Table, sources: &Sources) -> Result<Self, Error> {
        let mut releases = table.parse(|row| CudaRelease::from_row(row, sources))?;
        releases.sort_by_key(CudaRelease::toolkit);

        if releases.is_empty() {
            return Err(Error::new(
                ErrorKind::InvalidValue,
                "there is no CUDA release",
            ));
        }
        for [earlier, later] in releases.array_windows() {
            if later.ptx < earlier.ptx || later.linux_driver() < earlier.linux_driver() {
                let message = format!(
                    "CUDA {} has an older PTX version or driver than CUDA {}",
                    later.toolkit, earlier.toolkit
                );
                return Err(Error::new(ErrorKind::InvalidValue, message));
            }
        }
        Ok(Self(releases))
    }

    pub(crate) fn all(&self) -> &[CudaRelease] {
        &self.0
    }

    pub(crate) fn newest(&self) -> &CudaRelease {
        &self.0[self.0.len() - 1]
    }

    /// The driver branch that came with the toolkit.
    pub(crate) fn branch_of(&self, toolkit: CudaVersion) -> Option<Driver> {
        let release = self.0.iter().find(|release| release.toolkit == toolkit)?;
        Some(release.linux_driver().whole_branch())
    }

    /// The latest branch that the driver is of, or comes after: 550 for 552.22.
    pub(crate) fn branch_containing(&self, driver: Driver) -> Option<Driver> {
        let mut branches = self.0.iter().map(|each| each.linux_driver().whole_branch());
        branches.rfind(|&branch| driver.is_at_least(branch))
    }

    /// The lowest number that a branch after the newest release can have.
    pub(super) fn first_branch_beyond(&self) -> Option<u16> {
        let newest = self.newest().linux_driver().nvidia_branch()?;
        Some(newest.saturating_add(BRANCH_SPACING))
    }

    /// Whether an NVIDIA driver is of a later branch than any release.
    pub(super) fn ends_before(&self, driver: Driver) -> bool {
        driver.nvidia_branch() >= self.first_branch_beyond()
    }

    /// Whether the driver was named as Windows', or has a number that Linux drivers never have.
    pub(crate) fn is_for_windows(&self, driver: Driver) -> bool {
        let branch = self
            .branch_containing(driver)
            .and_then(Driver::nvidia_branch);
        let (Some(number), Some(branch)) = (driver.nvidia_branch(), branch) else {
            return false;
        };
        let runs_above_branch = (1..BRANCH_SPACING).contains(&(number - branch));
        driver.is_named_for_windows()
            || (branch >= FIRST_BRANCH_WITH_WSL && runs_above_branch && driver.has_two_parts())
    }

    /// The first branch that is later than `branch`.
    pub(crate) fn branch_after(&self, branch: Driver) -> Option<Driver> {
        let mut branches = self
            .0
            .iter()
            .map(|release| release.linux_driver().whole_branch());
        branches.find(|&later| later > branch.whole_branch())
    }

    /// The newest PTX version that a driver compiles, given which floors it meets.
    pub(crate) fn newest_ptx_of(&self, meets: impl Fn(Floor) -> bool) -> Option<PtxVersion> {
        let is_covered = |release: &&CudaRelease| meets(release.drivers);
        self.0.iter().rfind(is_covered).map(CudaRelease::ptx)
    }

    /// The first driver that compiles PTX of this version; `None` if the version was never
    /// released, as 8.9 was not, or is newer than the catalog.
    pub(crate) fn ptx_floor(&self, version: PtxVersion) -> Option<Floor> {
        // ptxas also takes 1.0 to 1.5, which are older than any release here, and an
        // undocumented 5.1.
        let came_with_no_release =
            matches!((version.major(), version.minor()), (1, 0..=5) | (5, 1));
        let release = self.0.iter().find(|release| release.ptx >= version)?;
        (release.ptx == version || came_with_no_release).then_some(release.drivers)
    }

    /// The drivers of the first release that is at least `toolkit`. A toolkit of which only the
    /// major version is known counts as the first of that version.
    pub(crate) fn drivers_from(&self, toolkit: Toolkit) -> Option<Floor> {
        let first = toolkit
            .release()
            .unwrap_or(CudaVersion::new(toolkit.major(), 0));
        let release = self.0.iter().find(|release| release.toolkit >= first)?;
        Some(release.drivers)
    }
}
