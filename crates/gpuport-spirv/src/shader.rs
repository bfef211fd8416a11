//! Follows the calls from each entry point of a shader, to find all that it uses.

use crate::body::{self, Body, Uses};
use crate::entry_point;
use crate::globals::Globals;
use crate::outline::Outline;
use crate::words::{Words, error_at};
use foldhash::{HashMap, HashSet};
use gpuport_core::{Error, ErrorKind};

/// Entry points share functions, so without a bound following calls could take quadratic time.
const MAX_STEPS_PER_WORD: usize = 64;

/// Fills in the entry points of an outline.
pub(crate) fn describe_entry_points(
    module: Words<'_>,
    outline: &mut Outline<'_>,
) -> Result<(), Error> {
    let globals = Globals::read(module, &outline.definitions);
    let bodies = body::read_all(module, &globals, outline.requirement.memory_model);

    let mut steps_left = module.len().saturating_mul(MAX_STEPS_PER_WORD);
    let entries = outline.requirement.entry_points.iter_mut();
    for (entry, &function) in entries.zip(&outline.entry_functions) {
        let reached = follow_calls(function, &bodies);
        let steps = reached.steps + globals.execution_modes(function).len();
        if steps > steps_left {
            let message = "too many SPIR-V entry points share the same functions";
            return Err(error_at(0, ErrorKind::Limit, message));
        }
        steps_left -= steps;

        entry_point::describe(entry, function, reached.uses, &globals);
    }
    Ok(())
}

/// All that a function and its callees use.
struct Reached {
    uses: Uses,
    /// How much work it was to find out.
    steps: usize,
}

fn follow_calls(start: u32, bodies: &HashMap<u32, Body>) -> Reached {
    let mut uses = Uses::default();
    let mut steps = 0;
    let mut pending = vec![start];
    let mut seen = HashSet::default();

    while let Some(function) = pending.pop() {
        if let Some(body) = bodies.get(&function)
            && seen.insert(function)
        {
            pending.extend(&body.callees);
            uses.add_all(&body.uses);
            steps += 1 + body.callees.len() + body.uses.variables.len();
        }
    }

    uses.drop_repeated_variables();
    Reached { uses, steps }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, RESULT};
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
        let recursive = Body {
            callees: vec![1],
            uses: Uses::default(),
        };
        let bodies = HashMap::from_iter([(1, recursive)]);

        assert_eq!(follow_calls(1, &bodies).steps, 2);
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
