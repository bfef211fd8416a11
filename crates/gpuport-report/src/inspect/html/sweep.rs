//! One GPU with each driver, from as few assessments as give the same answers.

use crate::inspect::cause;
use crate::inspect::html::axes;
use crate::inspect::html::details::Details;
use crate::inspect::rows::Answer;
use crate::inspect::support::{Assessor, Support};
use gpuport::{Assessment, Driver, FileVerdict, Gpu, PackageStatus, Route};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

/// What a cell of the matrix shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct State {
    pub(super) status: PackageStatus,
    pub(super) route: Option<Route>,
}

/// How the input fares on one GPU with one driver.
#[derive(Debug)]
pub(super) struct Finding {
    pub(super) state: State,
    pub(super) details: Details,
    /// Equal where the driver does the same with every module.
    fingerprint: u64,
}

/// One for each driver; `None` where the driver does not support the GPU.
pub(super) type Findings = Vec<Option<Rc<Finding>>>;

impl Finding {
    fn new(assessor: &Assessor<'_>, gpu: Gpu, driver: Option<Driver>) -> Rc<Self> {
        let assessment = assessor.assess(gpu, driver);
        let answer = Answer::of(&Support::of(gpu, &assessment));
        Rc::new(Self {
            state: State {
                status: answer.status,
                route: answer.route,
            },
            details: Details::of(&assessment, &answer),
            fingerprint: fingerprint(&assessment),
        })
    }
}

/// `support` is how the GPU fares with its best driver, and `drivers` are in order.
pub(super) fn sweep(assessor: &Assessor<'_>, support: &Support, drivers: &[Driver]) -> Findings {
    let gpu = support.gpu;
    let mut findings = vec![None; drivers.len()];
    let is_supported = |&driver: &Driver| axes::supports(driver, gpu);
    let (Some(first), Some(last)) = (
        drivers.iter().position(is_supported),
        drivers.iter().rposition(is_supported),
    ) else {
        return findings;
    };

    let supported = &mut findings[first..=last];
    if Answer::of(support).is_not_built() {
        supported.fill(Some(Finding::new(assessor, gpu, None)));
    } else {
        let assess = |driver| Finding::new(assessor, gpu, Some(driver));
        bisect(supported, &drivers[first..=last], &assess);
    }
    findings
}

/// Fills in a finding for each driver.
///
/// A driver matters to a module only by the floors that it has passed. So if two drivers do the
/// same with every module, no floor lies between them, and all drivers between them do so too.
fn bisect(
    findings: &mut [Option<Rc<Finding>>],
    drivers: &[Driver],
    assess: &impl Fn(Driver) -> Rc<Finding>,
) {
    let last = drivers.len() - 1;
    let oldest = Rc::clone(findings[0].get_or_insert_with(|| assess(drivers[0])));
    let newest = Rc::clone(findings[last].get_or_insert_with(|| assess(drivers[last])));

    if oldest.fingerprint == newest.fingerprint {
        findings.fill(Some(newest));
    } else if last > 1 {
        let middle = last / 2;
        bisect(&mut findings[..=middle], &drivers[..=middle], assess);
        bisect(&mut findings[middle..], &drivers[middle..], assess);
    }
}

fn fingerprint(assessment: &Assessment<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    let files = assessment.verdict().files();
    for judged in files.iter().flat_map(FileVerdict::modules) {
        judged.verdict.image().hash(&mut hasher);
        for reason in judged.verdict.reasons() {
            reason.summary().hash(&mut hasher);
        }
    }
    for package in assessment.packages() {
        for problem in package.problems() {
            cause::summary(problem).hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inspect::testing::analyse;
    use crate::testing::{corpus, cubin, library, ptx};
    use gpuport::Api;
    use std::cell::Cell;

    #[test]
    fn skipping_drivers_changes_no_cell() {
        let inputs = [
            library(vec![vec![ptx("sm_75", "8.2")], vec![ptx("sm_80", "8.8")]]),
            library(vec![vec![cubin("sm_90").with_grouped(true)]]),
            library(vec![vec![cubin("sm_80")]]),
            corpus(&["packages/alternatives"]),
            corpus(&["packages/needle"]),
            corpus(&["offload/hip.bundle"]),
        ];
        for input in &inputs {
            let analysis = analyse(input);
            for support in &analysis.support {
                let gpu = support.gpu;
                let drivers = axes::drivers(analysis.catalog, gpu.api(), &analysis.support);
                let findings = sweep(&analysis.assessor, support, &drivers);

                for (&driver, finding) in drivers.iter().zip(findings) {
                    let direct = Finding::new(&analysis.assessor, gpu, Some(driver)).state;
                    match finding {
                        Some(finding) => assert_eq!(finding.state, direct, "{gpu} {driver}"),
                        None => assert_eq!(direct.route, None, "{gpu} {driver}"),
                    }
                }
            }
        }
    }

    #[test]
    fn drivers_with_no_floor_between_them_are_not_assessed() {
        let inputs = library(vec![vec![cubin("sm_80")]]);
        let analysis = analyse(&inputs);
        let drivers = axes::drivers(analysis.catalog, Api::Cuda, &[]);

        let count = Cell::new(0);
        let assess = |driver| {
            count.set(count.get() + 1);
            Finding::new(&analysis.assessor, "sm_80".parse().unwrap(), Some(driver))
        };
        bisect(&mut vec![None; drivers.len()], &drivers, &assess);
        assert_eq!(count.get(), 2);
    }
}
