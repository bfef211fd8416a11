//! What each function of a shader uses by itself, without following its calls.

use crate::globals::Globals;
use crate::id_map::IdMap;
use crate::instruction::{Instruction, Instructions};
use crate::observations::Observations;
use crate::opcode;
use crate::operands::{AnyOperation, OpCopyMemory, OpEmitMeshTasks, OpFunction, OpFunctionCall};
use crate::operations::{self, Operations};
use crate::room::Room;
use crate::used_variables::UsedVariables;
use crate::uses::Uses;
use crate::variables::Variable;
use crate::words::Words;
use gpuport_core::Error;
use rspirv::spirv::{Op, StorageClass};
use std::ops::Range;

/// All of a module's functions.
pub(crate) struct Bodies {
    pub(crate) functions: IdMap<Body>,
    /// The ids of the functions that each calls, one function after another.
    pub(crate) callees: Vec<u32>,
    /// The same for the global variables that each uses, by their positions in the table of them.
    pub(crate) variables: Vec<u32>,
    /// For each variable that is a block of built-in outputs, a bit for each member that is used.
    /// Compilers declare such a block whole, whatever the shader writes.
    pub(crate) used_members: IdMap<u32>,
}

/// One function. The ranges are of the lists in [`Bodies`].
pub(crate) struct Body {
    pub(crate) callees: Range<usize>,
    pub(crate) variables: Range<usize>,
    /// `None` for the many functions that use nothing of the kind.
    pub(crate) uses: Option<Box<Uses>>,
}

/// What the walk does with an opcode.
#[derive(Clone, Copy)]
struct Treatment {
    /// The index of the operand that may be a global variable. Where none may, it is that of the
    /// first, which is then a type or a label: a look-up costs less than a branch around it.
    pointer_at: u8,
    is_looked_into: bool,
}

/// A treatment for each opcode of SPIR-V 1.3. The last one is for all later opcodes.
#[derive(Clone, Copy)]
struct Treatments([Treatment; Self::LAST + 1]);

impl Treatments {
    const LAST: usize = Op::GroupNonUniformQuadSwap as usize + 1;

    const USUAL: Self = {
        let plain = Treatment {
            pointer_at: 0,
            is_looked_into: false,
        };
        let mut all = Self([plain; Self::LAST + 1]);
        all.0[Self::LAST].is_looked_into = true;

        all.take_pointer(Op::ImageTexelPointer, Op::Load);
        all.take_pointer(Op::AccessChain, Op::ArrayLength);
        all.take_pointer(Op::CopyObject, Op::CopyObject);
        all.take_pointer(Op::AtomicLoad, Op::AtomicLoad);
        all.take_pointer(Op::AtomicExchange, Op::AtomicXor);

        all.look_into(Op::FunctionEnd, Op::FunctionCall);
        all.look_into(Op::ImageTexelPointer, Op::ImageTexelPointer);
        all.look_into(Op::CopyMemory, Op::CopyMemorySized);
        all.look_into(Op::ImageSampleImplicitLod, Op::ImageWrite);
        all.look_into(Op::BitFieldInsert, Op::BitCount);
        all.look_into(Op::EmitStreamVertex, Op::EndStreamPrimitive);
        all.look_into(Op::AtomicLoad, Op::AtomicXor);
        all.look_into(Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather);
        all.look_into(Op::ImageSparseRead, Op::ImageSparseRead);
        all.look_into(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap);
        all
    };

    /// Common instructions are looked into only where the declarations make that necessary.
    fn for_module(globals: &Globals<'_>) -> Self {
        let mut all = Self::USUAL;
        if globals.declared.interpolation_functions {
            all.look_into(Op::ExtInst, Op::ExtInst);
        }
        if globals.declared.vulkan_memory_model {
            all.look_into(Op::ControlBarrier, Op::MemoryBarrier);
        }
        if globals.declared.wait_queues {
            all.look_into(Op::LoopMerge, Op::LoopMerge);
        }
        if globals.declared.variable_pointers {
            all.look_into(Op::Select, Op::Select);
            all.look_into(Op::Phi, Op::Phi);
        }
        if globals.has_built_in_block {
            all.look_into(Op::AccessChain, Op::InBoundsAccessChain);
        }
        all
    }

    /// For the opcodes from `first` to `last`, which have a pointer after their result.
    const fn take_pointer(&mut self, first: Op, last: Op) {
        let mut opcode = first as usize;
        while opcode <= last as usize {
            self.0[opcode].pointer_at = 2;
            opcode += 1;
        }
    }

    const fn look_into(&mut self, first: Op, last: Op) {
        let mut opcode = first as usize;
        while opcode <= last as usize {
            self.0[opcode].is_looked_into = true;
            opcode += 1;
        }
    }

    #[inline(always)]
    fn of(&self, opcode: u16) -> Treatment {
        self.0[usize::from(opcode).min(Self::LAST)]
    }
}

/// Reads the body of every function. What concerns the whole module is added to `found`.
pub(crate) fn read_all(
    module: Words<'_>,
    globals: &Globals<'_>,
    found: &mut Observations,
    room: &mut Room,
) -> Result<Bodies, Error> {
    let mut reader = BodyReader {
        module,
        globals,
        found,
        treatments: Treatments::for_module(globals),
        callees: Vec::new(),
        used: UsedVariables::new(&globals.variables),
        used_members: IdMap::new(module, 0),
        uses: Uses::default(),
    };
    let mut functions = IdMap::new(module, 1);

    let mut instructions = Instructions::starting_at(module, globals.end);
    while let Some(start) = instructions.find(|each| each.opcode() == opcode::FUNCTION) {
        room.take(1)?;
        let body = reader.read(&mut instructions);
        functions.insert(OpFunction::of(start).result, body);
    }
    Ok(Bodies {
        functions,
        callees: reader.callees,
        variables: reader.used.list,
        used_members: reader.used_members,
    })
}

struct BodyReader<'a> {
    module: Words<'a>,
    globals: &'a Globals<'a>,
    found: &'a mut Observations,
    treatments: Treatments,
    callees: Vec<u32>,
    used: UsedVariables,
    used_members: IdMap<u32>,
    /// Of the function at hand.
    uses: Uses,
}

impl<'a> BodyReader<'a> {
    /// Takes instructions up to the end of the function.
    #[inline(always)]
    fn read(&mut self, instructions: &mut Instructions<'a>) -> Body {
        self.used.start_function();
        let first_callee = self.callees.len();
        let first_variable = self.used.list.len();

        while let Some(instruction) = self.next_after_skimming(instructions) {
            let treatment = self.treatments.of(instruction.opcode());
            self.add_if_global(instruction.operand(treatment.pointer_at.into()));
            if instruction.opcode() == opcode::FUNCTION_END {
                break;
            }
            if treatment.is_looked_into {
                self.look_into(instruction);
            }
        }

        Body {
            callees: first_callee..self.callees.len(),
            variables: first_variable..self.used.list.len(),
            uses: self.uses.take(),
        }
    }

    /// The next instruction that the [fast path](skim) does not take.
    #[inline(always)]
    fn next_after_skimming(
        &mut self,
        instructions: &mut Instructions<'a>,
    ) -> Option<Instruction<'a>> {
        let position = skim(
            self.module,
            instructions.next_position(),
            &self.treatments,
            &self.globals.variables,
            &mut self.used,
        );
        *instructions = Instructions::starting_at(self.module, position);
        instructions.next()
    }

    #[inline(always)]
    fn add_if_global(&mut self, id: u32) {
        self.used.add(id, &self.globals.variables);
    }

    fn look_into(&mut self, instruction: Instruction<'_>) {
        match instruction.known_opcode() {
            Some(Op::FunctionCall) => {
                let callee = OpFunctionCall::of(instruction).function;
                self.callees.push(callee);
                self.add_globals_among(instruction);
            }
            Some(Op::Select | Op::Phi) => self.add_globals_among(instruction),
            Some(Op::CopyMemory | Op::CopyMemorySized) => {
                self.add_if_global(OpCopyMemory::of(instruction).source);
            }
            Some(Op::AccessChain | Op::InBoundsAccessChain) => self.add_member_use(instruction),
            opcode => {
                if let Some(pointer) = opcode.and_then(|it| extension_pointer(it, instruction)) {
                    self.add_if_global(pointer);
                }
                let mut operations = Operations {
                    globals: self.globals,
                    uses: &mut self.uses,
                    found: self.found,
                };
                operations.add(instruction);
            }
        }
    }

    /// For an instruction whose operands are all ids.
    fn add_globals_among(&mut self, instruction: Instruction<'_>) {
        for id in instruction.operands() {
            self.add_if_global(id);
        }
    }

    fn add_member_use(&mut self, instruction: Instruction<'_>) {
        let globals = self.globals;
        let chain = AnyOperation::of(instruction);
        let Some(variable) = globals.variables.get(chain.first) else {
            return;
        };
        if variable.class != StorageClass::Output {
            return;
        }

        // The first index of a block for each vertex is that of the vertex.
        let is_array = globals.type_of(variable.type_id).innermost.is_some();
        let index = if is_array { chain.third } else { chain.second };
        let members = match globals.constants.value(index).value() {
            Some(member) => 1_u32.unbounded_shl(member as u32),
            None => u32::MAX,
        };
        let known = self.used_members.get(chain.first).unwrap_or(&0);
        self.used_members.insert(chain.first, known | members);
    }
}

/// The fast path, for a run of instructions that need not be looked into. It records the variables
/// that they use, and gives the position of the first instruction that is left.
///
/// As a function of its own, it can keep its tables in registers.
#[inline(never)]
fn skim(
    module: Words<'_>,
    mut position: usize,
    treatments: &Treatments,
    variables: &IdMap<Variable>,
    used: &mut UsedVariables,
) -> usize {
    /// The head, a type, a result and a pointer.
    const WINDOW: usize = 4;

    while let Some(window) = module.window::<WINDOW>(position) {
        let head = window.head();
        let treatment = treatments.of(head.opcode());
        let place = 1 + treatment.pointer_at;
        if treatment.is_looked_into || usize::from(place) >= head.word_count() {
            break;
        }
        used.add(window.word(place), variables);
        position += head.word_count();
    }
    position
}

/// The operand of an extension's instruction that can be a global variable, unless it is the first.
fn extension_pointer(opcode: Op, instruction: Instruction<'_>) -> Option<u32> {
    let operation = AnyOperation::of(instruction);
    match opcode {
        Op::CooperativeMatrixLoadKHR
        | Op::CooperativeMatrixLoadNV
        | Op::CooperativeMatrixLoadTensorNV
        | Op::CooperativeVectorLoadNV
        | Op::RawAccessChainNV => Some(operation.first),
        Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV => {
            Some(operation.third)
        }
        Op::UntypedImageTexelPointerEXT => Some(operation.second),
        Op::EmitMeshTasksEXT => Some(OpEmitMeshTasks::of(instruction).payload),
        _ if operations::is_untyped_access(opcode) => Some(operation.second),
        _ if operations::is_atomic(opcode) && opcode != Op::AtomicStore => Some(operation.first),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, Code, RESULT};
    use crate::atomics::AtomicFeature;
    use crate::declared::Declared;
    use crate::outline::Outline;
    use crate::read_globals;
    use gpuport_core::Limits;
    use gpuport_core::Usage;
    use rspirv::spirv::{ExecutionModel, Scope};

    fn read(declared: Declared, module: &Assembler, code: &Code<'_>) -> Bodies {
        let mut module = module.clone();
        module.entry_point(ExecutionModel::GLCompute, code);
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let outline = Outline::read(words, Limits::default()).unwrap();
        let mut it =
            read_globals::read(words, &outline.definitions, declared, outline.room).unwrap();
        read_all(words, &it.globals, &mut it.found, &mut it.room).unwrap()
    }

    /// Those of the last function.
    fn uses(bodies: &Bodies) -> Uses {
        let last = bodies.functions.values().last().unwrap();
        let mut uses = Uses::default();
        if let Some(of_last) = &last.uses {
            uses.add_all(of_last);
        }
        uses
    }

    fn usages(declared: Declared, module: &Assembler, code: &Code<'_>) -> Vec<Usage> {
        uses(&read(declared, module, code))
            .usages
            .iter()
            .copied()
            .collect()
    }

    /// The positions of the variables that the code uses.
    fn variables(module: &Assembler, code: &Code<'_>) -> Vec<u32> {
        read(Declared::default(), module, code).variables
    }

    #[test]
    fn each_way_to_use_a_variable_is_seen() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let ids = [(); 5].map(|()| module.variable(StorageClass::Private, int));
        let [loaded, stored, target, source, passed] = ids;
        let callee = module.function(&[]);
        let code: &Code<'_> = &[
            (Op::Load, &[int, RESULT, loaded]),
            (Op::Store, &[stored, RESULT]),
            (Op::CopyMemory, &[target, source]),
            (Op::FunctionCall, &[int, RESULT, callee, passed, loaded]),
        ];

        assert_eq!(variables(&module, code), [0, 1, 2, 3, 4]);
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

        assert_eq!(variables(&module, code), []);
    }

    #[test]
    fn device_scope_matters_only_under_the_vulkan_memory_model() {
        let mut module = Assembler::shader();
        let subgroup = module.constant(Scope::Subgroup as u32);
        let device = module.constant(Scope::Device as u32);
        let code: &Code<'_> = &[(Op::ControlBarrier, &[subgroup, device, 0])];

        let vulkan = Declared {
            vulkan_memory_model: true,
            ..Declared::default()
        };
        assert_eq!(usages(vulkan, &module, code), [Usage::DeviceScope]);
        assert_eq!(usages(Declared::default(), &module, code), []);
    }

    #[test]
    fn a_subgroup_operation_is_classed_by_its_opcode_and_its_type() {
        let mut module = Assembler::shader();
        let float = module.float(32);
        let half = module.float(16);
        let halves = module.add_type(Op::TypeVector, &[half, 4]);
        let usages = |opcode, result_type| {
            usages(
                Declared::default(),
                &module,
                &[(opcode, &[result_type, RESULT])],
            )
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
        let zero = module.add_value(Op::ConstantNull, long, &[]);
        let code: &Code<'_> = &[
            (Op::AtomicStore, &[counter, 0, 0, zero]),
            (Op::AtomicFAddEXT, &[halves, RESULT, pair]),
        ];

        let bodies = read(Declared::default(), &module, code);
        let uses = uses(&bodies);
        let features = uses.atomic_features.iter().map(AtomicFeature::name);
        assert_eq!(Vec::from_iter(features), ["shaderSharedInt64Atomics"]);
        assert_eq!(bodies.variables, [0, 1]);
    }
}
