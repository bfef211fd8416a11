//! Which of Vulkan's rules apply to a module, and what each asks of a device.

use super::demand::Demand;
use super::vulkan_amounts::{self, MeshOutputs};
use super::vulkan_limits::{DeviceLimit, LimitUse};
use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::rules::{self, Rule, Terms, Test};
use crate::catalog::vulkan::stages;
use crate::model::extent::Extent;
use crate::model::observation::{Observation, Observed};
use crate::model::spirv::{EntryPoint, SpirvRequirement};
use indexmap::IndexMap;

/// One rule, as it applies to one thing in a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct RuleUse {
    pub(super) rule: &'static str,
    pub(super) demand: Demand,
    pub(super) ask: Ask,
    /// The rule is only for devices that have this, such as `VK_KHR_portability_subset`.
    pub(super) only_with: Option<&'static Enable>,
}

/// What a rule asks of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ask {
    AnyOf(Vec<Enable>),
    Limit(LimitUse),
    /// No device allows it.
    Invalid,
    /// The module does not show whether it keeps the rule.
    Undecided {
        note: &'static str,
        /// Any one of these lifts the rule.
        unless: &'static [Enable],
    },
}

/// Each is listed once, however many entry points it applies to. A limit has the largest amount of
/// each certainty.
pub(super) fn applying_to(module: &SpirvRequirement) -> Vec<RuleUse> {
    let mut uses = Uses::default();
    for entry in &module.entry_points {
        for observation in vulkan_amounts::of(module, entry) {
            uses.add_observation(observation, Some(entry));
        }
        for &usage in &entry.usages {
            for rule in rules::on(usage.as_str(), Some(entry.stage)) {
                uses.add(rule, Demand::Usage(usage), Extent::Fixed(1), Some(entry));
            }
        }
        for key in &entry.atomic_features {
            uses.add_atomic(key);
        }
    }
    for &observation in &module.observations {
        uses.add_observation(observation, None);
    }
    uses.0.into_values().collect()
}

/// The key of a use is that use with 0 for its amount.
#[derive(Default)]
struct Uses(IndexMap<RuleUse, RuleUse>);

impl Uses {
    fn insert(&mut self, new: RuleUse) {
        let mut key = new.clone();
        if let Ask::Limit(limit) = &mut key.ask {
            limit.amount = limit.amount.combine(Extent::Fixed(0), u64::min);
        }

        let known = self.0.entry(key).or_insert_with(|| new.clone());
        if let (Ask::Limit(known), Ask::Limit(new)) = (&mut known.ask, &new.ask) {
            let kind = new.limit.kind();
            let more_demanding = |one, other| kind.more_capable(one, other);
            known.amount = known.amount.combine(new.amount, more_demanding);
        }
    }

    /// `entry` is `None` for what the module has as a whole.
    fn add_observation(&mut self, observation: Observation, entry: Option<&EntryPoint>) {
        let Observation { what, amount } = observation;
        let stage = entry.map(|entry| entry.stage);
        for rule in rules::on(what.as_str(), stage) {
            let demand = match (what, stage) {
                (Observed::Stage, Some(stage)) => Demand::Stage(stage),
                _ => Demand::Observed(what),
            };
            self.add(rule, demand, amount, entry);
        }
    }

    fn add(
        &mut self,
        rule: &'static Rule,
        demand: Demand,
        amount: Extent,
        entry: Option<&EntryPoint>,
    ) {
        let ask = match (&rule.test, entry) {
            (Test::Feature(enables), _) => Ask::AnyOf(enables.clone()),
            (Test::StageFlags(key), Some(entry)) => {
                Ask::AnyOf(vec![stages::flag_in(key, entry.stage)])
            }
            (&Test::Limit { key, terms }, _) => Ask::Limit(LimitUse {
                limit: DeviceLimit::new(key),
                amount,
                terms,
                mesh_outputs: match (terms, entry) {
                    (Terms::MeshOutputs { .. }, Some(entry)) => MeshOutputs::of(entry),
                    _ => MeshOutputs::default(),
                },
            }),
            (Test::Never, _) => Ask::Invalid,
            (Test::Undecided { note, unless }, _) => Ask::Undecided { note, unless },
            (Test::StageFlags(_), None) | (Test::Atomic { .. }, _) => return,
        };
        self.insert(RuleUse {
            rule: rule.id,
            demand,
            ask,
            only_with: rule.only_with.as_ref(),
        });
    }

    /// `key` is that of the feature that the operation needs.
    fn add_atomic(&mut self, key: &str) {
        for rule in rules::on(Observed::Atomic.as_str(), None) {
            if matches!(rule.test, Test::Atomic { key_prefix } if key.starts_with(key_prefix)) {
                self.insert(RuleUse {
                    rule: rule.id,
                    demand: Demand::Observed(Observed::Atomic),
                    ask: Ask::AnyOf(vec![Enable::Fact(key.to_owned().into())]),
                    only_with: None,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::spirv::Usage;
    use crate::model::version::SpirvVersion;

    fn asks_of(entry: EntryPoint) -> Vec<String> {
        let mut module = SpirvRequirement::new(SpirvVersion::new(1, 0));
        module.entry_points = vec![entry.clone(), entry];

        let in_words = |used: &RuleUse| match &used.ask {
            Ask::AnyOf(enables) => enables[0].to_string(),
            Ask::Limit(it) => format!("{}: {}", it.limit, it.amount),
            other => format!("{other:?}"),
        };
        applying_to(&module).iter().map(in_words).collect()
    }

    fn with_sizes(stage: &str) -> EntryPoint {
        let mut entry = EntryPoint::new("main", stages::named(stage).unwrap());
        entry.workgroup_size = Some([Extent::Default(8), Extent::Fixed(4), Extent::Fixed(2)]);
        entry.push_constants = Extent::Fixed(16);
        entry.mesh_outputs = [64, 126];
        entry
    }

    #[test]
    fn a_stage_without_workgroups_has_only_the_limits_of_the_pipeline_layout() {
        assert_eq!(asks_of(with_sizes("Vertex")), ["maxPushConstantsSize: 16"]);
    }

    #[test]
    fn a_mesh_shader_has_its_own_extensions_limits_on_each_axis_their_product_and_its_outputs() {
        let expected = [
            "meshShaderNV",
            "maxPushConstantsSize: 16",
            "maxMeshWorkGroupSizeNV[0]: 8 by default",
            "maxMeshWorkGroupSizeNV[1]: 4",
            "maxMeshWorkGroupSizeNV[2]: 2",
            "maxMeshWorkGroupInvocationsNV: 64 by default",
            "maxMeshOutputVerticesNV: 64",
            "maxMeshOutputPrimitivesNV: 126",
        ];
        assert_eq!(asks_of(with_sizes("MeshNV")), expected);
    }

    #[test]
    fn of_several_entry_points_the_one_that_uses_most_of_a_limit_is_kept() {
        let mut module = SpirvRequirement::new(SpirvVersion::new(1, 0));
        for bytes in [8, 32, 16] {
            let mut entry = with_sizes("Vertex");
            entry.push_constants = Extent::Fixed(bytes);
            module.entry_points.push(entry);
        }

        let amount = |used: &RuleUse| match used.ask {
            Ask::Limit(limit) => Some(limit.amount),
            _ => None,
        };
        let amounts = Vec::from_iter(applying_to(&module).iter().map(amount));
        assert_eq!(amounts, [Some(Extent::Fixed(32))]);
    }

    #[test]
    fn a_subgroup_operation_needs_the_flag_of_its_stage_except_in_compute() {
        let needed_in = |stage| {
            let mut entry = EntryPoint::new("main", stages::named(stage).unwrap());
            entry.usages.push(Usage::Subgroup);
            asks_of(entry)
        };
        let vertex = ["VK_SHADER_STAGE_VERTEX_BIT in subgroupSupportedStages"];

        assert_eq!(needed_in("Vertex"), vertex);
        assert_eq!(needed_in("GLCompute"), [""; 0]);
    }
}
