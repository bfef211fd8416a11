//! Printed PTX parses to the same tree, and spans lie inside the text.
#![no_main]

use gpuport_fuzz::cost;
use gpuport_ptx::ast::Statement;
use gpuport_ptx::{Analysis, Arena, Source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    let source = Source::new(data);
    assert_positions_lie_inside(&source);
    assert_printing_keeps_the_tree(&source);
    assert_comments_change_nothing(&source);
    assert_renaming_can_be_undone(&source);

    let analysis = source.analyze();
    assert_lowest_header_allows_everything(&analysis);
    // Any answer will do, if it comes without a panic.
    let _ = analysis.requirement();
}

fn assert_positions_lie_inside(source: &Source<'_>) {
    for statement in source.statements() {
        let statement = match statement {
            Ok(statement) => statement,
            Err(error) => {
                let _ = source.locate(error.offset().unwrap() as usize);
                continue;
            }
        };

        assert!(source.text().get(statement.span()).is_some());
        if let Statement::Instruction(instruction) = &statement.node {
            for operand in &instruction.operands {
                assert!(operand.span().end <= statement.span().end);
            }
        }
    }
}

fn assert_printing_keeps_the_tree(source: &Source<'_>) {
    let tree = source.tree();
    if tree.errors.is_empty() {
        let printed = tree.to_string();
        assert_eq!(Source::new(printed.as_bytes()).tree(), tree);
    }
}

fn assert_comments_change_nothing(source: &Source<'_>) {
    let printed = source.tree_with_comments().to_string();
    let tree = source.tree();
    if tree.errors.is_empty() {
        assert_eq!(Source::new(printed.as_bytes()).tree(), tree);
    }
}

fn assert_renaming_can_be_undone(source: &Source<'_>) {
    let arena = Arena::new();
    let Ok(kept) = source.tree().rename(&arena, |_| None) else {
        return;
    };
    let renamed = kept
        .clone()
        .rename(&arena, |symbol| Some(format!("x{}", symbol.name)));
    if let Ok(renamed) = renamed {
        let undone = renamed.rename(&arena, |symbol| Some(symbol.name[1..].to_owned()));
        assert_eq!(undone, Ok(kept));
    }
}

fn assert_lowest_header_allows_everything(analysis: &Analysis) {
    let Some(lowest) = analysis.lowest_header() else {
        return;
    };
    for feature in analysis.features() {
        let is_allowed = feature.is_allowed(lowest.target, lowest.version);
        assert_eq!(is_allowed, Some(true), "{}", feature.name());
    }
}
