//! Loads the corpus under each JIT setting, and writes the answers as rows of `recorded.tsv`.

use super::ask::ask_driver;
use super::case::{cases, deep_reader, report};
use anyhow::Result;
use gpuport::{Driver, Environment, Gpu, PtxJit};
use std::fmt::Write;
use std::path::Path;

/// The table names its files from this folder.
const FOLDER: &str = "corpus/driver/";
const JIT_SETTINGS: [PtxJit; 4] = [
    PtxJit::Default,
    PtxJit::Force,
    PtxJit::Disable,
    PtxJit::ForceAndDisable,
];

/// Returns the number of differences from gpuport's verdicts.
pub(super) fn record(gpu: Gpu, driver: Driver, output: &Path) -> Result<usize> {
    let mut table = String::from("file\tgpu\tdriver\tptx_jit\tresult\n");
    let mut differences = 0;
    for jit in JIT_SETTINGS {
        let environment = Environment::from(gpu).with_driver(driver).with_ptx_jit(jit);
        let reader = deep_reader(&environment);
        let mut statement = reader.read_path(format!("{FOLDER}files"))?;
        statement.append(reader.read_path(format!("{FOLDER}more"))?);

        let cases = cases(&statement, &environment);
        let answers = ask_driver(&cases, jit)?;
        differences += report(&environment.to_string(), &cases, &answers);

        for (case, answer) in cases.iter().zip(answers) {
            let file = case.request.path.trim_start_matches(FOLDER);
            writeln!(table, "{file}\t{gpu}\t{driver}\t{jit}\t{answer}")?;
        }
    }
    std::fs::write(output, table)?;
    Ok(differences)
}
