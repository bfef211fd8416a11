//! The outline's fast path, for a run of instructions that are short, in place and have small ids.
//!
//! Nearly all are. A loop without calls keeps its tables in registers, and is much shorter than the
//! general one. It stops at the first instruction that it cannot take.

use crate::definitions::UNDEFINED;
use crate::grammar::{Defines, Grammar};
use crate::structure::Order;
use crate::words::{Window, Words};

/// The most words that an instruction may have.
const WINDOW: usize = 8;
const MOST_OPERANDS: usize = WINDOW - 1;
/// Few instructions refer to more ids than an addition does: its type and two values.
const USUAL_IDS: usize = 3;

/// Which words of an instruction refer to ids.
///
/// The lists are filled up with the first of those words. To mark an id twice does no harm, and
/// costs less than a loop whose length the processor cannot predict.
#[derive(Clone, Copy)]
struct Places {
    usual: [u8; USUAL_IDS],
    further: [u8; MOST_OPERANDS - USUAL_IDS],
    count: u8,
}

/// Indexed by a set of operands, in which bit `n` stands for operand `n`.
static PLACES: [Places; 1 << MOST_OPERANDS] = {
    let mut all = [Places::of(0); 1 << MOST_OPERANDS];
    let mut set = 0;
    while set < all.len() {
        all[set] = Places::of(set);
        set += 1;
    }
    all
};

impl Places {
    const fn of(mut set: usize) -> Self {
        let mut places = Self {
            usual: [first_place(set); _],
            further: [first_place(set); _],
            count: 0,
        };
        while set != 0 {
            match places.count as usize {
                index @ ..USUAL_IDS => places.usual[index] = first_place(set),
                index => places.further[index - USUAL_IDS] = first_place(set),
            }
            places.count += 1;
            set &= set - 1;
        }
        places
    }
}

/// The word of the first operand in the set. The head is word 0.
const fn first_place(set: usize) -> u8 {
    1 + set.trailing_zeros() as u8
}

pub(crate) struct Run<'a> {
    pub(crate) order: &'a mut Order,
    /// Where each small id is defined.
    pub(crate) positions: &'a mut [u32],
    /// Whether each small id is referred to.
    pub(crate) marks: &'a mut [bool],
    pub(crate) defined_twice: &'a mut Option<u32>,
}

impl Run<'_> {
    /// Takes instructions from `position` on, and gives the position of the first that is left.
    #[inline(never)]
    pub(crate) fn take_from(
        mut self,
        module: Words<'_>,
        mut position: usize,
        grammar: Grammar,
    ) -> usize {
        // Both tables are as long. If the compiler knows that, it has one more register to use.
        self.marks = &mut self.marks[..self.positions.len()];

        while let Some(window) = module.window(position)
            && self.take(window, position, grammar).is_some()
        {
            position += window.head().word_count();
        }
        position
    }

    /// If it cannot take the instruction, it has at most marked ids, which may be done again.
    #[inline(always)]
    fn take(
        &mut self,
        window: Window<'_, WINDOW>,
        position: usize,
        grammar: Grammar,
    ) -> Option<()> {
        let head = window.head();
        let operand_count = head.word_count().wrapping_sub(1);
        if operand_count > MOST_OPERANDS {
            return None;
        }
        let shape = grammar.listed_shape(head.opcode())?;

        let places = &PLACES[shape.ids.bits_for(operand_count) % PLACES.len()];
        if places.count > 0 {
            self.mark(window, &places.usual)?;
        }
        if places.count > USUAL_IDS as u8 {
            self.mark(window, &places.further)?;
        }

        let Defines::IdAt(index) = shape.defines else {
            return self.order.pass(head.opcode(), shape);
        };
        if usize::from(index) >= operand_count {
            return None;
        }
        let id = window.word(1 + index);
        let known = self.positions.get_mut(id as usize)?;
        self.order.pass(head.opcode(), shape)?;

        if std::mem::replace(known, position as u32) != UNDEFINED {
            std::hint::cold_path();
            self.defined_twice.get_or_insert(id);
        }
        Some(())
    }

    /// `None` if one of the ids is not small.
    #[inline(always)]
    fn mark<const N: usize>(&mut self, window: Window<'_, WINDOW>, places: &[u8; N]) -> Option<()> {
        let ids: [u32; N] = std::array::from_fn(|index| window.word(places[index]));
        for id in ids {
            *self.marks.get_mut(id as usize)? = true;
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_list_of_places_is_filled_up_with_its_first() {
        let type_and_pointer = PLACES[0b101];
        assert_eq!(type_and_pointer.count, 2);
        assert_eq!(type_and_pointer.usual, [1, 3, 1]);
    }

    #[test]
    fn a_long_list_of_places_goes_on_in_the_further_ones() {
        let all_but_the_result = PLACES[0b111_1101];
        assert_eq!(all_but_the_result.usual, [1, 3, 4]);
        assert_eq!(all_but_the_result.further, [5, 6, 7, 1]);
    }
}
