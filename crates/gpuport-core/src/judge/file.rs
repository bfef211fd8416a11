//! Judges the modules of one file, and decides which of them count.

use super::code::ReasonCode;
use super::environment::Environment;
use super::machine::DriverUnderTest;
use super::module;
use super::module_verdict::ModuleVerdict;
use super::outcome::{Route, Tally};
use super::reason::Reason;
use super::verdict::{FileVerdict, Slot};
use crate::model::file::File;
use crate::model::module::{Module, Role};
use crate::model::target::Api;
use std::collections::HashMap;

/// `opening` says whether the file itself can be opened, on which all of its modules depend.
pub(super) fn judge<'a>(
    file: &'a File,
    opening: Option<&ModuleVerdict>,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> FileVerdict<'a> {
    let judge_shape = |each| module::judge(each, file, environment, driver);
    let counts = counting_rule(file, environment.api());
    let modules = file.modules().iter().zip(file.shape_of_each_module());
    let slots = modules.map(|(each, &shape)| Slot {
        verdict: shape,
        counts: counts(each),
    });

    let mut verdict = FileVerdict {
        file,
        verdicts: file.distinct_modules().map(judge_shape).collect(),
        slots: slots.collect(),
        tally: Tally::default(),
        is_expected: false,
    };
    verdict.fall_back_on_units();
    if let Some(opening) = opening {
        for of_module in &mut verdict.verdicts {
            of_module.depend_on(opening);
        }
    }
    verdict.tally = verdict.count_outcomes();
    verdict
}

/// Tells whether a module of the file counts. Link inputs do only where there is nothing else.
pub(super) fn counting_rule(file: &File, api: Api) -> impl Fn(&Module) -> bool + use<> {
    let has_loadable = file
        .distinct_modules()
        .any(|each| each.role() == Role::Loadable && each.is_for(api));
    move |module| module.role() != Role::LinkInput || !has_loadable
}

impl FileVerdict<'_> {
    fn verdict_of(&self, position: usize) -> &ModuleVerdict {
        &self.verdicts[self.slots[position].verdict]
    }

    fn count_outcomes(&self) -> Tally {
        let outcomes: Vec<_> = self.verdicts.iter().map(ModuleVerdict::outcome).collect();
        let mut tally = Tally {
            gaps: self.file.gaps().len(),
            ..Tally::default()
        };
        for slot in self.slots.iter().filter(|slot| slot.counts) {
            tally.count(outcomes[slot.verdict]);
        }
        tally
    }

    /// With `nvcc -rdc`, a file holds a linked module and the units that it was linked from. If
    /// no image of the linked module fits the GPU, the driver links the units again.
    fn fall_back_on_units(&mut self) {
        // A file's linked modules share one list of units, which is linked again only once.
        let mut relinked_units: &[u64] = &[];
        for (position, linked) in self.file.modules().iter().enumerate() {
            if linked.units().is_empty() || !has_no_fitting_image(self.verdict_of(position)) {
                continue;
            }
            let is_relinked = std::ptr::eq(linked.units(), relinked_units);
            if is_relinked && !relinked_units.contains(&linked.offset()) {
                self.slots[position].counts = false;
            } else if let Some(units) = self.usable_units(position, linked) {
                self.slots[position].counts = false;
                self.count_as_relinked(&units);
                relinked_units = linked.units();
            }
        }
    }

    /// The positions of the module's units, if all are in the file and any holds code.
    fn usable_units(&self, position: usize, linked: &Module) -> Option<Vec<usize>> {
        let positions = linked
            .units()
            .iter()
            .map(|&offset| self.file.position_of(offset));
        let units: Vec<usize> = positions.collect::<Option<_>>()?;

        let has_code = units.iter().any(|&unit| self.verdict_of(unit).applies);
        (has_code && !units.contains(&position)).then_some(units)
    }

    fn count_as_relinked(&mut self, units: &[usize]) {
        // One link takes all units, so a unit whose image is chosen and refused fails them all.
        let link_failure = self.first_refusal(units);

        // Units that shared a verdict go on sharing one.
        let mut replacements = HashMap::new();
        for &unit in units {
            let own = self.slots[unit].verdict;
            let replacement = *replacements.entry(own).or_insert_with(|| {
                let verdict = relinked(&self.verdicts[own], &link_failure);
                self.verdicts.push(verdict);
                self.verdicts.len() - 1
            });
            self.slots[unit] = Slot {
                verdict: replacement,
                counts: true,
            };
        }
    }

    fn first_refusal(&self, units: &[usize]) -> Vec<Reason> {
        let mut verdicts = units.iter().map(|&unit| self.verdict_of(unit));
        let refused = verdicts.find(|verdict| is_refused(verdict));
        refused
            .map(|verdict| verdict.reasons.clone())
            .unwrap_or_default()
    }
}

fn has_no_fitting_image(verdict: &ModuleVerdict) -> bool {
    let is_no_image = |reason: &Reason| reason.code() == ReasonCode::NoCompatibleImage;
    verdict.choice.is_none() && verdict.reasons.iter().any(is_no_image)
}

/// Whether an image was chosen, and then fails or may.
fn is_refused(verdict: &ModuleVerdict) -> bool {
    verdict.choice.is_some() && !verdict.reasons.is_empty()
}

/// A unit's verdict when it is linked with others, given the reasons why that link fails.
fn relinked(alone: &ModuleVerdict, link_failure: &[Reason]) -> ModuleVerdict {
    let mut verdict = alone.clone();
    if let Some(choice) = &mut verdict.choice {
        choice.route = Route::Link;
    }
    if alone.applies && !is_refused(alone) {
        verdict.reasons = [link_failure, &alone.reasons].concat();
        verdict.sort_reasons();
    }
    verdict
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    /// A module that was linked for sm_80, and a unit for each list of images.
    fn separately_compiled(units: [Vec<Image>; 2]) -> Statement {
        let offsets = vec![100, 200];
        let mut modules = vec![fat_binary([cubin("sm_80")]).with_units(offsets.clone())];
        for (offset, images) in offsets.into_iter().zip(units) {
            let unit = Module::new(Container::FatBinary, offset, 100, images);
            modules.push(unit.with_role(Role::LinkInput));
        }
        statement([library("app", modules)])
    }

    #[test]
    fn units_count_only_when_the_linked_module_does_not_fit() {
        let program = separately_compiled([vec![ptx("sm_80", "7.0")], vec![ptx("sm_80", "7.0")]]);

        let native = program.check(&environment("a100"));
        assert_eq!(native.tally().loads, 1);
        assert_eq!(native.route(), Some(Route::Native));

        let relinked = program.check(&environment("h100"));
        assert_eq!(relinked.tally().loads, 2);
        assert_eq!(relinked.route(), Some(Route::Link));
    }

    #[test]
    fn a_unit_with_nothing_for_the_gpu_loses_only_its_own_kernels() {
        let program = separately_compiled([vec![ptx("sm_80", "7.0")], vec![cubin("sm_80")]]);
        assert_eq!(
            program.check(&environment("h100")).outcome(),
            Outcome::Partial
        );
    }

    #[test]
    fn a_unit_that_is_refused_fails_the_whole_link() {
        let program = separately_compiled([vec![ptx("sm_80", "7.0")], vec![ptx("sm_80", "9.0")]]);
        assert_eq!(program.check(&environment("h100@570")).tally().fails, 2);
    }
}
