//! What a Vulkan device must have for each [`Usage`], which can depend on the shader's stage.

use super::enable::Enable;
use super::stages;
use crate::catalog::lazy::{parse_rows, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::{Stage, Usage};
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/usages.tsv");

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| parse_rows(FILE, Rule::from_row));

struct Rule {
    usage: Usage,
    /// Empty for all stages.
    only_in: Vec<Stage>,
    except_in: Vec<Stage>,
    condition: Condition,
}

enum Condition {
    /// The fact with this key is true.
    Feature(&'static str),
    /// The fact with this key has the flag of the shader's stage.
    StageFlags(&'static str),
}

impl Rule {
    fn from_row(row: &Row) -> Result<Self, Error> {
        let condition = match row.optional_text("feature") {
            Some(key) => Condition::Feature(key),
            None => Condition::StageFlags(row.text("stage-flags")?),
        };
        Ok(Self {
            usage: row.required("usage")?,
            only_in: parse_words(row, "only-in", stages::named)?,
            except_in: parse_words(row, "except-in", stages::named)?,
            condition,
        })
    }

    fn applies_to(&self, usage: Usage, stage: Stage) -> bool {
        let is_included = self.only_in.is_empty() || self.only_in.contains(&stage);
        self.usage == usage && is_included && !self.except_in.contains(&stage)
    }
}

/// What a device must have for a usage in a stage. `None` if no rule asks for anything.
pub(crate) fn enable(usage: Usage, stage: Stage) -> Option<Enable> {
    let rule = RULES.iter().find(|rule| rule.applies_to(usage, stage))?;
    let enable = match rule.condition {
        Condition::Feature(key) => Enable::Fact(key.into()),
        Condition::StageFlags(key) => match stages::find(stage).and_then(|known| known.flag) {
            Some(flag) => Enable::Flag { key, flag },
            // For a stage that has no known flag, all that can be asked is that some flag is set.
            None => Enable::Fact(key.into()),
        },
    };
    Some(enable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::facts::assert_known;

    fn needed(usage: Usage, stage: &str) -> Option<String> {
        let enable = enable(usage, stages::named(stage).unwrap())?;
        Some(enable.to_string())
    }

    #[test]
    fn each_rule_reads_a_known_fact() {
        for rule in RULES.iter() {
            let (Condition::Feature(key) | Condition::StageFlags(key)) = rule.condition;
            assert_known(key);
        }
    }

    #[test]
    fn writing_to_storage_needs_a_feature_only_in_the_graphics_stages() {
        let needed = |stage| needed(Usage::WritableStorage, stage);

        assert_eq!(needed("Fragment").unwrap(), "fragmentStoresAndAtomics");
        assert_eq!(needed("Vertex").unwrap(), "vertexPipelineStoresAndAtomics");
        assert_eq!(needed("GLCompute"), None);
    }

    #[test]
    fn a_subgroup_operation_needs_the_flag_of_its_stage_except_in_compute() {
        let vertex = "VK_SHADER_STAGE_VERTEX_BIT in subgroupSupportedStages";

        assert_eq!(needed(Usage::Subgroup, "Vertex").unwrap(), vertex);
        assert_eq!(needed(Usage::Subgroup, "GLCompute"), None);
    }

    #[test]
    fn a_quad_operation_needs_nothing_more_in_fragment_shaders() {
        let elsewhere = "subgroupQuadOperationsInAllStages";

        assert_eq!(needed(Usage::Quad, "Fragment"), None);
        assert_eq!(needed(Usage::Quad, "MeshEXT").unwrap(), elsewhere);
    }
}
