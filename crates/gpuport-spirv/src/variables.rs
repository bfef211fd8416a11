//! A global variable: the descriptor that it is bound to, and what its storage asks of a device.

use crate::decorations::Decorated;
use crate::observations::Observations;
use crate::placement::Alignment;
use crate::types::{Class, Scalars, Type};
use gpuport_core::{DescriptorBinding, DescriptorKind, Observed};
use rspirv::spirv::StorageClass;

pub(crate) struct Variable {
    pub(crate) class: StorageClass,
    /// The type of what it holds.
    pub(crate) type_id: u32,
    pub(crate) decorated: Decorated,
    pub(crate) has_initializer: bool,
    /// Its position among the module's descriptors.
    pub(crate) descriptor: Option<u32>,
}

/// The kinds of memory that have an explicit layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Uniform,
    Storage,
    PushConstant,
    Workgroup,
}

impl Memory {
    pub(crate) fn of(class: StorageClass, held: &Type) -> Option<Self> {
        match class {
            StorageClass::Uniform if held.class == Class::BufferBlock => Some(Self::Storage),
            StorageClass::Uniform => Some(Self::Uniform),
            StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer
            | StorageClass::ShaderRecordBufferKHR => Some(Self::Storage),
            StorageClass::PushConstant => Some(Self::PushConstant),
            StorageClass::Workgroup if held.class == Class::Block => Some(Self::Workgroup),
            _ => None,
        }
    }

    /// Notes what a block, or a type that is reached by a pointer, needs in this memory.
    pub(crate) fn observe(self, block: &Type, found: &mut Observations) {
        self.observe_layout(block, found);
        self.observe_narrow_data(block.scalars, found);
        if self == Self::Uniform && block.ends_in_runtime_array {
            found.note(Observed::UnsizedUniformArray);
        }
    }

    pub(crate) fn observe_layout(self, block: &Type, found: &mut Observations) {
        let Some(conformance) = block.placement.conformance() else {
            return;
        };
        match (conformance.strictest, self) {
            (None, _) => return found.note(Observed::InvalidLayout),
            (Some(Alignment::Scalar), Self::Workgroup) => {
                return found.note(Observed::ScalarWorkgroupLayout);
            }
            (Some(Alignment::Scalar), _) => return found.note(Observed::ScalarLayout),
            (Some(Alignment::Base), Self::Uniform) => found.note(Observed::StandardUniformLayout),
            _ => {}
        }
        if conformance.is_relaxed {
            found.note(Observed::RelaxedLayout);
        }
    }

    fn observe_narrow_data(self, scalars: Scalars, found: &mut Observations) {
        if scalars.has(Scalars::BITS_8) {
            found.note(match self {
                Self::Uniform => Observed::Uniform8,
                Self::Storage => Observed::Storage8,
                Self::PushConstant => Observed::PushConstant8,
                Self::Workgroup => Observed::Workgroup8,
            });
        }
        if scalars.has(Scalars::BITS_16) {
            found.note(match self {
                Self::Uniform => Observed::Uniform16,
                Self::Storage => Observed::Storage16,
                Self::PushConstant => Observed::PushConstant16,
                Self::Workgroup => Observed::Workgroup16,
            });
        }
    }
}

// In these, `held` is the variable's type, and `element` is that type without any arrays around it.
impl Variable {
    pub(crate) fn is_writable_storage(&self, held: &Type) -> bool {
        let is_storage = match self.class {
            StorageClass::StorageBuffer | StorageClass::UniformConstant => true,
            StorageClass::Uniform => held.class == Class::BufferBlock,
            _ => false,
        };
        is_storage && held.is_writable && !self.decorated.is_non_writable
    }

    pub(crate) fn binding(&self, held: &Type, element: &Type) -> Option<DescriptorBinding> {
        let set = self.decorated.descriptor_set?;
        let memory = Memory::of(self.class, held);
        let kind = match (held.class, memory) {
            (Class::Opaque(kind), _) => kind,
            (_, Some(Memory::Uniform)) => DescriptorKind::UniformBuffer,
            (_, Some(Memory::Storage)) => DescriptorKind::StorageBuffer,
            _ => return None,
        };

        let mut binding = DescriptorBinding::new(set, self.decorated.binding, kind);
        binding.count = held.count;
        binding.block_size = memory.and(Some(element.layout.bytes));
        binding.is_writable = self.is_writable_storage(held);
        Some(binding)
    }

    /// The rules on what a variable holds apply whether or not an entry point uses it.
    pub(crate) fn observe(&self, element: &Type, found: &mut Observations) {
        if let Some(memory) = Memory::of(self.class, element) {
            memory.observe(element, found);
        }

        match self.class {
            StorageClass::Input | StorageClass::Output if element.scalars.has(Scalars::BITS_16) => {
                found.note(Observed::InputOutput16);
            }
            StorageClass::UniformConstant if element.lacks_format => {
                if !self.decorated.is_non_readable {
                    found.note(Observed::ReadableWithoutFormat);
                }
                if !self.decorated.is_non_writable {
                    found.note(Observed::WritableWithoutFormat);
                }
            }
            StorageClass::TileAttachmentQCOM => found.note(Observed::TileAttachment),
            _ => {}
        }
    }
}
