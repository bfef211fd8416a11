//! The ids that a module refers to, gathered so that one look at the end finds any undefined one.

use crate::definitions::Definitions;
use crate::grammar::IdOperands;
use crate::instruction::Instruction;

pub(crate) struct References {
    /// Whether each small id is referred to.
    dense: Vec<bool>,
    /// The ids that are too large for `dense`.
    large: Vec<u32>,
}

impl References {
    /// Ids under `dense_ids` are the cheap ones.
    pub(crate) fn new(dense_ids: usize) -> Self {
        Self {
            dense: vec![false; dense_ids],
            large: Vec::new(),
        }
    }

    /// For the fast path to fill in.
    pub(crate) fn dense_mut(&mut self) -> &mut [bool] {
        &mut self.dense
    }

    #[inline]
    pub(crate) fn add_all(&mut self, instruction: Instruction<'_>, operands: IdOperands) {
        for id in operands.in_instruction(instruction) {
            self.add(id);
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, id: u32) {
        match self.dense.get_mut(id as usize) {
            Some(mark) => *mark = true,
            None => {
                std::hint::cold_path();
                self.large.push(id);
            }
        }
    }

    /// Whether each id that is referred to is defined.
    pub(crate) fn are_defined(&self, definitions: &Definitions<'_>) -> bool {
        // This does not stop early, so that it compiles to vector instructions.
        let mut lacks_any = false;
        for (&is_used, is_defined) in self.dense.iter().zip(definitions.dense_flags()) {
            lacks_any |= is_used & !is_defined;
        }
        !lacks_any && self.large.iter().all(|&id| definitions.has(id))
    }

    /// Whether each id under `bound` is either defined or referred to.
    pub(crate) fn account_for_all(&self, bound: u32, definitions: &Definitions<'_>) -> bool {
        let is_used = |id: u32| self.dense.get(id as usize) == Some(&true);
        (1..bound).all(|id| is_used(id) || definitions.has(id))
    }
}
