//! Works out the type of `{a, b, c}` from its elements, as ptxas does.
//!
//! Each element must go with the one before it. If all are of one type, the vector has that type;
//! otherwise it is a vector of plain bits.

use super::describe;
use super::findings::{Checked, Finding, require};
use super::kind::{Kind, Kinds};
use super::part::{Oddity, Part};
use super::table::rules::Role;
use std::ops::Range;

/// A vector, of which some elements have been read.
#[derive(Default)]
pub(super) struct Elements {
    count: usize,
    kinds: Kinds,
    first: Option<Part>,
    /// The last one that is no sink.
    previous: Option<Kind>,
    first_register: Option<Kind>,
    has_sizes_that_differ: bool,
    /// Whether any is an element of a vector register.
    has_lane: bool,
}

impl Elements {
    pub(super) fn add(&mut self, element: Part, text: &str) -> Checked {
        let kind = element.kind;
        let allowed = Kinds::REGISTERS | Kinds::CONSTANTS | Kinds::SPECIAL | Kinds::of(Kind::Sink);
        let is_plain = element.role == Role::Value && element.oddity.is_harmless();
        // Some instructions do not notice these.
        if Kinds::VARIABLES.has(kind) {
            return Err(Finding::doubt(element.span.start, "a variable in a vector"));
        }
        if !allowed.has(kind) || !is_plain {
            let found = describe::part(&element, text);
            let message = format!("expected a register or a constant in a vector, found {found}");
            return Err(Finding::error(element.span.start, message));
        }

        if kind != Kind::Sink {
            if let Some(previous) = self.previous.replace(kind)
                && !may_follow(previous, kind)
            {
                let message = format!(
                    "the elements of a vector must be of one size and type, but {} follows {}",
                    describe::part(&element, text),
                    describe::kind(previous),
                );
                return Err(Finding::error(element.span.start, message));
            }
            if !kind.is_constant() {
                let first = self.first_register.get_or_insert(kind);
                self.has_sizes_that_differ |= first.bytes() != kind.bytes();
            }
        }

        self.count += 1;
        self.has_lane |= element.oddity == Oddity::Lane;
        self.kinds.add(kind);
        self.first.get_or_insert(element);
        Ok(())
    }

    pub(super) fn finish(self, span: Range<usize>) -> Checked<Part> {
        let message = "a vector needs an element that is not `_`";
        require(self.previous.is_some(), span.start, message)?;
        let first = self.first.as_ref().map_or(Kind::Sink, |first| first.kind);

        let mut vector = Part::new(first, span);
        vector.role = Role::Vector(self.count);
        vector.value = self.first.as_ref().map_or(0, |first| first.value);
        if self.kinds == Kinds::of(first) {
            return Ok(vector);
        }

        let mut others = self.kinds.without(Kinds::REGISTERS);
        if let Some(register) = self.first_register {
            vector.kind = register.untyped();
            // With sinks, ptxas does not always forget the type of the rest.
            if self.kinds == Kinds::of(register) | Kinds::of(Kind::Sink) {
                others.add(register);
            }
        }
        vector.oddity = if self.has_sizes_that_differ
            || (self.has_lane && self.kinds.meets(Kinds::CONSTANTS))
            || self.kinds.has(Kind::Pred)
            || self.kinds.has(Kind::SpecialPred)
        {
            Oddity::Unchecked
        } else {
            Oddity::Mixed {
                others,
                starts_with_constant: first.is_constant(),
            }
        };
        Ok(vector)
    }
}

/// A constant goes with any size.
fn may_follow(previous: Kind, next: Kind) -> bool {
    let sizes_agree =
        previous.is_constant() || next.is_constant() || previous.bytes() == next.bytes();
    sizes_agree && previous.class().goes_with(next.class())
}
