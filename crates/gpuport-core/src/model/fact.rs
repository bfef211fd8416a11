//! What the number of a device's fact means. Vulkan's naming tells the kinds apart.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactKind {
    /// A boolean or a set of flags.
    Flags,
    /// More is more capable: `maxPushConstantsSize`.
    UpperLimit,
    /// A limit below zero, which is kept as its magnitude: `minTexelOffset`.
    LowerLimit,
    /// Less is more capable: an alignment, a granularity, or memory that the driver reserves.
    Cost,
}

impl FactKind {
    pub(crate) fn of(key: &str) -> Self {
        const COSTS: [&str; 3] = ["Alignment", "Granularity", "ReservedSharedMemory"];

        if key.starts_with("max") || key.ends_with("MaxDimension") {
            Self::UpperLimit
        } else if key.starts_with("min") {
            Self::LowerLimit
        } else if COSTS.iter().any(|ending| key.ends_with(ending)) {
            Self::Cost
        } else {
            Self::Flags
        }
    }

    /// The value of a device that has both.
    pub(crate) fn more_capable(self, one: u64, other: u64) -> u64 {
        match self {
            Self::Flags => one | other,
            Self::UpperLimit | Self::LowerLimit => one.max(other),
            Self::Cost => one.min(other),
        }
    }

    /// What can be counted on from a device that has one or the other.
    pub(crate) fn less_capable(self, one: u64, other: u64) -> u64 {
        match self {
            Self::Flags => one & other,
            Self::UpperLimit | Self::LowerLimit => one.min(other),
            Self::Cost => one.max(other),
        }
    }
}

/// Whether the fact is kept in `Observation::PARTS_OF_A_PIXEL`.
pub(crate) fn is_fraction_of_a_pixel(key: &str) -> bool {
    key.ends_with("InterpolationOffset")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_says_which_of_two_values_is_more_capable() {
        let better = |key| FactKind::of(key).more_capable(8, 16);

        assert_eq!(better("maxTexelOffset"), 16);
        assert_eq!(better("minTexelOffset"), 16);
        assert_eq!(better("samplerDescriptorAlignment"), 8);
        assert_eq!(better("subgroupSupportedStages"), 24);
    }
}
