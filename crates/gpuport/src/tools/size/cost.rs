//! What it would cost to drop a target.
//!
//! A drop changes nothing where the driver chooses other images. So each package is judged by
//! itself, and judged again only for a target that it holds, on the GPUs that use that target.

use super::rows::target_name;
use crate::tools::hardware::{are_for_other_cpu, later_gpu};
use crate::tools::stubs::{self, NewStubs};
use gpuport_core::{
    Api, Assessment, Catalog, Environment, Gpu, Image, ImageKind, JudgedModule, Kernel, KernelBody,
    Outcome, PackageJudge, PackageStatus, Policy, Route, Statement, Support,
};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// What it would cost to drop one target.
///
/// A GPU that cannot run a package's host code is in no list for that package's sake.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// GPUs on which modules that load now would not.
    pub lost: Vec<Gpu>,
    /// Those of the [lost](Self::lost) on which a package's status would get worse.
    pub worse_status: Vec<Gpu>,
    /// GPUs on which kernels that load now would not, whatever the packages' statuses. If the
    /// statement was [read with kernels](crate::Reader::with_kernels), that includes kernels that
    /// are missing from the image that would take this one's place.
    pub kernels_lost: Vec<Gpu>,
    /// GPUs on which modules that are native now would need JIT, and nothing would be lost.
    pub turned_jit: Vec<Gpu>,
    /// The most that the [time for JIT](crate::JitCost::time) would grow on one of those GPUs.
    pub added_jit_time: Duration,
    /// GPUs on which kernels that work now would be stubs in the image that would take this one's
    /// place. This needs a statement that was [read with kernels](crate::Reader::with_kernels).
    pub turned_stubs: Vec<NewStubs>,
    /// Whether modules that GPUs later than the catalog's would load now would not load there.
    pub loses_later_gpus: bool,
    /// Whether this is SPIR-V for Vulkan or OpenCL, whose devices no list names.
    pub loses_devices: bool,
}

/// What it would cost to drop the images of the row of [`by_target`](super::by_target) that has
/// this `name`.
///
/// `before` is the statement's own [support](Statement::support).
pub fn cost_of_dropping(statement: &Statement, before: &[Support], name: &str) -> Cost {
    let gpus: Vec<Gpu> = before.iter().map(|row| row.gpu).collect();
    let catalog = gpus
        .first()
        .map_or_else(Catalog::builtin, |gpu| gpu.catalog());
    let mut costs = costs_on(&gpus, catalog, statement, &[name]);
    costs.pop().unwrap_or_default()
}

/// The cost of dropping each of these rows alone, on the GPUs of `catalog`. This is much faster
/// than [one at a time](cost_of_dropping).
pub fn costs_of_dropping(
    statement: &Statement,
    catalog: &'static Catalog,
    names: &[&str],
) -> Vec<Cost> {
    let gpus: Vec<Gpu> = catalog.gpus().collect();
    costs_on(&gpus, catalog, statement, names)
}

fn costs_on(
    gpus: &[Gpu],
    catalog: &'static Catalog,
    statement: &Statement,
    names: &[&str],
) -> Vec<Cost> {
    let later = later_gpu(catalog);
    let all_gpus = [gpus, &[later]].concat();

    // The judge sorts files into packages alike on every GPU, so any one will do.
    let sorted = statement.assess(&later.into());
    let mut harms = Harms::new(names);
    for package in sorted.packages() {
        let files = package.files().iter().copied().cloned().collect();
        harms.add_package(&Statement::new(files, []), &all_gpus, catalog);
    }

    let cost = |name: &&str| harms.cost_of(name, gpus, later);
    names.iter().map(cost).collect()
}

/// What a drop does on one GPU.
#[derive(Default)]
struct Harm {
    stops_modules: bool,
    stops_kernels: bool,
    worsens_status: bool,
    needs_jit: bool,
    added_jit_time: Duration,
    new_stubs: Vec<Kernel>,
}

/// What the drop of one target does.
#[derive(Default)]
struct TargetHarms {
    by_gpu: HashMap<Gpu, Harm>,
    is_for_devices: bool,
}

/// The harms of each target that was asked about, by its name.
struct Harms<'n>(HashMap<&'n str, TargetHarms>);

impl<'n> Harms<'n> {
    fn new(names: &[&'n str]) -> Self {
        Self(
            names
                .iter()
                .map(|&name| (name, TargetHarms::default()))
                .collect(),
        )
    }

    /// `package` holds the files of one package, or files outside any that stand together.
    fn add_package(&mut self, package: &Statement, gpus: &[Gpu], catalog: &'static Catalog) {
        self.note_code_for_devices(package);

        let apis = package.apis();
        let judge = PackageJudge::new(package, &Policy::new(), catalog);
        let mut cases = Vec::new();
        for &gpu in gpus {
            let environment = Environment::from(gpu);
            if apis.contains(&gpu.api())
                && package.images().any(|image| may_load(image, &environment))
                && !are_for_other_cpu(package.files(), gpu)
            {
                cases.push(Case::new(gpu, judge.assess(&environment)));
            }
        }

        for (&name, harms) in &mut self.0 {
            let uses_target = |case: &&Case<'_>| case.targets_in_use.contains(name);
            let touched: Vec<&Case<'_>> = cases.iter().filter(uses_target).collect();
            if touched.is_empty() {
                continue;
            }

            let smaller = package.retaining(|image| target_name(image) != name);
            let judge = PackageJudge::new(&smaller, &Policy::new(), catalog);
            for case in touched {
                let harm = harms.by_gpu.entry(case.gpu).or_default();
                harm.add_package(&case.before, &judge.assess(&case.gpu.into()));
            }
        }
    }

    fn note_code_for_devices(&mut self, package: &Statement) {
        let is_for_devices = |image: &&Image| {
            image.kind() == ImageKind::Spirv
                && matches!(image.requirement().api(), Some(Api::Vulkan | Api::OpenCl))
        };
        for image in package.images().filter(is_for_devices) {
            if let Some(harms) = self.0.get_mut(target_name(image).as_str()) {
                harms.is_for_devices = true;
            }
        }
    }

    fn cost_of(&self, name: &str, gpus: &[Gpu], later: Gpu) -> Cost {
        let Some(harms) = self.0.get(name) else {
            return Cost::default();
        };
        let harmless = Harm::default();
        let harm_on = |gpu: Gpu| harms.by_gpu.get(&gpu).unwrap_or(&harmless);
        let gpus_where = |holds: fn(&Harm) -> bool| -> Vec<Gpu> {
            let gpus = gpus.iter().copied();
            gpus.filter(|&gpu| holds(harm_on(gpu))).collect()
        };

        let turned_jit = gpus_where(|harm| harm.needs_jit && !harm.loses_anything());
        let added_times = turned_jit.iter().map(|&gpu| harm_on(gpu).added_jit_time);
        let with_stubs = gpus_where(|harm| !harm.new_stubs.is_empty()).into_iter();
        let turned_stubs = with_stubs.map(|gpu| NewStubs {
            gpu,
            families: stubs::families(&harm_on(gpu).new_stubs),
        });
        Cost {
            lost: gpus_where(|harm| harm.stops_modules),
            worse_status: gpus_where(|harm| harm.worsens_status),
            kernels_lost: gpus_where(|harm| harm.stops_kernels),
            added_jit_time: added_times.max().unwrap_or_default(),
            turned_jit,
            turned_stubs: turned_stubs.collect(),
            loses_later_gpus: harm_on(later).loses_anything(),
            loses_devices: harms.is_for_devices,
        }
    }
}

/// One package on one GPU, before any drop.
struct Case<'a> {
    gpu: Gpu,
    before: Assessment<'a>,
    /// The names of the targets of the images that load.
    targets_in_use: HashSet<String>,
}

impl<'a> Case<'a> {
    fn new(gpu: Gpu, before: Assessment<'a>) -> Self {
        let examples =
            one_of_each_target(modules_of(&before).filter_map(JudgedModule::loaded_image));
        let targets_in_use = examples.into_iter().map(target_name).collect();
        Self {
            gpu,
            before,
            targets_in_use,
        }
    }
}

impl Harm {
    fn loses_anything(&self) -> bool {
        self.stops_modules || self.stops_kernels
    }

    fn add_package(&mut self, before: &Assessment<'_>, after: &Assessment<'_>) {
        let mut harm = Self::default();
        let mut has_kernels_left = false;
        for (before, after) in modules_of(before).zip(modules_of(after)) {
            harm.add_module(before, after);
            has_kernels_left |= after.loaded_image().is_some_and(|image| !image.is_idle());
        }

        // A module that has lost its only image looks to the judge like one with no kernels, which
        // decides nothing. So a package with no kernels left can still seem ready.
        let was_usable = before.status() != PackageStatus::Broken;
        let is_emptied = was_usable && harm.stops_kernels && !has_kernels_left;
        let is_worse = after.status() > before.status() || is_emptied;

        self.worsens_status |= harm.stops_modules && is_worse;
        self.stops_modules |= harm.stops_modules;
        self.stops_kernels |= harm.stops_kernels;
        self.needs_jit |= harm.needs_jit;
        self.new_stubs.append(&mut harm.new_stubs);

        let added = after.jit().time.saturating_sub(before.jit().time);
        self.added_jit_time = self.added_jit_time.saturating_add(added);
    }

    fn add_module(&mut self, before: JudgedModule<'_>, after: JudgedModule<'_>) {
        if !after.counts || after.verdict.outcome() == Outcome::NotApplicable {
            return;
        }
        // A unit starts to count where the module that was linked from it no longer fits the GPU.
        if !before.counts {
            let loads = after.loaded_image().is_some();
            self.needs_jit |= loads;
            self.stops_modules |= !loads;
            self.stops_kernels |= !loads;
            return;
        }

        let Some(old) = before.loaded_image() else {
            return;
        };
        let Some(new) = after.loaded_image() else {
            self.stops_modules = true;
            self.stops_kernels |= !before.module.is_idle() && !old.is_idle();
            return;
        };
        self.stops_kernels |= lacks_kernels_of(new, old);
        self.new_stubs
            .extend(stubs_that_worked(new, old).into_iter().cloned());
        self.needs_jit |= before.verdict.route() == Some(Route::Native)
            && after.verdict.route() != Some(Route::Native);
    }
}

/// Thousands of images share a few targets.
fn one_of_each_target<'i>(images: impl Iterator<Item = &'i Image>) -> Vec<&'i Image> {
    let mut examples = HashMap::new();
    for image in images {
        examples.insert((image.kind(), image.target()), image);
    }
    examples.into_values().collect()
}

/// A quick test by the target alone, which spares judging a package on GPUs that it is not for.
fn may_load(image: &Image, environment: &Environment) -> bool {
    match image.kind() {
        ImageKind::Cubin | ImageKind::Ptx | ImageKind::AmdCodeObject => {
            environment.may_choose(image, &[])
        }
        _ => true,
    }
}

fn modules_of<'v>(assessment: &'v Assessment<'_>) -> impl Iterator<Item = JudgedModule<'v>> {
    let files = assessment.verdict().files().iter();
    files.flat_map(|file| file.modules())
}

/// The stubs of an image that do work in the one that it replaces.
fn stubs_that_worked<'i>(new: &'i Image, old: &Image) -> Vec<&'i Kernel> {
    let mut stubs: Vec<&Kernel> = new.stubs().into_iter().flatten().collect();
    if stubs.is_empty() {
        return stubs;
    }
    let kernels = old.kernels().unwrap_or_default().iter();
    let working = kernels.filter(|kernel| kernel.body == KernelBody::Works);
    let names: HashSet<&str> = working.map(|kernel| kernel.name.as_str()).collect();
    stubs.retain(|stub| names.contains(stub.name.as_str()));
    stubs
}

/// Whether an image is known to lack a kernel of the one that it replaces.
fn lacks_kernels_of(new: &Image, old: &Image) -> bool {
    if new.requirement() == old.requirement() {
        return false;
    }
    let (Some(new), Some(old)) = (new.kernels(), old.kernels()) else {
        return false;
    };
    let kept: HashSet<&str> = new.iter().map(|kernel| kernel.name.as_str()).collect();
    old.iter()
        .any(|kernel| !kept.contains(kernel.name.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, cubin_with_kernels, gpu, library, ptx, statement};
    use gpuport_core::File;

    fn cost(images: Vec<Image>, dropped: &str) -> Cost {
        let statement = statement(images);
        cost_of_dropping(&statement, &statement.support(), dropped)
    }

    fn cost_in(file: File, dropped: &str) -> Cost {
        let statement = Statement::new(vec![file], []);
        costs_of_dropping(&statement, Catalog::builtin(), &[dropped]).remove(0)
    }

    fn general() -> Vec<Image> {
        ["sm_70", "sm_75", "sm_80", "sm_90"].map(cubin).into()
    }

    #[test]
    fn dropping_the_only_image_for_a_gpu_loses_it() {
        let cost = cost(vec![cubin("sm_75"), cubin("sm_90")], "sm_75");
        assert_eq!(cost.lost, [gpu("sm_75")]);
        assert_eq!(cost.worse_status, [gpu("sm_75")]);
        assert_eq!(cost.turned_jit, []);
    }

    #[test]
    fn dropping_all_the_code_loses_the_gpu() {
        let cost = cost(vec![cubin("sm_90")], "sm_90");
        assert_eq!(cost.worse_status, [gpu("sm_90")]);
    }

    #[test]
    fn dropping_a_cubin_beside_ptx_costs_a_compilation() {
        let cost = cost(vec![cubin("sm_90"), ptx("sm_80", "8.0")], "sm_90");
        assert_eq!(cost.turned_jit, [gpu("sm_90")]);
        assert_eq!(cost.lost, []);
    }

    #[test]
    fn dropping_a_cubin_that_an_earlier_one_stands_in_for_costs_nothing() {
        let cost = cost(vec![cubin("sm_80"), cubin("sm_86")], "sm_86");
        assert_eq!(cost, Cost::default());
    }

    #[test]
    fn an_image_that_stands_in_must_have_the_kernels() {
        let images = vec![
            cubin_with_kernels("sm_80", &["plain"]),
            cubin_with_kernels("sm_89", &["plain", "fp8"]),
        ];
        let cost = cost(images, "sm_89");
        assert_eq!(cost.kernels_lost, [gpu("sm_89")]);
        assert_eq!(cost.lost, []);
    }

    #[test]
    fn dropping_the_only_ptx_loses_later_gpus() {
        let cost = cost(vec![cubin("sm_120"), ptx("sm_120", "8.7")], "compute_120");
        assert_eq!(cost.lost, []);
        assert!(cost.loses_later_gpus);
    }

    #[test]
    fn older_ptx_keeps_later_gpus() {
        let images = vec![ptx("sm_80", "8.7"), ptx("sm_120", "8.7")];
        assert_eq!(cost(images, "compute_120"), Cost::default());
    }

    #[test]
    fn a_specialised_module_costs_its_kernels_and_no_status() {
        let file = library("k.so", vec![general(), vec![cubin("sm_90a")]]);
        let cost = cost_in(file, "sm_90a");
        assert_eq!(cost.kernels_lost, [gpu("sm_90")]);
        assert_eq!(cost.worse_status, []);
    }

    #[test]
    fn a_module_with_no_kernels_is_not_free_either() {
        let idle = vec![cubin("sm_86").with_idle(true)];
        let cost = cost_in(library("k.so", vec![general(), idle]), "sm_86");
        assert_eq!(cost.lost, [gpu("sm_86"), gpu("sm_89")]);
        assert_eq!(cost.kernels_lost, []);
    }

    #[test]
    fn a_gpu_that_cannot_run_the_host_code_is_not_lost() {
        let file = library("k.so", vec![vec![cubin("sm_80"), cubin("sm_87")]]);
        let for_x86 = file
            .clone()
            .with_host("x86_64".parse().unwrap(), Vec::new());
        assert_eq!(cost_in(file, "sm_87").lost, [gpu("sm_87")]);
        assert_eq!(cost_in(for_x86, "sm_87").lost, []);
    }
}
