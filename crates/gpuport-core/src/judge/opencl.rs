//! Whether a kernel module is valid on an OpenCL device, by Khronos's OpenCL SPIR-V Environment
//! specification.

use super::answer::Answer;
use super::demand::Demand;
use super::module_verdict::ModuleVerdict;
use super::shader_cause::{ADDRESS_BITS_QUERY, Fault, ShaderCause};
use crate::catalog::opencl::{self, Rule};
use crate::model::device::Device;
use crate::model::spirv::{Capability, SpirvRequirement, addressing_model};

const ADDRESS_WIDTH: &str = "that the device's addresses are as wide as the module's";

pub(super) fn judge(module: &SpirvRequirement, device: &Device) -> ModuleVerdict {
    let mut verdict = ModuleVerdict::applicable();

    if module.big_endian {
        verdict.add(ShaderCause::Invalid(Fault::BigEndian));
    }
    if let Some(cause) = version_not_accepted(module, device) {
        verdict.add(cause);
    }

    match (address_bits(module), device.fact(ADDRESS_BITS_QUERY)) {
        (None, _) => verdict.add(ShaderCause::Invalid(Fault::AddressingNotForOpenCl)),
        (Some(_), None) => verdict.not_checked.push(ADDRESS_WIDTH),
        (Some(module_bits), Some(device_bits)) if module_bits != device_bits => {
            verdict.add(ShaderCause::AddressWidth {
                module_bits,
                device_bits,
            });
        }
        (Some(_), Some(_)) => {}
    }

    for demand in declarations(module) {
        if let Some(cause) = unmet(demand, device) {
            verdict.add(cause);
        }
    }
    verdict
}

/// The capabilities, then the extensions.
fn declarations(module: &SpirvRequirement) -> impl Iterator<Item = Demand> {
    let capabilities = module.capabilities.iter().map(Capability::to_string);
    let extensions = module.extensions.iter().cloned().map(Demand::Extension);
    capabilities.map(Demand::Capability).chain(extensions)
}

/// `None` unless the module's addresses are physical.
fn address_bits(module: &SpirvRequirement) -> Option<u64> {
    match module.addressing_model {
        addressing_model::PHYSICAL_32 => Some(32),
        addressing_model::PHYSICAL_64 => Some(64),
        _ => None,
    }
}

/// A device lists each version that it accepts. One does not imply the earlier ones.
fn version_not_accepted(module: &SpirvRequirement, device: &Device) -> Option<ShaderCause> {
    let spirv = module.version;
    let is_listed = device.spirv_versions().contains(&spirv);
    let absence = Answer::as_stated(is_listed, device).absence(device)?;
    Some(ShaderCause::SpirvNotListed { spirv, absence })
}

fn unmet(demand: Demand, device: &Device) -> Option<ShaderCause> {
    let name = demand.spirv_name()?;
    // A device with `cl_khr_spirv_queries` lists the SPIR-V that it accepts, by these same names.
    if device.lists_extension(name) {
        return None;
    }

    let Some(rule) = opencl::rule(name) else {
        return Some(ShaderCause::NoOpenClRule(demand));
    };
    let absence = meets(device, rule).absence(device)?;
    Some(ShaderCause::OpenClRuleNotMet {
        demand,
        rule,
        absence,
    })
}

fn meets(device: &Device, rule: &Rule) -> Answer {
    if rule.is_unconditional() {
        return Answer::Yes;
    }

    let by_query = rule.queries.iter().map(|query| match device.fact(query) {
        Some(value) => Answer::as_stated(value != 0, device),
        None => Answer::Unknown,
    });
    let extensions = rule.extensions.iter();
    let by_extension = extensions.map(|name| Answer::has_extension(device, name));
    Answer::any(by_query.chain(by_extension))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::capabilities;
    use crate::model::device::Coverage;
    use crate::model::version::SpirvVersion;

    const SPIRV_1_2: SpirvVersion = SpirvVersion::new(1, 2);

    fn kernel() -> SpirvRequirement {
        let mut module = SpirvRequirement::new(SPIRV_1_2);
        module.capabilities.push(Capability::KERNEL);
        module.addressing_model = addressing_model::PHYSICAL_64;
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
    fn the_very_version_must_be_listed() {
        let mut older = kernel();
        older.version = SpirvVersion::new(1, 0);

        assert_eq!(reasons(&older, &device()), ["spirv-too-new 1.0"]);
        assert_eq!(reasons(&older, &promise("3.0")), ["not-guaranteed 1.0?"]);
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
