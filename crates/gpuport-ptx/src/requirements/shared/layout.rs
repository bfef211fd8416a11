//! Places shared variables as ptxas does, to find how many bytes they take with their padding.
//!
//! NVIDIA does not document the order. It was measured with `ptxas -v`, release 13.5.

use super::graph::Node;
use crate::requirements::footprint::Footprint;

/// A variable in static shared memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct SharedVariable {
    pub(super) group: Group,
    /// Its number among the module's shared variables, in order of declaration.
    pub(super) number: usize,
    pub(super) footprint: Footprint,
}

/// ptxas places the groups in this order, and the variables of a group as they are declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    /// At module scope, and `.visible`, `.weak` or `.extern`.
    Linked,
    /// At module scope, and private.
    Module,
    /// In this function, which uses it.
    UsedIn(Node),
    /// In the kernel, which never names it. It takes room all the same.
    UnusedInKernel,
    /// Likewise, in this device function.
    UnusedIn(Node),
}

impl Group {
    pub(super) fn is_unused(self) -> bool {
        matches!(self, Self::UnusedInKernel | Self::UnusedIn(_))
    }
}

/// The bytes that one kernel's variables take in an optimised build.
pub(super) fn optimised_size(mut variables: Vec<&SharedVariable>) -> u64 {
    variables.sort_unstable_by_key(|variable| (variable.group, variable.number));

    let mut end = 0;
    for variable in variables {
        let start = round_up(end, variable.footprint.alignment);
        end = start.saturating_add(variable.footprint.size);
    }
    end
}

/// The least that some variables take in any build: those in use, with no padding.
pub(super) fn used_bytes(variables: &[&SharedVariable]) -> u64 {
    let used = variables.iter().filter(|each| !each.group.is_unused());
    let sizes = used.map(|variable| variable.footprint.size);
    sizes.fold(0, u64::saturating_add)
}

/// The most that some variables can take, in whatever order they are placed.
#[derive(Clone, Copy, Default)]
pub(super) struct Bound {
    sizes: u64,
    /// The sum of the most padding that each variable can need in front of it.
    padding: u64,
    /// The bits that are set in any size.
    size_bits: u64,
    largest_alignment: u64,
}

impl Bound {
    pub(super) fn add(&mut self, variable: &SharedVariable) {
        let Footprint { size, alignment } = variable.footprint;
        self.sizes = self.sizes.saturating_add(size);
        self.padding = self.padding.saturating_add(alignment - 1);
        self.size_bits |= size;
        self.largest_alignment = self.largest_alignment.max(alignment);
    }

    pub(super) fn bytes(self) -> u64 {
        // Nothing is padded if the largest alignment, a power of two, divides every size.
        if self.size_bits.is_multiple_of(self.largest_alignment) {
            self.sizes
        } else {
            self.sizes.saturating_add(self.padding)
        }
    }
}

pub(super) fn round_up(bytes: u64, alignment: u64) -> u64 {
    let rounded = bytes.checked_next_multiple_of(alignment);
    rounded.unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable(group: Group, number: usize, size: u64, alignment: u64) -> SharedVariable {
        SharedVariable {
            group,
            number,
            footprint: Footprint { size, alignment },
        }
    }

    fn bound(variables: &[SharedVariable]) -> u64 {
        let mut bound = Bound::default();
        for variable in variables {
            bound.add(variable);
        }
        bound.bytes()
    }

    #[test]
    fn padding_follows_the_order_of_declaration() {
        let byte = variable(Group::Module, 0, 1, 1);
        let block = variable(Group::Module, 1, 64, 64);
        assert_eq!(optimised_size(vec![&block, &byte]), 128);
    }

    #[test]
    fn linked_variables_come_first() {
        let byte = variable(Group::Module, 0, 1, 1);
        let block = variable(Group::Linked, 1, 64, 64);
        assert_eq!(optimised_size(vec![&byte, &block]), 65);
    }

    #[test]
    fn the_bound_covers_the_worst_order() {
        let byte = variable(Group::Module, 0, 1, 1);
        let block = variable(Group::Module, 1, 64, 64);
        assert_eq!(bound(&[block, byte]), 128);
    }

    #[test]
    fn the_bound_has_no_padding_where_no_order_needs_any() {
        let words = variable(Group::Module, 0, 32, 4);
        let vectors = variable(Group::Module, 1, 64, 16);
        assert_eq!(bound(&[words, vectors]), 96);
        assert_eq!(bound(&[]), 0);
    }
}
