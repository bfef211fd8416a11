//! Compares what gpuport says of launching each kernel with what the driver says.

use super::images::{Images, read_with_kernels};
use crate::cuda_driver::{CudaDriver, LaunchFacts};
use crate::first_gpu::FirstGpu;
use anyhow::{Context, Result, ensure};
use gpuport::filter::Filter;
use gpuport::{CudaTarget, Gpu, ImageKind, Kernel, LaunchBounds, Role, Suffix, Target};
use std::fs;
use std::path::{Path, PathBuf};

/// Larger PTX would take too long to compile.
const LARGEST_PTX: u64 = 200_000;
const DIFFERENCES_SHOWN: usize = 10;

#[derive(Default)]
struct Tally {
    in_cubins: usize,
    in_ptx: usize,
    differences: usize,
}

pub(crate) fn run(paths: &[PathBuf]) -> Result<()> {
    let machine = FirstGpu::find()?;
    let driver = CudaDriver::open()?;
    let sm = machine.gpu.sm().context("the GPU is not NVIDIA's")?;
    let suffixes = [Suffix::Plain, Suffix::Family, Suffix::Architecture];
    let targets = suffixes.map(|suffix| Target::Cuda(CudaTarget::new(sm, suffix)));

    let mut differences = 0;
    for path in paths {
        let images = Images::of(path, Filter::default().with_targets(&targets))?;
        let mut tally = Tally::default();
        for file in &images.files {
            compare_image(file, machine, &driver, &mut tally)
                .with_context(|| file.display().to_string())?;
        }
        println!(
            "{}: {} kernels in cubins, {} in PTX, {} differences",
            path.display(),
            tally.in_cubins,
            tally.in_ptx,
            tally.differences
        );
        differences += tally.differences;
    }
    ensure!(
        differences == 0,
        "{differences} differences from the driver"
    );
    Ok(())
}

fn compare_image(
    file: &Path,
    machine: FirstGpu,
    driver: &CudaDriver,
    tally: &mut Tally,
) -> Result<()> {
    let bytes = fs::read(file)?;
    let statement = read_with_kernels(&bytes);
    let Some(image) = statement.images().next() else {
        return Ok(());
    };
    let is_ptx = image.kind() == ImageKind::Ptx;
    let is_loadable = statement
        .modules()
        .all(|module| module.role() == Role::Loadable);
    if !is_loadable
        || !statement.check(&machine.environment()).loads()
        || (is_ptx && image.size() > LARGEST_PTX)
    {
        return Ok(());
    }

    let kernels = image.kernels().unwrap_or_default();
    let names: Vec<&str> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    for (kernel, theirs) in kernels.iter().zip(driver.launch_facts(bytes, &names)?) {
        let mut ours = our_facts(kernel, machine.gpu);
        if is_ptx {
            tally.in_ptx += 1;
            // Only the compiler knows the registers of a kernel that has no bounds.
            if !matches!(kernel.launch_bounds, Some(LaunchBounds::AtMost(_))) {
                ours.max_threads = theirs.max_threads;
            }
        } else {
            tally.in_cubins += 1;
        }

        if ours != theirs {
            tally.differences += 1;
            if tally.differences <= DIFFERENCES_SHOWN {
                println!("{}: {:.80}", file.display(), kernel.name);
                println!("  gpuport {ours:?}\n  driver  {theirs:?}");
            }
        }
    }
    Ok(())
}

/// A figure that gpuport does not know becomes one that the driver never gives.
fn our_facts(kernel: &Kernel, gpu: Gpu) -> LaunchFacts {
    // The driver's figure takes no account of a required shape, though no other shape launches.
    let mut kernel = kernel.clone();
    kernel
        .launch_bounds
        .take_if(|bounds| matches!(bounds, LaunchBounds::Exactly(_)));

    let unknown = || vec![gpuport::Parameter::new(u32::MAX, 0)];
    LaunchFacts {
        parameters: kernel.parameters.clone().unwrap_or_else(unknown),
        max_threads: kernel.max_threads(gpu).unwrap_or(u32::MAX),
        static_shared: kernel.static_shared.unwrap_or(u64::MAX),
        cluster: kernel.cluster.map(Into::into).unwrap_or_default(),
    }
}
