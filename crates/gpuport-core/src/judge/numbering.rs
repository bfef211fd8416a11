//! The three ways in which NVIDIA numbers its drivers, and a floor in the user's own.

use crate::catalog::gpu::Gpu;
use crate::model::driver::Driver;
use crate::model::host::Os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Numbering {
    /// Linux on desktops and servers. ROCm counts as this too.
    Linux,
    /// Windows numbers run above their branch: 551.61 is of branch 550.
    Windows,
    /// Linux code on a Windows driver.
    Wsl,
    /// A Jetson with this JetPack.
    JetPack(Driver),
}

impl Numbering {
    /// For a driver that the user named, and code that runs on `os`.
    pub(super) fn of_named(driver: Driver, gpu: Gpu, os: Option<Os>) -> Self {
        let catalog = gpu.catalog();
        if driver.is_jetpack() {
            return Self::JetPack(driver);
        }
        if let Some(sm) = gpu.sm().filter(|_| gpu.is_tegra()) {
            let jetpack = catalog.jetpack_reported_as(driver, sm);
            return jetpack.map_or(Self::of_system(os), Self::JetPack);
        }
        if os != Some(Os::Windows) && catalog.releases.is_for_windows(driver) {
            return Self::Wsl;
        }
        Self::of_system(os)
    }

    pub(super) fn of_system(os: Option<Os>) -> Self {
        match os {
            Some(Os::Windows) => Self::Windows,
            _ => Self::Linux,
        }
    }

    pub(super) fn is_windows(self) -> bool {
        matches!(self, Self::Windows | Self::Wsl)
    }

    /// Whether a driver that the user named is `floor` or later.
    pub(super) fn meets(self, named: Driver, floor: Driver, gpu: Gpu) -> bool {
        let is_of_floors_branch = || {
            let branch = gpu.catalog().releases.branch_containing(floor);
            branch.is_some_and(|branch| named.is_at_least(branch))
        };
        match self {
            Self::Linux => named.is_at_least(floor),
            // A whole branch takes in its Windows numbers.
            Self::Windows => {
                named.is_at_least(floor) || (named == named.whole_branch() && is_of_floors_branch())
            }
            // NVIDIA publishes no floors for WSL, so the branch decides.
            Self::Wsl => is_of_floors_branch(),
            Self::JetPack(jetpack) => jetpack.is_at_least(floor),
        }
    }

    /// On a Jetson, the first JetPack for the GPU that meets the floor, if there is one.
    pub(super) fn restate(self, floor: Driver, gpu: Gpu) -> Driver {
        let (Self::JetPack(_), Some(sm)) = (self, gpu.sm()) else {
            return floor;
        };
        let mut jetpacks = gpu.catalog().jetpacks_for(sm);
        let first = jetpacks.find(|jetpack| jetpack.is_at_least(floor));
        first.unwrap_or(floor)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    fn compile(version: &str, on: &Environment) -> ModuleVerdict {
        judge_file(library("k", [fat_binary([ptx("sm_52", version)])]), on)
    }

    fn fix(version: &str, on: &str) -> String {
        let verdict = compile(version, &environment(on));
        verdict.reasons()[0].fix().unwrap().to_owned()
    }

    #[test]
    fn on_windows_each_toolkits_driver_compiles_that_toolkits_ptx() {
        let releases = Catalog::builtin().cuda_releases().iter();
        for release in releases.filter(|release| release.toolkit().major() >= 10) {
            let machine = environment(&format!("sm_75@cuda{}", release.toolkit()));
            let on_windows = machine.with_host("windows".parse().unwrap());
            let verdict = compile(&release.ptx().to_string(), &on_windows);
            assert_eq!(verdict.outcome(), Outcome::Loads, "{release:?}");
        }
    }

    #[test]
    fn on_windows_a_branch_does_not_reach_into_the_next() {
        let on_windows = environment("t4@cuda12.3").with_host("windows".parse().unwrap());
        assert_eq!(compile("8.4", &on_windows).outcome(), Outcome::Fails);
    }

    #[test]
    fn under_wsl_the_fix_is_a_windows_driver() {
        assert!(fix("8.4", "t4@546.33").starts_with("use driver 551.61 or later"));
        assert!(fix("8.7", "t4@wsl560.94").starts_with("use driver 570.65 or later"));
        assert!(fix("9.0", "t4@576.02").starts_with("use driver 580 or later"));
    }

    #[test]
    fn under_wsl_the_branch_decides() {
        assert_eq!(
            compile("8.4", &environment("t4@551.23")).outcome(),
            Outcome::Loads
        );
    }

    #[test]
    fn jetsons_numbers_stand_for_their_cuda_version() {
        let outcome = |version, on| compile(version, &environment(on)).outcome();
        assert_eq!(outcome("8.5", "orin@540.4.0"), Outcome::Loads);
        assert_eq!(outcome("8.5", "orin@540.3.0"), Outcome::Fails);
        assert_eq!(outcome("8.5", "orin@jetpack6.2"), Outcome::Loads);
        assert_eq!(outcome("8.6", "orin@jetpack6.2"), Outcome::Fails);
        assert_eq!(outcome("9.0", "thor@580.00"), Outcome::Loads);
    }

    #[test]
    fn on_a_jetson_the_fix_is_a_jetpack_that_supports_it() {
        assert!(fix("9.0", "orin@540.4.0").starts_with("use JetPack 7.2 or later"));
        assert!(fix("8.0", "xavier@jetpack5.1").starts_with("build with"));
    }

    #[test]
    fn a_jetpack_runs_only_its_own_gpus() {
        for on in ["orin@jetpack7.0", "xavier@jetpack6.0", "t4@jetpack6.2"] {
            let verdict = compile("6.0", &environment(on));
            assert_eq!(codes(&verdict), [ReasonCode::DriverLacksGpu], "{on}");
        }
    }
}
