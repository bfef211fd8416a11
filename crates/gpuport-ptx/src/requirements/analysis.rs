//! All that one reading of a module finds, and the lowest headers that would do for it.

use super::faults;
use super::feature::{Feature, covers};
use super::review::Review;
use super::shared::tracker::Build;
use super::survey::state::Pass;
use super::survey::uses::Uses;
use super::table::gate::Gate;
use super::table::headers::{TARGETS, VERSIONS, is_advisable_target};
use crate::ast::Statement;
use crate::check::state::Checker;
use crate::feed;
use crate::header::Header;
use crate::stream::Statements;
use crate::text::Text;
use gpuport_core::{
    CudaTarget, Error, ErrorKind, InstructionCounts, Kernel, Limits, PtxFault, PtxRequirement,
    PtxVersion, Sm, Suffix,
};
use indexmap::IndexMap;
use std::cmp::Reverse;

/// Text of so many bytes takes long enough to read that a second thread pays.
const WORTH_A_THREAD: usize = 4 << 20;

/// All that one reading of a module finds.
#[derive(Clone, Debug)]
pub struct Analysis {
    header: Option<Header>,
    features: Vec<Feature>,
    kernels: Vec<Kernel>,
    is_empty: bool,
    largest_shared: u64,
    errors: Vec<Error>,
    semantic_errors: Vec<Error>,
    /// The faults that do not depend on the header.
    text_faults: Vec<PtxFault>,
}

impl Analysis {
    pub(crate) fn of(text: &Text<'_>, limits: Limits, jobs: usize) -> Self {
        let header = Header::read(Statements::new(text, limits));
        let build = match header {
            Ok(Header { debug: true, .. }) => Build::Debug,
            _ => Build::Optimised,
        };
        let checker = Checker::new(text.as_str(), header.as_ref().ok().copied());
        let mut passes = (Pass::new(text.as_str()), checker);
        let statements = Statements::new(text, limits);
        if jobs != 1 && text.as_str().len() >= WORTH_A_THREAD {
            feed::on_two_threads(statements, &mut passes);
        } else {
            feed::on_this_thread(statements, &mut passes);
        }
        let (pass, checker) = passes;
        let survey = pass.finish(build);
        let findings = checker.finish();
        let survey_faults = faults::of_text(text, &survey);

        let mut errors = survey.errors;
        // The survey has met any syntax error in the header too, but not a missing directive.
        if let Err(error) = &header
            && !errors.contains(error)
        {
            errors.insert(0, error.clone());
        }
        let version = declared_version(Statements::new(text, limits));
        let mut review = Review::of(text, version, &errors, findings);
        if let Some(offset) = survey.repeated_header {
            let error = Error::new(ErrorKind::Syntax, "a second `.version` or `.target`");
            errors.push(error.placed_at(offset as u64));
            review.add_second_header(text, offset);
        }

        Self {
            header: header.ok(),
            features: features_of(&survey.uses, text),
            kernels: survey.kernels,
            is_empty: !survey.has_definitions && errors.is_empty(),
            largest_shared: survey.largest_shared.at_least,
            errors,
            text_faults: review.faults_with(survey_faults),
            semantic_errors: review.errors,
        }
    }

    /// The header, unless it is missing or bad.
    pub fn header(&self) -> Option<Header> {
        self.header
    }

    /// The statements that could not be read. Their offsets are for
    /// [`Source::locate`](crate::Source::locate).
    pub fn errors(&self) -> &[Error] {
        &self.errors
    }

    /// What is wrong in the statements that could be read: names that are not declared, operands
    /// of the wrong type and the like. ptxas refuses the module for each of these.
    ///
    /// Checking ends at the first statement that cannot be read.
    pub fn semantic_errors(&self) -> &[Error] {
        &self.semantic_errors
    }

    /// The kernels that it defines: the size of their text, how they are launched on the module's
    /// own target, and whether they are stubs.
    ///
    /// Shared memory is what ptxas reports: all that the kernel and its callees reach, with
    /// padding. It is `None` where only an upper bound is known, as in a debug build.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// Whether it defines no function and no variable.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Each distinct instruction form, special register and directive that depends on the header,
    /// in order of first use.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// How many instructions it has.
    pub fn instruction_counts(&self) -> InstructionCounts {
        let mut counts = InstructionCounts::default();
        for feature in &self.features {
            let Some(opcode) = feature.opcode() else {
                continue;
            };
            counts.all += feature.count();
            match opcode {
                "mma" | "wmma" | "wgmma" => counts.matrix += feature.count(),
                "div" | "rem" | "rcp" | "sqrt" => counts.division += feature.count(),
                "bra" => counts.branch += feature.count(),
                "mul" | "mad" | "shl" | "shr" => counts.multiplication += feature.count(),
                _ => {}
            }
        }
        counts
    }

    /// How often each opcode is used, commonest first.
    pub fn instruction_mix(&self) -> Vec<(&str, u64)> {
        let mut counts: IndexMap<&str, u64> = IndexMap::new();
        for feature in &self.features {
            if let Some(opcode) = feature.opcode() {
                *counts.entry(opcode).or_default() += feature.count();
            }
        }
        let mut mix = Vec::from_iter(counts);
        mix.sort_by_key(|&(_, count)| Reverse(count));
        mix
    }

    /// The header with the lowest `.version` that would do for its own `.target`.
    pub fn lowest_version(&self) -> Option<Header> {
        with_lowest_version(self.header?, &self.gate()?)
    }

    /// The header with the widest `.target` that would do, and the lowest `.version` for that.
    pub fn lowest_header(&self) -> Option<Header> {
        let declared = self.header?;
        let gate = self.gate()?;
        TARGETS
            .iter()
            .filter(|&target| target == declared.target || is_advisable_target(target))
            .filter_map(|target| with_lowest_version(Header { target, ..declared }, &gate))
            .min_by_key(|header| Rank::of(header.target, declared.target))
    }

    /// The headers that allow everything in the module; `None` if anything is unknown or unread.
    fn gate(&self) -> Option<Gate> {
        if !self.errors.is_empty() {
            return None;
        }
        let mut gate = Gate::open();
        for feature in &self.features {
            gate.intersect(feature.gate()?);
        }
        Some(gate)
    }

    /// The features that rule out the next lower `.version` than this header's.
    pub fn forcing_version(&self, header: Header) -> impl Iterator<Item = &Feature> {
        let lower = next_lower_version(header);
        self.features.iter().filter(move |feature| {
            lower.is_some_and(|lower| feature.is_allowed(header.target, lower) == Some(false))
        })
    }

    /// The features that rule out the next wider `.target` than this header's.
    pub fn forcing_target(&self, header: Header) -> impl Iterator<Item = &Feature> {
        let wider = next_wider_target(header.target);
        self.features.iter().filter(move |feature| {
            wider.is_some_and(|wider| feature.targets().all(|(target, _)| target != wider))
        })
    }

    /// What it asks of the GPU and the driver, with everything that stops it from compiling.
    pub fn requirement(&self) -> Result<PtxRequirement, Error> {
        let Some(header) = self.header else {
            let cause = self.errors.first().cloned();
            return Err(cause.unwrap_or_else(|| Error::new(ErrorKind::Syntax, "no header")));
        };

        let mut requirement = PtxRequirement::new(header.target, header.version);
        requirement.largest_shared = self.largest_shared;
        requirement.faults = self.faults();
        Ok(requirement)
    }

    /// Everything that stops it from compiling, or may stop it. A bad header is one such thing.
    pub fn faults(&self) -> Vec<PtxFault> {
        let mut faults = self.text_faults.clone();
        let Some(header) = self.header else {
            return faults;
        };
        faults.extend(faults::of_address_size(header));

        // A version that is older than the target is for the judge to report. It would allow
        // nothing, and that is not the fault of the instructions.
        if Some(header.version) >= header.target.first_ptx_version() {
            faults.extend(faults::of_features(&self.features, header));
        }
        faults::drop_needless(&mut faults);
        faults
    }
}

/// The `.version` at the start, even if the rest of the header is bad.
fn declared_version(statements: Statements<'_>) -> Option<PtxVersion> {
    let mut statements = statements.map_while(Result::ok).map(|each| each.node);
    match statements.find(|each| !matches!(each, Statement::Verbatim(_)))? {
        Statement::Version(version) => Some(version),
        _ => None,
    }
}

fn features_of(uses: &Uses<'_>, text: &Text<'_>) -> Vec<Feature> {
    let mut features = Vec::with_capacity(uses.iter().len());
    for (&used, tally) in uses.iter() {
        features.push(Feature::new(
            used,
            text.line_of(tally.first_offset),
            tally.count,
        ));
    }
    features
}

fn with_lowest_version(header: Header, gate: &Gate) -> Option<Header> {
    let version = gate.versions(header.target).find(is_advisable)?;
    Some(Header { version, ..header })
}

/// Versions before 3.1 cannot be compiled separately, and 5.1 was never published.
fn is_advisable(version: &PtxVersion) -> bool {
    *version >= PtxVersion::new(3, 1) && *version != PtxVersion::new(5, 1)
}

fn next_lower_version(header: Header) -> Option<PtxVersion> {
    let lower = VERSIONS.iter().rfind(|&version| version < header.version)?;
    (Some(lower) >= header.target.first_ptx_version()).then_some(lower)
}

fn next_wider_target(target: CudaTarget) -> Option<CudaTarget> {
    TARGETS
        .iter()
        .filter(|&other| is_advisable_target(other))
        .filter(|&other| other != target && covers(other, target))
        .max_by_key(|other| (other.suffix(), other.sm()))
}

/// Orders the targets that would do for a module, best first. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Whether it leaves out GPUs that the declared target serves. Such a target is advised only
    /// to a module that its own header does not allow.
    loses_gpus: bool,
    has_suffix: bool,
    sm: Sm,
    suffix: Suffix,
}

impl Rank {
    fn of(target: CudaTarget, declared: CudaTarget) -> Self {
        Self {
            loses_gpus: !covers(target, declared),
            has_suffix: target.suffix() != Suffix::Plain,
            sm: target.sm(),
            suffix: target.suffix(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn analyze(version: &str, target: &str, body: &str) -> Analysis {
        let text = format!(".version {version}\n.target {target}\n.entry k() {{\n{body}\n}}\n");
        Source::new(text.as_bytes()).analyze()
    }

    fn spelled(header: Option<Header>) -> String {
        let header = header.unwrap();
        format!("{} {}", header.target, header.version)
    }

    fn names<'f>(features: impl Iterator<Item = &'f Feature>) -> Vec<&'f str> {
        features.map(Feature::name).collect()
    }

    #[test]
    fn a_wider_target_can_need_a_later_version() {
        let analysis = analyze("9.5", "sm_90", "cvt.rn.satfinite.e4m3x2.f32 h, a, b;");
        assert_eq!(spelled(analysis.lowest_version()), "sm_90 7.8");
        assert_eq!(spelled(analysis.lowest_header()), "sm_89 8.1");
    }

    #[test]
    fn a_special_register_can_force_the_target() {
        let analysis = analyze("9.5", "sm_90", "mov.u32 a, %clusterid.x;");
        let lowest = analysis.lowest_header();
        assert_eq!(spelled(lowest), "sm_90 7.8");
        assert_eq!(
            names(analysis.forcing_target(lowest.unwrap())),
            ["%clusterid"]
        );
    }

    #[test]
    fn modifiers_count_in_any_order() {
        let analysis = analyze(
            "9.5",
            "sm_90",
            "atom.acquire.global.gpu.cas.b32 a, [b], c, d;",
        );
        assert_eq!(spelled(analysis.lowest_header()), "sm_70 6.0");
    }

    #[test]
    fn only_what_rules_out_the_version_before_forces_a_version() {
        let analysis = analyze("9.5", "sm_70", "activemask.b32 a; ret;");
        let lowest = analysis.lowest_version();
        assert_eq!(spelled(lowest), "sm_70 6.2");
        assert_eq!(
            names(analysis.forcing_version(lowest.unwrap())),
            ["activemask.b32"]
        );
    }

    #[test]
    fn no_version_before_3_1_is_advised() {
        let analysis = analyze("9.5", "sm_90", "ret;");
        assert_eq!(spelled(analysis.lowest_header()), "sm_20 3.1");
    }

    #[test]
    fn a_module_that_its_header_refuses_is_advised_a_higher_target() {
        let analysis = analyze("7.0", "sm_75", "redux.sync.add.s32 a, a, a;");
        assert_eq!(spelled(analysis.lowest_header()), "sm_80 7.0");
    }

    #[test]
    fn nothing_is_advised_if_anything_is_unknown_or_unread() {
        assert_eq!(analyze("8.0", "sm_80", "teleport;").lowest_header(), None);
        assert_eq!(analyze("8.0", "sm_80", "mov a b;").lowest_header(), None);
    }

    #[test]
    fn features_have_the_line_of_their_first_use() {
        let analysis = analyze("8.0", "sm_80", "exit;\n\nret;\nexit;");
        let lines: Vec<usize> = analysis.features().iter().map(Feature::line).collect();
        assert_eq!(lines, [4, 6]);
    }

    #[test]
    fn the_mix_adds_up_the_forms_of_an_opcode() {
        let analysis = analyze("8.0", "sm_80", "ret; mov.b32 a, %smid; mov.b64 a, b;");
        assert_eq!(analysis.instruction_mix(), [("mov", 2), ("ret", 1)]);
    }

    #[test]
    fn a_version_older_than_the_target_is_not_blamed_on_instructions() {
        let requirement = analyze("6.0", "sm_80", "ret;").requirement().unwrap();
        assert_eq!(requirement.faults, []);
    }

    #[test]
    fn a_missing_header_is_the_first_error() {
        let analysis = Source::new(b".entry k() { mov a b; }").analyze();
        assert_eq!(analysis.errors().len(), 2);
        assert_eq!(analysis.requirement().as_ref(), Err(&analysis.errors()[0]));
    }
}
