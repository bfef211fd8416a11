//! Whether a shader is valid usage on a Vulkan device, if the application enables all that the device offers.

use super::explanation::Explanation;
use super::needs::Need;
use super::reason::Reason;
use super::shader_cause::ShaderCause;
use crate::catalog::vulkan::Enable;
use crate::device::any;
use crate::{
    Capability, Coverage, Device, EntryPoint, Extent, ModuleVerdict, ReasonCode, SpirvRequirement,
};
use crate::{SpirvVersion, Usage, VulkanVersion};

const LOGICAL: u32 = 0;
const PHYSICAL_STORAGE_BUFFER: u32 = 5348;

pub(super) fn judge(module: &SpirvRequirement, device: &Device) -> ModuleVerdict {
    let mut reasons = indexmap::IndexSet::new();
    reasons.extend(invalid(module));
    reasons.extend(version(module, device));
    let needs = module.vulkan_needs();
    reasons.extend(needs.iter().filter_map(|need| unmet(need, device)));
    for entry in &module.entry_points {
        reasons.extend(
            limits(entry)
                .into_iter()
                .filter_map(|(key, size)| over_limit(&key, size, device)),
        );
    }
    let mut verdict = ModuleVerdict {
        reasons: reasons
            .into_iter()
            .map(|each| Reason::new(ShaderCause::Worded(each)))
            .collect(),
        ..ModuleVerdict::applicable()
    };
    let mut ways = needs.iter().flat_map(|need| need.ways.iter().flatten());
    if ways.any(|way| matches!(way, Enable::Fact(key) if device.is_taken_to_lack(key))) {
        verdict
            .inferred
            .push("features of an NVIDIA extension that another vendor's device does not report are absent".into());
    }
    if module
        .entry_points
        .iter()
        .any(|entry| entry.usages.contains(&Usage::CooperativeMatrix))
    {
        verdict
            .not_checked
            .push("cooperative matrix shapes and types");
    }
    verdict
}

pub(super) fn wrong_byte_order(module: &SpirvRequirement) -> Option<Explanation> {
    let reason = Explanation::failure(
        ReasonCode::InvalidSpirv,
        "its words are big-endian, and drivers take the host's order",
    );
    module
        .big_endian
        .then(|| reason.fixed_in_build("swap the bytes of each word before loading it"))
}

fn invalid(module: &SpirvRequirement) -> Option<Explanation> {
    let failure = |message| Some(Explanation::failure(ReasonCode::InvalidSpirv, message));
    if !module.all_capabilities().contains(&Capability::SHADER) {
        failure("Vulkan needs the Shader capability, which it does not declare")
    } else if ![LOGICAL, PHYSICAL_STORAGE_BUFFER].contains(&module.addressing_model) {
        failure("Vulkan does not allow its addressing model")
    } else {
        wrong_byte_order(module)
    }
}

fn version(module: &SpirvRequirement, device: &Device) -> Option<Explanation> {
    let (spirv, vulkan) = (module.version, device.vulkan_version()?);
    let too_new = |message: String| {
        let reason = Explanation::failure(ReasonCode::SpirvTooNew, message).about(spirv);
        reason.fixed_in_build(format!("compile with --target-env vulkan{vulkan}"))
    };
    match module.min_vulkan() {
        Some(needed) if needed <= vulkan => None,
        Some(_) if spirv == SpirvVersion::new(1, 4) && vulkan == VulkanVersion::new(1, 1) => {
            let message = "SPIR-V 1.4 needs Vulkan 1.2 or VK_KHR_spirv_1_4";
            match device.offers(Enable::Extension("VK_KHR_spirv_1_4")) {
                Some(true) => None,
                Some(false) => Some(too_new(message.into())),
                None => Some(not_guaranteed(message, device).about(spirv)),
            }
        }
        Some(needed) => Some(too_new(format!("SPIR-V {spirv} needs Vulkan {needed}"))),
        None if vulkan <= VulkanVersion::new(1, 4) => {
            Some(too_new(format!("Vulkan {vulkan} has no SPIR-V {spirv}")))
        }
        None => Some(Explanation::doubt(
            ReasonCode::NotInCatalog,
            format!("SPIR-V {spirv} is newer than the catalog"),
        )),
    }
}

pub(super) fn not_guaranteed(need: &str, device: &Device) -> Explanation {
    let silence = if device.coverage() == Coverage::Promise {
        "is not guaranteed"
    } else {
        "the device file does not mention"
    };
    Explanation::doubt(
        ReasonCode::NotGuaranteed,
        format!("{need}, which {silence}"),
    )
}

fn unmet(need: &Need<'_>, device: &Device) -> Option<Explanation> {
    let subject = &need.subject;
    let Some(ways) = &need.ways else {
        let message = format!("{subject} is newer than the catalog, or not for Vulkan");
        return Some(Explanation::doubt(ReasonCode::NotInCatalog, message).about(subject));
    };
    let message = || format!("{subject} needs {}", need.alternatives().join(" or "));
    let reason = match any(ways.iter().map(|&way| device.offers(way))) {
        Some(true) => return None,
        Some(false) if ways.is_empty() => {
            Explanation::failure(need.code, format!("Vulkan does not allow {subject}"))
        }
        Some(false) => Explanation::failure(need.code, message()),
        None => not_guaranteed(&message(), device),
    };
    // A use has no name of its own, so it goes by the feature that it needs.
    Some(match ways[..] {
        [Enable::Fact(key) | Enable::Bits(key, _)] if subject.contains(' ') => reason.about(key),
        _ => reason.about(subject),
    })
}

/// The device limits that bound the entry point, each with what it uses.
fn limits(entry: &EntryPoint) -> Vec<(String, Extent)> {
    let mut limits = vec![
        ("maxPushConstantsSize".into(), entry.push_constants),
        ("maxBoundDescriptorSets".into(), entry.descriptor_sets),
    ];
    let (stage, vendor) = match entry.stage.name() {
        Some("GLCompute") => ("Compute", ""),
        Some("TaskEXT") => ("Task", ""),
        Some("MeshEXT") => ("Mesh", ""),
        Some("TaskNV") => ("Task", "NV"),
        Some("MeshNV") => ("Mesh", "NV"),
        _ => return limits,
    };
    if vendor.is_empty() {
        limits.push((format!("max{stage}SharedMemorySize"), entry.shared_memory));
    }
    if let Some(size) = entry.workgroup_size {
        limits.extend((0..3).map(|axis| {
            (
                format!("max{stage}WorkGroupSize{vendor}[{axis}]"),
                size[axis],
            )
        }));
        let product = size.into_iter().fold(Extent::Fixed(1), |product, axis| {
            product.combine(axis, u64::saturating_mul)
        });
        limits.push((format!("max{stage}WorkGroupInvocations{vendor}"), product));
    }
    if stage == "Mesh" {
        let outputs = ["Vertices", "Primitives"].iter().zip(entry.mesh_outputs);
        limits.extend(outputs.map(|(what, count)| {
            (
                format!("maxMeshOutput{what}{vendor}"),
                Extent::Fixed(count.into()),
            )
        }));
    }
    limits
}

fn over_limit(key: &str, size: Extent, device: &Device) -> Option<Explanation> {
    let needs = || format!("it needs {key} of {size}");
    let reason = match (size.value(), device.fact(key)) {
        (Some(0), _) => return None,
        (Some(used), Some(limit)) if used <= limit => return None,
        (Some(_), Some(limit)) if device.coverage() != Coverage::Promise => {
            let message = format!("{}, and the device has {limit}", needs());
            let is_certain = matches!(size, Extent::Fixed(_));
            (if is_certain {
                Explanation::failure
            } else {
                Explanation::doubt
            })(ReasonCode::LimitExceeded, message)
        }
        (Some(_), _) => not_guaranteed(&needs(), device),
        (None, _) => Explanation::doubt(
            ReasonCode::NotGuaranteed,
            format!("its use of {key} could not be worked out"),
        ),
    };
    Some(reason.about(key.split('[').next().unwrap_or(key)))
}
