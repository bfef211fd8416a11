//! Numbers the spellings of plain instructions, so that each pass finds what it knows of one by
//! indexing. A *spelling* is a mnemonic with a number of operands.
//!
//! A small cache stands in front of the map. A mnemonic is loaded as two integers, so a hit costs
//! one multiplication and a few comparisons, with no loop over its bytes. Each spelling has one
//! slot, and a newcomer evicts the one that was there.

use crate::grammar::plain::PlainInstruction;
use foldhash::HashMap;

/// Real modules have a few hundred. Any beyond these get no number.
const MAX_SPELLINGS: usize = 20_000;
const MAX_SLOTS: usize = 1 << 10;
/// A small module gets a small cache, since clearing a full one takes longer than reading it.
const TEXT_BYTES_PER_SLOT: usize = 16;
const KEY_BYTES: usize = 32;
/// 2^64 divided by the golden ratio. Multiplying by it mixes every bit into the top ones.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// The bytes from `KEY_BYTES - n` on are a mask for the first `n` bytes of a key.
const MASKS: [[u8; KEY_BYTES]; 2] = [[u8::MAX; KEY_BYTES], [0; KEY_BYTES]];

/// The number of a spelling. They count up from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spelling(u16);

/// A mnemonic, padded with zeros, and in the last byte a number of operands.
#[derive(Clone, Copy, Default)]
struct Key {
    low: u128,
    high: u128,
}

impl Key {
    /// There is none for a long mnemonic, or for one in the last 32 bytes of the text.
    #[inline(always)]
    fn of(plain: &PlainInstruction, text: &str) -> Option<Self> {
        let mnemonic = plain.mnemonic.range();
        let length = mnemonic.end - mnemonic.start;
        if length >= KEY_BYTES {
            return None;
        }
        let bytes = Self::load(text.as_bytes().get(mnemonic.start..)?)?;
        let mask = Self::load(&MASKS.as_flattened()[KEY_BYTES - length..])?;
        let last_byte = (plain.operands().len() as u128) << (u128::BITS - 8);
        Some(Self {
            low: bytes.low & mask.low,
            high: bytes.high & mask.high | last_byte,
        })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Option<Self> {
        let (low, rest) = bytes.first_chunk::<KEY_BYTES>()?.split_first_chunk()?;
        Some(Self {
            low: u128::from_le_bytes(*low),
            high: u128::from_le_bytes(*rest.first_chunk()?),
        })
    }

    /// A number below `MAX_SLOTS`. The rotations keep equal halves from cancelling each other.
    #[inline(always)]
    fn hash(self) -> usize {
        let fold = |wide: u128| wide as u64 ^ ((wide >> 64) as u64).rotate_left(31);
        let narrow = fold(self.low) ^ fold(self.high).rotate_left(13);
        (narrow.wrapping_mul(MULTIPLIER) >> (u64::BITS - MAX_SLOTS.ilog2())) as usize
    }

    /// `==` would compare them as vectors, and wait for this one to be written to memory first.
    #[inline(always)]
    fn differs_from(self, other: Self) -> bool {
        (self.low ^ other.low) | (self.high ^ other.high) != 0
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    key: Key,
    spelling: Option<Spelling>,
}

pub(crate) struct Spellings<'a> {
    text: &'a str,
    all: HashMap<(&'a str, usize), Spelling>,
    /// Their number is a power of two.
    recent: Vec<Slot>,
}

impl<'a> Spellings<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let slots = (text.len() / TEXT_BYTES_PER_SLOT).min(MAX_SLOTS);
        Self {
            text,
            all: HashMap::default(),
            recent: vec![Slot::default(); slots.next_power_of_two()],
        }
    }

    #[inline(always)]
    pub(crate) fn of(&mut self, plain: &PlainInstruction) -> Option<Spelling> {
        let Some(key) = Key::of(plain, self.text) else {
            return self.look_up(plain);
        };
        let index = key.hash() & (self.recent.len() - 1);
        if key.differs_from(self.recent[index].key) {
            let spelling = self.look_up(plain);
            self.recent[index] = Slot { key, spelling };
        }
        self.recent[index].spelling
    }

    #[inline(never)]
    fn look_up(&mut self, plain: &PlainInstruction) -> Option<Spelling> {
        let written = (plain.mnemonic.of(self.text), plain.operands().len());
        if self.all.len() == MAX_SPELLINGS {
            return self.all.get(&written).copied();
        }
        let next = Spelling(self.all.len() as u16);
        Some(*self.all.entry(written).or_insert(next))
    }
}

/// What a pass remembers of each spelling.
pub(crate) struct BySpelling<T>(Vec<Option<T>>);

impl<T> BySpelling<T> {
    pub(crate) fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub(crate) fn get(&self, spelling: Option<Spelling>) -> Option<&T> {
        self.0.get(usize::from(spelling?.0))?.as_ref()
    }

    pub(crate) fn insert(&mut self, spelling: Spelling, value: T) {
        let index = usize::from(spelling.0);
        if self.0.len() <= index {
            self.0.resize_with(index + 1, || None);
        }
        self.0[index] = Some(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of each line, with a cache of one slot, so that only the keys tell them apart.
    fn numbers(lines: &[&str]) -> Vec<u16> {
        let text: String = lines.iter().map(|line| format!("{line:80}")).collect();
        let mut spellings = Spellings::new(&text);
        spellings.recent.truncate(1);

        let number_at = |at| {
            let mut plain = PlainInstruction::default();
            plain.read(text.as_bytes(), at).unwrap();
            spellings.of(&plain).unwrap().0
        };
        (0..text.len()).step_by(80).map(number_at).collect()
    }

    #[test]
    fn the_number_of_operands_matters_and_their_text_does_not() {
        let lines = [
            "bar.sync 0;",
            "bar.sync a;",
            "bar.sync 0, 32;",
            "bar.sync 1;",
        ];
        assert_eq!(numbers(&lines), [0, 0, 1, 0]);
    }

    #[test]
    fn the_last_byte_matters_at_any_length() {
        for length in 0..2 * KEY_BYTES {
            let stem = "a".repeat(length);
            let lines = [&*format!("{stem}x r;"), &*format!("{stem}y r;")];
            assert_eq!(numbers(&lines), [0, 1], "{length}");
        }
    }
}
