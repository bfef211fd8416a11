//! The index of symbols in a static library. It tells whether members are missing, since an `ar`
//! archive has no end marker.

/// The ways to write an index, each of which has a member name of its own.
#[derive(Clone, Copy)]
pub(super) enum Index {
    /// A big-endian count, and then that many offsets, all of this width.
    SystemV { width: usize },
    /// A little-endian length in bytes, and then pairs of a name and an offset.
    Bsd { width: usize },
}

impl Index {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"/" => Some(Self::SystemV { width: 4 }),
            b"/SYM64/" => Some(Self::SystemV { width: 8 }),
            b"__.SYMDEF" | b"__.SYMDEF SORTED" => Some(Self::Bsd { width: 4 }),
            b"__.SYMDEF_64" | b"__.SYMDEF_64 SORTED" => Some(Self::Bsd { width: 8 }),
            _ => None,
        }
    }

    /// The offset of the last member that it names. `None` if it names none, or is cut short.
    pub(super) fn last_member(self, data: &[u8]) -> Option<u64> {
        match self {
            Self::SystemV { width } => {
                let (count, rest) = data.split_at_checked(width)?;
                let length = usize::try_from(big_endian(count))
                    .ok()?
                    .checked_mul(width)?;
                rest.get(..length)?.chunks(width).map(big_endian).max()
            }
            Self::Bsd { width } => {
                let (length, rest) = data.split_at_checked(width)?;
                let pairs = rest.get(..usize::try_from(little_endian(length)).ok()?)?;
                let offsets = pairs.chunks_exact(2 * width).map(|pair| &pair[width..]);
                offsets.map(little_endian).max()
            }
        }
    }
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, with_next_byte)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, with_next_byte)
}

fn with_next_byte(number: u64, &byte: &u8) -> u64 {
    number << 8 | u64::from(byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_member_is_the_one_with_the_highest_offset() {
        let system_v = [2, 900, 68].map(u32::to_be_bytes).concat();
        let bsd = [16, 5000, 900, 0, 68].map(u32::to_le_bytes).concat();
        assert_eq!(
            Index::SystemV { width: 4 }.last_member(&system_v),
            Some(900)
        );
        assert_eq!(Index::Bsd { width: 4 }.last_member(&bsd), Some(900));
    }

    #[test]
    fn an_index_that_is_shorter_than_its_count_names_nothing() {
        let data = [3, 900].map(u32::to_be_bytes).concat();
        assert_eq!(Index::SystemV { width: 4 }.last_member(&data), None);
    }
}
