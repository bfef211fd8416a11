//! Fails the build if the crate's kernels do not keep their promise.

use gpuport::gate::Gate;

const KERNELS: &str = "../../corpus/hosts/kernels.fatbin";

fn main() -> Result<(), gpuport::Error> {
    println!("cargo::rerun-if-changed={KERNELS}");
    let mut gate = Gate::default();
    gate.arch = "8.0;12.0".parse()?;
    gate.min_drivers.push("580".parse()?);
    for finding in gate.run(&gpuport::read(KERNELS)?) {
        println!("cargo::error={KERNELS}: {}", finding.message);
    }
    Ok(())
}
