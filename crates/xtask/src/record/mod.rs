//! Compares gpuport's verdicts with this machine's NVIDIA driver, and writes down its answers.

mod ask;
mod case;
mod corpus;
mod libraries;

use crate::shell;
use anyhow::{Context, Result, ensure};
use gpuport::{Driver, Environment, Gpu};
use std::path::PathBuf;
use std::process::Command;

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
    let gpu: Gpu = query_first_gpu("compute_cap")?.parse()?;
    let driver: Driver = query_first_gpu("driver_version")?.parse()?;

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

fn query_first_gpu(property: &str) -> Result<String> {
    let mut command = Command::new("nvidia-smi");
    command.arg(format!("--query-gpu={property}"));
    command.args(["--format=csv,noheader", "--id=0"]);

    let reply = shell::run(&mut command).context("this needs an NVIDIA GPU")?;
    Ok(reply.trim().to_owned())
}
