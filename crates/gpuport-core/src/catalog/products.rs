//! The names under which chips are sold.

use super::cells;
use super::source::{Source, Sources};
use super::table::{Place, Row};
use crate::error::Error;
use crate::model::amd_target::Gfx;
use crate::model::cuda_target::Sm;
use crate::model::driver::Driver;
use crate::model::host::Cpu;
use crate::model::target::{Api, Target};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Chip {
    Nvidia(Sm),
    Amd(Gfx),
}

impl Chip {
    pub(crate) fn api(self) -> Api {
        match self {
            Self::Nvidia(_) => Api::Cuda,
            Self::Amd(_) => Api::Rocm,
        }
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nvidia(sm) => sm.fmt(f),
            Self::Amd(gfx) => gfx.fmt(f),
        }
    }
}

impl From<Target> for Chip {
    fn from(target: Target) -> Self {
        match target {
            Target::Cuda(target) => Self::Nvidia(target.sm()),
            Target::Amd(target) => Self::Amd(target.processor()),
        }
    }
}

/// Products that are alike for every rule.
#[derive(Debug)]
pub(crate) struct ProductLine {
    pub(crate) chip: Chip,
    /// Separated by commas, best known first.
    names: &'static str,
    host: Option<Cpu>,
    first_driver: Option<Driver>,
    listed_from: &'static str,
    source: Source,
    is_from_user: bool,
}

impl ProductLine {
    pub(super) fn from_row(row: &Row, sources: &Sources) -> Result<Self, Error> {
        let driver_source = sources.in_column(row, "driver-source")?;
        Ok(Self {
            chip: row.required::<Target>("chip")?.into(),
            names: row.text("names")?,
            host: row.optional("host")?,
            first_driver: row.optional_with("first-driver", Driver::from_version)?,
            listed_from: row.optional_text("listed-from").unwrap_or_default(),
            source: driver_source.unwrap_or(sources.of(row)?),
            is_from_user: !matches!(row.place, Place::Line { .. }),
        })
    }

    /// Checks its drivers. `row` is what it was made from.
    #[cfg(any(test, feature = "catalog-files"))]
    pub(super) fn validate(&self, row: &Row) -> Result<(), Error> {
        super::lazy::parse_words(row, "listed-from", cells::nvidia_driver)?;

        let is_other_vendors = |driver: Driver| driver.api() != self.chip.api();
        if self.first_driver.is_some_and(is_other_vendors) {
            let message = "the first driver is for another vendor's GPUs";
            return Err(row.place.error(message));
        }
        Ok(())
    }

    pub(super) fn products(&'static self) -> impl Iterator<Item = Product> {
        cells::list(self.names).map(move |name| Product {
            name,
            chip: self.chip,
            host: self.host,
            first_driver: self.first_driver,
            listing: Listing {
                name,
                drivers: self.listed_from,
            },
            source: self.source,
            is_from_user: self.is_from_user,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Product {
    pub(crate) name: &'static str,
    pub(crate) chip: Chip,
    /// Set where the GPU is only sold joined to this CPU.
    pub(crate) host: Option<Cpu>,
    /// Set where no earlier driver runs it, though one knows its chip.
    pub(crate) first_driver: Option<Driver>,
    pub(crate) listing: Listing,
    /// Where its drivers come from, or its name if it has none of its own.
    pub(crate) source: Source,
    /// Whether it is from a catalog file.
    pub(crate) is_from_user: bool,
}

/// Which of NVIDIA's drivers list a product, if not all that know its chip do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listing {
    /// The very model that was named, such as `RTX 4070 SUPER` for the product `RTX 4070`.
    pub(crate) name: &'static str,
    /// The first release of each branch to list it, separated by spaces.
    pub(crate) drivers: &'static str,
}

impl Listing {
    pub(crate) fn drivers(self) -> impl Iterator<Item = Driver> {
        let drivers = self.drivers.split_whitespace();
        drivers.filter_map(|text| Driver::from_version(text).ok())
    }
}
