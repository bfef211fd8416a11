//! Compares verdicts on random forms under random headers.

use crate::ptx::candidates;
use crate::ptx::headers::{Header, Headers};
use crate::ptx::probe::{self, Plausible};
use crate::ptx::ptxas::Ptxas;
use anyhow::{Context, Result};
use fastrand::Rng;
use gpuport::{CudaTarget, PtxFaultKind, PtxVersion};
use gpuport_ptx::Source;
use indexmap::{IndexMap, IndexSet};

const HEADERS: usize = 120;
const CANDIDATES_OF_EACH_OPCODE: usize = 600;
const FORMS_UNDER_EACH_HEADER: usize = 1000;
/// The module around the forms has `.address_size`, which came with this version.
const OLDEST_VERSION: PtxVersion = PtxVersion::new(2, 3);
/// One answer in this many goes into the sample, unless its form is too long.
const SAMPLE_STRIDE: usize = 80;
const LONGEST_SAMPLED: usize = 149;

pub(super) struct Verdicts {
    total: usize,
    pub(super) wrong: usize,
    unknown: usize,
    /// Some of ptxas's answers, as a TSV file. Our own verdicts play no part in choosing them.
    pub(super) sample: String,
}

pub(super) fn compare(ptxas: &Ptxas, random: &mut Rng) -> Result<Verdicts> {
    let forms = draw_forms(ptxas, random)?;
    let mut verdicts = Verdicts {
        total: 0,
        wrong: 0,
        unknown: 0,
        sample: "target\tversion\tanswer\tform\n".to_owned(),
    };

    // Old targets have many more versions than new ones, so the target is drawn first.
    let mut targets = Vec::new();
    for _ in 0..HEADERS {
        targets.extend(random.choice(&ptxas.headers.targets));
    }
    for target in targets {
        let header = draw_header(&ptxas.headers, target, random)?;
        let all_lines = forms.iter().map(|form| form.line.as_str());
        let lines = random.choose_multiple(all_lines, FORMS_UNDER_EACH_HEADER);
        let all_errors = probe::errors(ptxas, &lines, header)?;

        for (index, (line, errors)) in lines.into_iter().zip(all_errors).enumerate() {
            verdicts.compare(header, line, &errors)?;
            if index % SAMPLE_STRIDE == 0 && line.len() <= LONGEST_SAMPLED {
                verdicts.keep(header, line, &errors);
            }
        }
    }

    println!(
        "{} verdicts on {} forms: {} wrong, {} unknown",
        verdicts.total,
        forms.len(),
        verdicts.wrong,
        verdicts.unknown
    );
    Ok(verdicts)
}

/// Forms are drawn by opcode, or loads and stores would be nearly all of them.
fn draw_forms(ptxas: &Ptxas, random: &mut Rng) -> Result<Vec<Plausible>> {
    let lines = candidates::instructions()?;
    let mut by_opcode: IndexMap<&str, Vec<&String>> = IndexMap::new();
    for line in &lines {
        by_opcode
            .entry(candidates::opcode(line))
            .or_default()
            .push(line);
    }

    let mut drawn = IndexSet::new();
    for lines in by_opcode.into_values() {
        let chosen = random.choose_multiple(lines, CANDIDATES_OF_EACH_OPCODE);
        drawn.extend(chosen.into_iter().cloned());
    }
    probe::plausible(ptxas, drawn)
}

fn draw_header(headers: &Headers, target: CudaTarget, random: &mut Rng) -> Result<Header> {
    let mut versions: Vec<PtxVersion> = headers.versions_of(target).collect();
    versions.retain(|&version| version >= OLDEST_VERSION);
    let version = random.choice(versions);
    let version = version.with_context(|| format!("ptxas has no version for {target}"))?;
    Ok(Header { target, version })
}

impl Verdicts {
    /// `errors` is what ptxas says of the line.
    fn compare(&mut self, header: Header, line: &str, errors: &str) -> Result<()> {
        let Header { target, version } = header;
        let declarations = probe::declarations_for(line);
        let module = format!(
            ".version {version}\n.target {target}\n\
             .func function() {{}} .entry k() {{ {declarations} {line} }}"
        );
        let requirement = Source::new(module.as_bytes()).analyze().requirement()?;
        // ptxas did not go on to compile the line, which is when it sees a narrow address.
        let mut kinds = requirement.faults.iter().map(|fault| fault.kind);
        let fault = kinds.find(|&kind| kind != PtxFaultKind::AddressSize);

        self.total += 1;
        if fault == Some(PtxFaultKind::Unknown) {
            self.unknown += 1;
        } else if fault.is_none() != errors.is_empty() {
            self.wrong += 1;
            eprintln!("{target} {version}: {line}: we say {fault:?}, ptxas says `{errors}`");
        }
        Ok(())
    }

    fn keep(&mut self, header: Header, line: &str, errors: &str) {
        let Header { target, version } = header;
        let answer = if errors.is_empty() {
            "allowed"
        } else {
            "not-allowed"
        };
        self.sample += &format!("{target}\t{version}\t{answer}\t{line}\n");
    }
}
