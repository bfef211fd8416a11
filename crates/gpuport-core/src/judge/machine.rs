//! A GPU with one driver: whether they go together, and whether the driver meets a floor.

use super::cause::Cause;
use super::environment::{Environment, PtxJit};
use super::explanation::Upgrade;
use super::module_verdict::ModuleVerdict;
use super::numbering::Numbering;
use crate::catalog::facts::Catalog;
use crate::catalog::floors::Floor;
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
    /// The release that stands for a HIP runtime in the input, whatever is installed.
    Brought(Driver),
}

/// The machine on which the modules of one file are judged.
pub(super) struct Machine {
    pub(super) gpu: Gpu,
    driver: DriverUnderTest,
    /// Whether the driver itself listed the GPU.
    is_reported: bool,
    numbering: Numbering,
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
        let os = environment.host().or(file.host()).os();
        let numbering = match driver {
            DriverUnderTest::Named(driver) => Numbering::of_named(driver, gpu, os),
            _ => Numbering::of_system(os),
        };
        Self {
            gpu,
            driver,
            is_reported: environment.is_reported(),
            numbering,
            ptx_jit: environment.ptx_jit(),
            os: if numbering.is_windows() {
                Some(Os::Windows)
            } else {
                os
            },
        }
    }

    pub(super) fn catalog(&self) -> &'static Catalog {
        self.gpu.catalog()
    }

    pub(super) fn driver(&self) -> Driver {
        match self.driver {
            DriverUnderTest::Named(driver)
            | DriverUnderTest::Candidate(driver)
            | DriverUnderTest::Brought(driver) => driver,
        }
    }

    /// The floor as this machine's drivers are numbered.
    pub(super) fn own_floor(&self, floor: Floor) -> Driver {
        self.numbering.restate(floor.on(self.os), self.gpu)
    }

    /// Whether the driver is `floor` or later.
    pub(super) fn has(&self, floor: Driver) -> bool {
        match self.driver {
            DriverUnderTest::Named(driver) => self.numbering.meets(driver, floor, self.gpu),
            DriverUnderTest::Candidate(driver) | DriverUnderTest::Brought(driver) => {
                driver.oldest().is_at_least(floor)
            }
        }
    }

    /// Whether the catalog describes this driver. One that is being searched for could be any.
    pub(super) fn is_driver_known(&self) -> bool {
        match self.driver {
            DriverUnderTest::Named(driver) => !self.catalog().ends_before(driver),
            DriverUnderTest::Candidate(_) => false,
            DriverUnderTest::Brought(_) => true,
        }
    }

    /// Whether the catalog describes the driver, and knows of no driver that has the GPU.
    fn is_gpu_newer_than_catalog(&self) -> bool {
        !self.gpu.has_known_drivers() && self.is_driver_known() && !self.is_reported
    }

    /// Why this driver cannot be used with this GPU at all.
    pub(super) fn mismatch(&self) -> Option<Cause> {
        let gpu = self.gpu;
        let driver = self.driver();

        if driver.api() != gpu.api() {
            return Some(Cause::OtherVendorsDriver { gpu, driver });
        }
        if let Numbering::JetPack(jetpack) = self.numbering {
            return self.jetpack_mismatch(jetpack);
        }
        if let Some(earliest) = gpu.earliest_driver()
            && !self.has(earliest)
            && !self.is_reported
        {
            let first = gpu.first_driver().map(|first| self.for_upgrade(first));
            return Some(Cause::DriverOlderThanGpu { gpu, driver, first });
        }
        if gpu.api() == Api::Cuda && self.is_gpu_newer_than_catalog() {
            return Some(Cause::GpuNotInCatalog(gpu));
        }
        if let Some(last) = gpu.last_driver()
            && gpu.is_dropped_by(driver)
        {
            return Some(Cause::DriverDroppedGpu { gpu, driver, last });
        }
        None
    }

    fn jetpack_mismatch(&self, jetpack: Driver) -> Option<Cause> {
        let gpu = self.gpu;
        let driver = self.driver();
        let supporting: Vec<Driver> = self.catalog().jetpacks_for(gpu.sm()?).collect();
        if supporting.contains(&jetpack) {
            return None;
        }

        let next = supporting.iter().copied().find(|&each| each > jetpack);
        Some(match (next, supporting.last()) {
            (first @ Some(_), _) => Cause::DriverOlderThanGpu { gpu, driver, first },
            (None, Some(&last)) => Cause::DriverDroppedGpu { gpu, driver, last },
            (None, None) => Cause::NotAJetson { gpu, driver },
        })
    }

    /// Set where the driver knows the GPU's chip, but had not listed the GPU yet. Drivers
    /// sometimes run a product before they name it.
    fn doubt_about_gpu(&self) -> Option<Cause> {
        if self.is_reported {
            return None;
        }
        if self.is_gpu_newer_than_catalog() {
            return Some(Cause::GpuNotInCatalog(self.gpu));
        }
        let gpu = self.gpu;
        let driver = self.driver();
        let branch = self.catalog().releases.branch_containing(driver);

        // A late product is added to several branches, and then is in every release that follows.
        let listings = gpu.first_listings();
        let is_added_to_branch =
            |&first: &Driver| Some(first.whole_branch()) == branch && self.has(first);
        if self.has(*listings.last()?) || listings.iter().any(is_added_to_branch) {
            return None;
        }
        let next = listings.into_iter().find(|&first| !self.has(first));
        let next = next.map(|next| self.for_upgrade(next));
        Some(Cause::DriverMayLackGpu { gpu, driver, next })
    }

    /// A Linux release means nothing to a user of Windows, who is told its branch.
    fn for_upgrade(&self, linux: Driver) -> Driver {
        let is_named = matches!(self.driver, DriverUnderTest::Named(_));
        let branch = linux.whole_branch();
        if is_named && self.numbering.is_windows() && !self.has(branch) {
            return branch;
        }
        linux
    }

    /// A verdict that holds what is known of the GPU and the driver, and nothing yet of a module.
    pub(super) fn start_verdict(&self) -> ModuleVerdict {
        let gpu = self.gpu;
        let mut verdict = ModuleVerdict::applicable();
        let first = gpu.first_driver();
        verdict.min_driver = first.map(|first| self.numbering.restate(first, gpu));
        if self.is_reported && first.is_some_and(|first| !self.has(first)) {
            verdict.min_driver = Some(self.driver());
        }
        if let Some(doubt) = self.doubt_about_gpu() {
            verdict.add(doubt);
        }

        match gpu.source().filter(|_| gpu.has_known_drivers()) {
            Some(_) if matches!(self.numbering, Numbering::JetPack(_)) => {}
            Some(source) => {
                note_if_inferred(&mut verdict, format_args!("the drivers of {gpu}"), source)
            }
            None => {
                let note = format!(
                    "the drivers of {gpu} are not in the catalog; today's rules are applied"
                );
                verdict.inferred.push(note);
            }
        }
        if let DriverUnderTest::Brought(release) = self.driver {
            let note = format!(
                "the input brings its own HIP runtime, which is taken to be that of ROCm {release}"
            );
            verdict.inferred.push(note);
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
        let is_installed = !matches!(self.driver, DriverUnderTest::Brought(_));
        if self.gpu.has_known_drivers() && is_installed {
            let floor = self.numbering.restate(floor, self.gpu);
            verdict.min_driver = verdict.min_driver.max(Some(floor));
        }
        self.has(floor)
    }

    /// Whether this GPU can move to the driver `floor`.
    pub(super) fn upgrade_to(&self, floor: Driver) -> Upgrade {
        match self.last_driver() {
            // The last branch takes in its Windows numbers.
            Some(last) if !Numbering::Windows.meets(last, floor, self.gpu) => {
                Upgrade::Impossible { last }
            }
            _ => Upgrade::To(self.numbering.restate(floor, self.gpu)),
        }
    }

    /// The last driver that supports the GPU, as this machine's drivers are numbered.
    fn last_driver(&self) -> Option<Driver> {
        let (Numbering::JetPack(_), Some(sm)) = (self.numbering, self.gpu.sm()) else {
            return self.gpu.last_driver();
        };
        if self.catalog().is_in_newest_jetpack(sm) {
            return None;
        }
        self.catalog().jetpacks_for(sm).last()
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
    use crate::testing::*;
    use crate::{Outcome, ReasonCode};

    #[test]
    fn a_driver_must_be_of_the_gpus_time() {
        let too_old = judge(fat_binary([cubin("sm_90")]), "h100@470");
        assert_eq!(codes(&too_old), [ReasonCode::DriverLacksGpu]);

        let too_new = judge(fat_binary([cubin("sm_70")]), "v100@590");
        assert_eq!(codes(&too_new), [ReasonCode::DriverLacksGpu]);
    }

    #[test]
    fn a_driver_that_knows_the_chip_may_run_a_product_that_it_does_not_list() {
        let on = |machine| judge(fat_binary([ptx("sm_80", "7.0")]), machine).outcome();
        assert_eq!(on("b300@570"), Outcome::Fails);
        assert_eq!(on("b300@575"), Outcome::Unknown);
        assert_eq!(on("b300@580"), Outcome::Loads);
    }

    #[test]
    fn a_driver_that_reports_a_gpu_supports_it() {
        let spark = environment("gb10").with_reported_driver("580.82.09".parse().unwrap());
        let verdict = judge_file(library("k", [fat_binary([cubin("sm_121")])]), &spark);
        assert_eq!(verdict.outcome(), Outcome::Loads);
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
