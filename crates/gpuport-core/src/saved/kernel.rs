//! A saved kernel.

use super::values::convert;
use crate::model::kernel::{Dimensions, Kernel, KernelBody, LaunchBounds, Parameter};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedKernel {
    name: String,
    body: KernelBody,
    size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    registers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scalar_registers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    static_shared: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    constant_banks: Vec<(u8, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<Vec<SavedParameter>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    launch_bounds: Option<SavedBounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_cluster_blocks: Option<u32>,
}

impl From<&Kernel> for SavedKernel {
    fn from(kernel: &Kernel) -> Self {
        Self {
            name: kernel.name.clone(),
            body: kernel.body,
            size: kernel.size,
            registers: kernel.registers,
            scalar_registers: kernel.scalar_registers,
            shared: kernel.shared,
            static_shared: kernel.static_shared,
            stack: kernel.stack,
            constant_banks: kernel.constant_banks.clone(),
            parameters: kernel.parameters.as_ref().map(convert),
            launch_bounds: kernel.launch_bounds.map(SavedBounds::from),
            cluster: kernel.cluster.map(Into::into),
            max_cluster_blocks: kernel.max_cluster_blocks,
        }
    }
}

impl From<SavedKernel> for Kernel {
    fn from(saved: SavedKernel) -> Self {
        Self {
            name: saved.name,
            body: saved.body,
            size: saved.size,
            registers: saved.registers,
            scalar_registers: saved.scalar_registers,
            shared: saved.shared,
            static_shared: saved.static_shared,
            stack: saved.stack,
            constant_banks: saved.constant_banks,
            parameters: saved.parameters.map(convert),
            launch_bounds: saved.launch_bounds.map(LaunchBounds::from),
            cluster: saved.cluster.map(Dimensions::from),
            max_cluster_blocks: saved.max_cluster_blocks,
        }
    }
}

/// The offset and then the size. A library has millions, so they are saved without names.
#[derive(Serialize, Deserialize)]
struct SavedParameter(u32, u32);

impl From<&Parameter> for SavedParameter {
    fn from(parameter: &Parameter) -> Self {
        Self(parameter.offset, parameter.size)
    }
}

impl From<SavedParameter> for Parameter {
    fn from(SavedParameter(offset, size): SavedParameter) -> Self {
        Self::new(offset, size)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SavedBounds {
    AtMost(u32),
    Exactly([u32; 3]),
}

impl From<LaunchBounds> for SavedBounds {
    fn from(bounds: LaunchBounds) -> Self {
        match bounds {
            LaunchBounds::AtMost(threads) => Self::AtMost(threads),
            LaunchBounds::Exactly(shape) => Self::Exactly(shape.into()),
        }
    }
}

impl From<SavedBounds> for LaunchBounds {
    fn from(saved: SavedBounds) -> Self {
        match saved {
            SavedBounds::AtMost(threads) => Self::AtMost(threads),
            SavedBounds::Exactly(shape) => Self::Exactly(shape.into()),
        }
    }
}
