//! A short cut for the instructions that compilers write by the million: names, integers and simple addresses.
//!
//! It finds where each operand lies and allocates nothing. For anything else it gives up, and the grammar reads the
//! statement.

use super::token::{skip_blanks, word_end};
use crate::ast::{Address, Instruction, Operand, Spanned};

const MAX_OPERANDS: usize = 8;

/// The places of an instruction's parts, each as start and end.
#[derive(Debug, Default)]
pub(crate) struct Plain {
    pub(crate) start: usize,
    /// The predicate, and whether it is negated.
    guard: Option<([usize; 2], bool)>,
    pub(crate) mnemonic: [usize; 2],
    operands: [[usize; 2]; MAX_OPERANDS],
    count: usize,
}

/// Where the name at `at` ends. A lone `_` is left to the grammar.
#[inline(always)]
fn name_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        [b'%', b'a'..=b'z'] | [b'a'..=b'z' | b'$', _] | [b'_', b'A'..=b'Z' | b'_'] => {
            Some(word_end(bytes, at + 1))
        }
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

/// Where the address whose `[` is at `at` ends.
#[inline(always)]
fn address_end(bytes: &[u8], at: usize) -> Option<usize> {
    let mut end = name_end(bytes, at + 1)?;
    if *bytes.get(end)? == b'+' {
        end = integer_end(bytes, end + 1)?;
    }
    (*bytes.get(end)? == b']').then_some(end + 1)
}

impl Plain {
    /// Reads the instruction at `at`, and gives the offset after its `;`.
    #[inline(always)]
    pub(crate) fn read(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        (self.start, self.guard) = (at, None);
        if *bytes.get(at)? == b'@' {
            let is_negated = *bytes.get(at + 1)? == b'!';
            let start = at + 1 + usize::from(is_negated);
            let end = name_end(bytes, start).filter(|&end| !bytes[start..end].contains(&b'.'))?;
            self.guard = Some(([start, end], is_negated));
            at = skip_blanks(bytes, end);
        }
        self.mnemonic = [
            at,
            bytes
                .get(at)?
                .is_ascii_lowercase()
                .then(|| word_end(bytes, at))?,
        ];
        at = skip_blanks(bytes, self.mnemonic[1]);
        for index in 0..MAX_OPERANDS {
            let end = match *bytes.get(at)? {
                b'0'..=b'9' => integer_end(bytes, at)?,
                b'[' => address_end(bytes, at)?,
                _ => name_end(bytes, at)?,
            };
            self.operands[index] = [at, end];
            match bytes.get(end..)? {
                [b',', b' ', b'!'..=b'~', ..] => at = end + 2,
                [b',', ..] => at = skip_blanks(bytes, end + 1),
                [b';', ..] => {
                    self.count = index + 1;
                    return Some(end + 1);
                }
                _ => return None,
            }
        }
        None
    }

    pub(crate) fn operands(&self) -> &[[usize; 2]] {
        &self.operands[..self.count]
    }

    /// What the grammar would have built. `operands` is an empty vector to reuse.
    pub(crate) fn build<'a>(
        &self,
        text: &'a str,
        mut operands: Vec<Spanned<Operand<'a>>>,
    ) -> Instruction<'a> {
        let spanned = |node, start: usize, end: usize| Spanned {
            node,
            start: start as u32,
            end: end as u32,
        };
        operands.extend(self.operands().iter().map(|&[start, end]| {
            let node = match text.as_bytes()[start] {
                b'0'..=b'9' => Operand::Integer(&text[start..end]),
                b'[' => {
                    let inside = &text[start + 1..end - 1];
                    let (base, digits) = inside
                        .split_once('+')
                        .map_or((inside, None), |(base, digits)| (base, Some(digits)));
                    let offset = digits.map(|digits| {
                        Box::new(spanned(
                            Operand::Integer(digits),
                            end - 1 - digits.len(),
                            end - 1,
                        ))
                    });
                    Operand::Address(Address {
                        base: Some(base),
                        offset,
                        more: Box::default(),
                        unified: false,
                    })
                }
                _ => Operand::Name(&text[start..end]),
            };
            spanned(node, start, end)
        }));
        let guard = self
            .guard
            .map(|([start, end], is_negated)| (&text[start..end], is_negated));
        Instruction {
            guard,
            mnemonic: &text[self.mnemonic[0]..self.mnemonic[1]],
            operands,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ast::Statement, grammar::Grammar};

    #[test]
    fn it_builds_what_the_grammar_builds_from_any_offset() {
        let mut taken = 0;
        for text in [
            include_str!("../../../../corpus/ptx/syntax.ptx"),
            include_str!("../../../../corpus/ptx/nvcc.ptx"),
        ] {
            for at in 0..text.len() {
                let mut ours = Plain::default();
                let Some(end) = ours.read(text.as_bytes(), at) else {
                    continue;
                };
                let (rest, theirs) = Grammar {
                    end: text.len(),
                    depth: 200,
                }
                .statement(&text[at..], false, &mut Vec::new())
                .unwrap();
                assert_eq!(
                    (
                        crate::grammar::blank(&text[end..]),
                        format!("{:?}", Statement::Instruction(ours.build(text, Vec::new())))
                    ),
                    (rest, format!("{theirs:?}"))
                );
                taken += 1;
            }
        }
        assert!(taken > 500);
    }
}
