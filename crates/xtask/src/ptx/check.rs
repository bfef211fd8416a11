//! Holds `gpuport-ptx` against ptxas: verdicts on random forms and headers, then printing and lowering on real modules.

use super::ptxas::{DECLARATIONS, Ptxas};
use super::{cccl, forms, table};
use crate::shell::{entries, fetched, root};
use anyhow::{Context, Result, ensure};
use gpuport::extract::Extractor;
use gpuport::{ImageKind, Origin, PtxFaultKind, Reader, filter::Filter};
use gpuport_ptx::Source;
use indexmap::IndexMap;
use rayon::prelude::*;
use std::fs;

const HEADERS: usize = 120;
const FORMS_OF_EACH_OPCODE: usize = 30;
const MODULES_OF_EACH_LIBRARY: usize = 8;
const LARGEST_MODULE: u64 = 150_000;

pub(crate) fn run(seed: u64, record: bool) -> Result<()> {
    let (ptxas, mut random) = (Ptxas::find()?, fastrand::Rng::with_seed(seed));
    let wrong = verdicts(&ptxas, &mut random, record)? + modules(&ptxas, &mut random)?;
    ensure!(wrong == 0, "{wrong} differences from ptxas");
    Ok(())
}

/// Forms are drawn by opcode, or loads and stores would be nearly all of them.
fn verdicts(ptxas: &Ptxas, random: &mut fastrand::Rng, record: bool) -> Result<usize> {
    let mut by_opcode: IndexMap<String, Vec<String>> = IndexMap::new();
    for line in forms::candidates().0.into_iter().chain(cccl::candidates()?) {
        by_opcode
            .entry(
                line.split(['.', ' ', ';'])
                    .next()
                    .unwrap_or_default()
                    .into(),
            )
            .or_default()
            .push(line);
    }
    let drawn = by_opcode
        .values()
        .flat_map(|lines| random.choose_multiple(lines.iter().cloned(), 20 * FORMS_OF_EACH_OPCODE));
    let plausible = table::plausible(ptxas, drawn.collect())?;
    let lines: Vec<&str> = plausible.iter().map(|(line, _)| line.as_str()).collect();
    let (mut total, mut undecided, mut wrong) = (0, 0, 0);
    let mut recorded = String::from("target\tversion\tanswer\tform\n");
    // Old targets have many more versions, so headers are drawn by target too.
    for target in (0..HEADERS)
        .filter_map(|_| random.choice(&ptxas.targets))
        .collect::<Vec<_>>()
    {
        let versions: Vec<_> = ptxas
            .versions
            .iter()
            .filter(|&&version| Some(version) >= target.first_ptx_version().max("2.3".parse().ok()))
            .collect();
        let version = **random.choice(&versions).context("no version")?;
        let sample = random.choose_multiple(lines.iter().copied(), 1000);
        for (index, (line, errors)) in sample
            .iter()
            .zip(ptxas.errors(&sample, (*target, version))?)
            .enumerate()
        {
            let text = format!(
                ".version {version}\n.target {target}\n.entry k() {{ {DECLARATIONS} {line} }}"
            );
            let fault = Source::new(text.as_bytes())
                .analyze()
                .requirement()?
                .faults
                .first()
                .map(|fault| fault.kind);
            total += 1;
            if fault == Some(PtxFaultKind::Unknown) {
                undecided += 1;
            } else if fault.is_none() != errors.is_empty() {
                wrong += 1;
                eprintln!("{target} {version}: {line}: we say {fault:?}, ptxas says `{errors}`");
            } else if index % 80 == 0 && line.len() < 150 {
                recorded += &format!(
                    "{target}\t{version}\t{}\t{line}\n",
                    if errors.is_empty() {
                        "allowed"
                    } else {
                        "not-allowed"
                    }
                );
            }
        }
    }
    println!(
        "{total} verdicts on {} forms: {wrong} wrong, {undecided} undecided",
        lines.len()
    );
    if record {
        fs::write(root().join("corpus/ptx/ptxas-answers.tsv"), recorded)?;
    }
    Ok(wrong)
}

fn modules(ptxas: &Ptxas, random: &mut fastrand::Rng) -> Result<usize> {
    let folder = tempfile::tempdir()?;
    let mut paths = entries(&root().join("corpus/ptx"))?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "ptx"));
    for library in [
        "cublas",
        "cufft",
        "cusparse",
        "nccl",
        "curand-arm",
        "torchvision-new",
    ] {
        let extractor = Extractor::new(
            folder.path(),
            Filter::default().with_kinds(&[ImageKind::Ptx]),
        )?;
        let (_, mut written) = extractor.extract(
            &Reader::new(),
            Origin::Path(&fetched(&format!("unpacked/{library}"))?),
        )?;
        written.retain(|each| {
            each.result
                .as_ref()
                .is_ok_and(|size| (5000..LARGEST_MODULE).contains(size))
        });
        paths.extend(
            random
                .choose_multiple(written, MODULES_OF_EACH_LIBRARY)
                .into_iter()
                .map(|each| each.output),
        );
    }
    let problems = paths.par_iter().map(|path| {
        let problem = module(ptxas, &fs::read_to_string(path)?)?;
        Ok(usize::from(
            problem
                .inspect(|problem| eprintln!("{}: {problem}", path.display()))
                .is_some(),
        ))
    });
    let wrong = problems.sum::<Result<usize>>()?;
    println!("{} modules printed and lowered: {wrong} wrong", paths.len());
    Ok(wrong)
}

/// The code sections of a cubin. The others hold the PTX's own line numbers and text.
fn machine_code(cubin: &[u8]) -> Result<Vec<Vec<u8>>> {
    use object::{Object, ObjectSection};
    let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(cubin)?;
    let is_code = |name: &str| {
        [".text.", ".nv.constant", ".nv.global"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    Ok(file
        .sections()
        .filter(|section| section.name().is_ok_and(is_code))
        .map(|section| section.data().unwrap_or_default().to_vec())
        .collect())
}

fn module(ptxas: &Ptxas, text: &str) -> Result<Option<String>> {
    use gpuport_ptx::ast::Statement;
    let source = Source::new(text.as_bytes());
    let (header, analysis) = (source.header()?, source.analyze());
    let assemble = |text: &str| ptxas.assemble(text, header.target, &["--compile-only"]);
    let (original, printed) = (assemble(text)?, assemble(&source.tree().to_string())?);
    let Some((original, printed)) = original.1.zip(printed.1) else {
        return Ok(Some(format!("refused: {} {}", original.0, printed.0)));
    };
    if machine_code(&original)? != machine_code(&printed)? {
        return Ok(Some("the printed tree gives other machine code".into()));
    }
    for lowered in [analysis.lowest_version(), analysis.lowest_header()] {
        let Some(lowered) = lowered else {
            return Ok(Some(format!(
                "no lowest header: {:?}",
                analysis.requirement()?.faults
            )));
        };
        let mut tree = source.tree();
        for item in &mut tree.items {
            match &mut item.statement.node {
                Statement::Version(version) => *version = lowered.version,
                Statement::Target(target, _) => *target = Some(lowered.target),
                _ => {}
            }
        }
        if let (log, None) = assemble(&tree.to_string())? {
            return Ok(Some(format!(
                "refused as {} {}: {}",
                lowered.version,
                lowered.target,
                log.lines().next().unwrap_or_default()
            )));
        }
    }
    Ok(None)
}
