//! Times the driver's compiler, measures its cache, and compares both with gpuport's estimates.

use super::images::{Images, read_with_kernels};
use crate::cuda_driver::CudaDriver;
use crate::first_gpu::FirstGpu;
use crate::shell;
use anyhow::{Context, Result, ensure};
use gpuport::filter::Filter;
use gpuport::{
    Container, Environment, File, Image, ImageKind, InstructionCounts, JitCost, Module, Statement,
};
use rayon::prelude::*;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// Nobody notices a shorter wait, and it is mostly the noise of starting the compiler.
const SHORTEST_SECONDS: f64 = 0.25;
const TOLERATED_FACTOR: f64 = 2.0;
const WANTED_SHARE: f64 = 0.9;
const LARGEST_PTX: u64 = 15_000_000;
const COLUMNS: &str = "library\tptx_bytes\tinstructions\tmatrix\tdivision\tbranch\t\
                       multiplication\tseconds\tcache_bytes";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Libraries, or anything else that holds PTX
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How many modules to take from each path
    #[arg(long, default_value_t = 40)]
    sample: usize,
}

struct Measurement {
    library: String,
    instructions: InstructionCounts,
    seconds: f64,
    cache_bytes: u64,
    from_size: JitCost,
    from_instructions: JitCost,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let machine = FirstGpu::find()?.environment();
    // Half of the processors stay free, since two threads on one core slow each other down.
    let threads = rayon::current_num_threads().div_ceil(2);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;

    let mut libraries = Vec::new();
    for path in &arguments.paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let images = Images::of(path, Filter::default().with_kinds(&[ImageKind::Ptx]))?;
        libraries.push((name, images));
    }
    let sample = libraries.iter().flat_map(|(name, images)| {
        let files = images.files.iter().take(arguments.sample);
        files.map(move |file| (name, file))
    });

    // Rows are printed as they come, since the whole takes minutes.
    println!("{COLUMNS}");
    let measured = sample.par_bridge().map(|(name, file)| {
        let measurement = measure(name, file, &machine)?;
        if let Some(row) = &measurement {
            println!("{row}");
        }
        Ok(measurement)
    });
    let measured: Result<Vec<_>> = pool.install(|| measured.collect());
    let mut measurements: Vec<_> = measured?.into_iter().flatten().collect();

    measurements.retain(|each| each.seconds > SHORTEST_SECONDS);
    let by_size = report("size", &measurements, |each| each.from_size);
    let by_instructions = report("instructions", &measurements, |each| each.from_instructions);
    ensure!(
        by_size.min(by_instructions) >= WANTED_SHARE,
        "too few estimates are within a factor of {TOLERATED_FACTOR}"
    );
    Ok(())
}

/// `None` for a module that this machine does not load, or that is too large to wait for.
fn measure(library: &str, file: &Path, machine: &Environment) -> Result<Option<Measurement>> {
    let statement = read_with_kernels(&fs::read(file)?);
    let verdict = statement.check(machine);
    let image = statement.images().next();
    let Some(image) = image.filter(|image| verdict.loads() && image.size() <= LARGEST_PTX) else {
        return Ok(None);
    };

    let cache = tempfile::tempdir()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("time-jit").arg(file);
    command.env("CUDA_CACHE_PATH", cache.path());
    command.env("CUDA_MODULE_LOADING", "EAGER");
    let reply = shell::run(&mut command)?;
    let (seconds, cache_bytes) = reply
        .trim()
        .split_once(' ')
        .context("a reply has two numbers")?;

    Ok(Some(Measurement {
        library: library.to_owned(),
        instructions: image.instruction_counts().unwrap_or_default(),
        seconds: seconds.parse()?,
        cache_bytes: cache_bytes.parse()?,
        from_size: estimate_unread(image, machine),
        from_instructions: verdict.jit(),
    }))
}

/// The estimate for the same image where only its container's label has been read.
fn estimate_unread(image: &Image, machine: &Environment) -> JitCost {
    let label = Image::new(image.requirement().clone(), image.size());
    let module = Module::new(Container::FatBinary, 0, image.size(), vec![label]);
    let statement = Statement::new(vec![File::new("", vec![module], Vec::new())], []);
    statement.check(machine).jit()
}

/// Prints the seconds that a module takes to load, and the bytes that it adds to the cache.
pub(crate) fn time_one(file: &Path) -> Result<()> {
    let cache = PathBuf::from(std::env::var("CUDA_CACHE_PATH")?);
    let driver = CudaDriver::open()?;
    let text = fs::read(file)?;

    let before = size_of_folder(&cache)?;
    let start = Instant::now();
    let result = driver.load(text)?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(result == "CUDA_SUCCESS", "the driver says {result}");

    println!("{seconds} {}", size_of_folder(&cache)? - before);
    Ok(())
}

fn size_of_folder(folder: &Path) -> Result<u64> {
    let mut size = 0;
    for entry in walkdir::WalkDir::new(folder) {
        let metadata = entry?.metadata()?;
        if metadata.is_file() {
            size += metadata.len();
        }
    }
    Ok(size)
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:.3}\t{}",
            self.library,
            self.from_size.ptx_bytes,
            self.instructions.all,
            self.instructions.matrix,
            self.instructions.division,
            self.instructions.branch,
            self.instructions.multiplication,
            self.seconds,
            self.cache_bytes
        )
    }
}

/// Prints how many estimates are close, and returns the smaller share.
fn report(basis: &str, measurements: &[Measurement], estimate: fn(&Measurement) -> JitCost) -> f64 {
    let is_close = |ours: f64, real: f64| ours.max(real) <= TOLERATED_FACTOR * ours.min(real);
    let mut times = 0;
    let mut caches = 0;
    for each in measurements {
        let cost = estimate(each);
        times += usize::from(is_close(cost.time.as_secs_f64(), each.seconds));
        caches += usize::from(is_close(cost.cache_bytes as f64, each.cache_bytes as f64));
    }

    let count = measurements.len();
    eprintln!("from {basis}: of {count} modules, {times} are close in time and {caches} in cache");
    times.min(caches) as f64 / count.max(1) as f64
}
