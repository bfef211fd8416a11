//! The table of Vulkan's rules against the code and the manual.
//!
//! Each row of `corpus/rules/cases.tsv` is a module and just what it needs under one rule.

use crate::support::{corpus, read};
use gpuport::{Coverage, Device, ModuleVerdict, VulkanVersion};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const DATA: &str = "../crates/gpuport-core/data/vulkan";
const NEWEST: VulkanVersion = VulkanVersion::new(1, 4);

/// The cells of a row, by the names of their columns.
type Row = BTreeMap<String, String>;

fn table(path: &str) -> Vec<Row> {
    let text = fs::read_to_string(corpus(path)).unwrap();
    let mut lines = text.lines().filter(|line| !line.starts_with('#'));
    let cells = |line: &str| Vec::from_iter(line.split('\t').map(String::from));
    let columns = cells(lines.next().unwrap());
    let row = |line| columns.iter().cloned().zip(cells(line)).collect();
    lines.map(row).collect()
}

fn rules() -> Vec<Row> {
    table(&format!("{DATA}/rules.tsv"))
}

fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(' ').filter(|&word| word != "-")
}

/// Whether less of a fact is more capable.
fn is_cost(key: &str) -> bool {
    let costs = ["Alignment", "Granularity", "ReservedSharedMemory"];
    costs.iter().any(|ending| key.ends_with(ending))
}

/// A device before it is made, so that it can be given less.
#[derive(Clone)]
struct Description {
    version: VulkanVersion,
    extensions: BTreeSet<String>,
    facts: BTreeMap<String, u64>,
}

impl Description {
    /// With every extension, and ample of every fact.
    fn ample() -> Self {
        let mut extensions = BTreeSet::new();
        for name in ["facts", "capabilities", "extensions", "rules"] {
            for cell in table(&format!("{DATA}/{name}.tsv"))
                .iter()
                .flat_map(Row::values)
            {
                let names = words(cell).filter(|word| word.starts_with("VK_"));
                extensions.extend(names.map(String::from));
            }
        }

        let mut facts = BTreeMap::new();
        for row in table(&format!("{DATA}/facts.tsv")) {
            let value = if is_cost(&row["key"]) { 1 } else { u32::MAX };
            facts.insert(row["key"].clone(), value.into());
        }
        Self {
            version: NEWEST,
            extensions,
            facts,
        }
    }

    fn with_just_enough(mut self, needs: &str) -> Self {
        for (key, value) in words(needs).filter_map(|need| need.split_once('=')) {
            self.facts.insert(key.into(), value.parse().unwrap());
        }
        self
    }

    fn with_too_little(mut self, needs: &str) -> Self {
        for need in words(needs) {
            let (key, value) = need.split_once('=').unwrap_or((need, "1"));
            let value: u64 = value.parse().unwrap();
            if let Ok(version) = key.parse::<VulkanVersion>() {
                self.version = VulkanVersion::new(1, version.minor() - 1);
            } else if !self.extensions.remove(key) {
                let too_little = if is_cost(key) { value * 2 } else { value - 1 };
                *self.facts.get_mut(key).expect(key) = too_little;
            }
        }
        self
    }

    fn verdict_on(&self, module: &str) -> ModuleVerdict {
        let mut device = Device::new_vulkan("", self.version, Coverage::Complete);
        for extension in &self.extensions {
            device.add_extension(extension);
        }
        for (key, &value) in &self.facts {
            device.add_fact(key, value);
        }

        let statement = read(&format!("rules/{module}.spv"));
        let verdict = statement.check(&device.into());
        let judged = verdict.files()[0].modules().next().unwrap();
        judged.verdict.clone()
    }
}

/// What a verdict says under the rule of a case, in the words of the column `without`.
fn finding(verdict: &ModuleVerdict, case: &Row, is_by_capability: bool) -> Option<&'static str> {
    let rule = &case["rule"];
    if case["without"] == "not-checked" {
        let mut notes = verdict.not_checked().iter();
        let is_noted = notes.any(|note| note.ends_with(&format!("{rule})")));
        return is_noted.then_some("not-checked");
    }

    let fact = first_key(&case["needs"]);
    let reason = verdict.reasons().iter().find(|reason| {
        let cites_rule = reason.rule().is_some_and(|id| id.ends_with(rule));
        (cites_rule || is_by_capability) && reason.message().contains(fact)
    })?;
    Some(if reason.is_certain() {
        "fails"
    } else {
        "unknown"
    })
}

/// The first fact in a cell, without its value or its flag.
fn first_key(cell: &str) -> &str {
    let first = words(cell).next().unwrap_or_default();
    first.split(['=', '&']).next().unwrap()
}

fn is_by_capability(case: &Row, rules: &[Row]) -> bool {
    let mut rows = rules.iter().filter(|row| row["test"] == "capability");
    rows.any(|row| row["rule"].ends_with(&case["rule"]))
}

#[test]
fn each_rule_fires_on_a_device_with_just_too_little() {
    let ample = Description::ample();
    let rules = rules();
    let mut missed = Vec::new();
    for case in table("rules/cases.tsv") {
        let device = ample.clone().with_too_little(&case["needs"]);
        let verdict = device.verdict_on(&case["module"]);

        let found = finding(&verdict, &case, is_by_capability(&case, &rules));
        if found != Some(&case["without"]) {
            missed.push(format!("{case:?}: {found:?}"));
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn no_rule_fires_on_a_device_with_just_enough() {
    let ample = Description::ample();
    for case in table("rules/cases.tsv") {
        if case["needs"] != "-" {
            let device = ample.clone().with_just_enough(&case["needs"]);
            let verdict = device.verdict_on(&case["module"]);
            assert_eq!(
                finding(&verdict, &case, false),
                None,
                "{case:?}\n{verdict:#?}"
            );
        }
    }
}

#[test]
fn each_row_of_the_table_has_a_case() {
    let cases = table("rules/cases.tsv");
    for row in rules() {
        let is_for_row = |case: &&Row| match &*row["test"] {
            "undecided" => case["without"] == "not-checked",
            "capability" => true,
            // For an atomic the table has only the start of the key.
            _ => first_key(&case["needs"]).starts_with(first_key(&row["facts"])),
        };
        let mut found = cases.iter().filter(is_for_row);
        let has_case = found.any(|case| row["rule"].ends_with(&case["rule"]));

        let needs_none = matches!(&*row["test"], "same-as" | "other-api");
        assert_eq!(has_case, !needs_none, "{row:?}");
    }
}

/// The words of the manual for how each rule is treated, by its id.
fn treatments() -> BTreeMap<String, &'static str> {
    const CHECKED: &str = "Checked";
    const UNDECIDED: &str = "Listed as not checked";

    let mut all = BTreeMap::new();
    for row in rules() {
        let treatment = match &*row["test"] {
            "capability" => "Checked through a capability that needs the same feature",
            "same-as" if all[&row["facts"]] == CHECKED => "Checked through a rule that covers it",
            "same-as" | "undecided" => UNDECIDED,
            "other-api" => "For Vulkan SC only",
            _ => CHECKED,
        };
        // A rule that is checked where a value is constant has its other row after that one.
        all.entry(row["rule"].clone()).or_insert(treatment);
    }
    all
}

#[test]
fn the_manual_has_the_counts_of_the_table() {
    let mut counts = BTreeMap::<_, usize>::new();
    let mut others = 0;
    for (id, treatment) in treatments() {
        if id.starts_with("VUID-RuntimeSpirv-") {
            *counts.entry(treatment).or_default() += 1;
        } else if id.starts_with("VUID-") && treatment == "Checked" {
            others += 1;
        }
    }

    let manual = fs::read_to_string(corpus("../docs/vulkan.md")).unwrap();
    let total: usize = counts.values().sum();
    let mut lines = vec![format!("| All | {total} |"), format!("{others} more rules")];
    lines.extend(
        counts
            .iter()
            .map(|(how, count)| format!("| {how} | {count} |")),
    );
    for line in &lines {
        assert!(manual.contains(line), "{line} is missing, of {lines:#?}");
    }
}

#[test]
fn the_manual_says_why_each_rule_is_not_checked() {
    let manual = fs::read_to_string(corpus("../docs/vulkan.md")).unwrap();
    for (id, treatment) in treatments() {
        let number = id.rsplit('-').next().unwrap();
        assert!(
            treatment.starts_with("Checked") || manual.contains(number),
            "{id}"
        );
    }
}
