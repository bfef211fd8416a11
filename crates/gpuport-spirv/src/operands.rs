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
    struct OpMemberDecorate { structure, member, decoration, value }
}

// Types.
operands! {
    /// Any instruction that declares a type.
    struct AnyType { result }
    /// `OpTypeInt` and `OpTypeFloat`.
    struct NumberType { _result, bits }
    struct OpTypeVector { _result, component_type, component_count }
    struct OpTypeMatrix { _result, column_type, column_count }
    /// Also `OpTypeRuntimeArray`, which has no length. The length is the id of a constant.
    struct OpTypeArray { result, element_type, length }
    /// The rest are the types of the members.
    struct OpTypeStruct { result }
    struct OpTypeImage { result, _sampled_type, dim, _depth, _arrayed, _multisampled, sampled }
    struct OpTypePointer { _result, storage_class, pointee_type }
}

// Constants and variables.
operands! {
    /// Any instruction that gives a value.
    struct AnyValue { result_type, result }
    /// Also `OpSpecConstant`. Only a 64-bit constant has the high word.
    struct OpConstant { _result_type, _result, low_word, high_word }
    /// Also `OpSpecConstantComposite`. The rest are the ids of the constituents.
    struct OpConstantComposite { _result_type, _result }
    /// The operation is an opcode, and the three that follow it are its operands.
    struct OpSpecConstantOp { result_type, _result, operation, first, second, third }
    struct OpVariable { _result_type, _result, _storage_class, initializer }
}

// Within functions.
operands! {
    struct OpFunction { _result_type, result }
    /// The rest are the arguments.
    struct OpFunctionCall { _result_type, _result, function }
    /// `OpLoad`, the access chains, and others whose first input can be a pointer.
    struct PointerUse { _result_type, _result, pointer }
    struct OpStore { pointer }
    struct OpCopyMemory { target, source }
    struct OpControlBarrier { _execution_scope, memory_scope }
    struct OpMemoryBarrier { memory_scope }
    struct OpAtomicStore { pointer, memory_scope }
    /// Any atomic instruction that gives a value.
    struct AtomicWithResult { _result_type, _result, pointer, memory_scope }
}
