//! Changes one line of compilers' PTX in many ways, and compares each verdict with ptxas.
//!
//! A `seed` is a module that ptxas accepts, split into `line`s of tokens. `slip` changes one of
//! them, with words from `vocabulary`, and `mutant` draws many such changes. None of this uses
//! gpuport's parser, so the same changes are drawn whatever becomes of that.

mod line;
mod mutant;
mod seed;
mod slip;
mod vocabulary;

use super::agreement::answers::{Answer, Answers};
use super::agreement::tally::{ReportOptions, Tally};
use super::agreement::verdict::Verdict;
use crate::shell::{entries, root};
use anyhow::{Result, ensure};
use mutant::Mutant;
use rayon::prelude::*;
use seed::Seed;
use std::fs;
use std::path::PathBuf;

const SEEDS: &str = "corpus/mutations/seeds";
const SAMPLE: &str = "corpus/mutations/answers.tsv";
const SAMPLE_SIZE: usize = 1500;
/// How many modules are in memory at once.
const BATCH: usize = 1000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// More PTX files to change, beside those of the corpus. Small ones take ptxas the least time
    files: Vec<PathBuf>,
    /// Change only the files given
    #[arg(long, requires = "files")]
    no_corpus: bool,
    /// Which random changes to draw
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many changes to draw. A larger count starts with those of a smaller one
    #[arg(long, default_value_t = 50_000)]
    count: usize,
    /// Leave out the changes that ptxas has not judged in an earlier run
    #[arg(long)]
    cached: bool,
    /// Keep ptxas's answers for the first changes in the corpus
    #[arg(long, conflicts_with_all = ["files", "cached"])]
    record: bool,
    #[command(flatten)]
    report: ReportOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let answers = Answers::open()?;
    let seeds = read_seeds(arguments, &answers)?;
    let mutants = mutant::draw(&seeds, arguments.seed, arguments.count);
    if arguments.record {
        record(&mutants[..SAMPLE_SIZE.min(mutants.len())], &answers)?;
    }

    let mut tally = Tally::new(&arguments.report);
    for batch in mutants.chunks(BATCH) {
        let mut cases: Vec<_> = batch.iter().map(Mutant::case).collect();
        if arguments.cached {
            cases.retain(|case| answers.known(case).is_some());
        }

        let judged: Vec<(Answer, Verdict)> = cases
            .par_iter()
            .map(|case| Ok((answers.ask(case)?, Verdict::of(case)?)))
            .collect::<Result<_>>()?;
        for (case, (answer, verdict)) in cases.into_iter().zip(judged) {
            tally.add(case, &answer, &verdict);
        }
    }
    tally.report()
}

/// The modules to change. One that ptxas refuses as it is would make every change look refused.
fn read_seeds(arguments: &Arguments, answers: &Answers) -> Result<Vec<Seed>> {
    let mut paths = arguments.files.clone();
    if !arguments.no_corpus {
        paths.extend(entries(&root().join(SEEDS))?);
    }

    let mut seeds = Vec::new();
    for path in paths {
        let seed = Seed::read(&path)?;
        match answers.ask(&seed.case())? {
            Answer::Accepts => seeds.push(seed),
            other => eprintln!("{} is left out: {other:?}", path.display()),
        }
    }
    ensure!(!seeds.is_empty(), "ptxas accepts none of the modules");
    Ok(seeds)
}

/// Writes the sample that the tests read. Our own verdicts play no part in choosing it.
fn record(mutants: &[Mutant<'_>], answers: &Answers) -> Result<()> {
    let mut table = String::from("module\tgpu\tline\tanswer\tnew lines\n");
    for mutant in mutants {
        let answer = match answers.ask(&mutant.case())? {
            Answer::Accepts => "accepts",
            answer if answer.is_only_about_shared_memory() => continue,
            Answer::Refuses(_) => "refuses",
            Answer::Nothing => continue,
        };
        let Seed { name, gpu, .. } = mutant.seed;
        let line = mutant.line + 1;
        let new_lines = mutant.new_text.replace('\t', " ").replace('\n', "\t");
        table += &format!("{name}\t{}\t{line}\t{answer}\t{new_lines}\n", gpu.sm());
    }
    Ok(fs::write(root().join(SAMPLE), table)?)
}
