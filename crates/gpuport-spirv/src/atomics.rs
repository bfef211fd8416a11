//! Which Vulkan feature an atomic instruction needs.

use crate::definitions::Number;
use rspirv::spirv::{Op, StorageClass};

/// A Vulkan feature such as `shaderBufferFloat32AtomicAdd`, as the parts of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AtomicFeature {
    memory: &'static str,
    number: &'static str,
    operation: &'static str,
}

impl AtomicFeature {
    /// `None` if every device has the operation, as for 32-bit integers.
    pub(crate) fn needed_by(opcode: Op, class: StorageClass, number: Number) -> Option<Self> {
        let memory = match class {
            StorageClass::Workgroup => "Shared",
            StorageClass::Image => "Image",
            StorageClass::StorageBuffer
            | StorageClass::Uniform
            | StorageClass::PhysicalStorageBuffer => "Buffer",
            _ => return None,
        };
        let operation = match (number, opcode) {
            (Number::Float { .. }, Op::AtomicFAddEXT) => "AtomicAdd",
            (Number::Float { .. }, Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => "AtomicMinMax",
            _ => "Atomics",
        };
        let number = match number {
            Number::Float { bits: 16 } => "Float16",
            Number::Float { bits: 32 } => "Float32",
            Number::Float { bits: 64 } => "Float64",
            Number::Int { bits: 64 } => "Int64",
            _ => return None,
        };
        Some(Self {
            memory,
            number,
            operation,
        })
    }

    pub(crate) fn name(&self) -> String {
        format!("shader{}{}{}", self.memory, self.number, self.operation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: Number = Number::Float { bits: 32 };

    fn name(opcode: Op, class: StorageClass, number: Number) -> Option<String> {
        AtomicFeature::needed_by(opcode, class, number).map(|feature| feature.name())
    }

    #[test]
    fn floats_have_a_feature_for_each_memory_and_kind_of_operation() {
        assert_eq!(
            name(Op::AtomicFAddEXT, StorageClass::StorageBuffer, FLOAT).unwrap(),
            "shaderBufferFloat32AtomicAdd"
        );
        assert_eq!(
            name(Op::AtomicFMaxEXT, StorageClass::Workgroup, FLOAT).unwrap(),
            "shaderSharedFloat32AtomicMinMax"
        );
        assert_eq!(
            name(Op::AtomicExchange, StorageClass::Image, FLOAT).unwrap(),
            "shaderImageFloat32Atomics"
        );
    }

    #[test]
    fn of_the_integers_only_64_bits_need_a_feature() {
        let add = |bits| name(Op::AtomicIAdd, StorageClass::Uniform, Number::Int { bits });

        assert_eq!(add(64).unwrap(), "shaderBufferInt64Atomics");
        assert_eq!(add(32), None);
    }
}
