//! Printed PTX parses to the same tree, and spans lie inside the text.
#![no_main]

use gpuport_fuzz::cost;
use gpuport_ptx::ast::{Statement, Tree};
use gpuport_ptx::{Analysis, Arena, Source, Symbol, Visitor};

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
    // Only its first character may be a `%`.
    let lengthen = |symbol: &Symbol<'_>| {
        let (first, rest) = symbol.name.split_at_checked(1)?;
        Some(format!("{first}x{rest}"))
    };
    let Ok(renamed) = kept.clone().rename(&arena, lengthen) else {
        return;
    };
    let printed = renamed.to_string();
    assert_eq!(Source::new(printed.as_bytes()).tree(), renamed);

    let shorten = |symbol: &Symbol<'_>| Some([&symbol.name[..1], &symbol.name[2..]].concat());
    let undone = renamed.rename(&arena, shorten).unwrap();
    assert_eq!(Names::of(&undone), Names::of(&kept));
}

/// Each use of a name. Trees cannot be compared, since an initialiser that changes is printed anew.
#[derive(Debug, Default, PartialEq)]
struct Names<'a>(Vec<&'a str>);

impl<'a> Names<'a> {
    fn of(tree: &Tree<'a>) -> Self {
        let mut names = Self::default();
        tree.visit(&mut names);
        names
    }
}

impl<'a> Visitor<'a> for Names<'a> {
    fn name(&mut self, name: &'a str) {
        self.0.push(name);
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
