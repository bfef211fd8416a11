//! A short cut for the instructions that compilers write by the million.
//!
//! An instruction is *plain* if its operands are names, simple numbers and addresses such as
//! `[%rd1+8]`, with no comment among them: `@%p1 ld.global.u32 %r1, [%rd1+8];`.
//!
//! The short cut only notes where each part lies, and allocates nothing. At anything else it gives
//! up, and the grammar reads the statement from its start. So it never reports an error, and what
//! it takes must be exactly what the grammar would have made of the same text.

use super::scan::{blanks_end, word_end};
use crate::ast::{Address, Instruction, Operand, Spanned};
use std::ops::Range;

/// An instruction with more operands than this is left to the grammar.
pub(crate) const MAX_OPERANDS: usize = 8;

/// Where one part of an instruction lies in the source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    // The stream refuses text that 32 bits cannot span.
    start: u32,
    end: u32,
}

impl Span {
    #[inline(always)]
    fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    #[inline(always)]
    pub(crate) fn start(self) -> usize {
        self.start as usize
    }

    #[inline(always)]
    fn end(self) -> usize {
        self.end as usize
    }

    #[inline(always)]
    pub(crate) fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.end() - self.start()
    }

    #[inline(always)]
    pub(crate) fn of(self, text: &str) -> &str {
        &text[self.range()]
    }

    /// The name in the address that lies here.
    #[inline(always)]
    pub(crate) fn base(self, text: &str) -> Self {
        let start = self.start() + "[".len();
        // A name's first byte may be `%`, which is no word character.
        let end = word_end(text.as_bytes(), start + 1);
        Self::new(start, end)
    }
}

#[derive(Clone, Copy, Debug)]
struct Guard {
    predicate: Span,
    is_negated: bool,
}

/// The places of a plain instruction's parts. One value is filled again and again.
#[derive(Debug, Default)]
pub(crate) struct PlainInstruction {
    pub(crate) start: usize,
    guard: Option<Guard>,
    pub(crate) mnemonic: Span,
    operands: [Span; MAX_OPERANDS],
    operand_count: usize,
}

impl PlainInstruction {
    /// Reads the instruction at `at` if it is plain, and gives the offset after its `;`.
    #[inline(always)]
    pub(crate) fn read(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        self.start = at;
        self.guard = None;
        if *bytes.get(at)? == b'@' {
            let guard = read_guard(bytes, at + 1)?;
            self.guard = Some(guard);
            at = blanks_end(bytes, guard.predicate.end());
        }

        if !bytes.get(at)?.is_ascii_lowercase() {
            return None;
        }
        let end = word_end(bytes, at);
        self.mnemonic = Span::new(at, end);
        self.read_operands(bytes, blanks_end(bytes, end))
    }

    #[inline(always)]
    fn read_operands(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        for index in 0..MAX_OPERANDS {
            let end = match *bytes.get(at)? {
                b'0'..=b'9' => number_end(bytes, at)?,
                b'-' => integer_end(bytes, at + 1)?,
                b'[' => address_end(bytes, at)?,
                _ => name_end(bytes, at)?,
            };
            self.operands[index] = Span::new(at, end);

            match bytes.get(end..)? {
                // Compilers put one space after a comma, which this skips without a loop.
                [b',', b' ', b'!'..=b'~', ..] => at = end + ", ".len(),
                [b',', ..] => at = blanks_end(bytes, end + 1),
                [b';', ..] => {
                    self.operand_count = index + 1;
                    return Some(end + 1);
                }
                _ => return None,
            }
        }
        None
    }

    #[inline(always)]
    pub(crate) fn predicate(&self) -> Option<Span> {
        self.guard.map(|guard| guard.predicate)
    }

    /// An operand is a number if it starts with a digit or `-`, an address if with `[`, or else a
    /// name.
    #[inline(always)]
    pub(crate) fn operands(&self) -> &[Span] {
        &self.operands[..self.operand_count]
    }

    /// What the grammar would have built. `operands` is an empty vector to reuse.
    #[inline]
    pub(crate) fn build<'a>(
        &self,
        text: &'a str,
        mut operands: Vec<Spanned<Operand<'a>>>,
    ) -> Instruction<'a> {
        for &span in self.operands() {
            operands.push(build_operand(text, span));
        }
        Instruction {
            guard: self
                .guard
                .map(|guard| (guard.predicate.of(text), guard.is_negated)),
            mnemonic: self.mnemonic.of(text),
            operands,
        }
    }
}

/// Reads the `p` or `!p` that follows an `@`.
#[inline(always)]
fn read_guard(bytes: &[u8], at: usize) -> Option<Guard> {
    let is_negated = *bytes.get(at)? == b'!';
    let start = at + usize::from(is_negated);
    let end = name_end(bytes, start)?;
    if bytes[start..end].contains(&b'.') {
        return None;
    }
    Some(Guard {
        predicate: Span::new(start, end),
        is_negated,
    })
}

/// Where the name at `at` ends, if it starts as compilers' names do: `%r`, `a`, `$`, `_Z` or `__`.
/// A lone `_` is no name.
#[inline(always)]
fn name_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        [b'%', b'a'..=b'z'] | [b'a'..=b'z' | b'$', _] | [b'_', b'A'..=b'Z' | b'_'] => {
            Some(word_end(bytes, at + 1))
        }
        _ => None,
    }
}

/// Where the decimal integer at `at` ends. After a leading zero the base is another.
#[inline(always)]
fn integer_end(bytes: &[u8], at: usize) -> Option<usize> {
    let end = word_end(bytes, at);
    let digits = &bytes[at..end];
    let starts_as_decimal = matches!(digits, [b'0'] | [b'1'..=b'9', ..]);
    (starts_as_decimal && digits.iter().all(u8::is_ascii_digit)).then_some(end)
}

/// Where the number at `at` ends: a decimal or hexadecimal integer, or the exact bits of a float.
#[inline(always)]
fn number_end(bytes: &[u8], at: usize) -> Option<usize> {
    let counts = match bytes[at..] {
        [b'0', b'x', ..] => 1..=16,
        [b'0', b'f', ..] => 8..=8,
        [b'0', b'd', ..] => 16..=16,
        _ => return integer_end(bytes, at),
    };
    let end = word_end(bytes, at);
    let digits = &bytes[at + "0x".len()..end];
    (counts.contains(&digits.len()) && digits.iter().all(u8::is_ascii_hexdigit)).then_some(end)
}

/// Where the `[name]` or `[name+integer]` at `at` ends. The integer may be negative.
#[inline(always)]
fn address_end(bytes: &[u8], at: usize) -> Option<usize> {
    let mut end = name_end(bytes, at + 1)?;
    if *bytes.get(end)? == b'+' {
        let is_negative = bytes.get(end + 1) == Some(&b'-');
        end = integer_end(bytes, end + 1 + usize::from(is_negative))?;
    }
    (*bytes.get(end)? == b']').then_some(end + 1)
}

#[inline(always)]
fn build_operand(text: &str, span: Span) -> Spanned<Operand<'_>> {
    let operand = match text.as_bytes()[span.range()] {
        [b'0', b'f' | b'd', ..] => Operand::Float(span.of(text)),
        [b'0'..=b'9', ..] => Operand::Integer(span.of(text)),
        [b'-', ..] => build_negative(text, span),
        [b'[', ..] => Operand::Address(build_address(text, span)),
        _ => Operand::Name(span.of(text)),
    };
    Spanned::new(operand, span.start(), span.end())
}

fn build_negative(text: &str, span: Span) -> Operand<'_> {
    let start = span.start() + "-".len();
    let digits = Operand::Integer(&text[start..span.end()]);
    Operand::Unary("-", Box::new(Spanned::new(digits, start, span.end())))
}

#[inline(always)]
fn build_address(text: &str, span: Span) -> Address<'_> {
    let base = span.base(text);
    let number = Span::new(base.end() + "+".len(), span.end() - "]".len());

    let mut offset = None;
    if number.start() < number.end() {
        let value = match text.as_bytes()[number.start()] {
            b'-' => build_negative(text, number),
            _ => Operand::Integer(number.of(text)),
        };
        offset = Some(Box::new(Spanned::new(value, number.start(), number.end())));
    }
    Address {
        base: Some(base.of(text)),
        offset,
        more: Box::default(),
        unified: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ast::Statement;
    use crate::grammar::context::{Grammar, Place};
    use crate::grammar::scan::blank;

    fn is_plain(line: &str) -> bool {
        PlainInstruction::default()
            .read(line.as_bytes(), 0)
            .is_some()
    }

    #[test]
    fn what_compilers_mostly_write_is_plain() {
        for line in [
            "add.s32 \t%r1, %r2, 10;",
            "@!%p1 bra $L__BB0_2;",
            "ld.param.u64 %rd1, [_Z1kPf_param_0];",
            "st.global.u32 [%rd1+-8],%r1;",
            "selp.b32 %r1, -1, 0xff, %p1;",
            "mov.f32 %f1, 0f3F800000;",
        ] {
            assert!(is_plain(line), "{line}");
        }
    }

    #[test]
    fn the_rest_is_left_to_the_grammar() {
        for line in [
            "ret;",
            "add.s32 %r1, %r2, - 1;",
            "add.s32 %r1, %r2, 010;",
            "mov.f32 %f1, 1.0;",
            "mov.b64 %rd1, {%r1, %r2};",
            "mov.b32 %r1, /* x */ %r2;",
            "atom.add.u32 _, [%rd1], 1;",
            "ld.shared::cta.u32 %r1, [%r2];",
            "op a, b, c, d, e, f, g, h, i;",
            "mov.b32 %r1, %r2",
        ] {
            assert!(!is_plain(line), "{line}");
        }
    }

    /// Starting in the middle of statements and comments makes odd input out of ordinary files.
    #[test]
    fn it_builds_what_the_grammar_builds_from_any_offset() {
        let mut taken = 0;
        for text in [
            include_str!("../../../../corpus/ptx/syntax.ptx"),
            include_str!("../../../../corpus/ptx/nvcc.ptx"),
        ] {
            for at in 0..text.len() {
                let mut plain = PlainInstruction::default();
                let Some(end) = plain.read(text.as_bytes(), at) else {
                    continue;
                };
                taken += 1;

                let built = Statement::Instruction(plain.build(text, Vec::new()));
                let grammar = Grammar::for_text(text);
                let parsed = grammar.statement(&text[at..], Place::Code, &mut Vec::new());
                let (rest, parsed) = parsed.unwrap();
                // Unlike `==`, the debug form shows the spans.
                assert_eq!(format!("{built:?}"), format!("{parsed:?}"));
                assert_eq!(blank(&text[end..]).len(), rest.len(), "{built}");
            }
        }
        assert!(taken > 500, "only {taken} were plain");
    }
}
