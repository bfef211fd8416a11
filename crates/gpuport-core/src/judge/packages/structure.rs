//! Decides from a library's structure alone whether it is built for a GPU, and which of its
//! modules are meant for others.
//!
//! A library's *general* modules are the registered ones that span more than half as many
//! generations as its *widest* do. The other registered ones are *specialised*, and what is not
//! registered is *data*. In this library the first line is general, and an A100 needs only that:
//!
//! ```text
//! 27 modules   sm_70 sm_75 sm_80 sm_89 sm_90 sm_100 sm_120
//! 19 modules   sm_90a
//!  7 modules   sm_75
//! ```

use super::member::{Member, size_of};
use crate::catalog::gpu::Gpu;
use crate::model::target::Target;
use indexmap::IndexMap;
use std::collections::{BTreeSet, HashMap};

/// Less than one part in this many is a token amount of a library.
const TOKEN_SHARE: u128 = 10;

/// So few modules may be a probe or a helper, and say nothing of what a library supports.
const LARGEST_SCRAP: usize = 2;

/// This many different lists of targets are no accident of an incremental build.
const DELIBERATE_TARGET_LISTS: usize = 3;

/// Two sets of at least this many modules each, about equal in number, are one set built twice.
const SMALLEST_TWIN_SET: usize = 3;

/// A GPU is served if it has at least one module for this many of the best served GPU's.
const SMALLEST_SET_SHARE: usize = 20;

type Members<'s, 'j, 'a> = Vec<&'s Member<'j, 'a>>;

pub(super) struct Structure<'s, 'j, 'a> {
    gpu: Option<Gpu>,
    all: Members<'s, 'j, 'a>,
    /// False if every module is data. The data then takes the place of registered modules.
    has_registered: bool,
    widest_span: usize,
    general: Members<'s, 'j, 'a>,
    specialised: Members<'s, 'j, 'a>,
}

/// What the structure says of a library on one GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Design {
    NotBuiltForGpu,
    /// It has a set of modules for each GPU that it supports, and one of them is this GPU's.
    SetForEachGpu,
    /// Most of its general code is built for the GPU.
    General {
        picks_by_gpu: bool,
    },
    /// Most of it is built for the GPU, and nothing suggests that the rest is left out on purpose.
    Uniform,
}

impl<'s, 'j, 'a> Structure<'s, 'j, 'a> {
    pub(super) fn of(members: &'s [Member<'j, 'a>], gpu: Option<Gpu>) -> Self {
        let has_registered = members.iter().any(Member::is_registered);
        let registered = members
            .iter()
            .filter(|member| member.is_registered() == has_registered);
        let widest_span = registered
            .clone()
            .map(|member| member.reach.generations)
            .max()
            .unwrap_or(0);
        let (general, specialised) =
            registered.partition(|member| 2 * member.reach.generations > widest_span);

        Self {
            gpu,
            all: members.iter().collect(),
            has_registered,
            widest_span,
            general,
            specialised,
        }
    }

    pub(super) fn widest_span(&self) -> usize {
        self.widest_span
    }

    /// The size of the general code, or of all code where none is general.
    pub(super) fn general_size(&self) -> u128 {
        let members = if self.general.is_empty() {
            &self.all
        } else {
            &self.general
        };
        size_of(members.iter().copied())
    }

    /// Whether most of it is tied to one or two generations by `a` or `f` targets.
    pub(super) fn is_pinned(&self) -> bool {
        self.widest_span <= 2 && is_most(&self.all, |member| member.reach.is_pinned)
    }

    pub(super) fn design(&self) -> Design {
        if self.widest_span <= 1 {
            return self.design_without_general_code();
        }
        if is_most(&self.general, Member::is_for_gpu) && !self.has_only_a_scrap() {
            return Design::General {
                picks_by_gpu: self.picks_by_gpu(),
            };
        }

        // Where the general code is too little to speak for the library, its widest modules say
        // which GPUs it supports.
        let mut widest = self.widest();
        if widest.all(Member::is_for_gpu)
            && (self.is_nearly_all_specialised() || self.has_baseline_tier())
        {
            return Design::SetForEachGpu;
        }
        Design::NotBuiltForGpu
    }

    /// Whether a module that lacks the GPU is meant for others, in a library of this design.
    pub(super) fn is_meant_for_others(&self, member: &Member<'_, '_>, design: Design) -> bool {
        let is_data = self.has_registered && !member.is_registered();
        match design {
            Design::NotBuiltForGpu => is_data,
            Design::SetForEachGpu => true,
            Design::Uniform => is_data,
            Design::General { picks_by_gpu } => {
                if is_data || member.reach.is_newer_than(self.gpu) {
                    return true;
                }
                // Where nothing shows that the library picks by GPU, the module was forgotten when
                // the others moved on. So was general code that stops short of the GPU.
                let is_specialised = 2 * member.reach.generations <= self.widest_span;
                picks_by_gpu && (is_specialised || member.reach.goes_beyond(self.gpu))
            }
        }
    }

    /// Whether the library has a fair amount of code for the GPU, by number of modules or by size.
    pub(super) fn has_fair_share(&self) -> bool {
        let for_gpu: Members<'_, '_, '_> = self
            .all
            .iter()
            .copied()
            .filter(|member| member.is_for_gpu())
            .collect();
        let is_fair = |part: u128, whole: u128| part * TOKEN_SHARE >= whole;
        is_fair(for_gpu.len() as u128, self.all.len() as u128)
            || is_fair(size_of(for_gpu), size_of(self.all.iter().copied()))
    }

    fn design_without_general_code(&self) -> Design {
        if self.is_set_for_each_gpu() {
            return if has_set_for_gpu(&self.all) {
                Design::SetForEachGpu
            } else {
                Design::NotBuiltForGpu
            };
        }
        let main_code = if self.general.is_empty() {
            &self.all
        } else {
            &self.general
        };
        if is_most(main_code, Member::is_for_gpu) {
            Design::Uniform
        } else {
            Design::NotBuiltForGpu
        }
    }

    /// Whether modules that are each for one generation were built so on purpose. A program with
    /// one unit for sm_80 and another for sm_90 was not.
    fn is_set_for_each_gpu(&self) -> bool {
        let machine_code = with_machine_code(&self.general);
        let counts: Vec<usize> = count_by_targets(&machine_code).into_values().collect();
        match counts[..] {
            [] | [_] => false,
            [first, second] => {
                let fewer = first.min(second);
                let are_twins = fewer >= SMALLEST_TWIN_SET && 2 * fewer >= first.max(second);
                !self.has_registered || are_twins || repeats_a_kernel(&machine_code)
            }
            _ => true,
        }
    }

    fn widest(&self) -> impl Iterator<Item = &'s Member<'j, 'a>> {
        let general = self.general.iter().copied();
        general.filter(|member| member.reach.generations == self.widest_span)
    }

    /// Whether all that the GPU gets is a scrap of general code, in a library whose substance is
    /// modules for other GPUs.
    fn has_only_a_scrap(&self) -> bool {
        let for_gpu = self.all.iter().filter(|member| member.is_for_gpu()).count();
        for_gpu <= LARGEST_SCRAP
            && self.specialised.len() > self.general.len()
            && !self.has_fair_share()
    }

    fn is_nearly_all_specialised(&self) -> bool {
        let general_size = self.general_size();
        let for_gpu = self
            .all
            .iter()
            .copied()
            .filter(|member| member.is_for_gpu());
        general_size * TOKEN_SHARE < size_of(self.all.iter().copied())
            && size_of(for_gpu) > general_size
            && has_set_for_gpu(&self.all)
    }

    /// Whether the widest modules are a baseline, and the rest are faster tiers that start one
    /// generation later or more. A few old modules left in a library that has dropped several
    /// generations are not.
    fn has_baseline_tier(&self) -> bool {
        let starts_one_later = |member: &&Member<'_, '_>| {
            member.reach.is_newer_than(self.gpu) && member.reach.generations + 1 == self.widest_span
        };
        let mut lacking = self.general.iter().filter(|member| !member.is_for_gpu());

        let has_baseline = self.widest().count() > LARGEST_SCRAP;
        let has_pinned_tier = self.specialised.iter().any(|member| member.reach.is_pinned);
        has_baseline && has_pinned_tier && lacking.all(starts_one_later)
    }

    /// Whether the specialised modules show that the library picks among them by GPU.
    fn picks_by_gpu(&self) -> bool {
        let is_sign = |member: &&Member<'_, '_>| {
            let reach = member.reach;
            reach.is_pinned
                || reach.is_newer_than(self.gpu)
                || (reach.has_machine_code && member.is_for_gpu())
        };
        let target_lists = count_by_targets(&with_machine_code(&self.specialised));
        self.specialised.iter().any(is_sign) || target_lists.len() >= DELIBERATE_TARGET_LISTS
    }
}

/// Whether the test holds for at least half of the modules' code.
fn is_most<'j, 'a>(members: &[&Member<'j, 'a>], test: impl Fn(&Member<'j, 'a>) -> bool) -> bool {
    let passing = members.iter().copied().filter(|member| test(member));
    2 * size_of(passing) >= size_of(members.iter().copied())
}

fn with_machine_code<'s, 'j, 'a>(members: &[&'s Member<'j, 'a>]) -> Members<'s, 'j, 'a> {
    members
        .iter()
        .copied()
        .filter(|member| member.reach.has_machine_code)
        .collect()
}

fn count_by_targets<'j>(members: &[&Member<'j, '_>]) -> IndexMap<&'j BTreeSet<Target>, usize> {
    let mut counts = IndexMap::new();
    for member in members {
        *counts.entry(&member.reach.targets).or_default() += 1;
    }
    counts
}

/// Whether the GPU has modules in a number like other GPUs'. A lone piece of PTX that compiles
/// anywhere is no set.
fn has_set_for_gpu(members: &[&Member<'_, '_>]) -> bool {
    let largest_set = count_by_targets(members).into_values().max().unwrap_or(0);
    let for_gpu = || members.iter().filter(|member| member.is_for_gpu());

    let has_own_code = for_gpu().any(|member| member.reach.has_machine_code);
    let share = if has_own_code { SMALLEST_SET_SHARE } else { 2 };
    for_gpu().count() * share > largest_set
}

/// Whether one kernel is in modules of different targets.
fn repeats_a_kernel(members: &[&Member<'_, '_>]) -> bool {
    let mut first_targets = HashMap::new();
    for member in members {
        if let Some(kernel) = member.module.example_kernel() {
            let targets = &member.reach.targets;
            if *first_targets.entry(kernel).or_insert(targets) != targets {
                return true;
            }
        }
    }
    false
}
