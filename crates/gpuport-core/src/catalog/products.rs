//! The names under which chips are sold.

use super::cells;
use super::source::{Source, Sources};
use super::table::Row;
use crate::error::Error;
use crate::model::amd_target::Gfx;
use crate::model::cuda_target::Sm;
use crate::model::driver::Driver;
use crate::model::host::Cpu;
use crate::model::target::{Api, Target};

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

impl From<Target> for Chip {
    fn from(target: Target) -> Self {
        match target {
            Target::Cuda(target) => Self::Nvidia(target.sm()),
            Target::Amd(target) => Self::Amd(target.processor()),
        }
    }
}

/// Products that are alike for every rule.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProductLine {
    pub(crate) chip: Chip,
    /// Separated by commas, best known first.
    names: &'static str,
    /// Set where the GPU is only sold joined to this CPU.
    pub(crate) host: Option<Cpu>,
    /// Set where the product came later than its chip's first driver.
    pub(crate) first_driver: Option<Driver>,
    /// Where the first driver comes from, or the names if there is none.
    pub(crate) source: Source,
}

impl ProductLine {
    pub(super) fn from_row(row: &Row, sources: &Sources) -> Result<Self, Error> {
        let driver_source = sources.in_column(row, "driver-source")?;
        let line = Self {
            chip: row.required::<Target>("chip")?.into(),
            names: row.text("names")?,
            host: row.optional("host")?,
            first_driver: row.optional_with("first-driver", Driver::from_version)?,
            source: driver_source.unwrap_or(sources.of(row)?),
        };
        if line
            .first_driver
            .is_some_and(|driver| driver.api() != line.chip.api())
        {
            return Err(row
                .place
                .error("the first driver is for another vendor's GPUs"));
        }
        Ok(line)
    }

    pub(super) fn products(&'static self) -> impl Iterator<Item = Product> {
        cells::list(self.names).map(move |name| Product { name, line: self })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Product {
    pub(crate) name: &'static str,
    pub(crate) line: &'static ProductLine,
}
