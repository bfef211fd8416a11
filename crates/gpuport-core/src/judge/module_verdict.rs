//! The answer for one module.

use super::cause::{Cause, Lack};
use super::code::DriverError;
use super::outcome::{Outcome, Route};
use super::reason::Reason;
use crate::model::driver::Driver;
use std::collections::HashSet;

/// The image that the loader chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Choice {
    /// Its position among the module's images.
    pub(super) image: usize,
    pub(super) route: Route,
}

/// What one environment does with one module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleVerdict {
    /// False if the module holds nothing for this kind of driver.
    pub(super) applies: bool,
    pub(super) choice: Option<Choice>,
    pub(super) min_driver: Option<Driver>,
    pub(super) reasons: Vec<Reason>,
    pub(super) inferred: Vec<String>,
    pub(super) not_checked: Vec<&'static str>,
    /// Whether the chosen image was not read in full.
    pub(super) is_shallow: bool,
    /// Later drivers that may choose another image, though no reason advises them.
    pub(super) drivers_that_differ: Vec<Driver>,
}

impl ModuleVerdict {
    pub(super) fn applicable() -> Self {
        Self {
            applies: true,
            ..Self::default()
        }
    }

    pub(super) fn because(cause: impl Into<Cause>) -> Self {
        let mut verdict = Self::applicable();
        verdict.add(cause);
        verdict
    }

    pub(super) fn add(&mut self, cause: impl Into<Cause>) {
        self.reasons.push(Reason::new(cause));
    }

    /// Takes on the reasons and the driver of something without which the module does not load.
    pub(super) fn depend_on(&mut self, other: &Self) {
        if self.applies {
            self.min_driver = self.min_driver.max(other.min_driver);
            self.reasons.extend_from_slice(&other.reasons);
            self.sort_reasons();
        }
    }

    /// Puts certain reasons first, and otherwise keeps the order in which the driver meets them.
    pub(super) fn sort_reasons(&mut self) {
        self.reasons.sort_by_key(|reason| !reason.is_certain());
    }

    /// Never [`Outcome::Partial`].
    pub fn outcome(&self) -> Outcome {
        if !self.applies {
            Outcome::NotApplicable
        } else if self.reasons.iter().any(Reason::is_certain) {
            Outcome::Fails
        } else if self.reasons.is_empty() && self.choice.is_some() {
            Outcome::Loads
        } else {
            Outcome::Unknown
        }
    }

    /// How it loads, if it does.
    pub fn route(&self) -> Option<Route> {
        match self.outcome() {
            Outcome::Loads => self.choice.map(|choice| choice.route),
            _ => None,
        }
    }

    /// The index of the image that the loader chooses, even if that image then fails.
    pub fn image(&self) -> Option<usize> {
        self.choice.map(|choice| choice.image)
    }

    /// The oldest driver that loads the chosen image on this GPU.
    pub fn min_driver(&self) -> Option<Driver> {
        match self.outcome() {
            Outcome::Loads => self.min_driver,
            _ => None,
        }
    }

    /// What the driver would return, where it fails and that is known.
    pub fn driver_error(&self) -> Option<DriverError> {
        self.reasons.iter().find_map(Reason::driver_error)
    }

    /// Why it fails or is unknown: certain reasons first, nearest miss first.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    /// The reasons to show to people: without a missing SPIR-V extension that only repeats a
    /// missing capability, as `SPV_KHR_ray_query` does `RayQueryKHR`.
    pub fn distinct_reasons(&self) -> impl Iterator<Item = &Reason> {
        let mut covered = HashSet::new();
        for reason in &self.reasons {
            if let Some(Lack::Capability(extensions)) = reason.lack() {
                covered.extend(extensions.into_iter().map(|it| (it, reason.is_certain())));
            }
        }
        self.reasons.iter().filter(move |reason| {
            let Some(Lack::Extension(extensions)) = reason.lack() else {
                return true;
            };
            let is_covered = |name| {
                covered.contains(&(name, true)) || covered.contains(&(name, reason.is_certain()))
            };
            !extensions.into_iter().any(is_covered)
        })
    }

    /// Facts that the verdict rests on and that are inferred, not measured or documented.
    pub fn inferred(&self) -> &[String] {
        &self.inferred
    }

    /// What could matter and was not looked at: parts of the chosen image that were not read, and
    /// rules that no device file can answer. They leave the outcome alone.
    pub fn not_checked(&self) -> &[&'static str] {
        &self.not_checked
    }

    /// Whether none of the module's images is known to be built for the GPU.
    pub fn lacks_target(&self) -> bool {
        self.reasons.iter().any(Reason::is_missing_target)
    }

    /// Whether all that is certainly wrong is that the module was built for other hardware.
    pub(super) fn is_for_other_hardware(&self) -> bool {
        let mut certain = self.reasons.iter().filter(|reason| reason.is_certain());
        certain.all(Reason::is_for_other_hardware)
    }

    /// The later drivers on which the module might fare better.
    pub(super) fn drivers_worth_trying(&self) -> impl Iterator<Item = Driver> {
        let advised = self.reasons.iter().filter_map(Reason::better_driver);
        advised.chain(self.drivers_that_differ.iter().copied())
    }
}
