//! Whether a kernel module is valid on an OpenCL device, by Khronos's OpenCL SPIR-V Environment
//! specification.

use super::answer::{Absence, Answer};
use super::module_verdict::ModuleVerdict;
use super::opencl_cause::{ADDRESS_BITS_QUERY, KernelDemand, OpenClCause};
use super::shader_cause::{Fault, ShaderCause};
use crate::catalog::opencl::{self, Query, Rule};
use crate::model::device::Device;
use crate::model::spirv::{OPENCL_MEMORY_MODEL, SpirvRequirement, Stage, addressing_model};
use indexmap::IndexSet;

const ADDRESS_WIDTH: &str = "that the device's addresses are as wide as the module's";
const KERNEL_STAGE: Stage = Stage(6);
const GLSL_INSTRUCTIONS: &str = "GLSL.std.450";

pub(super) fn judge(module: &SpirvRequirement, device: &Device) -> ModuleVerdict {
    let mut verdict = ModuleVerdict::applicable();

    if module.big_endian {
        verdict.add(ShaderCause::Invalid(Fault::BigEndian));
    }
    if let Some(cause) = version_not_accepted(module, device) {
        verdict.add(cause);
    }
    if let Some(cause) = part_of_a_shader(module) {
        verdict.add(cause);
    }

    match (address_bits(module), device.fact(ADDRESS_BITS_QUERY)) {
        (None, _) => verdict.add(OpenClCause::AddressingModel),
        (Some(_), None) => verdict.not_checked.push(ADDRESS_WIDTH),
        (Some(module_bits), Some(device_bits)) if module_bits != device_bits => {
            verdict.add(OpenClCause::AddressWidth {
                module_bits,
                device_bits,
            });
        }
        (Some(_), Some(_)) => {}
    }

    for demand in demands(module) {
        if let Some(cause) = unmet(demand, device) {
            verdict.add(cause);
        }
    }
    if let [first, others @ ..] = &module.imports[..] {
        verdict.add(OpenClCause::Imports {
            first: first.clone(),
            others: others.len(),
        });
    }
    verdict
}

fn part_of_a_shader(module: &SpirvRequirement) -> Option<OpenClCause> {
    let mut stages = module.entry_points.iter().map(|entry| entry.stage);
    let mut sets = module.instruction_sets.iter();

    if module.memory_model != OPENCL_MEMORY_MODEL {
        Some(OpenClCause::MemoryModel)
    } else if let Some(stage) = stages.find(|&stage| stage != KERNEL_STAGE) {
        Some(OpenClCause::Stage(stage))
    } else if sets.any(|name| name == GLSL_INSTRUCTIONS) {
        Some(OpenClCause::Glsl)
    } else {
        None
    }
}

fn demands(module: &SpirvRequirement) -> IndexSet<KernelDemand> {
    let mut demands = IndexSet::new();
    demands.extend(
        module
            .capabilities
            .iter()
            .copied()
            .map(KernelDemand::Capability),
    );
    demands.extend(
        module
            .extensions
            .iter()
            .cloned()
            .map(KernelDemand::Extension),
    );
    for name in &module.instruction_sets {
        // A driver skips a non-semantic set, given the extension that the module must declare.
        if name != GLSL_INSTRUCTIONS && !name.starts_with("NonSemantic.") {
            demands.insert(KernelDemand::InstructionSet(name.clone()));
        }
    }
    demands.extend(module.kernel_uses.iter().copied().map(KernelDemand::Use));
    demands
}

/// `None` unless the module's addresses are physical.
fn address_bits(module: &SpirvRequirement) -> Option<u64> {
    match module.addressing_model {
        addressing_model::PHYSICAL_32 => Some(32),
        addressing_model::PHYSICAL_64 => Some(64),
        _ => None,
    }
}

/// Some drivers list every version that they take, and others only the newest.
fn version_not_accepted(module: &SpirvRequirement, device: &Device) -> Option<OpenClCause> {
    let spirv = module.version;
    let newest = device.spirv_versions().iter().copied().max();
    let absence = Answer::as_stated(Some(spirv) <= newest, device).absence(device)?;
    Some(OpenClCause::SpirvTooNew {
        spirv,
        newest,
        absence,
    })
}

fn unmet(demand: KernelDemand, device: &Device) -> Option<OpenClCause> {
    let name = demand.to_string();
    // A device with `cl_khr_spirv_queries` lists the SPIR-V that it accepts, by these same names.
    if device.lists_extension(&name) {
        return None;
    }

    let Some(rule) = opencl::rule(&name) else {
        return Some(OpenClCause::NoRule(demand));
    };
    let mut absence = meets(device, rule).absence(device)?;
    // The only such rule is for debug information, which drivers skip without being bound to.
    if let KernelDemand::InstructionSet(_) = demand {
        absence = Absence::NotPromised;
    }
    Some(OpenClCause::RuleNotMet {
        demand,
        rule,
        absence,
    })
}

fn meets(device: &Device, rule: &Rule) -> Answer {
    if rule.is_unconditional() {
        return Answer::Yes;
    }

    let by_query = rule.queries.iter().map(|query| answer_to(query, device));
    let extensions = rule.extensions.iter();
    let by_extension = extensions.map(|name| Answer::has_extension(device, name));
    Answer::any(by_query.chain(by_extension))
}

fn answer_to(query: &Query, device: &Device) -> Answer {
    match device.fact(query.name) {
        Some(value) => Answer::as_stated(query.holds_for(value), device),
        None => Answer::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::capabilities;
    use crate::model::device::Coverage;
    use crate::model::kernel_use::KernelUse;
    use crate::model::spirv::{Capability, EntryPoint};
    use crate::model::version::SpirvVersion;

    const SPIRV_1_2: SpirvVersion = SpirvVersion::new(1, 2);

    fn kernel() -> SpirvRequirement {
        let mut module = SpirvRequirement::new(SPIRV_1_2);
        module.capabilities.push(Capability::KERNEL);
        module.addressing_model = addressing_model::PHYSICAL_64;
        module.memory_model = OPENCL_MEMORY_MODEL;
        module
    }

    fn device() -> Device {
        let mut device = Device::new_opencl("", vec![SPIRV_1_2], Coverage::Complete);
        device.add_fact(ADDRESS_BITS_QUERY, 64);
        device
    }

    fn promise(version: &str) -> Device {
        Device::opencl(version.parse().unwrap()).unwrap()
    }

    fn reasons(module: &SpirvRequirement, device: &Device) -> Vec<String> {
        crate::testing::reasons_in_brief(&judge(module, device))
    }

    #[test]
    fn a_plain_kernel_loads() {
        assert_eq!(reasons(&kernel(), &device()), [""; 0]);
    }

    #[test]
    fn logical_addressing_and_the_other_byte_order_are_invalid_spirv() {
        let mut logical = kernel();
        logical.addressing_model = addressing_model::LOGICAL;
        let mut big_endian = kernel();
        big_endian.big_endian = true;

        assert_eq!(reasons(&logical, &device()), ["invalid-spirv"]);
        assert_eq!(reasons(&big_endian, &device()), ["invalid-spirv"]);
    }

    #[test]
    fn a_listed_version_stands_for_the_earlier_ones() {
        let of_version = |minor| SpirvRequirement {
            version: SpirvVersion::new(1, minor),
            ..kernel()
        };

        assert_eq!(reasons(&of_version(0), &device()), [""; 0]);
        assert_eq!(reasons(&of_version(3), &device()), ["spirv-too-new 1.3"]);
        assert_eq!(
            reasons(&of_version(0), &promise("3.0")),
            ["not-guaranteed 1.0?"]
        );
    }

    #[test]
    fn the_parts_of_a_shader_are_invalid_spirv() {
        let mut stage = kernel();
        stage
            .entry_points
            .push(EntryPoint::new("k", Stage::COMPUTE));
        let mut instructions = kernel();
        instructions.instruction_sets.push(GLSL_INSTRUCTIONS.into());
        let mut memory_model = kernel();
        memory_model.memory_model = 1;

        for module in [stage, instructions, memory_model] {
            assert_eq!(reasons(&module, &device()), ["invalid-spirv"], "{module:?}");
        }
    }

    #[test]
    fn an_instruction_set_beyond_opencls_own_is_not_guaranteed() {
        let importing = |name: &str| {
            let mut module = kernel();
            module.instruction_sets.push(name.into());
            reasons(&module, &device())
        };

        assert_eq!(importing("OpenCL.std"), [""; 0]);
        assert_eq!(
            importing("OpenCL.DebugInfo.100"),
            ["not-guaranteed OpenCL.DebugInfo.100?"]
        );
        assert_eq!(importing("Other"), ["not-guaranteed Other?"]);
    }

    #[test]
    fn a_use_can_need_one_bit_of_a_query() {
        const QUERY: &str = "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES";
        const RELAXED_AND_ACQUIRE_RELEASE: u64 = 0b11;
        let mut device = device();
        device.add_fact(QUERY, RELAXED_AND_ACQUIRE_RELEASE);
        let using = |used| {
            let mut module = kernel();
            module.kernel_uses.push(used);
            reasons(&module, &device)
        };

        let missing = ["capability-missing CL_DEVICE_ATOMIC_ORDER_SEQ_CST"];
        assert_eq!(using(KernelUse::AcquireReleaseAtomic), [""; 0]);
        assert_eq!(using(KernelUse::SequentialAtomic), missing);
    }

    #[test]
    fn version_3_1_has_sub_groups_and_their_shuffles() {
        let mut module = kernel();
        module.kernel_uses.push(KernelUse::SubgroupScope);
        for name in ["GroupNonUniformShuffle", "BitInstructions", "DotProduct"] {
            module.capabilities.push(capabilities::named(name).unwrap());
        }

        assert_eq!(reasons(&module, &promise("3.1")), [""; 0]);
    }

    #[test]
    fn addresses_must_be_as_wide_as_the_devices_where_that_is_known() {
        let mut narrow = kernel();
        narrow.addressing_model = addressing_model::PHYSICAL_32;

        let expected = ["capability-missing CL_DEVICE_ADDRESS_BITS"];
        assert_eq!(reasons(&narrow, &device()), expected);
        assert_eq!(judge(&narrow, &promise("2.2")).not_checked, [ADDRESS_WIDTH]);
    }

    #[test]
    fn a_capability_is_missing_only_when_its_query_and_its_extension_both_say_so() {
        let mut module = kernel();
        module
            .capabilities
            .push(capabilities::named("Float64").unwrap());
        let mut device = device();
        assert_eq!(reasons(&module, &device), ["not-guaranteed Float64?"]);

        device.add_fact("CL_DEVICE_DOUBLE_FP_CONFIG", 0);
        assert_eq!(reasons(&module, &device), ["capability-missing Float64"]);

        device.add_extension("cl_khr_fp64");
        assert_eq!(reasons(&module, &device), [""; 0]);
    }

    #[test]
    fn a_spirv_extension_is_missing_without_its_opencl_extension() {
        let mut module = kernel();
        module.extensions.push("SPV_KHR_linkonce_odr".into());
        let mut device = device();
        assert_eq!(
            reasons(&module, &device),
            ["extension-missing SPV_KHR_linkonce_odr"]
        );

        device.add_extension("cl_khr_spirv_linkonce_odr");
        assert_eq!(reasons(&module, &device), [""; 0]);
    }

    #[test]
    fn a_name_without_a_rule_is_not_guaranteed_unless_the_device_lists_it() {
        let mut module = kernel();
        module.extensions.push("SPV_INTEL_new".into());
        let mut device = device();
        assert_eq!(reasons(&module, &device), ["not-guaranteed SPV_INTEL_new?"]);

        device.add_extension("SPV_INTEL_new");
        assert_eq!(reasons(&module, &device), [""; 0]);
    }
}
