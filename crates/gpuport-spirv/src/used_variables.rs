//! The global variables that each function uses, gathered one function after another.

use crate::id_map::IdMap;
use crate::variables::Variable;

pub(crate) struct UsedVariables {
    /// Their positions in the table of variables, each once for each function that uses it.
    pub(crate) list: Vec<u32>,
    /// By the slot of each variable, the number of the last function that used it. Slot 0 is that
    /// of all other ids, and always has the current number.
    last_users: Box<[u32]>,
    /// The number of the function at hand, from 1.
    current: u32,
}

impl UsedVariables {
    pub(crate) fn new(variables: &IdMap<Variable>) -> Self {
        let count = variables.values().len();
        Self {
            list: Vec::with_capacity(count),
            last_users: vec![0; count + 1].into(),
            current: 0,
        }
    }

    pub(crate) fn start_function(&mut self) {
        self.current += 1;
        self.last_users[0] = self.current;
    }

    /// Records `id` if it is one of `variables` that this function has not used before.
    #[inline(always)]
    pub(crate) fn add(&mut self, id: u32, variables: &IdMap<Variable>) {
        let slot = variables.slot(id);
        if self.last_users[slot] != self.current {
            self.last_users[slot] = self.current;
            self.list.push(slot as u32 - 1);
        }
    }
}
