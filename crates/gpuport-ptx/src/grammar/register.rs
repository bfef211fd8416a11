//! Reads a register as compilers spell it, such as `%rd12`, with a few operations on one integer.
//!
//! Nine operands in ten are such registers. A loop over their bytes would end at a place that the
//! processor cannot predict.

const WORD_BYTES: usize = size_of::<u32>();
/// Multiplying a byte by this repeats it in each byte of a word.
const EACH_BYTE: u32 = u32::MAX / 0xff;
/// Enough for a million registers of a stem.
const MAX_DIGITS: usize = 6;
const NUMBER_BITS: u32 = 20;
/// The last five bits of a small letter tell it from the others, and are not 0.
const LETTER_BITS: u32 = 5;

/// A `%`, one or two small letters, and a number. Those of one stem are ordered by number.
///
/// It is one integer, the stem above the number, since that is faster to hand on than two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Register(u32);

/// The letters of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stem(u32);

impl Stem {
    pub(crate) const INDICES: usize = 1 << (2 * LETTER_BITS);
    /// That of the special registers `%pm0` to `%pm7`.
    const COUNTER: Self = Self::of(b'p', b'm');

    /// `second` is 0 if there is only one letter.
    #[inline(always)]
    const fn of(first: u8, second: u8) -> Self {
        const LETTERS: u32 = 1 << LETTER_BITS;
        Self(second as u32 % LETTERS * LETTERS + first as u32 % LETTERS)
    }

    /// The stem that is spelled so, as in `%rd`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [b'%', first @ b'a'..=b'z'] => Some(Self::of(first, 0)),
            [b'%', first @ b'a'..=b'z', second @ b'a'..=b'z'] => Some(Self::of(first, second)),
            _ => None,
        }
    }

    /// A number below [`Self::INDICES`] that no other stem has.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize % Self::INDICES
    }
}

impl Register {
    /// The register that starts at `at`, and where it ends. A longer name may go on from there.
    ///
    /// There is none in the last bytes of the text.
    #[inline(always)]
    pub(crate) fn read(bytes: &[u8], at: usize) -> Option<(Self, usize)> {
        let start = bytes
            .get(at..)?
            .first_chunk::<{ "%rd".len() + MAX_DIGITS }>()?;
        let &[b'%', first @ b'a'..=b'z', second, ..] = start else {
            return None;
        };
        let has_second = second.is_ascii_lowercase();
        let stem = Stem::of(first, if has_second { second } else { 0 });
        let stem_length = "%r".len() + usize::from(has_second);

        let word = u32::from_le_bytes(*start[stem_length..].first_chunk()?);
        let count = leading_digits(word);
        if count == 0 || stem == Stem::COUNTER {
            return None;
        }

        let mut number = decimal_value(word, count);
        let mut length = stem_length + count;
        // Only the largest kernels have more digits than a word holds.
        while length < stem_length + MAX_DIGITS && start[length].is_ascii_digit() {
            number = 10 * number + u32::from(start[length] - b'0');
            length += 1;
        }
        Some((Self(stem.0 << NUMBER_BITS | number), at + length))
    }

    #[inline(always)]
    pub(crate) fn stem(self) -> Stem {
        Stem(self.0 >> NUMBER_BITS)
    }

    #[inline(always)]
    pub(crate) fn number(self) -> u32 {
        self.0 % (1 << NUMBER_BITS)
    }
}

/// How many of the first bytes of a little-endian word are decimal digits.
#[inline(always)]
pub(super) fn leading_digits(word: u32) -> usize {
    // The digits become 0 to 9, and only those stay below 0x80 when 0x76 is added.
    let values = word ^ (EACH_BYTE * 0x30);
    let others = (values | values.wrapping_add(EACH_BYTE * 0x76)) & (EACH_BYTE * 0x80);
    others.trailing_zeros() as usize / 8
}

/// The number that the first `count` bytes of a word spell, for a count from 1 to 4.
///
/// Each multiplication joins neighbours: first digits into pairs, and then the pairs.
#[inline(always)]
fn decimal_value(word: u32, count: usize) -> u32 {
    let digits = (word << (8 * (WORD_BYTES - count))) & (EACH_BYTE * 0x0f);
    let pairs = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff;
    pairs.wrapping_mul((100 << 16) + 1) >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> Option<(Register, usize)> {
        Register::read(format!("{name}, 12345678").as_bytes(), 0)
    }

    #[test]
    fn a_register_has_its_stem_and_number() {
        for name in ["%r", "%rd"] {
            let stem = Stem::named(name).unwrap();
            for number in [0, 7, 10, 909, 4321, 65_536, 999_999] {
                let text = format!("{name}{number}");
                let (register, end) = read(&text).unwrap();
                assert_eq!(register.stem(), stem);
                assert_eq!(register.number(), number);
                assert_eq!(end, text.len());
            }
        }
    }

    #[test]
    fn special_registers_and_other_names_are_none() {
        for name in [
            "%pm0", "%tid.x", "%envreg1", "%r", "%R1", "%12", "r1", "%r:",
        ] {
            assert_eq!(read(name), None, "{name}");
        }
    }

    #[test]
    fn only_digits_are_counted() {
        for byte in u8::MIN..=u8::MAX {
            let word = u32::from_le_bytes([b'1', byte, b'2', b',']);
            let expected = if byte.is_ascii_digit() { 3 } else { 1 };
            assert_eq!(leading_digits(word), expected, "{byte}");
        }
    }
}
