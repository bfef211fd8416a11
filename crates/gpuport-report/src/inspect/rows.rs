//! The table of GPUs, in which those of one generation that fare alike share a row.

use crate::inspect::cause::Cause;
use crate::inspect::support::{Support, runs};
use crate::text::numbers::jit_time;
use gpuport::{Api, Driver, Gpu, PackageStatus, Route};
use indexmap::IndexMap;

#[derive(Debug)]
pub(super) struct Row {
    pub(super) family: Family,
    /// Never empty, and in the order of the catalog.
    pub(super) gpus: Vec<Gpu>,
    /// Whether no GPU that belongs in another row lies between the first and the last.
    pub(super) is_unbroken: bool,
    pub(super) answer: Answer,
}

/// What a row says of each of its GPUs.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Answer {
    pub(super) status: PackageStatus,
    /// `None` where it is broken, even if some modules load. So are the time and the drivers.
    pub(super) route: Option<Route>,
    /// In words, so that GPUs with nearly the same time share a row.
    pub(super) jit_time: Option<String>,
    pub(super) drivers: Option<Drivers>,
    pub(super) cause: Option<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Generation(&'static str),
    /// NVIDIA's embedded GPUs, of any generation.
    Jetson,
}

/// The drivers that load it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Drivers {
    pub(super) first: Driver,
    /// `None` while the GPU is still supported.
    pub(super) last: Option<Driver>,
    pub(super) last_rocm_major: Option<u16>,
    pub(super) is_inferred: bool,
}

/// What the GPUs of a row have in common.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    family: Family,
    answer: Answer,
}

impl Row {
    pub(super) fn api(&self) -> Api {
        self.gpus[0].api()
    }

    pub(super) fn is_inferred(&self) -> bool {
        let drivers = self.answer.drivers;
        drivers.is_some_and(|drivers| drivers.is_inferred)
    }
}

impl Answer {
    pub(super) fn of(support: &Support) -> Self {
        let mut answer = Self {
            status: support.status,
            route: None,
            jit_time: None,
            drivers: None,
            cause: support.cause.clone(),
        };
        if support.status != PackageStatus::Broken {
            answer.route = support.route;
            answer.jit_time = (support.jit.modules > 0).then(|| jit_time(support.jit));
            answer.drivers = support.min_driver.map(|first| Drivers {
                first,
                last: support.gpu.last_driver(),
                last_rocm_major: support.last_rocm_major,
                is_inferred: support.is_inferred,
            });
        }
        answer
    }

    pub(super) fn needs_other_host(&self) -> bool {
        self.cause.as_ref().is_some_and(Cause::is_other_host)
    }

    /// Whether it is broken only in that it is not built for the GPU or its host.
    pub(super) fn is_not_built(&self) -> bool {
        self.status == PackageStatus::Broken
            && self.cause.as_ref().is_some_and(Cause::is_lack_of_build)
    }
}

impl Likeness {
    fn of(support: &Support) -> Self {
        let gpu = support.gpu;
        let family = if gpu.is_tegra() {
            Family::Jetson
        } else {
            Family::Generation(gpu.generation().unwrap_or_default())
        };
        Self {
            family,
            answer: Answer::of(support),
        }
    }
}

/// The rows: NVIDIA's, with Jetson last, and then AMD's.
pub(super) fn group(support: &[Support]) -> Vec<Row> {
    let mut groups: IndexMap<Likeness, Vec<Gpu>> = IndexMap::new();
    for each in support.iter().filter(|each| is_worth_showing(each)) {
        groups.entry(Likeness::of(each)).or_default().push(each.gpu);
    }
    groups.sort_by_key(|_, gpus| (gpus[0].api(), gpus[0].is_tegra()));

    let rows = groups.into_iter().map(|(likeness, gpus)| Row {
        family: likeness.family,
        is_unbroken: is_unbroken(&gpus, support),
        gpus,
        answer: likeness.answer,
    });
    rows.collect()
}

pub(super) fn has_products(gpu: Gpu) -> bool {
    gpu.products().next().is_some()
}

/// A chip with no known product would only take up room, unless there is AMD code for it.
fn is_worth_showing(support: &Support) -> bool {
    has_products(support.gpu) || (support.gpu.api() == Api::Rocm && runs(support.status))
}

fn is_unbroken(members: &[Gpu], support: &[Support]) -> bool {
    let &[first, .., last] = members else {
        return true;
    };
    let all = support.iter().map(|each| each.gpu);
    let between = all
        .skip_while(|&gpu| gpu != first)
        .take_while(|&gpu| gpu != last);
    // Jetson's chips are numbered among the others, and do not interrupt them.
    between
        .filter(|&gpu| gpu.is_tegra() == first.is_tegra() && has_products(gpu))
        .all(|gpu| members.contains(&gpu))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inspect::testing::analyse;
    use crate::testing::{cubin, library};

    fn gpu(name: &str) -> Gpu {
        name.parse().unwrap()
    }

    fn support_for(target: &str) -> Vec<Support> {
        analyse(&library(vec![vec![cubin(target)]])).support
    }

    fn ampere_rows(target: &str) -> Vec<Vec<Gpu>> {
        let rows = group(&support_for(target)).into_iter();
        let ampere = rows.filter(|row| row.family == Family::Generation("Ampere"));
        ampere.map(|row| row.gpus).collect()
    }

    #[test]
    fn a_generation_that_fares_alike_has_one_row() {
        assert_eq!(ampere_rows("sm_90"), [[gpu("sm_80"), gpu("sm_86")]]);
    }

    #[test]
    fn a_generation_that_fares_differently_has_several() {
        assert_eq!(ampere_rows("sm_86"), [[gpu("sm_80")], [gpu("sm_86")]]);
    }

    #[test]
    fn jetson_comes_last() {
        let rows = group(&support_for("sm_90"));
        assert_eq!(rows.last().unwrap().family, Family::Jetson);
    }

    #[test]
    fn a_desktop_gpu_breaks_a_range_and_a_jetson_does_not() {
        let support = support_for("sm_90");
        assert!(!is_unbroken(&[gpu("sm_80"), gpu("sm_89")], &support));
        assert!(is_unbroken(&[gpu("sm_86"), gpu("sm_89")], &support));
    }
}
