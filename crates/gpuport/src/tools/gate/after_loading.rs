//! Findings about code that does load: a long wait for JIT, and kernels that do nothing.

use super::checks::Gate;
use super::finding::{Fault, Findings};
use super::rule::Rule;
use super::scope::Scope;
use crate::text::rounded_duration;
use crate::tools::hardware::are_for_other_cpu;
use crate::tools::stubs::{self, Family};
use gpuport_core::{
    Api, Assessment, Environment, File, Gpu, JitCost, LoadedStub, Statement, Target,
};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashMap;
use std::time::Duration;

const FAMILIES_NAMED: usize = 3;

/// Gathers these from the assessments that the gate makes anyway.
pub(super) struct AfterLoading<'g, 'a> {
    gate: &'g Gate,
    statement: &'a Statement,
    waits: Waits,
    stubs: Stubs<'a>,
}

impl<'g, 'a> AfterLoading<'g, 'a> {
    pub(super) fn new(gate: &'g Gate, statement: &'a Statement) -> Self {
        Self {
            gate,
            statement,
            waits: Waits::default(),
            stubs: Stubs::default(),
        }
    }

    pub(super) fn add(
        &mut self,
        environment: &Environment,
        assessment: &Assessment<'a>,
        scope: &Scope<'_, 'a>,
    ) {
        let Some(gpu) = environment.gpu().filter(|gpu| gpu.api() == Api::Cuda) else {
            return;
        };
        if scope.files.is_empty() || are_for_other_cpu(self.statement.files(), gpu) {
            return;
        }

        if self.gate.max_jit.is_some() {
            self.waits.add(gpu, assessment.jit());
        }
        if self.gate.no_stubs {
            self.stubs.add(gpu, assessment, scope);
        }
    }

    pub(super) fn report(self, findings: &mut Findings<'a>) {
        if let Some(limit) = self.gate.max_jit {
            self.waits.report(limit, findings);
        }
        self.stubs.report(findings);
    }
}

/// The longest wait on each GPU, over its promised drivers.
#[derive(Default)]
struct Waits(IndexMap<Gpu, JitCost>);

impl Waits {
    fn add(&mut self, gpu: Gpu, cost: JitCost) {
        let longest = self.0.entry(gpu).or_default();
        if cost.likely_time() > longest.likely_time() {
            *longest = cost;
        }
    }

    /// GPUs that compile the same PTX share a finding.
    fn report(self, limit: Duration, findings: &mut Findings<'_>) {
        let mut gpus_by_time: IndexMap<Duration, IndexSet<Gpu>> = IndexMap::new();
        for (gpu, cost) in self.0 {
            let time = cost.likely_time();
            if time > limit {
                gpus_by_time.entry(time).or_default().insert(gpu);
            }
        }
        for (time, gpus) in gpus_by_time {
            let message = format!(
                "on {}, compiling the PTX takes an estimated {}, and the limit is {}",
                listed(&gpus),
                rounded_duration(time),
                humantime::format_duration(limit)
            );
            findings.add_for_input(Fault::new(Rule::SlowJit, message));
        }
    }
}

/// The images of one target in one file.
#[derive(PartialEq, Eq, Hash)]
struct Build {
    /// The file's position in the statement.
    position: usize,
    target: Option<Target>,
}

#[derive(Default)]
struct StubsOfBuild<'a> {
    gpus: IndexSet<Gpu>,
    stubs: Vec<LoadedStub<'a>>,
}

#[derive(Default)]
struct Stubs<'a> {
    by_build: IndexMap<Build, StubsOfBuild<'a>>,
    /// The GPUs that load code whose stubs are not known.
    unknown_on: IndexSet<Gpu>,
}

impl<'a> Stubs<'a> {
    fn add(&mut self, gpu: Gpu, assessment: &Assessment<'a>, scope: &Scope<'_, 'a>) {
        let mut positions: HashMap<*const File, usize> = HashMap::new();
        for placed in &scope.files {
            positions.insert(placed.file, placed.position);
        }

        for stub in assessment.stubs() {
            let Some(&position) = positions.get(&std::ptr::from_ref(stub.file)) else {
                continue;
            };
            let target = stub.image.target();
            let found = self.by_build.entry(Build { position, target }).or_default();
            found.gpus.insert(gpu);
            found.stubs.push(stub);
        }
        if !assessment.has_known_stubs() {
            self.unknown_on.insert(gpu);
        }
    }

    fn report(self, findings: &mut Findings<'a>) {
        for (build, found) in self.by_build {
            let families = stubs::families(found.stubs.iter().map(|stub| stub.kernel));
            let message = format!(
                "some kernels do nothing on {}: {}",
                listed(&found.gpus),
                first_families(&families)
            );
            let mut fault = Fault::new(Rule::StubKernels, message);
            if let Some(target) = build.target {
                fault = fault.about(target);
            }
            for stub in found.stubs {
                findings.add_for_module(build.position, stub.module, fault.clone());
            }
        }

        if !self.unknown_on.is_empty() {
            let message = format!(
                "it is not known whether all kernels do work on {}, as their code was not decoded",
                listed(&self.unknown_on)
            );
            findings.add_for_input(Fault::new(Rule::Unreadable, message));
        }
    }
}

fn listed(gpus: &IndexSet<Gpu>) -> String {
    let names: Vec<String> = gpus.iter().map(Gpu::to_string).collect();
    names.join(", ")
}

fn first_families(families: &[Family]) -> String {
    let first = families.iter().take(FAMILIES_NAMED);
    let mut words: Vec<String> = first.map(Family::to_string).collect();
    if families.len() > FAMILIES_NAMED {
        words.push(format!("and {} more", families.len() - FAMILIES_NAMED));
    }
    words.join(", ")
}
