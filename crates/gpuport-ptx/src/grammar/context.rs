//! What parsers need beside their input: where it lies in the source, and the bounds on it.

use super::failure::{Cause, Failure};
use crate::ast::Spanned;
use gpuport_core::{Limit, Limits};

/// No list in a statement is longer than this, which bounds the memory of a stream.
pub(super) const MAX_LIST: usize = 1 << 16;

/// A bracket takes several frames of the parser's stack, so it counts as several levels.
pub(crate) const BRACKET_LEVELS: u32 = 4;

/// What kind of block a statement stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Module,
    /// A function's body, or a block.
    Code,
    /// A `.section`, where `.b8` starts a line of data.
    Section,
}

/// The parsers that build spans or recurse are methods of this.
#[derive(Clone, Copy)]
pub(crate) struct Grammar {
    /// Where the input ends in the source. Every input is a tail, so this gives its offset.
    pub(crate) end: usize,
    /// How much more nesting is allowed.
    pub(crate) levels_left: u32,
}

impl Grammar {
    #[inline(always)]
    pub(super) fn offset_of(self, input: &str) -> usize {
        self.end - input.len()
    }

    /// Places a node that was parsed from `input` and left `rest`, less the blanks after it.
    #[inline]
    pub(crate) fn spanned<T>(self, input: &str, rest: &str, node: T) -> Spanned<T> {
        let start = self.offset_of(input);
        let consumed = &input.as_bytes()[..input.len() - rest.len()];
        Spanned::new(node, start, start + consumed.trim_ascii_end().len())
    }

    /// The grammar for what is inside the bracket, or after the prefix, that `input` starts with.
    pub(super) fn inside(self, input: &str) -> Result<Self, nom::Err<Failure>> {
        self.deeper_by(BRACKET_LEVELS, input)
    }

    /// Fails for good if the nesting is too deep: no alternative is tried after that.
    pub(super) fn deeper_by(self, levels: u32, input: &str) -> Result<Self, nom::Err<Failure>> {
        match self.levels_left.checked_sub(levels) {
            Some(levels_left) => Ok(Self {
                levels_left,
                ..self
            }),
            None => Err(nom::Err::Failure(Failure {
                remaining: input.len(),
                cause: Cause::TooDeep,
            })),
        }
    }

    /// The grammar for a whole text, with the default limit on nesting.
    pub(crate) fn for_text(text: &str) -> Self {
        Self {
            end: text.len(),
            levels_left: Limits::default().get(Limit::PtxDepth) as u32,
        }
    }
}
