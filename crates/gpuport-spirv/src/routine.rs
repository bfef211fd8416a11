//! The outline's fast path, for a run of instructions that are short, in place and have small ids.
//!
//! Nearly all are. A loop without calls keeps its tables in registers, and is much shorter than the
//! general one. It stops at the first instruction that it cannot take.

use crate::definitions::UNDEFINED;
use crate::grammar::{Defines, Grammar};
use crate::structure::Order;
use crate::words::{Head, Words};

/// The most operands that an instruction may have. Each is marked without a branch.
const LANES: usize = 5;

/// For each set of lanes, all ones in the lanes that are in it.
static LANE_MASKS: [[u64; LANES]; 1 << LANES] = {
    let mut masks = [[0; LANES]; 1 << LANES];
    let mut cell = 0;
    while cell < LANES << LANES {
        let set = cell / LANES;
        let lane = cell % LANES;
        if set >> lane & 1 == 1 {
            masks[set][lane] = u64::MAX;
        }
        cell += 1;
    }
    masks
};

pub(crate) struct Run<'a> {
    pub(crate) order: &'a Order,
    /// Where each small id is defined.
    pub(crate) positions: &'a mut [u32],
    /// Whether each small id is referred to. Id `n` has slot `n + 1`, and slot 0 is for no id.
    pub(crate) marks: &'a mut [bool],
    pub(crate) defined_twice: &'a mut Option<u32>,
}

impl Run<'_> {
    /// Takes instructions from `position` on, and gives the position of the first that is left.
    #[inline(never)]
    pub(crate) fn take_from(
        self,
        module: Words<'_>,
        mut position: usize,
        grammar: Grammar,
    ) -> usize {
        if module.is_big_endian() {
            return position;
        }

        // The window may reach into the next instruction, whose words the masks then leave out.
        while let Some([head, operands @ ..]) = module.window::<{ LANES + 1 }>(position) {
            let head = Head(head);
            let shape = grammar.shape(head.opcode());
            let operand_count = head.word_count().wrapping_sub(1);
            if operand_count > LANES || !self.order.is_routine(shape) {
                break;
            }

            let masks = &LANE_MASKS[shape.ids.bits_for(operand_count) % LANE_MASKS.len()];
            for (&word, mask) in operands.iter().zip(masks) {
                let slot = (u64::from(word) + 1) & mask;
                match self
                    .marks
                    .get_mut(usize::try_from(slot).unwrap_or(usize::MAX))
                {
                    Some(mark) => *mark = true,
                    None => return position,
                }
            }

            if let Defines::IdAt(index) = shape.defines {
                // A result comes first, or after its type.
                let id = if index == 0 { operands[0] } else { operands[1] };
                let is_present = usize::from(index) < operand_count;
                let (true, Some(known)) = (is_present, self.positions.get_mut(id as usize)) else {
                    break;
                };
                if std::mem::replace(known, position as u32) != UNDEFINED {
                    std::hint::cold_path();
                    self.defined_twice.get_or_insert(id);
                }
            }
            position += head.word_count();
        }
        position
    }
}
