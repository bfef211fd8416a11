//! Choosing among several builds of the same code.

use crate::arguments::{array, required};
use crate::environment::Environment;
use crate::error::{Error, guard};
use crate::statement::Statement;

/// The index of the best of `count` candidates to load. If none is ready it fails, and returns -1.
///
/// Machine code comes before code that the driver must compile. After that the newest and most
/// specific target wins: sm_90a over sm_90 over sm_80, and gfx1100 over gfx11-generic. Of equals
/// the first wins. A candidate that is NULL is passed over, and none is changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuport_pick_best(
    // With `const` statements, C would want a cast for an array of the handles that it was given.
    candidates: *const *mut Statement,
    count: usize,
    environment: Option<&Environment>,
    error: Option<&mut Option<Box<Error>>>,
) -> isize {
    let best = guard(error, || {
        let candidates = candidates.cast::<Option<&Statement>>();
        // SAFETY: the header asks for `count` pointers, each a statement or NULL. That is the
        // layout of `Option<&Statement>`.
        let candidates = unsafe { array(candidates, count, "candidates") }?;
        pick(candidates, required(environment, "environment")?.gpu())
    });
    best.map_or(-1, usize::cast_signed)
}

fn pick(candidates: &[Option<&Statement>], gpu: &gpuport::Environment) -> Result<usize, Error> {
    // An empty statement is never ready, and keeps the others in their places.
    let empty = gpuport::Statement::default();
    let statements = candidates.iter().map(|candidate| match candidate {
        Some(candidate) => candidate.inputs.statement(),
        None => &empty,
    });
    gpu.pick_best(statements)
        .ok_or_else(|| Error::new(&format!("no candidate is ready to load on {gpu}")))
}
