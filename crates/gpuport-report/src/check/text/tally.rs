//! How many modules fail, in words.

use crate::analysis::loading::module_count;
use crate::text::numbers::{counted, grouped};
use gpuport::Tally;

/// `2 failing and 1 unknown of 9 modules; 1 part could not be read`
pub(super) fn tally_in_words(tally: Tally) -> String {
    let mut troubled = Vec::new();
    if tally.fails > 0 {
        troubled.push(format!("{} failing", grouped(tally.fails)));
    }
    if tally.unknown > 0 {
        troubled.push(format!("{} unknown", grouped(tally.unknown)));
    }

    let mut words = counted(module_count(tally), "module");
    if !troubled.is_empty() {
        words = format!("{} of {words}", troubled.join(" and "));
    }
    if tally.gaps > 0 {
        words += &format!("; {} could not be read", counted(tally.gaps, "part"));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_counts_that_are_not_zero_are_given() {
        let mut tally = Tally::default();
        tally.loads = 6;
        assert_eq!(tally_in_words(tally), "6 modules");

        tally.fails = 2;
        tally.unknown = 1;
        tally.gaps = 1;
        assert_eq!(
            tally_in_words(tally),
            "2 failing and 1 unknown of 9 modules; 1 part could not be read"
        );
    }
}
