//! Judges one module, by the rules of the environment's kind of driver.

use super::cause::Cause;
use super::environment::Environment;
use super::machine::{DriverUnderTest, Machine};
use super::module_verdict::{Choice, ModuleVerdict};
use super::outcome::{Outcome, Route};
use super::reason::Reason;
use super::{cuda, opencl, rocm, vulkan};
use crate::model::device::Device;
use crate::model::file::File;
use crate::model::image::{Depth, Image};
use crate::model::module::{Module, Role};
use crate::model::requirement::{ImageKind, Requirement};
use crate::model::target::{Api, Target};

/// `driver` is there whenever the environment is a GPU.
pub(super) fn judge(
    module: &Module,
    file: &File,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> ModuleVerdict {
    if module.role() == Role::Empty || !module.is_for(environment.api()) {
        return ModuleVerdict::default();
    }
    if !module.is_complete() {
        return ModuleVerdict::because(Cause::Unreadable);
    }

    let mut verdict = match (environment.device(), environment.gpu().zip(driver)) {
        (Some(device), _) => on_device(module, device),
        (None, Some((gpu, driver))) => {
            on_gpu(module, file, &Machine::new(gpu, driver, environment, file))
        }
        (None, None) => ModuleVerdict::applicable(),
    };

    if file.host().conflicts_with(environment.host()) {
        let cause = Cause::HostMismatch {
            file: file.host(),
            machine: environment.host(),
        };
        verdict.reasons.insert(0, Reason::new(cause));
    }
    verdict.sort_reasons();
    verdict
}

fn on_gpu(module: &Module, file: &File, machine: &Machine) -> ModuleVerdict {
    if let Some(cause) = machine.mismatch() {
        return ModuleVerdict::because(cause);
    }
    let mut verdict = match machine.gpu.target() {
        Target::Cuda(target) => cuda::judge(module, file, target.sm(), machine),
        Target::Amd(target) => rocm::judge(module, file, target, machine),
    };

    // What was not read cannot save a module that fails already.
    if let Some(position) = verdict.image()
        && verdict.outcome() != Outcome::Fails
        && let Some(unread) = unread_part(&module.images()[position])
    {
        verdict.not_checked.push(unread);
        verdict.is_shallow = true;
    }
    verdict
}

fn unread_part(image: &Image) -> Option<&'static str> {
    match (image.depth(), image.kind()) {
        (Depth::Full, _) | (_, ImageKind::Spirv) => None,
        (_, ImageKind::Ptx) => Some("the instructions of large PTX images"),
        _ => Some("the contents of large machine code images, beyond their headers"),
    }
}

/// An application picks among a module's SPIR-V images itself, so the best of them counts.
fn on_device(module: &Module, device: &Device) -> ModuleVerdict {
    let mut verdicts = Vec::new();
    for (position, image) in module.images().iter().enumerate() {
        let Requirement::Spirv(spirv) = image.requirement() else {
            continue;
        };
        if image.requirement().api() != Some(device.api()) {
            continue;
        }
        let mut verdict = match device.api() {
            Api::OpenCl => opencl::judge(spirv, device),
            _ => vulkan::judge(spirv, device),
        };
        if let Some(fault) = &spirv.fault {
            let reason = Reason::new(Cause::Malformed(fault.clone()));
            verdict.reasons.insert(0, reason);
        }
        verdict.choice = Some(Choice {
            image: position,
            route: Route::Jit,
        });
        verdicts.push(verdict);
    }

    let distance =
        |verdict: &ModuleVerdict| (verdict.outcome() == Outcome::Fails, verdict.reasons.len());
    verdicts
        .into_iter()
        .min_by_key(distance)
        .unwrap_or_else(|| {
            let kind = module
                .images()
                .first()
                .map_or(ImageKind::Unknown, Image::kind);
            ModuleVerdict::because(Cause::UnknownKind(kind))
        })
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    #[test]
    fn a_verdict_says_what_it_did_not_read_of_the_chosen_image() {
        let module = || {
            fat_binary([
                cubin("sm_80"),
                ptx("sm_80", "7.0").with_depth(Depth::Header),
            ])
        };
        assert!(judge(module(), "a100").not_checked().is_empty());

        let compiled = judge(module(), "h100");
        assert_eq!(compiled.outcome(), Outcome::Loads);
        assert_eq!(
            compiled.not_checked(),
            ["the instructions of large PTX images"]
        );
    }

    #[test]
    fn a_module_with_a_gap_neither_loads_nor_fails() {
        for gpu in ["a100", "t4"] {
            let verdict = judge(fat_binary([cubin("sm_80")]).with_gap(), gpu);
            assert_eq!(codes(&verdict), [ReasonCode::Unreadable]);
        }
    }

    #[test]
    fn a_file_for_another_host_fails_whatever_it_holds() {
        let file = library("k.so", [fat_binary([cubin("sm_90")])])
            .with_host("linux-x86_64".parse().unwrap(), Vec::new());
        let verdict = judge_file(file, &environment("gh200"));
        assert_eq!(codes(&verdict), [ReasonCode::HostMismatch]);
    }

    #[test]
    fn another_vendors_module_does_not_apply() {
        let verdict = judge(fat_binary([cubin("sm_80")]), "gfx942");
        assert_eq!(verdict.outcome(), Outcome::NotApplicable);
    }
}
