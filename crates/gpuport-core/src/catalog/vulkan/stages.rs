//! The shader stages: their names, and the flag that Vulkan has for each.

use super::enable::Enable;
use super::flags::Flag;
use crate::catalog::lazy::parse_rows;
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::Stage;
use std::fmt;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/stages.tsv");

static STAGES: LazyLock<Vec<KnownStage>> = LazyLock::new(|| parse_rows(FILE, KnownStage::from_row));

struct KnownStage {
    stage: Stage,
    name: &'static str,
    flag: Option<Flag>,
}

impl KnownStage {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            stage: Stage(row.required("number")?),
            name: row.text("name")?,
            flag: row.optional_with("flag", Flag::parse)?,
        })
    }
}

fn find(stage: Stage) -> Option<&'static KnownStage> {
    STAGES.iter().find(|known| known.stage == stage)
}

/// What asks whether the property with this key has the flag of a stage.
pub(crate) fn flag_in(key: &'static str, stage: Stage) -> Enable {
    match find(stage).and_then(|known| known.flag) {
        Some(flag) => Enable::Flag { key, flag },
        // For a stage that has no known flag, all that can be asked is that some flag is set.
        None => Enable::Fact(key.into()),
    }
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

    #[test]
    fn each_stage_is_unique() {
        assert_unique(FILE, "number");
        assert_unique(FILE, "name");
    }

    #[test]
    fn a_stage_is_shown_by_its_name_or_else_by_its_number() {
        assert_eq!(Stage::FRAGMENT.to_string(), "Fragment");
        assert_eq!(Stage::COMPUTE.to_string(), "GLCompute");
        assert_eq!(Stage(9000).to_string(), "Stage(9000)");
    }
}
