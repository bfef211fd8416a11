//! One vendor's GPUs by its drivers, with what fails in each cell.

use crate::analysis::causes::causes;
use crate::inspect::analysis::Analysis;
use crate::inspect::html::axes;
use crate::inspect::html::module_lists::ModuleLists;
use crate::json::values::{Text, texts};
use crate::text::code::file_in_words;
use crate::text::hardware::chip;
use crate::text::lists::joined;
use gpuport::{
    Api, Driver, Environment, FileVerdict, Gpu, Outcome, Reason, ReasonCode, Route, Verdict,
};
use serde::Serialize;

const PRODUCTS_SHOWN: usize = 2;

#[derive(Serialize)]
pub(super) struct Matrix {
    title: &'static str,
    drivers: Vec<Text<Driver>>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    products: String,
    /// One for each driver.
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    title: String,
    state: State,
    /// How many modules load.
    loads: usize,
    details: Vec<Detail>,
}

/// The page has a label and a colour for each.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Native,
    Jit,
    Partial,
    Fails,
    /// The driver is from before or after the GPU's time.
    Unsupported,
    Unknown,
}

/// Modules of one file that fail for one cause.
#[derive(Serialize)]
struct Detail {
    file: String,
    expected: bool,
    why: String,
    fix: String,
    /// An index into the [`ModuleLists`].
    list: usize,
}

impl Matrix {
    /// `None` if the input has no code for `api`.
    pub(super) fn new(analysis: &Analysis<'_>, api: Api, lists: &mut ModuleLists) -> Option<Self> {
        let drivers = axes::drivers(analysis.catalog, api, &analysis.support);
        let gpus = axes::gpus(api, &analysis.support, *drivers.first()?);
        if gpus.is_empty() {
            return None;
        }

        let title = match api {
            Api::Cuda => "NVIDIA GPUs by driver branch",
            _ => "AMD GPUs by ROCm release (documented, not measured)",
        };
        let row = |gpu| Row::new(analysis, gpu, &drivers, lists);
        let rows = gpus.into_iter().map(row).collect();
        Some(Self {
            title,
            drivers: texts(drivers),
            rows,
        })
    }
}

impl Row {
    fn new(analysis: &Analysis<'_>, gpu: Gpu, drivers: &[Driver], lists: &mut ModuleLists) -> Self {
        let mut cells = Vec::new();
        for &driver in drivers {
            let environment = Environment::from(gpu)
                .with_driver(driver)
                .with_selective(analysis.selective);
            let verdict = analysis.statement().check(&environment);
            cells.push(Cell {
                title: environment.to_string(),
                state: State::of(&verdict),
                loads: verdict.tally().loads,
                details: details(&verdict, lists),
            });
        }
        Self {
            name: format!("{} {}", gpu.generation().unwrap_or_default(), chip(gpu)),
            products: joined(gpu.products().take(PRODUCTS_SHOWN), ", "),
            cells,
        }
    }
}

impl State {
    fn of(verdict: &Verdict<'_>) -> Self {
        match verdict.effective_outcome() {
            Outcome::Loads if verdict.route() == Some(Route::Native) => Self::Native,
            Outcome::Loads => Self::Jit,
            Outcome::Partial => Self::Partial,
            Outcome::Fails if driver_lacks_gpu(verdict) => Self::Unsupported,
            Outcome::Fails => Self::Fails,
            _ => Self::Unknown,
        }
    }
}

fn driver_lacks_gpu(verdict: &Verdict<'_>) -> bool {
    let modules = verdict.files().iter().flat_map(FileVerdict::modules);
    let mut reasons = modules.flat_map(|judged| judged.verdict.reasons());
    reasons.any(|reason| reason.code() == ReasonCode::DriverLacksGpu)
}

fn details(verdict: &Verdict<'_>, lists: &mut ModuleLists) -> Vec<Detail> {
    let mut details = Vec::new();
    for file in verdict.files() {
        for cause in causes(file) {
            let reasons = cause.verdict().reasons();
            details.push(Detail {
                file: file_in_words(file.file()),
                expected: file.is_expected(),
                why: joined(reasons.iter().map(Reason::message), "; "),
                fix: joined(reasons.iter().filter_map(Reason::fix), "; "),
                list: lists.add(cause.modules()),
            });
        }
    }
    details
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, library};

    fn state_of_hopper_code(gpu: &str, driver: &str) -> State {
        let inputs = library(vec![vec![cubin("sm_90")]]);
        let environment: Environment = gpu.parse().unwrap();
        let environment = environment.with_driver(driver.parse().unwrap());
        State::of(&inputs.statement().check(&environment))
    }

    #[test]
    fn a_driver_without_the_gpu_differs_from_code_without_it() {
        assert_eq!(state_of_hopper_code("h100", "580"), State::Native);
        assert_eq!(state_of_hopper_code("h100", "470"), State::Unsupported);
        assert_eq!(state_of_hopper_code("a100", "580"), State::Fails);
    }
}
