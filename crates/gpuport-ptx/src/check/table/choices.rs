//! What may stand in one place of an instruction.

use crate::check::kind::{Kind, Kinds};
use crate::requirements::table::tsv;
use std::fmt;
use std::sync::OnceLock;

const FILE: &str = include_str!("../../../data/choices.tsv");
const COLUMNS: &str = "number\tkinds\tintegers";
/// More than the file has rows.
const MAX_ROWS: usize = 512;

/// A row is parsed when it is first needed.
static PARSED: [OnceLock<Option<Box<Choices>>>; MAX_ROWS] = [const { OnceLock::new() }; MAX_ROWS];

#[derive(Debug, Default)]
pub(in crate::check) struct Choices {
    /// All that passes ptxas's checks.
    pub(in crate::check) kinds: Kinds,
    /// Those of them that make the module's addresses 32 bits wide.
    pub(in crate::check) narrow: Kinds,
    /// Those of them on which ptxas may crash.
    pub(in crate::check) doubtful: Kinds,
    /// The values that an integer may have; any, if there are none.
    pub(in crate::check) integers: Vec<Steps>,
}

impl Choices {
    pub(super) fn numbered(number: &str) -> Option<&'static Self> {
        let cell = PARSED.get(number.parse::<usize>().ok()?)?;
        let row = || tsv::rows_with_key(tsv::body(FILE, COLUMNS), number).next();
        let parsed = cell.get_or_init(|| Self::parse(row()?).map(Box::new));
        parsed.as_deref()
    }

    fn parse(row: &str) -> Option<Self> {
        let (kinds, integers) = row.split_once('\t')?;
        let mut choices = Self::default();
        for word in kinds.split_ascii_whitespace() {
            let kind = Kind::named(word.trim_end_matches(['!', '?']))?;
            choices.kinds.add(kind);
            if word.ends_with('!') {
                choices.narrow.add(kind);
            } else if word.ends_with('?') {
                choices.doubtful.add(kind);
            }
        }
        for steps in integers.split_ascii_whitespace() {
            choices.integers.push(Steps::parse(steps)?);
        }
        Some(choices)
    }

    pub(in crate::check) fn allows_integer(&self, value: i64) -> bool {
        self.integers.is_empty() || self.integers.iter().any(|steps| steps.has(value))
    }
}

/// The multiples of `step` between two bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) struct Steps {
    first: Option<i64>,
    last: Option<i64>,
    step: i64,
}

impl Steps {
    /// Reads `16`, `0..15`, `24..256/8` or `../32`.
    fn parse(text: &str) -> Option<Self> {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        Some(Self {
            first: first.parse().ok(),
            last: last.parse().ok(),
            step: step.parse().ok().filter(|&step| step > 0)?,
        })
    }

    fn has(self, value: i64) -> bool {
        self.first.is_none_or(|first| value >= first)
            && self.last.is_none_or(|last| value <= last)
            && value % self.step == 0
    }
}

impl fmt::Display for Steps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.step) {
            (Some(only), _) if self.first == self.last => return write!(f, "{only}"),
            (_, 1) => f.write_str("an integer")?,
            (_, step) => write!(f, "a multiple of {step}")?,
        }
        if let Some(first) = self.first {
            write!(f, " from {first}")?;
        }
        match self.last {
            Some(last) => write!(f, " up to {last}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_file_is_found_and_well_formed() {
        let rows = tsv::body(FILE, COLUMNS).lines().count();
        assert!(rows > 0);
        for number in 0..rows {
            assert!(Choices::numbered(&number.to_string()).is_some(), "{number}");
        }
    }

    #[test]
    fn a_range_has_the_multiples_of_its_step() {
        let steps = Steps::parse("24..256/8").unwrap();
        assert_eq!(
            [16, 24, 25, 256, 264].map(|value| steps.has(value)),
            [false, true, false, true, false]
        );
        assert_eq!(steps.to_string(), "a multiple of 8 from 24 up to 256");
    }
}
