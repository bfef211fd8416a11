//! Compares verdicts with ptxas on modules that others wrote.

use super::agreement::answers::Answers;
use super::agreement::case::{Case, Linking, gpu_for};
use super::agreement::tally::{ReportOptions, Tally};
use super::agreement::verdict::Verdict;
use crate::shell::entries;
use anyhow::Result;
use gpuport::extract::Extractor;
use gpuport::filter::Filter;
use gpuport::{Depth, ImageKind, Origin, Outcome, Reader, Statement, Target};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// PTX files, or folders that have them at any depth
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// The paths are packages or libraries. ptxas is asked about each module in them in which
    /// gpuport finds a fault; it would take days over all of them
    #[arg(long)]
    embedded: bool,
    #[command(flatten)]
    report: ReportOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let answers = Answers::open()?;
    let mut tally = Tally::new(&arguments.report);
    for path in &arguments.paths {
        if arguments.embedded {
            compare_embedded(path, &answers, &mut tally)?;
        } else {
            compare_files(path, &answers, &mut tally)?;
        }
    }
    tally.report()
}

fn compare_files(path: &Path, answers: &Answers, tally: &mut Tally<'_>) -> Result<()> {
    if path.is_dir() {
        for entry in entries(path)? {
            compare_files(&entry, answers, tally)?;
        }
    } else if path.extension().is_some_and(|ending| ending == "ptx") {
        let case = read_case(path, path.display().to_string(), Linking::Alone)?;
        let answer = answers.ask(&case)?;
        let verdict = Verdict::of(&case)?;
        tally.add(case, &answer, &verdict);
    }
    Ok(())
}

fn read_case(path: &Path, description: String, linking: Linking) -> Result<Case> {
    let bytes = fs::read(path)?;
    Ok(Case {
        description,
        gpu: gpu_for(&bytes),
        bytes,
        linking,
    })
}

/// Where an image lies in an input.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    path: String,
    module_offset: u64,
    image: usize,
}

/// What gpuport makes of the PTX in one input.
#[derive(Default)]
struct Findings {
    modules: usize,
    unread: usize,
    faulty: HashMap<Place, Verdict>,
    faulty_targets: Vec<Target>,
}

impl Findings {
    fn of(statement: &Statement) -> Self {
        let mut findings = Self::default();
        for file in statement.files() {
            for module in file.modules() {
                let images = module.images().iter().enumerate();
                for (index, image) in images.filter(|(_, each)| each.kind() == ImageKind::Ptx) {
                    findings.modules += 1;
                    findings.unread += usize::from(image.depth() != Depth::Full);

                    let verdict = Verdict::of_embedded(image);
                    if verdict.outcome != Outcome::Loads {
                        let place = Place {
                            path: file.path().to_owned(),
                            module_offset: module.offset(),
                            image: index,
                        };
                        findings.faulty.insert(place, verdict);
                        findings.faulty_targets.extend(image.target());
                    }
                }
            }
        }
        findings
    }
}

fn compare_embedded(input: &Path, answers: &Answers, tally: &mut Tally<'_>) -> Result<()> {
    let findings = Findings::of(&Reader::new().with_kernels(true).read_path(input)?);
    println!(
        "{}: {} PTX modules, {} with faults, {} not read",
        input.display(),
        findings.modules,
        findings.faulty.len(),
        findings.unread
    );
    if findings.faulty.is_empty() {
        return Ok(());
    }

    let folder = tempfile::tempdir()?;
    let filter = Filter::default()
        .with_kinds(&[ImageKind::Ptx])
        .with_targets(&findings.faulty_targets);
    let extractor = Extractor::new(folder.path(), filter)?;
    let (_statement, written) = extractor.extract(&Reader::new(), Origin::Path(input))?;

    for module in written {
        let description = format!("{} at {:#x}", module.path, module.offset);
        let place = Place {
            path: module.path,
            module_offset: module.offset,
            image: module.image,
        };
        if let Some(verdict) = findings.faulty.get(&place) {
            let case = read_case(&module.output, description, Linking::Relocatable)?;
            let answer = answers.ask(&case)?;
            tally.add(case, &answer, verdict);
        }
    }
    Ok(())
}
