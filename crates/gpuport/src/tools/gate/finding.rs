//! What a gate finds.

use super::rule::Rule;
use gpuport_core::{File, Module, Statement, Target};
use indexmap::IndexMap;

/// One way in which a release falls short, in one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// Its stable name.
    pub rule: Rule,
    /// The file; `None` if it is about the whole input.
    pub file: Option<&'a File>,
    /// The target that is missing, was not promised, or has stubs. Other findings have none.
    pub target: Option<Target>,
    /// The modules that it holds for, in the file's order.
    pub modules: Vec<&'a Module>,
    /// What is wrong.
    pub message: String,
    /// Whether an [`Ignore`](super::Ignore) covers it.
    pub ignored: bool,
}

/// What is wrong, apart from where.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Fault {
    rule: Rule,
    target: Option<Target>,
    message: String,
}

impl Fault {
    pub(super) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            target: None,
            message: message.into(),
        }
    }

    pub(super) fn about(self, target: Target) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }
}

/// What makes two findings the same one.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The file's position among all files of the statement.
    file: Option<usize>,
    fault: Fault,
}

/// The modules of one finding, by offset.
type Modules<'a> = IndexMap<u64, &'a Module>;

/// Gathers findings, so that one that holds for many modules or GPUs is told once.
pub(super) struct Findings<'a> {
    statement: &'a Statement,
    found: IndexMap<Key, Modules<'a>>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(statement: &'a Statement) -> Self {
        Self {
            statement,
            found: IndexMap::new(),
        }
    }

    pub(super) fn add_for_input(&mut self, fault: Fault) {
        self.add(None, fault);
    }

    pub(super) fn add_for_file(&mut self, file: usize, fault: Fault) {
        self.add(Some(file), fault);
    }

    pub(super) fn add_for_module(&mut self, file: usize, module: &'a Module, fault: Fault) {
        self.add(Some(file), fault).insert(module.offset(), module);
    }

    fn add(&mut self, file: Option<usize>, fault: Fault) -> &mut Modules<'a> {
        self.found.entry(Key { file, fault }).or_default()
    }

    /// Those about the whole input come first, and then each file's, by rule.
    pub(super) fn into_sorted(mut self) -> Vec<Finding<'a>> {
        self.found.sort_by_key(|key, _| (key.file, key.fault.rule));

        let files: Vec<&File> = self.statement.all_files().collect();
        let mut findings = Vec::new();
        for (key, mut modules) in self.found {
            modules.sort_keys();
            findings.push(Finding {
                rule: key.fault.rule,
                file: key.file.map(|position| files[position]),
                target: key.fault.target,
                modules: modules.into_values().collect(),
                message: key.fault.message,
                ignored: false,
            });
        }
        findings
    }
}
