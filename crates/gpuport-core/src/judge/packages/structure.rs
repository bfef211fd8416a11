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
use super::sets;
use crate::catalog::gpu::Gpu;

/// Less than one part in this many is a token amount of a library.
const TOKEN_SHARE: u128 = 10;

/// So few modules may be a probe or a helper, and say nothing of what a library supports.
const LARGEST_SCRAP: usize = 2;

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
    /// Its modules span several generations, and its general code is built for the GPU.
    General {
        picks_by_gpu: bool,
    },
    /// Each module is for one generation, with a set for each GPU, and one set is this GPU's.
    SetForEachGpu,
    /// Each module is for one generation, most are for this GPU, and the rest look like leftovers.
    OneGeneration,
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
        if self.has_only_a_scrap() {
            return Design::NotBuiltForGpu;
        }
        if self.widest_span <= 1 {
            return self.design_without_general_code();
        }
        if is_most(&self.general, Member::is_for_gpu) {
            return Design::General {
                picks_by_gpu: self.picks_by_gpu(),
            };
        }

        // Where the general code is too little to speak for the library, its widest modules say
        // which GPUs it supports.
        let is_supported = self.widest().all(Member::is_for_gpu);
        if is_supported && (self.is_nearly_all_specialised() || self.has_baseline_tier()) {
            return Design::General { picks_by_gpu: true };
        }
        Design::NotBuiltForGpu
    }

    /// The same for loose files, of which one that was compiled for the GPU is enough.
    pub(super) fn design_of_family(&self) -> Design {
        if sets::has_machine_code_for_gpu(&self.all) || sets::include_gpu(&self.all) {
            Design::SetForEachGpu
        } else {
            Design::NotBuiltForGpu
        }
    }

    /// Whether the library has more than a helper's worth of PTX for the GPU.
    pub(super) fn is_substantial(&self) -> bool {
        sets::has_machine_code_for_gpu(&self.all) || self.count_for_gpu() > LARGEST_SCRAP
    }

    /// Whether a module that lacks the GPU is meant for others, in a library of this design.
    pub(super) fn is_meant_for_others(&self, member: &Member<'_, '_>, design: Design) -> bool {
        let is_data = self.has_registered && !member.is_registered();
        match design {
            Design::NotBuiltForGpu => false,
            Design::SetForEachGpu => true,
            Design::OneGeneration => is_data,
            Design::General { .. } if is_data || member.reach.is_newer_than(self.gpu) => true,
            // The module has older targets. It was forgotten when the others moved on, unless the
            // library picks by GPU and the module is either specialised or skips just this GPU.
            Design::General { picks_by_gpu } => {
                let is_specialised = 2 * member.reach.generations <= self.widest_span;
                picks_by_gpu && (is_specialised || member.reach.goes_beyond(self.gpu))
            }
        }
    }

    /// Whether a module skips the GPU, and specialised modules that load may take its place.
    ///
    /// cuSPARSE builds its blocked matrix kernels once for `sm_50 sm_60 sm_90 sm_100` with PTX, and
    /// once more for `sm_80` alone. An A100 could compile that PTX, but has no need to.
    pub(super) fn has_substitute_for(&self, member: &Member<'_, '_>) -> bool {
        let mut specialised = self.specialised.iter();
        member.skips(self.gpu) && specialised.any(|other| other.loads_natively())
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
        // Nobody embeds data for two GPUs by accident.
        let has_sets = sets::are_deliberate(&self.general)
            || (!self.has_registered && sets::count(&self.general) > 1);
        let main_code = if self.general.is_empty() {
            &self.all
        } else {
            &self.general
        };

        if has_sets && sets::include_gpu(&self.all) {
            Design::SetForEachGpu
        } else if !has_sets && is_most(main_code, Member::is_for_gpu) {
            Design::OneGeneration
        } else {
            Design::NotBuiltForGpu
        }
    }

    fn count_for_gpu(&self) -> usize {
        self.all.iter().filter(|member| member.is_for_gpu()).count()
    }

    fn widest(&self) -> impl Iterator<Item = &'s Member<'j, 'a>> {
        let general = self.general.iter().copied();
        general.filter(|member| member.reach.generations == self.widest_span)
    }

    /// Whether all that the GPU gets is a scrap, in a library whose substance is for other GPUs.
    fn has_only_a_scrap(&self) -> bool {
        if self.count_for_gpu() > LARGEST_SCRAP || self.has_fair_share() {
            return false;
        }
        // A little machine code is the library's own if only data outweighs it.
        self.specialised.len() > self.general.len() || !sets::has_machine_code_for_gpu(&self.all)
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
            && sets::include_gpu(&self.all)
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
        self.specialised.iter().any(is_sign) || sets::are_many(&self.specialised)
    }
}

/// Whether the test holds for at least half of the modules' code.
fn is_most<'j, 'a>(members: &[&Member<'j, 'a>], test: impl Fn(&Member<'j, 'a>) -> bool) -> bool {
    let passing = members.iter().copied().filter(|member| test(member));
    2 * size_of(passing) >= size_of(members.iter().copied())
}
