//! A small cache in front of a map of forms, which saves a fifth of a pass's time.
//!
//! A mnemonic is loaded as two 128-bit integers, so a hit costs one multiplication and two
//! comparisons, with no loop over its bytes. Each key has one slot, and a newcomer evicts the
//! key that was there: a collision costs only a lookup in the map.

const MAX_SLOTS: usize = 1 << 10;
/// A small module gets a small cache, since clearing a full one takes longer than reading it.
const TEXT_BYTES_PER_SLOT: usize = 16;
const HALF: usize = size_of::<u128>();
/// A key's last byte holds the number of operands, so this leaves a zero after the mnemonic.
const LONGEST_MNEMONIC: usize = 2 * HALF - 2;
/// 2^64 divided by the golden ratio. Multiplying by it mixes every bit into the top ones.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A mnemonic, padded with zeros, and a number of operands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key {
    low: u128,
    high: u128,
}

impl Key {
    #[inline(always)]
    fn new(text: &[u8], length: usize, operands: usize) -> Option<Self> {
        let &[low, high, ..] = text.as_chunks::<HALF>().0 else {
            return None;
        };
        if length > LONGEST_MNEMONIC {
            return None;
        }
        let last_byte = (operands as u128) << (u128::BITS - 8);
        Some(Self {
            low: first_bytes(low, length),
            high: first_bytes(high, length.saturating_sub(HALF)) | last_byte,
        })
    }

    /// A number below `MAX_SLOTS`. The rotations keep equal halves from cancelling each other.
    #[inline(always)]
    fn hash(self) -> usize {
        let wide = self.low ^ self.high.rotate_left(29);
        let narrow = wide as u64 ^ ((wide >> 64) as u64).rotate_left(31);
        (narrow.wrapping_mul(MULTIPLIER) >> (u64::BITS - MAX_SLOTS.ilog2())) as usize
    }
}

/// The first `count` bytes as an integer, with zeros for the rest.
#[inline(always)]
fn first_bytes(bytes: [u8; HALF], count: usize) -> u128 {
    let rest = u128::MAX.checked_shl(8 * count as u32).unwrap_or(0);
    u128::from_le_bytes(bytes) & !rest
}

#[derive(Clone, Copy)]
struct Slot<T> {
    key: Key,
    value: Option<T>,
}

/// A value for each recent pair of a mnemonic and a number of operands.
pub(crate) struct Recent<T> {
    /// Their number is a power of two.
    slots: Vec<Slot<T>>,
}

impl<T: Copy> Recent<T> {
    pub(crate) fn for_text_of(bytes: usize) -> Self {
        let wanted = (bytes / TEXT_BYTES_PER_SLOT).min(MAX_SLOTS);
        let empty = Slot {
            key: Key::default(),
            value: None,
        };
        Self {
            slots: vec![empty; wanted.next_power_of_two()],
        }
    }

    /// The place for the value of the mnemonic of `length` bytes that `text` starts with.
    ///
    /// There is none for a long mnemonic, or for one in the last 32 bytes of the text.
    #[inline(always)]
    pub(crate) fn entry(
        &mut self,
        text: &[u8],
        length: usize,
        operands: usize,
    ) -> Option<&mut Option<T>> {
        let key = Key::new(text, length, operands)?;
        let index = key.hash() & (self.slots.len() - 1);
        let slot = &mut self.slots[index];
        if slot.key != key {
            *slot = Slot { key, value: None };
        }
        Some(&mut slot.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry<'r>(
        recent: &'r mut Recent<u8>,
        line: &str,
        operands: usize,
    ) -> Option<&'r mut Option<u8>> {
        let length = line.find(' ').unwrap();
        recent.entry(format!("{line:40}").as_bytes(), length, operands)
    }

    /// A cache of one slot, so that only the keys tell its entries apart.
    fn holding(line: &str, operands: usize) -> Recent<u8> {
        let mut recent = Recent::for_text_of(0);
        *entry(&mut recent, line, operands).unwrap() = Some(7);
        recent
    }

    #[test]
    fn the_text_after_the_mnemonic_does_not_matter() {
        let mut recent = holding("add.s32 a, b, c;", 3);
        assert_eq!(
            entry(&mut recent, "add.s32 x, y, z;", 3),
            Some(&mut Some(7))
        );
    }

    #[test]
    fn the_number_of_operands_matters() {
        let mut recent = holding("bar.sync 0;", 1);
        assert_eq!(entry(&mut recent, "bar.sync 0, 32;", 2), Some(&mut None));
    }

    #[test]
    fn the_last_byte_of_the_longest_mnemonic_matters() {
        let stem = "a".repeat(LONGEST_MNEMONIC - 1);
        let mut recent = holding(&format!("{stem}x r;"), 1);
        assert_eq!(
            entry(&mut recent, &format!("{stem}y r;"), 1),
            Some(&mut None)
        );
        assert_eq!(entry(&mut recent, &format!("{stem}xy r;"), 1), None);
    }

    #[test]
    fn the_end_of_the_text_is_not_cached() {
        assert_eq!(Recent::<u8>::for_text_of(0).entry(b"bra a; }", 3, 1), None);
    }
}
