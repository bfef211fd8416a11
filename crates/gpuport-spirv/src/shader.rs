//! Follows the calls from each entry point of a shader, to find all that it uses.

use crate::body::{self, Bodies};
use crate::declared::{self, Declared};
use crate::entry_point::Description;
use crate::interface;
use crate::outline::Outline;
use crate::read_globals::{self, Findings};
use crate::uses::Uses;
use crate::words::{Words, error_at};
use gpuport_core::{Error, ErrorKind, Observed};

/// Entry points share functions, so without a bound following calls could take quadratic time.
const MAX_STEPS_PER_WORD: usize = 64;
/// About a second's work, however large the module.
const MAX_STEPS: usize = 1 << 27;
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
    } = read_globals::read(module, &outline.definitions, declared)?;
    let bodies = body::read_all(module, &globals, &mut found, &mut room)?;

    let variables = globals.variables.values();
    let mut walk = CallWalk::new(&bodies, variables.len());
    let most_steps = module
        .len()
        .saturating_mul(MAX_STEPS_PER_WORD)
        .min(MAX_STEPS);
    let is_only_entry_point = requirement.entry_points.len() == 1;

    let entries = requirement.entry_points.iter_mut();
    for (position, (entry, &function)) in entries.zip(&outline.entry_functions).enumerate() {
        let stage = entry.stage;
        let modes = globals.execution_modes_of(function);
        let mut description = Description::new(entry, walk.follow_calls(function), &globals);
        for &variable in &walk.variables {
            description.add_variable(&variables[variable as usize]);
        }
        description.add_execution_modes(modes);
        description.add_module(&found, is_only_entry_point);
        if let Some(&declaration) = globals.entry_points.get(position) {
            let mut interface = interface::Reader::new(stage, &globals, &bodies.used_members);
            for id in interface::listed_by(declaration) {
                let is_used = globals
                    .variables
                    .position(id)
                    .is_some_and(|it| walk.uses(it));
                walk.steps += interface.add_variable(id, is_used);
                check_steps(walk.steps, most_steps)?;
            }
            interface.finish(&mut description.found);
        }
        description.finish();

        walk.steps += modes.len() + STEPS_PER_DESCRIPTOR * entry.descriptors.len();
        check_steps(walk.steps, most_steps)?;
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

fn check_steps(steps: usize, most: usize) -> Result<(), Error> {
    if steps > most {
        let message = "too many SPIR-V entry points share the same functions and variables";
        return Err(error_at(0, ErrorKind::Limit, message));
    }
    Ok(())
}

/// Finds all that a function and its callees use. Its tables serve one entry point after another.
struct CallWalk<'a> {
    bodies: &'a Bodies,
    /// The number of the entry point at hand, from 1.
    current: u32,
    /// For each function, and then for each variable, the last entry point that reached it.
    function_marks: Vec<u32>,
    variable_marks: Vec<u32>,
    /// The positions of the variables that the entry point at hand uses.
    variables: Vec<u32>,
    /// How much work all of the walks have been.
    steps: usize,
}

impl<'a> CallWalk<'a> {
    fn new(bodies: &'a Bodies, variable_count: usize) -> Self {
        Self {
            bodies,
            current: 0,
            function_marks: vec![0; bodies.functions.values().len()],
            variable_marks: vec![0; variable_count],
            variables: Vec::with_capacity(variable_count),
            steps: 0,
        }
    }

    fn follow_calls(&mut self, start: u32) -> Uses {
        let bodies = self.bodies;
        self.current += 1;
        self.variables.clear();
        let mut uses = Uses::default();
        let mut pending = vec![start];

        while let Some(function) = pending.pop() {
            let Some(position) = bodies.functions.position(function) else {
                continue;
            };
            if !mark(&mut self.function_marks[position], self.current) {
                continue;
            }

            let body = &bodies.functions.values()[position];
            pending.extend(&bodies.callees[body.callees.clone()]);
            for &variable in &bodies.variables[body.variables.clone()] {
                if mark(&mut self.variable_marks[variable as usize], self.current) {
                    self.variables.push(variable);
                }
            }
            uses.add_all(&body.uses);
            self.steps += 1 + body.callees.len() + body.variables.len() + body.uses.len();
        }
        uses
    }

    /// Whether the entry point at hand uses the variable at this position.
    fn uses(&self, variable: usize) -> bool {
        self.variable_marks[variable] == self.current
    }
}

/// Says whether the mark is new.
fn mark(last: &mut u32, current: u32) -> bool {
    std::mem::replace(last, current) != current
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, Code, RESULT};
    use gpuport_core::{EntryPoint, Extent};
    use rspirv::spirv::ExecutionModel::GLCompute;
    use rspirv::spirv::{Op, StorageClass};

    fn entry_points(module: &Assembler) -> Result<Vec<EntryPoint>, Error> {
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let mut outline = Outline::read(words)?;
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
