//! Initialisers and other lists of values.
//!
//! They are checked as they pass and then dropped, so memory does not grow with their number.
//! Whoever wants the values parses the text again.

use super::context::Grammar;
use super::failure::Parsed;
use super::operand::ends_operand;
use super::scan::{blank, written};
use super::token::{after, integer, symbol};
use crate::ast::{Operand, Spanned, Values};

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
    /// Each value in turn, with nested braces flattened.
    pub fn iter(&self) -> impl Iterator<Item = Spanned<Operand<'a>>> + use<'a> {
        let mut rest = self.text();
        let grammar = Grammar {
            end: self.0.span().end,
            // The nesting was checked when the text was first read.
            levels_left: u32::MAX,
        };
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
    fn every_value_is_checked() {
        let text = "{1, 2, ^}";
        assert!(Grammar::for_text(text).initializer(text).is_err());
    }
}
