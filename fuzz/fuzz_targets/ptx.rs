//! Printed PTX parses to the same tree, and spans lie inside the text.
#![no_main]

use gpuport_ptx::{Source, ast::Statement};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let source = Source::new(data);
    for statement in source.statements() {
        match statement {
            Err(error) => _ = source.locate(error.offset().unwrap() as usize),
            Ok(statement) => {
                assert!(source.text().get(statement.span()).is_some());
                if let Statement::Instruction(instruction) = &statement.node {
                    assert!(
                        instruction
                            .operands
                            .iter()
                            .all(|operand| operand.span().end <= statement.span().end)
                    );
                }
            }
        }
    }
    let (tree, analysis) = (source.tree(), source.analyze());
    if tree.errors.is_empty() {
        assert_eq!(Source::new(tree.to_string().as_bytes()).tree(), tree);
    }
    _ = analysis.requirement();
    if let Some(lowest) = analysis.lowest_header() {
        assert!(
            analysis
                .features()
                .iter()
                .all(|each| each.is_allowed(lowest.target, lowest.version) == Some(true))
        );
    }
});
