//! Finds which headers allow a line.
//!
//! Putting every form to ptxas under every header would take too long. Each is put to it under a
//! dozen telling headers instead, and forms that draw the same words from it there are one class.
//! One form of each class is put to it under the outer headers, a fifth of all, and classes that it
//! allows under the same ones are joined. One form of each of those meets every header.
//! `ptx-check` tests these short cuts.

use crate::ptx::candidates::opcode;
use crate::ptx::headers::{Header, Headers};
use crate::ptx::probe::{self, Plausible, SENTINEL};
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use gpuport::Suffix;
use indexmap::IndexMap;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Old headers make ptxas name the version and target that a form needs. The others tell the
/// families and architectures apart.
const TELLING_HEADERS: [&str; 13] = [
    "sm_10 1.0",
    "sm_13 1.3",
    "sm_20 2.0",
    "sm_60 6.0",
    "sm_89 7.8",
    "sm_90a 8.0",
    "sm_100a 8.6",
    "sm_120a 8.7",
    "sm_103a 8.8",
    "sm_110a 9.5",
    "sm_120f 9.5",
    "sm_100f 9.5",
    "sm_100 9.5",
];

/// Whether something is allowed, for each of `Headers::all`. Many forms share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Gate(pub(super) Arc<[bool]>);

impl Gate {
    pub(super) fn allows_nothing(&self) -> bool {
        !self.0.contains(&true)
    }
}

impl FromIterator<bool> for Gate {
    fn from_iter<I: IntoIterator<Item = bool>>(answers: I) -> Self {
        Self(answers.into_iter().collect())
    }
}

/// The gate of each form, by way of its class.
pub(super) fn of_forms(ptxas: &Ptxas, forms: &[Plausible]) -> Result<Vec<Gate>> {
    let lines: Vec<&str> = forms.iter().map(|form| form.line.as_str()).collect();
    by_class(&lines, &classes_of(ptxas, forms)?, |lines| {
        let outer = under(ptxas, lines, outer_headers(&ptxas.headers))?;
        let opcodes = lines.iter().map(|line| opcode(line));
        let classes: Vec<(&str, Gate)> = opcodes.zip(outer).collect();
        by_class(lines, &classes, |lines| of_lines(ptxas, lines))
    })
}

/// Asks for the gate of the first line of each class, and gives that to all its lines.
fn by_class<C: Hash + Eq>(
    lines: &[&str],
    classes: &[C],
    ask: impl FnOnce(&[&str]) -> Result<Vec<Gate>>,
) -> Result<Vec<Gate>> {
    let mut exemplars = IndexMap::new();
    for (class, &line) in classes.iter().zip(lines) {
        exemplars.entry(class).or_insert(line);
    }
    eprintln!("{} forms in {} classes", lines.len(), exemplars.len());

    let gates = ask(&Vec::from_iter(exemplars.values().copied()))?;
    let gates: HashMap<&C, Gate> = exemplars.into_keys().zip(gates).collect();
    Ok(classes.iter().map(|class| gates[class].clone()).collect())
}

/// The first and the last version of each target, the last target of each version, and all
/// headers whose target has a suffix.
fn outer_headers(headers: &Headers) -> Vec<Header> {
    let all = headers.all();
    let is_outer = |header: &Header| {
        let is_later = |other: &Header| {
            other.version == header.version && other.target.sm() > header.target.sm()
        };
        header.version == headers.newest_version()
            || Some(header.version) == header.target.first_ptx_version()
            || header.target.suffix() != Suffix::Plain
            || !all.iter().any(is_later)
    };
    all.iter().copied().filter(is_outer).collect()
}

/// For each form, a hash of its opcode and of all that ptxas says of it under the telling headers.
fn classes_of(ptxas: &Ptxas, forms: &[Plausible]) -> Result<Vec<u64>> {
    let mut hashers = vec![DefaultHasher::new(); forms.len()];
    for (hasher, form) in hashers.iter_mut().zip(forms) {
        opcode(&form.line).hash(hasher);
        form.errors.hash(hasher);
    }

    let lines: Vec<&str> = forms.iter().map(|form| form.line.as_str()).collect();
    for header in TELLING_HEADERS {
        let all_errors = probe::errors(ptxas, &lines, Header::parse(header)?)?;
        for (hasher, errors) in hashers.iter_mut().zip(all_errors) {
            errors.hash(hasher);
        }
    }
    Ok(hashers.iter().map(Hasher::finish).collect())
}

/// The gate of each line, from a run under every header.
pub(super) fn of_lines(ptxas: &Ptxas, lines: &[&str]) -> Result<Vec<Gate>> {
    under(ptxas, lines, ptxas.headers.all())
}

/// For each line, whether each of these headers allows it.
fn under(ptxas: &Ptxas, lines: &[&str], headers: Vec<Header>) -> Result<Vec<Gate>> {
    let allowed_under = |header| -> Result<Vec<bool>> {
        let errors = probe::errors(ptxas, lines, header)?;
        Ok(errors.iter().map(String::is_empty).collect())
    };
    let runs = headers.into_par_iter().map(allowed_under);
    let runs = runs.collect::<Result<Vec<_>>>()?;

    let gate_of = |line: usize| runs.iter().map(|allowed| allowed[line]).collect();
    Ok((0..lines.len()).map(gate_of).collect())
}

/// An option of `.target` needs a run of its own. So it is tried under each version with the
/// oldest target, and under each target with the newest version, and not under every header.
pub(super) fn of_target_option(ptxas: &Ptxas, option: &str) -> Result<Gate> {
    let allows = |target, version| -> Result<bool> {
        let text = format!(
            ".version {version}\n.target {target}, {option}\n\
             .entry k() {{ .reg .b32 r; {SENTINEL} }}"
        );
        let log = ptxas.assemble(&text, target, &[])?.log;
        Ok(!log.contains("line 2;"))
    };

    let headers = &ptxas.headers;
    let mut by_version = BTreeMap::new();
    for &version in &headers.versions {
        by_version.insert(version, allows(headers.targets[0], version)?);
    }
    let mut by_target = BTreeMap::new();
    for &target in &headers.targets {
        by_target.insert(target, allows(target, headers.newest_version())?);
    }

    let is_allowed = |header: Header| by_target[&header.target] && by_version[&header.version];
    Ok(headers.all().into_iter().map(is_allowed).collect())
}
