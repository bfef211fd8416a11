//! Compares two builds on one GPU, package by package and kernel by kernel.
//!
//! A kernel that the GPU loaded from the old build can fare in these ways:
//!
//! | In the new build it is | It counts as |
//! | --- | --- |
//! | in an image that loads, in any file of its package | kept |
//! | nowhere in its package | removed, which is no loss of the GPU |
//! | only in modules that the judge leaves out as being for other GPUs | narrowed, nor is this |
//! | in any other module, but in no image that loads | lost |
//!
//! Narrowing is what a build does when it stops compiling a Hopper kernel for every target, and
//! the host code never launched it elsewhere.

use super::counterparts::Counterparts;
use super::kernels::{KernelId, KernelSet, Kernels};
use super::loss::{Loss, LostKernels};
use crate::tools::hardware::are_for_other_cpu;
use crate::tools::left_out::LeftOutModules;
use gpuport_core::{
    AffectedFile, Assessment, File, FileVerdict, Gpu, JudgedModule, LeftOutCode, Outcome,
    PackageStatus, PackageVerdict, Problem,
};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::HashMap;

/// What became worse on one GPU.
#[derive(Default)]
pub(super) struct Losses<'a> {
    pub(super) lost: Vec<Loss<'a>>,
    pub(super) narrowed: Vec<Loss<'a>>,
    /// Whether a package could be used, and that is no longer known.
    pub(super) is_in_doubt: bool,
}

/// Whether at least the general code loads.
pub(super) fn is_usable(status: PackageStatus) -> bool {
    matches!(status, PackageStatus::Ready | PackageStatus::Limited)
}

pub(super) fn has_usable_package(build: &Assessment<'_>) -> bool {
    let mut packages = build.packages().iter();
    packages.any(|package| !package.is_optional() && is_usable(package.status()))
}

/// The two builds on one GPU.
pub(super) struct Comparison<'c, 'a> {
    pub(super) gpu: Gpu,
    pub(super) old: &'c Assessment<'a>,
    pub(super) new: &'c Assessment<'a>,
    pub(super) counterparts: &'c Counterparts<'a>,
    pub(super) kernels: &'c Kernels<'a>,
}

impl<'a> Comparison<'_, 'a> {
    pub(super) fn losses(&self) -> Losses<'a> {
        let stopped = StoppedKernels::find(self.old, self.new, self.kernels);

        let mut losses = Losses::default();
        for (position, new) in self.new.packages().iter().enumerate() {
            if !self.counts(new) {
                continue;
            }
            let old = self.counterparts.old_of(position);
            let old = old.map(|position| self.old.packages()[position].status());
            self.compare_package(old, new, &stopped, &mut losses);
        }
        for (position, old) in self.old.packages().iter().enumerate() {
            if self.counts(old) && !self.counterparts.has_new(position) {
                self.compare_vanished(position, old, &mut losses);
            }
        }
        losses
    }

    fn counts(&self, package: &PackageVerdict<'_>) -> bool {
        !package.is_optional() && !are_for_other_cpu(package.files().iter().copied(), self.gpu)
    }

    fn compare_package(
        &self,
        old: Option<PackageStatus>,
        new: &PackageVerdict<'a>,
        stopped: &StoppedKernels<'a>,
        losses: &mut Losses<'a>,
    ) {
        let loss = |libraries| Loss {
            gpu: self.gpu,
            package: new.package(),
            name: new.name().to_owned(),
            status: [old, Some(new.status())],
            libraries,
        };

        // A package that brings code for this vendor for the first time has no status of its own
        // to fall from, but it can spoil a build that worked.
        let own = old.filter(|&status| status != PackageStatus::NotApplicable);
        let baseline = own.unwrap_or(self.old.status());
        let is_worse = is_usable(baseline)
            && match new.status() {
                PackageStatus::NotApplicable => own.is_some(),
                PackageStatus::Unknown => false,
                status => status > baseline,
            };

        let mut libraries = libraries_of(new, &stopped.lost);
        if is_worse && libraries.is_empty() {
            libraries = failing_libraries(new);
        }
        if is_worse || !libraries.is_empty() {
            losses.lost.push(loss(libraries));
        }

        let narrowed = libraries_of(new, &stopped.narrowed);
        if !narrowed.is_empty() {
            losses.narrowed.push(loss(narrowed));
        }
        losses.is_in_doubt |= is_usable(baseline) && new.status() == PackageStatus::Unknown;
    }

    /// For a package that was removed, or that has no GPU code any more.
    fn compare_vanished(&self, position: usize, old: &PackageVerdict<'a>, losses: &mut Losses<'a>) {
        if !is_usable(old.status()) {
            return;
        }

        // A package that is no longer needed is no loss, while others still serve the GPU.
        let successor = self.counterparts.release_without_code(position);
        if successor.is_none() && has_usable_package(self.new) {
            return;
        }
        if successor.is_none() && self.new.status() == PackageStatus::Unknown {
            losses.is_in_doubt = true;
            return;
        }
        losses.lost.push(Loss {
            gpu: self.gpu,
            package: successor.or(old.package()),
            name: old.name().to_owned(),
            status: [
                Some(old.status()),
                successor.map(|_| PackageStatus::NotApplicable),
            ],
            libraries: Vec::new(),
        });
    }
}

/// For each file of the new build, some of its kernels with their mangled names.
type KernelsByFile<'a> = HashMap<*const File, IndexMap<KernelId, &'a str>>;

/// The kernels that both builds have, and that only the old one loads.
#[derive(Default)]
struct StoppedKernels<'a> {
    lost: KernelsByFile<'a>,
    narrowed: KernelsByFile<'a>,
}

impl<'a> StoppedKernels<'a> {
    fn find(old: &Assessment<'a>, new: &Assessment<'a>, kernels: &Kernels<'a>) -> Self {
        let loaded = kernels_in_use(old, kernels);
        let still_loaded = kernels_that_may_load(new, kernels);
        let left_out = LeftOutModules::of(new);

        let mut stopped = Self::default();
        for verdict in new.verdict().files() {
            for judged in verdict.modules() {
                if !judged.counts || judged.verdict.outcome() == Outcome::NotApplicable {
                    continue;
                }
                let by_file = if left_out.is_for_other_gpus(judged.module) {
                    &mut stopped.narrowed
                } else if left_out.code_of(judged.module).is_none() {
                    &mut stopped.lost
                } else {
                    continue;
                };
                for kernel in kernels.in_module(judged.module) {
                    if loaded.contains(kernel.id) && !still_loaded.contains(kernel.id) {
                        let of_file = by_file.entry(verdict.file()).or_default();
                        of_file.insert(kernel.id, kernel.name);
                    }
                }
            }
        }
        stopped
    }
}

fn counting_modules<'v>(build: &'v Assessment<'_>) -> impl Iterator<Item = JudgedModule<'v>> {
    let files = build.verdict().files().iter();
    let modules = files.flat_map(FileVerdict::modules);
    modules.filter(|judged| judged.counts)
}

/// The kernels that certainly load, apart from idle ones and those of builds that are not chosen.
fn kernels_in_use(build: &Assessment<'_>, kernels: &Kernels<'_>) -> KernelSet {
    let left_out = LeftOutModules::of(build);
    let mut set = kernels.empty_set();
    for judged in counting_modules(build) {
        if judged.verdict.outcome() == Outcome::Loads
            && left_out.code_of(judged.module) != Some(LeftOutCode::Alternative)
            && let Some(position) = judged.verdict.image()
        {
            let image = &judged.module.images()[position];
            if !image.is_idle() {
                set.insert_all(kernels.in_image(image));
            }
        }
    }
    set
}

/// The kernels that are not known to fail.
fn kernels_that_may_load(build: &Assessment<'_>, kernels: &Kernels<'_>) -> KernelSet {
    let mut set = kernels.empty_set();
    for judged in counting_modules(build) {
        let images = judged.module.images();
        let chosen = judged.verdict.image().map(|position| &images[position]);
        match (judged.verdict.outcome(), chosen) {
            (Outcome::Loads, Some(image)) if image.kernels().is_some() => {
                set.insert_all(kernels.in_image(image));
            }
            (Outcome::Loads | Outcome::Unknown, _) => {
                for image in images {
                    set.insert_all(kernels.in_image(image));
                }
            }
            _ => {}
        }
    }
    set
}

fn libraries_of<'a>(
    package: &PackageVerdict<'a>,
    by_file: &KernelsByFile<'a>,
) -> Vec<LostKernels<'a>> {
    let mut libraries = Vec::new();
    for &file in package.files() {
        if let Some(kernels) = by_file.get(&std::ptr::from_ref(file)) {
            let kernels = kernels.values().copied().collect();
            libraries.push(LostKernels { file, kernels });
        }
    }
    libraries.sort_by_key(|library| Reverse(library.kernels.len()));
    libraries
}

/// The files with the package's worst problem, for where no kernel shows what was lost.
fn failing_libraries<'a>(package: &PackageVerdict<'a>) -> Vec<LostKernels<'a>> {
    let files = package.problems().first().map_or(&[][..], Problem::files);
    let without_kernels = |affected: &AffectedFile<'a>| LostKernels {
        file: affected.file(),
        kernels: Vec::new(),
    };
    files.iter().map(without_kernels).collect()
}
