//! The modules of a file that do not load, grouped by why.

use gpuport::{FileVerdict, JudgedModule, Module, ModuleVerdict, Outcome, ReasonCode};
use indexmap::IndexMap;
use std::cmp::Reverse;

/// Modules that fail, or are unknown, for the same reasons.
pub(crate) struct Cause<'a> {
    /// Never empty. Those with a kernel to name come first.
    members: Vec<JudgedModule<'a>>,
}

impl<'a> Cause<'a> {
    /// The verdict of the module that stands for them all.
    pub(crate) fn verdict(&self) -> &'a ModuleVerdict {
        self.members[0].verdict
    }

    pub(crate) fn modules(&self) -> impl ExactSizeIterator<Item = &'a Module> {
        self.members.iter().map(|member| member.module)
    }

    pub(crate) fn is_failure(&self) -> bool {
        self.verdict().outcome() == Outcome::Fails
    }
}

/// What makes two reasons the same, although their messages may differ in detail.
#[derive(PartialEq, Eq, Hash)]
struct ReasonKey<'a> {
    code: ReasonCode,
    subject: Option<&'a str>,
}

fn reason_keys(verdict: &ModuleVerdict) -> Vec<ReasonKey<'_>> {
    let keys = verdict.reasons().iter().map(|reason| ReasonKey {
        code: reason.code(),
        subject: reason.subject(),
    });
    keys.collect()
}

/// The causes in a file: failures before doubts, and then those of the most modules first.
pub(crate) fn causes<'a>(file: &'a FileVerdict<'_>) -> Vec<Cause<'a>> {
    let mut groups: IndexMap<Vec<ReasonKey<'a>>, Vec<JudgedModule<'a>>> = IndexMap::new();
    for judged in file.modules() {
        if judged.counts && !judged.verdict.reasons().is_empty() {
            let group = groups.entry(reason_keys(judged.verdict)).or_default();
            group.push(judged);
        }
    }

    let mut causes = Vec::new();
    for mut members in groups.into_values() {
        members.sort_by_key(|member| member.module.example_kernel().is_none());
        causes.push(Cause { members });
    }
    causes.sort_by_key(|cause| Reverse((cause.is_failure(), cause.members.len())));
    causes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, library, ptx};
    use gpuport::Environment;

    #[test]
    fn the_cause_of_the_most_modules_comes_first_and_those_that_load_have_none() {
        let inputs = library(vec![
            vec![cubin("sm_90")],
            vec![ptx("sm_80", "9.0")],
            vec![cubin("sm_80")],
            vec![cubin("sm_80")],
        ]);
        let h100: Environment = "h100".parse().unwrap();
        let environment = h100.with_driver("535".parse().unwrap());
        let verdict = inputs.statement().check(&environment);

        let causes = causes(&verdict.files()[0]);
        let sizes: Vec<_> = causes.iter().map(|cause| cause.modules().len()).collect();
        assert_eq!(sizes, [2, 1]);
    }
}
