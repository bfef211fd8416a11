//! Compares what a module uses of a limit with what a Vulkan device allows.

use super::answer::Absence;
use super::vulkan_amounts::MeshOutputs;
use super::vulkan_offers::cannot_have;
use crate::catalog::vulkan::guarantees;
use crate::catalog::vulkan::rules::Terms;
use crate::model::device::{Coverage, Device};
use crate::model::extent::Extent;
use crate::model::fact::FactKind;
use std::fmt;

/// What a module uses of one limit, before anything that a device adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LimitUse {
    pub(super) limit: DeviceLimit,
    pub(super) amount: Extent,
    pub(super) terms: Terms,
    /// Empty unless the terms are those of mesh outputs.
    pub(super) mesh_outputs: MeshOutputs,
}

/// A limit, or one axis of a limit that has several. It is shown as the key of its fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DeviceLimit {
    pub(super) key: &'static str,
}

/// What is known of a limit on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Allowance {
    Exactly(u64),
    /// A version or profile guarantees this much, and a device may have more.
    AtLeast(u64),
    NotStated(Absence),
}

/// An amount that is not known to be within its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Excess {
    pub(super) limit: DeviceLimit,
    pub(super) amount: Extent,
    pub(super) allowance: Allowance,
    pub(super) way_out: Option<WayOut>,
}

/// How a module that is over a limit can be valid all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WayOut {
    InWords(&'static str),
    /// The application can make its layout for update after bind, which has this other limit.
    UpdateAfterBind {
        limit: DeviceLimit,
        allowance: Allowance,
    },
}

impl DeviceLimit {
    pub(super) fn new(key: &'static str) -> Self {
        Self { key }
    }

    /// The key without the index of an axis.
    pub(super) fn name(self) -> &'static str {
        self.key.split_once('[').map_or(self.key, |(name, _)| name)
    }

    pub(super) fn kind(self) -> FactKind {
        FactKind::of(self.key)
    }

    pub(super) fn allowance_on(self, device: &Device) -> Allowance {
        // The 0 of a device that lacks an optional feature would only repeat that it lacks it.
        let is_placeholder = |value| {
            value == 0
                && self.kind() != FactKind::Cost
                && guarantees::is_of_optional_feature(self.key)
        };
        let stated = device.fact(self.key).filter(|&it| !is_placeholder(it));
        if let Some(value) = stated
            && device.coverage() != Coverage::Promise
        {
            return Allowance::Exactly(value);
        }

        let floors = stated
            .into_iter()
            .chain(guarantees::value(device, self.key));
        match floors.reduce(|one, other| self.kind().more_capable(one, other)) {
            Some(value) => Allowance::AtLeast(value),
            None => Allowance::NotStated(Absence::uncertain_on(device)),
        }
    }

    fn admits(self, amount: Extent, allowance: Allowance) -> bool {
        match (amount.value(), allowance.value()) {
            (Some(amount), Some(allowed)) => self.kind().more_capable(amount, allowed) == allowed,
            // Even a limit that is not stated is at least 0.
            (Some(amount), None) => amount == 0,
            (None, _) => false,
        }
    }
}

impl fmt::Display for DeviceLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key)
    }
}

impl Allowance {
    pub(super) fn value(self) -> Option<u64> {
        match self {
            Self::Exactly(value) | Self::AtLeast(value) => Some(value),
            Self::NotStated(_) => None,
        }
    }

    /// A cost that the device adds. What is only guaranteed of one is the most that it can be.
    fn as_cost(self) -> Option<Extent> {
        match self {
            Self::Exactly(value) => Some(Extent::Fixed(value)),
            Self::AtLeast(value) => Some(Extent::AtMost(value)),
            Self::NotStated(_) => None,
        }
    }
}

impl LimitUse {
    /// `None` if the amount is within the limit.
    pub(super) fn excess_on(self, device: &Device) -> Option<Excess> {
        let limit = self.limit;
        let allowance = limit.allowance_on(device);
        let overhead = self.overhead_on(device, allowance);
        let amount = self.amount.combine(overhead, u64::saturating_add);
        if limit.admits(amount, allowance) {
            return None;
        }

        Some(Excess {
            limit,
            amount,
            allowance,
            way_out: self.way_out_on(device),
        })
    }

    /// What the device adds to the amount.
    fn overhead_on(self, device: &Device, allowance: Allowance) -> Extent {
        let cost = |key| DeviceLimit::new(key).allowance_on(device).as_cost();
        match self.terms {
            Terms::Reserved(key) => {
                // No driver may reserve more than half.
                let half = Extent::AtMost(allowance.value().unwrap_or(0) / 2);
                cost(key).unwrap_or(half)
            }
            Terms::MeshOutputs {
                vertex_granularity,
                primitive_granularity,
            } => {
                let vertices = cost(vertex_granularity).unwrap_or(Extent::Unknown);
                let primitives = cost(primitive_granularity).unwrap_or(Extent::Unknown);
                vertices.combine(primitives, |vertices, primitives| {
                    self.mesh_outputs.padding(vertices, primitives)
                })
            }
            _ => Extent::Fixed(0),
        }
    }

    fn way_out_on(self, device: &Device) -> Option<WayOut> {
        match self.terms {
            Terms::Excusable(words) => Some(WayOut::InWords(words)),
            Terms::UpdateAfterBind(key) if !cannot_have(device, key) => {
                let limit = DeviceLimit::new(key);
                let allowance = limit.allowance_on(device);
                let is_open = match allowance {
                    Allowance::NotStated(absence) => absence == Absence::NotMentioned,
                    _ => limit.admits(self.amount, allowance),
                };
                is_open.then_some(WayOut::UpdateAfterBind { limit, allowance })
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLERS: &str = "maxPerStageDescriptorSamplers";
    const LATE_SAMPLERS: &str = "maxPerStageDescriptorUpdateAfterBindSamplers";

    fn device(version: &str, facts: &[(&str, u64)]) -> Device {
        let mut device = Device::new_vulkan("", version.parse().unwrap(), Coverage::Complete);
        for &(key, value) in facts {
            device.add_fact(key, value);
        }
        device
    }

    fn excess(key: &'static str, terms: Terms, amount: u64, device: &Device) -> Option<Excess> {
        let used = LimitUse {
            limit: DeviceLimit::new(key),
            amount: Extent::Fixed(amount),
            terms,
            mesh_outputs: MeshOutputs::default(),
        };
        used.excess_on(device)
    }

    #[test]
    fn a_limit_that_a_file_omits_is_at_least_what_its_version_requires() {
        let allowance = |facts| DeviceLimit::new(SAMPLERS).allowance_on(&device("1.0", facts));

        assert_eq!(allowance(&[]), Allowance::AtLeast(16));
        assert_eq!(allowance(&[(SAMPLERS, 8)]), Allowance::Exactly(8));
    }

    #[test]
    fn the_zero_of_a_missing_feature_is_not_a_limit() {
        let key = "maxGeometryOutputVertices";
        assert_eq!(
            excess(key, Terms::Plain, 3, &device("1.0", &[(key, 0)])),
            None
        );
    }

    #[test]
    fn a_smaller_alignment_asks_more_of_the_device() {
        let key = "imageDescriptorAlignment";
        let device = device("1.3", &[(key, 32)]);

        assert!(excess(key, Terms::Plain, 64, &device).is_none());
        assert!(excess(key, Terms::Plain, 16, &device).is_some());
    }

    #[test]
    fn update_after_bind_is_a_way_out_only_where_the_device_has_it_and_it_is_enough() {
        let has_way_out = |version, late_limit| {
            let device = device(version, &[(SAMPLERS, 16), (LATE_SAMPLERS, late_limit)]);
            let excess = excess(SAMPLERS, Terms::UpdateAfterBind(LATE_SAMPLERS), 30, &device);
            excess.unwrap().way_out.is_some()
        };

        assert!(has_way_out("1.2", 1024));
        assert!(!has_way_out("1.2", 16));
        assert!(!has_way_out("1.1", 1024));
    }

    #[test]
    fn reserved_memory_is_added_and_is_only_a_bound_unless_it_is_stated() {
        let key = "maxComputeSharedMemorySize";
        let reserved = "splitBarrierReservedSharedMemory";
        let amount = |facts: &[_]| {
            let excess = excess(key, Terms::Reserved(reserved), 100, &device("1.3", facts));
            excess.unwrap().amount
        };

        assert_eq!(amount(&[(key, 100), (reserved, 4)]), Extent::Fixed(104));
        assert_eq!(amount(&[(key, 100)]), Extent::AtMost(108));
    }
}
