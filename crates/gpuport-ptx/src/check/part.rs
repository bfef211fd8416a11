//! A part of an operand, once its names are looked up.

use super::kind::{Kind, Kinds};
use super::table::rules::Role;
use std::ops::Range;

/// A whole operand, one side of a pair, or one item of an address.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// Which operand it belongs to.
    pub(super) position: usize,
    pub(super) role: Role,
    /// For a vector, the kind that ptxas makes of its elements together.
    pub(super) kind: Kind,
    /// The value of an integer, or the offset of an address.
    pub(super) value: i64,
    pub(super) oddity: Oddity,
    pub(super) span: Range<usize>,
}

/// What makes the table's answer for a part's kind less than the whole truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Oddity {
    None,
    /// `v.x`, one element of a vector register.
    Lane,
    /// `%tid` and its like, with no selector.
    SpecialVector,
    /// `name+4`, which ptxas may also take for an integer.
    Offset,
    /// `array[index]`, which may stand for a value or for an address.
    Indexed,
    /// A vector has these beside its registers. ptxas is sure to take it only if it takes vectors
    /// of each of them alone.
    Mixed {
        others: Kinds,
        /// ptxas then takes the size of the elements from the instruction, or not at all.
        starts_with_constant: bool,
    },
    /// It passes ptxas's checks by mistake, and may crash it later.
    Unchecked,
}

impl Oddity {
    /// Whether the part can stand in a vector or a call as any other of its kind can.
    pub(super) fn is_harmless(self) -> bool {
        matches!(self, Self::None | Self::Lane)
    }
}

impl Part {
    pub(super) fn new(kind: Kind, span: Range<usize>) -> Self {
        Self {
            position: 0,
            role: Role::Value,
            kind,
            value: 0,
            oddity: Oddity::None,
            span,
        }
    }
}
