//! Runs the passes over a shader, and describes each entry point from what they find.

use crate::body::{self, Bodies};
use crate::call_walk::CallWalk;
use crate::declared::{self, Declared};
use crate::entry_point::Description;
use crate::globals::Globals;
use crate::instruction::Instruction;
use crate::interface;
use crate::observations::Observations;
use crate::operands::OpEntryPoint;
use crate::outline::Outline;
use crate::read_globals::{self, Findings};
use crate::words::{Words, error_at};
use gpuport_core::{EntryPoint, Error, ErrorKind, Observed};
use rspirv::spirv::StorageClass;

/// Entry points share functions, so without a bound following calls could take quadratic time.
const MAX_STEPS_PER_WORD: usize = 64;
/// Under a second's work, however large the module.
const MAX_STEPS: usize = 1 << 25;
const STEPS_PER_INPUT_OR_OUTPUT: usize = 8;
/// A descriptor that an entry point uses is kept, and is sorted for each verdict.
const STEPS_PER_DESCRIPTOR: usize = 16;

/// Fills in the entry points of an outline, and what the rules ask about the module as a whole.
pub(crate) fn describe_entry_points(
    module: Words<'_>,
    outline: &mut Outline<'_>,
) -> Result<(), Error> {
    let requirement = &mut outline.requirement;
    let declared = Declared::by(requirement);
    let Findings {
        globals,
        descriptors,
        mut found,
        mut room,
    } = read_globals::read(module, &outline.definitions, declared, outline.room)?;
    let bodies = body::read_all(module, &globals, &mut found, &mut room)?;

    let mut describer = Describer {
        globals: &globals,
        bodies: &bodies,
        module_has: &found,
        walk: CallWalk::new(&bodies, globals.variables.values().len()),
        steps_left: module
            .len()
            .saturating_mul(MAX_STEPS_PER_WORD)
            .min(MAX_STEPS),
    };
    for (entry, &declaration) in requirement
        .entry_points
        .iter_mut()
        .zip(&globals.entry_points)
    {
        describer.describe(entry, declaration)?;
    }

    if declared.descriptor_heap {
        found.note(Observed::DescriptorHeap);
    }
    if declared.interpolation_functions {
        found.note(Observed::InterpolationFunctions);
    }
    declared::reconcile(requirement, &mut found);
    requirement.descriptors = descriptors;
    requirement.observations = found.into_vec();
    Ok(())
}

struct Describer<'a> {
    globals: &'a Globals<'a>,
    bodies: &'a Bodies,
    module_has: &'a Observations,
    walk: CallWalk<'a>,
    steps_left: usize,
}

impl Describer<'_> {
    /// `declaration` is the `OpEntryPoint` of `entry`.
    fn describe(
        &mut self,
        entry: &mut EntryPoint,
        declaration: Instruction<'_>,
    ) -> Result<(), Error> {
        let globals = self.globals;
        let variables = globals.variables.values();
        let function = OpEntryPoint::of(declaration).function;
        let modes = globals.execution_modes_of(function);
        let reached = self.walk.follow_calls(function);
        self.spend(reached.steps + modes.len())?;

        let mut interface = interface::Reader::new(entry.stage, globals, &self.bodies.used_members);
        for id in interface::listed_by(declaration) {
            let Some(position) = globals.variables.position(id) else {
                continue;
            };
            // A payload is passed between the stages whether or not this one touches it.
            if variables[position].class == StorageClass::TaskPayloadWorkgroupEXT {
                self.walk.add_variable(position as u32);
            }
            let items = interface.add_variable(id, self.walk.uses(position));
            self.spend(STEPS_PER_INPUT_OR_OUTPUT * items)?;
        }

        let mut description = Description::new(entry, reached.uses, globals);
        for &position in self.walk.variables() {
            description.add_variable(&variables[position as usize]);
        }
        description.add_execution_modes(modes);
        description.add_module(self.module_has, globals.entry_points.len() == 1);
        interface.finish(&mut description.found);
        description.finish();
        self.spend(STEPS_PER_DESCRIPTOR * entry.descriptors.len())
    }

    fn spend(&mut self, steps: usize) -> Result<(), Error> {
        let Some(left) = self.steps_left.checked_sub(steps) else {
            let message = "too many SPIR-V entry points share the same functions and variables";
            return Err(error_at(0, ErrorKind::Limit, message));
        };
        self.steps_left = left;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, Code, RESULT};
    use gpuport_core::Limits;
    use gpuport_core::{EntryPoint, Extent};
    use rspirv::spirv::ExecutionModel::GLCompute;
    use rspirv::spirv::{Op, StorageClass};

    fn entry_points(module: &Assembler) -> Result<Vec<EntryPoint>, Error> {
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let mut outline = Outline::read(words, Limits::default())?;
        describe_entry_points(words, &mut outline)?;
        Ok(outline.requirement.entry_points)
    }

    #[test]
    fn an_entry_point_has_what_it_and_its_callees_use_once_each() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let shared = module.variable(StorageClass::Workgroup, int);
        let store = (Op::Store, &[shared, RESULT][..]);
        let callee = module.function(&[store]);
        let call = (Op::FunctionCall, &[int, RESULT, callee][..]);
        module.entry_point(GLCompute, &[call]);
        module.entry_point(GLCompute, &[call, store]);
        module.entry_point(GLCompute, &[]);

        let entries = entry_points(&module).unwrap();
        let sizes = Vec::from_iter(entries.iter().map(|entry| entry.shared_memory));
        assert_eq!(sizes, [4, 4, 0].map(Extent::Fixed));
    }

    #[test]
    fn a_function_that_calls_itself_is_followed_once() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let shared = module.variable(StorageClass::Workgroup, int);
        let itself = shared + 1;
        let code: &Code<'_> = &[(Op::FunctionCall, &[int, RESULT, itself, shared])];
        assert_eq!(module.entry_point(GLCompute, code), itself);

        assert_eq!(
            entry_points(&module).unwrap()[0].shared_memory,
            Extent::Fixed(4)
        );
    }

    #[test]
    fn many_entry_points_on_one_long_function_are_refused() {
        let mut module = Assembler::shader();
        let callee = module.function(&[]);
        let call = (Op::FunctionCall, &[0, RESULT, callee][..]);
        let long = module.function(&[call; 1000]);
        for _ in 0..1000 {
            module.declare_entry_point(GLCompute, long);
        }

        assert_eq!(entry_points(&module).unwrap_err().kind(), ErrorKind::Limit);
    }
}
