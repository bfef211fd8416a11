//! Compares `gpuport-ptx` with ptxas, on single instructions and on real modules.

mod modules;
mod verdicts;

use super::ptxas::Ptxas;
use crate::shell::root;
use anyhow::{Result, ensure};
use std::fs;

/// With `record`, a sample of ptxas's answers is kept in the corpus.
pub(crate) fn run(seed: u64, record: bool) -> Result<()> {
    let ptxas = Ptxas::find()?;
    let mut random = fastrand::Rng::with_seed(seed);

    let verdicts = verdicts::compare(&ptxas, &mut random)?;
    if record {
        fs::write(root().join("corpus/ptx/ptxas-answers.tsv"), verdicts.sample)?;
    }

    let wrong = verdicts.wrong + modules::compare(&ptxas, &mut random)?;
    ensure!(wrong == 0, "{wrong} differences from ptxas");
    Ok(())
}
