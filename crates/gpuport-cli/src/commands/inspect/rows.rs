//! The table of GPUs, with those of one generation that fare alike in one row.

use super::Inspection;
use crate::text::{counted, driver_range, grouped, joined};
use gpuport::{Api, Environment, Gpu, Outcome, Route, Sm, Support};
use indexmap::IndexMap;

pub(crate) struct Row {
    pub(crate) generation: &'static str,
    pub(crate) chips: String,
    pub(crate) products: String,
    pub(crate) result: String,
    pub(crate) drivers: String,
    /// The outcome to colour it by.
    pub(crate) outcome: Outcome,
}

pub(crate) fn result_in_words(support: &Support) -> String {
    let route = match support.route {
        Some(Route::Native) => "native",
        Some(Route::Link) => "linked by driver",
        _ => "JIT",
    };
    let tally = support.tally;
    match support.outcome {
        Outcome::Loads => route.into(),
        Outcome::Partial if support.loads => format!("{route}, selective"),
        Outcome::Partial => {
            format!(
                "partial, {}/{}",
                grouped(tally.loads),
                grouped(tally.loads + tally.fails + tally.unknown)
            )
        }
        Outcome::Fails => "no".into(),
        Outcome::NotApplicable => "no code".into(),
        _ => "unknown".into(),
    }
}

/// `9.0` or `gfx942`.
pub(crate) fn chip(gpu: Gpu) -> String {
    gpu.sm().map_or_else(
        || gpu.to_string(),
        |sm| format!("{}.{}", sm.major(), sm.minor()),
    )
}

fn drivers(support: &Support) -> String {
    let Some(first) = support.min_driver else {
        return String::new();
    };
    format!(
        "{}{}",
        driver_range(support.gpu, first),
        if support.inferred { " *" } else { "" }
    )
}

pub(crate) fn rows(support: &[Support]) -> Vec<Row> {
    let mut groups: IndexMap<_, Vec<&Support>> = IndexMap::new();
    // A chip that no product is known to have would only take up a row.
    let shown = support.iter().filter(|row| {
        row.gpu.products().next().is_some() || (row.gpu.api() == Api::Rocm && row.loads)
    });
    for row in shown {
        let generation = if row.gpu.is_tegra() {
            "Jetson"
        } else {
            row.gpu.generation().unwrap_or_default()
        };
        groups
            .entry((generation, result_in_words(row), drivers(row)))
            .or_default()
            .push(row);
    }
    groups.sort_by_key(|_, group| (group[0].gpu.api(), group[0].gpu.is_tegra()));
    let row = |((generation, result, drivers), group): (_, Vec<&Support>)| {
        let each = if group.len() == 1 { 2 } else { 1 };
        let products = group
            .iter()
            .rev()
            .take(3)
            .rev()
            .flat_map(|row| row.gpu.products().take(each));
        let (first, last) = (group[0], group[group.len() - 1]);
        let is_range = support
            .iter()
            .skip_while(|row| *row != first)
            .take_while(|row| *row != last)
            .all(|row| {
                group.contains(&row)
                    || row.gpu.is_tegra() != first.gpu.is_tegra()
                    || row.gpu.products().next().is_none()
            });
        let chips = if group.len() > 3 && is_range {
            format!("{} to {}", chip(first.gpu), chip(last.gpu))
        } else {
            joined(group.iter().map(|row| chip(row.gpu)), " ")
        };
        let products = joined(
            products.map(|name| name.trim_start_matches("Jetson ")),
            ", ",
        );
        Row {
            generation,
            chips,
            products,
            result,
            drivers,
            outcome: if first.loads {
                Outcome::Loads
            } else {
                first.outcome
            },
        }
    };
    groups.into_iter().map(row).collect()
}

impl Inspection {
    /// How a GPU of a generation yet to come would fare; `None` without CUDA code.
    pub(super) fn future(&self) -> Option<(Outcome, String)> {
        self.support.iter().find(|row| row.gpu.api() == Api::Cuda)?;
        let environment =
            Environment::from(Gpu::from(Sm::new(990))).with_selective(&self.selective);
        let verdict = self.inputs.statement.check(&environment);
        let tally = verdict.tally();
        let total = counted(tally.loads + tally.fails + tally.unknown, "module");
        let words = match verdict.outcome() {
            Outcome::Loads => "by JIT; every module has PTX that later GPUs can compile".into(),
            Outcome::Partial => {
                format!(
                    "partial; {} of {total} with PTX that later GPUs can compile",
                    grouped(tally.loads)
                )
            }
            Outcome::Fails => "no; there is no PTX that a later generation can compile".into(),
            _ => "unknown".into(),
        };
        Some((verdict.outcome(), words))
    }
}
