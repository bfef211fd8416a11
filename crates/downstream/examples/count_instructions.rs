//! Counts the instructions of a PTX file by opcode, without building a tree.
//!
//! Usage: `count_instructions FILE`

use gpuport_ptx::{Error, Source, ast::Statement};
use std::collections::BTreeMap;

fn count<'a>(source: &'a Source<'_>) -> Result<BTreeMap<&'a str, usize>, Error> {
    let mut counts = BTreeMap::new();
    for statement in source.statements() {
        if let Statement::Instruction(instruction) = statement?.node {
            *counts.entry(instruction.opcode()).or_default() += 1;
        }
    }
    Ok(counts)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(
        std::env::args()
            .nth(1)
            .ok_or("usage: count_instructions FILE")?,
    )?;
    count(&Source::new(&bytes))?
        .iter()
        .for_each(|(opcode, count)| println!("{count:>8} {opcode}"));
    Ok(())
}

#[test]
fn labels_and_directives_are_not_counted() {
    let source =
        Source::new(b".entry k() { .reg .b32 a; top: add.s32 a, a, 1; add.u32 a, a, a; bra top; }");
    assert_eq!(
        count(&source).unwrap(),
        BTreeMap::from([("add", 2), ("bra", 1)])
    );
}
