//! Findings about what loads. They all come from the judge; the gate has no loader rule of its own.

use super::checks::Gate;
use super::finding::Findings;
use super::rule::Rule;
use gpuport_core::{Environment, File, FileVerdict, Gpu, Reason, ReasonCode, Statement};
use std::collections::HashSet;

/// Reports each missing target, and then each reason that the judge gives in any promised
/// environment. A reason is left out only where another finding says the same.
pub(super) fn check<'a>(gate: &Gate, statement: &'a Statement, findings: &mut Findings<'a>) {
    let mut files: Vec<_> = statement
        .files()
        .iter()
        .enumerate()
        .map(|(position, file)| FileCheck::new(gate, position, file))
        .collect();

    for file in &mut files {
        file.report_missing_targets(findings);
    }
    for environment in gate.environments() {
        let verdict = statement.check(&environment);
        for (file, verdict) in files.iter().zip(verdict.files()) {
            file.report_reasons(&environment, verdict, findings);
        }
    }
}

struct FileCheck<'g, 'a> {
    gate: &'g Gate,
    /// The file's position in the statement.
    position: usize,
    file: &'a File,
    /// The GPUs of the targets that have been reported as missing.
    reported_gpus: HashSet<Gpu>,
}

impl<'g, 'a> FileCheck<'g, 'a> {
    fn new(gate: &'g Gate, position: usize, file: &'a File) -> Self {
        Self {
            gate,
            position,
            file,
            reported_gpus: HashSet::new(),
        }
    }

    fn report_missing_targets(&mut self, findings: &mut Findings<'a>) {
        let catalog = self.gate.catalog;

        for target in self.gate.arch.real() {
            let modules: Vec<_> = self
                .file
                .modules_without_machine_code(target, catalog)
                .collect();
            if !modules.is_empty() {
                self.reported_gpus.extend(catalog.gpus_named_by(target));
            }
            for module in modules {
                let message = format!("there is no machine code for {target}");
                findings.add_for_module(self.position, module, Rule::MissingTarget, message);
            }
        }

        for target in self.gate.arch.ptx() {
            let modules: Vec<_> = self.file.modules_without_ptx(target).collect();
            if !modules.is_empty() {
                self.reported_gpus.extend(catalog.gpus_reached_by(target));
            }
            for module in modules {
                let message = format!("there is no PTX for {target}");
                findings.add_for_module(self.position, module, Rule::MissingPtx, message);
            }
        }
    }

    fn report_reasons(
        &self,
        environment: &Environment,
        verdict: &FileVerdict<'_>,
        findings: &mut Findings<'a>,
    ) {
        let may_lack_target = environment.gpu().is_some_and(|gpu| self.may_lack(gpu));

        for (module, judged) in self.file.modules().iter().zip(verdict.modules()) {
            if !judged.counts || (may_lack_target && judged.verdict.lacks_target()) {
                continue;
            }
            for reason in judged.verdict.reasons() {
                let rule = rule_for(reason, environment);
                let message = match rule {
                    // The file's gaps are findings already.
                    Rule::Unreadable if !self.file.gaps().is_empty() => continue,
                    Rule::ProfileNotMet => format!("{environment}: {}", reason.message()),
                    _ => reason.summary().to_owned(),
                };
                findings.add_for_module(self.position, module, rule, message);
            }
        }
    }

    /// Whether a module that has no code for the GPU needs no further finding: either that has
    /// been reported, or no GPU was promised.
    fn may_lack(&self, gpu: Gpu) -> bool {
        self.gate.arch.is_empty() || self.reported_gpus.contains(&gpu)
    }
}

fn rule_for(reason: &Reason, environment: &Environment) -> Rule {
    match reason.code() {
        ReasonCode::Unreadable => Rule::Unreadable,
        _ if environment.device().is_some() => Rule::ProfileNotMet,
        ReasonCode::DriverTooOld | ReasonCode::PtxTooNew => Rule::DriverTooOld,
        _ => Rule::DoesNotLoad,
    }
}
