//! Finds where a name stands. The tree borrows its names from the text, and keeps no span for them.

/// Where `piece`, which is a slice of `text`, starts in it.
pub(super) fn offset_in(text: &str, piece: &str) -> usize {
    let offset = piece.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    offset.min(text.len())
}
