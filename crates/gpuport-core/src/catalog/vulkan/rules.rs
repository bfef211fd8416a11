//! The rules of the Vulkan specification that depend on both a shader and a device.

use super::enable::Enable;
use super::stages;
use crate::catalog::lazy::{VALIDATED, parse_rows, parse_words, words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::Stage;
use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

const FILE: DataFile = data_file!("vulkan/rules.tsv");

/// A module has few of the subjects, so the rows of each are parsed when it is first asked for.
static BY_SUBJECT: LazyLock<HashMap<&str, Subject>> = LazyLock::new(|| {
    let mut subjects = HashMap::<_, Subject>::new();
    for row in parse_rows(FILE, |row| Ok(row.clone())) {
        if let Some(name) = row.optional_text("subject") {
            subjects.entry(name).or_default().rows.push(row);
        }
    }
    subjects
});

#[derive(Default)]
struct Subject {
    rows: Vec<Row>,
    rules: OnceLock<Vec<Rule>>,
}

/// One row of the table.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) id: &'static str,
    /// Empty for all stages.
    only_in: Vec<Stage>,
    except_in: Vec<Stage>,
    /// What a device must have for the rule to apply to it at all.
    pub(crate) only_with: Option<Enable>,
    pub(crate) test: Test,
}

/// The table's header describes each.
#[derive(Debug)]
pub(crate) enum Test {
    Feature(Vec<Enable>),
    Atomic {
        key_prefix: &'static str,
    },
    StageFlags(&'static str),
    Limit {
        key: &'static str,
        terms: Terms,
    },
    Never,
    Undecided {
        /// What is not checked, with the rule's id.
        note: String,
        unless: Vec<Enable>,
    },
}

/// How an amount is compared with a limit. The facts are given by their keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Terms {
    Plain,
    /// The words say when a module that is over the limit is valid all the same.
    Excusable(&'static str),
    /// A layout for update after bind has this other limit.
    UpdateAfterBind(&'static str),
    /// The driver takes this much of the limit for itself.
    Reserved(&'static str),
    /// The numbers of vertices and primitives are rounded up to multiples of these.
    MeshOutputs {
        vertex_granularity: &'static str,
        primitive_granularity: &'static str,
    },
}

impl Rule {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            id: row.text("rule")?,
            only_in: parse_words(row, "only-in", stages::named)?,
            except_in: parse_words(row, "except-in", stages::named)?,
            only_with: row.optional_with("only-with", Enable::parse)?,
            test: Test::from_row(row)?,
        })
    }

    /// What a module has as a whole has no stage.
    fn applies_in(&self, stage: Option<Stage>) -> bool {
        let is_among = |stages: &[Stage]| stage.is_some_and(|stage| stages.contains(&stage));
        (self.only_in.is_empty() || is_among(&self.only_in)) && !is_among(&self.except_in)
    }
}

impl Test {
    fn from_row(row: &Row) -> Result<Self, Error> {
        let enables = || parse_words(row, "facts", Enable::parse);
        let limit = |key, terms| Self::Limit { key, terms };

        let test = match (row.text("test")?, &words(row, "facts")[..]) {
            ("feature", [_, ..]) => Self::Feature(enables()?),
            ("atomic", &[key_prefix]) => Self::Atomic { key_prefix },
            ("stage-flags", &[key]) => Self::StageFlags(key),
            ("limit", &[key]) => match row.optional_text("note") {
                Some(excuse) => limit(key, Terms::Excusable(excuse)),
                None => limit(key, Terms::Plain),
            },
            ("descriptors", &[key, other]) => limit(key, Terms::UpdateAfterBind(other)),
            ("reserved", &[key, reserved]) => limit(key, Terms::Reserved(reserved)),
            ("mesh-outputs", &[key, vertex_granularity, primitive_granularity]) => {
                let terms = Terms::MeshOutputs {
                    vertex_granularity,
                    primitive_granularity,
                };
                limit(key, terms)
            }
            ("never", []) => Self::Never,
            ("undecided", _) => Self::Undecided {
                note: format!("{} ({})", row.text("note")?, row.text("rule")?),
                unless: enables()?,
            },
            (test, _) => return Err(Error::invalid_value(test, "a test that takes these facts")),
        };
        Ok(test)
    }
}

/// The rules on a subject in a stage, in the table's order.
pub(crate) fn on(
    subject: &str,
    stage: Option<Stage>,
) -> impl Iterator<Item = &'static Rule> + use<> {
    let rules = match BY_SUBJECT.get(subject) {
        Some(subject) => subject
            .rules
            .get_or_init(|| parse(&subject.rows))
            .as_slice(),
        None => &[],
    };
    rules.iter().filter(move |rule| rule.applies_in(stage))
}

fn parse(rows: &[Row]) -> Vec<Rule> {
    let rules: Result<_, _> = rows.iter().map(Rule::from_row).collect();
    rules.expect(VALIDATED)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::facts::assert_known;
    use crate::model::observation::Observed;
    use crate::model::spirv::Usage;

    fn keys_of(rule: &Rule) -> Vec<&str> {
        let mut keys = match &rule.test {
            Test::Feature(enables)
            | Test::Undecided {
                unless: enables, ..
            } => enables.iter().filter_map(Enable::key).collect(),
            Test::Atomic { .. } | Test::Never => Vec::new(),
            &Test::StageFlags(key) => vec![key],
            &Test::Limit { key, terms } => match terms {
                Terms::Plain | Terms::Excusable(_) => vec![key],
                Terms::UpdateAfterBind(other) | Terms::Reserved(other) => vec![key, other],
                Terms::MeshOutputs {
                    vertex_granularity,
                    primitive_granularity,
                } => vec![key, vertex_granularity, primitive_granularity],
            },
        };
        keys.extend(rule.only_with.as_ref().and_then(Enable::key));
        keys
    }

    fn ids_on(usage: Usage, stage: &str) -> Vec<&'static str> {
        let stage = stages::named(stage).unwrap();
        on(usage.as_str(), Some(stage))
            .map(|rule| rule.id)
            .collect()
    }

    #[test]
    fn each_rule_reads_known_facts() {
        for rule in BY_SUBJECT.values().flat_map(|subject| parse(&subject.rows)) {
            for key in keys_of(&rule) {
                assert_known(key);
            }
        }
    }

    #[test]
    fn each_subject_is_something_that_a_module_can_have() {
        for &name in BY_SUBJECT.keys() {
            let is_known = name.parse::<Observed>().is_ok() || name.parse::<Usage>().is_ok();
            assert!(is_known, "{name}");
        }
    }

    #[test]
    fn a_rule_can_be_for_some_stages_or_for_all_but_some() {
        let fragment_stores = ["VUID-RuntimeSpirv-NonWritable-06340"];
        let quads = ["VUID-RuntimeSpirv-None-06342"];

        assert_eq!(ids_on(Usage::WritableStorage, "Fragment"), fragment_stores);
        assert_eq!(ids_on(Usage::WritableStorage, "GLCompute"), [""; 0]);
        assert_eq!(ids_on(Usage::Quad, "MeshEXT"), quads);
        assert_eq!(ids_on(Usage::Quad, "Fragment"), [""; 0]);
    }
}
