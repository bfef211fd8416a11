//! Compares gpuport's verdicts with this machine's NVIDIA driver, and writes down its answers.

mod ask;
mod case;
mod corpus;
mod libraries;

use crate::first_gpu::FirstGpu;
use anyhow::{Result, ensure};
use gpuport::Environment;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to write the answers for the corpus
    #[arg(long, default_value = "recorded.tsv")]
    output: PathBuf,
    /// Instead of the corpus, load every fat binary of the libraries in these folders
    #[arg(long, num_args = 1..)]
    libraries: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let FirstGpu { gpu, driver } = FirstGpu::find()?;

    let differences = if arguments.libraries.is_empty() {
        corpus::record(gpu, driver, &arguments.output)?
    } else {
        let machine = Environment::from(gpu).with_driver(driver);
        libraries::load(&arguments.libraries, &machine)?
    };
    ensure!(
        differences == 0,
        "{differences} differences from the driver"
    );
    Ok(())
}
