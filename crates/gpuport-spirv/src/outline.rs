//! What a module declares, where each id is defined, and whether anything is missing.

use crate::definitions::Definitions;
use crate::instruction::{Instruction, Instructions};
use crate::opcode::{self, Defines, OpcodeSet, ResultTable};
use crate::operands::{
    Annotation, OpCapability, OpEntryPoint, OpExtInstImport, OpFunctionCall, OpMemoryModel,
};
use crate::words::{Header, Words, error_at};
use gpuport_core::{Capability, EntryPoint, Error, ErrorKind, SpirvRequirement, Stage};
use indexmap::IndexSet;
use rspirv::spirv::Op;

/// The opcodes that [`Declarations::add`] acts on.
const DECLARING: OpcodeSet = OpcodeSet::of(&[
    Op::Capability,
    Op::Extension,
    Op::ExtInstImport,
    Op::MemoryModel,
    Op::EntryPoint,
    Op::Name,
    Op::Decorate,
    Op::FunctionCall,
    Op::Function,
    Op::FunctionEnd,
]);

/// What can be learnt from a module without looking at its types.
pub(crate) struct Outline<'a> {
    /// Its entry points have only their names and stages so far.
    pub(crate) requirement: SpirvRequirement,
    /// The function of each entry point, in the same order.
    pub(crate) entry_functions: Vec<u32>,
    pub(crate) definitions: Definitions<'a>,
}

impl<'a> Outline<'a> {
    pub(crate) fn read(module: Words<'a>) -> Result<Self, Error> {
        let results = ResultTable::get();
        let mut definitions = Definitions::new(module);
        let mut declarations = Declarations::default();

        for instruction in Instructions::of(module) {
            match results.defines(instruction.opcode()) {
                Defines::IdAt(index) => {
                    let id = instruction.operand(index.into());
                    definitions.insert(id, instruction.position());
                }
                Defines::Nothing => {}
                Defines::Unknown => declarations.has_unknown_opcode = true,
            }
            if DECLARING.contains(instruction.opcode()) {
                declarations.add(instruction);
            }
        }

        if let Some(missing) = declarations.missing_part(&definitions) {
            let message = format!("the SPIR-V module is incomplete: {missing} is missing");
            return Err(error_at(module.len(), ErrorKind::Truncated, message));
        }

        let header = Header::of(module);
        let mut requirement = SpirvRequirement::new(header.spirv_version());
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
        })
    }
}

/// What the walk has met so far.
#[derive(Default)]
struct Declarations {
    capabilities: IndexSet<Capability>,
    extensions: IndexSet<String>,
    instruction_sets: Vec<String>,
    models: Option<OpMemoryModel>,
    entry_points: Vec<EntryPoint>,
    entry_functions: Vec<u32>,
    called_functions: Vec<u32>,
    /// The ids that are given a name or a decoration.
    annotated_ids: Vec<u32>,
    has_unknown_opcode: bool,
    in_function: bool,
}

impl Declarations {
    #[inline(always)]
    fn add(&mut self, instruction: Instruction<'_>) {
        match instruction.opcode() {
            opcode::CAPABILITY => {
                let number = OpCapability::of(instruction).capability;
                self.capabilities.insert(Capability(number));
            }
            opcode::EXTENSION => {
                self.extensions.insert(instruction.string_from(0));
            }
            opcode::EXT_INST_IMPORT => {
                let name = instruction.string_from(OpExtInstImport::REST);
                self.instruction_sets.push(name);
            }
            opcode::MEMORY_MODEL => self.models = Some(OpMemoryModel::of(instruction)),
            opcode::ENTRY_POINT => {
                let entry = OpEntryPoint::of(instruction);
                let name = instruction.string_from(OpEntryPoint::REST);
                let stage = Stage(entry.execution_model);
                self.entry_points.push(EntryPoint::new(name, stage));
                self.entry_functions.push(entry.function);
            }
            opcode::NAME | opcode::DECORATE => {
                self.annotated_ids.push(Annotation::of(instruction).target);
            }
            opcode::FUNCTION_CALL => {
                let callee = OpFunctionCall::of(instruction).function;
                self.called_functions.push(callee);
            }
            opcode::FUNCTION => self.in_function = true,
            opcode::FUNCTION_END => self.in_function = false,
            _ => {}
        }
    }

    /// A module that is cut between two instructions can still be walked. Only what it refers to
    /// and does not have shows the cut.
    fn missing_part(&self, definitions: &Definitions<'_>) -> Option<String> {
        if self.in_function {
            return Some("the end of its last function".into());
        }
        if self.models.is_none() {
            return Some("its memory model".into());
        }
        if let Some(id) = self.first_undefined_id(definitions) {
            return Some(format!("the definition of id {id}"));
        }
        let is_library = self.capabilities.contains(&Capability::LINKAGE);
        if self.entry_points.is_empty() && !is_library {
            return Some("an entry point".into());
        }
        None
    }

    fn first_undefined_id(&self, definitions: &Definitions<'_>) -> Option<u32> {
        // An unknown opcode may define any id, except that of a function.
        let annotated_ids: &[u32] = if self.has_unknown_opcode {
            &[]
        } else {
            &self.annotated_ids
        };
        let functions = self.entry_functions.iter().chain(&self.called_functions);
        let mut used_ids = functions.chain(annotated_ids).copied();
        used_ids.find(|&id| definitions.position(id).is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, string};
    use rspirv::spirv::ExecutionModel;

    const UNDEFINED_ID: u32 = 900;

    fn read(module: &Assembler) -> Result<SpirvRequirement, Error> {
        let bytes = module.bytes();
        Ok(Outline::read(Words::new(&bytes))?.requirement)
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
    fn only_a_library_may_have_no_entry_point() {
        let mut module = Assembler::shader();
        assert_missing(&module, "an entry point");

        module.add(Op::Capability, &[Capability::LINKAGE.0]);
        assert!(read(&module).is_ok());
    }

    #[test]
    fn a_named_id_must_be_defined_unless_an_unknown_opcode_could_define_it() {
        let mut module = whole();
        module.add(Op::Name, &[UNDEFINED_ID, 0]);
        assert_missing(&module, "id 900");

        module.add_unknown(&[]);
        assert!(read(&module).is_ok());
    }

    #[test]
    fn a_called_function_must_be_defined_even_with_an_unknown_opcode() {
        let mut module = whole();
        module.add_unknown(&[]);
        module.function(&[(Op::FunctionCall, &[1, 800, UNDEFINED_ID])]);
        assert_missing(&module, "id 900");
    }
}
