//! `check` as JSON.

use crate::check::analysis::{Analysis, Judgement};
use crate::check::json_packages::CheckedPackage;
use crate::check::shaders;
use crate::json::file::FileHead;
use crate::json::host::HostNeeds;
use crate::json::jit::{Jit, seconds};
use crate::json::names::Name;
use crate::json::spirv::Enable;
use crate::json::support::Tally;
use crate::json::values::Text;
use gpuport::{
    Api, Driver, Environment, FileVerdict, Gpu, JitCache, JudgedModule, ModuleLoading, Outcome,
    PackageStatus, ReasonCode, Role, Route, Verdict,
};
use schemars::JsonSchema;
use serde::Serialize;
use std::borrow::Cow;
use std::path::Path;

// `D` is what a result holds below its packages: [`WithFiles`] or [`Summary`].
#[derive(Serialize, JsonSchema)]
pub(crate) struct Check<'a, D> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    /// One for each environment.
    results: Vec<CheckResult<'a, D>>,
    /// GPU packages that the input depends on, and that were not part of it.
    unchecked_dependencies: Vec<&'a str>,
    host_needs: HostNeeds<'a>,
    /// Kinds of code in the input for which this machine has no device. Any makes it unknown.
    missing_apis: Vec<Name<Api>>,
    /// What this machine reported of each GPU that was not recognised, and so not checked.
    skipped_gpus: Vec<String>,
    /// Optional entries that match no package and no file.
    unmatched_optional: &'a [String],
    /// Exclude entries that match no path.
    unmatched_exclude: Vec<&'a str>,
    /// How many files and folders were not read because they are excluded.
    excluded_paths: u64,
}

#[derive(Serialize, JsonSchema)]
struct CheckResult<'a, D> {
    /// The environment in words.
    environment: Text<&'a Environment>,
    /// The chip, such as `sm_90`.
    gpu: Option<Text<Gpu>>,
    /// The product, if the GPU was named by one. It can imply a host and a first driver.
    product: Option<&'a str>,
    /// For an AMD GPU, a ROCm release.
    driver: Option<Text<Driver>>,
    /// `driver` as `--driver` takes it: `rocm6.3` for ROCm 6.3.
    driver_id: Option<String>,
    device_file: Option<Cow<'a, str>>,
    /// The nodes of this kind that a fleet file names.
    hosts: &'a [String],
    /// The worst status of the packages that are not optional. It sets the exit status.
    status: Name<PackageStatus>,
    /// The outcome of all modules, whether or not they matter.
    outcome: Name<Outcome>,
    /// Whether modules fail, and none of those failures sets the exit status.
    expected: bool,
    /// The slowest route among the modules that matter and load.
    route: Option<Name<Route>>,
    /// The oldest driver that loads those modules.
    min_driver: Option<Text<Driver>>,
    /// `min_driver` as `--driver` takes it.
    min_driver_id: Option<String>,
    tally: Tally,
    /// Facts that the verdict rests on, and that are neither measured nor documented.
    inferred: Vec<&'a str>,
    jit: FirstStart,
    /// For a Vulkan device, what to enable in order to use the shaders that load.
    enable: Option<Enable>,
    packages: Vec<CheckedPackage<'a>>,
    #[serde(flatten)]
    detail: D,
}

/// The driver's work on the PTX of the modules that matter and load.
#[derive(Serialize, JsonSchema)]
struct FirstStart {
    #[serde(flatten)]
    cost: Jit,
    /// Whether the cache keeps all results, so that a second start compiles nothing.
    fits_cache: bool,
    /// What the cache holds; 0 if it is off or cannot be written.
    cache_limit_bytes: u64,
    /// Whether each module is compiled as it is first used, or all as the program starts.
    module_loading: Name<ModuleLoading>,
    /// Whether it takes longer than `--max-jit`. That sets the exit status too.
    over_limit: bool,
}

impl FirstStart {
    fn new(result: &Judgement<'_>) -> Self {
        let cache = result.environment().jit_cache();
        Self {
            cost: Jit::new(result.jit),
            fits_cache: result.jit.fits(&cache),
            cache_limit_bytes: match cache {
                JitCache::Holds(bytes) => bytes,
                _ => 0,
            },
            module_loading: Name(result.environment().module_loading()),
            over_limit: result.is_over_jit_limit(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct WithFiles<'a> {
    files: Vec<CheckedFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Summary {}

impl<'a> WithFiles<'a> {
    pub(super) fn of(verdict: &'a Verdict<'_>) -> Self {
        Self {
            files: verdict.files().iter().map(CheckedFile::new).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct CheckedFile<'a> {
    #[serde(flatten)]
    head: FileHead<'a>,
    outcome: Name<Outcome>,
    expected: bool,
    modules: Vec<CheckedModule<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct CheckedModule<'a> {
    offset: u64,
    name: Option<&'a str>,
    /// One of its kernels, mangled.
    kernel: Option<&'a str>,
    role: Name<Role>,
    /// Whether it counts towards the file's outcome.
    counts: bool,
    outcome: Name<Outcome>,
    route: Option<Name<Route>>,
    /// The index of the image that the driver chooses, even if that image then fails.
    image: Option<usize>,
    min_driver: Option<Text<Driver>>,
    /// `min_driver` as `--driver` takes it.
    min_driver_id: Option<String>,
    /// What the driver returns, such as `CUDA_ERROR_NO_BINARY_FOR_GPU`.
    driver_error: Option<&'a str>,
    reasons: Vec<Reason<'a>>,
    /// What could still stop it from loading, and was not checked.
    not_checked: &'a [&'a str],
    /// The estimated time to compile it; null unless it counts, and loads from PTX.
    jit_seconds: Option<f64>,
    /// The estimated size of the result in the driver's cache.
    jit_cache_bytes: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Reason<'a> {
    code: Name<ReasonCode>,
    /// The target, capability, extension or instruction that it is about.
    subject: Option<&'a str>,
    /// The id of the rule in the Vulkan specification that it rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'static str>,
    message: &'a str,
    fix: Option<&'a str>,
}

impl<'a, D> Check<'a, D> {
    pub(super) fn new(
        analysis: &'a Analysis<'_>,
        detail_of: impl Fn(&'a Verdict<'_>) -> D,
    ) -> Self {
        let exclusions = analysis.inputs.statement().exclusions();
        let missing_apis = analysis.environments.missing_apis();
        Self {
            catalog_date: analysis.catalog.date(),
            results: analysis
                .results
                .iter()
                .map(|result| CheckResult::new(result, detail_of(result.verdict())))
                .collect(),
            unchecked_dependencies: analysis.inputs.statement().unchecked_dependencies(),
            host_needs: HostNeeds::new(&analysis.host),
            unmatched_optional: &analysis.unmatched,
            unmatched_exclude: exclusions.unmatched().collect(),
            excluded_paths: exclusions.skipped_paths(),
            missing_apis: missing_apis.iter().copied().map(Name).collect(),
            skipped_gpus: analysis.environments.skipped_gpus().to_vec(),
        }
    }
}

impl<'a, D> CheckResult<'a, D> {
    fn new(result: &'a Judgement<'_>, detail: D) -> Self {
        let environment = result.environment();
        let assessment = &result.assessment;
        let verdict = assessment.verdict();
        let min_driver = assessment.min_driver();
        let numbered = assessment.packages().iter().enumerate();
        let packages =
            numbered.map(|(position, each)| CheckedPackage::new(each, result.stubs_of(position)));
        Self {
            environment: Text(environment),
            gpu: environment.gpu().map(Text),
            product: environment.gpu().and_then(Gpu::product),
            driver: environment.driver().map(Text),
            driver_id: environment.driver().map(Driver::id),
            device_file: result.entry.device_file().map(Path::to_string_lossy),
            hosts: result.entry.hosts(),
            status: Name(assessment.status()),
            outcome: Name(verdict.outcome()),
            expected: assessment.is_expected(),
            route: assessment.route().map(Name),
            min_driver: min_driver.map(Text),
            min_driver_id: min_driver.map(Driver::id),
            tally: Tally::new(verdict.tally()),
            inferred: verdict.inferred(),
            jit: FirstStart::new(result),
            enable: shaders::enabling(result).as_ref().map(Enable::new),
            packages: packages.collect(),
            detail,
        }
    }
}

impl<'a> CheckedFile<'a> {
    fn new(verdict: &'a FileVerdict<'_>) -> Self {
        Self {
            head: FileHead::new(verdict.file()),
            outcome: Name(verdict.outcome()),
            expected: verdict.is_expected(),
            modules: verdict.modules().map(CheckedModule::new).collect(),
        }
    }
}

impl<'a> CheckedModule<'a> {
    fn new(judged: JudgedModule<'a>) -> Self {
        let module = judged.module;
        let verdict = judged.verdict;
        let jit = judged.jit();
        Self {
            offset: module.offset(),
            name: module.name(),
            kernel: module.example_kernel(),
            role: Name(module.role()),
            counts: judged.counts,
            outcome: Name(verdict.outcome()),
            route: verdict.route().map(Name),
            image: verdict.image(),
            min_driver: verdict.min_driver().map(Text),
            min_driver_id: verdict.min_driver().map(Driver::id),
            driver_error: verdict.driver_error().map(|error| error.as_str()),
            reasons: verdict.reasons().iter().map(Reason::new).collect(),
            not_checked: verdict.not_checked(),
            jit_seconds: jit.map(|cost| seconds(cost.time)),
            jit_cache_bytes: jit.map(|cost| cost.cache_bytes),
        }
    }
}

impl<'a> Reason<'a> {
    fn new(reason: &'a gpuport::Reason) -> Self {
        Self {
            code: Name(reason.code()),
            subject: reason.subject(),
            rule: reason.rule(),
            message: reason.message(),
            fix: reason.fix(),
        }
    }
}
