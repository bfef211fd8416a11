//! Chooses among several builds of the same code.

use super::environment::Environment;
use super::outcome::Route;
use super::packages::assessment::Assessment;
use super::packages::status::PackageStatus;
use crate::model::statement::Statement;
use crate::model::target::Target;
use std::cmp::Reverse;

impl Environment {
    /// The position of the candidate to load here; `None` if none is
    /// [ready](PackageStatus::Ready).
    ///
    /// Machine code comes before code that the driver must compile or link. After that the newest
    /// and most specific target wins: `sm_90a` over `sm_90` over `sm_80`, and `gfx1100` over
    /// `gfx11-generic`. A candidate of many modules ranks by its slowest route and its oldest
    /// target. Of equals the first wins.
    ///
    /// Name the driver, or the choice may be one that only a newer driver than yours loads.
    pub fn pick_best<'a>(
        &self,
        candidates: impl IntoIterator<Item = &'a Statement>,
    ) -> Option<usize> {
        let mut ranks = Vec::new();
        for (position, candidate) in candidates.into_iter().enumerate() {
            let assessment = candidate.assess(self);
            if assessment.status() == PackageStatus::Ready {
                ranks.push(Rank::new(&assessment, position));
            }
        }
        ranks.into_iter().min().map(|best| best.position)
    }
}

/// The least is the best. Each field weighs more than all that follow it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A file can be ready with no module that counts, as one that only uses a run-time compiler.
    has_no_module: bool,
    route: Option<Route>,
    oldest_target: Reverse<Option<Target>>,
    position: usize,
}

impl Rank {
    fn new(assessment: &Assessment<'_>, position: usize) -> Self {
        let route = assessment.route();
        Self {
            has_no_module: route.is_none(),
            route,
            oldest_target: Reverse(assessment.loaded_targets().min()),
            position,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    fn pick(on: &str, files: impl IntoIterator<Item = File>) -> Option<usize> {
        let candidates: Vec<Statement> = files.into_iter().map(|file| statement([file])).collect();
        environment(on).pick_best(&candidates)
    }

    /// A file with a fat binary for each image.
    fn cuda(images: impl IntoIterator<Item = Image>) -> File {
        library("k", images.into_iter().map(|image| fat_binary([image])))
    }

    fn cubins<const N: usize>(targets: [&str; N]) -> [File; N] {
        targets.map(|target| cuda([cubin(target)]))
    }

    #[test]
    fn machine_code_beats_ptx_for_a_newer_target() {
        let files = [cuda([ptx("sm_89", "8.0")]), cuda([cubin("sm_80")])];
        assert_eq!(pick("sm_89@580", files), Some(1));
    }

    #[test]
    fn ptx_serves_where_no_machine_code_fits() {
        let files = [cuda([cubin("sm_80")]), cuda([ptx("sm_80", "7.0")])];
        assert_eq!(pick("h100@580", files), Some(1));
    }

    #[test]
    fn the_newest_target_that_fits_wins() {
        let files = cubins(["sm_80", "sm_86", "sm_90"]);
        assert_eq!(pick("sm_89@580", files), Some(1));
    }

    #[test]
    fn the_most_specific_target_wins() {
        let files = cubins(["sm_100", "sm_100f", "sm_100a"]);
        assert_eq!(pick("sm_100@580", files.clone()), Some(2));
        assert_eq!(pick("sm_103@580", files), Some(1));
    }

    #[test]
    fn an_amd_processor_beats_its_family() {
        let files = ["gfx11-generic", "gfx1100"]
            .map(|target| library("k", [bundle([code_object(target, 6)])]));
        assert_eq!(pick("gfx1100@rocm7.0", files.clone()), Some(1));
        assert_eq!(pick("gfx1101@rocm7.0", files), Some(0));
    }

    #[test]
    fn of_equals_the_first_wins() {
        let files = cubins(["sm_75", "sm_80", "sm_80"]);
        assert_eq!(pick("a100@580", files), Some(1));
    }

    #[test]
    fn many_modules_rank_by_their_worst() {
        let with_ptx = cuda([cubin("sm_89"), ptx("sm_89", "8.0")]);
        let with_old_target = cuda([cubin("sm_89"), cubin("sm_80")]);
        let files = [with_ptx, with_old_target, cuda([cubin("sm_86")])];
        assert_eq!(pick("sm_89@580", files), Some(2));
    }

    #[test]
    fn what_the_driver_is_too_old_for_is_passed_over() {
        let files = [cuda([ptx("sm_90", "8.7")]), cuda([ptx("sm_80", "7.0")])];
        assert_eq!(pick("h100@580", files.clone()), Some(0));
        assert_eq!(pick("h100@535", files), Some(1));
    }

    #[test]
    fn what_was_not_read_in_full_is_passed_over() {
        let gap = Error::new(ErrorKind::Truncated, "it ends too soon");
        let damaged = File::new("k", vec![fat_binary([cubin("sm_90")])], vec![gap]);
        let files = [damaged, cuda([ptx("sm_80", "7.0")])];
        assert_eq!(pick("h100@580", files), Some(1));
    }

    #[test]
    fn nothing_is_picked_if_nothing_is_ready() {
        assert_eq!(pick("t4@580", cubins(["sm_80"])), None);
        assert_eq!(pick("gfx942", cubins(["sm_80"])), None);
        assert_eq!(pick("t4@580", []), None);
    }
}
