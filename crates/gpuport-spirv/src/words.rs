//! A module as 32-bit words in either byte order, and the layout of its header.

use gpuport_core::{Error, ErrorKind, SpirvVersion};
use rspirv::spirv::Op;

pub(crate) const MAGIC: u32 = 0x0723_0203;
pub(crate) const WORD_BYTES: usize = 4;

/// Words that are put into the host's byte order as they are read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Words<'a> {
    words: &'a [[u8; WORD_BYTES]],
    big_endian: bool,
}

impl<'a> Words<'a> {
    /// Takes the byte order from the magic number. Bytes after the last whole word are left out.
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let (words, _rest) = bytes.as_chunks();
        Self {
            words,
            big_endian: bytes.starts_with(&MAGIC.to_be_bytes()),
        }
    }

    pub(crate) fn is_big_endian(self) -> bool {
        self.big_endian
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.words.len()
    }

    #[inline]
    pub(crate) fn get(self, position: usize) -> Option<u32> {
        let word = *self.words.get(position)?;
        if self.big_endian {
            // The hint keeps this a branch. A conditional move would put the byte swap between
            // reading one instruction's length and reading the next, and slow down every walk.
            std::hint::cold_path();
            return Some(u32::from_be_bytes(word));
        }
        Some(u32::from_le_bytes(word))
    }

    /// The first `N` words, with 0 for any that are missing.
    #[inline(always)]
    pub(crate) fn leading<const N: usize>(self) -> [u32; N] {
        std::array::from_fn(|position| self.get(position).unwrap_or(0))
    }

    /// The `N` words from `position` on. There is none near the end or in a big-endian module,
    /// which are left to the general paths.
    #[inline(always)]
    pub(crate) fn window<const N: usize>(self, position: usize) -> Option<Window<'a, N>> {
        // A loop works out the last position once, and then has one comparison for each window.
        let last = self.len().checked_sub(N)?;
        if self.big_endian || position > last {
            return None;
        }
        self.words[position..].first_chunk().map(Window)
    }

    #[inline]
    pub(crate) fn slice(self, range: std::ops::Range<usize>) -> Option<Self> {
        let words = self.words.get(range)?;
        Some(Self { words, ..self })
    }

    /// The word at `position`, taken as the start of an instruction.
    #[inline]
    pub(crate) fn head_at(self, position: usize) -> Option<Head> {
        self.get(position).map(Head)
    }

    /// Checks that instructions fill the words after the header exactly.
    pub(crate) fn check_word_counts(self) -> Result<(), Error> {
        let mut position = Header::WORDS;
        while let Some(head) = self.head_at(position) {
            if head.word_count() == 0 {
                let message = "a SPIR-V instruction has a word count of 0";
                return Err(error_at(position, ErrorKind::Damaged, message));
            }
            if head == Head::MAGIC {
                let message = "another SPIR-V module starts inside this one";
                return Err(error_at(position, ErrorKind::Damaged, message));
            }
            position += head.word_count();
        }

        if position > self.len() {
            return Err(self.cut_short());
        }
        Ok(())
    }

    pub(crate) fn cut_short(self) -> Error {
        let message = "the SPIR-V module ends inside an instruction";
        error_at(self.len(), ErrorKind::Truncated, message)
    }
}

/// The words from the start of an instruction on, for a fast path. They may reach into the next.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a, const N: usize>(&'a [[u8; WORD_BYTES]; N]);

impl<const N: usize> Window<'_, N> {
    #[inline(always)]
    pub(crate) fn head(self) -> Head {
        Head(self.word(0))
    }

    /// `place` must be less than `N`. The remainder only spares a check of that.
    #[inline(always)]
    pub(crate) fn word(self, place: u8) -> u32 {
        u32::from_le_bytes(self.0[usize::from(place) % N])
    }
}

/// The five words that start a module.
pub(crate) struct Header {
    pub(crate) magic: u32,
    /// From the high byte down: zero, major, minor, zero.
    pub(crate) version: u32,
    pub(crate) generator: u32,
    /// Every id of a valid module is less than this.
    pub(crate) id_bound: u32,
    pub(crate) reserved: u32,
}

impl Header {
    pub(crate) const WORDS: usize = 5;

    #[inline]
    pub(crate) fn of(words: Words<'_>) -> Self {
        let [magic, version, generator, id_bound, reserved] = words.leading();
        Self {
            magic,
            version,
            generator,
            id_bound,
            reserved,
        }
    }

    pub(crate) fn spirv_version(&self) -> SpirvVersion {
        let [_, major, minor, _] = self.version.to_be_bytes();
        SpirvVersion::new(major.into(), minor.into())
    }

    /// Whether a compiler could have written it.
    pub(crate) fn is_plausible(&self) -> bool {
        let is_version_1 = matches!(self.version.to_be_bytes(), [0, 1, _, 0]);
        self.magic == MAGIC && is_version_1 && self.id_bound != 0 && self.reserved == 0
    }
}

/// The first word of an instruction: its word count in the high half, its opcode in the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head(pub(crate) u32);

impl Head {
    /// What the magic number looks like where an instruction is expected.
    pub(crate) const MAGIC: Self = Self(MAGIC);

    pub(crate) const fn new(opcode: Op, word_count: u16) -> Self {
        Self((word_count as u32) << 16 | opcode as u32)
    }

    #[inline]
    pub(crate) fn opcode(self) -> u16 {
        self.0 as u16
    }

    /// The length of the instruction, with this word included.
    #[inline]
    pub(crate) fn word_count(self) -> usize {
        (self.0 >> 16) as usize
    }
}

/// An error at a position that is counted in words.
pub(crate) fn error_at(position: usize, kind: ErrorKind, message: impl Into<String>) -> Error {
    Error::new(kind, message).at(position as u64 * WORD_BYTES as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_magic_number_gives_the_byte_order() {
        let little = [MAGIC, 7].map(u32::to_le_bytes).concat();
        let big = [MAGIC, 7].map(u32::to_be_bytes).concat();

        assert_eq!(Words::new(&little).get(1), Some(7));
        assert_eq!(Words::new(&big).get(1), Some(7));
    }

    #[test]
    fn missing_leading_words_read_as_zero() {
        let bytes = MAGIC.to_le_bytes();
        assert_eq!(Words::new(&bytes).leading(), [MAGIC, 0, 0]);
    }

    #[test]
    fn a_head_holds_the_word_count_and_the_opcode() {
        let capability = Head(0x0002_0011);

        assert_eq!(capability.word_count(), 2);
        assert_eq!(capability.opcode(), 17);
        assert_eq!(capability, Head::new(Op::Capability, 2));
    }

    #[test]
    fn a_plausible_header_has_version_1_an_id_bound_and_a_reserved_zero() {
        let good = Header {
            magic: MAGIC,
            version: 0x0001_0600,
            generator: 0,
            id_bound: 10,
            reserved: 0,
        };
        let version_2 = Header {
            version: 0x0002_0000,
            ..good
        };
        let no_ids = Header {
            id_bound: 0,
            ..good
        };
        let reserved_is_set = Header {
            reserved: 1,
            ..good
        };

        assert!(good.is_plausible());
        assert!(!version_2.is_plausible());
        assert!(!no_ids.is_plausible());
        assert!(!reserved_is_set.is_plausible());
    }
}
