//! `gate` as JSON.

use crate::gate::analysis::Analysis;
use crate::json::names::Name;
use crate::json::values::Text;
use gpuport::gate::{Finding, Ignore, Rule};
use gpuport::{File, Module, Target};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct GateResult<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    passed: bool,
    findings: Vec<GateFinding<'a>>,
    /// The ignores that cover no finding, as they were written.
    unused_ignores: Vec<Text<&'a Ignore>>,
    /// What could still stop a module from loading, and was not checked.
    not_checked: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct GateFinding<'a> {
    name: Name<Rule>,
    /// Null if it is about the whole input.
    path: Option<&'a str>,
    /// The target that is missing, was not promised, or has stubs; null for other findings.
    target: Option<Text<Target>>,
    message: &'a str,
    modules: Vec<GateModule<'a>>,
    ignored: bool,
}

#[derive(Serialize, JsonSchema)]
struct GateModule<'a> {
    offset: u64,
    name: Option<&'a str>,
    /// One of its kernels, mangled.
    kernel: Option<&'a str>,
}

impl<'a> GateResult<'a> {
    pub(super) fn new(analysis: &'a Analysis<'_>) -> Self {
        Self {
            catalog_date: analysis.gate.catalog.date(),
            passed: analysis.passes(),
            findings: analysis.findings.iter().map(GateFinding::new).collect(),
            unused_ignores: analysis.unused_ignores().map(Text).collect(),
            not_checked: analysis.unchecked.all(),
        }
    }
}

impl<'a> GateFinding<'a> {
    fn new(finding: &'a Finding<'_>) -> Self {
        let modules = finding.modules.iter().copied().map(GateModule::new);
        Self {
            name: Name(finding.rule),
            path: finding.file.map(File::path),
            target: finding.target.map(Text),
            message: &finding.message,
            modules: modules.collect(),
            ignored: finding.ignored,
        }
    }
}

impl<'a> GateModule<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            offset: module.offset(),
            name: module.name(),
            kernel: module.example_kernel(),
        }
    }
}
