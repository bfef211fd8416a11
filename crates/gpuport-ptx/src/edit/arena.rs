//! A home for the text of new nodes.

use crate::ast::Item;
use crate::stream::Statements;
use crate::tree;
use bumpalo::Bump;
use gpuport_core::{Error, ErrorKind, Limits};
use std::fmt::{self, Display};

/// Owns text that was made while editing, for as long as a tree borrows it.
///
/// Make it before the tree, as the [`Source`](crate::Source) is.
#[derive(Default)]
pub struct Arena {
    memory: Bump,
}

impl Arena {
    /// An empty arena.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps what the value prints as: a name, a number or a [`Constant`](crate::Constant).
    pub fn text(&self, value: impl Display) -> &str {
        self.memory.alloc_str(&value.to_string())
    }

    /// Reads a few statements, from inside or outside a function, for insertion into a tree.
    ///
    /// The offset of an error is within the text given.
    pub fn items(&self, text: impl Display) -> Result<Vec<Item<'_>>, Error> {
        // Instructions are read only inside a block. The text may end in a `//` comment.
        let block = self.text(format_args!("{{{text}\n}}"));
        let mut tree = tree::with_comments(Statements::of_str(block, Limits::default()));

        if let Some(error) = tree.errors.first() {
            let offset = error.offset().unwrap_or(0).saturating_sub("{".len() as u64);
            return Err(Error::new(error.kind(), error.message()).placed_at(offset));
        }
        match tree.items.pop() {
            Some(block) if tree.items.is_empty() => Ok(block.body),
            _ => Err(Error::new(ErrorKind::Syntax, "a `}` closes nothing")),
        }
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arena").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_keep_their_blocks_and_comments() {
        let arena = Arena::new();
        let items = arena.items("{ exit; } ret; // done").unwrap();
        let printed: Vec<String> = items
            .iter()
            .map(|item| item.statement.to_string())
            .collect();
        assert_eq!(printed, ["{", "ret;", "// done"]);
        assert_eq!(items[0].body.len(), 1);
    }

    #[test]
    fn an_error_is_placed_in_the_text_given() {
        let error = Arena::new().items("mov a b;").unwrap_err();
        assert_eq!(error.offset(), Some("mov a ".len() as u64));
    }

    #[test]
    fn braces_must_be_paired() {
        for text in ["{ ret;", "ret; }", "} {"] {
            assert!(Arena::new().items(text).is_err(), "{text}");
        }
    }
}
