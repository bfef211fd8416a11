//! What a SPIR-V module asks of a device.

use crate::{SpirvVersion, catalog::vulkan};
use indexmap::IndexSet;
use std::fmt;

/// A SPIR-V capability, by number, so that one from the future survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Capability(pub u32);

impl Capability {
    /// Declared by modules for Vulkan.
    pub const SHADER: Self = Self(1);
    /// Declared by modules that may lack an entry point.
    pub const LINKAGE: Self = Self(5);
    /// Declared by modules for OpenCL.
    pub const KERNEL: Self = Self(6);

    /// Its name in Khronos's grammar, if the catalog has it.
    pub fn name(self) -> Option<&'static str> {
        vulkan::capability(self).map(|known| known.name)
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "Capability({})", self.0),
        }
    }
}

/// A SPIR-V execution model, by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stage(pub u32);

/// Each execution model with its name and its bit of `VkShaderStageFlags`.
#[rustfmt::skip]
const STAGES: [(u32, &str, u64); 17] = [
    (0, "Vertex", 1), (1, "TessellationControl", 2), (2, "TessellationEvaluation", 4), (3, "Geometry", 8),
    (4, "Fragment", 0x10), (5, "GLCompute", 0x20), (6, "Kernel", 0), (5267, "TaskNV", 0x40), (5268, "MeshNV", 0x80),
    (5313, "RayGenerationKHR", 0x100), (5314, "IntersectionKHR", 0x1000), (5315, "AnyHitKHR", 0x200),
    (5316, "ClosestHitKHR", 0x400), (5317, "MissKHR", 0x800), (5318, "CallableKHR", 0x2000), (5364, "TaskEXT", 0x40),
    (5365, "MeshEXT", 0x80),
];

impl Stage {
    /// A fragment shader.
    pub const FRAGMENT: Self = Self(4);
    /// A Vulkan compute shader.
    pub const COMPUTE: Self = Self(5);

    /// Its name in Khronos's grammar, if the catalog has it.
    pub fn name(self) -> Option<&'static str> {
        STAGES
            .iter()
            .find(|stage| stage.0 == self.0)
            .map(|stage| stage.1)
    }

    pub(crate) fn vulkan_bit(self) -> u64 {
        STAGES
            .iter()
            .find(|stage| stage.0 == self.0)
            .map_or(0, |stage| stage.2)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "Stage({})", self.0),
        }
    }
}

/// A size that a module states, or suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Extent {
    /// It is this.
    Fixed(u64),
    /// It is this unless specialization constants change it.
    Default(u64),
    /// It is this or less.
    AtMost(u64),
    /// It could not be worked out.
    Unknown,
}

impl Extent {
    /// The number, however certain it is.
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Fixed(value) | Self::Default(value) | Self::AtMost(value) => Some(value),
            Self::Unknown => None,
        }
    }

    /// Combines two sizes into one that is as uncertain as the less certain of them.
    #[must_use]
    pub fn combine(self, other: Self, operation: impl FnOnce(u64, u64) -> u64) -> Self {
        let Some(value) = self
            .value()
            .zip(other.value())
            .map(|(a, b)| operation(a, b))
        else {
            return Self::Unknown;
        };
        match (self, other) {
            (Self::Default(_), _) | (_, Self::Default(_)) => Self::Default(value),
            (Self::AtMost(_), _) | (_, Self::AtMost(_)) => Self::AtMost(value),
            _ => Self::Fixed(value),
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(value) => write!(f, "{value}"),
            Self::Default(value) => write!(f, "{value} by default"),
            Self::AtMost(value) => write!(f, "at most {value}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

named_enum! {
    /// Something that a module does and that needs a device feature beyond its capabilities.
    Usage {
        /// The workgroup size is given by ids.
        LocalSizeId = "LocalSizeId",
        /// A workgroup variable has an initializer.
        WorkgroupInitializer = "an initialized workgroup variable",
        /// A storage resource is not marked `NonWritable`.
        WritableStorage = "a writable storage resource",
        /// A subgroup operation.
        Subgroup = "a subgroup operation",
        /// A quad operation.
        Quad = "a quad operation",
        /// A subgroup operation on 8, 16 or 64-bit integers or on halves.
        SubgroupExtendedTypes = "a subgroup operation on an extended type",
        /// Device scope under the Vulkan memory model.
        DeviceScope = "device scope under the Vulkan memory model",
        /// A cooperative matrix type.
        CooperativeMatrix = "a cooperative matrix",
    }
}

/// An entry point and the sizes that it uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name.
    pub name: String,
    /// Its execution model.
    pub stage: Stage,
    /// The workgroup size on each axis, where it has one.
    pub workgroup_size: Option<[Extent; 3]>,
    /// Bytes of workgroup memory.
    pub shared_memory: Extent,
    /// Bytes of push constants.
    pub push_constants: Extent,
    /// How many descriptor sets its pipeline layout must have.
    pub descriptor_sets: Extent,
    /// The most vertices and primitives that a mesh shader puts out.
    pub mesh_outputs: [u32; 2],
    /// What it does that needs more than a capability.
    pub usages: Vec<Usage>,
    /// The Vulkan features that its 64-bit and floating-point atomics need, such as `shaderBufferInt64Atomics`.
    pub atomic_features: Vec<String>,
}

impl EntryPoint {
    /// An entry point that uses nothing.
    pub fn new(name: impl Into<String>, stage: Stage) -> Self {
        let [shared_memory, push_constants, descriptor_sets] = [Extent::Fixed(0); 3];
        let (workgroup_size, mesh_outputs, usages, atomic_features) = Default::default();
        let name = name.into();
        Self {
            name,
            stage,
            workgroup_size,
            shared_memory,
            push_constants,
            descriptor_sets,
            mesh_outputs,
            usages,
            atomic_features,
        }
    }
}

/// What a SPIR-V module asks of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SpirvRequirement {
    /// Its SPIR-V version.
    pub version: SpirvVersion,
    /// The generator word: Khronos's number for the tool in the high half, its version in the low half.
    pub generator: u32,
    /// Whether its words are stored with the high byte first.
    pub big_endian: bool,
    /// The capabilities that it declares.
    pub capabilities: Vec<Capability>,
    /// The extensions that it declares.
    pub extensions: Vec<String>,
    /// The extended instruction sets that it imports.
    pub instruction_sets: Vec<String>,
    /// Its addressing model: 0 logical, 1 and 2 physical with 32 and 64 bits, 5348 physical storage buffers.
    pub addressing_model: u32,
    /// Its memory model: 0 simple, 1 GLSL, 2 OpenCL, 3 Vulkan.
    pub memory_model: u32,
    /// Its entry points.
    pub entry_points: Vec<EntryPoint>,
}

impl SpirvRequirement {
    /// A module that declares nothing.
    pub fn new(version: SpirvVersion) -> Self {
        let (generator, big_endian, addressing_model, memory_model) = Default::default();
        let (capabilities, extensions, instruction_sets, entry_points) = Default::default();
        Self {
            version,
            generator,
            big_endian,
            capabilities,
            extensions,
            instruction_sets,
            addressing_model,
            memory_model,
            entry_points,
        }
    }

    /// The declared capabilities, then those that they imply.
    pub fn all_capabilities(&self) -> Vec<Capability> {
        let mut all: IndexSet<_> = self.capabilities.iter().copied().collect();
        let mut next = 0;
        while let Some(&capability) = all.get_index(next) {
            all.extend(
                vulkan::capability(capability)
                    .into_iter()
                    .flat_map(|known| &known.implies),
            );
            next += 1;
        }
        all.into_iter().collect()
    }

    /// Whether it is for OpenCL rather than for Vulkan.
    pub fn is_kernel(&self) -> bool {
        self.capabilities.contains(&Capability::KERNEL) || self.memory_model == 2
    }
}
