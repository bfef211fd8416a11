//! Makes a smaller LZ4 block than `lz4_flex` does, by comparing many earlier places for each match.
//!
//! A rewritten entry must fit where the old one was, so a fifth less can decide the matter.

use super::lz4::{LENGTH_CONTINUES, MIN_MATCH};

/// A match lies less than this far back.
const WINDOW: usize = 1 << 16;
const HASH_BITS: u32 = 16;
/// The format wants a block to end with this many literals.
const LAST_LITERALS: usize = 5;
/// It also wants the last match to start this far before the end.
const LAST_MATCH_START: usize = 12;
/// A match this long ends the search, which keeps runs of one byte from costing more than others.
const LONG_ENOUGH: usize = 1024;

/// Compares up to `tries` earlier places for each match.
pub(super) fn compress(input: &[u8], tries: usize) -> Vec<u8> {
    let mut finder = Finder::new(input, tries);
    let mut block = Vec::new();
    let mut literals_start = 0;
    let mut at = 0;

    while at + LAST_MATCH_START <= input.len() {
        let Some(mut found) = finder.longest_at(at) else {
            at += 1;
            continue;
        };
        // One more literal pays if a longer match starts after it.
        while found.length < LONG_ENOUGH
            && let Some(next) = finder.longest_at(at + 1)
            && next.length > found.length
        {
            found = next;
            at += 1;
        }
        write_sequence(&mut block, &input[literals_start..at], Some(found));
        at += found.length;
        literals_start = at;
    }

    write_sequence(&mut block, &input[literals_start..], None);
    block
}

#[derive(Clone, Copy)]
struct Match {
    distance: u16,
    length: usize,
}

/// Chains the places of the input whose first four bytes have the same hash.
struct Finder<'a> {
    input: &'a [u8],
    tries: usize,
    /// For each hash, the latest place that has it.
    latest: Vec<Option<usize>>,
    /// For each place in the window, the one before it in its chain.
    previous: Vec<Option<usize>>,
    /// The places before this one are in their chains.
    chained: usize,
}

impl<'a> Finder<'a> {
    fn new(input: &'a [u8], tries: usize) -> Self {
        Self {
            input,
            tries,
            latest: vec![None; 1 << HASH_BITS],
            previous: vec![None; WINDOW.min(input.len())],
            chained: 0,
        }
    }

    fn longest_at(&mut self, at: usize) -> Option<Match> {
        if at + LAST_MATCH_START > self.input.len() {
            return None;
        }
        self.chain_up_to(at);

        let wanted = &self.input[at..self.input.len() - LAST_LITERALS];
        let mut best: Option<Match> = None;
        let mut candidate = self.latest[self.hash_at(at)];
        for _ in 0..self.tries {
            let Some(place) = candidate else { break };
            let Ok(distance) = u16::try_from(at - place) else {
                break;
            };
            candidate = self.previous[place % WINDOW];

            // Only a candidate that agrees on one byte more than the best can beat it.
            let best_length = best.map_or(MIN_MATCH - 1, |best| best.length);
            if wanted.get(best_length) != self.input.get(place + best_length) {
                continue;
            }
            let length = common_length(wanted, &self.input[place..]);
            if length > best_length {
                best = Some(Match { distance, length });
            }
            if length >= LONG_ENOUGH {
                break;
            }
        }
        best
    }

    fn chain_up_to(&mut self, end: usize) {
        for place in self.chained..end {
            let hash = self.hash_at(place);
            self.previous[place % WINDOW] = self.latest[hash].replace(place);
        }
        self.chained = end;
    }

    fn hash_at(&self, at: usize) -> usize {
        const GOLDEN_RATIO: u32 = 0x9E37_79B1;
        let bytes = self.input[at..].first_chunk().copied().unwrap_or_default();
        (u32::from_le_bytes(bytes).wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - HASH_BITS)) as usize
    }
}

fn common_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The last sequence of a block has no match.
fn write_sequence(block: &mut Vec<u8>, literals: &[u8], found: Option<Match>) {
    let in_token = |length: usize| length.min(LENGTH_CONTINUES.into()) as u8;
    let match_length = found.map_or(0, |found| found.length - MIN_MATCH);

    block.push(in_token(literals.len()) << 4 | in_token(match_length));
    write_rest_of_length(block, literals.len());
    block.extend_from_slice(literals);
    if let Some(found) = found {
        block.extend_from_slice(&found.distance.to_le_bytes());
        write_rest_of_length(block, match_length);
    }
}

fn write_rest_of_length(block: &mut Vec<u8>, length: usize) {
    let Some(rest) = length.checked_sub(LENGTH_CONTINUES.into()) else {
        return;
    };
    let most = usize::from(u8::MAX);
    block.resize(block.len() + rest / most, u8::MAX);
    block.push((rest % most) as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Longer than the window, with matches and literals of many lengths.
    fn text() -> Vec<u8> {
        let line = |n: u32| format!("add.s32 %r{}, %r{}, {};\n", n % 97, n * n % 89, n % 7);
        (0..6000).map(line).collect::<String>().into_bytes()
    }

    fn assert_decodes(plain: &[u8]) {
        let block = compress(plain, 16);
        assert_eq!(lz4_flex::decompress(&block, plain.len()).unwrap(), plain);
    }

    #[test]
    fn another_decoder_gets_the_input_back() {
        assert_decodes(&text());
        assert_decodes(&Vec::from_iter((0..3000_u16).flat_map(u16::to_be_bytes)));
        for length in (0..40).chain(270..290).chain([200_000]) {
            assert_decodes(&vec![7; length]);
        }
    }

    #[test]
    fn a_block_ends_with_five_literals() {
        assert!(compress(&[7; 100], 16).ends_with(&[5 << 4, 7, 7, 7, 7, 7]));
    }

    #[test]
    fn searching_gives_a_smaller_block() {
        assert!(compress(&text(), 16).len() < lz4_flex::compress(&text()).len());
    }
}
