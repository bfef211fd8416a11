//! A small cache in front of the map of forms, which is otherwise a fifth of the time of a survey.

const SLOTS: usize = 1 << 10;
const LONGEST: usize = 30;

/// A mnemonic, padded with zeros, with the number of operands in the last byte.
type Key = [u128; 2];

/// For recent mnemonics, where the survey counts them.
pub(super) struct Recent(Vec<(Key, Option<usize>)>);

impl Default for Recent {
    fn default() -> Self {
        Self(vec![([0; 2], None); SLOTS])
    }
}

impl Recent {
    /// The entry for the mnemonic of `length` bytes that `text` starts with; `None` if it cannot be cached.
    #[inline(always)]
    pub(super) fn slot(
        &mut self,
        text: &[u8],
        length: usize,
        operands: usize,
    ) -> Option<&mut Option<usize>> {
        let (&[low, high, ..], ..=LONGEST) = (text.as_chunks().0, length) else {
            return None;
        };
        let kept = |bytes: [u8; 16], count: usize| {
            u128::from_le_bytes(bytes) & !u128::MAX.checked_shl(8 * count as u32).unwrap_or(0)
        };
        let key = [
            kept(low, length),
            kept(high, length.saturating_sub(16)) | (operands as u128) << 120,
        ];
        let mixed = key[0] ^ key[1].rotate_left(29);
        let hash = (mixed as u64 ^ ((mixed >> 64) as u64).rotate_left(31))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let entry = &mut self.0[(hash >> (64 - SLOTS.ilog2())) as usize];
        if entry.0 != key {
            *entry = (key, None);
        }
        Some(&mut entry.1)
    }
}
