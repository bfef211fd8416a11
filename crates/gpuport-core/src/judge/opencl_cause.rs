//! Why a SPIR-V module is not valid on an OpenCL device, or may not be.

use super::answer::Absence;
use super::code::ReasonCode;
use super::explanation::Explanation;
use super::shader_cause::explain_absence;
use crate::catalog::opencl::Rule;
use crate::model::kernel_use::KernelUse;
use crate::model::spirv::{Capability, Stage};
use crate::model::version::SpirvVersion;
use std::fmt;

pub(super) const ADDRESS_BITS_QUERY: &str = "CL_DEVICE_ADDRESS_BITS";

/// The part of a module that asks something of a device. It is shown as the name of its rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KernelDemand {
    Capability(Capability),
    Extension(String),
    InstructionSet(String),
    Use(KernelUse),
}

impl fmt::Display for KernelDemand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(capability) => capability.fmt(f),
            Self::Extension(name) | Self::InstructionSet(name) => f.write_str(name),
            Self::Use(used) => used.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OpenClCause {
    AddressingModel,
    MemoryModel,
    Stage(Stage),
    /// The instruction set of shaders.
    Glsl,
    SpirvTooNew {
        spirv: SpirvVersion,
        /// The newest that the device takes, if it takes any.
        newest: Option<SpirvVersion>,
        absence: Absence,
    },
    AddressWidth {
        module_bits: u64,
        device_bits: u64,
    },
    NoRule(KernelDemand),
    RuleNotMet {
        demand: KernelDemand,
        rule: &'static Rule,
        absence: Absence,
    },
    Imports {
        first: String,
        others: usize,
    },
}

impl OpenClCause {
    pub(super) fn explain(&self) -> Explanation {
        let invalid = |summary: &str| Explanation::failure(ReasonCode::InvalidSpirv, summary);
        match *self {
            Self::AddressingModel => {
                invalid("OpenCL requires the Physical32 or Physical64 addressing model")
            }
            Self::MemoryModel => invalid("OpenCL requires the OpenCL memory model"),
            Self::Stage(stage) => invalid(&format!(
                "it has a {stage} entry point, and OpenCL allows only kernels"
            )),
            Self::Glsl => invalid("it imports GLSL.std.450, which is for shaders only"),
            Self::SpirvTooNew {
                spirv,
                newest,
                absence,
            } => explain_too_new(spirv, newest, absence).about(spirv),
            Self::AddressWidth {
                module_bits,
                device_bits,
            } => {
                let summary = format!(
                    "it is built for {module_bits}-bit addresses, and the device has \
                     {device_bits}-bit addresses"
                );
                Explanation::failure(ReasonCode::CapabilityMissing, summary)
                    .about(ADDRESS_BITS_QUERY)
            }
            Self::NoRule(ref demand) => {
                let summary = format!("which OpenCL devices accept {demand} is not known");
                Explanation::doubt(ReasonCode::NotGuaranteed, summary).about(demand)
            }
            Self::RuleNotMet {
                ref demand,
                rule,
                absence,
            } => explain_not_met(demand, rule, absence),
            Self::Imports { ref first, others } => explain_imports(first, others),
        }
    }
}

fn explain_too_new(
    spirv: SpirvVersion,
    newest: Option<SpirvVersion>,
    absence: Absence,
) -> Explanation {
    let code = ReasonCode::SpirvTooNew;
    match (absence, newest) {
        (Absence::Certain, Some(newest)) => {
            let summary = format!("it is SPIR-V {spirv}, and the device takes up to {newest}");
            Explanation::failure(code, summary)
        }
        (Absence::Certain, None) => {
            Explanation::failure(code, "the device lists no SPIR-V in CL_DEVICE_IL_VERSION")
        }
        _ => {
            let need = format!("it needs SPIR-V {spirv} in CL_DEVICE_IL_VERSION");
            explain_absence(&need, absence, code)
        }
    }
}

fn explain_not_met(demand: &KernelDemand, rule: &Rule, absence: Absence) -> Explanation {
    let alternatives = rule.alternatives();
    let need = format!("{demand} needs {}", alternatives.join(" or "));
    let code = match demand {
        KernelDemand::Extension(_) | KernelDemand::InstructionSet(_) => {
            ReasonCode::ExtensionMissing
        }
        KernelDemand::Capability(_) | KernelDemand::Use(_) => ReasonCode::CapabilityMissing,
    };
    let explanation = explain_absence(&need, absence, code);

    // SPIR-V has no name for, say, a depth image. So the subject is what it needs.
    match (demand, rule.first_name()) {
        (KernelDemand::Use(_), Some(name)) => explanation.about(name),
        _ => explanation.about(demand),
    }
}

/// The driver's own library, or another module, may have what is imported.
fn explain_imports(first: &str, others: usize) -> Explanation {
    let names = match others {
        0 => format!("`{first}`"),
        _ => format!("`{first}` and {others} more"),
    };
    let summary = format!("it imports {names}, which the driver or another module must define");
    Explanation::doubt(ReasonCode::UnresolvedSymbol, summary)
        .about(first)
        .fixed_in_build("link it with the module that has the definition")
}
