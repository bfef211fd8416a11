//! Puts every bundle, on every device, to each release of comgr and to gpuport.

use super::bundles;
use crate::shell::{self, entries, fetched, root};
use anyhow::{Context, Result, ensure};
use gpuport::{AmdTarget, Environment, Gpu, Outcome, Statement};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The releases that conda-forge has.
const RELEASES: [&str; 3] = ["6.0", "6.1", "6.3"];

/// As the runtime spells them, with every mode that the processor has.
const DEVICES: [&str; 18] = [
    "gfx900:xnack-",
    "gfx906:sramecc+:xnack-",
    "gfx906:sramecc-:xnack-",
    "gfx908:sramecc+:xnack-",
    "gfx90a:sramecc+:xnack-",
    "gfx90a:sramecc+:xnack+",
    "gfx90a:sramecc-:xnack-",
    "gfx942:sramecc+:xnack-",
    "gfx942:sramecc+:xnack+",
    "gfx950:sramecc+:xnack-",
    "gfx1030",
    "gfx1032",
    "gfx1100",
    "gfx1101",
    "gfx1103",
    "gfx1151",
    "gfx1152",
    "gfx1201",
];

/// The answer where comgr has code for a GPU that the same release's runtime does not know.
const NOT_COMPARABLE: &str = "-";

#[derive(Default)]
struct Tally {
    loads: usize,
    fails: usize,
    not_comparable: usize,
    differences: usize,
}

/// With `record`, the bundles and the answers replace those in `corpus/comgr/`.
pub(crate) fn run(record: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    bundles::write_all(scratch.path())?;
    let files = entries(scratch.path())?;

    let mut tally = Tally::default();
    let mut table = format!("file\tdevice\t{}\n", RELEASES.join("\t"));
    for file in &files {
        table += &compare(file, &mut tally)?;
    }
    println!(
        "{} bundles, {} devices, {} releases: {} load, {} fail, {} differences; {} not compared, \
         since the runtime lacks the GPU",
        files.len(),
        DEVICES.len(),
        RELEASES.len(),
        tally.loads,
        tally.fails,
        tally.differences,
        tally.not_comparable,
    );

    if record {
        let corpus = root().join("corpus/comgr");
        fs::create_dir_all(&corpus)?;
        for file in &files {
            fs::write(corpus.join(name_of(file)?), fs::read(file)?)?;
        }
        fs::write(corpus.join("answers.tsv"), table)?;
    }
    ensure!(tally.differences == 0, "gpuport and comgr differ");
    Ok(())
}

/// Gives the file's rows of the table of answers.
fn compare(file: &Path, tally: &mut Tally) -> Result<String> {
    let name = name_of(file)?;
    let statement = gpuport::read(file)?;
    let mut rows = DEVICES.map(|device| format!("{name}\t{device}"));

    for release in RELEASES {
        let answers = ask_comgr(release, file)?;
        for ((device, row), theirs) in DEVICES.iter().zip(&mut rows).zip(&answers) {
            let gpu: Gpu = device.parse()?;
            let driver = format!("rocm{release}").parse()?;
            let ours = ask_gpuport(&statement, &Environment::from(gpu).with_driver(driver));

            let loads = theirs.parse::<AmdTarget>().is_ok();
            let is_before_gpu = gpu.first_driver().is_some_and(|first| driver < first);
            if loads && is_before_gpu {
                tally.not_comparable += 1;
                write!(row, "\t{NOT_COMPARABLE}")?;
                continue;
            }

            write!(row, "\t{theirs}")?;
            if loads && ours == *theirs {
                tally.loads += 1;
            } else if !loads && ours == Outcome::Fails.as_str() {
                tally.fails += 1;
            } else {
                tally.differences += 1;
                println!("{name} on {device}, ROCm {release}: comgr {theirs}, gpuport {ours}");
            }
        }
    }
    Ok(rows.join("\n") + "\n")
}

/// An answer for each device.
fn ask_comgr(release: &str, file: &Path) -> Result<Vec<String>> {
    let library = fetched(&format!("tools/comgr-{release}/lib/libamd_comgr.so"))?;
    let mut command = Command::new(env::current_exe()?);
    command
        .arg("ask-comgr")
        .arg(library)
        .arg(file)
        .args(DEVICES);

    let answers: Vec<String> = shell::run(&mut command)?
        .lines()
        .map(String::from)
        .collect();
    ensure!(answers.len() == DEVICES.len(), "comgr said: {answers:?}");
    Ok(answers)
}

/// The target of the code that loads, or else the outcome.
fn ask_gpuport(statement: &Statement, environment: &Environment) -> String {
    let verdict = statement.check(environment);
    let mut modules = verdict.files().iter().flat_map(|file| file.modules());
    let chosen = modules.find_map(|each| each.module.images()[each.verdict.image()?].target());
    match (verdict.outcome(), chosen) {
        (Outcome::Loads, Some(target)) => target.to_string(),
        (outcome, _) => outcome.as_str().into(),
    }
}

fn name_of(file: &Path) -> Result<&str> {
    let name = file.file_name().and_then(|name| name.to_str());
    name.context("a bundle has no name")
}
