//! Why a SPIR-V module is not valid on a Vulkan device, or may not be.

use super::answer::Absence;
use super::code::ReasonCode;
use super::demand::Demand;
use super::explanation::Explanation;
use super::vulkan_excess;
use super::vulkan_limits::Excess;
use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::facts;
use crate::catalog::vulkan::floors::Floor;
use crate::model::version::{SpirvVersion, VulkanVersion};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShaderCause {
    Invalid(Fault),
    SpirvTooNew {
        spirv: SpirvVersion,
        vulkan: VulkanVersion,
        remedy: Remedy,
        rebuild: Rebuild,
    },
    /// Both the module's SPIR-V and the device's Vulkan are newer than the catalog.
    SpirvNotInCatalog(SpirvVersion),
    DemandNotInCatalog(Demand),
    NotAllowedInVulkan(Demand),
    /// Any one of the enables would do, and the device is not known to have one.
    NotEnabled {
        demand: Demand,
        enables: Vec<Enable>,
        absence: Absence,
        rule: Option<&'static str>,
    },
    Limit {
        excess: Excess,
        rule: &'static str,
    },
    /// No device allows what the module has.
    RuleBroken {
        demand: Demand,
        rule: &'static str,
    },
}

/// What makes a module invalid on every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fault {
    BigEndian,
    NoShaderCapability,
    AddressingNotForVulkan,
}

/// What a Vulkan device would need in order to accept a newer SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Remedy {
    Version(VulkanVersion),
    VersionOrExtension {
        version: VulkanVersion,
        extension: &'static str,
        absence: Absence,
    },
    NoneKnown,
}

/// How a module can be compiled to SPIR-V that is old enough for a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rebuild {
    ForVulkan(VulkanVersion),
    /// With the extension by which the device takes it.
    ForSpirv(Floor, &'static str),
    Impossible(Floor),
}

impl ShaderCause {
    pub(super) fn explain(&self) -> Explanation {
        match *self {
            Self::Invalid(fault) => explain_fault(fault),

            Self::SpirvTooNew {
                spirv,
                vulkan,
                remedy,
                rebuild,
            } => with_advice(explain_too_new(spirv, vulkan, remedy), rebuild).about(spirv),
            Self::SpirvNotInCatalog(spirv) => {
                let summary = format!("which Vulkan versions accept SPIR-V {spirv} is not known");
                Explanation::doubt(ReasonCode::NotInCatalog, summary)
            }
            Self::DemandNotInCatalog(ref demand) => {
                let summary = format!("{demand} is newer than the catalog, or is not for Vulkan");
                Explanation::doubt(ReasonCode::NotInCatalog, summary).about(demand)
            }
            Self::NotAllowedInVulkan(ref demand) => {
                let summary = format!("Vulkan does not allow {demand}");
                Explanation::failure(missing_code(demand), summary).about(demand)
            }
            Self::NotEnabled {
                ref demand,
                ref enables,
                absence,
                rule,
            } => {
                let explanation = explain_not_enabled(demand, enables, absence);
                match rule {
                    Some(rule) => explanation.citing(rule),
                    None => explanation,
                }
            }
            Self::Limit { excess, rule } => vulkan_excess::explain(excess).citing(rule),
            Self::RuleBroken { ref demand, rule } => {
                let summary = format!("Vulkan does not allow {demand}");
                Explanation::failure(ReasonCode::InvalidSpirv, summary).citing(rule)
            }
        }
    }
}

fn explain_fault(fault: Fault) -> Explanation {
    let invalid = |summary| Explanation::failure(ReasonCode::InvalidSpirv, summary);
    match fault {
        Fault::BigEndian => {
            invalid("it is big-endian, and drivers accept only the host's byte order")
                .fixed_in_build("swap the bytes of each word before loading it")
        }
        Fault::NoShaderCapability => {
            invalid("it does not declare the Shader capability, which Vulkan requires")
        }
        Fault::AddressingNotForVulkan => {
            invalid("Vulkan requires the Logical or PhysicalStorageBuffer64 addressing model")
        }
    }
}

fn explain_too_new(spirv: SpirvVersion, vulkan: VulkanVersion, remedy: Remedy) -> Explanation {
    let code = ReasonCode::SpirvTooNew;
    match remedy {
        Remedy::Version(version) => {
            Explanation::failure(code, format!("SPIR-V {spirv} needs Vulkan {version}"))
        }
        Remedy::VersionOrExtension {
            version,
            extension,
            absence,
        } => {
            let need = format!("SPIR-V {spirv} needs Vulkan {version} or {extension}");
            explain_absence(&need, absence, code)
        }
        Remedy::NoneKnown => Explanation::failure(
            code,
            format!("Vulkan {vulkan} does not accept SPIR-V {spirv}"),
        ),
    }
}

fn with_advice(explanation: Explanation, rebuild: Rebuild) -> Explanation {
    let detail = |Floor { capability, spirv }| {
        format!("with {capability}, it cannot be compiled for SPIR-V before {spirv}")
    };
    match rebuild {
        _ if !explanation.is_certain => explanation,
        Rebuild::ForVulkan(vulkan) => {
            explanation.fixed_in_build(format!("compile with --target-env vulkan{vulkan}"))
        }
        Rebuild::ForSpirv(floor, extension) => {
            let fix = format!("compile for SPIR-V {}, and enable {extension}", floor.spirv);
            explanation.with_detail(detail(floor)).fixed_in_build(fix)
        }
        Rebuild::Impossible(floor) => explanation.with_detail(detail(floor)),
    }
}

fn explain_not_enabled(demand: &Demand, enables: &[Enable], absence: Absence) -> Explanation {
    let alternatives = Vec::from_iter(enables.iter().map(facts::describe));
    let need = format!("{demand} needs {}", alternatives.join(" or "));
    let explanation = explain_absence(&need, absence, missing_code(demand));

    // SPIR-V has no name for, say, writing to a buffer from a fragment shader. So the subject is
    // the feature that it needs, `fragmentStoresAndAtomics`.
    match (demand.spirv_name(), enables.first().and_then(Enable::key)) {
        (None, Some(feature)) => explanation.about(feature),
        _ => explanation.about(demand),
    }
}

/// Completes a sentence about what the module needs. Only a certain absence is a failure, with
/// `failure_code`.
pub(super) fn explain_absence(
    need: &str,
    absence: Absence,
    failure_code: ReasonCode,
) -> Explanation {
    let doubt = |summary| Explanation::doubt(ReasonCode::NotGuaranteed, summary);
    match absence {
        Absence::Certain => {
            Explanation::failure(failure_code, format!("{need}, which the device lacks"))
        }
        Absence::NotPromised => doubt(format!("{need}, which is not guaranteed")),
        Absence::NotMentioned => doubt(format!("{need}, which the device file does not mention")),
    }
}

fn missing_code(demand: &Demand) -> ReasonCode {
    match demand {
        Demand::Extension(_) => ReasonCode::ExtensionMissing,
        _ => ReasonCode::CapabilityMissing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::observation::Observed;
    use crate::model::spirv::Usage;

    fn not_enabled(demand: Demand, absence: Absence) -> Explanation {
        explain_not_enabled(&demand, &[Enable::Fact("aFeature".into())], absence)
    }

    #[test]
    fn only_a_certain_absence_is_a_failure() {
        let certain = not_enabled(Demand::Observed(Observed::Atomic), Absence::Certain);
        assert_eq!(certain.code, ReasonCode::CapabilityMissing);
        assert!(certain.is_certain);

        for absence in [Absence::NotPromised, Absence::NotMentioned] {
            let doubt = not_enabled(Demand::Observed(Observed::Atomic), absence);
            assert_eq!(doubt.code, ReasonCode::NotGuaranteed, "{absence:?}");
            assert!(!doubt.is_certain, "{absence:?}");
        }
    }

    #[test]
    fn the_subject_is_the_name_in_spirv_or_else_the_feature() {
        let subject = |demand| not_enabled(demand, Absence::Certain).subject.unwrap();

        assert_eq!(subject(Demand::Capability("Int8".into())), "Int8");
        assert_eq!(subject(Demand::Usage(Usage::LocalSizeId)), "LocalSizeId");
        assert_eq!(subject(Demand::Usage(Usage::Quad)), "aFeature");
        assert_eq!(subject(Demand::Observed(Observed::Atomic)), "aFeature");
    }
}
