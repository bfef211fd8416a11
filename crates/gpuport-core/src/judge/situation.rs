//! A GPU with one driver: whether they go together, and whether the driver meets a floor.

use crate::catalog::{self, Evidence, Source};
use crate::{
    Api, Driver, DriverError, Environment, File, Gpu, ModuleVerdict, Os, Reason, ReasonCode,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum DriverUnderTest {
    /// The caller's. A branch means its newest release.
    Named(Driver),
    /// A step in the search for the oldest driver that works. A branch means its first release.
    Candidate(Driver),
}

pub(super) struct Situation<'a> {
    pub(super) gpu: Gpu,
    pub(super) driver: DriverUnderTest,
    pub(super) file: &'a File,
    pub(super) environment: &'a Environment,
}

/// Where the search starts. A GPU newer than the catalog needs a driver newer than the catalog.
pub(super) fn oldest_driver(gpu: Gpu) -> Driver {
    gpu.first_driver()
        .unwrap_or_else(|| match (gpu.api(), gpu.generation()) {
            (Api::Rocm, Some(_)) => catalog::OLDEST_ROCM.into(),
            (Api::Rocm, None) => catalog::NEWEST_ROCM.into(),
            _ => catalog::NEWEST.linux_driver(),
        })
}

impl Situation<'_> {
    pub(super) fn driver(&self) -> Driver {
        let (DriverUnderTest::Named(driver) | DriverUnderTest::Candidate(driver)) = self.driver;
        driver
    }

    pub(super) fn os(&self) -> Option<Os> {
        self.environment.host().os().or(self.file.host().os())
    }

    pub(super) fn has(&self, floor: Driver) -> bool {
        match self.driver {
            DriverUnderTest::Named(driver) => driver.is_at_least(floor),
            DriverUnderTest::Candidate(driver) => driver.oldest().is_at_least(floor),
        }
    }

    /// Whether the catalog describes this driver. One that is still being searched for could be any.
    pub(super) fn is_driver_known(&self) -> bool {
        matches!(self.driver, DriverUnderTest::Named(_)) && !self.is_driver_after_catalog()
    }

    fn is_driver_after_catalog(&self) -> bool {
        match self.driver().rocm() {
            Some(version) => version > catalog::NEWEST_ROCM,
            None => self.driver().nvidia_branch() > catalog::NEWEST.linux_driver().nvidia_branch(),
        }
    }

    /// Why this driver cannot be used with this GPU at all.
    pub(super) fn refuse_driver(&self) -> Option<Reason> {
        let (gpu, driver) = (self.gpu, self.driver());
        let lacks = |message: String| {
            let reason = Reason::failure(ReasonCode::DriverLacksGpu, message).about(gpu);
            if gpu.api() == Api::Cuda {
                reason.seen_as(DriverError::NoDevice)
            } else {
                reason
            }
        };
        if driver.api() != gpu.api() {
            let message = format!(
                "{} is another vendor's than {}",
                driver.in_words(),
                gpu.in_words()
            );
            return Some(Reason::doubt(ReasonCode::NotInCatalog, message));
        }
        if gpu.generation().is_none() && gpu.api() == Api::Cuda && self.is_driver_known() {
            let message = format!("the catalog does not know which drivers support {gpu}");
            return Some(Reason::doubt(ReasonCode::NotInCatalog, message).about(gpu));
        }
        if let Some(first) = gpu.first_driver().filter(|&first| !self.has(first)) {
            return Some(
                lacks(format!(
                    "{} is older than {}",
                    driver.in_words(),
                    gpu.in_words()
                ))
                .fixed_by_driver(first),
            );
        }
        let architecture = catalog::architecture_of(gpu.sm()?)?;
        let last = architecture
            .last_branch
            .filter(|_| architecture.is_dropped_by(driver))?;
        Some(
            lacks(format!(
                "driver {driver} no longer supports {}",
                gpu.in_words()
            ))
            .fixed_by(format!("stay on {last}")),
        )
    }

    /// A verdict that holds what is known of the GPU and the driver, and nothing yet of the module.
    pub(super) fn start_verdict(&self) -> ModuleVerdict {
        let mut verdict = ModuleVerdict {
            min_driver: self.gpu.first_driver(),
            ..ModuleVerdict::applicable()
        };
        match self.gpu.source() {
            Some(source) => note_source(
                &mut verdict,
                &format!("the drivers of {}", self.gpu),
                source,
            ),
            None => verdict.inferred.push(format!(
                "{} is not in the catalog; today's rules are applied",
                self.gpu
            )),
        }
        if self.is_driver_after_catalog() {
            let driver = self.driver().in_words();
            verdict.inferred.push(format!(
                "{driver} is newer than the catalog, and is taken to drop nothing"
            ));
        }
        verdict
    }

    /// The floor of a GPU that the catalog lacks stays unknown.
    pub(super) fn raise_floor(&self, verdict: &mut ModuleVerdict, floor: Driver) {
        if self.gpu.generation().is_some() {
            verdict.min_driver = verdict.min_driver.max(Some(floor));
        }
    }

    /// Raises the verdict's floor. If the driver is under it, adds the reason that `too_old` gives.
    pub(super) fn require(
        &self,
        verdict: &mut ModuleVerdict,
        floor: Driver,
        too_old: impl FnOnce(Reason) -> Reason,
        what: &str,
    ) {
        self.raise_floor(verdict, floor);
        if !self.has(floor) {
            let reason = Reason::failure(
                ReasonCode::DriverTooOld,
                format!("{what} needs {}", floor.in_words()),
            );
            verdict.reasons.push(too_old(self.advise(reason, floor)));
        }
    }

    /// Advises a later driver, unless the GPU was dropped before it.
    pub(super) fn advise(&self, reason: Reason, floor: Driver) -> Reason {
        match self.gpu.last_driver() {
            Some(last) if !last.is_at_least(floor) => {
                reason.fixed_by(format!("no driver after {last} supports this GPU"))
            }
            _ => reason.fixed_by_driver(floor),
        }
    }
}

pub(super) fn note_source(verdict: &mut ModuleVerdict, fact: &str, source: Source) {
    if source.evidence() == Evidence::Inferred {
        verdict
            .inferred
            .push(format!("{fact}: taken from {}", source.name()));
    }
}
