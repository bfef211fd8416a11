//! What a saved SPIR-V module asks of a device.

use super::values::convert;
use crate::model::descriptor::{DescriptorBinding, DescriptorKind};
use crate::model::extent::Extent;
use crate::model::kernel_use::KernelUse;
use crate::model::observation::{Observation, Observed};
use crate::model::spirv::{Capability, EntryPoint, SpirvRequirement, Stage, Usage};
use crate::model::spirv_fault::SpirvFault;
use crate::model::version::SpirvVersion;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedSpirv {
    version: SpirvVersion,
    generator: u32,
    is_big_endian: bool,
    capabilities: Vec<u32>,
    extensions: Vec<String>,
    instruction_sets: Vec<String>,
    imports: Vec<String>,
    kernel_uses: Vec<KernelUse>,
    fault: Option<SavedFault>,
    addressing_model: u32,
    memory_model: u32,
    entry_points: Vec<SavedEntryPoint>,
    descriptors: Vec<SavedBinding>,
    observations: Vec<SavedObservation>,
}

impl From<&SpirvRequirement> for SavedSpirv {
    fn from(spirv: &SpirvRequirement) -> Self {
        Self {
            version: spirv.version,
            generator: spirv.generator,
            is_big_endian: spirv.big_endian,
            capabilities: spirv.capabilities.iter().map(|each| each.0).collect(),
            extensions: spirv.extensions.clone(),
            instruction_sets: spirv.instruction_sets.clone(),
            imports: spirv.imports.clone(),
            kernel_uses: spirv.kernel_uses.clone(),
            fault: spirv.fault.clone().map(SavedFault),
            addressing_model: spirv.addressing_model,
            memory_model: spirv.memory_model,
            entry_points: convert(&spirv.entry_points),
            descriptors: convert(&spirv.descriptors),
            observations: convert(&spirv.observations),
        }
    }
}

impl From<SavedSpirv> for SpirvRequirement {
    fn from(saved: SavedSpirv) -> Self {
        Self {
            version: saved.version,
            generator: saved.generator,
            big_endian: saved.is_big_endian,
            capabilities: saved.capabilities.into_iter().map(Capability).collect(),
            extensions: saved.extensions,
            instruction_sets: saved.instruction_sets,
            imports: saved.imports,
            kernel_uses: saved.kernel_uses,
            fault: saved.fault.map(|fault| fault.0),
            addressing_model: saved.addressing_model,
            memory_model: saved.memory_model,
            entry_points: convert(saved.entry_points),
            descriptors: convert(saved.descriptors),
            observations: convert(saved.observations),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedEntryPoint {
    name: String,
    stage: u32,
    workgroup_size: Option<[SavedExtent; 3]>,
    shared_memory: SavedExtent,
    push_constants: SavedExtent,
    push_constant_offset: u32,
    descriptor_sets: SavedExtent,
    descriptors: Vec<u32>,
    mesh_outputs: [u32; 2],
    usages: Vec<Usage>,
    atomic_features: Vec<String>,
    observations: Vec<SavedObservation>,
}

impl From<&EntryPoint> for SavedEntryPoint {
    fn from(entry: &EntryPoint) -> Self {
        Self {
            name: entry.name.clone(),
            stage: entry.stage.0,
            workgroup_size: entry.workgroup_size.map(|axes| axes.map(SavedExtent)),
            shared_memory: SavedExtent(entry.shared_memory),
            push_constants: SavedExtent(entry.push_constants),
            push_constant_offset: entry.push_constant_offset,
            descriptor_sets: SavedExtent(entry.descriptor_sets),
            descriptors: entry.descriptors.clone(),
            mesh_outputs: entry.mesh_outputs,
            usages: entry.usages.clone(),
            atomic_features: entry.atomic_features.clone(),
            observations: convert(&entry.observations),
        }
    }
}

impl From<SavedEntryPoint> for EntryPoint {
    fn from(saved: SavedEntryPoint) -> Self {
        Self {
            name: saved.name,
            stage: Stage(saved.stage),
            workgroup_size: saved.workgroup_size.map(|axes| axes.map(|axis| axis.0)),
            shared_memory: saved.shared_memory.0,
            push_constants: saved.push_constants.0,
            push_constant_offset: saved.push_constant_offset,
            descriptor_sets: saved.descriptor_sets.0,
            descriptors: saved.descriptors,
            mesh_outputs: saved.mesh_outputs,
            usages: saved.usages,
            atomic_features: saved.atomic_features,
            observations: convert(saved.observations),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedBinding {
    set: u32,
    binding: u32,
    kind: DescriptorKind,
    count: Option<SavedExtent>,
    block_size: Option<SavedExtent>,
    is_writable: bool,
}

impl From<&DescriptorBinding> for SavedBinding {
    fn from(binding: &DescriptorBinding) -> Self {
        Self {
            set: binding.set,
            binding: binding.binding,
            kind: binding.kind,
            count: binding.count.map(SavedExtent),
            block_size: binding.block_size.map(SavedExtent),
            is_writable: binding.is_writable,
        }
    }
}

impl From<SavedBinding> for DescriptorBinding {
    fn from(saved: SavedBinding) -> Self {
        Self {
            set: saved.set,
            binding: saved.binding,
            kind: saved.kind,
            count: saved.count.map(|count| count.0),
            block_size: saved.block_size.map(|size| size.0),
            is_writable: saved.is_writable,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedObservation {
    what: Observed,
    amount: SavedExtent,
}

impl From<&Observation> for SavedObservation {
    fn from(observation: &Observation) -> Self {
        Self {
            what: observation.what,
            amount: SavedExtent(observation.amount),
        }
    }
}

impl From<SavedObservation> for Observation {
    fn from(saved: SavedObservation) -> Self {
        Self {
            what: saved.what,
            amount: saved.amount.0,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedExtent(#[serde(with = "ExtentVariants")] Extent);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Extent", rename_all = "kebab-case")]
enum ExtentVariants {
    Fixed(u64),
    Default(u64),
    AtMost(u64),
    Unknown,
}

#[derive(Serialize, Deserialize)]
struct SavedFault(#[serde(with = "FaultVariants")] SpirvFault);

#[derive(Serialize, Deserialize)]
#[serde(remote = "SpirvFault", rename_all = "kebab-case", deny_unknown_fields)]
enum FaultVariants {
    Misplaced { opcode: String, offset: u64 },
    UndefinedId(u32),
    DefinedTwice(u32),
    IdOutOfRange(u32),
    EntryPointWithoutFunction(String),
    SignedInteger,
    ScalarTexel,
    AsyncCopyWidths,
}
