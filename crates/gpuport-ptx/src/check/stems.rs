//! Finds the type of a register such as `%rd12`, declared as `%rd<40>`, with one comparison.
//!
//! This is only a cache: a register that it lacks is looked up by name.

use super::kind::Kind;
use crate::grammar::register::{Register, Stem};

/// The registers of one stem.
#[derive(Clone, Copy)]
struct Slot {
    count: u32,
    kind: Kind,
}

const EMPTY: Slot = Slot {
    count: 0,
    kind: Kind::Pred,
};

/// What a slot held before a declaration, to be put back at the end of its block.
struct Displaced {
    stem: Stem,
    slot: Slot,
    /// How many blocks were open.
    depth: usize,
}

pub(super) struct Stems {
    slots: Box<[Slot; Stem::INDICES]>,
    /// Those of inner blocks come last.
    displaced: Vec<Displaced>,
}

impl Stems {
    pub(super) fn new() -> Self {
        Self {
            slots: Box::new([EMPTY; Stem::INDICES]),
            displaced: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn kind_of(&self, register: Register) -> Option<Kind> {
        let slot = self.slots[register.stem().index()];
        (register.number() < slot.count).then_some(slot.kind)
    }

    /// Notes the scalar registers `stem<count>`, inside `depth` blocks.
    pub(super) fn declare(&mut self, stem: &str, count: u32, kind: Kind, depth: usize) {
        if let Some(stem) = Stem::named(stem) {
            let slot = std::mem::replace(&mut self.slots[stem.index()], Slot { count, kind });
            self.displaced.push(Displaced { stem, slot, depth });
        }
    }

    /// Forgets the registers of a stem, since another declaration may hide one of them.
    pub(super) fn hide(&mut self, stem: &str, depth: usize) {
        self.declare(stem, EMPTY.count, EMPTY.kind, depth);
    }

    /// Closes blocks until `depth` are left open.
    pub(super) fn close_to(&mut self, depth: usize) {
        while let Some(displaced) = self.displaced.pop_if(|each| each.depth > depth) {
            self.slots[displaced.stem.index()] = displaced.slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(stems: &Stems, name: &str) -> Option<Kind> {
        let (register, _end) = Register::read(format!("{name:16}").as_bytes(), 0).unwrap();
        stems.kind_of(register)
    }

    #[test]
    fn the_registers_below_the_count_are_found() {
        let mut stems = Stems::new();
        stems.declare("%rd", 120, Kind::B64, 1);
        assert_eq!(kind_of(&stems, "%rd119"), Some(Kind::B64));
        assert_eq!(kind_of(&stems, "%rd120"), None);
        assert_eq!(kind_of(&stems, "%r1"), None);
    }

    #[test]
    fn a_hidden_stem_comes_back() {
        let mut stems = Stems::new();
        stems.declare("%r", 4, Kind::B32, 1);
        stems.hide("%r", 2);
        assert_eq!(kind_of(&stems, "%r2"), None);
        stems.close_to(1);
        assert_eq!(kind_of(&stems, "%r2"), Some(Kind::B32));
    }
}
