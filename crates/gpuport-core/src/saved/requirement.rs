//! What a saved image asks of its environment.

use super::spirv::SavedSpirv;
use super::values::{SavedCudaTarget, SavedTarget, SavedToolkit, convert, is_default};
use crate::model::amd_target::AmdTarget;
use crate::model::cuda_requirement::{
    CubinObstacle, CubinRequirement, PtxFault, PtxFaultKind, PtxRequirement,
};
use crate::model::cuda_target::CudaTarget;
use crate::model::requirement::{AmdRequirement, BundleId, Requirement};
use crate::model::target::Target;
use crate::model::version::PtxVersion;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SavedRequirement {
    Cubin(SavedCubin),
    Ptx(SavedPtx),
    LtoIr(SavedCudaTarget),
    TileIr(SavedCudaTarget),
    Spirv(Box<SavedSpirv>),
    AmdSpirv,
    AmdCodeObject(SavedCodeObject),
    LlvmBitcode(Option<SavedTarget>),
    Unknown(Option<SavedTarget>),
}

impl From<&Requirement> for SavedRequirement {
    fn from(requirement: &Requirement) -> Self {
        match requirement {
            Requirement::Cubin(cubin) => Self::Cubin(cubin.into()),
            Requirement::Ptx(ptx) => Self::Ptx(ptx.into()),
            Requirement::LtoIr(target) => Self::LtoIr(SavedCudaTarget(*target)),
            Requirement::TileIr(target) => Self::TileIr(SavedCudaTarget(*target)),
            Requirement::Spirv(spirv) => Self::Spirv(Box::new(spirv.as_ref().into())),
            Requirement::AmdSpirv => Self::AmdSpirv,
            Requirement::AmdCodeObject(object) => Self::AmdCodeObject(object.into()),
            Requirement::LlvmBitcode(target) => Self::LlvmBitcode(target.map(SavedTarget::from)),
            Requirement::Unknown(target) => Self::Unknown(target.map(SavedTarget::from)),
        }
    }
}

impl From<SavedRequirement> for Requirement {
    fn from(saved: SavedRequirement) -> Self {
        match saved {
            SavedRequirement::Cubin(cubin) => Self::Cubin(cubin.into()),
            SavedRequirement::Ptx(ptx) => Self::Ptx(ptx.into()),
            SavedRequirement::LtoIr(target) => Self::LtoIr(target.0),
            SavedRequirement::TileIr(target) => Self::TileIr(target.0),
            SavedRequirement::Spirv(spirv) => Self::Spirv(Arc::new((*spirv).into())),
            SavedRequirement::AmdSpirv => Self::AmdSpirv,
            SavedRequirement::AmdCodeObject(object) => Self::AmdCodeObject(object.into()),
            SavedRequirement::LlvmBitcode(target) => Self::LlvmBitcode(target.map(Target::from)),
            SavedRequirement::Unknown(target) => Self::Unknown(target.map(Target::from)),
        }
    }
}

/// A label is saved only where it differs from the target.
fn unusual_label(label: CudaTarget, target: CudaTarget) -> Option<SavedCudaTarget> {
    (label != target).then_some(SavedCudaTarget(label))
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedCubin {
    target: SavedCudaTarget,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<SavedCudaTarget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    toolkit: Option<SavedToolkit>,
    #[serde(default, skip_serializing_if = "is_default")]
    is_relocatable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    obstacle: Option<SavedObstacle>,
}

impl From<&CubinRequirement> for SavedCubin {
    fn from(cubin: &CubinRequirement) -> Self {
        Self {
            target: SavedCudaTarget(cubin.target),
            label: unusual_label(cubin.label, cubin.target),
            toolkit: cubin.toolkit.map(SavedToolkit),
            is_relocatable: cubin.relocatable,
            obstacle: cubin.obstacle.clone().map(SavedObstacle),
        }
    }
}

impl From<SavedCubin> for CubinRequirement {
    fn from(saved: SavedCubin) -> Self {
        Self {
            target: saved.target.0,
            label: saved.label.unwrap_or(saved.target).0,
            toolkit: saved.toolkit.map(|toolkit| toolkit.0),
            relocatable: saved.is_relocatable,
            obstacle: saved.obstacle.map(|obstacle| obstacle.0),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedObstacle(#[serde(with = "ObstacleVariants")] CubinObstacle);

#[derive(Serialize, Deserialize)]
#[serde(remote = "CubinObstacle", rename_all = "kebab-case")]
enum ObstacleVariants {
    Undefined(String),
    Unplaced(String),
    Sampler(String),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedPtx {
    target: SavedCudaTarget,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<SavedCudaTarget>,
    version: PtxVersion,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    faults: Vec<SavedFault>,
    #[serde(default, skip_serializing_if = "is_default")]
    largest_shared: u64,
}

impl From<&PtxRequirement> for SavedPtx {
    fn from(ptx: &PtxRequirement) -> Self {
        Self {
            target: SavedCudaTarget(ptx.target),
            label: unusual_label(ptx.label, ptx.target),
            version: ptx.version,
            faults: convert(&ptx.faults),
            largest_shared: ptx.largest_shared,
        }
    }
}

impl From<SavedPtx> for PtxRequirement {
    fn from(saved: SavedPtx) -> Self {
        Self {
            target: saved.target.0,
            label: saved.label.unwrap_or(saved.target).0,
            version: saved.version,
            faults: convert(saved.faults),
            largest_shared: saved.largest_shared,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFault {
    kind: PtxFaultKind,
    subject: String,
    message: String,
}

impl From<&PtxFault> for SavedFault {
    fn from(fault: &PtxFault) -> Self {
        Self {
            kind: fault.kind,
            subject: fault.subject.clone(),
            message: fault.message.clone(),
        }
    }
}

impl From<SavedFault> for PtxFault {
    fn from(saved: SavedFault) -> Self {
        Self::new(saved.kind, saved.subject, saved.message)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedCodeObject {
    target: AmdTarget,
    version: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundle_id: Option<SavedBundleId>,
}

impl From<&AmdRequirement> for SavedCodeObject {
    fn from(object: &AmdRequirement) -> Self {
        Self {
            target: object.target,
            version: object.version,
            bundle_id: object.bundle_id.map(SavedBundleId),
        }
    }
}

impl From<SavedCodeObject> for AmdRequirement {
    fn from(saved: SavedCodeObject) -> Self {
        Self {
            target: saved.target,
            version: saved.version,
            bundle_id: saved.bundle_id.map(|id| id.0),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedBundleId(#[serde(with = "BundleIdVariants")] BundleId);

#[derive(Serialize, Deserialize)]
#[serde(remote = "BundleId", rename_all = "kebab-case")]
enum BundleIdVariants {
    Hip(AmdTarget),
    LooseTriple(AmdTarget),
    OtherTriple(AmdTarget),
    OpenMp(AmdTarget),
    NotForHip,
}
