//! A short cut for the instructions that compilers write by the million.
//!
//! An instruction is *plain* if its operands are names, simple numbers, vectors of registers and
//! simple addresses, with no comment among them: `@%p1 ld.global.u32 %r1, [%rd1+8];`.
//!
//! The short cut only notes where each part lies and what sort it is, and allocates nothing. At
//! anything else it gives up, and the grammar reads the statement from its start. So it never
//! reports an error, and what it takes must be exactly what the grammar would have made of it.

use super::register::{Register, leading_digits};
use super::scan::{blanks_end, word_end};
use crate::ast::{Address, Instruction, Operand, Spanned};
use std::ops::{Range, RangeInclusive};

/// An instruction with more operands than this is left to the grammar.
pub(crate) const MAX_OPERANDS: usize = 8;
/// So is a longer vector.
pub(crate) const MAX_ELEMENTS: u8 = 4;
/// So is a longer decimal integer, which may not fit in 64 bits.
const MAX_DIGITS: usize = 19;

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

/// What an operand is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Sort {
    Register(Register),
    /// Any other name.
    #[default]
    Name,
    Integer,
    /// `0f3F800000`
    Single,
    /// `0d3FF0000000000000`
    Double,
    /// `[%rd1+8]`
    RegisterAddress(Register),
    /// `[table+8]`
    NamedAddress,
    /// Registers of one stem in braces.
    Vector {
        /// The one with the highest number. If that is declared as part of a range, all are.
        highest: Register,
        length: u8,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlainOperand {
    pub(crate) span: Span,
    pub(crate) sort: Sort,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Guard {
    pub(crate) predicate: PlainOperand,
    is_negated: bool,
}

/// The places of a plain instruction's parts. One value is filled again and again.
#[derive(Debug, Default)]
// In this order, all that is used of most instructions lies together.
#[repr(C)]
pub(crate) struct PlainInstruction {
    pub(crate) start: usize,
    pub(crate) guard: Option<Guard>,
    pub(crate) mnemonic: Span,
    /// Whether any operand is a [`Sort::Name`] or a [`Sort::NamedAddress`].
    pub(crate) has_names: bool,
    operand_count: u8,
    operands: [PlainOperand; MAX_OPERANDS],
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
            at = blanks_end(bytes, guard.predicate.span.end());
        }

        if !bytes.get(at)?.is_ascii_lowercase() {
            return None;
        }
        let end = word_end(bytes, at);
        self.mnemonic = Span::new(at, end);
        let first_operand = match bytes.get(end..)?.first_chunk() {
            // Compilers write one of these, which are skipped without a loop.
            Some([b' ', b'!'..=b'~', _]) => end + " ".len(),
            Some([b' ', b'\t', b'!'..=b'~']) => end + " \t".len(),
            _ => blanks_end(bytes, end),
        };
        self.read_operands(bytes, first_operand)
    }

    #[inline(always)]
    fn read_operands(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        self.has_names = false;
        for index in 0..MAX_OPERANDS {
            let operand = &mut self.operands[index];
            let end;
            if let Some((register, register_end)) = Register::read(bytes, at) {
                operand.sort = Sort::Register(register);
                end = register_end;
            } else {
                (operand.sort, end) = read_other_operand(bytes, at)?;
                self.has_names |= matches!(operand.sort, Sort::Name | Sort::NamedAddress);
            }
            operand.span = Span::new(at, end);

            if *bytes.get(end)? == b';' {
                self.operand_count = index as u8 + 1;
                return Some(end + 1);
            }
            at = comma_end(bytes, end)?;
        }
        None
    }

    #[inline(always)]
    pub(crate) fn operands(&self) -> &[PlainOperand] {
        &self.operands[..self.operand_count.into()]
    }

    /// What the grammar would have built. `operands` is an empty vector to reuse.
    #[inline]
    pub(crate) fn build<'a>(
        &self,
        text: &'a str,
        mut operands: Vec<Spanned<Operand<'a>>>,
    ) -> Instruction<'a> {
        for &operand in self.operands() {
            operands.push(build_operand(text, operand));
        }
        Instruction {
            guard: self
                .guard
                .map(|guard| (guard.predicate.span.of(text), guard.is_negated)),
            mnemonic: self.mnemonic.of(text),
            operands,
        }
    }
}

/// Where the comma at `at` and any blanks after it end.
#[inline(always)]
fn comma_end(bytes: &[u8], at: usize) -> Option<usize> {
    // Compilers put one space after a comma, which this skips without a loop.
    if let Some([b',', b' ', b'!'..=b'~']) = bytes.get(at..at + 3) {
        return Some(at + ", ".len());
    }
    (*bytes.get(at)? == b',').then(|| blanks_end(bytes, at + 1))
}

/// Reads the `p` or `!p` that follows an `@`, and is followed by a space or a tab.
#[inline(always)]
fn read_guard(bytes: &[u8], at: usize) -> Option<Guard> {
    let is_negated = *bytes.get(at)? == b'!';
    let start = at + usize::from(is_negated);
    let (sort, end) = match Register::read(bytes, start) {
        Some((register, end)) => (Sort::Register(register), end),
        None => {
            let end = name_end(bytes, start).filter(|&end| !bytes[start..end].contains(&b'.'))?;
            (Sort::Name, end)
        }
    };

    let span = Span::new(start, end);
    matches!(bytes.get(end)?, b' ' | b'\t').then_some(Guard {
        predicate: PlainOperand { span, sort },
        is_negated,
    })
}

/// The sort of the operand at `at`, which is no register, and where it ends.
#[inline(always)]
fn read_other_operand(bytes: &[u8], at: usize) -> Option<(Sort, usize)> {
    Some(match bytes.get(at..)? {
        [b'0', b'x', ..] => (Sort::Integer, hexadecimal_end(bytes, at, 1..=16)?),
        [b'0', b'f', ..] => (Sort::Single, hexadecimal_end(bytes, at, 8..=8)?),
        [b'0', b'd', ..] => (Sort::Double, hexadecimal_end(bytes, at, 16..=16)?),
        [b'0'..=b'9', ..] => (Sort::Integer, integer_end(bytes, at)?),
        [b'-', ..] => (Sort::Integer, integer_end(bytes, at + 1)?),
        [b'[', ..] => read_address(bytes, at)?,
        [b'{', ..] => read_vector(bytes, at)?,
        _ => (Sort::Name, name_end(bytes, at)?),
    })
}

/// Where the name at `at` ends, if it starts as compilers' names do: `%r`, `a`, `$`, `_Z` or `__`.
/// A lone `_` is no name.
#[inline(always)]
pub(super) fn name_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        [b'%', b'a'..=b'z'] | [b'a'..=b'z' | b'$', _] | [b'_', b'A'..=b'Z' | b'_'] => {
            Some(word_end(bytes, at + 1))
        }
        _ => None,
    }
}

/// Where the digits of the decimal integer at `at` end. After a leading zero the base is another.
#[inline(always)]
pub(super) fn integer_end(bytes: &[u8], at: usize) -> Option<usize> {
    let mut end = at;
    if let Some(&word) = bytes.get(at..)?.first_chunk() {
        end += leading_digits(u32::from_le_bytes(word));
    }
    while bytes.get(end)?.is_ascii_digit() {
        end += 1;
    }

    let digits = &bytes[at..end];
    let is_decimal = matches!(digits, [_] | [b'1'..=b'9', ..]);
    (is_decimal && digits.len() <= MAX_DIGITS).then_some(end)
}

/// Where the number at `at` ends, if so many hexadecimal digits follow its `0x`, `0f` or `0d`.
#[inline(always)]
fn hexadecimal_end(bytes: &[u8], at: usize, counts: RangeInclusive<usize>) -> Option<usize> {
    let end = word_end(bytes, at);
    let digits = &bytes[at + "0x".len()..end];
    (counts.contains(&digits.len()) && digits.iter().all(u8::is_ascii_hexdigit)).then_some(end)
}

/// Reads the `[name]` or `[name+integer]` at `at`. The integer may be negative.
#[inline(always)]
fn read_address(bytes: &[u8], at: usize) -> Option<(Sort, usize)> {
    let (sort, mut end) = match Register::read(bytes, at + 1) {
        Some((register, end)) => (Sort::RegisterAddress(register), end),
        None => (Sort::NamedAddress, name_end(bytes, at + 1)?),
    };
    if *bytes.get(end)? == b'+' {
        let is_negative = bytes.get(end + 1) == Some(&b'-');
        end = integer_end(bytes, end + 1 + usize::from(is_negative))?;
    }
    (*bytes.get(end)? == b']').then_some((sort, end + 1))
}

/// Reads the `{%r1, %r2}` at `at`.
fn read_vector(bytes: &[u8], at: usize) -> Option<(Sort, usize)> {
    let (mut highest, mut end) = Register::read(bytes, at + 1)?;
    for length in 1..=MAX_ELEMENTS {
        if *bytes.get(end)? == b'}' {
            return Some((Sort::Vector { highest, length }, end + 1));
        }
        let (next, next_end) = Register::read(bytes, comma_end(bytes, end)?)?;
        if next.stem() != highest.stem() {
            return None;
        }
        highest = highest.max(next);
        end = next_end;
    }
    None
}

#[inline(always)]
fn build_operand(text: &str, operand: PlainOperand) -> Spanned<Operand<'_>> {
    let span = operand.span;
    let built = match operand.sort {
        Sort::Register(_) | Sort::Name => Operand::Name(span.of(text)),
        Sort::Integer => build_integer(text, span),
        Sort::Single | Sort::Double => Operand::Float(span.of(text)),
        Sort::RegisterAddress(_) | Sort::NamedAddress => {
            Operand::Address(build_address(text, span))
        }
        Sort::Vector { length, .. } => build_vector(text, span, length),
    };
    Spanned::new(built, span.start(), span.end())
}

fn build_vector(text: &str, span: Span, length: u8) -> Operand<'_> {
    let mut elements = Vec::with_capacity(length.into());
    let mut next = Some(span.start() + "{".len());
    while let Some(start) = next {
        let end = word_end(text.as_bytes(), start + "%".len());
        elements.push(Spanned::new(Operand::Name(&text[start..end]), start, end));
        next = comma_end(text.as_bytes(), end);
    }
    Operand::Vector(elements)
}

#[inline(always)]
fn build_integer(text: &str, span: Span) -> Operand<'_> {
    let written = span.of(text);
    let Some(digits) = written.strip_prefix('-') else {
        return Operand::Integer(written);
    };
    let start = span.start() + "-".len();
    let digits = Spanned::new(Operand::Integer(digits), start, span.end());
    Operand::Unary("-", Box::new(digits))
}

#[inline(always)]
fn build_address(text: &str, span: Span) -> Address<'_> {
    let base = span.base(text);
    let number = Span::new(base.end() + "+".len(), span.end() - "]".len());

    let mut offset = None;
    if number.start() < number.end() {
        let value = build_integer(text, number);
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
        let text = format!("{line:80}");
        let end = PlainInstruction::default().read(text.as_bytes(), 0);
        end.is_some()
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
            "mov.b64 %rd1, {%r1, %r2};",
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
            "mov.b64 %rd1, {%r1, %f2};",
            "mov.b32 %r1x, 1U;",
            "@%p1bra a;",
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
            include_str!("../../../../corpus/mutations/seeds/nvcc-memory-sm_80.ptx"),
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
