//! Finds the type of a register such as `%rd12` with a few operations on one integer.
//!
//! Nine operands in ten are such registers, declared as `%rd<40>`. A name of up to eight bytes is
//! loaded whole, split into its stem and its digits without a loop, and the digits are compared
//! with the count as text. This is only a cache: a name that it lacks is looked up in full.

use super::kind::Kind;

const SLOTS: usize = 128;
const WORD_BYTES: usize = size_of::<u64>();
/// It gives the stems that compilers use a slot each.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The registers of one stem.
#[derive(Clone, Copy)]
struct Slot {
    stem: u64,
    /// How many there are, as [`Split::digits`] would have that number. Zero in an empty slot.
    count: u64,
    kind: Kind,
}

const EMPTY: Slot = Slot {
    stem: 0,
    count: 0,
    kind: Kind::B32,
};

/// A short name, cut before the digits that it ends in.
#[derive(Clone, Copy)]
struct Split {
    /// The last byte of the stem is the highest.
    stem: u64,
    /// The last digit is the lowest byte, so these compare as the numbers do, if they have no
    /// leading zero. With one they seem larger, which costs only a lookup in full.
    digits: u64,
}

impl Split {
    /// `word` holds the name in its first `length` bytes, of which the first is no digit.
    #[inline(always)]
    fn of(word: [u8; WORD_BYTES], length: usize) -> Self {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        let name = u64::from_le_bytes(word) << (8 * (WORD_BYTES - length));

        // Of ASCII, only the digits stay below 0x80 when they become 0 to 9 and 0x76 is added.
        let sums = (name ^ (EACH_BYTE * 0x30)).wrapping_add(EACH_BYTE * 0x76);
        let digit_bits = (sums & (EACH_BYTE * 0x80)).leading_zeros() % u64::BITS;
        Self {
            stem: name << digit_bits,
            digits: name.swap_bytes() & !(u64::MAX << digit_bits),
        }
    }

    fn of_name(name: &str) -> Option<Self> {
        let mut word = [0; WORD_BYTES];
        word.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
        (!name.is_empty()).then(|| Self::of(word, name.len()))
    }

    #[inline(always)]
    fn slot(self) -> usize {
        let folded = self.stem ^ (self.stem >> 32);
        (folded.wrapping_mul(MULTIPLIER) >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}

/// What a slot held before a declaration, to be put back at the end of its block.
#[derive(Clone, Copy)]
pub(super) struct Displaced {
    index: usize,
    slot: Slot,
}

pub(super) struct Stems {
    slots: [Slot; SLOTS],
}

impl Stems {
    pub(super) fn new() -> Self {
        Self {
            slots: [EMPTY; SLOTS],
        }
    }

    /// The kind of the register whose name is the first `length` bytes of `text`.
    #[inline(always)]
    pub(super) fn kind_of(&self, text: &[u8], length: usize) -> Option<Kind> {
        let &word = text.first_chunk()?;
        if length > WORD_BYTES {
            return None;
        }
        let split = Split::of(word, length);
        let slot = &self.slots[split.slot()];
        // `&` does not branch.
        let is_hit = (slot.stem == split.stem) & (split.digits != 0) & (split.digits < slot.count);
        is_hit.then_some(slot.kind)
    }

    /// Notes the scalar registers `stem<count>`.
    pub(super) fn declare(&mut self, stem: &str, count: u32, kind: Kind) -> Option<Displaced> {
        let split = Split::of_name(stem).filter(|split| split.digits == 0)?;
        let mut digits = 0;
        let mut rest = count.min(9_999_999);
        for place in 0..=rest.checked_ilog10().unwrap_or(0) {
            digits |= u64::from(u32::from(b'0') + rest % 10) << (8 * place);
            rest /= 10;
        }
        let slot = Slot {
            stem: split.stem,
            count: digits,
            kind,
        };
        Some(self.replace(split.slot(), slot))
    }

    /// Forgets the registers with the stem of this name, since it may hide one of them.
    pub(super) fn hide(&mut self, name: &str) -> Option<Displaced> {
        let split = Split::of_name(name)?;
        let is_cached = self.slots[split.slot()].stem == split.stem;
        is_cached.then(|| self.replace(split.slot(), EMPTY))
    }

    pub(super) fn restore(&mut self, displaced: Displaced) {
        self.slots[displaced.index] = displaced.slot;
    }

    fn replace(&mut self, index: usize, slot: Slot) -> Displaced {
        let slot = std::mem::replace(&mut self.slots[index], slot);
        Displaced { index, slot }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(stems: &Stems, name: &str) -> Option<Kind> {
        stems.kind_of(format!("{name}, 12345678").as_bytes(), name.len())
    }

    #[test]
    fn the_registers_below_the_count_are_found() {
        let mut stems = Stems::new();
        stems.declare("%rd", 120, Kind::B64);
        for number in 0..2000 {
            let expected = (number < 120).then_some(Kind::B64);
            assert_eq!(kind_of(&stems, &format!("%rd{number}")), expected);
        }
        assert_eq!(kind_of(&stems, "%rd"), None);
        assert_eq!(kind_of(&stems, "%r1"), None);
    }

    #[test]
    fn the_stems_of_compilers_do_not_displace_each_other() {
        let names = ["%p", "%r", "%rs", "%rd", "%rq", "%f", "%fd", "%h", "%hh"];
        let mut stems = Stems::new();
        for stem in names {
            stems.declare(stem, 2, Kind::B32);
        }
        for stem in names {
            assert!(kind_of(&stems, &format!("{stem}1")).is_some(), "{stem}");
        }
    }

    #[test]
    fn a_hidden_stem_comes_back() {
        let mut stems = Stems::new();
        stems.declare("r", 4, Kind::B32);
        let displaced = stems.hide("r2").unwrap();
        assert_eq!(kind_of(&stems, "r2"), None);
        stems.restore(displaced);
        assert_eq!(kind_of(&stems, "r2"), Some(Kind::B32));
    }
}
