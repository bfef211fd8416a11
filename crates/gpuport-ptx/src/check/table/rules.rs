//! Looks up the operands that a form takes.

use super::choices::Choices;
use crate::grammar::scan::words;
use crate::grammar::vocabulary::is_type;
use crate::requirements::form::{Shape as FormShape, words_of};
use crate::requirements::table::{pattern, tsv};
use std::sync::LazyLock;

const FILE: &str = include_str!("../../../data/operands.tsv");
const COLUMNS: &str = "form\tpattern\tname\toperands";

static BODY: LazyLock<&str> = LazyLock::new(|| tsv::body(FILE, COLUMNS));
/// The words that have no bearing on operands. One that ends in `::` stands for all that start so.
static IGNORED: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let row = tsv::rows_with_key(&BODY, "*").next().unwrap_or_default();
    row.split_ascii_whitespace().collect()
});

/// One way to give an instruction its operands.
#[derive(Debug)]
pub(in crate::check) struct Rule {
    /// The words that must start the mnemonic in this order, such as `mad.lo`.
    pub(in crate::check) name: &'static str,
    /// For each operand, the shapes that it may have.
    pub(in crate::check) operands: Vec<Vec<Shape>>,
}

/// One part, the two of a pair, or those of an address.
pub(in crate::check) type Shape = Vec<Place>;

#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Place {
    pub(in crate::check) role: Role,
    pub(in crate::check) choices: &'static Choices,
}

/// What a part of an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Role {
    Value,
    /// So many values in braces, or a vector register.
    Vector(usize),
    /// The first thing in square brackets.
    Base,
}

impl Rule {
    /// Reads the last two columns.
    fn parse(columns: &'static str) -> Option<Self> {
        let (name, operands) = columns.split_once('\t')?;
        let shape = |text: &str| text.split(',').map(Place::parse).collect();
        let shapes = |text: &str| text.split('|').map(shape).collect();
        let operands = operands.split_ascii_whitespace().map(shapes);
        Some(Self {
            name,
            operands: operands.collect::<Option<_>>()?,
        })
    }
}

impl Place {
    /// Reads `7`, `4*7` or `[7`.
    fn parse(text: &str) -> Option<Self> {
        let (role, number) = if let Some(number) = text.strip_prefix('[') {
            (Role::Base, number)
        } else if let Some((length, number)) = text.split_once('*') {
            (Role::Vector(length.parse().ok()?), number)
        } else {
            (Role::Value, text)
        };
        let choices = Choices::numbered(number)?;
        Some(Self { role, choices })
    }
}

/// The rules of the form with this mnemonic and so many operands.
pub(in crate::check) fn rules_of(mnemonic: &str, operands: usize) -> Vec<Rule> {
    let mut form = words_of(mnemonic, FormShape::with_count(operands));
    form.retain(|word| bears_on_operands(word));

    let mut rules = Vec::new();
    for row in tsv::rows_with_key(&BODY, &typed_opcode(mnemonic)) {
        if let Some((pattern, columns)) = row.split_once('\t')
            && pattern::matches(pattern, &form)
        {
            rules.extend(Rule::parse(columns));
        }
    }
    rules
}

/// Whether any form has the opcode and the types of this mnemonic.
pub(in crate::check) fn has_types_of(mnemonic: &str) -> bool {
    let key = typed_opcode(mnemonic);
    tsv::rows_with_key(&BODY, &key).next().is_some()
}

/// The `cvt.f16.f32` of `cvt.rn.f16.f32`.
fn typed_opcode(mnemonic: &str) -> String {
    let mut words = words(mnemonic);
    let mut key = words.next().unwrap_or_default().to_owned();
    for word in words.filter(|word| is_type(word)) {
        key.push('.');
        key.push_str(word);
    }
    key
}

fn bears_on_operands(word: &str) -> bool {
    let is_ignored =
        |ignored: &&str| word == *ignored || (ignored.ends_with("::") && word.starts_with(ignored));
    let unranked = word.split_once('\'').map_or(word, |(word, _rank)| word);
    !is_type(unranked) && !IGNORED.iter().any(is_ignored)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::kind::Kind;

    #[test]
    fn every_row_of_the_file_is_well_formed_and_in_order() {
        let rows = BODY.lines().map(|row| row.splitn(3, '\t').collect());
        let rows: Vec<Vec<&str>> = rows.collect();
        assert!(rows.len() > 1000);
        assert!(rows.is_sorted_by_key(|columns| columns[0]));
        for columns in rows {
            assert!(Rule::parse(columns[2]).is_some(), "{columns:?}");
        }
    }

    #[test]
    fn a_rule_is_found_whatever_words_that_are_ignored_a_form_has() {
        let rules = rules_of("ld.relaxed.gpu.global.L1::evict_last.v2.u16", 2);
        let destination = rules[0].operands[0][0][0];
        assert_eq!(destination.role, Role::Vector(2));
        assert!(destination.choices.kinds.has(Kind::B32));
    }
}
