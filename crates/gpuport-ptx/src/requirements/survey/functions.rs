//! The functions and kernels of a module, by name.

use crate::requirements::scope::Scope;
use crate::requirements::shared::Node;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// What is known of one name so far.
pub(super) struct Declared {
    /// Its place in the graph of shared memory.
    pub(super) node: Node,
    pub(super) is_kernel: bool,
    pub(super) is_defined: bool,
    /// The offset of the first statement that calls it or takes its address.
    pub(super) first_use: Option<usize>,
}

/// A function that is used and has no body.
pub(crate) struct Undefined<'a> {
    pub(crate) name: &'a str,
    pub(crate) first_use: usize,
}

#[derive(Default)]
pub(crate) struct Functions<'a> {
    by_name: IndexMap<&'a str, Declared, RandomState>,
    /// Those whose name a parameter, a variable or a label of the open function has.
    hidden: Scope<'a, ()>,
}

impl<'a> Functions<'a> {
    /// The record of this name. `new_node` is called if it is declared for the first time.
    pub(super) fn declare(
        &mut self,
        name: &'a str,
        new_node: impl FnOnce() -> Node,
    ) -> &mut Declared {
        self.by_name.entry(name).or_insert_with(|| Declared {
            node: new_node(),
            is_kernel: false,
            is_defined: false,
            first_use: None,
        })
    }

    pub(super) fn get(&self, name: &str) -> Option<&Declared> {
        self.by_name.get(name)
    }

    /// Notes that something else is declared under this name, inside `depth` blocks.
    pub(super) fn hide(&mut self, name: &'a str, depth: usize) {
        if depth > 0 && self.by_name.contains_key(name) {
            self.hidden.bind(name, (), depth);
        }
    }

    /// Notes a `}` that leaves `depth` blocks open.
    pub(super) fn close_block(&mut self, depth: usize) {
        self.hidden.close_to(depth);
    }

    /// Notes that the statement at `offset` has this name, if it is a function's.
    pub(super) fn note_use(&mut self, name: &str, offset: usize) -> Option<&Declared> {
        let function = self.by_name.get_mut(name)?;
        if self.hidden.get(name).is_some() {
            return None;
        }
        function.first_use.get_or_insert(offset);
        Some(function)
    }

    /// The functions that only linking could supply, in order of declaration.
    pub(crate) fn undefined(&self) -> impl Iterator<Item = Undefined<'a>> {
        let bodiless = self.by_name.iter().filter(|(_, each)| !each.is_defined);
        bodiless.filter_map(|(&name, function)| {
            let first_use = function.first_use?;
            Some(Undefined { name, first_use })
        })
    }
}
