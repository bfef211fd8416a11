//! A package's verdict in the JSON of `check`.

use crate::json::jit::Jit;
use crate::json::names::Name;
use crate::json::stubs::StubFamily;
use crate::json::values::Text;
use gpuport::stubs::Family;
use gpuport::{
    AffectedFile, Api, Basis, Driver, LeftOutCode, PackageStatus, PackageVerdict, ReasonCode, Route,
};
use schemars::JsonSchema;
use serde::Serialize;

/// A package of per-GPU kernels leaves thousands of files out, and a summary must stay small.
const MOST_FILES_LEFT_OUT: usize = 20;

/// A package, or files outside any that stand together.
#[derive(Serialize, JsonSchema)]
pub(super) struct CheckedPackage<'a> {
    /// For files outside any package, their path.
    name: &'a str,
    /// Null for files outside any package.
    version: Option<&'a str>,
    /// The archive or folder that it was found in.
    location: Option<&'a str>,
    /// The kinds of driver that it has code for.
    apis: Vec<Name<Api>>,
    status: Name<PackageStatus>,
    /// Whether its status does not count towards that of the input.
    optional: bool,
    /// Who says that it is optional.
    optional_basis: Option<Name<Basis>>,
    route: Option<Name<Route>>,
    min_driver: Option<Text<Driver>>,
    /// `min_driver` as `--driver` takes it.
    min_driver_id: Option<String>,
    /// Worst first.
    problems: Vec<Problem<'a>>,
    left_out: Vec<LeftOut<'a>>,
    jit: Jit,
    /// With `--deep`: the kernels that load and do nothing, with the largest family first.
    stubs: Option<Vec<StubFamily<'a>>>,
}

#[derive(Serialize, JsonSchema)]
struct Problem<'a> {
    code: Name<ReasonCode>,
    /// The status that this problem alone would give the package.
    status: Name<PackageStatus>,
    message: &'a str,
    fix: Option<&'a str>,
    /// A driver with which it goes away, as `--driver` takes it.
    better_driver_id: Option<String>,
    /// How many modules have it.
    modules: usize,
    /// Their paths, with the most code first.
    files: Vec<&'a str>,
}

/// Code that does not load or was not read, and is inferred not to matter.
#[derive(Serialize, JsonSchema)]
struct LeftOut<'a> {
    code: Name<LeftOutCode>,
    basis: Name<Basis>,
    message: &'a str,
    /// How many modules were left out.
    modules: usize,
    file_count: usize,
    /// The paths of the 20 files with the most such code.
    files: Vec<&'a str>,
}

fn paths<'a>(files: &[AffectedFile<'a>]) -> impl Iterator<Item = &'a str> {
    files.iter().map(|affected| affected.file().path())
}

impl<'a> CheckedPackage<'a> {
    pub(super) fn new(verdict: &'a PackageVerdict<'_>, stubs: Option<&'a [Family]>) -> Self {
        let package = verdict.package();
        Self {
            name: verdict.name(),
            version: package.map(|package| package.version.as_str()),
            location: package.map(|package| package.location.as_str()),
            apis: verdict.apis().iter().copied().map(Name).collect(),
            status: Name(verdict.status()),
            optional: verdict.is_optional(),
            optional_basis: verdict.optional_basis().map(Name),
            route: verdict.route().map(Name),
            min_driver: verdict.min_driver().map(Text),
            min_driver_id: verdict.min_driver().map(Driver::id),
            problems: verdict.problems().iter().map(Problem::new).collect(),
            left_out: verdict.left_out().iter().map(LeftOut::new).collect(),
            jit: Jit::new(verdict.jit()),
            stubs: stubs.map(StubFamily::all),
        }
    }
}

impl<'a> Problem<'a> {
    fn new(problem: &'a gpuport::Problem<'_>) -> Self {
        Self {
            code: Name(problem.code()),
            status: Name(problem.status()),
            message: problem.message(),
            fix: problem.fix(),
            better_driver_id: problem.better_driver().map(Driver::id),
            modules: problem.module_count(),
            files: paths(problem.files()).collect(),
        }
    }
}

impl<'a> LeftOut<'a> {
    fn new(left_out: &'a gpuport::LeftOut<'_>) -> Self {
        Self {
            code: Name(left_out.code()),
            basis: Name(left_out.basis()),
            message: left_out.message(),
            modules: left_out.module_count(),
            file_count: left_out.files().len(),
            files: paths(left_out.files()).take(MOST_FILES_LEFT_OUT).collect(),
        }
    }
}
