//! The checker's errors lie inside the text, fail the module, and do not depend on its layout.
#![no_main]

use gpuport::PtxFaultKind;
use gpuport_fuzz::cost;
use gpuport_ptx::ast::Statement;
use gpuport_ptx::{Analysis, Source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    let source = Source::new(data);
    let analysis = source.analyze();
    for error in analysis.semantic_errors() {
        let offset = error.offset().unwrap() as usize;
        assert!(source.text().is_char_boundary(offset), "{error}");
    }

    if !analysis.semantic_errors().is_empty() {
        let faults = analysis.faults();
        assert!(
            faults
                .iter()
                .any(|fault| fault.kind == PtxFaultKind::Invalid)
        );
    }
    if analysis.errors().is_empty() {
        assert_short_cut_changes_nothing(&source, &analysis);
    }
}

/// A comment before its `;` keeps an instruction off the short cut for plain ones.
fn assert_short_cut_changes_nothing(source: &Source<'_>, analysis: &Analysis) {
    let text = source.text();
    let mut commented = String::new();
    let mut copied = 0;
    for statement in source.statements().flatten() {
        let last = statement.span().end.saturating_sub(1);
        if matches!(statement.node, Statement::Instruction(_)) && text.as_bytes()[last] == b';' {
            commented += &text[copied..last];
            commented += " /**/";
            copied = last;
        }
    }
    commented += &text[copied..];

    let in_full = Source::new(commented.as_bytes()).analyze();
    let is_sound = |analysis: &Analysis| analysis.semantic_errors().is_empty();
    assert_eq!(is_sound(analysis), is_sound(&in_full));
}
