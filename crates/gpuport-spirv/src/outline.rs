//! What a module declares, where each id is defined, and whether its structure is sound.

use crate::definitions::Definitions;
use crate::grammar::{Defines, Grammar, Shape};
use crate::instruction::Instruction;
use crate::opcode;
use crate::operands::{OpCapability, OpEntryPoint, OpExtInstImport, OpMemoryModel};
use crate::references::References;
use crate::room::Room;
use crate::routine::Run;
use crate::structure::{self, Order, Undefined};
use crate::words::{Head, Header, Words, error_at};
use gpuport_core::{
    Capability, EntryPoint, Error, ErrorKind, Limits, SpirvFault, SpirvRequirement, Stage,
};
use indexmap::IndexSet;

/// What can be learnt from a module without looking at its types.
pub(crate) struct Outline<'a> {
    /// Its entry points have only their names and stages so far.
    pub(crate) requirement: SpirvRequirement,
    /// The function of each entry point, in the same order.
    pub(crate) entry_functions: Vec<u32>,
    pub(crate) definitions: Definitions<'a>,
    pub(crate) room: Room,
}

impl<'a> Outline<'a> {
    pub(crate) fn read(module: Words<'a>, limits: Limits) -> Result<Self, Error> {
        let mut walk = Walk::new(module, Room::new(limits));
        walk.run()?;
        let fault = walk.find_fault()?;
        let Walk {
            declarations,
            definitions,
            room,
            ..
        } = walk;

        let header = Header::of(module);
        let mut requirement = SpirvRequirement::new(header.spirv_version());
        requirement.fault = fault;
        requirement.generator = header.generator;
        requirement.big_endian = module.is_big_endian();
        requirement.capabilities.extend(declarations.capabilities);
        requirement.extensions.extend(declarations.extensions);
        requirement.instruction_sets = declarations.instruction_sets;
        requirement.entry_points = declarations.entry_points;
        if let Some(models) = declarations.models {
            requirement.addressing_model = models.addressing_model;
            requirement.memory_model = models.memory_model;
        }
        Ok(Self {
            requirement,
            entry_functions: declarations.entry_functions,
            definitions,
            room,
        })
    }
}

/// The one walk over all of a module's instructions.
struct Walk<'a> {
    module: Words<'a>,
    declarations: Declarations,
    definitions: Definitions<'a>,
    references: References,
    order: Order,
    defined_twice: Option<u32>,
    room: Room,
}

impl<'a> Walk<'a> {
    fn new(module: Words<'a>, room: Room) -> Self {
        let definitions = Definitions::new(module);
        let references = References::new(definitions.dense_flags().len());
        Self {
            module,
            declarations: Declarations::default(),
            definitions,
            references,
            order: Order::new(),
            defined_twice: None,
            room,
        }
    }

    fn run(&mut self) -> Result<(), Error> {
        let grammar = Grammar::get();
        let module = self.module;
        let mut position = Header::WORDS;

        loop {
            let run = Run {
                order: &mut self.order,
                positions: self.definitions.dense_mut(),
                marks: self.references.dense_mut(),
                defined_twice: &mut self.defined_twice,
            };
            position = run.take_from(module, position, grammar);

            let Some(instruction) = Instruction::at(module, position) else {
                break;
            };
            self.add(instruction, grammar.shape(instruction.opcode()))?;
            position += 1 + instruction.operand_count();
        }

        if position != module.len() {
            module.check_word_counts()?;
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, instruction: Instruction<'_>, shape: &Shape) -> Result<(), Error> {
        if let Defines::IdAt(index) = shape.defines {
            let id = instruction.operand(index.into());
            if !self.definitions.insert(id, instruction.position()) {
                self.defined_twice.get_or_insert(id);
            }
        }
        self.references.add_all(instruction, shape.ids);
        if !self.order.is_routine(shape) {
            self.add_unusual(instruction.position(), shape)?;
        }
        Ok(())
    }

    /// It takes a position so that the walk can keep each instruction in registers.
    #[inline(never)]
    fn add_unusual(&mut self, position: usize, shape: &Shape) -> Result<(), Error> {
        let Some(instruction) = Instruction::at(self.module, position) else {
            return Ok(());
        };
        if self.module.head_at(position) == Some(Head::MAGIC) {
            self.module.check_word_counts()?;
        }
        if let Some(home) = shape.home {
            self.order.advance(instruction, home);
        }
        for variable in structure::interface(instruction) {
            self.references.add(variable);
        }
        self.declarations.add(instruction, &mut self.room)
    }

    /// A module that is cut between two instructions can still be walked. Only what it refers to
    /// and does not have shows the cut, which is an error. Any other fault is the module's own.
    fn find_fault(&mut self) -> Result<Option<SpirvFault>, Error> {
        if self.order.is_in_function() {
            return Err(self.missing("the end of its last function"));
        }
        if self.declarations.models.is_none() {
            return Err(self.missing("its memory model"));
        }

        let mut undefined = Undefined::default();
        if !self.references.are_defined(&self.definitions) {
            undefined = Undefined::find(self.module, &self.definitions);
        }
        // A function that was cut off leaves ids behind that nothing mentions, such as its label's.
        let id_bound = Header::of(self.module).id_bound;
        if let Some(id) = undefined.ahead
            && undefined.for_certain.is_none()
            && !self.references.account_for_all(id_bound, &self.definitions)
        {
            return Err(self.missing(&format!("the definition of id {id}")));
        }

        let is_library = self
            .declarations
            .capabilities
            .contains(&Capability::LINKAGE);
        if self.declarations.entry_points.is_empty()
            && !is_library
            && !structure::is_data_graph(self.module)
        {
            return Err(self.missing("an entry point"));
        }

        let undefined = undefined.for_certain.or(undefined.ahead);
        let faults = [
            self.order.fault.take(),
            self.defined_twice.map(SpirvFault::DefinedTwice),
            self.definitions
                .out_of_range()
                .map(SpirvFault::IdOutOfRange),
            self.entry_point_without_function(),
            undefined.map(SpirvFault::UndefinedId),
        ];
        Ok(faults.into_iter().flatten().next())
    }

    fn entry_point_without_function(&self) -> Option<SpirvFault> {
        let functions = &self.declarations.entry_functions;
        let position = structure::first_without_body(functions, self.module, &self.definitions)?;
        let name = self.declarations.entry_points[position].name.clone();
        Some(SpirvFault::EntryPointWithoutFunction(name))
    }

    fn missing(&self, part: &str) -> Error {
        let message = format!("the SPIR-V module is incomplete: {part} is missing");
        error_at(self.module.len(), ErrorKind::Truncated, message)
    }
}

/// What a module says of itself as a whole.
#[derive(Default)]
struct Declarations {
    capabilities: IndexSet<Capability>,
    extensions: IndexSet<String>,
    instruction_sets: Vec<String>,
    models: Option<OpMemoryModel>,
    entry_points: Vec<EntryPoint>,
    entry_functions: Vec<u32>,
}

impl Declarations {
    fn add(&mut self, instruction: Instruction<'_>, room: &mut Room) -> Result<(), Error> {
        match instruction.opcode() {
            opcode::CAPABILITY => {
                room.take(1)?;
                let number = OpCapability::of(instruction).capability;
                self.capabilities.insert(Capability(number));
            }
            opcode::EXTENSION => {
                room.take(1)?;
                self.extensions.insert(instruction.string_from(0));
            }
            opcode::EXT_INST_IMPORT => {
                room.take(1)?;
                let name = instruction.string_from(OpExtInstImport::REST);
                self.instruction_sets.push(name);
            }
            opcode::MEMORY_MODEL => self.models = Some(OpMemoryModel::of(instruction)),
            opcode::ENTRY_POINT => {
                room.take_entry_point()?;
                let entry = OpEntryPoint::of(instruction);
                let name = instruction.string_from(OpEntryPoint::REST);
                let stage = Stage(entry.execution_model);
                self.entry_points.push(EntryPoint::new(name, stage));
                self.entry_functions.push(entry.function);
            }
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, string};
    use rspirv::spirv::{ExecutionModel, Op};

    fn read(module: &Assembler) -> Result<SpirvRequirement, Error> {
        let bytes = module.bytes();
        Ok(Outline::read(Words::new(&bytes), Limits::default())?.requirement)
    }

    #[track_caller]
    fn assert_missing(module: &Assembler, part: &str) {
        let error = read(module).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
        assert!(error.message().contains(part), "{error}");
    }

    fn whole() -> Assembler {
        let mut module = Assembler::shader();
        module.entry_point(ExecutionModel::Fragment, &[]);
        module
    }

    #[test]
    fn declarations_are_listed_once_in_their_order() {
        let mut module = whole();
        module.add(Op::Capability, &[9]);
        module.add(Op::Capability, &[1]);
        module.add(Op::Extension, &string("SPV_KHR_8bit_storage"));
        module.add(Op::Extension, &string("SPV_KHR_8bit_storage"));
        module.add_type(Op::ExtInstImport, &string("GLSL.std.450"));

        let requirement = read(&module).unwrap();
        assert_eq!(requirement.capabilities, [Capability(1), Capability(9)]);
        assert_eq!(requirement.extensions, ["SPV_KHR_8bit_storage"]);
        assert_eq!(requirement.instruction_sets, ["GLSL.std.450"]);
        assert_eq!(requirement.entry_points[0].name, "main");
        assert_eq!(requirement.entry_points[0].stage, Stage::FRAGMENT);
    }

    #[test]
    fn a_memory_model_is_required() {
        assert_missing(&Assembler::empty(), "memory model");
    }

    #[test]
    fn the_last_function_must_end() {
        let mut module = whole();
        module.add(Op::Function, &[1, 2, 0, 3]);
        assert_missing(&module, "the end of its last function");
    }

    #[test]
    fn a_whole_data_graph_has_an_entry_point() {
        let mut module = Assembler::shader();
        let graph = module.add_type(Op::TypeBool, &[]);
        module.add(Op::GraphEntryPointARM, &[graph, 0]);
        assert_missing(&module, "an entry point");

        module.add(Op::GraphEndARM, &[]);
        assert!(read(&module).is_ok());
    }

    #[test]
    fn only_a_library_may_have_no_entry_point() {
        let mut module = Assembler::shader();
        assert_missing(&module, "an entry point");

        module.add(Op::Capability, &[Capability::LINKAGE.0]);
        assert!(read(&module).is_ok());
    }
}
