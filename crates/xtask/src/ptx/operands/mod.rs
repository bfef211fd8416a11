//! Derives from ptxas which operands each instruction takes.
//!
//! Forms are sorted into `classes` that take the same operands. Starting from one line of a class
//! that ptxas accepts, `rules` tries every `shape` of operand in each place, and in each part of a
//! shape every one of the `kinds`. `integers` finds which values a constant may have, `addressing`
//! what ptxas refuses only once it compiles, and `files` writes it all down.

mod addressing;
mod classes;
mod files;
mod integers;
mod kinds;
mod questions;
mod rules;
mod shape;

use super::candidates;
use super::probe;
use super::ptxas::Ptxas;
use crate::shell::root;
use anyhow::Result;
use indexmap::IndexSet;
use std::fs;

pub(crate) fn generate() -> Result<()> {
    let ptxas = Ptxas::find()?;
    let lines = accepted_candidates(&ptxas)?;
    let classes = classes::of(&lines);
    eprintln!("{} lines in {} classes", lines.len(), classes.len());

    let rules = rules::derive(&ptxas, &classes)?;
    let folder = root().join("crates/gpuport-ptx/data");
    for file in files::render(&classes, &rules, &ptxas.release) {
        fs::write(folder.join(file.name), file.text)?;
    }
    Ok(())
}

fn accepted_candidates(ptxas: &Ptxas) -> Result<Vec<String>> {
    let candidates: IndexSet<String> = candidates::instructions()?.into_iter().collect();
    let lines: Vec<&str> = candidates.iter().map(String::as_str).collect();
    let headers = probe::allowing_headers(ptxas, &lines)?;
    let results = candidates.into_iter().zip(headers);
    Ok(results
        .filter_map(|(line, header)| header.and(Some(line)))
        .collect())
}
