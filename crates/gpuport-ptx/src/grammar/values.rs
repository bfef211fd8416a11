//! Initialisers and other lists of values.
//!
//! They are checked as they pass and then dropped, so memory does not grow with their number.
//! Whoever wants the values parses the text again.

use super::context::Grammar;
use super::failure::{Failure, Parsed};
use super::operand::ends_operand;
use super::scan::{blank, written};
use super::token::{after, integer, symbol};
use crate::ast::{Operand, Spanned, Values};
use gpuport_core::{Error, ErrorKind};
use std::ops::Range;

impl Grammar {
    /// One value, or values in braces.
    pub(super) fn initializer(self, input: &str) -> Parsed<'_, Values<'_>> {
        let (rest, ()) = self.skip_initializer(input)?;
        Ok((rest, self.values_between(input, rest)))
    }

    /// One or more values with commas between them.
    pub(super) fn values(self, input: &str) -> Parsed<'_, Values<'_>> {
        let (rest, ()) = self.skip_values(input)?;
        Ok((rest, self.values_between(input, rest)))
    }

    #[inline]
    fn skip_initializer(self, input: &str) -> Parsed<'_, ()> {
        let Some(mut rest) = after(b'{', input) else {
            return self.skip_value(input);
        };
        let inner = self.inside(input)?;
        if !rest.starts_with('}') {
            (rest, ()) = inner.skip_values(rest)?;
        }
        symbol(b'}')(rest)
    }

    /// Nearly every value is a bare integer, which needs none of the grammar of expressions.
    #[inline]
    fn skip_value(self, input: &str) -> Parsed<'_, ()> {
        if let Ok((rest, _)) = integer(input)
            && ends_operand(rest)
        {
            return Ok((rest, ()));
        }
        let (rest, _value) = self.operand(input)?;
        Ok((rest, ()))
    }

    fn skip_values(self, mut input: &str) -> Parsed<'_, ()> {
        loop {
            let (rest, ()) = self.skip_initializer(input)?;
            match after(b',', rest) {
                Some(next) => input = next,
                None => return Ok((rest, ())),
            }
        }
    }

    fn values_between<'a>(self, input: &'a str, rest: &str) -> Values<'a> {
        let text = written(input, rest);
        let start = self.offset_of(input);
        Values(Spanned::new(text, start, start + text.len()))
    }
}

impl<'a> Values<'a> {
    /// Reads an initialiser such as `{1, generic(a)}`, or values with commas between them.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let remaining = match Grammar::for_text(text).values(blank(text)) {
            Ok(("", values)) => return Ok(values),
            Ok((rest, _)) => rest.len(),
            Err(failure) => Failure::from(failure).remaining,
        };
        let error = Error::new(
            ErrorKind::Syntax,
            "expected values with commas between them",
        );
        Err(error.placed_at((text.len() - remaining) as u64))
    }

    /// For text that was printed from values.
    pub(crate) fn unchecked(text: &'a str) -> Self {
        Self(Spanned::new(text, 0, text.len()))
    }

    /// Where one of its own values lies in its text, less any comment after that.
    pub(crate) fn place_of(&self, value: &Spanned<Operand<'_>>) -> Range<usize> {
        let start = value.span().start - self.0.span().start;
        let with_comments = &self.text()[start..][..value.span().len()];
        start..start + written(with_comments, "").len()
    }

    /// How many values or groups stand in its outer braces.
    pub(crate) fn outer_length(&self) -> Option<u64> {
        let grammar = self.grammar();
        let mut rest = after(b'{', self.text())?;
        let mut length = 0;
        while let Ok((after_item, ())) = grammar.skip_initializer(rest) {
            length += 1;
            rest = after(b',', after_item).unwrap_or(after_item);
        }
        Some(length)
    }

    /// The value that `rest`, a tail of its text, starts with, and what follows that.
    pub(crate) fn value_at(&self, rest: &'a str) -> Option<(&'a str, Spanned<Operand<'a>>)> {
        self.grammar().operand(rest).ok()
    }

    fn grammar(&self) -> Grammar {
        Grammar {
            end: self.0.span().end,
            // The nesting was checked when the text was first read.
            levels_left: u32::MAX,
        }
    }

    /// Each value in turn, with nested braces flattened.
    pub fn iter(&self) -> impl Iterator<Item = Spanned<Operand<'a>>> + use<'a> {
        let mut rest = self.text();
        let grammar = self.grammar();
        std::iter::from_fn(move || {
            while let Some(after_mark) = rest.strip_prefix(['{', '}', ',']) {
                rest = blank(after_mark);
            }
            let (after_value, value) = grammar.operand(rest).ok()?;
            rest = after_value;
            Some(value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_braces_are_flattened_and_values_keep_their_places() {
        let text = "{{1, a+2}, {}, /* x */ {-3}} // end\n;";
        let (rest, values) = Grammar::for_text(text).initializer(text).unwrap();
        assert_eq!(rest, ";");

        let found: Vec<&str> = values.iter().map(|value| &text[value.span()]).collect();
        assert_eq!(found, ["1", "a+2", "-3"]);
    }

    #[test]
    fn an_initialiser_ends_at_a_comma_and_a_list_does_not() {
        let text = "1, 2;";
        let grammar = Grammar::for_text(text);
        assert_eq!(grammar.initializer(text).unwrap().1.text(), "1");
        assert_eq!(grammar.values(text).unwrap().1.text(), "1, 2");
    }

    #[test]
    fn values_of_their_own_must_fill_their_text() {
        assert_eq!(Values::parse(" {1, 2} ").unwrap().text(), "{1, 2}");
        assert_eq!(Values::parse("1; 2").unwrap_err().offset(), Some(1));
    }

    #[test]
    fn every_value_is_checked() {
        let text = "{1, 2, ^}";
        assert!(Grammar::for_text(text).initializer(text).is_err());
    }
}
