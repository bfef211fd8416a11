//! The shader stages: their names, and the feature and the limits that each has in Vulkan.

use super::flags::Flag;
use crate::catalog::lazy::parse_rows;
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::Stage;
use std::fmt;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/stages.tsv");

static STAGES: LazyLock<Vec<KnownStage>> = LazyLock::new(|| parse_rows(FILE, KnownStage::from_row));

/// One stage. The feature and the limits are keys of facts.
pub(crate) struct KnownStage {
    stage: Stage,
    name: &'static str,
    pub(super) flag: Option<Flag>,
    pub(crate) feature: Option<&'static str>,
    pub(crate) max_shared_memory: Option<&'static str>,
    /// Without the index of an axis.
    pub(crate) max_workgroup_size: Option<&'static str>,
    pub(crate) max_invocations: Option<&'static str>,
    pub(crate) max_vertices: Option<&'static str>,
    pub(crate) max_primitives: Option<&'static str>,
}

impl KnownStage {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            stage: Stage(row.required("number")?),
            name: row.text("name")?,
            flag: row.optional_with("flag", Flag::parse)?,
            feature: row.optional_text("feature"),
            max_shared_memory: row.optional_text("shared-memory"),
            max_workgroup_size: row.optional_text("workgroup-size"),
            max_invocations: row.optional_text("invocations"),
            max_vertices: row.optional_text("vertices"),
            max_primitives: row.optional_text("primitives"),
        })
    }
}

pub(crate) fn find(stage: Stage) -> Option<&'static KnownStage> {
    STAGES.iter().find(|known| known.stage == stage)
}

pub(crate) fn named(name: &str) -> Result<Stage, Error> {
    match STAGES.iter().find(|known| known.name == name) {
        Some(known) => Ok(known.stage),
        None => Err(Error::invalid_value(name, "a stage of stages.tsv")),
    }
}

impl Stage {
    /// Its name in Khronos's grammar, if the catalog has it.
    pub fn name(self) -> Option<&'static str> {
        Some(find(self)?.name)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "Stage({})", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::assert_unique;
    use crate::catalog::vulkan::facts::assert_known;

    #[test]
    fn each_stage_is_unique() {
        assert_unique(FILE, "number");
        assert_unique(FILE, "name");
    }

    #[test]
    fn every_feature_and_limit_is_a_known_fact() {
        for stage in STAGES.iter() {
            let keys = [
                stage.feature,
                stage.max_shared_memory,
                stage.max_invocations,
                stage.max_vertices,
                stage.max_primitives,
            ];
            for key in keys.into_iter().flatten() {
                assert_known(key);
            }
            if let Some(array) = stage.max_workgroup_size {
                assert_known(&format!("{array}[2]"));
            }
        }
    }

    #[test]
    fn a_stage_is_shown_by_its_name_or_else_by_its_number() {
        assert_eq!(Stage::FRAGMENT.to_string(), "Fragment");
        assert_eq!(Stage::COMPUTE.to_string(), "GLCompute");
        assert_eq!(Stage(9000).to_string(), "Stage(9000)");
    }
}
