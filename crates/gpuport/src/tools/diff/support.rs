//! Which GPUs load more or less of a new build than of an old one, or load it differently.

use gpuport_core::{Catalog, Gpu, Outcome, Route, Statement, Support};

/// The GPUs whose support changed. [`Diff`](crate::diff::Diff) describes each field.
#[derive(Debug, Default, PartialEq)]
pub(super) struct SupportChanges {
    pub(super) gained: Vec<Gpu>,
    pub(super) lost: Vec<Gpu>,
    pub(super) in_doubt: Vec<Gpu>,
    pub(super) routes: Vec<[Support; 2]>,
    pub(super) floors: Vec<[Support; 2]>,
}

/// How much of a build one GPU loads.
#[derive(Clone, Copy)]
enum Loads {
    Nothing,
    Part(Support),
    All(Support),
    Unknown,
}

impl Loads {
    fn according_to(row: Support) -> Self {
        if row.loads {
            return Self::All(row);
        }
        match row.outcome {
            // Expected failures are harmless, so what keeps it from loading is something unknown.
            Outcome::Partial if row.expected => Self::Unknown,
            Outcome::Partial => Self::Part(row),
            Outcome::Unknown => Self::Unknown,
            _ => Self::Nothing,
        }
    }
}

impl SupportChanges {
    pub(super) fn between(catalog: &'static Catalog, old: &Statement, new: &Statement) -> Self {
        let old_rows = old.support_in(catalog, &[]);
        let new_rows = new.support_in(catalog, &[]);

        // A build has no rows for a vendor for which no code was found. Where part of the new
        // build could not be read, that says nothing certain about a loss or a gain.
        let without_row = if new.has_gaps() {
            Loads::Unknown
        } else {
            Loads::Nothing
        };
        let look_up = |rows: &[Support], gpu: Gpu| match rows.iter().find(|row| row.gpu == gpu) {
            Some(&row) => Loads::according_to(row),
            None => without_row,
        };

        let mut changes = Self::default();
        for gpu in catalog.gpus() {
            changes.compare(gpu, look_up(&old_rows, gpu), look_up(&new_rows, gpu));
        }
        changes
    }

    fn compare(&mut self, gpu: Gpu, old: Loads, new: Loads) {
        use Loads::{All, Nothing, Part, Unknown};

        match (old, new) {
            (All(_), Part(_) | Nothing) | (Part(_), Nothing) => self.lost.push(gpu),
            (Part(old), Part(new)) if modules_stopped_loading(old, new) => self.lost.push(gpu),
            (Nothing | Part(_) | Unknown, All(_)) | (Nothing, Part(_)) => self.gained.push(gpu),
            (All(_) | Part(_), Unknown) => self.in_doubt.push(gpu),
            (All(old), All(new)) | (Part(old), Part(new)) => self.compare_loading(old, new),
            (Nothing, Nothing | Unknown) | (Unknown, Nothing | Part(_) | Unknown) => {}
        }
    }

    /// Notes what differs on a GPU that loads as much of one build as of the other.
    fn compare_loading(&mut self, old: Support, new: Support) {
        if is_native(old) != is_native(new) {
            self.routes.push([old, new]);
        }
        if old.min_driver != new.min_driver {
            self.floors.push([old, new]);
        }
    }
}

/// Both counts must move. Either alone may only mean that modules were added or removed.
fn modules_stopped_loading(old: Support, new: Support) -> bool {
    new.tally.loads < old.tally.loads && new.tally.fails > old.tally.fails
}

fn is_native(row: Support) -> bool {
    row.route == Some(Route::Native)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, file, gpu, ptx, statement};
    use gpuport_core::{Error, ErrorKind, File};

    fn changes_between(old: &Statement, new: &Statement) -> SupportChanges {
        SupportChanges::between(Catalog::builtin(), old, new)
    }

    /// A build with one module for each of these targets.
    fn build(targets: &[&str]) -> Statement {
        let files = targets.iter().map(|target| file("k", vec![cubin(target)]));
        Statement::new(files.collect(), [])
    }

    fn with_unreadable_file(mut build: Statement) -> Statement {
        let gap = Error::new(ErrorKind::Truncated, "cut short");
        let unreadable = File::new("cut", Vec::new(), vec![gap]);
        build.append(Statement::new(vec![unreadable], []));
        build
    }

    fn gpus_of(pairs: &[[Support; 2]]) -> Vec<Gpu> {
        pairs.iter().map(|[old, _]| old.gpu).collect()
    }

    #[test]
    fn a_build_does_not_differ_from_itself() {
        let build = build(&["sm_75", "sm_90"]);
        let changes = changes_between(&build, &build);
        assert_eq!(changes, SupportChanges::default());
    }

    #[test]
    fn another_target_loses_one_gpu_and_gains_another() {
        let changes = changes_between(&build(&["sm_75"]), &build(&["sm_90"]));
        assert_eq!(changes.lost, [gpu("sm_75")]);
        assert_eq!(changes.gained, [gpu("sm_90")]);
    }

    #[test]
    fn loading_part_is_between_loading_all_and_nothing() {
        let changes = changes_between(&build(&["sm_75"]), &build(&["sm_75", "sm_90"]));
        assert_eq!(changes.lost, [gpu("sm_75")]);
        assert_eq!(changes.gained, [gpu("sm_90")]);
    }

    #[test]
    fn a_module_that_stops_loading_is_a_loss_even_if_others_failed_before() {
        let old = build(&["sm_75", "sm_75", "sm_90"]);
        let new = build(&["sm_75", "sm_90", "sm_90"]);
        assert_eq!(changes_between(&old, &new).lost, [gpu("sm_75")]);
    }

    #[test]
    fn removing_one_of_several_modules_is_no_loss() {
        let old = build(&["sm_75", "sm_75", "sm_90"]);
        let new = build(&["sm_75", "sm_90"]);
        assert_eq!(changes_between(&old, &new).lost, []);
    }

    #[test]
    fn a_build_without_gpu_code_loses_every_gpu() {
        let changes = changes_between(&build(&["sm_90"]), &build(&[]));
        assert_eq!(changes.lost, [gpu("sm_90")]);
    }

    #[test]
    fn an_unreadable_build_is_in_doubt_and_not_lost() {
        let new = with_unreadable_file(build(&[]));
        let changes = changes_between(&build(&["sm_90"]), &new);
        assert_eq!(changes.in_doubt, [gpu("sm_90")]);
        assert_eq!(changes.lost, []);
    }

    #[test]
    fn a_gpu_that_was_unknown_and_now_loads_is_gained() {
        let old = with_unreadable_file(build(&["sm_90"]));
        let changes = changes_between(&old, &build(&["sm_90"]));
        assert_eq!(changes.gained, [gpu("sm_90")]);
    }

    #[test]
    fn dropping_a_cubin_beside_ptx_changes_the_route() {
        let old = statement(vec![cubin("sm_90"), ptx("sm_90", "8.0")]);
        let new = statement(vec![ptx("sm_90", "8.0")]);
        let changes = changes_between(&old, &new);
        assert_eq!(gpus_of(&changes.routes), [gpu("sm_90")]);
        assert_eq!(changes.lost, []);
    }

    #[test]
    fn newer_ptx_raises_the_driver_of_gpus_that_are_older_than_it() {
        let old = statement(vec![ptx("sm_90", "8.0")]);
        let new = statement(vec![ptx("sm_90", "8.5")]);
        let changes = changes_between(&old, &new);
        assert_eq!(gpus_of(&changes.floors), [gpu("sm_90")]);
        assert_eq!(gpus_of(&changes.routes), []);
    }
}
