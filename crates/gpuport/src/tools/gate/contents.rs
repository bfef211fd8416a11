//! Findings about what a release holds, whatever loads it.

use super::checks::Gate;
use super::finding::{Fault, Findings};
use super::glob::PathGlob;
use super::promise::Promise;
use super::rule::Rule;
use super::scope::{PlacedFile, Scope};
use crate::tools::size;
use gpuport_core::{AmdTarget, Api, Device, Image, ImageKind, Module, Role, Statement, Target};

pub(super) fn check_input(gate: &Gate, statement: &Statement, findings: &mut Findings<'_>) {
    if let Some(ceiling) = gate.max_download {
        check_downloads(statement, ceiling, findings);
    }

    let modules_with_code = || statement.modules().filter(|module| has_code(module));
    // A run-time compiler can keep a promise of drivers, but holds no code for a target.
    let compiles = statement.compiles_at_run_time() && gate.arch.is_empty();
    if modules_with_code().next().is_none() && !compiles {
        findings.add_for_input(Fault::new(Rule::NoGpuCode, "there is no GPU code"));
        return;
    }

    for api in promised_apis(gate) {
        let is_compiled = compiles && api == Api::Cuda;
        if !is_compiled && !modules_with_code().any(|module| module.is_for(api)) {
            let message = format!("code for {api} was promised, and there is none");
            findings.add_for_input(Fault::new(Rule::NoGpuCode, message));
        }
    }

    let size = statement
        .images()
        .map(Image::stored_size)
        .fold(0, u64::saturating_add);
    if let Some(ceiling) = gate.max_size
        && size > ceiling
    {
        let message = format!("the GPU code takes {size} bytes, and the ceiling is {ceiling}");
        findings.add_for_input(Fault::new(Rule::TooLarge, message));
    }
}

fn check_downloads(statement: &Statement, ceiling: u64, findings: &mut Findings<'_>) {
    let downloads = size::downloads(statement);
    if downloads.is_empty() && !statement.files().is_empty() {
        let message = "the size of the download is not known";
        findings.add_for_input(Fault::new(Rule::Unreadable, message));
    }
    for download in downloads {
        let size = download.bytes();
        if size > ceiling {
            let path = download.path();
            let message = format!("{path} takes {size} bytes, and the ceiling is {ceiling}");
            findings.add_for_input(Fault::new(Rule::DownloadTooLarge, message));
        }
    }
}

fn has_code(module: &Module) -> bool {
    module.role() != Role::Empty
}

fn promised_apis(gate: &Gate) -> Vec<Api> {
    let mut apis: Vec<Api> = apis_of(&gate.arch).collect();
    apis.extend(gate.min_drivers.iter().map(|driver| driver.api()));
    apis.extend(gate.profiles.iter().map(Device::api));
    apis
}

fn apis_of(promise: &Promise) -> impl Iterator<Item = Api> {
    let of_ptx = promise.ptx().map(|_| Api::Cuda);
    promise.real().map(Target::api).chain(of_ptx)
}

pub(super) fn check_scope<'a>(
    gate: &Gate,
    scope: &Scope<'_, 'a>,
    statement: &Statement,
    findings: &mut Findings<'a>,
) {
    if let Some(glob) = scope.paths {
        check_glob(glob, scope, statement, findings);
    }
    for &placed in &scope.files {
        check_file(gate, scope.promise, placed, findings);
    }
}

/// A promise by path that has nothing to check is probably mistyped.
fn check_glob(
    glob: &PathGlob,
    scope: &Scope<'_, '_>,
    statement: &Statement,
    findings: &mut Findings<'_>,
) {
    if scope.files.is_empty() {
        let mut files = statement.files().iter();
        let message = if files.any(|file| glob.matches(file.path())) {
            format!("every file that `{glob}` matches takes an earlier promise")
        } else {
            format!("targets were promised for `{glob}`, which matches no file with GPU code")
        };
        findings.add_for_input(Fault::new(Rule::UnmatchedPromise, message));
        return;
    }

    for api in apis_of(scope.promise) {
        let mut modules = scope.files.iter().flat_map(|placed| placed.file.modules());
        if !modules.any(|module| has_code(module) && module.is_for(api)) {
            let message = format!("code for {api} was promised in `{glob}`, and there is none");
            findings.add_for_input(Fault::new(Rule::NoGpuCode, message));
        }
    }
}

fn check_file<'a>(
    gate: &Gate,
    promise: &Promise,
    PlacedFile { position, file }: PlacedFile<'a>,
    findings: &mut Findings<'a>,
) {
    for gap in file.gaps() {
        findings.add_for_file(position, Fault::new(Rule::Unreadable, gap.to_string()));
    }

    for module in file.modules().iter().filter(|module| has_code(module)) {
        if gate.no_debug && module.images().iter().any(Image::is_debug) {
            let fault = Fault::new(Rule::DebugCode, "it is a debug build");
            findings.add_for_module(position, module, fault);
        }
        if gate.no_extra_targets {
            for fault in extra_targets(module, promise) {
                findings.add_for_module(position, module, fault);
            }
        }
    }
}

fn extra_targets(module: &Module, promise: &Promise) -> Vec<Fault> {
    let mut faults = Vec::new();
    for image in module.images() {
        let kind = image.kind();
        if let Some(target) = image.target()
            && !is_promised(kind, target, promise)
        {
            let message = format!("{kind} for {target} was not promised");
            faults.push(Fault::new(Rule::ExtraTarget, message).about(target));
        }
    }
    faults
}

fn is_promised(kind: ImageKind, target: Target, promise: &Promise) -> bool {
    if kind == ImageKind::Ptx {
        return promise
            .ptx()
            .any(|promised| Target::Cuda(promised) == target);
    }
    // A promise of `gfx90a` allows a build for each of its modes.
    let without_modes = match target {
        Target::Amd(amd) => Target::Amd(AmdTarget::new(amd.processor())),
        _ => target,
    };
    promise
        .real()
        .any(|promised| promised == target || promised == without_modes)
}
