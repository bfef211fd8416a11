//! Counts the instructions of a PTX file by opcode, without building a tree.
//!
//! Usage: `count_instructions FILE`

use gpuport_ptx::ast::Statement;
use gpuport_ptx::{Error, Source};
use std::collections::BTreeMap;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(path) = std::env::args().nth(1) else {
        return Err("usage: count_instructions FILE".into());
    };
    let bytes = std::fs::read(path)?;

    let source = Source::new(&bytes);
    for (opcode, count) in count_by_opcode(&source)? {
        println!("{count:>8} {opcode}");
    }
    Ok(())
}

fn count_by_opcode<'a>(source: &'a Source<'_>) -> Result<BTreeMap<&'a str, usize>, Error> {
    let mut counts = BTreeMap::new();
    for statement in source.statements() {
        if let Statement::Instruction(instruction) = statement?.node {
            *counts.entry(instruction.opcode()).or_default() += 1;
        }
    }
    Ok(counts)
}

#[test]
fn labels_and_directives_are_not_counted() {
    let source = Source::new(
        b".entry k() {
            .reg .b32 a;
        top:
            add.s32 a, a, 1;
            add.u32 a, a, a;
            bra top;
        }",
    );
    let expected = BTreeMap::from([("add", 2), ("bra", 1)]);
    assert_eq!(count_by_opcode(&source).unwrap(), expected);
}
