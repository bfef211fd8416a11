//! Asks the judge whether the output is what was wanted, and what it has lost.

use super::job::is_damage;
use super::outcome::{Refusal, Rewritten, StatusChange};
use crate::tools::hardware::{are_for_other_cpu, later_gpu};
use gpuport_core::catalog::CudaRelease;
use gpuport_core::{
    AffectedFile, Api, Assessment, Catalog, Environment, Error, File, Gpu, ImageKind, JudgedModule,
    Outcome, PackageJudge, PackageStatus, PackageVerdict, Policy, Problem, ReasonCode, Requirement,
    Statement, Target,
};
use std::collections::BTreeSet;

/// What the output must achieve in each named environment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// To fare exactly as the input does, with the same code.
    Prune,
    /// To load.
    Repair,
}

/// Fails if the input is damaged where that matters: the copy would hide it, or make it worse.
pub(super) fn refuse_damage(input: &Statement, assessment: &Assessment<'_>) -> Result<(), Error> {
    let problems = needed_problems(assessment);
    let unread = problems.filter(|problem| problem.code() == ReasonCode::Unreadable);
    let counted = unread.flat_map(Problem::files).map(AffectedFile::file);
    let with_code = input
        .files()
        .iter()
        .filter(|file| !file.modules().is_empty());

    for file in with_code.chain(counted) {
        if let Some(gap) = file.gaps().iter().find(|gap| is_damage(gap)) {
            let message = format!("{} could not be read in full: {gap}", file.path());
            return Err(Error::new(gap.kind(), message));
        }
    }
    Ok(())
}

fn needed_problems<'r, 'a>(
    assessment: &'r Assessment<'a>,
) -> impl Iterator<Item = &'r Problem<'a>> {
    let needed = assessment
        .packages()
        .iter()
        .filter(|each| !each.is_optional());
    needed.flat_map(PackageVerdict::problems)
}

/// The input and the output, which have the same files and modules.
pub(super) struct Review<'a> {
    input: &'a Statement,
    output: &'a Statement,
    before: PackageJudge<'a>,
    after: PackageJudge<'a>,
    catalog: &'static Catalog,
}

impl<'a> Review<'a> {
    pub(super) fn new(
        input: &'a Statement,
        output: &'a Statement,
        policy: &Policy,
        catalog: &'static Catalog,
    ) -> Self {
        Self {
            input,
            output,
            before: PackageJudge::new(input, policy, catalog),
            after: PackageJudge::new(output, policy, catalog),
            catalog,
        }
    }

    /// Adds the statuses, the refusals and the losses.
    pub(super) fn complete(&self, aim: Aim, named: &[Environment], result: &mut Rewritten) {
        let apis = self.input.apis();
        let has_named_vendor = named.iter().any(|each| apis.contains(&each.api()));

        for environment in named {
            let before = self.before.assess(environment);
            let after = self.after.assess(environment);
            let comparison = Comparison {
                aim,
                environment,
                before: &before,
                after: &after,
                harmed: self.harmed_files(aim, environment, &before),
            };
            result.refusals.extend(comparison.refusals());
            if aim == Aim::Repair && !has_named_vendor && !apis.is_empty() {
                result.refusals.push(comparison.no_code());
            }
            result.statuses.push(StatusChange {
                environment: environment.clone(),
                before: before.status(),
                after: after.status(),
            });
        }

        if !result.files.is_empty() {
            let gpus = self.catalog.gpus().filter(|gpu| apis.contains(&gpu.api()));
            result.lost = gpus.filter(|&gpu| self.is_lost(gpu)).collect();
            result.loses_later_gpus = self.is_lost(later_gpu(self.catalog));
        }
    }

    /// The files with a module that fares worse in the output.
    fn harmed_files(
        &self,
        aim: Aim,
        environment: &Environment,
        before: &Assessment<'_>,
    ) -> Vec<&'a File> {
        let mut positions = BTreeSet::new();
        for environment in with_fixed_drivers(environment, before) {
            let before = self.input.check(&environment);
            let after = self.output.check(&environment);
            for (position, files) in before.files().iter().zip(after.files()).enumerate() {
                let (before, after) = files;
                let mut modules = before.modules().zip(after.modules());
                if modules.any(|(before, after)| is_harmed(aim, before, after)) {
                    positions.insert(position);
                }
            }
        }
        let files = self.input.files();
        positions.into_iter().map(|at| &files[at]).collect()
    }

    /// Whether some package ran on the GPU, at least in part, and now does worse.
    fn is_lost(&self, gpu: Gpu) -> bool {
        if are_for_other_cpu(self.input.files(), gpu) {
            return false;
        }
        let before = self.before.assess(&gpu.into());
        let after = self.after.assess(&gpu.into());
        let mut packages = before.packages().iter().zip(after.packages());
        packages.any(|(before, after)| is_worse(before.status(), after.status()))
    }
}

/// With no driver named, the judge may settle on one for the input and another for the output. So
/// their modules are compared on the GPU's first driver, on its last, and on the input's best.
fn with_fixed_drivers(environment: &Environment, input: &Assessment<'_>) -> Vec<Environment> {
    let (Some(gpu), None) = (environment.gpu(), environment.driver()) else {
        return vec![environment.clone()];
    };
    let newest = gpu
        .catalog()
        .cuda_releases()
        .iter()
        .map(CudaRelease::linux_driver)
        .max();
    let last = gpu
        .last_driver()
        .or(newest.filter(|_| gpu.api() == Api::Cuda));

    let drivers = [gpu.first_driver(), input.min_driver(), last]
        .into_iter()
        .flatten();
    let fixed: Vec<_> = drivers
        .map(|driver| environment.clone().with_driver(driver))
        .collect();
    if fixed.is_empty() {
        return vec![environment.clone()];
    }
    fixed
}

fn is_harmed(aim: Aim, before: JudgedModule<'_>, after: JudgedModule<'_>) -> bool {
    let has_failed = after.verdict.outcome() == Outcome::Fails;
    match before.verdict.outcome() {
        Outcome::Loads if after.verdict.outcome() != Outcome::Loads => {
            // A module whose kept image defines nothing is no worse for being called empty.
            after.verdict.outcome() != Outcome::NotApplicable
        }
        Outcome::Unknown if has_failed => true,
        _ if aim == Aim::Prune => Chosen::of(before) != Chosen::of(after),
        // A repair may bring a better image to light.
        Outcome::Loads => after.verdict.route() > before.verdict.route(),
        _ => false,
    }
}

fn is_worse(before: PackageStatus, after: PackageStatus) -> bool {
    match (before, after) {
        (PackageStatus::NotApplicable, _) => false,
        (PackageStatus::Ready, PackageStatus::NotApplicable) => true,
        _ => after > before,
    }
}

/// The input and the output in one environment.
struct Comparison<'r, 'a> {
    aim: Aim,
    environment: &'r Environment,
    before: &'r Assessment<'a>,
    after: &'r Assessment<'a>,
    harmed: Vec<&'a File>,
}

impl Comparison<'_, '_> {
    fn refusals(&self) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        if self.aim == Aim::Repair {
            let problems = needed_problems(self.after);
            let failures = problems.filter(|problem| problem.status() >= PackageStatus::Limited);
            refusals.extend(failures.map(|problem| self.remaining(problem)));
        }

        if !self.harmed.is_empty() {
            let message = "a module would load less well, or with other code, than it does now";
            refusals.push(self.refusal(None, message.into(), self.harmed.clone()));
        }

        let before = self.before.status();
        let after = self.after.status();
        let hides_failure = before >= PackageStatus::Limited && after < PackageStatus::Limited;
        if refusals.is_empty()
            && (is_worse(before, after) || self.aim == Aim::Prune && hides_failure)
        {
            let message = format!("the status would change from {before} to {after}");
            refusals.push(self.refusal(None, message, Vec::new()));
        }
        refusals
    }

    fn remaining(&self, problem: &Problem<'_>) -> Refusal {
        let files = problem.files().iter().map(AffectedFile::file).collect();
        self.refusal(Some(problem.code()), problem.message().into(), files)
    }

    fn no_code(&self) -> Refusal {
        let message = "all of its GPU code is for another kind of GPU".into();
        self.refusal(Some(ReasonCode::NoCompatibleImage), message, Vec::new())
    }

    fn refusal(&self, code: Option<ReasonCode>, message: String, files: Vec<&File>) -> Refusal {
        Refusal {
            environment: self.environment.clone(),
            code,
            message,
            files: files.iter().map(|file| file.path().to_owned()).collect(),
        }
    }
}

/// What tells the chosen image from a module's others, however deeply it was read.
#[derive(PartialEq, Eq)]
struct Chosen {
    kind: ImageKind,
    label: Option<Target>,
    size: u64,
}

impl Chosen {
    fn of(judged: JudgedModule<'_>) -> Option<Self> {
        let image = judged.module.images().get(judged.verdict.image()?)?;
        let label = match image.requirement() {
            Requirement::Cubin(cubin) => Some(Target::Cuda(cubin.label)),
            _ => image.target(),
        };
        Some(Self {
            kind: image.kind(),
            label,
            size: image.size(),
        })
    }
}
