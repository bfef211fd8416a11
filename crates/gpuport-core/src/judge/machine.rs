//! A GPU with one driver: whether they go together, and whether the driver meets a floor.

use super::cause::Cause;
use super::environment::{Environment, PtxJit};
use super::explanation::Upgrade;
use super::module_verdict::ModuleVerdict;
use crate::catalog::facts::Catalog;
use crate::catalog::gpu::Gpu;
use crate::catalog::source::{Evidence, Source};
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::host::Os;
use crate::model::target::Api;
use std::fmt::Display;

#[derive(Clone, Copy, Debug)]
pub(super) enum DriverUnderTest {
    /// The caller's. A branch means its newest release.
    Named(Driver),
    /// A step in the search for the oldest driver that works. A branch means its first release.
    Candidate(Driver),
}

/// The machine on which the modules of one file are judged.
pub(super) struct Machine {
    pub(super) gpu: Gpu,
    driver: DriverUnderTest,
    pub(super) ptx_jit: PtxJit,
    /// The system whose driver numbers apply.
    pub(super) os: Option<Os>,
}

impl Machine {
    pub(super) fn new(
        gpu: Gpu,
        driver: DriverUnderTest,
        environment: &Environment,
        file: &File,
    ) -> Self {
        Self {
            gpu,
            driver,
            ptx_jit: environment.ptx_jit(),
            os: environment.host().or(file.host()).os(),
        }
    }

    pub(super) fn catalog(&self) -> &'static Catalog {
        self.gpu.catalog()
    }

    pub(super) fn driver(&self) -> Driver {
        match self.driver {
            DriverUnderTest::Named(driver) | DriverUnderTest::Candidate(driver) => driver,
        }
    }

    /// Whether the driver is `floor` or later.
    pub(super) fn has(&self, floor: Driver) -> bool {
        match self.driver {
            DriverUnderTest::Named(driver) => driver.is_at_least(floor),
            DriverUnderTest::Candidate(driver) => driver.oldest().is_at_least(floor),
        }
    }

    /// Whether the catalog describes this driver. One that is being searched for could be any.
    pub(super) fn is_driver_known(&self) -> bool {
        match self.driver {
            DriverUnderTest::Named(driver) => !self.catalog().ends_before(driver),
            DriverUnderTest::Candidate(_) => false,
        }
    }

    fn is_gpu_known(&self) -> bool {
        self.gpu.generation().is_some()
    }

    /// Why this driver cannot be used with this GPU at all.
    pub(super) fn mismatch(&self) -> Option<Cause> {
        let gpu = self.gpu;
        let driver = self.driver();

        if driver.api() != gpu.api() {
            return Some(Cause::OtherVendorsDriver { gpu, driver });
        }
        if gpu.api() == Api::Cuda && !self.is_gpu_known() && self.is_driver_known() {
            return Some(Cause::GpuNotInCatalog(gpu));
        }
        if let Some(first) = gpu.first_driver()
            && !self.has(first)
        {
            return Some(Cause::DriverOlderThanGpu { gpu, driver, first });
        }
        if let Some(last) = gpu.last_driver()
            && gpu.is_dropped_by(driver)
        {
            return Some(Cause::DriverDroppedGpu { gpu, driver, last });
        }
        None
    }

    /// A verdict that holds what is known of the GPU and the driver, and nothing yet of a module.
    pub(super) fn start_verdict(&self) -> ModuleVerdict {
        let gpu = self.gpu;
        let mut verdict = ModuleVerdict::applicable();
        verdict.min_driver = gpu.first_driver();

        match gpu.source() {
            Some(source) => {
                note_if_inferred(&mut verdict, format_args!("the drivers of {gpu}"), source)
            }
            None => {
                let note = format!("{gpu} is not in the catalog; today's rules are applied");
                verdict.inferred.push(note);
            }
        }
        if self.catalog().ends_before(self.driver()) {
            let driver = self.driver().in_words();
            let note = format!(
                "{driver} is newer than the catalog, and is taken to load all that earlier ones do"
            );
            verdict.inferred.push(note);
        }
        verdict
    }

    /// Records that the module needs `floor`, and says whether the driver meets it.
    pub(super) fn require(&self, floor: Driver, verdict: &mut ModuleVerdict) -> bool {
        // A GPU that the catalog lacks needs a driver that is not known, whatever the module needs.
        if self.is_gpu_known() {
            verdict.min_driver = verdict.min_driver.max(Some(floor));
        }
        self.has(floor)
    }

    /// Whether this GPU can move to the driver `floor`.
    pub(super) fn upgrade_to(&self, floor: Driver) -> Upgrade {
        match self.gpu.last_driver() {
            Some(last) if !last.is_at_least(floor) => Upgrade::Impossible { last },
            _ => Upgrade::To(floor),
        }
    }
}

pub(super) fn note_if_inferred(verdict: &mut ModuleVerdict, fact: impl Display, source: Source) {
    if source.evidence() == Evidence::Inferred {
        verdict
            .inferred
            .push(format!("{fact}: taken from {}", source.name()));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{codes, cubin, fat_binary, judge, ptx};
    use crate::{Outcome, ReasonCode};

    #[test]
    fn a_driver_must_be_of_the_gpus_time() {
        let too_old = judge(fat_binary([cubin("sm_90")]), "h100@470");
        assert_eq!(codes(&too_old), [ReasonCode::DriverLacksGpu]);

        let too_new = judge(fat_binary([cubin("sm_70")]), "v100@590");
        assert_eq!(codes(&too_new), [ReasonCode::DriverLacksGpu]);
    }

    #[test]
    fn another_vendors_driver_says_nothing() {
        let verdict = judge(fat_binary([cubin("sm_90")]), "h100@rocm6.3");
        assert_eq!(verdict.outcome(), Outcome::Unknown);
    }

    #[test]
    fn a_future_gpu_is_unknown_on_a_driver_of_today() {
        let module = || fat_binary([ptx("sm_90", "8.0")]);
        assert_eq!(judge(module(), "sm_150@580").outcome(), Outcome::Unknown);

        let any_driver = judge(module(), "sm_150");
        assert_eq!(any_driver.outcome(), Outcome::Loads);
        assert_eq!(any_driver.min_driver(), None);
    }
}
