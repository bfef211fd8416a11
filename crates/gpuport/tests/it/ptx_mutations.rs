//! One-line changes to compilers' PTX, with ptxas's answers from `cargo xtask ptx-mutate --record`.

use crate::support::corpus;
use gpuport::{Environment, Outcome, Reader};
use std::fs;

/// A row of `answers.tsv`.
struct Change<'a> {
    module: &'a str,
    gpu: &'a str,
    /// From 1.
    line: usize,
    expected: Outcome,
    new_lines: &'a [&'a str],
}

impl<'a> Change<'a> {
    fn new(cells: &'a [&'a str]) -> Self {
        let [module, gpu, line, answer, new_lines @ ..] = cells else {
            panic!("malformed row: {cells:?}");
        };
        Self {
            module,
            gpu,
            line: line.parse().unwrap(),
            expected: match *answer {
                "accepts" => Outcome::Loads,
                _ => Outcome::Fails,
            },
            new_lines,
        }
    }

    fn outcome(&self) -> Outcome {
        let seed = fs::read_to_string(corpus("mutations/seeds").join(self.module)).unwrap();
        let mut lines: Vec<&str> = seed.lines().collect();
        lines.splice(self.line - 1..self.line, self.new_lines.iter().copied());

        let statement = Reader::new().read_bytes(self.module, lines.join("\n").as_bytes());
        let environment: Environment = self.gpu.parse().unwrap();
        statement.check(&environment).outcome()
    }
}

#[test]
fn no_verdict_differs_from_ptxas_and_few_are_left_open() {
    let table = fs::read_to_string(corpus("mutations/answers.tsv")).unwrap();
    let rows: Vec<&str> = table.lines().skip(1).collect();

    let mut wrong = Vec::new();
    let mut decided = 0;
    for row in &rows {
        let cells: Vec<&str> = row.split('\t').collect();
        let change = Change::new(&cells);
        match change.outcome() {
            outcome if outcome == change.expected => decided += 1,
            Outcome::Loads | Outcome::Fails => wrong.push(*row),
            _ => {}
        }
    }

    assert_eq!(wrong, [""; 0]);
    assert!(
        100 * decided >= 97 * rows.len(),
        "only {decided} are decided"
    );
}
