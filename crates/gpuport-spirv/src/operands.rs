//! The operands of the instructions that this crate reads, by name.
//!
//! Each struct lists an instruction's first operands in the specification's order. A name that
//! starts with `_` is there only to hold its place. An operand that the instruction is too short
//! to have reads as 0, which is no id.

use crate::instruction::Instruction;

macro_rules! operands {
    ($($(#[$meta:meta])* struct $name:ident { $($field:ident),* })*) => {$(
        $(#[$meta])*
        pub(crate) struct $name {
            $(pub(crate) $field: u32,)*
        }

        #[allow(dead_code, reason = "few instructions need both `REST` and `of`")]
        impl $name {
            /// The index of the first operand that is not named: the start of a list or a string.
            pub(crate) const REST: usize = [$(stringify!($field)),*].len();

            // Once this is inlined, only the operands that the caller uses are read.
            #[inline(always)]
            pub(crate) fn of(instruction: Instruction<'_>) -> Self {
                let [$($field),*] = instruction.leading_operands();
                Self { $($field),* }
            }
        }
    )*};
}

pub(crate) use operands;

// What a module declares.
operands! {
    struct OpCapability { capability }
    /// The rest is the name of the instruction set.
    struct OpExtInstImport { _result }
    struct OpMemoryModel { addressing_model, memory_model }
    /// The rest starts with the entry point's name.
    struct OpEntryPoint { execution_model, function }
    /// Also `OpExecutionModeId`. A mode with one argument has it in `x`.
    struct OpExecutionMode { function, mode, x, y, z }
}

// Annotations.
operands! {
    struct OpDecorate { target, decoration, value }
    /// Also `OpMemberDecorateIdEXT`.
    struct OpMemberDecorate { structure, member, decoration, value }
    /// Also `OpGroupMemberDecorate`. The rest are the targets.
    struct OpGroupDecorate { group }
}

// Types.
operands! {
    /// Any instruction that declares a type.
    struct AnyType { result }
    /// `OpTypeInt` and `OpTypeFloat`.
    struct NumberType { _result, bits }
    struct OpTypeVector { _result, component_type }
    /// The rest is an encoding, unless it is an IEEE float.
    struct OpTypeFloat { _result, bits }
    /// A vector, a matrix, a sampled image, or another type that is made of one other.
    struct CompositeType { _result, part_type, count }
    /// The last three are the ids of constants.
    struct OpTypeCooperativeMatrix { _result, _component_type, scope, rows, columns }
    /// Also `OpTypeRuntimeArray`, which has no length. The length is the id of a constant.
    struct OpTypeArray { result, element_type, length }
    /// The rest are the types of the members.
    struct OpTypeStruct { result }
    struct OpTypeImage { _result, _sampled_type, dim, _depth, _arrayed, _ms, sampled, format }
    struct OpTypePointer { _result, storage_class, pointee_type }
}

// Constants and variables.
operands! {
    /// Any instruction that gives a value.
    struct AnyValue { result_type }
    /// Also `OpSpecConstant`. Only a 64-bit constant has the high word.
    struct OpConstant { _result_type, _result, low_word, high_word }
    /// Also `OpSpecConstantComposite`. The rest are the ids of the constituents.
    struct OpConstantComposite { _result_type, _result }
    /// The operation is an opcode, and the three that follow it are its operands.
    struct OpSpecConstantOp { result_type, result, operation, first, second, third }
    struct OpVariable { result_type, result, storage_class, initializer }
    struct OpUntypedVariable { _result_type, _result, _storage_class, data_type, initializer }
}

// Within functions.
operands! {
    struct OpFunction { _result_type, result }
    /// The rest are the arguments.
    struct OpFunctionCall { _result_type, _result, function }
    /// Any instruction that gives a value, with its first three inputs.
    struct AnyOperation { result_type, _result, first, second, third }
    struct OpExtInst { _result_type, _result, set, instruction, first, second }
    /// Also `OpCopyMemorySized`.
    struct OpCopyMemory { _target, source }
    /// The access chains of untyped pointers, and `OpUntypedArrayLengthKHR`.
    struct UntypedAccess { _result_type, _result, base_type, base }
    struct OpLoopMerge { _merge_block, _continue_target, control }
    struct OpControlBarrier { _execution_scope, memory_scope }
    struct OpMemoryBarrier { memory_scope }
    struct OpAtomicStore { pointer, memory_scope, _semantics, value }
    /// Any atomic instruction that gives a value.
    struct AtomicWithResult { result_type, _result, pointer, memory_scope }
    /// A subgroup operation. Only a broadcast has a source, and only a rotation a cluster size.
    struct GroupOperation { result_type, _result, _scope, _value, source, cluster_size }
    /// `OpEmitStreamVertex` and `OpEndStreamPrimitive`.
    struct StreamOperation { stream }
}

// Within functions, from extensions.
operands! {
    struct OpEmitMeshTasks { x, y, z, payload }
    struct OpImageBoxFilter { _result_type, _result, texture, _coordinates, box_size }
    /// Any of the instructions that match a block of one image with a block of another.
    struct BlockMatch { _result_type, _result, target, _at, reference, _reference_at, block_size }
    struct OpReduceSum { _pointer, _offset, vector }
    struct OpOuterProduct { _pointer, _offset, _a, _b, _layout, interpretation }
    struct OpTensorWrite { _tensor, _coordinates, object }
    /// `OpHitObjectSetShaderBindingTableRecordIndexEXT`.
    struct OpSetRecordIndex { _hit_object, index }
}
