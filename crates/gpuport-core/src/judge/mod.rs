//! The one evaluator: from modules to files to a whole input.

mod cuda;
mod cuda_choice;
pub(crate) mod needs;
mod opencl;
mod rocm;
mod situation;
mod vulkan;

use crate::catalog::Chip;
use crate::environment::Platform;
use crate::{
    Api, Container, Environment, File, FileVerdict, Host, Image, Module, ModuleVerdict, Outcome,
};
use crate::{Reason, ReasonCode, Requirement, Role, Route, Statement, Tally, Verdict};
use indexmap::IndexMap;
use situation::{DriverUnderTest, Situation};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

/// A module, compared by all that its verdict depends on.
pub(crate) struct Shape<'a>(pub(crate) &'a Module);

impl Shape<'_> {
    fn parts(&self) -> (impl Hash + Eq, impl Iterator<Item = impl Hash + Eq>) {
        let module = self.0;
        let images = module
            .images()
            .iter()
            .map(|i| (i.requirement(), i.compression(), i.is_grouped()));
        (
            (module.container(), module.role(), module.is_complete()),
            images,
        )
    }
}

impl Hash for Shape<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (module, images) = self.parts();
        module.hash(state);
        images.for_each(|image| image.hash(state));
    }
}

impl PartialEq for Shape<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.parts(), other.parts());
        ours.0 == theirs.0 && ours.1.eq(theirs.1)
    }
}

impl Eq for Shape<'_> {}

/// With no driver named, starts at the GPU's first and follows each "use a later driver" that the reasons give.
pub(crate) fn statement<'a>(statement: &'a Statement, environment: &Environment) -> Verdict<'a> {
    let (Some(gpu), None) = (environment.gpu(), environment.driver()) else {
        return with_driver(
            statement,
            environment,
            environment.driver().map(DriverUnderTest::Named),
        );
    };
    let mut untried = BTreeSet::from([situation::oldest_driver(gpu)]);
    let mut best: Option<Verdict<'a>> = None;
    while let Some(driver) = untried.pop_first() {
        let verdict = with_driver(
            statement,
            environment,
            Some(DriverUnderTest::Candidate(driver)),
        );
        let advised = verdict
            .counting_verdicts()
            .flat_map(|module| &module.reasons)
            .filter_map(|r| r.better_driver);
        let last = gpu.last_driver();
        untried
            .extend(advised.filter(|&later| {
                later > driver && last.is_none_or(|last| last.is_at_least(later))
            }));
        // Among equals the later driver wins: the floors reported are the same, and its reasons are not about age.
        let badness = |tally: Tally| (tally.fails, tally.unknown);
        if best
            .as_ref()
            .is_none_or(|best| badness(verdict.tally()) <= badness(best.tally()))
        {
            best = Some(verdict);
        }
    }
    best.unwrap_or(Verdict { files: Vec::new() })
}

fn with_driver<'a>(
    statement: &'a Statement,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> Verdict<'a> {
    let mut files: Vec<_> = statement
        .files()
        .iter()
        .map(|each| file(each, environment, driver))
        .collect();
    let mut libraries: IndexMap<&str, Vec<usize>> = IndexMap::new();
    if files.iter().any(|verdict| verdict.tally.fails > 0) {
        for (index, each) in statement.files().iter().enumerate() {
            if let Some(library) = environment.selective_library(each.path()) {
                libraries.entry(library).or_default().push(index);
            }
        }
    }
    for members in libraries.values() {
        let has_usable_code = members.iter().any(|&index| files[index].tally.loads > 0);
        for &index in members {
            let verdict = &mut files[index];
            let is_excusable = verdict
                .counting_verdicts()
                .all(ModuleVerdict::is_for_other_hardware);
            verdict.expected = has_usable_code && is_excusable && verdict.tally.fails > 0;
        }
    }
    Verdict { files }
}

fn file<'a>(
    file: &'a File,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> FileVerdict<'a> {
    let mut verdicts: Vec<_> = file
        .exemplars()
        .map(|each| module(each, file, environment, driver))
        .collect();
    let has_loadable = file
        .exemplars()
        .any(|each| each.role() == Role::Loadable && each.is_for(environment.api()));
    let counts = |each: &Module| each.role() != Role::LinkInput || !has_loadable;
    let mut modules: Vec<_> = file
        .shapes()
        .iter()
        .zip(file.modules())
        .map(|(&shape, m)| (shape, counts(m)))
        .collect();
    fall_back_on_units(file, &mut verdicts, &mut modules);

    let outcomes: Vec<_> = verdicts.iter().map(ModuleVerdict::outcome).collect();
    let mut tally = Tally {
        gaps: file.gaps().len(),
        ..Tally::default()
    };
    for &(index, _) in modules.iter().filter(|(_, counts)| *counts) {
        match outcomes[index] {
            Outcome::Loads => tally.loads += 1,
            Outcome::Fails => tally.fails += 1,
            Outcome::Unknown => tally.unknown += 1,
            _ => {}
        }
    }
    FileVerdict {
        file,
        verdicts,
        modules,
        tally,
        expected: false,
    }
}

/// Where no image of a linked module fits, the driver links that module's units itself.
fn fall_back_on_units(
    file: &File,
    verdicts: &mut Vec<ModuleVerdict>,
    modules: &mut [(usize, bool)],
) {
    for (index, linked) in file
        .modules()
        .iter()
        .enumerate()
        .filter(|(_, each)| !each.units().is_empty())
    {
        let verdict = &verdicts[modules[index].0];
        if verdict.choice.is_some()
            || !verdict
                .reasons
                .iter()
                .any(|r| r.code() == ReasonCode::NoCompatibleImage)
        {
            continue;
        }
        let position = |offset: &u64| {
            file.modules()
                .binary_search_by_key(offset, Module::offset)
                .ok()
        };
        let Some(units) = linked
            .units()
            .iter()
            .map(position)
            .collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        if units.contains(&index) || !units.iter().any(|&unit| verdicts[modules[unit].0].applies) {
            continue;
        }
        modules[index].1 = false;
        // One link takes all units, so a unit that is chosen and then fails brings the others down with it.
        let mut own = units.iter().map(|&unit| &verdicts[modules[unit].0]);
        let broken = own
            .find(|unit| unit.choice.is_some() && !unit.reasons.is_empty())
            .map(|v| v.reasons.clone());
        let mut relinked = IndexMap::new();
        for unit in units {
            let shape = modules[unit].0;
            let index = *relinked.entry(shape).or_insert_with(|| {
                let mut verdict = verdicts[shape].clone();
                verdict.choice = verdict.choice.map(|(image, _)| (image, Route::Link));
                if verdict.applies && (verdict.reasons.is_empty() || verdict.choice.is_none()) {
                    verdict
                        .reasons
                        .splice(..0, broken.iter().flatten().cloned());
                    verdict.reasons.sort_by_key(|reason| !reason.certain);
                }
                verdicts.push(verdict);
                verdicts.len() - 1
            });
            modules[unit] = (index, true);
        }
    }
}

fn module(
    module: &Module,
    file: &File,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> ModuleVerdict {
    if module.role() == Role::Empty || !module.is_for(environment.api()) {
        return ModuleVerdict::default();
    }
    if !module.is_complete() {
        return ModuleVerdict::because(Reason::doubt(
            ReasonCode::Unreadable,
            "part of the module could not be read",
        ));
    }
    let mut verdict = match (&environment.platform, driver) {
        (&Platform::Gpu(gpu), Some(driver)) => {
            let situation = Situation {
                gpu,
                driver,
                file,
                environment,
            };
            situation
                .refuse_driver()
                .map(ModuleVerdict::because)
                .unwrap_or_else(|| match gpu.chip() {
                    Chip::Nvidia(sm) => cuda::judge(module, sm, &situation),
                    Chip::Amd(_) => rocm::judge(module, &situation),
                })
        }
        _ => spirv(module, environment),
    };
    if file.host().conflicts_with(environment.host()) {
        verdict
            .reasons
            .insert(0, host_mismatch(file.host(), environment.host()));
    }
    verdict.reasons.sort_by_key(|reason| !reason.certain);
    verdict
}

fn host_mismatch(file: Host, machine: Host) -> Reason {
    Reason::failure(
        ReasonCode::HostMismatch,
        format!("the file is built for {file}, and the host is {machine}"),
    )
    .about(file)
    .fixed_by(format!("use a build for {machine}"))
}

fn spirv(module: &Module, environment: &Environment) -> ModuleVerdict {
    let candidates = module
        .images()
        .iter()
        .enumerate()
        .filter_map(|(index, image)| match image.requirement() {
            Requirement::Spirv(needs) if image.requirement().api() == Some(environment.api()) => {
                let device = environment.device()?;
                let verdict = match device.api() {
                    Api::OpenCl => opencl::judge(needs, device),
                    _ => vulkan::judge(needs, device),
                };
                Some(ModuleVerdict {
                    choice: Some((index, Route::Jit)),
                    ..verdict
                })
            }
            _ => None,
        });
    let nearest = candidates
        .min_by_key(|verdict| (verdict.outcome() == Outcome::Fails, verdict.reasons.len()));
    nearest.unwrap_or_else(|| ModuleVerdict::because(unknown_kind(module.images().first())))
}

fn unknown_kind(image: Option<&Image>) -> Reason {
    let kind = image.map_or("unknown", |image| image.kind().as_str());
    Reason::doubt(
        ReasonCode::NotInCatalog,
        format!("whether a driver loads an image of kind {kind} is not known"),
    )
    .about(kind)
}

/// What a module holds, as `sm_80, sm_90; PTX for sm_90`.
fn holdings(module: &Module) -> String {
    let mut by_kind: IndexMap<_, BTreeSet<_>> = IndexMap::new();
    for image in module.images() {
        by_kind
            .entry(image.kind())
            .or_default()
            .extend(image.target());
    }
    by_kind.sort_keys();
    let describe = |(kind, targets): (_, BTreeSet<crate::Target>)| {
        let targets: Vec<_> = targets.iter().take(32).map(ToString::to_string).collect();
        format!("{kind} {}", targets.join(", "))
    };
    if by_kind.is_empty() {
        return "no images".into();
    }
    by_kind
        .into_iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join("; ")
}

/// Whether the module is a whole file, which is loaded as it is, rather than part of a program to be linked.
fn stands_alone(module: &Module, file: &File) -> bool {
    module.offset() == 0 && (module.container() == Container::Bare || file.modules().len() == 1)
}
