//! The type of a variable or a parameter: its element, its length and its alignment.

use super::findings::{Checked, Finding, require};
use super::kind::Kind;
use crate::ast::{Operand, Spanned, Variable};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Layout {
    /// The kind of a register of its type, or that of a texture, surface or sampler reference.
    pub(super) scalar: Kind,
    /// The 4 of `.v4`, or else 1.
    pub(super) lanes: u8,
    pub(super) extent: Extent,
    pub(super) alignment: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    Single,
    /// So many elements, in one dimension.
    Array(u64),
    /// So many, over several.
    Nested(u64),
    /// `[]`, or `[0]`, which ptxas takes for the same.
    Unsized,
}

impl Layout {
    /// None for an array of no size. Sizes saturate, since the text is not trusted.
    pub(super) fn bytes(self) -> Option<u64> {
        let element = self.scalar.bytes() * u64::from(self.lanes);
        match self.extent {
            Extent::Single => Some(element),
            Extent::Array(length) | Extent::Nested(length) => Some(length.saturating_mul(element)),
            Extent::Unsized => None,
        }
    }

    /// Where it ends, if it is put at the first aligned place from `offset` on.
    pub(super) fn end_from(self, offset: u64) -> u64 {
        let start = offset.checked_next_multiple_of(self.alignment);
        let bytes = self.bytes().unwrap_or(0);
        start.unwrap_or(u64::MAX).saturating_add(bytes)
    }
}

/// As in `.align 8 .b8[24]`. The alignment is left out where it is the usual one.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.alignment != self.scalar.bytes() * u64::from(self.lanes) {
            write!(f, ".align {} ", self.alignment)?;
        }
        if self.lanes > 1 {
            write!(f, ".v{} ", self.lanes)?;
        }
        write!(f, ".{}", self.scalar.name())?;
        match self.extent {
            Extent::Single => Ok(()),
            Extent::Array(length) => write!(f, "[{length}]"),
            Extent::Nested(_) => f.write_str("[…][…]"),
            Extent::Unsized => f.write_str("[]"),
        }
    }
}

/// The length of each dimension of a variable whose name is at `offset`; 0 for `[]`.
pub(super) fn dimensions_of(variable: &Variable<'_>, offset: usize) -> Checked<Vec<u64>> {
    let mut lengths = Vec::new();
    for dimension in &variable.dimensions {
        let length = dimension.as_ref().map_or(Ok(0), length_of)?;
        let message = "only the first dimension of an array may have no size";
        require(length > 0 || lengths.is_empty(), offset, message)?;
        lengths.push(length);
    }
    Ok(lengths)
}

fn length_of(dimension: &Spanned<Operand<'_>>) -> Checked<u64> {
    let length = match dimension.node {
        Operand::Integer(_) | Operand::Name(_) => dimension.node.value(),
        _ => None,
    };
    let message = "expected a plain integer as the size of the array";
    let error = || Finding::error(dimension.span().start, message);
    length.and_then(|length| length.to_u64()).ok_or_else(error)
}

impl Extent {
    pub(super) fn of(dimensions: &[u64]) -> Self {
        match dimensions {
            [] => Self::Single,
            [0, ..] => Self::Unsized,
            [length] => Self::Array(*length),
            _ => Self::Nested(dimensions.iter().copied().fold(1, u64::saturating_mul)),
        }
    }
}
