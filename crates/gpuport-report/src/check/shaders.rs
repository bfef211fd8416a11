//! What `check` says of SPIR-V modules on a device: their problems by feature, and what to enable.

use crate::check::analysis::Judgement;
use gpuport::{
    Api, Enabling, File, JudgedModule, Module, PackageVerdict, Problem, Reason, ReasonCode,
    Requirement, ShaderNeeds, SpirvRequirement,
};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::HashSet;

/// A capability, a limit or a version that some modules have a problem with.
pub(super) struct Feature<'r> {
    pub(super) name: String,
    /// The most common first. A limit has one for each amount.
    pub(super) cases: Vec<Case<'r>>,
}

/// The modules that have one reason.
pub(super) struct Case<'r> {
    pub(super) reason: &'r Reason,
    /// In the order of the input.
    pub(super) files: Vec<(&'r File, Vec<&'r Module>)>,
}

impl<'r> Case<'r> {
    fn add(&mut self, file: &'r File, module: &'r Module) {
        match self.files.last_mut() {
            Some((last, modules)) if std::ptr::eq(*last, file) => modules.push(module),
            _ => self.files.push((file, vec![module])),
        }
    }

    fn modules(&self) -> impl Iterator<Item = &'r Module> {
        self.files.iter().flat_map(|(_, modules)| modules).copied()
    }

    fn weight(&self) -> (bool, usize) {
        (self.reason.is_certain(), self.modules().count())
    }
}

impl<'r> Feature<'r> {
    pub(super) fn paths(&self) -> impl Iterator<Item = &'r str> {
        let files = self.cases.iter().flat_map(|case| &case.files);
        files.map(|(file, _)| file.path())
    }

    pub(super) fn module_count(&self) -> usize {
        let modules = self.cases.iter().flat_map(Case::modules);
        modules
            .map(std::ptr::from_ref)
            .collect::<HashSet<_>>()
            .len()
    }
}

/// Whether the problem is one that [`features`] tells.
pub(super) fn is_told_by_feature(problem: &Problem<'_>, result: &Judgement<'_>) -> bool {
    let is_on_device = result.environment().device().is_some();
    is_on_device && problem.module_count() > 0 && problem.reason().is_some_and(is_about_spirv)
}

fn is_about_spirv(reason: &Reason) -> bool {
    use ReasonCode::*;

    matches!(
        reason.code(),
        SpirvTooNew
            | InvalidSpirv
            | CapabilityMissing
            | ExtensionMissing
            | LimitExceeded
            | NotGuaranteed
            | NotInCatalog
            | UnresolvedSymbol
    )
}

/// All that is wrong with the modules that have a problem, the worst and most common first.
pub(super) fn features<'r>(result: &'r Judgement<'_>) -> Vec<Feature<'r>> {
    let in_trouble = modules_in_trouble(result);
    if in_trouble.is_empty() {
        return Vec::new();
    }

    let mut cases: IndexMap<(&str, Option<&str>), Case<'r>> = IndexMap::new();
    for of_file in result.verdict().files() {
        for judged in of_file.modules() {
            if !in_trouble.contains(&std::ptr::from_ref(judged.module)) {
                continue;
            }
            for reason in judged
                .verdict
                .distinct_reasons()
                .filter(|it| is_about_spirv(it))
            {
                let words = (reason.message(), reason.fix());
                let files = Vec::new();
                let case = cases.entry(words).or_insert(Case { reason, files });
                case.add(of_file.file(), judged.module);
            }
        }
    }
    cases.sort_by_cached_key(|_, case| Reverse(case.weight()));

    let mut by_name: IndexMap<String, Vec<Case<'r>>> = IndexMap::new();
    for case in cases.into_values() {
        by_name.entry(name_of(case.reason)).or_default().push(case);
    }
    by_name
        .into_iter()
        .map(|(name, cases)| Feature { name, cases })
        .collect()
}

fn modules_in_trouble(result: &Judgement<'_>) -> HashSet<*const Module> {
    let problems = result
        .packages_in_trouble()
        .flat_map(PackageVerdict::problems);
    let told = problems.filter(|problem| is_told_by_feature(problem, result));
    let modules = told
        .flat_map(Problem::files)
        .flat_map(|file| file.modules());
    modules.map(|&module| std::ptr::from_ref(module)).collect()
}

fn name_of(reason: &Reason) -> String {
    match (reason.code(), reason.subject()) {
        (ReasonCode::InvalidSpirv, _) => "Invalid SPIR-V".to_owned(),
        (ReasonCode::UnresolvedSymbol, _) => "Imports".to_owned(),
        (_, Some(version)) if version.parse::<gpuport::SpirvVersion>().is_ok() => {
            format!("SPIR-V {version}")
        }
        (_, Some(subject)) => subject.to_owned(),
        (code, None) => code.to_string(),
    }
}

/// What to enable for the shaders that load; `None` if there are none, or it is no Vulkan device.
pub(super) fn enabling<'r>(result: &'r Judgement<'_>) -> Option<Enabling<'r>> {
    let device = result.environment().device()?;
    if device.api() != Api::Vulkan {
        return None;
    }
    let judged = result
        .verdict()
        .files()
        .iter()
        .flat_map(|file| file.modules());
    let mut usable = judged.filter_map(usable_shader).peekable();
    usable.peek()?;
    Some(ShaderNeeds::of(usable).enabling(device))
}

/// One that is over a limit only until it is specialized counts too.
fn usable_shader(judged: JudgedModule<'_>) -> Option<&SpirvRequirement> {
    let is_harmless = |it: &Reason| it.code() == ReasonCode::LimitExceeded && !it.is_certain();
    if !judged.verdict.reasons().iter().all(is_harmless) {
        return None;
    }
    match judged
        .module
        .images()
        .get(judged.verdict.image()?)?
        .requirement()
    {
        Requirement::Spirv(module) => Some(module),
        _ => None,
    }
}
