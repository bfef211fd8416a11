//! Decodes the start of an LZ4 block.
//!
//! `lz4_flex` decodes whole blocks only. An entry is one block of up to 160 MB, of which the first
//! few kilobytes are usually all that is needed.
//!
//! A block is a series of sequences. Each has a token byte that holds two lengths, then that many
//! literal bytes, then the distance back to a match that is copied from the output.

/// No block expands further: each byte of a length adds at most 255 bytes of output.
pub(super) const MAX_RATIO: u64 = 255;

/// A half of the token with this value says that more bytes of the length follow.
pub(super) const LENGTH_CONTINUES: u8 = 0xf;
/// The length of a match is stored less this.
pub(super) const MIN_MATCH: usize = 4;
const FIRST_CAPACITY: usize = 4096;

/// The first `length` bytes, or fewer if the input ends. `None` if a match lies outside the output.
pub(super) fn decode_start(mut input: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut output = Vec::with_capacity(length.min(FIRST_CAPACITY));
    while output.len() < length {
        let Some(&token) = input.split_off_first() else {
            break;
        };

        let literal_count = read_length(token >> 4, &mut input)
            .min(input.len())
            .min(length - output.len());
        output.extend_from_slice(input.split_off(..literal_count)?);
        if output.len() == length {
            break;
        }

        // The last sequence of a block has no match.
        let Some(&[low, high]) = input.split_off(..2) else {
            break;
        };
        let distance = usize::from(u16::from_le_bytes([low, high]));
        let match_length = read_length(token & 0xf, &mut input)
            .saturating_add(MIN_MATCH)
            .min(length - output.len());
        copy_match(&mut output, distance, match_length)?;
    }
    Some(output)
}

/// Completes a length that starts in the token: bytes are added to it until one is below 255.
fn read_length(in_token: u8, input: &mut &[u8]) -> usize {
    let mut length = usize::from(in_token);
    if in_token == LENGTH_CONTINUES {
        while let Some(&byte) = input.split_off_first() {
            length = length.saturating_add(byte.into());
            if byte != u8::MAX {
                break;
            }
        }
    }
    length
}

/// A match may be longer than its distance, and then repeats: `ab` with a match of 5 bytes at
/// distance 2 becomes `abababa`. Each round copies all that the earlier ones wrote.
fn copy_match(output: &mut Vec<u8>, distance: usize, length: usize) -> Option<()> {
    if distance == 0 {
        return None;
    }
    let source = output.len().checked_sub(distance)?;
    let end = output.len() + length;
    while output.len() < end {
        let available = output.len() - source;
        let count = available.min(end - output.len());
        output.extend_from_within(source..source + count);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sequence whose lengths both fit in the token.
    fn sequence(literals: &[u8], distance: u16, match_length: usize) -> Vec<u8> {
        let token = (literals.len() << 4 | (match_length - MIN_MATCH)) as u8;
        [&[token], literals, &distance.to_le_bytes()].concat()
    }

    /// Has runs of literals and of matches that need several bytes for their length.
    fn sample() -> Vec<u8> {
        let varied: Vec<u8> = (0..300_u16).flat_map(u16::to_be_bytes).collect();
        [&varied[..], &[7; 600], &varied[..40], b"the end"].concat()
    }

    #[test]
    fn a_match_may_overlap_its_own_output() {
        let decoded = decode_start(&sequence(b"ab", 2, 5), 100);
        assert_eq!(decoded.unwrap(), b"abababa");
    }

    #[test]
    fn a_match_before_the_start_is_refused() {
        assert_eq!(decode_start(&sequence(b"ab", 3, 4), 100), None);
    }

    #[test]
    fn a_match_at_no_distance_is_refused() {
        assert_eq!(decode_start(&sequence(b"ab", 0, 4), 100), None);
    }

    #[test]
    fn damage_after_the_wanted_bytes_is_not_reached() {
        assert_eq!(decode_start(&sequence(b"ab", 3, 4), 2).unwrap(), b"ab");
    }

    #[test]
    fn it_can_stop_at_any_length() {
        let plain = sample();
        let block = lz4_flex::compress(&plain);
        for length in 0..=plain.len() {
            assert_eq!(decode_start(&block, length).unwrap(), plain[..length]);
        }
    }

    #[test]
    fn a_block_cut_anywhere_gives_a_start_of_the_data() {
        let plain = sample();
        let block = lz4_flex::compress(&plain);
        for cut in 0..block.len() {
            let decoded = decode_start(&block[..cut], plain.len()).unwrap();
            assert!(plain.starts_with(&decoded), "cut at {cut}");
        }
    }
}
