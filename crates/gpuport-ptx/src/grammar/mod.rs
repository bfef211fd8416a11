//! The grammar, in nom. Each parser takes its input with leading blanks already skipped, and skips trailing ones.

mod directive;
mod operand;
mod plain;
mod token;

pub(crate) use operand::flattened_values;
pub(crate) use plain::Plain;
pub(crate) use token::{blank, integer_value, is_state_space, is_type, words};

use crate::ast::{Instruction, Operand, Spanned, Statement};
use nom::Parser;
use nom::combinator::opt;
use token::{mnemonic, name, symbol};

/// What the parser wanted, and how much input was left there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Failure {
    pub(crate) remaining: usize,
    pub(crate) expected: &'static str,
}

/// Stands in `Failure::expected` for input that is nested too deeply.
pub(crate) const LESS_NESTING: &str = "less nesting";

/// No list in a statement is longer than this, which bounds the memory of a stream.
const MAX_LIST: usize = 1 << 16;

impl nom::error::ParseError<&str> for Failure {
    fn from_error_kind(input: &str, _: nom::error::ErrorKind) -> Self {
        Self {
            remaining: input.len(),
            expected: "something else",
        }
    }

    fn append(_: &str, _: nom::error::ErrorKind, other: Self) -> Self {
        other
    }

    /// Of two alternatives, the one that got further explains the fault.
    fn or(self, other: Self) -> Self {
        if self.remaining < other.remaining {
            self
        } else {
            other
        }
    }
}

pub(crate) type Parsed<'a, T> = nom::IResult<&'a str, T, Failure>;

fn expected<'a, T>(input: &str, expected: &'static str) -> Parsed<'a, T> {
    Err(nom::Err::Error(Failure {
        remaining: input.len(),
        expected,
    }))
}

/// What parsers need beside their input.
#[derive(Clone, Copy)]
pub(crate) struct Grammar {
    /// Where the input ends in the source; the start of any tail of it follows.
    pub(crate) end: usize,
    /// How much more nesting is allowed.
    pub(crate) depth: u32,
}

impl Grammar {
    /// `node` was parsed from `from`, leaving `rest`; the blanks after it are left out of its span.
    #[inline]
    pub(crate) fn spanned<T>(self, from: &str, rest: &str, node: T) -> Spanned<T> {
        let start = self.end - from.len();
        let length = from.as_bytes()[..from.len() - rest.len()]
            .trim_ascii_end()
            .len();
        Spanned {
            node,
            start: start as u32,
            end: (start + length) as u32,
        }
    }

    /// A bracket takes several frames of the parser's stack, so it counts as four levels.
    fn deeper(self, input: &str) -> Result<Self, nom::Err<Failure>> {
        self.deeper_by(4, input)
    }

    fn deeper_by(self, levels: u32, input: &str) -> Result<Self, nom::Err<Failure>> {
        let too_deep = nom::Err::Failure(Failure {
            remaining: input.len(),
            expected: LESS_NESTING,
        });
        Ok(Self {
            depth: self.depth.checked_sub(levels).ok_or(too_deep)?,
            ..self
        })
    }

    /// `operands` is an empty vector to reuse.
    #[inline]
    pub(crate) fn statement<'a>(
        self,
        input: &'a str,
        in_section: bool,
        operands: &mut Vec<Spanned<Operand<'a>>>,
    ) -> Parsed<'a, Statement<'a>> {
        let (rest, guard) = match input.as_bytes() {
            [b'.', ..] => return self.directive(input, in_section),
            [b'{', ..] => return Ok((blank(&input[1..]), Statement::Block)),
            [b'}', ..] => return Ok((blank(&input[1..]), Statement::End)),
            [b'#', ..] | [b'@', b'@', ..] => {
                return token::verbatim_line.map(Statement::Verbatim).parse(input);
            }
            [b'@', ..] => (symbol(b'@'), opt(symbol(b'!')), name)
                .map(|(_, not, p)| Some((p, not.is_some())))
                .parse(input)?,
            _ => (input, None),
        };
        let (mut rest, mnemonic) = mnemonic(rest)?;
        if guard.is_none() && rest.starts_with(':') && !mnemonic.contains('.') {
            return Ok((blank(&rest[1..]), Statement::Label(mnemonic)));
        }
        if !rest.starts_with(';') {
            rest = self.operands_into(rest, operands)?.0;
        }
        let (rest, ()) = symbol(b';')(rest).or_else(|_| expected(rest, "`,` or `;`"))?;
        Ok((
            rest,
            Statement::Instruction(Instruction {
                guard,
                mnemonic,
                operands: std::mem::take(operands),
            }),
        ))
    }
}
