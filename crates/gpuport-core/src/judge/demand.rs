//! What it is in a SPIR-V module that a device must have something for.

use crate::model::observation::Observed;
use crate::model::spirv::{Stage, Usage};
use std::fmt;

/// The part of a module that asks something of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Demand {
    /// By the name that it has in this module.
    Capability(String),
    Extension(String),
    Stage(Stage),
    Usage(Usage),
    Observed(Observed),
}

impl Demand {
    /// What SPIR-V calls it, if it is one thing with a name.
    pub(super) fn spirv_name(&self) -> Option<&str> {
        match self {
            Self::Capability(name) | Self::Extension(name) => Some(name),
            Self::Usage(execution_mode @ Usage::LocalSizeId) => Some(execution_mode.as_str()),
            Self::Stage(_) | Self::Usage(_) | Self::Observed(_) => None,
        }
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(name) | Self::Extension(name) => f.write_str(name),
            Self::Stage(stage) => write!(f, "the {stage} stage"),
            Self::Usage(usage) => write!(f, "{usage}"),
            Self::Observed(what) => write!(f, "{what}"),
        }
    }
}
