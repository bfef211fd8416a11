//! `inspect` as JSON.

use super::{Inspection, shaders};
use crate::json::{FileHead, Tally, string};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Inspect<'a> {
    files: Vec<FileHead<'a>>,
    /// A row for each GPU in the catalog of the vendors present.
    support: Vec<Support>,
    /// The outcome on an NVIDIA generation yet to come.
    future_gpus: Option<&'static str>,
    spirv: Vec<shaders::SpirvSummary>,
    unchecked_dependencies: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Support {
    gpu: String,
    outcome: &'static str,
    expected: bool,
    route: Option<&'static str>,
    /// For an AMD GPU, a ROCm release.
    min_driver: Option<String>,
    /// The last branch that supports the GPU, if it has been dropped.
    max_driver: Option<String>,
    inferred: bool,
    tally: Tally,
}

impl From<&gpuport::Support> for Support {
    fn from(row: &gpuport::Support) -> Self {
        Self {
            gpu: row.gpu.to_string(),
            outcome: row.outcome.as_str(),
            expected: row.expected,
            route: row.route.map(|route| route.as_str()),
            min_driver: string(row.min_driver),
            max_driver: string(row.gpu.last_driver()),
            inferred: row.inferred,
            tally: row.tally.into(),
        }
    }
}

impl<'a> Inspect<'a> {
    pub(super) fn of(inspection: &'a Inspection) -> Self {
        let statement = &inspection.inputs.statement;
        Self {
            files: statement.files().iter().map(FileHead::from).collect(),
            support: inspection.support.iter().map(Support::from).collect(),
            future_gpus: inspection.future().map(|(outcome, _)| outcome.as_str()),
            spirv: shaders::summaries(statement),
            unchecked_dependencies: statement.unchecked_dependencies(),
        }
    }
}
