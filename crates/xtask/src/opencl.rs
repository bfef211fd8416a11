//! Compares our verdicts with pocl, which builds SPIR-V for the CPU. It is lenient, so it can only
//! refute a `loads`.

use crate::shell::{self, entries, fetched, root};
use crate::spirv::answers::Answers;
use crate::spirv::samples::{self, Sample};
use anyhow::{Context, Result, ensure};
use gpuport::{Environment, Outcome};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PROGRAM_SOURCE: &str = "crates/xtask/data/build_program.c";
const KERNELS: &str = include_str!("../data/opencl-kernels.cl");
/// The exit status with which the program says that it found no device.
const NO_DEVICE: i32 = 2;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Folders of .spv files, or unpacked libraries, of which pocl is given the modules that load
    /// [default: the corpus, dpnp, and all of our own kernels]
    paths: Vec<PathBuf>,
    /// Take one in this many of the modules inside a library; pocl needs a second for each
    #[arg(long, default_value_t = 100)]
    step: usize,
    /// Also list the modules that pocl builds and that do not load
    #[arg(long)]
    verbose: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let pocl = Pocl::new()?;
    let mut paths = arguments.paths;
    let mut samples = Vec::new();
    if paths.is_empty() {
        paths.push(root().join("corpus/spirv"));
        paths.push(fetched("unpacked/dpnp")?);
        samples = compile_kernels(pocl.scratch.path())?;
    }
    let environment = pocl.environment()?;
    for path in &paths {
        let mut found = samples::under(path, arguments.step)?;
        found.retain(|sample| sample.judge(&environment).outcome == Outcome::Loads);
        samples.extend(found);
    }

    let mut built = BTreeMap::<&str, usize>::new();
    let mut refused = BTreeMap::<&str, usize>::new();
    for sample in &samples {
        let ours = sample.judge(&environment);
        let refusal = pocl.refusal(sample)?;
        let counts = if refusal.is_some() {
            &mut refused
        } else {
            &mut built
        };
        *counts.entry(ours.outcome.as_str()).or_default() += 1;

        let name = &sample.name;
        match (refusal, ours.outcome) {
            (Some(refusal), Outcome::Loads) => {
                println!("{name}: it loads, but pocl says {refusal}")
            }
            (None, outcome) if arguments.verbose && outcome != Outcome::Loads => {
                println!("{name}: (built, {outcome}) {}", ours.first_reason());
            }
            _ => {}
        }
    }

    println!("{} modules compared", samples.len());
    println!("Of those that pocl builds, we say {built:?}");
    println!("Of those that pocl refuses, we say {refused:?}");
    ensure!(
        !refused.contains_key(Outcome::Loads.as_str()),
        "the verdicts differ"
    );
    Ok(())
}

/// Each kernel of `opencl-kernels.cl`, in two versions of SPIR-V. clang cannot compile a few.
fn compile_kernels(scratch: &Path) -> Result<Vec<Sample>> {
    let clang = fetched("tools/clang")?.join("bin/clang-22");
    let source = scratch.join("kernel.cl");
    let module = scratch.join("kernel.spv");

    let mut samples = Vec::new();
    for section in KERNELS.split("\n// == ").skip(1) {
        let (name, code) = section.split_once('\n').context("a kernel is empty")?;
        fs::write(&source, code)?;
        for target in ["spirv64v1.2", "spirv64v1.4"] {
            let mut command = Command::new(&clang);
            command.args(["-c", "-O1", "-cl-std=CL2.0", "-fintegrated-objemitter"]);
            command.args(["-fno-crash-diagnostics", "-target", target]);
            match shell::run(command.arg(&source).arg("-o").arg(&module)) {
                Ok(_) => samples.push(Sample::new(
                    format!("{name} for {target}"),
                    fs::read(&module)?,
                )),
                Err(_) => println!("{name}: clang cannot compile it for {target}"),
            }
        }
    }
    Ok(samples)
}

struct Pocl {
    /// The conda environment that has the driver and the headers.
    tools: PathBuf,
    program: PathBuf,
    answers: Answers,
    scratch: tempfile::TempDir,
}

impl Pocl {
    fn new() -> Result<Self> {
        let tools = fetched("tools/pocl")?;
        let scratch = tempfile::tempdir()?;
        let source = root().join(PROGRAM_SOURCE);
        let program = scratch.path().join("build_program");

        let mut compiler = Command::new("cc");
        compiler.arg(&source).arg("-I").arg(tools.join("include"));
        compiler.arg(tools.join("lib/libOpenCL.so.1"));
        shell::run(compiler.arg("-o").arg(&program))?;

        let packages = entries(&tools.join("conda-meta"))?;
        let packages = Vec::from_iter(packages.iter().filter_map(|path| path.file_name()));
        let answers = Answers::open("opencl-answers", (packages, fs::read(source)?))?;
        Ok(Self {
            tools,
            program,
            answers,
            scratch,
        })
    }

    fn environment(&self) -> Result<Environment> {
        let mut clinfo = self.command(&self.tools.join("bin/clinfo"));
        let description = shell::run(clinfo.arg("--json"))?;
        Ok(gpuport::read_devices(description.as_bytes())?
            .remove(0)
            .into())
    }

    /// Why pocl does not build the module; `None` if it does.
    fn refusal(&self, sample: &Sample) -> Result<Option<String>> {
        let answer = match self.answers.get(&sample.bytes) {
            Some(answer) => answer,
            None => self.build(&sample.bytes)?,
        };
        Ok((!answer.is_empty()).then_some(answer))
    }

    fn build(&self, module: &[u8]) -> Result<String> {
        let path = self.scratch.path().join("module.spv");
        fs::write(&path, module)?;
        let output = self.command(&self.program).arg(path).output()?;
        ensure!(
            output.status.code() != Some(NO_DEVICE),
            "pocl has no device"
        );

        let answer = if output.status.success() {
            String::from_utf8_lossy(&output.stdout)
                .trim()
                .replace('\n', " ")
        } else {
            format!("nothing, and ends with {}", output.status)
        };
        self.answers.set(module, &answer)?;
        Ok(answer)
    }

    /// A command that sees only pocl.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("OCL_ICD_VENDORS", self.tools.join("lib/libpocl.so.2"));
        command.env("LD_LIBRARY_PATH", self.tools.join("lib"));
        command.env("POCL_CACHE_DIR", self.scratch.path().join("cache"));
        command
    }
}
