//! The parameters and results of a function, and what may be passed for them.

use super::kind::{Class, Kind};
use super::layout::{Extent, Layout};

/// What is said if [`Signature::has_small_scalar`].
pub(super) const SMALL_SCALAR: &str = "a predicate, or an integer of 8 or 16 bits, cannot be \
    passed to a function or returned by it; declare it as .b32";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    pub(super) results: Vec<Formal>,
    pub(super) parameters: Vec<Formal>,
    pub(super) is_noreturn: bool,
}

/// One parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formal {
    pub(super) layout: Layout,
    /// Whether it is a `.reg`, and not a `.param`.
    pub(super) is_register: bool,
}

impl Signature {
    /// What keeps the two from being declarations of one function.
    pub(super) fn difference_from(&self, other: &Self) -> Option<&'static str> {
        if self.parameters.len() != other.parameters.len() {
            Some("the number of its parameters")
        } else if self.parameters != other.parameters {
            Some("the type, state space or alignment of a parameter")
        } else if self.results != other.results {
            Some("its result")
        } else if self.is_noreturn != other.is_noreturn {
            Some("`.noreturn`")
        } else {
            None
        }
    }

    /// Whether it passes a predicate or a small integer by itself, for which the ABI has no way.
    pub(super) fn has_small_scalar(&self) -> bool {
        self.results.iter().chain(&self.parameters).any(|formal| {
            let Layout {
                scalar,
                lanes,
                extent,
                ..
            } = formal.layout;
            let is_small_integer = scalar.class() == Class::Integer && scalar.bytes() < 4;
            extent == Extent::Single && lanes == 1 && (is_small_integer || scalar == Kind::Pred)
        })
    }

    /// How many arguments a call must have at least. An array of no size may be left out.
    pub(super) fn fewest_arguments(&self) -> usize {
        let is_optional = |last: &Formal| last.layout.extent == Extent::Unsized;
        self.parameters.len() - usize::from(self.parameters.last().is_some_and(is_optional))
    }
}

impl Formal {
    /// Whether a register or a `.param` variable of this layout may be passed for it.
    pub(super) fn takes(self, given: Layout) -> bool {
        let own = self.layout;
        let types_agree = match (own.extent, given.extent) {
            (Extent::Single, Extent::Single) => {
                let is_predicate = |layout: Layout| layout.scalar == Kind::Pred;
                own.bytes() == given.bytes()
                    && own.lanes == given.lanes
                    && is_predicate(own) == is_predicate(given)
                    && own.scalar.class().goes_with(given.scalar.class())
            }
            (Extent::Single, _) | (_, Extent::Single | Extent::Nested(_)) => false,
            (Extent::Unsized, _) => elements_agree(own, given),
            _ => elements_agree(own, given) && own.bytes() == given.bytes(),
        };
        types_agree && own.alignment == given.alignment
    }

    pub(super) fn takes_constant(self, kind: Kind) -> bool {
        self.layout.extent == Extent::Single && self.layout.scalar.class().goes_with(kind.class())
    }
}

/// Those of two arrays must be of one type, unless either is plain bits.
fn elements_agree(first: Layout, second: Layout) -> bool {
    let has_bits = [first, second]
        .iter()
        .any(|it| it.scalar.class() == Class::Bits);
    first.lanes == second.lanes && (has_bits || first.scalar == second.scalar)
}
