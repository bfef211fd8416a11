//! The modules that the page names. Most cells fail the same ones, so each is stored once.

use crate::text::escape;
use gpuport::Module;
use indexmap::IndexSet;
use serde::{Serialize, Serializer};
use std::collections::HashMap;

const LONGEST_NAME: usize = 160;

#[derive(Default, Serialize)]
pub(super) struct ModuleLists {
    /// A line of text for each module.
    modules: Vec<String>,
    /// Distinct lists of indices into `modules`.
    #[serde(serialize_with = "as_array")]
    lists: IndexSet<Vec<usize>>,
    /// Modules are told apart by address, since equal ones may be in several files.
    #[serde(skip)]
    index_by_address: HashMap<*const Module, usize>,
}

impl ModuleLists {
    /// The index of the list of these modules.
    pub(super) fn add<'a>(&mut self, modules: impl Iterator<Item = &'a Module>) -> usize {
        let list = modules.map(|module| self.add_module(module)).collect();
        let (index, _is_new) = self.lists.insert_full(list);
        index
    }

    fn add_module(&mut self, module: &Module) -> usize {
        *self.index_by_address.entry(module).or_insert_with(|| {
            self.modules.push(line_for(module));
            self.modules.len() - 1
        })
    }
}

fn as_array<S: Serializer>(lists: &IndexSet<Vec<usize>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lists)
}

/// `0x2638  kb(int*)`
fn line_for(module: &Module) -> String {
    let name = match module.example_kernel() {
        Some(kernel) => gpuport::demangle(kernel),
        None => module.name().unwrap_or("(no kernel)").into(),
    };
    let name = escape::shortened(&name, LONGEST_NAME);
    format!("{:#x}  {name}", module.offset())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, library};

    #[test]
    fn modules_and_lists_are_stored_once() {
        let inputs = library(vec![vec![cubin("sm_80")], vec![cubin("sm_80")]]);
        let modules = || inputs.statement().modules();
        let mut lists = ModuleLists::default();
        assert_eq!(lists.add(modules()), 0);
        assert_eq!(lists.add(modules().skip(1)), 1);
        assert_eq!(lists.add(modules()), 0);
        assert_eq!(lists.modules.len(), 2);
    }
}
