//! Finds which values an integer constant may have.

use super::questions::{Place, ask};
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use std::collections::HashMap;

/// A place that takes all of these takes any integer. ptxas names the bounds of the others.
pub(super) const TELLING: [&str; 3] = ["-3", "1", "1000000001"];
/// Every value up to this is tried, and beyond it only those near a power of two.
const DENSE: i64 = 520;

/// What was found, by the name, the position and ptxas's answers to the telling values.
#[derive(Default)]
pub(super) struct Integers(HashMap<(String, usize, String), Option<String>>);

impl Integers {
    /// The values that a place takes, as the table spells them; `None` if it takes no integer.
    pub(super) fn of(
        &mut self,
        ptxas: &Ptxas,
        place: Place<'_>,
        telling_answers: &[String],
    ) -> Result<Option<String>> {
        if telling_answers.iter().all(String::is_empty) {
            return Ok(Some(String::new()));
        }
        let key = (
            place.name.to_owned(),
            place.position,
            telling_answers.join("\n"),
        );
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }

        let tried = tried_values();
        let question = |value: &i64| place.with_sample(&value.to_string());
        let answers = ask(ptxas, &tried.iter().map(question).collect::<Vec<_>>())?;
        let results = tried.iter().zip(answers);
        let accepted = results.filter(|(_, errors)| errors.is_empty());
        let accepted: Vec<i64> = accepted.map(|(&value, _)| value).collect();

        let spelled = (!accepted.is_empty()).then(|| spell(&accepted, &tried));
        self.0.insert(key, spelled.clone());
        Ok(spelled)
    }
}

/// In ascending order, and all within 32 bits.
fn tried_values() -> Vec<i64> {
    const NEAR: [i64; 6] = [-32, -16, -1, 0, 1, 16];
    let mut values: Vec<i64> = (-64..=DENSE).collect();
    for power in DENSE.ilog2() + 1..=31 {
        values.extend(NEAR.map(|distance| (1 << power) + distance));
    }
    values.retain(|&value| i32::try_from(value).is_ok());
    values
}

/// Ranges such as `0..15`, `16`, `24..256/8` or `../32`. An end that was not found is left open.
fn spell(accepted: &[i64], tried: &[i64]) -> String {
    let step = accepted
        .iter()
        .fold(0, |step, &value| gcd(step, value))
        .max(1);
    let multiples: Vec<i64> = tried
        .iter()
        .copied()
        .filter(|value| value % step == 0)
        .collect();
    let is_accepted = |value: &i64| accepted.binary_search(value).is_ok();
    let runs = multiples.chunk_by(|a, b| is_accepted(a) == is_accepted(b));

    let mut ranges = Vec::new();
    for run in runs.filter(|run| is_accepted(&run[0])) {
        if run.len() <= 2 {
            ranges.extend(run.iter().map(i64::to_string));
            continue;
        }
        let bound = |end: Option<&i64>, outermost| match end {
            Some(value) if end != outermost => value.to_string(),
            _ => String::new(),
        };
        let first = bound(run.first(), multiples.first());
        let last = bound(run.last(), multiples.last());
        ranges.push(match step {
            1 => format!("{first}..{last}"),
            _ => format!("{first}..{last}/{step}"),
        });
    }
    ranges.join(" ")
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(is_accepted: fn(&i64) -> bool) -> String {
        let tried = tried_values();
        let accepted: Vec<i64> = tried.iter().copied().filter(is_accepted).collect();
        spell(&accepted, &tried)
    }

    #[test]
    fn values_become_ranges_with_a_step() {
        assert_eq!(spelled(|value| (0..16).contains(value)), "0..15");
        assert_eq!(spelled(|value| (1..1 << 20).contains(value)), "1..1048575");
        assert_eq!(spelled(|value| value % 32 == 0), "../32");
        assert_eq!(spelled(|value| [4, 8, 16].contains(value)), "4 8 16");
    }
}
