//! Every name that the vendors' tables and the PCI ID Repository have for a GPU.
//!
//! The table is generated, and sorted by key. It is searched as text, so that a lookup reads a
//! dozen of its rows and not all of them.

use super::cells;
use super::products::Chip;
use super::spelling::is_variant;
use super::table::{DataFile, data_file};
use crate::model::target::Target;
use std::cmp::Ordering;

const TABLE: DataFile = data_file!("product-names.tsv");
/// No key is longer.
const MAX_KEY_LENGTH: usize = 96;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    key: &'static str,
    pub(super) name: &'static str,
    chips: &'static str,
    /// As in a [`Listing`](super::products::Listing).
    pub(super) listed_from: &'static str,
    pub(super) source: &'static str,
}

impl Entry {
    fn from_line(line: &'static str) -> Option<Self> {
        let mut cells = line.split('\t');
        Some(Self {
            key: cells.next()?,
            name: cells.next()?,
            chips: cells.next()?,
            listed_from: cells.next()?.trim_start_matches('-'),
            source: cells.next()?,
        })
    }

    /// Some names were given to cards with different chips.
    pub(super) fn chips(self) -> Vec<Chip> {
        let targets = cells::list(self.chips).filter_map(|chip| chip.parse::<Target>().ok());
        targets.map(Chip::from).collect()
    }
}

pub(super) struct Match {
    pub(super) entry: Entry,
    /// How much of the key is a variant, rather than the entry's name.
    pub(super) variant_length: usize,
}

/// The longest name that the key is, or is a variant of.
pub(super) fn find(key: &str) -> Option<Match> {
    (1..=key.len().min(MAX_KEY_LENGTH))
        .rev()
        .find_map(|length| {
            let (name, variant) = key.split_at_checked(length)?;
            if !is_variant(variant) {
                return None;
            }
            Some(Match {
                entry: find_exactly(name)?,
                variant_length: variant.len(),
            })
        })
}

pub(super) fn all() -> impl Iterator<Item = Entry> {
    body().lines().filter_map(Entry::from_line)
}

/// A binary search, in which the line around the middle byte is the pivot.
pub(super) fn find_exactly(key: &str) -> Option<Entry> {
    let mut lines = body();
    while !lines.is_empty() {
        let before_middle = &lines.as_bytes()[..lines.len() / 2];
        let newline = before_middle.iter().rposition(|&byte| byte == b'\n');
        let (before, rest) = lines.split_at(newline.map_or(0, |at| at + 1));
        let (line, after) = rest.split_once('\n')?;

        let entry = Entry::from_line(line)?;
        match key.cmp(entry.key) {
            Ordering::Less => lines = before,
            Ordering::Equal => return Some(entry),
            Ordering::Greater => lines = after,
        }
    }
    None
}

/// The rows, without the comments and the names of the columns.
fn body() -> &'static str {
    let after_columns = TABLE.text.split_once("\tsource\n");
    after_columns.map_or("", |(_, body)| body)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::facts::Catalog;
    use crate::catalog::spelling::key;

    #[test]
    fn every_row_is_found_by_the_key_of_its_name() {
        assert_eq!(all().count(), TABLE.rows().unwrap().len());
        for entry in all() {
            assert!(entry.key.len() <= MAX_KEY_LENGTH, "{}", entry.name);
            let found = find_exactly(&key(entry.name));
            assert_eq!(found.map(|found| found.name), Some(entry.name));
        }
    }

    #[test]
    fn every_row_has_chips_of_the_catalog_and_drivers_that_parse() {
        for entry in all() {
            let chips = entry.chips();
            assert_eq!(chips.len(), cells::list(entry.chips).count());
            for chip in chips {
                assert!(Catalog::builtin().generation_of(chip).is_some(), "{chip}");
            }
            for driver in entry.listed_from.split_whitespace() {
                cells::nvidia_driver(driver).unwrap();
            }
        }
    }
}
