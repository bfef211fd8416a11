//! Recognises a tar header. The oldest kind has no magic number, and damage can take any field.

use std::ops::Range;

pub(crate) const SIZE: usize = 512;
pub(crate) const MAGIC: &[u8] = b"ustar";
pub(crate) const MAGIC_AT: usize = 257;

const MODE: Range<usize> = 100..108;
const OWNER: Range<usize> = 108..116;
const GROUP: Range<usize> = 116..124;
const LENGTH: Range<usize> = 124..136;
const TIME: Range<usize> = 136..148;
const CHECKSUM: Range<usize> = 148..156;
const NUMBERS: [Range<usize>; 6] = [MODE, OWNER, GROUP, LENGTH, TIME, CHECKSUM];
/// Other data does not have this many octal numbers of these widths side by side.
const ENOUGH_NUMBERS: usize = 4;

/// Whether the bytes start with a header, sound or damaged.
pub(crate) fn is_header(bytes: &[u8]) -> bool {
    has_magic(bytes) || is_sound(bytes) || has_numbers(bytes)
}

/// Whether the bytes start with a header whose checksum is right.
pub(crate) fn is_sound(bytes: &[u8]) -> bool {
    let Some(block) = bytes.first_chunk::<SIZE>() else {
        return false;
    };
    let Some(stated) = octal(&block[CHECKSUM]) else {
        return false;
    };
    // The checksum's own field counts as spaces.
    let sum = |bytes: &[u8]| bytes.iter().map(|&byte| u64::from(byte)).sum::<u64>();
    stated == sum(block) - sum(&block[CHECKSUM]) + sum(&[b' '; CHECKSUM.end - CHECKSUM.start])
}

/// POSIX ends the magic word with a NUL, and GNU with a space.
fn has_magic(bytes: &[u8]) -> bool {
    let after = bytes.get(MAGIC_AT..).and_then(|at| at.strip_prefix(MAGIC));
    matches!(after, Some([0 | b' ', ..]))
}

/// A table of numbers in a text file has no NULs, and a header's unused fields are full of them.
fn has_numbers(bytes: &[u8]) -> bool {
    let Some(block) = bytes.first_chunk::<SIZE>() else {
        return false;
    };
    let is_full_number = |field: &[u8]| {
        let is_terminated = matches!(field, [.., 0] | [.., 0, b' ']);
        is_terminated && field[0] != 0 && octal(field).is_some()
    };
    if is_full_number(&block[LENGTH]) && is_full_number(&block[CHECKSUM]) {
        // Some writers fill in no more than these.
        return true;
    }
    let fields = NUMBERS.map(|place| &block[place]);
    fields
        .into_iter()
        .filter(|field| is_full_number(field))
        .count()
        >= ENOUGH_NUMBERS
}

fn octal(field: &[u8]) -> Option<u64> {
    let text = str::from_utf8(field).ok()?;
    u64::from_str_radix(text.trim_matches([' ', '\0']), 8).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(mut header: tar::Header) -> [u8; SIZE] {
        header.set_path("k.cubin").unwrap();
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(100);
        header.set_cksum();
        *header.as_bytes()
    }

    #[test]
    fn a_header_from_before_posix_is_known_by_its_checksum() {
        assert!(is_sound(&header(tar::Header::new_old())));
    }

    #[test]
    fn no_single_damaged_byte_hides_a_header() {
        for kind in [tar::Header::new_old, tar::Header::new_gnu] {
            for at in 0..SIZE {
                let mut damaged = header(kind());
                damaged[at] = b'X';
                assert!(is_header(&damaged), "{at}");
            }
        }
    }

    #[test]
    fn zeros_and_tables_of_numbers_are_no_headers() {
        assert!(!is_header(&[0; SIZE]));
        assert!(!is_header("0000001 ".repeat(64).as_bytes()));
        assert!(!is_header("0000001\0".repeat(64).as_bytes()));
    }
}
