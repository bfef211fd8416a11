//! Small values that several parts of a saved statement have.

use crate::error::Error;
use crate::model::amd_target::AmdTarget;
use crate::model::cuda_target::{CudaTarget, Sm, Suffix};
use crate::model::host::Runtime;
use crate::model::target::Target;
use crate::model::version::{CudaVersion, Toolkit, number};
use serde::{Deserialize, Serialize};

/// Fields that have their usual value are left out where a statement has thousands of them.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Converts each item of a list.
pub(super) fn convert<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// `sm_90a`. A file can state any number, so this takes some that a user's text may not have.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct SavedCudaTarget(pub(super) CudaTarget);

impl From<SavedCudaTarget> for String {
    fn from(saved: SavedCudaTarget) -> Self {
        saved.0.to_string()
    }
}

impl TryFrom<String> for SavedCudaTarget {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let suffix = match text.chars().last() {
            Some('a') => Suffix::Architecture,
            Some('f') => Suffix::Family,
            _ => Suffix::Plain,
        };
        let plain = text.strip_suffix(['a', 'f']).unwrap_or(&text);
        match plain.strip_prefix("sm_").and_then(number) {
            Some(sm) => Ok(Self(CudaTarget::new(Sm::new(sm), suffix))),
            None => Err(Error::invalid_value(&text, "a CUDA target such as sm_86")),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SavedTarget {
    Cuda(SavedCudaTarget),
    Amd(AmdTarget),
}

impl From<Target> for SavedTarget {
    fn from(target: Target) -> Self {
        match target {
            Target::Cuda(target) => Self::Cuda(SavedCudaTarget(target)),
            Target::Amd(target) => Self::Amd(target),
        }
    }
}

impl From<SavedTarget> for Target {
    fn from(saved: SavedTarget) -> Self {
        match saved {
            SavedTarget::Cuda(target) => Self::Cuda(target.0),
            SavedTarget::Amd(target) => Self::Amd(target),
        }
    }
}

/// `12.8`, or `12.x` for any release of CUDA 12.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct SavedToolkit(pub(super) Toolkit);

impl From<SavedToolkit> for String {
    fn from(saved: SavedToolkit) -> Self {
        saved.0.to_string()
    }
}

impl TryFrom<String> for SavedToolkit {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        match text.strip_suffix(".x").and_then(number) {
            Some(major) => Ok(Self(Toolkit::any_of(major))),
            None => Ok(Self(text.parse::<CudaVersion>()?.into())),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SavedRuntime {
    Cuda(SavedToolkit),
    Hip(u16),
}

impl From<&Runtime> for SavedRuntime {
    fn from(runtime: &Runtime) -> Self {
        match *runtime {
            Runtime::Cuda(toolkit) => Self::Cuda(SavedToolkit(toolkit)),
            Runtime::Hip(major) => Self::Hip(major),
        }
    }
}

impl From<SavedRuntime> for Runtime {
    fn from(saved: SavedRuntime) -> Self {
        match saved {
            SavedRuntime::Cuda(toolkit) => Self::Cuda(toolkit.0),
            SavedRuntime::Hip(major) => Self::Hip(major),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_that_no_gpu_has_is_kept() {
        for number in [0, 7, 90, u16::MAX] {
            let target = CudaTarget::new(Sm::new(number), Suffix::Family);
            let saved = SavedCudaTarget::try_from(target.to_string()).unwrap();
            assert_eq!(saved.0, target);
        }
    }

    #[test]
    fn a_toolkit_is_kept_as_exactly_as_it_was_known() {
        for toolkit in [Toolkit::any_of(12), CudaVersion::new(12, 0).into()] {
            let saved = SavedToolkit::try_from(toolkit.to_string()).unwrap();
            assert_eq!(saved.0, toolkit);
        }
    }
}
