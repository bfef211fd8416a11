//! More candidates, from the inline assembly in NVIDIA's `cuda::ptx` headers. They track the newest instructions.

use crate::shell::{entries, fetched};
use anyhow::Result;
use regex_lite::{Captures, Regex};

pub(super) fn candidates() -> Result<Vec<String>> {
    let folder = fetched("tools/cuda/nvidia/cu13/include/cccl/cuda/__ptx/instructions/generated")?;
    let statement = Regex::new(r#"asm(?: volatile)?\s*\(((?:\s*"[^"]*")+)([^;]*);"#)?;
    let (constraint, local) = (
        Regex::new(r#""[=+]?([a-z])""#)?,
        Regex::new(r"\.reg\s+\.(\w+)\s+(\w+)")?,
    );
    let operand = Regex::new(r"%(\d+)|\b\w+\b")?;
    let mut lines = Vec::new();
    for path in entries(&folder)? {
        for found in statement.captures_iter(&std::fs::read_to_string(path)?) {
            let text = found[1]
                .split('"')
                .skip(1)
                .step_by(2)
                .collect::<String>()
                .replace("\\n", " ")
                .replace("\\t", " ");
            let kinds: Vec<_> = constraint
                .captures_iter(&found[2])
                .map(|each| each[1].to_owned())
                .collect();
            let locals: Vec<_> = local
                .captures_iter(&text)
                .map(|each| (each[2].to_owned(), each[1].to_owned()))
                .collect();
            let instructions = text
                .split(';')
                .map(|each| each.trim_start_matches([' ', '{', '}']).trim());
            for instruction in instructions
                .filter(|each| each.starts_with(char::is_lowercase) && !each.contains("%%"))
            {
                let (mnemonic, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
                // Some instructions take only certain immediates.
                lines.extend(["1", "16", "64"].map(|immediate| {
                    let filled = operand.replace_all(operands, |each: &Captures<'_>| {
                        let declared = locals
                            .iter()
                            .find(|(name, _)| *name == each[0])
                            .map(|(_, kind)| kind);
                        let kind = each
                            .get(1)
                            .and_then(|index| kinds.get(index.as_str().parse::<usize>().ok()?))
                            .or(declared);
                        String::from(match kind.map(String::as_str) {
                            Some("n") => immediate,
                            Some("pred") => "p",
                            Some("b8") => "c",
                            Some("h" | "b16") => "h",
                            Some("l" | "d" | "b64") => "d",
                            Some("b128") => "q",
                            Some(_) => "r",
                            None => &each[0],
                        })
                    });
                    format!("{mnemonic} {filled};")
                }));
            }
        }
    }
    Ok(lines)
}
