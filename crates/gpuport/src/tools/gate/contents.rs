//! Findings about what a release holds, whatever loads it.

use super::checks::Gate;
use super::finding::Findings;
use super::promise::Promise;
use super::rule::Rule;
use gpuport_core::{
    AmdTarget, Api, Device, File, Image, ImageKind, Module, Role, Statement, Target,
};

pub(super) fn check_input(gate: &Gate, statement: &Statement, findings: &mut Findings<'_>) {
    let modules_with_code = || statement.modules().filter(|module| has_code(module));
    if modules_with_code().next().is_none() {
        findings.add_for_input(Rule::NoGpuCode, "there is no GPU code".into());
        return;
    }

    for api in promised_apis(gate) {
        if !modules_with_code().any(|module| module.is_for(api)) {
            let message = format!("code for {api} was promised, and there is none");
            findings.add_for_input(Rule::NoGpuCode, message);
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
        findings.add_for_input(Rule::TooLarge, message);
    }
}

fn has_code(module: &Module) -> bool {
    module.role() != Role::Empty
}

fn promised_apis(gate: &Gate) -> Vec<Api> {
    let mut apis: Vec<Api> = gate.arch.real().map(Target::api).collect();
    apis.extend(gate.arch.ptx().map(|_| Api::Cuda));
    apis.extend(gate.min_drivers.iter().map(|driver| driver.api()));
    apis.extend(gate.profiles.iter().map(Device::api));
    apis
}

/// `position` is the file's in the statement.
pub(super) fn check_file<'a>(
    gate: &Gate,
    position: usize,
    file: &'a File,
    findings: &mut Findings<'a>,
) {
    for gap in file.gaps() {
        findings.add_for_file(position, Rule::Unreadable, gap.to_string());
    }

    for module in file.modules().iter().filter(|module| has_code(module)) {
        if gate.no_debug && module.images().iter().any(Image::is_debug) {
            findings.add_for_module(
                position,
                module,
                Rule::DebugCode,
                "it is a debug build".into(),
            );
        }
        if gate.no_extra_targets {
            for message in extra_targets(module, &gate.arch) {
                findings.add_for_module(position, module, Rule::ExtraTarget, message);
            }
        }
    }
}

fn extra_targets(module: &Module, promise: &Promise) -> Vec<String> {
    let mut messages = Vec::new();
    for image in module.images() {
        let kind = image.kind();
        if let Some(target) = image.target()
            && !is_promised(kind, target, promise)
        {
            messages.push(format!("{kind} for {target} was not promised"));
        }
    }
    messages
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
