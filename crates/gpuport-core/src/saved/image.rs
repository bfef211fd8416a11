//! A saved image.

use super::kernel::SavedKernel;
use super::requirement::SavedRequirement;
use super::values::{convert, is_default};
use crate::model::image::{Compression, Depth, Image, InstructionCounts};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedImage {
    code: SavedRequirement,
    depth: Depth,
    size: u64,
    stored: u64,
    compression: Compression,
    #[serde(default, skip_serializing_if = "is_default")]
    is_grouped: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_debug: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_idle: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<SavedCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<SavedKernels>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SavedKernels {
    All(Vec<SavedKernel>),
    Stubs(Vec<SavedKernel>),
}

impl From<&Image> for SavedImage {
    fn from(image: &Image) -> Self {
        let kernels = match image.kernels() {
            Some(all) => Some(SavedKernels::All(convert(all))),
            None => image.stubs().map(convert).map(SavedKernels::Stubs),
        };
        Self {
            code: image.requirement().into(),
            depth: image.depth(),
            size: image.size(),
            stored: image.stored_size(),
            compression: image.compression(),
            is_grouped: image.is_grouped(),
            is_debug: image.is_debug(),
            is_idle: image.is_idle(),
            instructions: image.instruction_counts().map(SavedCounts),
            kernels,
        }
    }
}

impl From<SavedImage> for Image {
    fn from(saved: SavedImage) -> Self {
        let mut image = Self::new(saved.code.into(), saved.size)
            .with_depth(saved.depth)
            .with_storage(saved.compression, saved.stored)
            .with_grouped(saved.is_grouped)
            .with_debug(saved.is_debug)
            .with_idle(saved.is_idle);
        if let Some(counts) = saved.instructions {
            image = image.with_instruction_counts(counts.0);
        }
        match saved.kernels {
            Some(SavedKernels::All(all)) => image.with_kernels(convert(all)),
            Some(SavedKernels::Stubs(stubs)) => image.with_stubs_of(convert(stubs)),
            None => image,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedCounts(#[serde(with = "CountsFields")] InstructionCounts);

#[derive(Serialize, Deserialize)]
#[serde(remote = "InstructionCounts", deny_unknown_fields)]
struct CountsFields {
    all: u64,
    matrix: u64,
    division: u64,
    branch: u64,
    multiplication: u64,
}
