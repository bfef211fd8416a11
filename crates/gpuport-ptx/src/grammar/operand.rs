//! Operands and constant expressions.

use super::token::{blank, dotted, number, selected_name, symbol};
use super::{Grammar, MAX_LIST, Parsed, expected};
use crate::ast::{Address, Operand, Spanned, Values};
use nom::Parser;
use nom::bytes::complete::tag;
use nom::combinator::{opt, recognize, verify};
use nom::sequence::{delimited, preceded, terminated};

type Node<'a> = Spanned<Operand<'a>>;

/// C's operators and precedences, longer spellings first. `=` sets a field of a texture or sampler.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 19] = [
    ("||", 2), ("&&", 3), ("==", 7), ("!=", 7), ("<=", 8), (">=", 8), ("<<", 9), (">>", 9), ("=", 1), ("|", 4),
    ("^", 5), ("&", 6), ("<", 8), (">", 8), ("+", 10), ("-", 10), ("*", 11), ("/", 11), ("%", 11),
];

#[inline(always)]
fn ends_operand(input: &str) -> bool {
    matches!(
        input.as_bytes().first(),
        Some(b',' | b';' | b']' | b'}' | b')')
    )
}

fn named(name: &str) -> Operand<'_> {
    if name == "_" {
        Operand::Sink
    } else {
        Operand::Name(name)
    }
}

impl Grammar {
    #[inline]
    pub(super) fn operands_into<'a>(
        self,
        mut input: &'a str,
        operands: &mut Vec<Node<'a>>,
    ) -> Parsed<'a, ()> {
        loop {
            let (rest, operand) = self.operand(input)?;
            operands.push(operand);
            match symbol(b',')(rest) {
                Ok(_) if operands.len() == MAX_LIST => return expected(rest, "fewer operands"),
                Ok((next, ())) => input = next,
                Err(_) => return Ok((rest, ())),
            }
        }
    }

    /// Nine operands in ten are a bare name, which needs none of the expression grammar.
    #[inline(always)]
    pub(super) fn operand(self, input: &str) -> Parsed<'_, Node<'_>> {
        match selected_name(input) {
            Ok((rest, name)) if ends_operand(rest) => {
                let start = (self.end - input.len()) as u32;
                Ok((
                    rest,
                    Spanned {
                        node: named(name),
                        start,
                        end: start + name.len() as u32,
                    },
                ))
            }
            _ => self.expression(input),
        }
    }

    fn expression(self, input: &str) -> Parsed<'_, Node<'_>> {
        let (rest, condition) = self.binary(input, 0)?;
        if !rest.starts_with('?') {
            return Ok((rest, condition));
        }
        let inner = self.deeper(rest)?;
        let branch = |mark| preceded(symbol(mark), move |input| inner.expression(input));
        let (rest, (yes, no)) = (branch(b'?'), branch(b':')).parse(rest)?;
        Ok((
            rest,
            self.spanned(
                input,
                rest,
                Operand::Conditional(Box::new([condition, yes, no])),
            ),
        ))
    }

    /// Each operator of a chain makes the tree one level deeper, so each counts as nesting.
    fn binary(mut self, input: &str, weakest: u8) -> Parsed<'_, Node<'_>> {
        let (mut rest, mut left) = self.unary(input)?;
        while !ends_operand(rest) {
            let found = OPERATORS
                .iter()
                .find(|(operator, _)| rest.starts_with(operator));
            let Some(&(operator, strength)) = found.filter(|(_, strength)| *strength > weakest)
            else {
                break;
            };
            self = self.deeper_by(1, rest)?;
            let right;
            (rest, right) = self.binary(blank(&rest[operator.len()..]), strength)?;
            let is_result = |side: &Node<'_>| {
                matches!(
                    side.node,
                    Operand::Name(_) | Operand::Sink | Operand::Vector(_)
                )
            };
            let is_pair = operator == "|" && is_result(&left) && is_result(&right);
            let sides = Box::new([left, right]);
            left = self.spanned(
                input,
                rest,
                if is_pair {
                    Operand::Pair(sides)
                } else {
                    Operand::Binary(operator, sides)
                },
            );
        }
        Ok((rest, left))
    }

    fn unary(self, input: &str) -> Parsed<'_, Node<'_>> {
        let prefixed = |operator, rest| {
            let (rest, operand) = self.deeper(input)?.unary(rest)?;
            Ok((rest, Operand::Unary(operator, Box::new(operand))))
        };
        let (rest, operand) = match input.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => match number(input)? {
                (rest, Operand::Integer(mask)) if rest.starts_with('(') => {
                    self.suffixed(mask, rest)?
                }
                number => number,
            },
            [b'[', ..] => self.deeper(input)?.address(blank(&input[1..]))?,
            [b'{', ..] => self
                .list(input, b'}')
                .map(|(rest, items)| (rest, Operand::Vector(items)))?,
            [b'(', ..] => match delimited(symbol(b'('), dotted, symbol(b')')).parse(input) {
                Ok((rest, "s64")) => prefixed("(.s64)", rest)?,
                Ok((rest, "u64")) => prefixed("(.u64)", rest)?,
                _ => self
                    .list(input, b')')
                    .map(|(rest, items)| (rest, Operand::List(items)))?,
            },
            [b'-', ..] => prefixed("-", blank(&input[1..]))?,
            [b'+', ..] => prefixed("+", blank(&input[1..]))?,
            [b'!', ..] => prefixed("!", blank(&input[1..]))?,
            [b'~', ..] => prefixed("~", blank(&input[1..]))?,
            // Debug sections refer to each other by names such as `.debug_line`.
            [b'.', ..] => {
                dotted(input).map(|(rest, word)| (rest, Operand::Name(&input[..=word.len()])))?
            }
            _ => match selected_name(input).or_else(|_| expected(input, "an operand"))? {
                (rest, name) if rest.starts_with(['(', '[']) => self.suffixed(name, rest)?,
                (rest, name) => (rest, named(name)),
            },
        };
        Ok((rest, self.spanned(input, rest, operand)))
    }

    fn suffixed<'a>(self, head: &'a str, input: &'a str) -> Parsed<'a, Operand<'a>> {
        let inner = self.deeper(input)?;
        let within = |open, close| {
            delimited(
                symbol(open),
                move |input| inner.operand(input),
                symbol(close),
            )
            .map(Box::new)
        };
        if input.starts_with('(') {
            within(b'(', b')')
                .map(|argument| Operand::Apply(head, argument))
                .parse(input)
        } else {
            within(b'[', b']')
                .map(|index| Operand::Index(head, index))
                .parse(input)
        }
    }

    fn list(self, input: &str, close: u8) -> Parsed<'_, Vec<Node<'_>>> {
        let (mut rest, mut items) = (blank(&input[1..]), Vec::new());
        if symbol(close)(rest).is_err() {
            rest = self.deeper(input)?.operands_into(rest, &mut items)?.0;
        }
        Ok((symbol(close)(rest)?.0, items))
    }

    fn address(self, input: &str) -> Parsed<'_, Operand<'_>> {
        let offset = |base, input| {
            self.expression(input)
                .map(|(rest, offset)| (rest, (base, Some(Box::new(offset)))))
        };
        let (mut rest, (base, offset)) = match selected_name(input) {
            Ok((rest, base)) if ends_operand(rest) => (rest, (Some(base), None)),
            Ok((rest, base)) if rest.starts_with('+') => offset(Some(base), blank(&rest[1..]))?,
            Ok((rest, base)) if rest.starts_with('-') => offset(Some(base), rest)?,
            _ => offset(None, input)?,
        };
        let mut more = Vec::new();
        if let Ok((next, ())) = symbol(b',')(rest) {
            rest = self.operands_into(next, &mut more)?.0;
        }
        let (rest, unified) = preceded(
            symbol(b']'),
            opt(terminated(tag(".unified"), |i| Ok((blank(i), ())))),
        )
        .parse(rest)?;
        Ok((
            rest,
            Operand::Address(Address {
                base,
                offset,
                more: more.into(),
                unified: unified.is_some(),
            }),
        ))
    }

    /// One value, or values in braces. They are checked and dropped, so memory does not grow with their number.
    fn skip_initializer(self, input: &str) -> Parsed<'_, ()> {
        let Ok((rest, ())) = symbol(b'{')(input) else {
            return self.operand(input).map(|(rest, _)| (rest, ()));
        };
        let inner = self.deeper(input)?;
        let rest = if rest.starts_with('}') {
            rest
        } else {
            skip_separated(rest, |i| inner.skip_initializer(i))?.0
        };
        symbol(b'}')(rest)
    }

    pub(super) fn initializer(self, input: &str) -> Parsed<'_, Values<'_>> {
        let (rest, ()) = self.skip_initializer(input)?;
        Ok((rest, self.values_between(input, rest)))
    }

    pub(super) fn values(self, input: &str) -> Parsed<'_, Values<'_>> {
        let (rest, ()) = skip_separated(input, |input| self.skip_initializer(input))?;
        Ok((rest, self.values_between(input, rest)))
    }

    fn values_between<'a>(self, input: &'a str, rest: &str) -> Values<'a> {
        Values(self.spanned(
            input,
            &input[written(input, rest).len()..],
            written(input, rest),
        ))
    }
}

/// The text from `input` up to `rest`, less the blanks and comments at its end.
pub(super) fn written<'a>(input: &'a str, rest: &str) -> &'a str {
    let text = &input[..input.len() - rest.len()];
    let (mut end, mut next) = (0, text);
    while let Some(at) = memchr::memchr2(b'/', b'"', next.as_bytes()) {
        let skipped = match next.as_bytes()[at] {
            b'"' => next[at + 1..]
                .split_once('"')
                .map_or("", |(_, after)| after),
            _ => blank(&next[at..]),
        };
        let is_comment = next.as_bytes()[at] == b'/' && skipped.len() < next.len() - at;
        let after = if is_comment || next.as_bytes()[at] == b'"' {
            skipped
        } else {
            &next[at + 1..]
        };
        let kept = if is_comment {
            next[..at].trim_end()
        } else {
            &next[..next.len() - after.len()]
        };
        if !kept.is_empty() {
            end = text.len() - next.len() + kept.len();
        }
        next = after;
    }
    if next.trim_end().is_empty() {
        &text[..end]
    } else {
        text.trim_end()
    }
}

fn skip_separated<'a>(
    mut input: &'a str,
    item: impl Fn(&'a str) -> Parsed<'a, ()>,
) -> Parsed<'a, ()> {
    loop {
        let (rest, ()) = item(input)?;
        match symbol(b',')(rest) {
            Ok((next, ())) => input = next,
            Err(_) => return Ok((rest, ())),
        }
    }
}

/// The values of text that has been checked already, and that ends at `end` in its source.
pub(crate) fn flattened_values(mut text: &str, end: usize) -> impl Iterator<Item = Node<'_>> {
    let punctuation = |input| {
        recognize(verify(nom::character::complete::anychar, |c| {
            "{},".contains(*c)
        }))
        .parse(input)
    };
    std::iter::from_fn(move || {
        while let Ok::<_, nom::Err<super::Failure>>((rest, _)) = punctuation(text) {
            text = blank(rest);
        }
        let (rest, value) = Grammar {
            end,
            depth: u32::MAX,
        }
        .operand(text)
        .ok()?;
        text = rest;
        Some(value)
    })
}
