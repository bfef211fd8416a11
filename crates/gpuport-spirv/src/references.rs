//! The ids that a module refers to, gathered so that one look at the end finds any undefined one.

use crate::definitions::Definitions;
use crate::grammar::IdOperands;
use crate::instruction::Instruction;
use crate::words::Words;

/// How many operands are marked without a branch. Few instructions have more.
const LANES: usize = 5;

pub(crate) struct References {
    /// Id `n` has slot `n + 1`. Slot 0 takes the marks of the operands that are no ids, so that
    /// marking needs no branch on what an operand is.
    slots: Vec<bool>,
    /// The ids that are too large for `slots`.
    large: Vec<u32>,
}

impl References {
    /// Ids under `dense_ids` are the cheap ones.
    pub(crate) fn new(dense_ids: usize) -> Self {
        Self {
            slots: vec![false; dense_ids + 1],
            large: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn add_all(
        &mut self,
        module: Words<'_>,
        instruction: Instruction<'_>,
        operands: IdOperands,
    ) {
        // The window may reach into the next instruction, whose words the bits then leave out.
        let Some(window) = module.window::<LANES>(instruction.position() + 1) else {
            self.add_from(0, instruction, operands);
            return;
        };
        let bits = operands.bits_for(instruction.operand_count());
        for (lane, word) in window.into_iter().enumerate() {
            let all_or_none = (bits as u64 >> lane & 1).wrapping_neg();
            self.mark((u64::from(word) + 1) & all_or_none);
        }
        if bits >> LANES != 0 {
            self.add_from(LANES, instruction, operands);
        }
    }

    #[inline]
    fn add_from(&mut self, first: usize, instruction: Instruction<'_>, operands: IdOperands) {
        for id in operands.in_instruction(instruction, first) {
            self.add(id);
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, id: u32) {
        self.mark(u64::from(id) + 1);
    }

    #[inline(always)]
    fn mark(&mut self, slot: u64) {
        let index = usize::try_from(slot).unwrap_or(usize::MAX);
        match self.slots.get_mut(index) {
            Some(mark) => *mark = true,
            None => {
                std::hint::cold_path();
                self.large.push((slot - 1) as u32);
            }
        }
    }

    /// Whether each id that is referred to is defined.
    pub(crate) fn are_defined(&self, definitions: &Definitions<'_>) -> bool {
        // This does not stop early, so that it compiles to vector instructions.
        let mut lacks_any = false;
        for (&is_used, is_defined) in self.slots[1..].iter().zip(definitions.dense_flags()) {
            lacks_any |= is_used & !is_defined;
        }
        !lacks_any && self.large.iter().all(|&id| definitions.has(id))
    }

    /// Whether each id under `bound` is either defined or referred to.
    pub(crate) fn account_for_all(&self, bound: u32, definitions: &Definitions<'_>) -> bool {
        let is_used = |id: u32| self.slots.get(id as usize + 1) == Some(&true);
        (1..bound).all(|id| is_used(id) || definitions.has(id))
    }
}
