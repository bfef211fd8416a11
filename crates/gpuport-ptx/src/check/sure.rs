//! The kinds of operand that a form is sure to take, whatever their values and the other operands.

use super::dependent::has_dependent_operands;
use super::kind::{Kind, Kinds};
use super::table::choices::Choices;
use super::table::rules::{Role, Rule, Shape};
use crate::grammar::plain::MAX_ELEMENTS;

/// What is sure to do for one operand.
#[derive(Clone, Copy)]
pub(super) struct Sure {
    pub(super) value: Kinds,
    pub(super) base: Kinds,
    /// For vectors of one element, of two, and so on.
    elements: [Kinds; MAX_ELEMENTS as usize],
}

/// One for each operand.
pub(super) struct SureOperands(pub(super) Box<[Sure]>);

impl Sure {
    const NOTHING: Self = Self {
        value: Kinds::NONE,
        base: Kinds::NONE,
        elements: [Kinds::NONE; MAX_ELEMENTS as usize],
    };
    pub(super) const PREDICATE: Self = Self {
        value: Kinds::of(Kind::Pred),
        ..Self::NOTHING
    };

    fn of(shapes: &[Shape]) -> Self {
        let mut sure = Self::NOTHING;
        for shape in shapes {
            let [place] = shape[..] else { continue };
            let kinds = beyond_doubt(place.choices);
            match place.role {
                Role::Value => sure.value = kinds,
                Role::Base => sure.base = kinds,
                Role::Vector(length) => {
                    if let Some(elements) = sure.elements.get_mut(length - 1) {
                        *elements = kinds;
                    }
                }
            }
        }
        sure
    }

    /// Whether it is the operand of a branch.
    #[inline(always)]
    pub(super) fn is_target(&self) -> bool {
        self.value == Kinds::of(Kind::Label)
    }

    #[inline(always)]
    pub(super) fn elements(&self, length: u8) -> Kinds {
        self.elements[usize::from(length - 1)]
    }
}

impl SureOperands {
    /// None if every instruction of the form must be checked in full.
    pub(super) fn of(rules: &[Rule]) -> Option<Self> {
        let rule = rules.first()?;
        if has_dependent_operands(rule.name) {
            return None;
        }
        let places = rule.operands.iter().map(|shapes| Sure::of(shapes));
        Some(Self(places.collect()))
    }
}

fn beyond_doubt(choices: &Choices) -> Kinds {
    let kinds = choices
        .kinds
        .without(choices.narrow | choices.doubtful | Kinds::PASSED);
    if choices.integers.is_empty() {
        kinds
    } else {
        kinds.without(Kinds::of(Kind::Integer))
    }
}
