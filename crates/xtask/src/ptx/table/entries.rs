//! Gathers the gate of every instruction form, special register and directive.

use super::gates::{self, Gate};
use super::references;
use crate::ptx::candidates::{self, forms, forms::Named};
use crate::ptx::probe;
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use gpuport_ptx::Source;
use gpuport_ptx::ast::Statement;
use std::collections::{BTreeMap, HashSet};

const TARGET_OPTIONS: [&str; 4] = [
    "debug",
    "map_f64_to_f32",
    "texmode_unified",
    "texmode_independent",
];

/// Sorted by name, which the binary search of `gpuport-ptx` relies on.
pub(super) type Table = BTreeMap<Form, Gate>;

/// What the table knows something by.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Form {
    /// An opcode, or the whole name of anything else.
    pub(super) name: String,
    /// Sorted. Only instructions have any.
    pub(super) words: Vec<String>,
}

impl Form {
    fn of_instruction(line: &str) -> Option<Self> {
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
}

pub(super) fn derive(ptxas: &Ptxas) -> Result<Table> {
    let mut table = Table::new();
    add_instructions(ptxas, &mut table)?;

    // A directive can stop ptxas, which would make it read the special registers again and again.
    let named = forms::listed().named;
    let is_directive = |each: &Named| each.line.starts_with('.');
    for batch in named.chunk_by(|a, b| is_directive(a) == is_directive(b)) {
        let lines: Vec<&str> = batch.iter().map(|each| each.line.as_str()).collect();
        for (each, gate) in batch.iter().zip(gates::of_lines(ptxas, &lines)?) {
            add_named(each.name.clone(), gate, &mut table);
        }
    }

    for option in TARGET_OPTIONS {
        let gate = gates::of_target_option(ptxas, option)?;
        add_named(format!(".target {option}"), gate, &mut table);
    }
    Ok(table)
}

fn add_instructions(ptxas: &Ptxas, table: &mut Table) -> Result<()> {
    let mut plausible = probe::plausible(ptxas, candidates::instructions()?.into_iter().collect())?;
    let lines = plausible.iter().map(|candidate| candidate.line.as_str());
    let on_names = lines.filter_map(references::on_a_name).collect();
    plausible.extend(probe::plausible(ptxas, on_names)?);
    let gates = gates::of_forms(ptxas, &plausible)?;

    let mut reported = HashSet::new();
    for (candidate, gate) in plausible.iter().zip(gates) {
        let line = &candidate.line;
        if gate.allows_nothing() {
            continue;
        }
        let Some(form) = Form::of_instruction(line) else {
            eprintln!("warning: gpuport-ptx cannot parse `{line}`");
            continue;
        };

        // Two lines of one form that differ call for a new mark in gpuport-ptx's `form.rs`.
        let first_gate = table.entry(form).or_insert_with(|| gate.clone());
        if *first_gate != gate && reported.insert((candidates::opcode(line), gate)) {
            eprintln!("warning: operands alone change the gate of `{line}`");
        }
    }
    Ok(())
}

fn add_named(name: String, gate: Gate, table: &mut Table) {
    if gate.allows_nothing() {
        eprintln!("warning: no header allows {name}");
        return;
    }
    let words = Vec::new();
    table.insert(Form { name, words }, gate);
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
