//! The first pass: what a module declares, where each id is defined, and whether it is whole.

use crate::instruction::{Defines, Opcodes, RESULTS};
use crate::{Error, ErrorKind, Instruction, Module, error_at};
use foldhash::HashMap;
use gpuport_core::{Capability, EntryPoint, SpirvRequirement, Stage};
use indexmap::IndexSet;
use rspirv::spirv::Op;

const CAPABILITY: u16 = Op::Capability as u16;
const EXTENSION: u16 = Op::Extension as u16;
const IMPORT: u16 = Op::ExtInstImport as u16;
const MEMORY_MODEL: u16 = Op::MemoryModel as u16;
const ENTRY_POINT: u16 = Op::EntryPoint as u16;
const NAME: u16 = Op::Name as u16;
const DECORATE: u16 = Op::Decorate as u16;
const FUNCTION_CALL: u16 = Op::FunctionCall as u16;
const OUTLINED: Opcodes = Opcodes::of(&[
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

pub(crate) struct Outline<'a> {
    module: Module<'a>,
    pub(crate) requirement: SpirvRequirement,
    /// The function of each entry point.
    pub(crate) entry_functions: Vec<u32>,
    /// The word at which each id is defined. Its length follows the module's, not the header's bound.
    definitions: Vec<u32>,
    sparse_definitions: HashMap<u32, u32>,
}

impl<'a> Outline<'a> {
    pub(crate) fn of(module: Module<'a>) -> Result<Self, Error> {
        let words = module.words;
        let mut requirement = SpirvRequirement::new(module.version());
        (requirement.generator, requirement.big_endian) =
            (words.get(2).unwrap_or(0), words.big_endian);
        let definitions = vec![0; words.len().min(words.get(3).unwrap_or(0) as usize)];
        let mut outline = Self {
            module,
            requirement,
            entry_functions: Vec::new(),
            definitions,
            sparse_definitions: HashMap::default(),
        };
        let (mut capabilities, mut extensions) = (IndexSet::new(), IndexSet::new());
        let (mut functions_used, mut others_used) = (Vec::new(), Vec::new());
        let (mut has_memory_model, mut has_unknown, mut in_function) = (false, false, false);
        let results = RESULTS.as_slice();
        for instruction in module.instructions() {
            match results.get(usize::from(instruction.opcode())) {
                Some(&Defines::IdAt(at)) => {
                    outline.define(instruction.word(at.into()), instruction.at as u32)
                }
                Some(Defines::Nothing) => {}
                _ => has_unknown = true,
            }
            if !OUTLINED.contains(instruction.opcode()) {
                continue;
            }
            let requirement = &mut outline.requirement;
            match instruction.opcode() {
                CAPABILITY => _ = capabilities.insert(Capability(instruction.word(0))),
                EXTENSION => _ = extensions.insert(instruction.string(0)),
                IMPORT => requirement.instruction_sets.push(instruction.string(1)),
                MEMORY_MODEL => {
                    has_memory_model = true;
                    (requirement.addressing_model, requirement.memory_model) =
                        (instruction.word(0), instruction.word(1));
                }
                ENTRY_POINT => {
                    requirement.entry_points.push(EntryPoint::new(
                        instruction.string(2),
                        Stage(instruction.word(0)),
                    ));
                    outline.entry_functions.push(instruction.word(1));
                }
                NAME | DECORATE => others_used.push(instruction.word(0)),
                FUNCTION_CALL => functions_used.push(instruction.word(2)),
                crate::op::FUNCTION => in_function = true,
                crate::op::FUNCTION_END => in_function = false,
                _ => {}
            }
        }
        // An unknown opcode may define any id but a function's.
        let used = outline
            .entry_functions
            .iter()
            .chain(&functions_used)
            .chain(others_used.iter().filter(|_| !has_unknown));
        let lacks = match used.copied().find(|&id| outline.position(id).is_none()) {
            _ if in_function => "the end of its last function".into(),
            _ if !has_memory_model => "a memory model".into(),
            Some(id) => format!("the definition of id {id}"),
            None if outline.entry_functions.is_empty()
                && !capabilities.contains(&Capability::LINKAGE) =>
            {
                "an entry point".into()
            }
            None => {
                outline.requirement.capabilities.extend(capabilities);
                outline.requirement.extensions.extend(extensions);
                return Ok(outline);
            }
        };
        Err(error_at(
            words.len(),
            ErrorKind::Truncated,
            format!("the SPIR-V module is not whole: it lacks {lacks}"),
        ))
    }

    #[inline]
    fn define(&mut self, id: u32, at: u32) {
        match self.definitions.get_mut(id as usize) {
            Some(slot) => *slot = at,
            None => _ = self.sparse_definitions.insert(id, at),
        }
    }

    #[inline]
    pub(crate) fn position(&self, id: u32) -> Option<u32> {
        self.definitions
            .get(id as usize)
            .or_else(|| self.sparse_definitions.get(&id))
            .copied()
            .filter(|&at| at != 0)
    }

    #[inline]
    pub(crate) fn definition(&self, id: u32) -> Option<Instruction<'a>> {
        self.module
            .words
            .instruction_at(self.position(id)? as usize)
    }
}
