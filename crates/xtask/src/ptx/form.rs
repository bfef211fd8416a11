//! The words by which `gpuport-ptx` knows an instruction.

use gpuport_ptx::Source;
use gpuport_ptx::ast::Statement;

/// What the table knows something by.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Form {
    /// An opcode, or the whole name of anything else.
    pub(super) name: String,
    /// Sorted. Only instructions have any.
    pub(super) words: Vec<String>,
}

impl Form {
    pub(super) fn of_instruction(line: &str) -> Option<Self> {
        let block = format!("{{ {line} }}");
        let source = Source::new(block.as_bytes());
        let Statement::Instruction(instruction) = source.statements().nth(1)?.ok()?.node else {
            return None;
        };

        let mut words = gpuport_ptx::form_of(&instruction, |register| match register {
            "p" => Some("pred"),
            "r" => Some("b32"),
            "d" => Some("b64"),
            _ => None,
        });
        words.sort();
        let name = instruction.opcode().to_owned();
        Some(Self { name, words })
    }

    /// Drops any word such as `#sink`, which tells of the kind of an operand.
    pub(super) fn without_mark(mut self) -> Self {
        let is_mark = |word: &str| match word.strip_prefix('#') {
            Some(rest) => rest == "32" || rest.parse::<u32>().is_err(),
            None => false,
        };
        self.words.retain(|word| !is_mark(word));
        self
    }
}

/// Whether a modifier is a type, such as `s32`, `f16x2` or `e2m1x4`. The order of types matters.
pub(super) fn is_type(word: &str) -> bool {
    match word.find(|c: char| c.is_ascii_digit()) {
        // The modes of `prmt`, and the size of a tensor map.
        _ if ["b4e", "f4e", "b1024"].contains(&word) => false,
        Some(digit) => ["b", "s", "u", "f", "bf", "tf", "e", "ue"].contains(&&word[..digit]),
        None => ["pred", "texref", "samplerref", "surfref"].contains(&word),
    }
}

/// Whether a modifier is a state space, such as `shared::cta`. Their order matters too.
pub(super) fn is_state_space(word: &str) -> bool {
    let space = word.split(':').next().unwrap_or_default();
    ["const", "global", "local", "param", "shared"].contains(&space)
}

/// The operands of `d, [a, {b, c}], e`, which has three.
pub(super) fn split_operands(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c: char| {
        match c {
            '[' | '{' | '(' => depth += 1,
            ']' | '}' | ')' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    let operands = list.split(is_separator).map(str::trim);
    operands.filter(|operand| !operand.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_is_an_opcode_and_sorted_words() {
        let form = Form::of_instruction("cp.async.ca [r], [d], 4, p;").unwrap();
        assert_eq!(form.name, "cp");
        assert_eq!(form.words, ["#4", "#pred", "async", "ca"]);
    }

    #[test]
    fn a_line_that_does_not_parse_has_none() {
        assert_eq!(Form::of_instruction("mov r r;"), None);
    }
}
