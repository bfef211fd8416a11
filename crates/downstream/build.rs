//! Fails the build if the crate's kernels do not load on the GPUs that it supports.

use gpuport::gate::Gate;

const KERNELS: &str = "../../corpus/hosts/kernels.fatbin";

fn main() -> Result<(), gpuport::Error> {
    println!("cargo::rerun-if-changed={KERNELS}");

    let mut gate = Gate::default();
    gate.arch = "8.0;12.0".parse()?;
    gate.min_drivers.push("580".parse()?);

    let statement = gpuport::read(KERNELS)?;
    for finding in gate.run(&statement) {
        println!("cargo::error={KERNELS}: {}", finding.message);
    }
    Ok(())
}
