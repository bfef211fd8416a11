//! How many of a stage's input or output locations a type takes.

use gpuport_core::Extent;

/// A location holds this many 32-bit components.
pub(crate) const COMPONENTS_PER_LOCATION: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slots {
    pub(crate) locations: Extent,
    /// How many components of its last location it uses.
    last_components: u32,
}

impl Slots {
    pub(crate) const NONE: Self = Self {
        locations: Extent::Fixed(0),
        last_components: COMPONENTS_PER_LOCATION,
    };

    /// A 64-bit number takes two components, and any smaller one takes one.
    pub(crate) const fn scalar(bytes: u32) -> Self {
        Self {
            locations: Extent::Fixed(1),
            last_components: if bytes > 4 { 2 } else { 1 },
        }
    }

    pub(crate) fn vector_of(self, count: u32) -> Self {
        let components = self.last_components.saturating_mul(count).max(1);
        Self {
            locations: Extent::Fixed(components.div_ceil(COMPONENTS_PER_LOCATION).into()),
            last_components: (components - 1) % COMPONENTS_PER_LOCATION + 1,
        }
    }

    /// An array, or a matrix as an array of its columns. Each element starts a new location.
    pub(crate) fn array_of(self, length: Extent) -> Self {
        Self {
            locations: self.locations.combine(length, u64::saturating_mul),
            ..self
        }
    }

    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self {
            locations: self.locations.combine(next.locations, u64::saturating_add),
            ..next
        }
    }

    /// The slots from location 0 to its end, if it starts at this location and component.
    pub(crate) fn placed_at(self, location: u32, component: u32) -> Self {
        let before = Extent::Fixed(location.into());
        let last_components = self.last_components.saturating_add(component);
        Self {
            locations: before.combine(self.locations, u64::saturating_add),
            last_components: last_components.min(COMPONENTS_PER_LOCATION),
        }
    }

    /// Whichever ends later. One whose end is unknown may.
    pub(crate) fn or_later(self, other: Self) -> Self {
        let end = |slots: &Self| slots.components().value().unwrap_or(u64::MAX);
        std::cmp::max_by_key(self, other, end)
    }

    /// The components from the first to the last that it uses.
    pub(crate) fn components(self) -> Extent {
        let unused = Extent::Fixed((COMPONENTS_PER_LOCATION - self.last_components).into());
        self.locations.combine(unused, |locations, unused| {
            let all = locations.saturating_mul(COMPONENTS_PER_LOCATION.into());
            all.saturating_sub(unused)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::Extent::Fixed;

    const FLOAT: Slots = Slots::scalar(4);
    const DOUBLE: Slots = Slots::scalar(8);

    #[test]
    fn a_vector_of_three_or_four_doubles_takes_two_locations() {
        assert_eq!(DOUBLE.vector_of(2).locations, Fixed(1));
        assert_eq!(DOUBLE.vector_of(3).locations, Fixed(2));
        assert_eq!(DOUBLE.vector_of(3).components(), Fixed(6));
    }

    #[test]
    fn each_element_and_each_member_starts_a_location() {
        assert_eq!(FLOAT.array_of(Fixed(3)).locations, Fixed(3));
        assert_eq!(FLOAT.followed_by(FLOAT.vector_of(2)).components(), Fixed(6));
    }

    #[test]
    fn the_end_counts_from_location_0() {
        let early = FLOAT.vector_of(4).placed_at(1, 0);
        let late = FLOAT.placed_at(2, 1);

        assert_eq!(early.or_later(late).components(), Fixed(10));
        assert_eq!(Slots::NONE.or_later(early).components(), Fixed(8));
    }
}
