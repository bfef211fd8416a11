//! What a gate finds.

use super::rule::Rule;
use gpuport_core::{File, Module, Statement};
use indexmap::IndexMap;

/// One way in which a release falls short, in one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// Its stable name.
    pub rule: Rule,
    /// The file; `None` if it is about the whole input.
    pub file: Option<&'a File>,
    /// The modules that it holds for.
    pub modules: Vec<&'a Module>,
    /// What is wrong.
    pub message: String,
    /// Whether an [`Ignore`](super::Ignore) covers it.
    pub ignored: bool,
}

impl Finding<'_> {
    /// Whether it shows that the promise is broken, rather than that it could not be checked.
    pub fn is_certain(&self) -> bool {
        self.rule.is_certain()
    }
}

/// What makes two findings the same one.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The file's position in the statement.
    file: Option<usize>,
    rule: Rule,
    message: String,
}

/// Gathers findings, so that one that holds for many modules or GPUs is told once.
pub(super) struct Findings<'a> {
    statement: &'a Statement,
    /// The modules of each finding, by offset.
    found: IndexMap<Key, IndexMap<u64, &'a Module>>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(statement: &'a Statement) -> Self {
        Self {
            statement,
            found: IndexMap::new(),
        }
    }

    pub(super) fn add_for_input(&mut self, rule: Rule, message: String) {
        self.found
            .entry(Key {
                file: None,
                rule,
                message,
            })
            .or_default();
    }

    pub(super) fn add_for_file(&mut self, file: usize, rule: Rule, message: String) {
        self.found
            .entry(Key {
                file: Some(file),
                rule,
                message,
            })
            .or_default();
    }

    pub(super) fn add_for_module(
        &mut self,
        file: usize,
        module: &'a Module,
        rule: Rule,
        message: String,
    ) {
        let modules = self
            .found
            .entry(Key {
                file: Some(file),
                rule,
                message,
            })
            .or_default();
        modules.insert(module.offset(), module);
    }

    /// Those about the whole input come first, and then each file's, by rule.
    pub(super) fn into_sorted(mut self) -> Vec<Finding<'a>> {
        self.found.sort_by_key(|key, _| (key.file, key.rule));

        let mut findings = Vec::new();
        for (key, modules) in self.found {
            findings.push(Finding {
                rule: key.rule,
                file: key.file.map(|position| &self.statement.files()[position]),
                modules: modules.into_values().collect(),
                message: key.message,
                ignored: false,
            });
        }
        findings
    }
}
