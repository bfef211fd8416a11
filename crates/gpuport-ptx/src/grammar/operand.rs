//! Operands and constant expressions.

use super::context::{Grammar, MAX_LIST};
use super::failure::{Parsed, expected};
use super::scan::{Class, blank};
use super::token::{after, dotted, number, selected_name, symbol};
use crate::ast::{Address, Operand, Spanned};
use nom::Parser;
use nom::sequence::delimited;

pub(super) type Node<'a> = Spanned<Operand<'a>>;

/// How tightly an operator binds, weakest first. These are the precedences of C.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// Weaker than any operator.
    Lowest,
    Assignment,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
    /// Anything that is not split by an operator.
    Term,
}

impl Precedence {
    /// How tightly the operand holds together.
    pub(crate) fn of(operand: &Operand<'_>) -> Self {
        match operand {
            Operand::Conditional(_) => Self::Lowest,
            Operand::Pair(_) => Self::BitOr,
            Operand::Binary(spelling, _) => {
                Operator::at_start_of(spelling).map_or(Self::Lowest, |found| found.precedence)
            }
            _ => Self::Term,
        }
    }
}

#[derive(Clone, Copy)]
struct Operator {
    spelling: &'static str,
    precedence: Precedence,
}

impl Operator {
    /// The binary operator that `input` starts with.
    fn at_start_of(input: &str) -> Option<Self> {
        let (spelling, precedence) = match input.as_bytes() {
            [b'|', b'|', ..] => ("||", Precedence::Or),
            [b'&', b'&', ..] => ("&&", Precedence::And),
            [b'=', b'=', ..] => ("==", Precedence::Equality),
            [b'!', b'=', ..] => ("!=", Precedence::Equality),
            [b'<', b'=', ..] => ("<=", Precedence::Comparison),
            [b'>', b'=', ..] => (">=", Precedence::Comparison),
            [b'<', b'<', ..] => ("<<", Precedence::Shift),
            [b'>', b'>', ..] => (">>", Precedence::Shift),
            // This sets a field in the initialiser of a texture or sampler.
            [b'=', ..] => ("=", Precedence::Assignment),
            [b'|', ..] => ("|", Precedence::BitOr),
            [b'^', ..] => ("^", Precedence::BitXor),
            [b'&', ..] => ("&", Precedence::BitAnd),
            [b'<', ..] => ("<", Precedence::Comparison),
            [b'>', ..] => (">", Precedence::Comparison),
            [b'+', ..] => ("+", Precedence::Sum),
            [b'-', ..] => ("-", Precedence::Sum),
            [b'*', ..] => ("*", Precedence::Product),
            [b'/', ..] => ("/", Precedence::Product),
            // `%3` and `%r` are names.
            [b'%', next, ..] if Class::WORD.has(*next) => return None,
            [b'%', ..] => ("%", Precedence::Product),
            _ => return None,
        };
        Some(Self {
            spelling,
            precedence,
        })
    }

    /// Between two things that can be written to, as in `setp p|q, …`, a `|` makes a pair.
    fn apply<'a>(self, left: Node<'a>, right: Node<'a>) -> Operand<'a> {
        let is_pair = self.spelling == "|" && is_destination(&left) && is_destination(&right);
        let sides = Box::new([left, right]);
        if is_pair {
            Operand::Pair(sides)
        } else {
            Operand::Binary(self.spelling, sides)
        }
    }
}

fn is_destination(operand: &Node<'_>) -> bool {
    matches!(
        operand.node,
        Operand::Name(_) | Operand::Sink | Operand::Vector(_)
    )
}

#[inline(always)]
pub(super) fn ends_operand(input: &str) -> bool {
    matches!(
        input.as_bytes().first(),
        Some(b',' | b';' | b']' | b'}' | b')')
    )
}

fn name_or_sink(name: &str) -> Operand<'_> {
    if name == "_" {
        Operand::Sink
    } else {
        Operand::Name(name)
    }
}

impl Grammar {
    /// One or more operands with commas between them, which are added to `operands`.
    #[inline]
    pub(super) fn operands_into<'a>(
        self,
        mut input: &'a str,
        operands: &mut Vec<Node<'a>>,
    ) -> Parsed<'a, ()> {
        loop {
            let (rest, operand) = self.operand(input)?;
            operands.push(operand);
            match after(b',', rest) {
                Some(_) if operands.len() == MAX_LIST => return expected(rest, "fewer operands"),
                Some(next) => input = next,
                None => return Ok((rest, ())),
            }
        }
    }

    /// Nine operands in ten are a bare name, which needs none of the grammar of expressions.
    #[inline(always)]
    pub(crate) fn operand(self, input: &str) -> Parsed<'_, Node<'_>> {
        match selected_name(input) {
            Ok((rest, name)) if ends_operand(rest) => {
                let start = self.offset_of(input);
                Ok((
                    rest,
                    Spanned::new(name_or_sink(name), start, start + name.len()),
                ))
            }
            _ => self.expression(input),
        }
    }

    /// A whole expression, which may be `condition ? a : b`.
    fn expression(self, input: &str) -> Parsed<'_, Node<'_>> {
        let (rest, condition) = self.binary(input, Precedence::Lowest)?;
        let Some(branches) = after(b'?', rest) else {
            return Ok((rest, condition));
        };

        let inner = self.inside(rest)?;
        let (rest, if_true) = inner.expression(branches)?;
        let (rest, ()) = symbol(b':')(rest)?;
        let (rest, if_false) = inner.expression(rest)?;
        let conditional = Operand::Conditional(Box::new([condition, if_true, if_false]));
        Ok((rest, self.spanned(input, rest, conditional)))
    }

    /// Terms that are joined by operators that bind more tightly than `outer`, grouped leftwards.
    fn binary(mut self, input: &str, outer: Precedence) -> Parsed<'_, Node<'_>> {
        let (mut rest, mut left) = self.term(input)?;
        while !ends_operand(rest)
            && let Some(operator) = Operator::at_start_of(rest)
            && operator.precedence > outer
        {
            // This loop does not recurse, but the tree gets deeper, and dropping a tree does.
            self = self.deeper_by(1, rest)?;
            let right_input = blank(&rest[operator.spelling.len()..]);
            let (after_right, right) = self.binary(right_input, operator.precedence)?;
            rest = after_right;
            left = self.spanned(input, rest, operator.apply(left, right));
        }
        Ok((rest, left))
    }

    /// An operand with no binary operator outside its brackets.
    fn term(self, input: &str) -> Parsed<'_, Node<'_>> {
        let after_first = || blank(&input[1..]);
        let (rest, operand) = match input.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number_or_mask(input),
            [b'[', ..] => self.inside(input)?.address(after_first()),
            [b'{', ..] => self.vector(input),
            [b'(', ..] => self.cast_or_list(input),
            [b'-', ..] => self.inside(input)?.prefixed("-", after_first()),
            [b'+', ..] => self.inside(input)?.prefixed("+", after_first()),
            [b'!', ..] => self.inside(input)?.prefixed("!", after_first()),
            [b'~', ..] => self.inside(input)?.prefixed("~", after_first()),
            [b'.', ..] => section_name(input),
            _ => self.named(input),
        }?;
        Ok((rest, self.spanned(input, rest, operand)))
    }

    /// A number, or a mask as in `0xFF00(table)`.
    #[inline]
    fn number_or_mask(self, input: &str) -> Parsed<'_, Operand<'_>> {
        match number(input)? {
            (rest, Operand::Integer(mask)) if rest.starts_with('(') => self.applied(mask, rest),
            number => Ok(number),
        }
    }

    /// `name`, `name(argument)` or `name[index]`.
    #[inline]
    fn named(self, input: &str) -> Parsed<'_, Operand<'_>> {
        let Ok((rest, name)) = selected_name(input) else {
            return expected(input, "an operand");
        };
        match rest.as_bytes().first() {
            Some(b'(') => self.applied(name, rest),
            Some(b'[') => {
                let (rest, index) = self.bracketed(rest, b']')?;
                Ok((rest, Operand::Index(name, index)))
            }
            _ => Ok((rest, name_or_sink(name))),
        }
    }

    /// The `(argument)` after `head`.
    fn applied<'a>(self, head: &'a str, input: &'a str) -> Parsed<'a, Operand<'a>> {
        let (rest, argument) = self.bracketed(input, b')')?;
        Ok((rest, Operand::Apply(head, argument)))
    }

    /// One operand between the bracket that `input` starts with and `close`.
    fn bracketed(self, input: &str, close: u8) -> Parsed<'_, Box<Node<'_>>> {
        let (rest, operand) = self.inside(input)?.operand(blank(&input[1..]))?;
        let (rest, ()) = symbol(close)(rest)?;
        Ok((rest, Box::new(operand)))
    }

    /// The term after a unary operator or a cast.
    fn prefixed<'a>(self, operator: &'static str, input: &'a str) -> Parsed<'a, Operand<'a>> {
        let (rest, operand) = self.term(input)?;
        Ok((rest, Operand::Unary(operator, Box::new(operand))))
    }

    fn vector(self, input: &str) -> Parsed<'_, Operand<'_>> {
        let (rest, items) = self.list(input, b'}')?;
        Ok((rest, Operand::Vector(items)))
    }

    fn cast_or_list(self, input: &str) -> Parsed<'_, Operand<'_>> {
        match delimited(symbol(b'('), dotted, symbol(b')')).parse(input) {
            Ok((rest, "s64")) => self.inside(input)?.prefixed("(.s64)", rest),
            Ok((rest, "u64")) => self.inside(input)?.prefixed("(.u64)", rest),
            _ => {
                let (rest, items) = self.list(input, b')')?;
                Ok((rest, Operand::List(items)))
            }
        }
    }

    /// Any operands between the bracket that `input` starts with and `close`.
    fn list(self, input: &str, close: u8) -> Parsed<'_, Vec<Node<'_>>> {
        let first = blank(&input[1..]);
        let mut items = Vec::new();
        if let Some(rest) = after(close, first) {
            return Ok((rest, items));
        }
        let (rest, ()) = self.inside(input)?.operands_into(first, &mut items)?;
        let (rest, ()) = symbol(close)(rest)?;
        Ok((rest, items))
    }

    /// What follows the `[` of `[base+offset, more].unified`.
    fn address(self, input: &str) -> Parsed<'_, Operand<'_>> {
        let (mut rest, base) = match selected_name(input) {
            Ok((rest, name)) if ends_operand(rest) || rest.starts_with(['+', '-']) => {
                (rest, Some(name))
            }
            _ => (input, None),
        };

        let mut offset = None;
        if base.is_none() || !ends_operand(rest) {
            // The `+` after a base is no part of the offset, and a `-` is.
            let start = base.and(after(b'+', rest)).unwrap_or(rest);
            let (after_offset, expression) = self.expression(start)?;
            offset = Some(Box::new(expression));
            rest = after_offset;
        }

        let mut more = Vec::new();
        if let Some(next) = after(b',', rest) {
            (rest, ()) = self.operands_into(next, &mut more)?;
        }

        let (rest, ()) = symbol(b']')(rest)?;
        let after_unified = rest.strip_prefix(".unified");
        let address = Address {
            base,
            offset,
            more: more.into(),
            unified: after_unified.is_some(),
        };
        Ok((after_unified.map_or(rest, blank), Operand::Address(address)))
    }
}

/// Debug sections refer to each other by names that start with a dot, such as `.debug_line`.
fn section_name(input: &str) -> Parsed<'_, Operand<'_>> {
    let (rest, word) = dotted(input)?;
    Ok((rest, Operand::Name(&input[..".".len() + word.len()])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Operand<'_> {
        let (rest, operand) = Grammar::for_text(text).operand(text).unwrap();
        assert_eq!(rest, "");
        operand.node
    }

    /// The operand with each binary operation in parentheses.
    fn grouped(operand: &Operand<'_>) -> String {
        let Operand::Binary(operator, sides) = operand else {
            return operand.to_string();
        };
        let [left, right] = sides.as_ref();
        format!(
            "({} {operator} {})",
            grouped(&left.node),
            grouped(&right.node)
        )
    }

    fn address(text: &str) -> Address<'_> {
        match parse(text) {
            Operand::Address(address) => address,
            other => panic!("not an address: {other:?}"),
        }
    }

    #[test]
    fn operators_bind_as_in_c() {
        assert_eq!(
            grouped(&parse("1||2&&3|4^5&6==7<8<<9+10*-11")),
            "(1 || (2 && (3 | (4 ^ (5 & (6 == (7 < (8 << (9 + (10 * -11))))))))))"
        );
    }

    #[test]
    fn a_register_after_a_lost_comma_is_no_remainder() {
        let text = "a %r1";
        assert_eq!(Grammar::for_text(text).operand(text).unwrap().0, "%r1");
    }

    #[test]
    fn equal_operators_group_leftwards() {
        assert_eq!(grouped(&parse("1 - 2 + 3")), "((1 - 2) + 3)");
    }

    #[test]
    fn a_bar_makes_a_pair_only_of_destinations() {
        assert!(matches!(parse("{a, b}|_"), Operand::Pair(_)));
        assert!(matches!(parse("a|1"), Operand::Binary("|", _)));
    }

    #[test]
    fn a_type_in_parentheses_is_a_cast() {
        assert!(matches!(parse("( .u64 ) 1"), Operand::Unary("(.u64)", _)));
        assert!(matches!(parse("(a)"), Operand::List(_)));
    }

    #[test]
    fn a_bracket_after_a_name_or_an_integer_applies_it() {
        assert!(matches!(parse("generic(a)"), Operand::Apply("generic", _)));
        assert!(matches!(parse("0xff(a)"), Operand::Apply("0xff", _)));
        assert!(matches!(parse("a[1]"), Operand::Index("a", _)));
    }

    #[test]
    fn an_offset_keeps_its_minus_and_loses_its_plus() {
        assert_eq!(address("[a+4]").offset.unwrap().to_string(), "4");
        assert_eq!(address("[a - 4]").offset.unwrap().to_string(), "-4");
        assert_eq!(address("[a]").offset, None);
    }

    #[test]
    fn an_address_need_not_have_a_base() {
        assert_eq!(address("[+16]").offset.unwrap().to_string(), "+16");
        assert_eq!(address("[a*2]").base, None);
    }

    #[test]
    fn an_address_may_hold_a_sampler_and_coordinates() {
        assert_eq!(address("[t, s, {x, y}]").more.len(), 2);
    }

    #[test]
    fn too_many_operands_are_refused() {
        let text = "a,".repeat(MAX_LIST) + "b";
        let parsed = Grammar::for_text(&text).operands_into(&text, &mut Vec::new());
        assert_eq!(parsed, expected(",b", "fewer operands"));
    }
}
