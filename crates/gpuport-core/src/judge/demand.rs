//! What it is in a SPIR-V module that a device must have something for.

use crate::model::observation::Observed;
use crate::model::spirv::{Stage, Usage};
use crate::model::version::SpirvVersion;
use std::fmt;

/// The part of a module that asks something of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Demand {
    /// By the name that it has in this module.
    Capability(String),
    Extension(String),
    Version(SpirvVersion),
    Stage(Stage),
    Usage(Usage),
    Observed(Observed),
}

impl Demand {
    pub(super) fn is_capability(&self) -> bool {
        matches!(self, Self::Capability(_))
    }

    pub(super) fn is_extension(&self) -> bool {
        matches!(self, Self::Extension(_))
    }

    /// What SPIR-V calls it, if it is one thing with a name.
    pub(super) fn spirv_name(&self) -> Option<&str> {
        match self {
            Self::Capability(name) | Self::Extension(name) => Some(name),
            Self::Usage(execution_mode @ Usage::LocalSizeId) => Some(execution_mode.as_str()),
            Self::Version(_) | Self::Stage(_) | Self::Usage(_) | Self::Observed(_) => None,
        }
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(name) | Self::Extension(name) => f.write_str(name),
            Self::Version(version) => write!(f, "SPIR-V {version}"),
            Self::Stage(stage) => write!(f, "the {stage} stage"),
            Self::Usage(usage) => write!(f, "{usage}"),
            Self::Observed(what) => write!(f, "{what}"),
        }
    }
}
