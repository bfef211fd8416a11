//! `inspect` as one self-contained page. The data goes in as JSON, and the page only ever sets it as text.

use super::{Inspection, rows, shaders, text};
use crate::commands::check::text::{causes, file_in_words};
use crate::text::{joined, shortened};
use gpuport::{
    Api, Driver, Environment, Gpu, Module, Outcome, RocmVersion, Route, Verdict, catalog,
};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

const ROCM_COLUMNS: [(u16, u16); 7] = [(5, 7), (6, 0), (6, 2), (6, 3), (6, 4), (7, 0), (7, 2)];
const OLDEST_BRANCH: u16 = 470;

/// Most cells fail the same modules, so each module and each list of them is stored once.
#[derive(Default)]
struct Shared {
    modules: IndexMap<*const Module, Value>,
    lists: IndexSet<Vec<usize>>,
}

impl Shared {
    fn module(&mut self, module: &Module) -> usize {
        let entry = self.modules.entry(module);
        let index = entry.index();
        entry.or_insert_with(|| {
            let name = module
                .example_kernel()
                .map(gpuport::demangle)
                .or(module.name().map(Into::into));
            json!([
                format!("{:#x}", module.offset()),
                name.map(|name| shortened(&name, 160))
            ])
        });
        index
    }

    fn cell(&mut self, environment: &Environment, verdict: &Verdict<'_>) -> Value {
        let mut details = Vec::new();
        for file in verdict.files() {
            for group in causes(file) {
                let list = group.iter().map(|each| self.module(each.module)).collect();
                let reasons = group[0].verdict.reasons();
                details.push(json!({
                    "file": file_in_words(file.file()),
                    "expected": file.is_expected(),
                    "why": joined(reasons.iter().map(|reason| reason.message()), "; "),
                    "fix": joined(reasons.iter().filter_map(|reason| reason.fix()), "; "),
                    "list": self.lists.insert_full(list).0,
                }));
            }
        }
        let mut reasons = verdict
            .files()
            .iter()
            .flat_map(|file| file.modules())
            .flat_map(|each| each.verdict.reasons());
        let state = match verdict.effective_outcome() {
            Outcome::Loads if verdict.route() == Some(Route::Native) => "native",
            Outcome::Loads => "JIT",
            Outcome::Partial => "partial",
            Outcome::Fails
                if reasons.any(|reason| reason.code() == gpuport::ReasonCode::DriverLacksGpu) =>
            {
                "–"
            }
            Outcome::Fails => "no",
            _ => "?",
        };
        json!({ "title": environment.to_string(), "state": state, "loads": verdict.tally().loads, "details": details })
    }
}

fn matrix(inspection: &Inspection, api: Api, shared: &mut Shared) -> Option<Value> {
    let branches = catalog::cuda_releases()
        .iter()
        .filter_map(|release| release.linux_driver().nvidia_branch());
    let drivers: Vec<Driver> = match api {
        Api::Cuda => branches
            .filter(|&branch| branch >= OLDEST_BRANCH)
            .flat_map(|branch| branch.to_string().parse())
            .collect(),
        _ => ROCM_COLUMNS
            .map(|(major, minor)| RocmVersion::new(major, minor).into())
            .into(),
    };
    let is_shown = |gpu: &Gpu| {
        gpu.api() == api
            && gpu.products().next().is_some()
            && gpu
                .last_driver()
                .is_none_or(|last| last.is_at_least(drivers[0]))
    };
    let row = |gpu: Gpu| {
        let cell = |&driver: &Driver| {
            let environment = Environment::from(gpu)
                .with_driver(driver)
                .with_selective(&inspection.selective);
            shared.cell(
                &environment,
                &inspection.inputs.statement.check(&environment),
            )
        };
        let name = format!(
            "{} {}",
            gpu.generation().unwrap_or_default(),
            rows::chip(gpu)
        );
        json!({ "name": name, "products": joined(gpu.products().take(2), ", "), "cells": drivers.iter().map(cell).collect::<Vec<_>>() })
    };
    let rows: Vec<_> = inspection
        .support
        .iter()
        .map(|row| row.gpu)
        .filter(is_shown)
        .map(row)
        .collect();
    let title = if api == Api::Cuda {
        "NVIDIA GPUs by driver branch"
    } else {
        "AMD GPUs by ROCm release (documented, not measured)"
    };
    (!rows.is_empty())
        .then(|| json!({ "title": title, "drivers": crate::json::strings(&drivers), "rows": rows }))
}

pub(super) fn page(inspection: &Inspection) -> String {
    let (statement, mut shared) = (&inspection.inputs.statement, Shared::default());
    let matrices: Vec<_> = [Api::Cuda, Api::Rocm]
        .into_iter()
        .filter_map(|api| matrix(inspection, api, &mut shared))
        .collect();
    let sizes = gpuport::size::by_target(statement).into_iter().map(|row| {
        json!([
            row.name,
            row.stored_size,
            crate::text::bytes(row.stored_size)
        ])
    });
    let gaps = statement.files().iter().flat_map(|file| {
        file.gaps()
            .iter()
            .map(|gap| format!("Could not be read: {}: {gap}", file.path()))
    });
    let future = inspection
        .future()
        .map(|(_, words)| format!("Future GPUs: {words}."));
    let data = json!({
        "title": inspection.title,
        "overview": text::overview(statement),
        "matrices": matrices,
        "spirv": shaders::summaries(statement).iter().map(|summary| json!([summary.headline(), summary.needs])).collect::<Vec<_>>(),
        "sizes": sizes.collect::<Vec<_>>(),
        "modules": shared.modules.into_values().collect::<Vec<_>>(),
        "lists": Vec::from_iter(shared.lists),
        "notes": gaps.take(100).chain(future).chain(inspection.footnotes().into_iter().filter(|note| !note.starts_with('*'))).collect::<Vec<_>>(),
    });
    let inert = data
        .to_string()
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");
    include_str!("page.html").replace("\"DATA\"", &inert)
}
