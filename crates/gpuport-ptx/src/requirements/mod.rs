//! What a module needs of its `.version` and `.target`, and what stops it from compiling.

pub(crate) mod form;
mod recent;
mod survey;
mod table;

use crate::{Error, ErrorKind, Header, Source};
use gpuport_core::{
    CudaTarget, Kernel, PtxFault, PtxFaultKind, PtxRequirement, PtxVersion, Suffix,
};
use indexmap::IndexMap;
use survey::{Refused, Survey};
use table::{Gate, TABLE};

/// A verdict needs the first few faults, not thousands.
const MAX_FAULTS: usize = 20;

/// Versions before 3.1 cannot be compiled separately, and 5.1 was never published.
fn is_advisable(version: &PtxVersion) -> bool {
    *version >= PtxVersion::new(3, 1) && *version != PtxVersion::new(5, 1)
}

/// One distinct instruction form, special register or directive that a module uses.
#[derive(Clone, Debug)]
pub struct Feature {
    name: String,
    opcode: Option<String>,
    line: usize,
    count: u64,
    gate: Option<Gate>,
}

impl Feature {
    /// Its spelling, such as `ld.global.u32` or `%clusterid`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line of its first use.
    pub fn line(&self) -> usize {
        self.line
    }

    /// How often it is used.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether it is an instruction.
    pub fn is_instruction(&self) -> bool {
        self.opcode.is_some()
    }

    /// Whether the table has it.
    pub fn is_known(&self) -> bool {
        self.gate.is_some()
    }

    /// The targets that allow it, each with the first PTX version that does.
    pub fn targets(&self) -> impl Iterator<Item = (CudaTarget, PtxVersion)> {
        TABLE
            .targets
            .iter()
            .filter_map(|&target| Some((target, self.gate.as_ref()?.versions(target).next()?)))
    }

    /// Whether this header allows it; `None` if the table does not tell.
    pub fn is_allowed(&self, target: CudaTarget, version: PtxVersion) -> Option<bool> {
        match &self.gate {
            Some(gate) => gate.allows(target, version),
            // An unknown form of a known opcode is still refused where every known form is.
            None => TABLE
                .widest_gate_of(self.opcode.as_ref()?)?
                .allows(target, version)
                .filter(|allowed| !allowed),
        }
    }

    fn refusal(&self, header: Header) -> String {
        let gate = self
            .gate
            .clone()
            .or_else(|| TABLE.widest_gate_of(self.opcode.as_ref()?))
            .unwrap_or_else(Gate::open);
        let versions: Vec<_> = gate.versions(header.target).collect();
        let needs = match versions[..] {
            [first, ..] if first > header.version => {
                format!(
                    "needs .version {first}, and the module has {}",
                    header.version
                )
            }
            [.., last] => format!("is not allowed on {} after .version {last}", header.target),
            [] => {
                let allowed: Vec<_> = TABLE
                    .targets
                    .iter()
                    .filter(|&&target| gate.versions(target).next().is_some())
                    .collect();
                let is_covered = |target: CudaTarget| {
                    allowed
                        .iter()
                        .any(|&&wider| wider != target && covers(wider, target))
                };
                let widest: Vec<_> = allowed
                    .iter()
                    .filter(|target| !is_covered(***target))
                    .map(ToString::to_string)
                    .collect();
                format!(
                    "is not allowed on {}; it needs {}",
                    header.target,
                    widest.join(" or ")
                )
            }
        };
        format!("line {}: {} {needs}", self.line, self.name)
    }
}

/// Whether PTX for `wider` compiles wherever PTX for `narrower` does.
fn covers(wider: CudaTarget, narrower: CudaTarget) -> bool {
    wider.suffix() <= narrower.suffix() && wider.ptx_runs_on(narrower.sm())
}

/// All that one reading of a module finds.
#[derive(Clone, Debug)]
pub struct Analysis {
    header: Option<Header>,
    features: Vec<Feature>,
    kernels: Vec<Kernel>,
    is_empty: bool,
    largest_shared: u64,
    errors: Vec<Error>,
    text_faults: Vec<PtxFault>,
}

impl Analysis {
    pub(crate) fn of(source: &Source<'_>) -> Self {
        let mut survey = Survey::of(source);
        let header = source.header();
        if let Some(error) = header
            .as_ref()
            .err()
            .filter(|error| !survey.errors.contains(error))
        {
            survey.errors.insert(0, error.clone());
        }
        let repeated =
            |at| Error::new(ErrorKind::Syntax, "a second `.version` or `.target`").at(at as u64);
        survey.errors.extend(survey.repeated_header.map(repeated));
        let text_faults = text_faults(source, &survey);
        // First uses come in text order, so one pass counts their lines.
        let (mut line, mut counted) = (1, 0);
        let features = survey.uses.into_values().map(|used| {
            line +=
                memchr::memchr_iter(b'\n', &source.text().as_bytes()[counted..used.first_offset])
                    .count();
            counted = used.first_offset;
            let (opcode, words) = used.key;
            let gate = TABLE.gate_of(&opcode, &words);
            let name = if used.is_instruction || opcode.is_empty() {
                used.name.chars().take(200).collect()
            } else {
                opcode.clone()
            };
            Feature {
                name,
                opcode: used.is_instruction.then_some(opcode),
                line,
                count: used.count,
                gate,
            }
        });
        let is_empty = survey.definitions == 0 && survey.errors.is_empty();
        Self {
            header: header.ok(),
            features: features.collect(),
            kernels: survey.kernels,
            is_empty,
            largest_shared: survey.shared[0].saturating_add(survey.shared[1]),
            errors: survey.errors,
            text_faults,
        }
    }

    /// The header, unless it is missing or bad.
    pub fn header(&self) -> Option<Header> {
        self.header
    }

    /// The statements that could not be read. Their offsets are for [`Source::locate`].
    pub fn errors(&self) -> &[Error] {
        &self.errors
    }

    /// The kernels that it defines, with the size of their text.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// Whether it defines no function and no variable.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Each distinct instruction form, special register and gated directive, in order of first use.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// How often each opcode is used, commonest first.
    pub fn instruction_mix(&self) -> Vec<(&str, u64)> {
        let mut mix = IndexMap::new();
        for feature in &self.features {
            if let Some(opcode) = &feature.opcode {
                *mix.entry(opcode.as_str()).or_default() += feature.count;
            }
        }
        mix.sorted_by(|_, a: &u64, _, b| b.cmp(a)).collect()
    }

    /// Where everything in the module is allowed; `None` if anything is unknown or unread.
    fn gate(&self) -> Option<Gate> {
        let mut gates = self.features.iter().map(|feature| feature.gate.as_ref());
        gates
            .try_fold(Gate::open(), |all, gate| Some(all.and(gate?)))
            .filter(|_| self.errors.is_empty())
    }

    /// The header with the lowest `.version` that would do for its own `.target`.
    pub fn lowest_version(&self) -> Option<Header> {
        let header = self.header?;
        Some(Header {
            version: self.gate()?.versions(header.target).find(is_advisable)?,
            ..header
        })
    }

    /// The header with the widest `.target` that would do, and the lowest `.version` for that.
    pub fn lowest_header(&self) -> Option<Header> {
        let (header, gate) = (self.header?, self.gate()?);
        let allowed = TABLE
            .targets
            .iter()
            .filter_map(|&target| Some((target, gate.versions(target).find(is_advisable)?)));
        // A module that its own header does not allow gets the lowest target that does.
        let rank = |&(target, _): &(CudaTarget, _)| {
            (
                !covers(target, header.target),
                target.suffix() != Suffix::Plain,
                target.sm(),
                target.suffix(),
            )
        };
        allowed.min_by_key(rank).map(|(target, version)| Header {
            target,
            version,
            ..header
        })
    }

    /// The features that rule out the next lower `.version` than this header's.
    pub fn forcing_version(&self, header: Header) -> impl Iterator<Item = &Feature> {
        let lower = TABLE
            .versions
            .iter()
            .copied()
            .rfind(|&version| version < header.version);
        let lower = lower.filter(|&version| Some(version) >= header.target.first_ptx_version());
        self.features.iter().filter(move |feature| {
            lower.is_some_and(|v| feature.is_allowed(header.target, v) == Some(false))
        })
    }

    /// The features that rule out the next wider `.target` than this header's.
    pub fn forcing_target(&self, header: Header) -> impl Iterator<Item = &Feature> {
        let wider = TABLE
            .targets
            .iter()
            .copied()
            .filter(|&target| target != header.target && covers(target, header.target));
        let wider = wider.max_by_key(|target| (target.suffix(), target.sm()));
        self.features.iter().filter(move |feature| {
            wider.is_some_and(|w| feature.targets().all(|(target, _)| target != w))
        })
    }

    /// What it asks of the GPU and the driver, with everything that stops it from compiling.
    pub fn requirement(&self) -> Result<PtxRequirement, Error> {
        let missing = || {
            self.errors
                .first()
                .cloned()
                .unwrap_or_else(|| Error::new(ErrorKind::Syntax, "no header"))
        };
        let header = self.header.ok_or_else(missing)?;
        let mut requirement = PtxRequirement::new(header.target, header.version);
        requirement.largest_shared = self.largest_shared;
        requirement.faults.clone_from(&self.text_faults);
        if header.address_size == Some(32) {
            let message = "it has 32-bit addresses, which drivers for 64-bit hosts do not compile";
            requirement.faults.push(PtxFault::new(
                PtxFaultKind::AddressSize,
                ".address_size",
                message,
            ));
        }
        // A header that is wrong in itself is the verdict's business, and says nothing of the instructions.
        if header
            .target
            .first_ptx_version()
            .is_some_and(|first| header.version < first)
        {
            return Ok(requirement);
        }
        let judged = self
            .features
            .iter()
            .map(|feature| (feature, feature.is_allowed(header.target, header.version)));
        let mut doubtful: Vec<_> = judged
            .filter(|(_, allowed)| *allowed != Some(true))
            .collect();
        doubtful.sort_by_key(|(_, allowed)| allowed.is_none());
        for (feature, allowed) in doubtful.into_iter().take(MAX_FAULTS) {
            let (kind, message) = match allowed {
                Some(_) => (PtxFaultKind::NotAllowed, feature.refusal(header)),
                None if feature.is_known() => {
                    let message = format!(
                        "the table does not cover PTX {} for {}",
                        header.version, header.target
                    );
                    requirement.faults.push(PtxFault::new(
                        PtxFaultKind::Unknown,
                        ".version",
                        message,
                    ));
                    break;
                }
                None => (
                    PtxFaultKind::Unknown,
                    format!(
                        "line {}: {} is not in the table",
                        feature.line, feature.name
                    ),
                ),
            };
            requirement
                .faults
                .push(PtxFault::new(kind, &feature.name, message));
        }
        Ok(requirement)
    }
}

fn text_faults(source: &Source<'_>, survey: &Survey<'_>) -> Vec<PtxFault> {
    let (mut faults, text) = (Vec::new(), source.text());
    if let Some(encoding) = source.encoding {
        faults.push(PtxFault::new(
            PtxFaultKind::Encoding,
            "encoding",
            format!("the driver refuses PTX with {encoding}"),
        ));
    }
    if let Some(at) = (!text.is_ascii())
        .then(|| text.bytes().position(|byte| !byte.is_ascii()))
        .flatten()
    {
        let message = format!(
            "line {}: the driver refuses a non-ASCII character, even in a comment",
            source.locate(at).line
        );
        faults.push(PtxFault::new(PtxFaultKind::NonAscii, "encoding", message));
    }
    for (what, bytes, most) in [
        (".const", survey.constant_bytes, 65_536),
        (".param", survey.parameter_bytes, 32_764),
    ] {
        let message =
            || format!("{bytes} bytes of {what} data are over the {most} that ptxas allows");
        faults
            .extend((bytes > most).then(|| PtxFault::new(PtxFaultKind::Unknown, what, message())));
    }
    for (refused, &(name, offset)) in &survey.refused {
        let (kind, problem) = match refused {
            Refused::UnsizedExtern => (
                PtxFaultKind::Unresolved,
                "is an external array of unknown size",
            ),
            Refused::Unified => (
                PtxFaultKind::Unresolved,
                "has a unified address, which only linking gives",
            ),
            Refused::Sampler => (
                PtxFaultKind::Sampler,
                "is a sampler, which CUDA does not load",
            ),
            Refused::OpaqueParameter => (
                PtxFaultKind::OpaqueParameter,
                "takes a sampler, texture or surface reference",
            ),
        };
        faults.push(PtxFault::new(
            kind,
            name,
            format!("line {}: {name} {problem}", source.locate(offset).line),
        ));
    }
    let undefined = survey
        .functions
        .iter()
        .filter_map(|(&name, &(defined, used))| Some((name, used.filter(|_| !defined)?)));
    let unresolved = undefined
        .filter(|(name, _)| !matches!(*name, "vprintf" | "malloc" | "free" | "__assertfail"));
    for (name, offset) in unresolved.take(MAX_FAULTS) {
        let message = format!(
            "line {}: {name} is called and not defined",
            source.locate(offset).line
        );
        // The driver supplies some of NVIDIA's own functions, and does not publish which.
        let may_be_supplied = ["cuda", "__cuda", "cnp", "vfprintf", "__profile"]
            .iter()
            .any(|p| name.starts_with(p));
        faults.push(PtxFault::new(
            if may_be_supplied {
                PtxFaultKind::Unknown
            } else {
                PtxFaultKind::Unresolved
            },
            name,
            message,
        ));
    }
    faults
}
