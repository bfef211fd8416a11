//! One library, or one family of loose files, on one GPU.

use super::inference::Inference;
use super::layout::{Entry, Form};
use super::member::{Fit, Member};
use super::status::Basis;
use super::structure::{Design, Structure};
use crate::judge::code::ReasonCode;
use crate::judge::environment::Environment;
use crate::judge::outcome::Route;
use crate::judge::selective::{matches_any, static_library_of};
use crate::model::driver::Driver;

/// A module, and why it does not count if it does not.
pub(super) struct Ruling<'j, 'a> {
    pub(super) member: Member<'j, 'a>,
    pub(super) left_out: Option<Inference>,
}

pub(super) struct Library<'j, 'a> {
    pub(super) entries: Vec<&'j Entry<'a>>,
    pub(super) rulings: Vec<Ruling<'j, 'a>>,
    /// Whether its general code is built for the GPU, or it has a set of modules for the GPU.
    pub(super) is_built: bool,
    /// Whether it is tied to one or two generations by `a` or `f` targets.
    pub(super) is_pinned: bool,
    /// How many generations its widest modules span.
    pub(super) span: usize,
    pub(super) general_size: u128,
    /// Whether it has more for the GPU than a helper's worth of PTX.
    pub(super) is_substantial: bool,
    /// Whether the package can do without it, so that it does not speak for the package.
    pub(super) is_side_library: bool,
}

/// How well one build of a library does. Less is better, and each field weighs more than all that
/// follow it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing {
    health: Health,
    /// The driver that it needs, whether or not the machine has it.
    driver: Option<Driver>,
    route: Option<Route>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Health {
    Loads,
    LacksPart,
    Unknown,
    Fails,
    NotBuilt,
    OtherHost,
}

impl<'j, 'a> Library<'j, 'a> {
    /// `members` are the modules that do real work; the entries are all of one form.
    pub(super) fn judge(
        entries: Vec<&'j Entry<'a>>,
        members: Vec<Member<'j, 'a>>,
        environment: &Environment,
    ) -> Self {
        let structure = Structure::of(&members, environment.gpu());
        let is_family = entries.iter().all(|entry| entry.form == Form::Loose);
        let has_member_for_gpu = members.iter().any(Member::is_for_gpu);

        let design = if is_family {
            structure.design_of_family()
        } else {
            structure.design()
        };
        let selective_by = if has_member_for_gpu {
            selective_by(&entries, &structure, environment)
        } else {
            None
        };

        let mut rulings = Vec::with_capacity(members.len());
        for mut member in members.iter().copied() {
            member.is_in_selective_library = selective_by.is_some();
            let left_out = if member.is_for_gpu() {
                // Structure alone never excuses a module that has an image for the GPU.
                let picked_by = selective_by.filter(|_| structure.has_substitute_for(&member));
                picked_by.map(Inference::OtherGpus)
            } else if structure.is_meant_for_others(&member, design) {
                Some(Inference::OtherGpus(Basis::Structure))
            } else {
                selective_by.map(Inference::OtherGpus)
            };
            rulings.push(Ruling { member, left_out });
        }

        Self {
            entries,
            rulings,
            is_built: design != Design::NotBuiltForGpu || selective_by.is_some(),
            is_pinned: structure.is_pinned(),
            span: structure.widest_span(),
            general_size: structure.general_size(),
            is_substantial: structure.is_substantial(),
            is_side_library: false,
        }
    }

    /// Leaves out every module that lacks the GPU. Those that are meant for it still count.
    pub(super) fn set_aside(&mut self, inference: Inference) {
        self.is_side_library = true;
        for ruling in &mut self.rulings {
            if !ruling.member.is_for_gpu() {
                ruling.left_out = Some(inference);
            }
        }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Member<'j, 'a>> {
        self.rulings.iter().map(|ruling| &ruling.member)
    }

    pub(super) fn standing(&self) -> Standing {
        let has_gaps = self
            .entries
            .iter()
            .any(|entry| !entry.file.gaps().is_empty());
        let mut standing = Standing {
            health: if has_gaps {
                Health::Unknown
            } else {
                Health::Loads
            },
            driver: None,
            route: None,
        };

        for ruling in self
            .rulings
            .iter()
            .filter(|ruling| ruling.left_out.is_none())
        {
            let verdict = ruling.member.verdict;
            let advised = verdict
                .reasons()
                .iter()
                .filter_map(|reason| reason.better_driver())
                .max();
            standing.health = standing.health.max(self.health_of(&ruling.member));
            standing.driver = standing.driver.max(verdict.min_driver()).max(advised);
            standing.route = standing.route.max(verdict.route());
        }
        standing
    }

    fn health_of(&self, member: &Member<'_, '_>) -> Health {
        let mut codes = member.verdict.reasons().iter().map(|reason| reason.code());
        match member.fit {
            Fit::Loads => Health::Loads,
            Fit::Unknown => Health::Unknown,
            Fit::Fails if codes.any(|code| code == ReasonCode::HostMismatch) => Health::OtherHost,
            Fit::Fails => Health::Fails,
            Fit::OtherHardware if self.is_built => Health::LacksPart,
            Fit::OtherHardware => Health::NotBuilt,
        }
    }
}

/// Who says that the library picks among its modules at run time, if anyone does.
fn selective_by(
    entries: &[&Entry<'_>],
    structure: &Structure<'_, '_, '_>,
    environment: &Environment,
) -> Option<Basis> {
    let path = entries.first()?.file.path();
    let is_named_in = |globs| {
        matches_any(globs, path)
            || static_library_of(path).is_some_and(|library| matches_any(globs, library))
    };

    if is_named_in(environment.selective_globs()) {
        return Some(Basis::User);
    }
    // A name does not make up for having next to nothing for the GPU.
    let is_known =
        is_named_in(&environment.catalog().selective_libraries) && structure.has_fair_share();
    is_known.then_some(Basis::Catalog)
}
