//! One statement: an instruction, a label, a brace or a directive.

use super::context::{Grammar, Place};
use super::failure::{Parsed, expected};
use super::operand::Node;
use super::scan::blank;
use super::token::{after, mnemonic, name, verbatim_line};
use crate::ast::{Instruction, Statement};

impl Grammar {
    /// An instruction takes `spare`, an empty vector, for its operands.
    #[inline]
    pub(crate) fn statement<'a>(
        self,
        input: &'a str,
        place: Place,
        spare: &mut Vec<Node<'a>>,
    ) -> Parsed<'a, Statement<'a>> {
        match input.as_bytes() {
            [b'.', ..] => self.directive(input, place),
            [b'{', ..] => Ok((blank(&input[1..]), Statement::Block)),
            [b'}', ..] => Ok((blank(&input[1..]), Statement::End)),
            [b'#', ..] | [b'@', b'@', ..] => {
                let (rest, line) = verbatim_line(input)?;
                Ok((rest, Statement::Verbatim(line)))
            }
            // Text from a C macro has these, and ptxas skips one before an opcode.
            [b'\\', b' ' | b'\t' | b'\r' | b'\n', ..] if starts_with_opcode(blank(&input[1..])) => {
                Ok((blank(&input[1..]), Statement::Verbatim(&input[..1])))
            }
            _ => self.instruction_or_label(input, spare),
        }
    }

    /// The two start alike, so the first word is read only once.
    #[inline(always)]
    fn instruction_or_label<'a>(
        self,
        input: &'a str,
        spare: &mut Vec<Node<'a>>,
    ) -> Parsed<'a, Statement<'a>> {
        let (rest, guard) = guard(input)?;
        let (mut rest, mnemonic) = mnemonic(rest)?;
        if guard.is_none() && rest.starts_with(':') && !mnemonic.contains('.') {
            return Ok((blank(&rest[1..]), Statement::Label(mnemonic)));
        }

        if !rest.starts_with(';') {
            (rest, ()) = self.operands_into(rest, spare)?;
        }
        let Some(rest) = after(b';', rest) else {
            return expected(rest, "`,` or `;`");
        };

        let instruction = Instruction {
            guard,
            mnemonic,
            operands: std::mem::take(spare),
        };
        Ok((rest, Statement::Instruction(instruction)))
    }
}

fn starts_with_opcode(input: &str) -> bool {
    input.starts_with(|c: char| c.is_ascii_lowercase())
}

/// Any `@p` or `@!p`, as [`Instruction::guard`] holds it.
#[inline(always)]
fn guard(input: &str) -> Parsed<'_, Option<(&str, bool)>> {
    let Some(rest) = after(b'@', input) else {
        return Ok((input, None));
    };
    let after_not = after(b'!', rest);
    let (rest, predicate) = name(after_not.unwrap_or(rest))?;
    Ok((rest, Some((predicate, after_not.is_some()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Parsed<'_, Statement<'_>> {
        Grammar::for_text(text).statement(text, Place::Code, &mut Vec::new())
    }

    #[test]
    fn a_guard_may_have_blanks_in_it() {
        let expected = Instruction {
            guard: Some(("%p1", true)),
            mnemonic: "ret",
            operands: Vec::new(),
        };
        assert_eq!(
            parse("@ ! %p1 ret ;"),
            Ok(("", Statement::Instruction(expected)))
        );
    }

    #[test]
    fn a_label_has_no_guard_and_no_dot() {
        assert_eq!(parse("$L1 : ret;"), Ok(("ret;", Statement::Label("$L1"))));
        assert_eq!(parse("@p L:"), expected(":", "an operand"));
        assert_eq!(parse("a.b:"), expected(":", "an operand"));
    }

    #[test]
    fn operands_need_commas() {
        assert_eq!(parse("mov a b;"), expected("b;", "`,` or `;`"));
    }

    #[test]
    fn a_backslash_may_stand_only_before_an_opcode() {
        assert!(parse("\\ }").is_err());
        assert_eq!(parse("\\ ret;"), Ok(("ret;", Statement::Verbatim("\\"))));
    }

    #[test]
    fn two_at_signs_start_a_line_of_debug_data() {
        let line = "@@DWARF .byte 0x1";
        assert_eq!(parse(line), Ok(("", Statement::Verbatim(line))));
    }
}
