//! Why a SPIR-V module is not valid on a device.

use super::explanation::Explanation;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShaderCause {
    Worded(Explanation),
}

impl ShaderCause {
    pub(super) fn explain(&self) -> Explanation {
        match self {
            Self::Worded(explanation) => explanation.clone(),
        }
    }
}
