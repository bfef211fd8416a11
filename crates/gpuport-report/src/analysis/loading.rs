//! How an input loads on one GPU, in as much detail as fits a cell of a table.

use gpuport::{Outcome, Route, Support, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Loading {
    /// Every module loads; this is the slowest route among them.
    All(Route),
    /// The modules that fail are those that a selective library would not pick here.
    Selective(Route),
    Partial {
        loads: usize,
        total: usize,
    },
    Fails,
    NoCode,
    Unknown,
}

impl Loading {
    pub(crate) fn of(support: &Support) -> Self {
        let route = support.route.unwrap_or(Route::Jit);
        match support.outcome {
            Outcome::Loads => Self::All(route),
            Outcome::Partial if support.loads => Self::Selective(route),
            Outcome::Partial => Self::Partial {
                loads: support.tally.loads,
                total: module_count(support.tally),
            },
            Outcome::Fails => Self::Fails,
            Outcome::NotApplicable => Self::NoCode,
            _ => Self::Unknown,
        }
    }
}

/// How many modules were judged.
pub(crate) fn module_count(tally: Tally) -> usize {
    tally.loads + tally.fails + tally.unknown
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, library};

    fn on_hopper(selective: &[String]) -> Loading {
        let inputs = library(vec![vec![cubin("sm_80")], vec![cubin("sm_90")]]);
        let support = inputs.statement().support_with(selective);
        let hopper = "sm_90".parse().unwrap();
        Loading::of(support.iter().find(|row| row.gpu == hopper).unwrap())
    }

    #[test]
    fn a_module_for_another_gpu_makes_it_partial() {
        assert_eq!(on_hopper(&[]), Loading::Partial { loads: 1, total: 2 });
    }

    #[test]
    fn a_selective_library_may_have_modules_for_other_gpus() {
        let loading = on_hopper(&["lib.so".to_owned()]);
        assert_eq!(loading, Loading::Selective(Route::Native));
    }
}
