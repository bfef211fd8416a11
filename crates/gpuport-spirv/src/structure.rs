//! The faults in a module's structure that make any driver refuse it. The rest of validation is
//! left to spirv-val.

use crate::definitions::Definitions;
use crate::grammar::{Defines, Grammar, Section, Sections, Shape};
use crate::instruction::{Instruction, Instructions};
use crate::opcode;
use crate::operands::OpEntryPoint;
use crate::words::{Header, Words};
use foldhash::HashSet;
use gpuport_core::SpirvFault;
use rspirv::spirv::Op;

/// Follows a walk from each section to the next.
pub(crate) struct Order {
    section: Section,
    /// `section`, in the form that each instruction is tested against.
    as_set: Sections,
    /// The first instruction that was out of its place.
    pub(crate) fault: Option<SpirvFault>,
}

impl Order {
    pub(crate) fn new() -> Self {
        Self {
            section: Section::Capabilities,
            as_set: Sections::only(Section::Capabilities),
            fault: None,
        }
    }

    #[inline(always)]
    pub(crate) fn is_routine(&self, shape: &Shape) -> bool {
        shape.is_routine_in.overlaps(self.as_set)
    }

    /// Moves past an instruction that is routine, or that starts or ends a function where it may.
    /// For any other it does nothing, and gives `None`.
    #[inline(always)]
    pub(crate) fn pass(&mut self, opcode: u16, shape: &Shape) -> Option<()> {
        if !self.is_routine(shape) {
            std::hint::cold_path();
            self.enter(match (opcode, self.is_in_function()) {
                (opcode::FUNCTION, false) => Section::InFunction,
                (opcode::FUNCTION_END, true) => Section::BetweenFunctions,
                _ => return None,
            });
        }
        Some(())
    }

    #[inline]
    fn enter(&mut self, section: Section) {
        self.section = section;
        self.as_set = Sections::only(section);
    }

    #[inline]
    pub(crate) fn is_in_function(&self) -> bool {
        self.section == Section::InFunction
    }

    /// Takes an instruction that is not routine.
    pub(crate) fn advance(&mut self, instruction: Instruction<'_>, home: Section) {
        let ends_function = instruction.is(Op::FunctionEnd);
        let is_in_place = match home {
            Section::InFunction if instruction.is(Op::Function) => !self.is_in_function(),
            Section::InFunction => self.is_in_function(),
            Section::MemoryModel => self.section < home,
            _ => self.section <= home,
        };

        if is_in_place || instruction.is(Op::Function) {
            self.enter(if ends_function {
                Section::BetweenFunctions
            } else {
                home
            });
        }
        if !is_in_place && self.fault.is_none() {
            self.fault = Some(SpirvFault::Misplaced {
                opcode: instruction.name().unwrap_or_default().into(),
                offset: instruction.offset() as u64,
            });
        }
    }
}

/// The ids that a module refers to and does not define.
#[derive(Default)]
pub(crate) struct Undefined {
    /// The first that a part which was cut off the module's end could have defined.
    pub(crate) ahead: Option<u32>,
    /// The first that no cut explains.
    pub(crate) for_certain: Option<u32>,
}

impl Undefined {
    /// Walks the module twice more, so it is only for modules that are known to have one.
    pub(crate) fn find(module: Words<'_>, definitions: &Definitions<'_>) -> Self {
        let grammar = Grammar::get();
        let id_bound = Header::of(module).id_bound;
        let maybe_defined = results_of_unknown_opcodes(module);
        // Once a function has begun, the globals are complete.
        let has_function = Instructions::of(module).any(|each| each.is(Op::Function));

        let mut undefined = Self::default();
        for instruction in Instructions::of(module) {
            let operands = grammar.shape(instruction.opcode()).ids;
            let ids = operands.in_instruction(instruction);
            for id in ids.chain(interface(instruction)) {
                if definitions.has(id) || maybe_defined.contains(&id) {
                    continue;
                }
                let is_in_range = (1..id_bound).contains(&id);
                if is_in_range && (!has_function || may_refer_to_later_function(instruction)) {
                    undefined.ahead.get_or_insert(id);
                } else {
                    undefined.for_certain.get_or_insert(id);
                }
            }
        }
        undefined
    }
}

/// A result is always one of the first two operands.
fn results_of_unknown_opcodes(module: Words<'_>) -> HashSet<u32> {
    let grammar = Grammar::get();
    let mut ids = HashSet::default();
    for instruction in Instructions::of(module) {
        if grammar.shape(instruction.opcode()).defines == Defines::Unknown {
            ids.extend(instruction.operands().take(2));
        }
    }
    ids
}

/// Whether it can refer to a function further on, or to something in one.
fn may_refer_to_later_function(instruction: Instruction<'_>) -> bool {
    let home = Grammar::get().shape(instruction.opcode()).home;
    let takes_kernel = Op::EnqueueKernel as u16..=Op::GetKernelMaxNumSubgroups as u16;

    home.is_none_or(|home| home < Section::Globals)
        || instruction.is(Op::FunctionCall)
        || takes_kernel.contains(&instruction.opcode())
}

/// The variables that an `OpEntryPoint` lists after its name. Other instructions have none.
pub(crate) fn interface(instruction: Instruction<'_>) -> impl Iterator<Item = u32> {
    let first = if instruction.is(Op::EntryPoint) {
        instruction.end_of_string(OpEntryPoint::REST)
    } else {
        instruction.operand_count()
    };
    instruction.operands_from(first)
}

/// Whether the module is a graph of `SPV_ARM_graph`, which has its own kind of entry point, and
/// is not cut short.
pub(crate) fn is_data_graph(module: Words<'_>) -> bool {
    let last = Instructions::of(module).last();
    last.is_some_and(|last| last.is(Op::GraphEndARM))
        && Instructions::of(module).any(|each| each.is(Op::GraphEntryPointARM))
}

/// The position of the first of these ids that is not a function with a body.
pub(crate) fn first_without_body(
    functions: &[u32],
    module: Words<'_>,
    definitions: &Definitions<'_>,
) -> Option<usize> {
    // Entry points can share a function, and its parameters are stepped over only once.
    let mut seen = HashSet::default();
    functions.iter().position(|&function| {
        let is_repeat = functions.len() > 1 && !seen.insert(function);
        !is_repeat && !has_body(function, module, definitions)
    })
}

fn has_body(function: u32, module: Words<'_>, definitions: &Definitions<'_>) -> bool {
    let Some(start) = definitions.get_if(function, Op::Function) else {
        return false;
    };
    let mut following = Instructions::starting_at(module, start.position()).skip(1);
    let bounds = [Op::Label, Op::FunctionEnd, Op::Function];
    let next = following.find(|each| bounds.iter().any(|&opcode| each.is(opcode)));
    next.is_some_and(|next| next.is(Op::Label))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, string};
    use crate::module::Module;
    use gpuport_core::{Error, ErrorKind};
    use rspirv::spirv::{Capability, ExecutionModel};

    const MAIN: u32 = 1;
    const VOID: u32 = 2;
    const SIGNATURE: u32 = 3;
    const LABEL: u32 = 4;
    /// The one id under the bound that the sound module does not use.
    const SPARE: u32 = 5;

    type Code = Vec<(Op, Vec<u32>)>;

    fn entry_point(function: u32, interface: &[u32]) -> (Op, Vec<u32>) {
        let start = [ExecutionModel::Vertex as u32, function];
        (
            Op::EntryPoint,
            [&start, &string("main")[..], interface].concat(),
        )
    }

    fn sound() -> Code {
        vec![
            (Op::Capability, vec![Capability::Shader as u32]),
            (Op::MemoryModel, vec![0, 1]),
            entry_point(MAIN, &[]),
            (Op::TypeVoid, vec![VOID]),
            (Op::TypeFunction, vec![SIGNATURE, VOID]),
            (Op::Function, vec![VOID, MAIN, 0, SIGNATURE]),
            (Op::Label, vec![LABEL]),
            (Op::Return, vec![]),
            (Op::FunctionEnd, vec![]),
        ]
    }

    /// The sound module, with an instruction before the one that has the opcode `next`.
    fn with(added: (Op, Vec<u32>), next: Op) -> Code {
        let mut code = sound();
        let position = code.iter().position(|(opcode, _)| *opcode == next);
        code.insert(position.unwrap(), added);
        code
    }

    fn assemble(code: &Code) -> Assembler {
        let mut module = Assembler::empty();
        module.id_bound = SPARE + 1;
        for (opcode, operands) in code {
            module.add(*opcode, operands);
        }
        module
    }

    fn fault(code: &Code) -> Result<Option<SpirvFault>, Error> {
        fault_in(&assemble(code))
    }

    fn fault_in(module: &Assembler) -> Result<Option<SpirvFault>, Error> {
        Ok(Module::unwalked(&module.bytes())?.requirement()?.fault)
    }

    #[test]
    fn a_sound_module_has_no_fault() {
        assert_eq!(fault(&sound()), Ok(None));
    }

    #[test]
    fn an_instruction_outside_its_section_is_misplaced() {
        let cases = [
            ((Op::Capability, vec![0]), Op::EntryPoint, "Capability"),
            ((Op::MemoryModel, vec![0, 1]), Op::EntryPoint, "MemoryModel"),
            ((Op::Decorate, vec![VOID, 0]), Op::Function, "Decorate"),
            ((Op::TypeBool, vec![SPARE]), Op::Return, "TypeBool"),
            ((Op::Return, vec![]), Op::Function, "Return"),
            ((Op::FunctionEnd, vec![]), Op::Function, "FunctionEnd"),
        ];
        for (added, next, name) in cases {
            let found = fault(&with(added, next)).unwrap();
            let is_named =
                matches!(&found, Some(SpirvFault::Misplaced { opcode, .. }) if opcode == name);
            assert!(is_named, "{name}: {found:?}");
        }
    }

    #[test]
    fn an_id_has_one_definition_under_the_bound() {
        let defining = |id| fault(&with((Op::TypeBool, vec![id]), Op::Function));

        assert_eq!(defining(SPARE), Ok(None));
        assert_eq!(defining(VOID), Ok(Some(SpirvFault::DefinedTwice(VOID))));
        assert_eq!(defining(0), Ok(Some(SpirvFault::IdOutOfRange(0))));
        assert_eq!(defining(6), Ok(Some(SpirvFault::IdOutOfRange(6))));
    }

    #[test]
    fn an_undefined_id_is_found_at_any_place_in_a_list() {
        for id in [0, SPARE, u32::MAX] {
            for place in 0..10 {
                let mut operands = vec![VOID; 12];
                operands[0] = SIGNATURE;
                operands[1 + place] = id;
                let mut code = sound();
                code[4] = (Op::TypeFunction, operands);

                assert_eq!(
                    fault(&code),
                    Ok(Some(SpirvFault::UndefinedId(id))),
                    "{place}"
                );
            }
        }
    }

    #[test]
    fn the_interface_of_an_entry_point_must_be_defined() {
        let code = with(entry_point(MAIN, &[SPARE]), Op::TypeVoid);
        assert_eq!(fault(&code), Ok(Some(SpirvFault::UndefinedId(SPARE))));
    }

    #[test]
    fn an_entry_point_needs_a_function_with_a_body() {
        let expected = Ok(Some(SpirvFault::EntryPointWithoutFunction("main".into())));
        let mut only_declared = sound();
        only_declared.retain(|(opcode, _)| !matches!(opcode, Op::Label | Op::Return));

        assert_eq!(fault(&with(entry_point(VOID, &[]), Op::TypeVoid)), expected);
        assert_eq!(
            fault(&with(entry_point(SPARE, &[]), Op::TypeVoid)),
            expected
        );
        assert_eq!(fault(&only_declared), expected);
    }

    #[test]
    fn an_unknown_opcode_may_define_an_id() {
        let mut module = assemble(&with((Op::Name, vec![SPARE, 0]), Op::TypeVoid));
        assert_eq!(fault_in(&module), Ok(Some(SpirvFault::UndefinedId(SPARE))));

        module.add_unknown(&[VOID, SPARE]);
        assert_eq!(fault_in(&module), Ok(None));
    }

    #[test]
    fn a_callee_may_have_been_cut_off_if_ids_are_left_over() {
        let call = (Op::FunctionCall, vec![VOID, SPARE, SPARE + 1]);
        let mut module = assemble(&with(call, Op::Return));
        module.id_bound = SPARE + 3;

        assert_eq!(fault_in(&module).unwrap_err().kind(), ErrorKind::Truncated);
    }

    #[test]
    fn a_module_that_is_cut_before_its_function_is_incomplete() {
        let error = fault(&sound()[..5].to_vec()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }
}
