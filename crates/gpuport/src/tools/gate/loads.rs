//! Findings about what loads. They all come from the judge; the gate has no loader rule of its own.

use super::after_loading::AfterLoading;
use super::checks::Gate;
use super::finding::{Fault, Findings};
use super::rule::Rule;
use super::scope::{PlacedFile, Scope};
use super::specialised::Excused;
use super::wanted::Wanted;
use crate::tools::left_out::LeftOutModules;
use gpuport_core::{
    Assessment, Environment, FileVerdict, Gpu, LeftOutCode, Module, PackageJudge, PackageStatus,
    Policy, Reason, ReasonCode, Statement, Verdict,
};
use std::collections::HashSet;

/// Reports each missing target, and then each reason that the judge gives in any promised
/// environment. A reason is left out only where another finding says the same, or its module is
/// specialised and that is allowed.
pub(super) fn check<'a>(
    gate: &Gate,
    scopes: &[Scope<'_, 'a>],
    statement: &'a Statement,
    observe: &mut dyn FnMut(&Verdict<'a>),
    findings: &mut Findings<'a>,
) {
    let needs_packages = gate.allow_specialised || gate.looks_beyond_loading();
    let judge = needs_packages.then(|| PackageJudge::new(statement, &Policy::new(), gate.catalog));
    let mut after_loading = AfterLoading::new(gate, statement);

    for scope in scopes {
        if scope.files.is_empty() && scope.host_files.is_empty() {
            continue;
        }
        let mut check = ScopeCheck {
            gate,
            scope,
            reported: HashSet::new(),
            findings,
        };
        for wanted in Wanted::all_of(scope.promise) {
            let excused = match &judge {
                Some(judge) if gate.allow_specialised => {
                    Excused::find(wanted, scope, judge, gate.catalog)
                }
                _ => Excused::default(),
            };
            check.report_missing(wanted, &excused);
        }
        for environment in gate.environments_for(scope.promise) {
            if let Some(judge) = &judge {
                let assessment = judge.assess(&environment);
                check.report_problems(&environment, &assessment);
                after_loading.add(&environment, &assessment, scope);
                observe(assessment.verdict());
            } else {
                let verdict = statement.check(&environment);
                check.report_reasons(&environment, &verdict, None);
                observe(&verdict);
            }
        }
    }
    after_loading.report(findings);
}

/// A GPU for which a file has been reported to lack code.
#[derive(PartialEq, Eq, Hash)]
struct Reported {
    position: usize,
    gpu: Gpu,
}

struct ScopeCheck<'c, 'a> {
    gate: &'c Gate,
    scope: &'c Scope<'c, 'a>,
    reported: HashSet<Reported>,
    findings: &'c mut Findings<'a>,
}

impl<'a> ScopeCheck<'_, 'a> {
    fn report_missing(&mut self, wanted: Wanted, excused: &Excused) {
        let catalog = self.gate.catalog;
        let gpus = wanted.gpus(catalog);
        let fault = wanted.fault();

        for &PlacedFile { position, file } in &self.scope.files {
            let mut modules = wanted.modules_without(file, catalog);
            modules.retain(|module| !excused.contains(module));
            if !modules.is_empty() {
                let reported = gpus.iter().map(|&gpu| Reported { position, gpu });
                self.reported.extend(reported);
            }
            for module in modules {
                self.findings
                    .add_for_module(position, module, fault.clone());
            }
        }
    }

    /// Reports what fails, apart from what the judge of packages takes to be by design if the
    /// gate allows that.
    fn report_problems(&mut self, environment: &Environment, assessment: &Assessment<'a>) {
        if !self.gate.allow_specialised {
            self.report_reasons(environment, assessment.verdict(), None);
            return;
        }

        let left_out = LeftOutModules::of(assessment);
        // Where all is left out, nothing keeps the promise.
        let has_code_left = assessment.status() != PackageStatus::NotApplicable;
        let accepted = has_code_left.then_some(&left_out);
        self.report_reasons(environment, assessment.verdict(), accepted);
        if !self.scope.promise.is_empty() {
            self.report_unsupported_packages(assessment);
        }
    }

    /// The catalog can know that a package does not support a GPU, whatever its modules show.
    fn report_unsupported_packages(&mut self, assessment: &Assessment<'a>) {
        for package in assessment.packages() {
            let problems = package.problems().iter();
            for problem in problems.filter(|problem| problem.files().is_empty()) {
                let is_in_package =
                    |placed: &&PlacedFile<'_>| placed.file.package() == package.package();
                if let Some(placed) = self.scope.files.iter().find(is_in_package) {
                    let fault = Fault::new(Rule::DoesNotLoad, problem.message());
                    self.findings.add_for_file(placed.position, fault);
                }
            }
        }
    }

    fn report_reasons(
        &mut self,
        environment: &Environment,
        verdict: &Verdict<'_>,
        left_out: Option<&LeftOutModules>,
    ) {
        self.report_host_reasons(environment, verdict);
        for &PlacedFile { position, file } in &self.scope.files {
            let may_lack = |gpu| self.may_lack(position, gpu);
            let may_lack_target = environment.gpu().is_some_and(may_lack);

            let verdicts = verdict.files()[position].modules();
            for (module, judged) in file.modules().iter().zip(verdicts) {
                if !judged.counts
                    || (may_lack_target && judged.verdict.lacks_target())
                    || left_out.is_some_and(|left_out| is_accepted(module, left_out))
                {
                    continue;
                }
                for reason in judged.verdict.distinct_reasons() {
                    let rule = rule_for(reason, environment);
                    let message = match rule {
                        // The file's gaps are findings already.
                        Rule::Unreadable if !file.gaps().is_empty() => continue,
                        Rule::ProfileNotMet => format!("{environment}: {}", reason.message()),
                        _ => reason.summary().to_owned(),
                    };
                    let fault = Fault::new(rule, message);
                    self.findings.add_for_module(position, module, fault);
                }
            }
        }
    }

    fn report_host_reasons(&mut self, environment: &Environment, verdict: &Verdict<'_>) {
        for placed in self.scope.files.iter().chain(&self.scope.host_files) {
            let of_file = verdict.files().get(placed.position);
            for reason in verdict.host_reasons(placed.position) {
                let is_told_by_modules = of_file.is_some_and(|file| has_reason(file, reason));
                // With no target promised, every GPU is tried, and the input need not be for it.
                let is_for_other_gpu =
                    reason.code() == ReasonCode::CompilerLacksGpu && self.scope.promise.is_empty();
                if !is_told_by_modules && !is_for_other_gpu {
                    let fault = Fault::new(rule_for(reason, environment), reason.summary());
                    self.findings.add_for_file(placed.position, fault);
                }
            }
        }
    }

    /// Whether a module that has no code for the GPU needs no further finding: either that has
    /// been reported, or no GPU was promised.
    fn may_lack(&self, position: usize, gpu: Gpu) -> bool {
        self.scope.promise.is_empty() || self.reported.contains(&Reported { position, gpu })
    }
}

/// The judge leaves out more than this, such as test data and other builds of a library. Those
/// are not specialised, and a release that ships them must say what they are built for.
fn is_accepted(module: &Module, left_out: &LeftOutModules) -> bool {
    left_out.is_for_other_gpus(module) || left_out.code_of(module) == Some(LeftOutCode::NoKernels)
}

fn has_reason(file: &FileVerdict<'_>, reason: &Reason) -> bool {
    let mut modules = file.modules();
    modules.any(|judged| judged.counts && judged.verdict.reasons().contains(reason))
}

fn rule_for(reason: &Reason, environment: &Environment) -> Rule {
    match reason.code() {
        ReasonCode::Unreadable => Rule::Unreadable,
        _ if environment.device().is_some() => Rule::ProfileNotMet,
        ReasonCode::DriverTooOld | ReasonCode::PtxTooNew => Rule::DriverTooOld,
        _ => Rule::DoesNotLoad,
    }
}
