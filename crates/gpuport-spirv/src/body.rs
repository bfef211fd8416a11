//! What each function of a shader uses by itself, without following its calls.

use crate::atomics::AtomicFeature;
use crate::definitions::Number;
use crate::globals::Globals;
use crate::instruction::{Instruction, Instructions};
use crate::opcode::{self, OpcodeSet};
use crate::operands::{
    AnyValue, AtomicWithResult, OpAtomicStore, OpControlBarrier, OpCopyMemory, OpFunction,
    OpFunctionCall, OpMemoryBarrier, OpStore, PointerUse,
};
use crate::words::Words;
use foldhash::HashMap;
use gpuport_core::{Extent, Usage};
use rspirv::spirv::{MemoryModel, Op, Scope};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// The instructions that have the operands of a [`PointerUse`].
const POINTER_USES: OpcodeSet = OpcodeSet::of(&[
    Op::Load,
    Op::AccessChain,
    Op::InBoundsAccessChain,
    Op::PtrAccessChain,
    Op::ArrayLength,
    Op::ImageTexelPointer,
    Op::CopyObject,
]);
const ATOMICS: RangeInclusive<Op> = Op::AtomicLoad..=Op::AtomicXor;
const SUBGROUP_OPERATIONS: RangeInclusive<Op> =
    Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap;

/// How many of the variables that a function used last are searched before one is added.
const RECENT_VARIABLES: usize = 8;

/// What some code uses.
#[derive(Default)]
pub(crate) struct Uses {
    /// The ids of global variables.
    pub(crate) variables: Vec<u32>,
    pub(crate) usages: BTreeSet<Usage>,
    pub(crate) atomic_features: BTreeSet<AtomicFeature>,
}

impl Uses {
    pub(crate) fn add_all(&mut self, other: &Self) {
        self.variables.extend(&other.variables);
        self.usages.extend(&other.usages);
        self.atomic_features.extend(&other.atomic_features);
    }

    pub(crate) fn drop_repeated_variables(&mut self) {
        self.variables.sort_unstable();
        self.variables.dedup();
    }
}

/// One function.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) callees: Vec<u32>,
    pub(crate) uses: Uses,
}

/// Reads the body of every function, by the function's id.
pub(crate) fn read_all(
    module: Words<'_>,
    globals: &Globals<'_>,
    memory_model: u32,
) -> HashMap<u32, Body> {
    let reader = BodyReader {
        globals,
        has_vulkan_memory_model: memory_model == MemoryModel::Vulkan as u32,
    };
    let mut bodies = HashMap::default();
    let mut instructions = Instructions::starting_at(module, globals.end);
    while let Some(start) = instructions.find(|each| each.opcode() == opcode::FUNCTION) {
        let body = reader.read(&mut instructions);
        bodies.insert(OpFunction::of(start).result, body);
    }
    bodies
}

struct BodyReader<'a> {
    globals: &'a Globals<'a>,
    has_vulkan_memory_model: bool,
}

impl BodyReader<'_> {
    /// Takes instructions up to the end of the function.
    #[inline(always)]
    fn read(&self, instructions: &mut Instructions<'_>) -> Body {
        let mut body = Body::default();
        body.uses.variables = Vec::with_capacity(2 * RECENT_VARIABLES);

        for instruction in instructions {
            let opcode = instruction.opcode();
            if POINTER_USES.contains(opcode) {
                self.add_if_global(PointerUse::of(instruction).pointer, &mut body.uses);
            } else if opcode == opcode::STORE {
                self.add_if_global(OpStore::of(instruction).pointer, &mut body.uses);
            } else if opcode == opcode::FUNCTION_END {
                break;
            } else if may_be_of_interest(opcode) {
                self.add_uncommon(instruction, &mut body);
            }
        }

        // Repeats would count against the bound on following calls.
        body.uses.drop_repeated_variables();
        body
    }

    /// Records `id` if it is a global variable. The cheapest tests come first.
    #[inline(always)]
    fn add_if_global(&self, id: u32, uses: &mut Uses) {
        let definitions = self.globals.definitions;
        let Some(position) = definitions.position(id) else {
            return;
        };
        if position >= self.globals.end {
            return;
        }
        // A function mostly returns to the few variables that it has just used.
        let mut recent = uses.variables.iter().rev().take(RECENT_VARIABLES);
        if recent.any(|&variable| variable == id) {
            return;
        }
        if definitions.get_if(id, Op::Variable).is_some() {
            uses.variables.push(id);
        }
    }

    fn add_uncommon(&self, instruction: Instruction<'_>, body: &mut Body) {
        let Some(opcode) = instruction.known_opcode() else {
            return;
        };
        let uses = &mut body.uses;
        match opcode {
            Op::FunctionCall => {
                body.callees.push(OpFunctionCall::of(instruction).function);
                for argument in instruction.operands_from(OpFunctionCall::REST) {
                    self.add_if_global(argument, uses);
                }
            }
            Op::CopyMemory => {
                let copy = OpCopyMemory::of(instruction);
                self.add_if_global(copy.target, uses);
                self.add_if_global(copy.source, uses);
            }
            Op::ControlBarrier => {
                self.add_scope(OpControlBarrier::of(instruction).memory_scope, uses);
            }
            Op::MemoryBarrier => {
                self.add_scope(OpMemoryBarrier::of(instruction).memory_scope, uses);
            }
            Op::AtomicStore => {
                let store = OpAtomicStore::of(instruction);
                self.add_scope(store.memory_scope, uses);
                self.add_atomic(opcode, store.pointer, uses);
            }
            _ if is_atomic(opcode) => {
                let atomic = AtomicWithResult::of(instruction);
                self.add_scope(atomic.memory_scope, uses);
                self.add_atomic(opcode, atomic.pointer, uses);
            }
            _ if SUBGROUP_OPERATIONS.contains(&opcode) => {
                self.add_subgroup_operation(opcode, AnyValue::of(instruction).result_type, uses);
            }
            _ => {}
        }
    }

    /// `scope` is the id of a constant.
    fn add_scope(&self, scope: u32, uses: &mut Uses) {
        const DEVICE: Extent = Extent::Fixed(Scope::Device as u64);

        if self.has_vulkan_memory_model && self.globals.constants.value(scope) == DEVICE {
            uses.usages.insert(Usage::DeviceScope);
        }
    }

    fn add_atomic(&self, opcode: Op, pointer: u32, uses: &mut Uses) {
        self.add_if_global(pointer, uses);

        // A vector is not a number, and atomics on vectors have a capability of their own.
        let definitions = self.globals.definitions;
        if let Some(pointer) = definitions.pointer(pointer)
            && let Some(number) = definitions.number(pointer.pointee_type)
            && let Some(feature) = AtomicFeature::needed_by(opcode, pointer.storage_class, number)
        {
            uses.atomic_features.insert(feature);
        }
    }

    fn add_subgroup_operation(&self, opcode: Op, result_type: u32, uses: &mut Uses) {
        uses.usages.insert(Usage::Subgroup);
        if let Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap = opcode {
            uses.usages.insert(Usage::Quad);
        }

        let definitions = self.globals.definitions;
        let component = definitions.number(definitions.component_type(result_type));
        if let Some(Number::Int { bits: 8 | 16 | 64 } | Number::Float { bits: 16 }) = component {
            uses.usages.insert(Usage::SubgroupExtendedTypes);
        }
    }
}

/// Rules out arithmetic and control flow, which are most of a function, before the costly `match`
/// in [`BodyReader::add_uncommon`].
#[inline(always)]
fn may_be_of_interest(opcode: u16) -> bool {
    const TAKING_POINTERS: OpcodeSet = OpcodeSet::of(&[Op::CopyMemory, Op::FunctionCall]);
    const FIRST_BARRIER: u16 = Op::ControlBarrier as u16;
    const CONTROL_FLOW: RangeInclusive<u16> = Op::Phi as u16..=Op::Unreachable as u16;

    TAKING_POINTERS.contains(opcode) || (opcode >= FIRST_BARRIER && !CONTROL_FLOW.contains(&opcode))
}

fn is_atomic(opcode: Op) -> bool {
    let is_on_floats = matches!(
        opcode,
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT
    );
    is_on_floats || ATOMICS.contains(&opcode)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, Code, RESULT};
    use crate::outline::Outline;
    use rspirv::spirv::{ExecutionModel, StorageClass};

    fn uses_under(memory_model: MemoryModel, module: &Assembler, code: &Code<'_>) -> Uses {
        let mut module = module.clone();
        let function = module.entry_point(ExecutionModel::GLCompute, code);
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let outline = Outline::read(words).unwrap();
        let globals = Globals::read(words, &outline.definitions);
        let mut bodies = read_all(words, &globals, memory_model as u32);
        bodies.remove(&function).unwrap().uses
    }

    fn uses(module: &Assembler, code: &Code<'_>) -> Uses {
        uses_under(MemoryModel::GLSL450, module, code)
    }

    #[test]
    fn each_way_to_use_a_variable_is_seen() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let variables = [(); 5].map(|()| module.variable(StorageClass::Private, int));
        let [loaded, stored, target, source, passed] = variables;
        let callee = module.function(&[]);
        let code: &Code<'_> = &[
            (Op::Load, &[int, RESULT, loaded]),
            (Op::Store, &[stored, RESULT]),
            (Op::CopyMemory, &[target, source]),
            (Op::FunctionCall, &[int, RESULT, callee, passed]),
        ];

        assert_eq!(uses(&module, code).variables, variables);
    }

    #[test]
    fn constants_and_local_variables_are_not_global_variables() {
        let mut module = Assembler::shader();
        let constant = module.constant(1);
        let local = module.new_id();
        let code: &Code<'_> = &[
            (Op::Variable, &[0, local, StorageClass::Function as u32]),
            (Op::Load, &[0, RESULT, local]),
            (Op::CopyObject, &[0, RESULT, constant]),
        ];

        assert_eq!(uses(&module, code).variables, []);
    }

    #[test]
    fn device_scope_matters_only_under_the_vulkan_memory_model() {
        let mut module = Assembler::shader();
        let subgroup = module.constant(Scope::Subgroup as u32);
        let device = module.constant(Scope::Device as u32);
        let code: &Code<'_> = &[(Op::ControlBarrier, &[subgroup, device, 0])];

        let usages = |model| Vec::from_iter(uses_under(model, &module, code).usages);
        assert_eq!(usages(MemoryModel::Vulkan), [Usage::DeviceScope]);
        assert_eq!(usages(MemoryModel::GLSL450), []);
    }

    #[test]
    fn a_subgroup_operation_is_classed_by_its_opcode_and_its_type() {
        let mut module = Assembler::shader();
        let float = module.float(32);
        let half = module.float(16);
        let halves = module.add_type(Op::TypeVector, &[half, 4]);
        let usages = |opcode, result_type| {
            Vec::from_iter(uses(&module, &[(opcode, &[result_type, RESULT])]).usages)
        };

        assert_eq!(usages(Op::GroupNonUniformFAdd, float), [Usage::Subgroup]);
        assert_eq!(
            usages(Op::GroupNonUniformQuadSwap, float),
            [Usage::Subgroup, Usage::Quad]
        );
        assert_eq!(
            usages(Op::GroupNonUniformFAdd, halves),
            [Usage::Subgroup, Usage::SubgroupExtendedTypes]
        );
    }

    #[test]
    fn an_atomic_needs_the_feature_for_what_its_pointer_points_to() {
        let mut module = Assembler::shader();
        let long = module.int(64);
        let half = module.float(16);
        let halves = module.add_type(Op::TypeVector, &[half, 2]);
        let counter = module.variable(StorageClass::Workgroup, long);
        let pair = module.variable(StorageClass::Workgroup, halves);
        let code: &Code<'_> = &[
            (Op::AtomicStore, &[counter]),
            (Op::AtomicFAddEXT, &[halves, RESULT, pair]),
        ];

        let uses = uses(&module, code);
        let features = Vec::from_iter(uses.atomic_features.iter().map(AtomicFeature::name));
        assert_eq!(features, ["shaderSharedInt64Atomics"]);
        assert_eq!(uses.variables, [counter, pair]);
    }
}
