//! A short cut for the instructions that compilers write by the million: names, integers and simple addresses.
//!
//! It builds what the grammar would, in place. For anything else it gives up, and the grammar reads the statement.

use super::token::{skip_blanks, word_end};
use crate::ast::{Address, Instruction, Operand, Spanned};

const MAX_OPERANDS: usize = 16;

#[inline(always)]
fn spanned(node: Operand<'_>, start: usize, end: usize) -> Spanned<Operand<'_>> {
    Spanned { node, start: start as u32, end: end as u32 }
}

/// Where the name at `at` ends. A lone `_` is left to the grammar.
#[inline(always)]
fn name_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        [b'%', b'a'..=b'z'] | [b'a'..=b'z' | b'$', _] | [b'_', b'A'..=b'Z' | b'_'] => Some(word_end(bytes, at + 1)),
        _ => None,
    }
}

/// Where the decimal integer at `at` ends.
#[inline(always)]
fn integer_end(bytes: &[u8], at: usize) -> Option<usize> {
    let end = word_end(bytes, at);
    matches!(&bytes[at..end], [b'0'] | [b'1'..=b'9', ..])
        .then_some(end)
        .filter(|&end| bytes[at..end].iter().all(u8::is_ascii_digit))
}

/// Reads the instruction at `at` into `into`, and gives the offset after its `;`.
#[inline]
pub(crate) fn plain_instruction<'a>(text: &'a str, mut at: usize, into: &mut Instruction<'a>) -> Option<usize> {
    let bytes = text.as_bytes();
    into.operands.clear();
    into.guard = None;
    if *bytes.get(at)? == b'@' {
        let is_negated = *bytes.get(at + 1)? == b'!';
        let start = at + 1 + usize::from(is_negated);
        let end = name_end(bytes, start).filter(|&end| !bytes[start..end].contains(&b'.'))?;
        into.guard = Some((text.get(start..end)?, is_negated));
        at = skip_blanks(bytes, end);
    }
    let end = bytes.get(at)?.is_ascii_lowercase().then(|| word_end(bytes, at))?;
    into.mnemonic = text.get(at..end)?;
    at = skip_blanks(bytes, end);
    while into.operands.len() < MAX_OPERANDS {
        let (operand, end) = match *bytes.get(at)? {
            b'0'..=b'9' => integer_end(bytes, at).and_then(|end| Some((Operand::Integer(text.get(at..end)?), end)))?,
            b'[' => address(text, at + 1)?,
            _ => name_end(bytes, at).and_then(|end| Some((Operand::Name(text.get(at..end)?), end)))?,
        };
        into.operands.push(spanned(operand, at, end));
        match *bytes.get(end)? {
            b',' => at = skip_blanks(bytes, end + 1),
            b';' => return Some(end + 1),
            _ => return None,
        }
    }
    None
}

#[inline]
fn address(text: &str, start: usize) -> Option<(Operand<'_>, usize)> {
    let bytes = text.as_bytes();
    let mut end = name_end(bytes, start)?;
    let mut address = Address { base: Some(text.get(start..end)?), offset: None, more: Box::default(), unified: false };
    if *bytes.get(end)? == b'+' {
        let digits = end + 1;
        end = integer_end(bytes, digits)?;
        address.offset = Some(Box::new(spanned(Operand::Integer(text.get(digits..end)?), digits, end)));
    }
    (*bytes.get(end)? == b']').then_some((Operand::Address(address), end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ast::Statement, grammar::Grammar};

    #[test]
    fn it_builds_what_the_grammar_builds_from_any_offset() {
        let mut taken = 0;
        for text in [include_str!("../../../../corpus/ptx/syntax.ptx"), include_str!("../../../../corpus/ptx/nvcc.ptx")]
        {
            for at in 0..text.len() {
                let mut ours = Instruction::default();
                let Some(end) = plain_instruction(text, at, &mut ours) else { continue };
                let (rest, theirs) =
                    Grammar { end: text.len(), depth: 200 }.statement(&text[at..], false, &mut Vec::new()).unwrap();
                assert_eq!(
                    (crate::grammar::blank(&text[end..]), format!("{:?}", Statement::Instruction(ours))),
                    (rest, format!("{theirs:?}"))
                );
                taken += 1;
            }
        }
        assert!(taken > 500);
    }
}
