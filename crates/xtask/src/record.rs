//! Holds our verdicts against this machine's NVIDIA driver, and writes down its answers.

use crate::shell::run as execute;
use anyhow::{Context, Result, ensure};
use gpuport::{
    Container, Driver, Environment, Gpu, Module, ModuleVerdict, Outcome, PtxJit, Reader, Role,
    Statement,
};
use indexmap::IndexSet;
use object::read::archive::ArchiveFile;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::{fs, ops::Range, process::Command};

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
        outcome => verdict
            .driver_error()
            .map_or(outcome.as_str(), |error| error.as_str())
            .into(),
    }
}

fn cases(statement: &Statement, environment: &Environment) -> Vec<Case> {
    let verdict = statement.check(environment);
    let files = verdict
        .files()
        .iter()
        .filter(|file| !file.file().path().contains("!/"));
    let modules = files.flat_map(|file| file.modules().map(move |each| (file.file().path(), each)));
    let case = |(path, each): (&str, gpuport::JudgedModule<'_>)| Case {
        path: path.into(),
        offset: each.module.offset(),
        size: each.module.size(),
        ours: in_drivers_words(each.verdict),
    };
    modules
        .filter(|(_, each)| each.module.is_complete())
        .map(case)
        .collect()
}

fn ask(cases: &[Case], jit: PtxJit) -> Result<Vec<String>> {
    // Small enough that slow compilations spread over the cores, large enough to pay for starting the driver.
    let batch_size = cases
        .len()
        .div_ceil(rayon::current_num_threads())
        .clamp(50, 300);
    let batches = cases
        .par_chunks(batch_size)
        .with_max_len(1)
        .map(|batch| ask_in_turn(batch, jit));
    Ok(batches.collect::<Result<Vec<_>>>()?.concat())
}

/// A load that kills the process is answered with that, and a new process takes the rest.
fn ask_in_turn(cases: &[Case], jit: PtxJit) -> Result<Vec<String>> {
    let is_on = |modes: [PtxJit; 2]| if modes.contains(&jit) { "1" } else { "0" };
    let mut answers = Vec::new();
    while answers.len() < cases.len() {
        let mut requests = tempfile::tempfile()?;
        let mut rest = cases[answers.len()..].iter();
        rest.try_for_each(|case| {
            writeln!(requests, "{} {} {}", case.offset, case.size, case.path)
        })?;
        requests.rewind()?;
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("load")
            .stdin(requests)
            .env("CUDA_CACHE_DISABLE", "1")
            .env("CUDA_MODULE_LOADING", "EAGER");
        command.env(
            "CUDA_FORCE_PTX_JIT",
            is_on([PtxJit::Force, PtxJit::ForceAndDisable]),
        );
        command.env(
            "CUDA_DISABLE_PTX_JIT",
            is_on([PtxJit::Disable, PtxJit::ForceAndDisable]),
        );
        let output = command.output()?;
        answers.extend(
            String::from_utf8_lossy(&output.stdout)
                .lines()
                .map(String::from),
        );
        if answers.len() < cases.len() {
            ensure!(
                output.status.code().is_none(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            answers.push(output.status.to_string());
        }
    }
    Ok(answers)
}

/// Prints each difference, and the counts. These are counted, and are no difference: an `unknown` of ours, and a
/// load that we say fails and that kills the process.
fn compare(title: &str, cases: &[Case], answers: &[String]) -> usize {
    let (mut counts, mut differences) = (BTreeMap::<_, usize>::new(), 0);
    for (case, answer) in cases.iter().zip(answers) {
        *counts.entry((&case.ours, answer)).or_default() += 1;
        let fails_either_way = case.ours.starts_with("CUDA_ERROR") && !answer.starts_with("CUDA_");
        if case.ours != *answer && case.ours != "unknown" && !fails_either_way {
            differences += 1;
            println!(
                "{} at {}: we say {}, the driver {answer}",
                case.path, case.offset, case.ours
            );
        }
    }
    println!("{title}: {} loads, {differences} differences", cases.len());
    counts.iter().for_each(|((ours, theirs), count)| {
        println!("  {count:>6}  ours {ours}, the driver's {theirs}")
    });
    differences
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let query = [
        "--query-gpu=compute_cap,driver_version",
        "--format=csv,noheader",
        "--id=0",
    ];
    let reply = execute(Command::new("nvidia-smi").args(query))?;
    let (gpu, driver) = reply
        .trim()
        .split_once(", ")
        .context("cannot read nvidia-smi's reply")?;
    let (gpu, driver): (Gpu, Driver) = (gpu.parse()?, driver.parse()?);
    let differences = match &arguments.libraries[..] {
        [] => record_corpus(gpu, driver, &arguments.output)?,
        folders => load_libraries(folders, &Environment::from(gpu).with_driver(driver))?,
    };
    ensure!(
        differences == 0,
        "{differences} differences from the driver"
    );
    Ok(())
}

fn deep_reader(environment: &Environment) -> Reader {
    Reader::new().with_deep(std::slice::from_ref(environment))
}

fn record_corpus(gpu: Gpu, driver: Driver, output: &Path) -> Result<usize> {
    let (mut recorded, mut differences) = (String::from("file\tgpu\tdriver\tptx_jit\tresult\n"), 0);
    for jit in [
        PtxJit::Default,
        PtxJit::Force,
        PtxJit::Disable,
        PtxJit::ForceAndDisable,
    ] {
        let environment = Environment::from(gpu).with_driver(driver).with_ptx_jit(jit);
        let mut statement = deep_reader(&environment).read_path("corpus/driver/files")?;
        statement.append(deep_reader(&environment).read_path("corpus/driver/more")?);
        let cases = cases(&statement, &environment);
        let answers = ask(&cases, jit)?;
        differences += compare(&environment.to_string(), &cases, &answers);
        for (case, answer) in cases.iter().zip(answers) {
            let file = case.path.trim_start_matches("corpus/driver/");
            recorded += &format!("{file}\t{gpu}\t{driver}\t{jit}\t{answer}\n");
        }
    }
    fs::write(output, recorded)?;
    Ok(differences)
}

/// Loads each distinct fat binary once. Out of its file it stands alone, so it is judged alone too.
fn load_libraries(folders: &[PathBuf], machine: &Environment) -> Result<usize> {
    let reader = Reader::new().with_jobs(0).with_mapping(true);
    let mut paths = IndexSet::new();
    for folder in folders {
        let statement = reader
            .read_path(folder)
            .with_context(|| folder.display().to_string())?;
        let files = statement
            .files()
            .iter()
            .filter(|file| file.modules().iter().any(is_fat_binary));
        paths.extend(
            files
                .filter_map(|file| file.path().split("!/").next())
                .map(String::from),
        );
    }
    let (mut seen, mut all, mut found) = (HashSet::new(), Vec::new(), 0);
    for path in &paths {
        let bytes = fs::read(path)?;
        let places = fat_binaries(&bytes).with_context(|| format!("cannot take {path} apart"))?;
        found += places.len();
        let hashes: Vec<_> = places
            .par_iter()
            .map(|place| seen.hasher().hash_one(&bytes[place.clone()]))
            .collect();
        let fresh: Vec<_> = places
            .into_iter()
            .zip(hashes)
            .filter(|&(_, hash)| seen.insert(hash))
            .collect();
        all.par_extend(fresh.into_par_iter().flat_map(|(place, _)| {
            let statement = deep_reader(machine).read_bytes(path, &bytes[place.clone()]);
            cases(&statement, machine).pop().map(|case| Case {
                offset: place.start as u64,
                ..case
            })
        }));
    }
    println!(
        "{} files hold {found} fat binaries, {} of them distinct",
        paths.len(),
        seen.len()
    );
    Ok(compare("libraries", &all, &ask(&all, PtxJit::Default)?))
}

fn is_fat_binary(module: &Module) -> bool {
    module.container() == Container::FatBinary && module.role() != Role::Empty
}

/// Where they lie in a library, shared or static.
fn fat_binaries(bytes: &[u8]) -> Result<Vec<Range<usize>>> {
    let members = match ArchiveFile::parse(bytes) {
        Ok(archive) => archive
            .members()
            .map(|member| Ok(member?.file_range()))
            .collect::<Result<_>>()?,
        Err(_) => vec![(0, bytes.len() as u64)],
    };
    let mut places = Vec::new();
    for (start, length) in members {
        let statement = Reader::new().read_bytes("", &bytes[start as usize..][..length as usize]);
        ensure!(
            statement.files().iter().all(|file| file.path().is_empty()),
            "it is a package; unpack it first"
        );
        let place = |module: &Module| {
            (start + module.offset()) as usize..(start + module.offset() + module.size()) as usize
        };
        places.extend(
            statement
                .modules()
                .filter(|module| is_fat_binary(module))
                .map(place),
        );
    }
    Ok(places)
}
