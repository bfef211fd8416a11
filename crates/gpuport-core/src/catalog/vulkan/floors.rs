//! The oldest SPIR-V for which a shader can be compiled again.

use crate::catalog::lazy::parse_rows;
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::SpirvRequirement;
use crate::model::version::SpirvVersion;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/floors.tsv");

static FLOORS: LazyLock<Vec<Floor>> = LazyLock::new(|| parse_rows(FILE, Floor::from_row));

/// A capability that compilers do not offer for older SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Floor {
    pub(crate) capability: &'static str,
    pub(crate) spirv: SpirvVersion,
}

impl Floor {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            capability: row.text("capability")?,
            spirv: row.required("spirv")?,
        })
    }

    /// The highest among a module's capabilities.
    pub(crate) fn of(module: &SpirvRequirement) -> Option<Self> {
        let names = Vec::from_iter(
            module
                .all_capabilities()
                .into_iter()
                .filter_map(|it| it.name()),
        );
        let floors = FLOORS
            .iter()
            .filter(|floor| names.contains(&floor.capability));
        floors.rev().max_by_key(|floor| floor.spirv).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::capabilities;

    #[test]
    fn each_row_is_for_a_capability_of_the_grammar() {
        for floor in FLOORS.iter() {
            assert!(capabilities::named(floor.capability).is_some(), "{floor:?}");
        }
    }

    #[test]
    fn an_implied_capability_counts() {
        let mut module = SpirvRequirement::new(SpirvVersion::new(1, 6));
        module
            .capabilities
            .extend(capabilities::named("GroupNonUniformVote"));

        assert_eq!(Floor::of(&module).unwrap().spirv, SpirvVersion::new(1, 3));
    }
}
