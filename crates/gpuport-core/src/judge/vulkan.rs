//! Whether a shader is valid usage on a Vulkan device, if the application enables all that the
//! device offers.

use super::answer::Answer;
use super::module_verdict::ModuleVerdict;
use super::needs::Need;
use super::shader_cause::{Fault, Rebuild, Remedy, ShaderCause};
use super::vulkan_offers::{is_inferred_absent, offers, offers_any};
use super::vulkan_rules::{self, Ask, RuleUse};
use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::floors::Floor;
use crate::catalog::vulkan::versions;
use crate::model::device::Device;
use crate::model::spirv::{Capability, SpirvRequirement, addressing_model};
use crate::model::version::VulkanVersion;
use indexmap::IndexSet;

const NVIDIA_FEATURES_INFERRED: &str = "the device is not NVIDIA's, so it lacks the features of \
    NVIDIA's extensions that its file does not mention";

pub(super) fn judge(module: &SpirvRequirement, device: &Device) -> ModuleVerdict {
    let needs = module.declared_needs();
    let mut rules = vulkan_rules::applying_to(module);
    rules.retain(|used| {
        used.only_with
            .is_none_or(|it| offers(device, it) == Answer::Yes)
    });

    // Several entry points can be over the same limit by the same amount.
    let mut causes = IndexSet::new();
    causes.extend(fault(module).map(ShaderCause::Invalid));
    causes.extend(version_too_new(module, device));
    for need in &needs {
        causes.extend(unmet(need, device));
    }
    for used in &rules {
        causes.extend(broken(used, device));
    }

    let mut verdict = ModuleVerdict::applicable();
    for cause in causes {
        if rests_on_inference(&cause, device) && verdict.inferred.is_empty() {
            verdict.inferred.push(NVIDIA_FEATURES_INFERRED.into());
        }
        verdict.add(cause);
    }
    for used in &rules {
        if let Ask::Undecided { note, unless } = used.ask
            && offers_any(device, unless) != Answer::Yes
        {
            verdict.not_checked.push(note);
        }
    }
    verdict
}

fn fault(module: &SpirvRequirement) -> Option<Fault> {
    let is_addressing_allowed = matches!(
        module.addressing_model,
        addressing_model::LOGICAL | addressing_model::PHYSICAL_STORAGE_BUFFER_64
    );

    if !module.all_capabilities().contains(&Capability::SHADER) {
        Some(Fault::NoShaderCapability)
    } else if !is_addressing_allowed {
        Some(Fault::AddressingNotForVulkan)
    } else if module.big_endian {
        Some(Fault::BigEndian)
    } else {
        None
    }
}

/// A SPIR-V version beyond the API version fails even on a profile: the application chooses that
/// version, whatever more a device may have.
fn version_too_new(module: &SpirvRequirement, device: &Device) -> Option<ShaderCause> {
    let spirv = module.version;
    let vulkan = device.vulkan_version()?;

    let remedy = match module.min_vulkan() {
        Some(version) if version <= vulkan => return None,
        Some(version) => match versions::extension_for(spirv, vulkan) {
            Some(extension) => {
                let absence = Answer::has_extension(device, extension).absence(device)?;
                Remedy::VersionOrExtension {
                    version,
                    extension,
                    absence,
                }
            }
            None => Remedy::Version(version),
        },
        None if versions::is_newer_than_catalog(vulkan) => {
            return Some(ShaderCause::SpirvNotInCatalog(spirv));
        }
        None => Remedy::NoneKnown,
    };
    Some(ShaderCause::SpirvTooNew {
        spirv,
        vulkan,
        remedy,
        rebuild: rebuild(module, vulkan, device),
    })
}

fn rebuild(module: &SpirvRequirement, vulkan: VulkanVersion, device: &Device) -> Rebuild {
    let Some(floor) = Floor::of(module).filter(|it| !versions::accepts(vulkan, it.spirv)) else {
        return Rebuild::ForVulkan(vulkan);
    };
    match versions::extension_for(floor.spirv, vulkan) {
        Some(extension) if device.lists_extension(extension) => Rebuild::ForSpirv(floor, extension),
        _ => Rebuild::Impossible(floor),
    }
}

fn unmet(need: &Need<'_>, device: &Device) -> Option<ShaderCause> {
    match need.enables.as_deref() {
        None => Some(ShaderCause::DemandNotInCatalog(need.demand.clone())),
        Some([]) => Some(ShaderCause::NotAllowedInVulkan(need.demand.clone())),
        Some(enables) => {
            let absence = offers_any(device, enables).absence(device)?;
            Some(ShaderCause::NotEnabled {
                demand: need.demand.clone(),
                enables: enables.to_vec(),
                absence,
                rule: None,
            })
        }
    }
}

/// `None` if the module keeps the rule, or does not show whether it does.
fn broken(used: &RuleUse, device: &Device) -> Option<ShaderCause> {
    let rule = used.rule;
    match &used.ask {
        Ask::AnyOf(enables) => Some(ShaderCause::NotEnabled {
            absence: offers_any(device, enables).absence(device)?,
            demand: used.demand.clone(),
            enables: enables.clone(),
            rule: Some(rule),
        }),
        Ask::Limit(limit_use) => Some(ShaderCause::Limit {
            excess: limit_use.excess_on(device)?,
            rule,
        }),
        Ask::Invalid => Some(ShaderCause::RuleBroken {
            demand: used.demand.clone(),
            rule,
        }),
        Ask::Undecided { .. } => None,
    }
}

fn rests_on_inference(cause: &ShaderCause, device: &Device) -> bool {
    let ShaderCause::NotEnabled { enables, .. } = cause else {
        return false;
    };
    let mut keys = enables.iter().filter_map(Enable::key);
    keys.any(|key| is_inferred_absent(device, key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::capabilities;
    use crate::model::device::Coverage;
    use crate::model::extent::Extent;
    use crate::model::spirv::{EntryPoint, Stage, Usage};

    fn shader(spirv: &str) -> SpirvRequirement {
        let mut module = SpirvRequirement::new(spirv.parse().unwrap());
        module.capabilities.push(Capability::SHADER);
        module
    }

    fn with_shared_memory(bytes: Extent) -> SpirvRequirement {
        let mut entry = EntryPoint::new("main", Stage::COMPUTE);
        entry.shared_memory = bytes;
        let mut module = shader("1.0");
        module.entry_points = vec![entry.clone(), entry];
        module
    }

    fn device(version: &str) -> Device {
        Device::new_vulkan("", version.parse().unwrap(), Coverage::Complete)
    }

    fn promise(version: &str) -> Device {
        Device::vulkan(version.parse().unwrap()).unwrap()
    }

    fn reasons(module: &SpirvRequirement, device: &Device) -> Vec<String> {
        crate::testing::reasons_in_brief(&judge(module, device))
    }

    #[test]
    fn a_plain_shader_loads() {
        assert_eq!(reasons(&shader("1.0"), &device("1.0")), [""; 0]);
    }

    #[test]
    fn what_no_device_allows_is_invalid_spirv() {
        let mut no_capability = shader("1.0");
        no_capability.capabilities.clear();
        let mut physical = shader("1.0");
        physical.addressing_model = addressing_model::PHYSICAL_64;
        let mut big_endian = shader("1.0");
        big_endian.big_endian = true;

        for module in [no_capability, physical, big_endian] {
            assert_eq!(
                reasons(&module, &promise("1.3")),
                ["invalid-spirv"],
                "{module:?}"
            );
        }
    }

    #[test]
    fn spirv_beyond_the_api_version_fails_even_on_a_promise() {
        let verdict = judge(&shader("1.5"), &promise("1.1"));
        let fix = verdict.reasons()[0].fix();

        assert_eq!(
            reasons(&shader("1.5"), &promise("1.1")),
            ["spirv-too-new 1.5"]
        );
        assert_eq!(fix, Some("compile with --target-env vulkan1.1"));
    }

    #[test]
    fn no_target_is_advised_that_a_compiler_refuses() {
        let mut module = shader("1.5");
        module
            .capabilities
            .extend(capabilities::named("RayTracingKHR"));
        let mut extended = device("1.1");
        extended.add_extension("VK_KHR_spirv_1_4");
        let fix = |device| judge(&module, device).reasons()[0].fix().map(String::from);

        let by_extension = "compile for SPIR-V 1.4, and enable VK_KHR_spirv_1_4";
        assert_eq!(fix(&extended).unwrap(), by_extension);
        assert_eq!(judge(&module, &promise("1.1")).reasons()[0].fix(), None);
    }

    #[test]
    fn spirv_1_4_on_vulkan_1_1_depends_on_an_extension() {
        let module = shader("1.4");
        let mut extended = device("1.1");
        extended.add_extension("VK_KHR_spirv_1_4");

        assert_eq!(reasons(&module, &extended), [""; 0]);
        assert_eq!(reasons(&module, &device("1.1")), ["spirv-too-new 1.4"]);
        assert_eq!(reasons(&module, &promise("1.1")), ["not-guaranteed 1.4?"]);
    }

    #[test]
    fn future_spirv_fails_on_a_known_vulkan_and_is_unknown_on_a_future_one() {
        let module = shader("1.99");

        assert_eq!(reasons(&module, &device("1.4")), ["spirv-too-new 1.99"]);
        assert_eq!(reasons(&module, &device("1.99")), ["not-in-catalog?"]);
    }

    #[test]
    fn an_extension_is_missing_until_a_version_or_an_extension_enables_it() {
        let mut module = shader("1.0");
        module.extensions.push("SPV_KHR_8bit_storage".into());
        let mut extended = device("1.1");
        extended.add_extension("VK_KHR_8bit_storage");

        let missing = ["extension-missing SPV_KHR_8bit_storage"];
        assert_eq!(reasons(&module, &device("1.1")), missing);
        assert_eq!(reasons(&module, &extended), [""; 0]);
        assert_eq!(reasons(&module, &device("1.2")), [""; 0]);
    }

    #[test]
    fn a_capability_that_vulkan_forbids_fails_and_a_future_one_is_unknown() {
        let mut module = shader("1.0");
        module
            .capabilities
            .extend([Capability::LINKAGE, Capability(60_000)]);

        let expected = [
            "capability-missing Linkage",
            "not-in-catalog Capability(60000)?",
        ];
        assert_eq!(reasons(&module, &promise("1.4")), expected);
    }

    #[test]
    fn a_subgroup_capability_needs_its_own_flag() {
        const BASIC: u64 = 1;
        let mut module = shader("1.3");
        module
            .capabilities
            .push(capabilities::named("GroupNonUniformVote").unwrap());
        let mut device = device("1.1");
        device.add_fact("subgroupSupportedOperations", BASIC);

        assert_eq!(
            reasons(&module, &device),
            ["capability-missing GroupNonUniformVote"]
        );
    }

    #[test]
    fn a_limit_fails_once_and_only_when_the_size_is_fixed() {
        let mut device = device("1.0");
        device.add_fact("maxComputeSharedMemorySize", 100);
        let reasons = |bytes| reasons(&with_shared_memory(bytes), &device);
        let over = ["limit-exceeded maxComputeSharedMemorySize"];
        let maybe_over = ["limit-exceeded maxComputeSharedMemorySize?"];

        assert_eq!(reasons(Extent::Fixed(100)), [""; 0]);
        assert_eq!(reasons(Extent::Fixed(101)), over);
        assert_eq!(reasons(Extent::Default(101)), maybe_over);
        assert_eq!(reasons(Extent::AtMost(101)), maybe_over);
    }

    #[test]
    fn a_limit_is_not_guaranteed_without_both_a_size_and_a_real_devices_figure() {
        let large = with_shared_memory(Extent::Fixed(20_000));
        let unknown = with_shared_memory(Extent::Unknown);
        let expected = ["not-guaranteed maxComputeSharedMemorySize?"];

        assert_eq!(reasons(&large, &promise("1.0")), expected);
        assert_eq!(reasons(&large, &device("1.0")), expected);
        assert_eq!(reasons(&unknown, &promise("1.0")), expected);
    }

    #[test]
    fn a_feature_that_is_inferred_to_be_absent_is_noted() {
        let mut module = shader("1.0");
        module
            .capabilities
            .push(capabilities::named("CooperativeMatrixNV").unwrap());
        let mut device = device("1.3");
        device.add_extension("VK_NV_cooperative_matrix");
        device.add_fact("vendorID", 1);

        assert_eq!(judge(&module, &device).inferred, [NVIDIA_FEATURES_INFERRED]);
    }

    #[test]
    fn cooperative_matrices_are_noted_as_not_checked() {
        let mut module = with_shared_memory(Extent::Fixed(0));
        module.entry_points[1].usages.push(Usage::CooperativeMatrix);

        let not_checked = judge(&module, &device("1.3")).not_checked;
        let expected = "cooperative matrix shapes and types \
            (VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10163)";
        assert_eq!(not_checked, [expected]);
    }
}
