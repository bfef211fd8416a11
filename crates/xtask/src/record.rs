//! Holds our verdicts against this machine's NVIDIA driver, and writes down its answers.

use crate::shell::run as execute;
use anyhow::{Context, Result, ensure};
use gpuport::{Container, Environment, ModuleVerdict, Outcome, PtxJit, Reader, Role, Statement};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::{fs, path::PathBuf, process::Command};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to write the answers for the corpus
    #[arg(long, default_value = "recorded.tsv")]
    output: PathBuf,
    /// Instead of the corpus, load every fat binary of the libraries in these folders
    #[arg(long, num_args = 1..)]
    libraries: Vec<PathBuf>,
}

/// One module, with what we say of it.
struct Case {
    path: String,
    offset: u64,
    size: u64,
    ours: String,
}

fn in_drivers_words(verdict: &ModuleVerdict) -> String {
    match verdict.outcome() {
        Outcome::Loads => "CUDA_SUCCESS".into(),
        outcome => verdict.driver_error().map_or(outcome.as_str(), |error| error.as_str()).into(),
    }
}

fn cases(statement: &Statement, environment: &Environment, takes: impl Fn(&gpuport::Module) -> bool) -> Vec<Case> {
    let verdict = statement.check(environment);
    let files = verdict.files().iter().filter(|file| !file.file().path().contains("!/"));
    let modules = files.flat_map(|file| file.modules().map(move |each| (file.file().path(), each)));
    let case = |(path, each): (&str, gpuport::JudgedModule<'_>)| Case {
        path: path.into(),
        offset: each.module.offset(),
        size: each.module.size(),
        ours: in_drivers_words(each.verdict),
    };
    modules.filter(|(_, each)| each.module.is_complete() && takes(each.module)).map(case).collect()
}

fn ask(cases: &[Case], jit: PtxJit) -> Result<Vec<String>> {
    let is_on = |modes: [PtxJit; 2]| if modes.contains(&jit) { "1" } else { "0" };
    let batches = cases.par_chunks(300).with_max_len(1).map(|batch| {
        let mut requests = tempfile::tempfile()?;
        batch.iter().try_for_each(|case| writeln!(requests, "{} {} {}", case.offset, case.size, case.path))?;
        requests.rewind()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("load").stdin(requests).env("CUDA_CACHE_DISABLE", "1").env("CUDA_MODULE_LOADING", "EAGER");
        command.env("CUDA_FORCE_PTX_JIT", is_on([PtxJit::Force, PtxJit::ForceAndDisable]));
        command.env("CUDA_DISABLE_PTX_JIT", is_on([PtxJit::Disable, PtxJit::ForceAndDisable]));
        Ok(execute(&mut command)?.lines().map(String::from).collect())
    });
    Ok(batches.collect::<Result<Vec<Vec<_>>>>()?.concat())
}

/// Prints each difference, and the counts. An `unknown` of ours is counted, and is no difference.
fn compare(title: &str, cases: &[Case], answers: &[String]) -> usize {
    let (mut counts, mut differences) = (BTreeMap::<_, usize>::new(), 0);
    for (case, answer) in cases.iter().zip(answers) {
        *counts.entry((&case.ours, answer)).or_default() += 1;
        if case.ours != *answer && case.ours != "unknown" {
            differences += 1;
            println!("{} at {}: we say {}, the driver {answer}", case.path, case.offset, case.ours);
        }
    }
    println!("{title}: {} loads, {differences} differences", cases.len());
    counts.iter().for_each(|((ours, theirs), count)| println!("  {count:>6}  ours {ours}, the driver's {theirs}"));
    differences
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let query = ["--query-gpu=compute_cap,driver_version", "--format=csv,noheader", "--id=0"];
    let reply = execute(Command::new("nvidia-smi").args(query))?;
    let (gpu, driver) = reply.trim().split_once(", ").context("cannot read nvidia-smi's reply")?;
    let (gpu, driver): (gpuport::Gpu, gpuport::Driver) = (gpu.parse()?, driver.parse()?);
    let machine = Environment::from(gpu).with_driver(driver);
    let reader = Reader::new().with_jobs(rayon::current_num_threads()).with_mapping(true);
    let read = |paths: &[PathBuf], environment: &Environment| {
        let reader = reader.clone().with_deep(std::slice::from_ref(environment));
        paths.iter().try_fold(Statement::default(), |mut all, path| {
            all.append(reader.read_path(path).with_context(|| path.display().to_string())?);
            anyhow::Ok(all)
        })
    };
    let mut differences = 0;
    if arguments.libraries.is_empty() {
        let mut recorded = String::from("file\tgpu\tdriver\tptx_jit\tresult\n");
        for jit in [PtxJit::Default, PtxJit::Force, PtxJit::Disable, PtxJit::ForceAndDisable] {
            let environment = machine.clone().with_ptx_jit(jit);
            let statement = read(&["corpus/driver/files".into(), "corpus/driver/more".into()], &environment)?;
            let cases = cases(&statement, &environment, |_| true);
            let answers = ask(&cases, jit)?;
            differences += compare(&environment.to_string(), &cases, &answers);
            for (case, answer) in cases.iter().zip(answers) {
                recorded +=
                    &format!("{}\t{gpu}\t{driver}\t{jit}\t{answer}\n", case.path.trim_start_matches("corpus/driver/"));
            }
        }
        fs::write(&arguments.output, recorded)?;
    } else {
        let statement = read(&arguments.libraries, &machine)?;
        println!(
            "{} files, {} modules, gaps: {}",
            statement.files().len(),
            statement.modules().count(),
            statement.has_gaps()
        );
        for file in statement.files() {
            // Loaded out of its file, a module stands alone: link inputs then miss their partners' symbols.
            let alone =
                |module: &gpuport::Module| module.container() == Container::FatBinary && module.role() != Role::Empty;
            let bytes = if file.path().contains("!/") { Vec::new() } else { fs::read(file.path())? };
            let modules: Vec<_> = file.modules().iter().filter(|module| alone(module) && !bytes.is_empty()).collect();
            let deep = Reader::new().with_deep(std::slice::from_ref(&machine));
            let judged = modules.par_iter().flat_map(|module| {
                let statement =
                    deep.read_bytes(file.path(), &bytes[module.offset() as usize..][..module.size() as usize]);
                cases(&statement, &machine, |_| true).pop().map(|case| Case { offset: module.offset(), ..case })
            });
            let cases: Vec<_> = judged.collect();
            if !cases.is_empty() {
                differences += compare(file.path(), &cases, &ask(&cases, PtxJit::Default)?);
            }
        }
    }
    ensure!(differences == 0, "{differences} differences from the driver");
    Ok(())
}
