//! Looks up the gate of an instruction form, special register or directive.

use super::gate::Gate;
use super::{pattern, tsv};
use std::sync::LazyLock;

const FILE: &str = include_str!("../../../data/requirements.tsv");
const COLUMNS: &str = "name\tgate\tpattern";

/// The release of ptxas that the tables were derived from. A saved statement records it.
pub const TABLE_RELEASE: &str = "13.5.37";

static BODY: LazyLock<&str> = LazyLock::new(|| tsv::body(FILE, COLUMNS));

/// A row of the file, less its name.
struct Row {
    gate_number: &'static str,
    pattern: &'static str,
}

impl Row {
    fn parse(text: &'static str) -> Option<Self> {
        let tab = text.bytes().position(|byte| byte == b'\t')?;
        Some(Self {
            gate_number: &text[..tab],
            pattern: &text[tab + 1..],
        })
    }

    fn gate(&self) -> Option<&'static Gate> {
        Gate::numbered(self.gate_number.parse().ok()?)
    }
}

/// The rows of a name. The tests see that each of them parses.
fn rows(name: &str) -> impl Iterator<Item = Row> {
    tsv::rows_with_key(&BODY, name).map_while(Row::parse)
}

/// The gate of the form of `name` that has these words. Only instructions have any words.
pub(crate) fn gate_of(name: &str, words: &[String]) -> Option<&'static Gate> {
    let row = rows(name).find(|row| pattern::matches(row.pattern, words))?;
    row.gate()
}

/// Whether any instruction takes this word. It reads the whole table, so it is only for errors.
pub(crate) fn is_modifier(word: &str) -> bool {
    let is_separator = |at: usize| matches!(BODY.as_bytes().get(at), Some(b' ' | b'|' | b'\n'));
    let is_whole = |at: usize| at > 0 && is_separator(at - 1) && is_separator(at + word.len());
    !word.is_empty() && BODY.match_indices(word).any(|(at, _)| is_whole(at))
}

/// The headers that allow any form of the opcode; `None` if the opcode is unknown.
pub(crate) fn widest_gate_of(opcode: &str) -> Option<Gate> {
    let mut widest = None;
    for row in rows(opcode) {
        widest.get_or_insert_with(Gate::closed).unite(row.gate()?);
    }
    widest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_of(line: &str) -> &str {
        line.split('\t').next().unwrap()
    }

    /// What is wrong with a line of the file, if anything.
    fn problem(line: &'static str) -> Option<&'static str> {
        let [name, gate_number, pattern] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Some("not three columns");
        };
        let row = Row {
            gate_number,
            pattern,
        };
        let has_empty_choice = |slot: &str| {
            let choices = slot.strip_prefix('|').unwrap_or(slot);
            choices.split('|').any(str::is_empty)
        };

        if name.is_empty() {
            Some("no name")
        } else if row.gate().is_none() {
            Some("no such gate")
        } else if !pattern.is_empty() && pattern.split(' ').any(has_empty_choice) {
            Some("an empty slot or choice")
        } else if !pattern.is_empty() && !pattern.contains('#') {
            Some("no count of operands")
        } else {
            None
        }
    }

    #[test]
    fn every_row_of_the_file_is_well_formed() {
        assert!(!BODY.is_empty(), "the column names are not {COLUMNS:?}");
        for line in BODY.split_terminator('\n') {
            assert_eq!(problem(line), None, "{line}");
        }
    }

    #[test]
    fn malformed_rows_would_be_noticed() {
        assert_eq!(problem("xor 1 #3 b16"), Some("not three columns"));
        assert_eq!(problem("\t1\t#3 b16"), Some("no name"));
        assert_eq!(problem("xor\t9999\t#3 b16"), Some("no such gate"));
        assert_eq!(problem("xor\t1\t#3  b16"), Some("an empty slot or choice"));
        assert_eq!(problem("xor\t1\tb16"), Some("no count of operands"));
    }

    #[test]
    fn the_search_finds_every_row() {
        let mut names: Vec<&str> = BODY.lines().map(name_of).collect();
        assert!(names.is_sorted());

        names.dedup();
        let found: usize = names.iter().map(|name| rows(name).count()).sum();
        assert_eq!(found, BODY.lines().count());
    }

    #[test]
    fn an_unknown_form_of_a_known_opcode_has_only_the_widest_gate() {
        assert_eq!(gate_of("redux", &["#9".to_owned()]), None);

        let widest = widest_gate_of("redux").unwrap();
        let allows = |target: &str| widest.allows(target.parse().unwrap(), "8.0".parse().unwrap());
        assert_eq!(allows("sm_75"), Some(false));
        assert_eq!(allows("sm_80"), Some(true));
    }

    #[test]
    fn an_unknown_opcode_has_no_gate() {
        assert_eq!(widest_gate_of("teleport"), None);
    }

    #[test]
    fn the_release_is_the_one_that_made_the_table() {
        let heading = FILE.lines().next().unwrap();
        assert!(heading.contains(&format!("from ptxas {TABLE_RELEASE}.")));
    }
}
