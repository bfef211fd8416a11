//! Gathers the gate of every instruction form, special register and directive.

use super::gates::{self, Gate};
use super::references;
use crate::ptx::candidates::{self, forms, forms::Named};
use crate::ptx::form::Form;
use crate::ptx::probe;
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use std::collections::{BTreeMap, HashSet};

const TARGET_OPTIONS: [&str; 4] = [
    "debug",
    "map_f64_to_f32",
    "texmode_unified",
    "texmode_independent",
];

/// Sorted by name, which the binary search of `gpuport-ptx` relies on.
pub(super) type Table = BTreeMap<Form, Gate>;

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
