//! What a SPIR-V module asks of a device.

use super::descriptor::{self, DescriptorBinding};
use super::extent::Extent;
use super::kernel_use::KernelUse;
use super::observation::Observation;
use super::spirv_fault::SpirvFault;
use super::version::SpirvVersion;

/// A SPIR-V capability. It is a number, so that one that is newer than the catalog is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Capability(pub u32);

impl Capability {
    /// Declared by modules for Vulkan.
    pub const SHADER: Self = Self(1);
    /// Declared by modules that may lack an entry point.
    pub const LINKAGE: Self = Self(5);
    /// Declared by modules for OpenCL.
    pub const KERNEL: Self = Self(6);
}

/// A SPIR-V execution model, by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stage(pub u32);

impl Stage {
    /// A fragment shader.
    pub const FRAGMENT: Self = Self(4);
    /// A Vulkan compute shader.
    pub const COMPUTE: Self = Self(5);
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
        /// A subgroup operation on 8, 16 or 64-bit integers or on 16-bit floats.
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
    /// The most vertices, then the most primitives, that a mesh shader emits.
    pub mesh_outputs: [u32; 2],
    /// What it does that needs more than a capability.
    pub usages: Vec<Usage>,
    /// The Vulkan features that its 64-bit and floating-point atomics need, such as
    /// `shaderBufferInt64Atomics`.
    pub atomic_features: Vec<String>,
    /// Where its push constants start. They end at [`push_constants`](Self::push_constants).
    pub push_constant_offset: u32,
    /// The positions in [`SpirvRequirement::descriptors`] of the variables that it uses.
    pub descriptors: Vec<u32>,
    #[doc(hidden)]
    pub observations: Vec<Observation>,
}

impl EntryPoint {
    /// An entry point that uses nothing.
    pub fn new(name: impl Into<String>, stage: Stage) -> Self {
        Self {
            name: name.into(),
            stage,
            workgroup_size: None,
            shared_memory: Extent::Fixed(0),
            push_constants: Extent::Fixed(0),
            descriptor_sets: Extent::Fixed(0),
            mesh_outputs: [0, 0],
            usages: Vec::new(),
            atomic_features: Vec::new(),
            push_constant_offset: 0,
            descriptors: Vec::new(),
            observations: Vec::new(),
        }
    }

    fn heap_size(&self) -> usize {
        size_of::<Self>()
            + self.name.len()
            + size_of_val(&*self.usages)
            + size_of_val(&*self.descriptors)
            + size_of_val(&*self.observations)
            + size_of_names(&self.atomic_features)
    }
}

fn size_of_names(names: &[String]) -> usize {
    size_of_val(names) + names.iter().map(String::len).sum::<usize>()
}

/// What a SPIR-V module asks of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SpirvRequirement {
    /// Its SPIR-V version.
    pub version: SpirvVersion,
    /// The tool that wrote it: Khronos's number for the tool in the high half, and the tool's
    /// version in the low half.
    pub generator: u32,
    /// Whether its words are stored with the high byte first.
    pub big_endian: bool,
    /// The capabilities that it declares.
    pub capabilities: Vec<Capability>,
    /// The extensions that it declares.
    pub extensions: Vec<String>,
    /// The extended instruction sets that it imports.
    pub instruction_sets: Vec<String>,
    /// The functions and variables that an OpenCL module's kernels need from other modules.
    pub imports: Vec<String>,
    /// What an OpenCL module does that its capabilities do not show.
    #[doc(hidden)]
    pub kernel_uses: Vec<KernelUse>,
    /// The first fault in its structure.
    #[doc(hidden)]
    pub fault: Option<SpirvFault>,
    /// Its addressing model: 0 is logical, 1 and 2 are physical with 32 and 64 bits, and 5348 is
    /// physical storage buffers.
    pub addressing_model: u32,
    /// Its memory model: 0 is simple, 1 is GLSL, 2 is OpenCL, and 3 is Vulkan.
    pub memory_model: u32,
    /// Its entry points.
    pub entry_points: Vec<EntryPoint>,
    /// Each variable that is bound to a descriptor, whether or not an entry point uses it.
    pub descriptors: Vec<DescriptorBinding>,
    /// What the rules ask about the module as a whole.
    #[doc(hidden)]
    pub observations: Vec<Observation>,
}

/// The values of [`SpirvRequirement::addressing_model`].
pub(crate) mod addressing_model {
    pub(crate) const LOGICAL: u32 = 0;
    pub(crate) const PHYSICAL_32: u32 = 1;
    pub(crate) const PHYSICAL_64: u32 = 2;
    pub(crate) const PHYSICAL_STORAGE_BUFFER_64: u32 = 5348;
}

const SIMPLE_MEMORY_MODEL: u32 = 0;
pub(crate) const OPENCL_MEMORY_MODEL: u32 = 2;

impl SpirvRequirement {
    /// A module that declares nothing.
    pub fn new(version: SpirvVersion) -> Self {
        Self {
            version,
            generator: 0,
            big_endian: false,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            instruction_sets: Vec::new(),
            imports: Vec::new(),
            kernel_uses: Vec::new(),
            fault: None,
            addressing_model: addressing_model::LOGICAL,
            memory_model: SIMPLE_MEMORY_MODEL,
            entry_points: Vec::new(),
            descriptors: Vec::new(),
            observations: Vec::new(),
        }
    }

    /// The bindings that one of its entry points uses, in order of set and binding. Variables
    /// that alias one binding count once.
    pub fn bindings_of(&self, entry: &EntryPoint) -> Vec<DescriptorBinding> {
        let positions = entry.descriptors.iter();
        let used = positions.filter_map(|&position| self.descriptors.get(position as usize));
        descriptor::join_aliases(used.copied().collect())
    }

    /// Roughly how many bytes of memory it holds.
    #[doc(hidden)]
    pub fn heap_size(&self) -> usize {
        let entry_points = self.entry_points.iter().map(EntryPoint::heap_size);
        size_of::<Self>()
            + size_of_val(&*self.capabilities)
            + size_of_val(&*self.kernel_uses)
            + size_of_val(&*self.descriptors)
            + size_of_val(&*self.observations)
            + size_of_names(&self.extensions)
            + size_of_names(&self.instruction_sets)
            + size_of_names(&self.imports)
            + entry_points.sum::<usize>()
    }

    /// Whether it is for OpenCL rather than for Vulkan.
    pub fn is_kernel(&self) -> bool {
        self.capabilities.contains(&Capability::KERNEL) || self.memory_model == OPENCL_MEMORY_MODEL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_capability_or_the_memory_model_makes_a_kernel() {
        let shader = SpirvRequirement::new(SpirvVersion::new(1, 0));
        let mut by_capability = shader.clone();
        by_capability.capabilities.push(Capability::KERNEL);
        let mut by_memory_model = shader.clone();
        by_memory_model.memory_model = OPENCL_MEMORY_MODEL;

        assert!(!shader.is_kernel());
        assert!(by_capability.is_kernel());
        assert!(by_memory_model.is_kernel());
    }
}
