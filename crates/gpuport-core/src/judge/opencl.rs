//! Whether a kernel module is valid on an OpenCL device, by Khronos's OpenCL SPIR-V Environment specification.

use super::explanation::Explanation;
use super::reason::Reason;
use super::shader_cause::ShaderCause;
use super::vulkan::{not_guaranteed, wrong_byte_order};
use crate::catalog::vulkan::Enable;
use crate::device::any;
use crate::{Device, ModuleVerdict, ReasonCode, SpirvRequirement};

/// Capabilities and extensions, then what offers them: any one extension or device query. None: every device.
#[rustfmt::skip]
const RULES: &[(&str, &str)] = &[
    ("Addresses Kernel Linkage Int8 Int16 Vector16 Float16Buffer", ""),
    ("Int64", "FULL_PROFILE cles_khr_int64"),
    ("Float64", "CL_DEVICE_DOUBLE_FP_CONFIG cl_khr_fp64"),
    ("Float16", "cl_khr_fp16"),
    ("Int64Atomics", "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"),
    ("GenericPointer", "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT"),
    ("Pipes", "CL_DEVICE_PIPE_SUPPORT"),
    ("DeviceEnqueue", "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"),
    ("Groups", "CL_DEVICE_MAX_NUM_SUB_GROUPS CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT cl_khr_subgroups"),
    ("SubgroupDispatch", "CL_DEVICE_MAX_NUM_SUB_GROUPS"),
    ("ImageBasic LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer", "CL_DEVICE_IMAGE_SUPPORT"),
    ("ImageReadWrite", "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS"),
    ("ImageMipmap", "cl_khr_mipmap_image_writes"),
    ("GroupNonUniform", "cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot cl_khr_subgroup_shuffle \
        cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce"),
    ("GroupNonUniformVote", "cl_khr_subgroup_non_uniform_vote"),
    ("GroupNonUniformBallot", "cl_khr_subgroup_ballot"),
    ("GroupNonUniformArithmetic", "cl_khr_subgroup_non_uniform_arithmetic"),
    ("GroupNonUniformShuffle", "cl_khr_subgroup_shuffle"),
    ("GroupNonUniformShuffleRelative", "cl_khr_subgroup_shuffle_relative"),
    ("GroupNonUniformClustered", "cl_khr_subgroup_clustered_reduce"),
    ("GroupNonUniformRotateKHR SPV_KHR_subgroup_rotate", "cl_khr_subgroup_rotate"),
    ("DotProduct DotProductInput4x8BitPacked SPV_KHR_integer_dot_product", "cl_khr_integer_dot_product"),
    ("BitInstructions SPV_KHR_bit_instructions", "cl_khr_extended_bit_ops"),
    ("ExpectAssumeKHR SPV_KHR_expect_assume", "cl_khr_expect_assume"),
    ("GroupUniformArithmeticKHR SPV_KHR_uniform_group_instructions", "cl_khr_work_group_uniform_arithmetic"),
    ("ShaderClockKHR SPV_KHR_shader_clock", "cl_khr_kernel_clock"),
    ("AtomicFloat32AddEXT", "CL_DEVICE_SINGLE_FP_ATOMIC_ADD"),
    ("AtomicFloat64AddEXT", "CL_DEVICE_DOUBLE_FP_ATOMIC_ADD"),
    ("SPV_EXT_shader_atomic_float_add SPV_EXT_shader_atomic_float_min_max", "cl_ext_float_atomics"),
    ("SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL SPV_INTEL_subgroups", "cl_intel_spirv_subgroups"),
    ("SPV_KHR_no_integer_wrap_decoration", "cl_khr_spirv_no_integer_wrap_decoration"),
    ("SPV_KHR_linkonce_odr", "cl_khr_spirv_linkonce_odr"),
];

pub(super) fn judge(module: &SpirvRequirement, device: &Device) -> ModuleVerdict {
    let mut reasons: Vec<_> = [wrong_byte_order(module), version(module, device)]
        .into_iter()
        .flatten()
        .collect();
    let mut verdict = ModuleVerdict::applicable();
    match (
        module.addressing_model,
        device.fact("CL_DEVICE_ADDRESS_BITS"),
    ) {
        (1, Some(32)) | (2, Some(64)) => {}
        (1 | 2, None) => verdict
            .not_checked
            .push("that the device's addresses are as wide as the module's"),
        (model @ (1 | 2), Some(bits)) => {
            let message = format!(
                "it has {}-bit addresses, and the device has {bits}",
                model * 32
            );
            reasons.push(
                Explanation::failure(ReasonCode::CapabilityMissing, message)
                    .about("CL_DEVICE_ADDRESS_BITS"),
            );
        }
        _ => reasons.push(Explanation::failure(
            ReasonCode::InvalidSpirv,
            "OpenCL needs a physical addressing model",
        )),
    }
    let capabilities = module
        .capabilities
        .iter()
        .map(|each| (ReasonCode::CapabilityMissing, each.to_string()));
    let extensions = module
        .extensions
        .iter()
        .map(|name| (ReasonCode::ExtensionMissing, name.clone()));
    reasons.extend(
        capabilities
            .chain(extensions)
            .filter_map(|(code, name)| Some(unmet(code, &name, device)?.about(name))),
    );
    ModuleVerdict {
        reasons: reasons
            .into_iter()
            .map(|each| Reason::new(ShaderCause::Worded(each)))
            .collect(),
        ..verdict
    }
}

fn version(module: &SpirvRequirement, device: &Device) -> Option<Explanation> {
    let message = format!("it needs SPIR-V {} in CL_DEVICE_IL_VERSION", module.version);
    let reason = match device.stated(device.spirv_versions().contains(&module.version)) {
        Some(true) => return None,
        Some(false) => Explanation::failure(ReasonCode::SpirvTooNew, message),
        None => not_guaranteed(&message, device),
    };
    Some(reason.about(module.version))
}

fn unmet(code: ReasonCode, name: &str, device: &Device) -> Option<Explanation> {
    // Devices with `cl_khr_spirv_queries` list what they take.
    if device.offers(Enable::Extension(name)) == Some(true) {
        return None;
    }
    let Some((_, ways)) = RULES
        .iter()
        .find(|(names, _)| names.split(' ').any(|known| known == name))
    else {
        return Some(Explanation::doubt(
            ReasonCode::NotGuaranteed,
            format!("OpenCL's specification has no rule for {name}"),
        ));
    };
    let ways: Vec<_> = ways.split_whitespace().collect();
    let message = format!("{name} needs {}", ways.join(" or "));
    let offers = |way: &&str| {
        device.offers(if way.starts_with("cl") {
            Enable::Extension(way)
        } else {
            Enable::Fact(way)
        })
    };
    match any(ways.iter().map(offers)) {
        Some(false) if !ways.is_empty() => Some(Explanation::failure(code, message)),
        None => Some(not_guaranteed(&message, device)),
        _ => None,
    }
}
