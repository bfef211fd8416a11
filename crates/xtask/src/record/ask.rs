//! Has the driver load modules, in child processes that run `xtask load`.

use super::case::{Answer, Case};
use anyhow::{Result, ensure};
use gpuport::PtxJit;
use rayon::prelude::*;
use std::io::{Seek, Write};
use std::process::{Command, Output};

/// Large enough to pay for starting the driver.
const MIN_BATCH: usize = 50;
/// Small enough that slow compilations are spread over the cores.
const MAX_BATCH: usize = 300;

/// The driver's answer to each case, in order.
pub(super) fn ask_driver(cases: &[Case], jit: PtxJit) -> Result<Vec<Answer>> {
    let share = cases.len().div_ceil(rayon::current_num_threads());
    let batches = cases
        .par_chunks(share.clamp(MIN_BATCH, MAX_BATCH))
        .with_max_len(1)
        .map(|batch| ask_in_turn(batch, jit))
        .collect::<Result<Vec<_>>>()?;
    Ok(batches.concat())
}

/// If a load kills the process, that is its answer, and a new process takes the rest.
fn ask_in_turn(cases: &[Case], jit: PtxJit) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    while answers.len() < cases.len() {
        let output = run_loader(&cases[answers.len()..], jit)?;
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            answers.push(Answer::Returned(line.to_owned()));
        }

        if answers.len() < cases.len() {
            let was_killed = output.status.code().is_none();
            ensure!(was_killed, "{}", String::from_utf8_lossy(&output.stderr));
            answers.push(Answer::Crashed(output.status.to_string()));
        }
    }
    Ok(answers)
}

fn run_loader(cases: &[Case], jit: PtxJit) -> Result<Output> {
    // With a pipe, both processes could end up waiting for the other to read.
    let mut requests = tempfile::tempfile()?;
    for case in cases {
        writeln!(requests, "{}", case.request)?;
    }
    requests.rewind()?;

    let forces = matches!(jit, PtxJit::Force | PtxJit::ForceAndDisable);
    let disables = matches!(jit, PtxJit::Disable | PtxJit::ForceAndDisable);
    let output = Command::new(std::env::current_exe()?)
        .arg("load")
        .stdin(requests)
        // A cached or a lazy load would skip the very work that can fail.
        .env("CUDA_CACHE_DISABLE", "1")
        .env("CUDA_MODULE_LOADING", "EAGER")
        .env("CUDA_FORCE_PTX_JIT", if forces { "1" } else { "0" })
        .env("CUDA_DISABLE_PTX_JIT", if disables { "1" } else { "0" })
        .output()?;
    Ok(output)
}
