//! Candidates from the inline assembly in NVIDIA's `cuda::ptx` headers, which are kept current.

use crate::shell::{entries, fetched};
use anyhow::Result;
use regex_lite::{Captures, Regex};
use std::fs;
use std::sync::LazyLock;

const FOLDER: &str = "tools/cuda/nvidia/cu13/include/cccl/cuda/__ptx/instructions/generated";
/// Some instructions take only certain immediates, so each is tried with all of these.
const IMMEDIATES: [&str; 3] = ["1", "16", "64"];

/// `asm("…" "…" : "=r"(a) : "l"(b));`
static STATEMENT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"asm(?: volatile)?\s*\((?<strings>(?:\s*"[^"]*")+)(?<rest>[^;]*);"#));
static CONSTRAINT: LazyLock<Regex> = LazyLock::new(|| regex(r#""[=+]?(?<letter>[a-z])""#));
static LOCAL: LazyLock<Regex> = LazyLock::new(|| regex(r"\.reg\s+\.(?<type>\w+)\s+(?<name>\w+)"));
static OPERAND: LazyLock<Regex> = LazyLock::new(|| regex(r"%(?<number>\d+)|\b\w+\b"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub(super) fn instructions() -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for path in entries(&fetched(FOLDER)?)? {
        lines.extend(instructions_in(&fs::read_to_string(path)?));
    }
    Ok(lines)
}

fn instructions_in(header: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for statement in STATEMENT.captures_iter(header) {
        let text = unquote(&statement["strings"]);
        let operands = Operands::of(&text, &statement["rest"]);
        for piece in text.split(';') {
            let line = piece.trim_start_matches([' ', '{', '}']).trim();
            // `%%` starts a special register, and those are listed by name instead.
            if line.starts_with(char::is_lowercase) && !line.contains("%%") {
                lines.extend(IMMEDIATES.map(|immediate| operands.fill(line, immediate)));
            }
        }
    }
    lines
}

/// The text of adjacent C strings, on one line.
fn unquote(strings: &str) -> String {
    let text: String = strings.split('"').skip(1).step_by(2).collect();
    text.replace("\\n", " ").replace("\\t", " ")
}

/// What the names in one `asm` statement stand for.
struct Operands<'a> {
    /// The constraint letter of `%0`, `%1` and so on.
    constraints: Vec<Captures<'a>>,
    /// The registers that the text declares for itself.
    locals: Vec<Captures<'a>>,
}

impl<'a> Operands<'a> {
    fn of(text: &'a str, constraints: &'a str) -> Self {
        Self {
            constraints: CONSTRAINT.captures_iter(constraints).collect(),
            locals: LOCAL.captures_iter(text).collect(),
        }
    }

    /// The instruction with our own registers for its operands.
    fn fill(&self, line: &str, immediate: &str) -> String {
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let filled = OPERAND.replace_all(operands, |operand: &Captures<'_>| {
            let replacement = match self.kind_of(operand) {
                None => &operand[0],
                Some("n") => immediate,
                Some("pred") => "p",
                Some("b8") => "c",
                Some("h" | "b16") => "h",
                Some("l" | "d" | "b64") => "d",
                Some("b128") => "q",
                Some(_) => "r",
            };
            replacement.to_owned()
        });
        format!("{mnemonic} {filled};")
    }

    /// The constraint letter of a numbered operand, or the type of a local register.
    fn kind_of(&self, operand: &Captures<'_>) -> Option<&str> {
        if let Some(number) = operand.name("number") {
            let index: usize = number.as_str().parse().ok()?;
            return Some(&self.constraints.get(index)?["letter"]);
        }
        let local = self
            .locals
            .iter()
            .find(|local| local["name"] == operand[0])?;
        Some(&local["type"])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_become_registers_and_immediates() {
        let header = r#"asm volatile("op.b32 %0, [%1], %2;" : "=r"(a) : "l"(b), "n"(c));"#;
        let expected = [
            "op.b32 r, [d], 1;",
            "op.b32 r, [d], 16;",
            "op.b32 r, [d], 64;",
        ];
        assert_eq!(instructions_in(header), expected);
    }

    #[test]
    fn local_registers_are_replaced_and_their_declarations_dropped() {
        let header = r#"asm("{\n\t .reg .pred P_OUT; \n\t" "test P_OUT, %0; }" : : "h"(a));"#;
        assert_eq!(instructions_in(header), ["test p, h;"; 3]);
    }

    #[test]
    fn reads_of_special_registers_are_left_out() {
        assert!(instructions_in(r#"asm("mov.u32 %0, %%tid.x;" : "=r"(a));"#).is_empty());
    }
}
