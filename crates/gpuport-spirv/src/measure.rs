//! Where a module ends when other data follows it. SPIR-V does not state its own length.

use crate::grammar::{Defines, Grammar};
use crate::opcode;
use crate::words::{Head, Header, WORD_BYTES, Words};
use rspirv::spirv::Op;

const FUNCTION: Head = Head::new(Op::Function, 5);
const FUNCTION_END: Head = Head::new(Op::FunctionEnd, 1);
const LINE: Head = Head::new(Op::Line, 4);
const NO_LINE: Head = Head::new(Op::NoLine, 1);
const SHORTEST_EXT_INST: usize = 5;

/// See [`Module::measure`](crate::Module::measure).
///
/// Functions come last in a module, so it ends with the last `OpFunctionEnd` before something that
/// cannot stand between functions.
pub(crate) fn measure(bytes: &[u8], is_all: bool) -> Option<usize> {
    let words = Words::new(bytes);
    let grammar = Grammar::get();
    let mut position = Header::WORDS;
    let mut in_function = false;
    let mut last_function_end = None;
    // The first instruction outside a function that is unknown or runs past the end.
    let mut first_oddity = None;

    let end_of_walk = loop {
        let Some(head) = words.head_at(position) else {
            if !is_all {
                return None;
            }
            break bytes.len();
        };
        if head.word_count() == 0 || head == Head::MAGIC {
            break position * WORD_BYTES;
        }

        let next = position + head.word_count();
        if !in_function {
            if last_function_end.is_some() && !may_follow_a_function(head) {
                break position * WORD_BYTES;
            }
            if next > words.len() || grammar.shape(head.opcode()).defines == Defines::Unknown {
                first_oddity.get_or_insert(position * WORD_BYTES);
            }
            in_function = head == FUNCTION;
        }
        if head.opcode() == opcode::FUNCTION_END {
            in_function = false;
            if head == FUNCTION_END {
                last_function_end = Some(next * WORD_BYTES);
            }
        }
        position = next;
    };

    // A module that stops inside a function keeps that part, so that it is reported as cut short.
    if in_function {
        return Some(end_of_walk);
    }
    // Without functions nothing marks the end, and the first oddity is the best guess.
    Some(last_function_end.or(first_oddity).unwrap_or(end_of_walk))
}

/// Only another function, or debug information, can come after a function.
fn may_follow_a_function(head: Head) -> bool {
    let is_ext_inst = head.opcode() == opcode::EXT_INST && head.word_count() >= SHORTEST_EXT_INST;
    matches!(head, FUNCTION | LINE | NO_LINE) || is_ext_inst
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;

    fn with_one_function() -> Assembler {
        let mut module = Assembler::shader();
        module.function(&[]);
        module
    }

    #[test]
    fn a_module_ends_with_its_last_function() {
        let mut module = with_one_function();
        let length = module.bytes().len();
        module.add(Op::Store, &[1, 2]);

        assert_eq!(measure(&module.bytes(), false), Some(length));
    }

    #[test]
    fn debug_lines_may_stand_between_functions() {
        let mut module = with_one_function();
        module.add(Op::NoLine, &[]);
        module.function(&[]);
        let bytes = module.bytes();

        assert_eq!(measure(&bytes, true), Some(bytes.len()));
    }

    #[test]
    fn the_next_module_is_not_taken_for_an_instruction() {
        let bytes = Assembler::shader().bytes();
        assert_eq!(measure(&bytes.repeat(2), false), Some(bytes.len()));
    }

    #[test]
    fn more_functions_could_follow_the_bytes_at_hand() {
        assert_eq!(measure(&with_one_function().bytes(), false), None);
    }

    #[test]
    fn a_function_without_an_end_is_kept() {
        let mut module = with_one_function();
        module.add(Op::Function, &[1, 2, 0, 3]);
        let bytes = module.bytes();

        assert_eq!(measure(&bytes, true), Some(bytes.len()));
    }

    #[test]
    fn without_functions_a_module_ends_at_the_first_unknown_opcode() {
        let mut module = Assembler::shader();
        let length = module.bytes().len();
        module.add_unknown(&[]);

        assert_eq!(measure(&module.bytes(), true), Some(length));
    }
}
