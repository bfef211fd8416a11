//! Renaming, on PTX's rules of scope.

use gpuport_ptx::{Arena, Error, Linkage, Source, StateSpace, Symbol, SymbolKind};

fn rename(text: &str, new_name: impl Fn(&Symbol<'_>) -> Option<String>) -> Result<String, Error> {
    let arena = Arena::new();
    let source = Source::new(text.as_bytes());
    Ok(source.tree().rename(&arena, new_name)?.to_string())
}

fn printed(text: &str) -> String {
    Source::new(text.as_bytes()).tree().to_string()
}

/// In `template`, each `#` is a name that must follow the renaming. It is `old` before and `new`
/// after, and `is_wanted` picks its declaration among those of that name.
#[track_caller]
fn assert_follows(template: &str, is_wanted: impl Fn(&Symbol<'_>) -> bool) {
    let renamed = rename(&template.replace('#', "old"), |symbol| {
        (symbol.name == "old" && is_wanted(symbol)).then(|| "new".to_owned())
    });
    assert_eq!(renamed.unwrap(), printed(&template.replace('#', "new")));
}

fn refusal(text: &str, new: &str) -> String {
    let renamed = rename(text, |symbol| {
        (symbol.name == "old").then(|| new.to_owned())
    });
    renamed.unwrap_err().message().to_owned()
}

#[test]
fn a_variable_is_renamed_in_initialisers() {
    assert_follows(
        ".global .u32 #[2]; .global .u64 p[2][1] = {{generic(#) + 4}, {#}};
        .global .u8 bytes[1] = {0xFF00(#)};",
        |_| true,
    );
}

#[test]
fn a_function_is_renamed_in_its_prototype_calls_tables_and_aliases() {
    assert_follows(
        ".func #(); .global .u64 table[1] = {#}; .func #() { call #; }
        .func other(); .alias other, #; .entry k() { list: .calltargets #, other; }",
        |_| true,
    );
}

#[test]
fn a_parameter_or_an_inner_declaration_hides_a_name() {
    assert_follows(
        ".global .u32 #;
        .entry a(.param .u32 old) { ld.param.u32 r, [old]; }
        .entry b() { mov.u64 d, #; { mov.u64 d, #; .reg .u64 old; mov.u64 d, old; } st [#], 1; }",
        |symbol| symbol.function.is_none(),
    );
}

#[test]
fn a_label_is_known_throughout_its_block_and_no_further() {
    assert_follows(
        ".entry a() { bra #; { bra #; } #: ret; } .entry b() { bra old; old: ret; }",
        |symbol| symbol.function == Some("a"),
    );
}

#[test]
fn a_family_of_registers_is_renamed_with_its_numbers_and_selectors() {
    assert_follows(
        ".entry k() { .reg .v2 .b32 #<12>; .reg .b32 old12; @#0 add #11.x, old12, [#3+4]; }",
        |_| true,
    );
}

#[test]
fn debug_information_follows_labels_wherever_they_are() {
    assert_follows(
        ".section .debug_info { .b64 # } .entry k() { #: ret; }",
        |_| true,
    );
    assert_follows(
        ".entry k() { .loc 1 1 1, function_name #, inlined_at 1 1 1 }
        .section .debug_str { #: .b8 0 }",
        |_| true,
    );
}

#[test]
fn the_setting_of_a_sampler_is_not_taken_for_a_name() {
    assert_follows(".global .samplerref # = { filter_mode = old };", |_| true);
}

#[test]
fn a_range_of_branch_targets_is_spelled_out() {
    let text = ".entry k() { list: .branchtargets L<2>; L0: L1: }";
    let renamed = rename(text, |symbol| (symbol.name == "L1").then(|| "M".to_owned()));
    let expected = ".entry k() { list: .branchtargets L0, M; L0: M: }";
    assert_eq!(renamed.unwrap(), printed(expected));
}

#[test]
fn two_names_can_be_swapped() {
    let text = ".global .u64 a; .global .u64 b = a;";
    let other = |symbol: &Symbol<'_>| Some(if symbol.name == "a" { "b" } else { "a" }.to_owned());
    let expected = ".global .u64 b; .global .u64 a = b;";
    assert_eq!(rename(text, other).unwrap(), printed(expected));
}

#[test]
fn each_symbol_is_offered_once_with_its_kind() {
    let source =
        Source::new(b".extern .func f(); .extern .func f(); .entry k(.param .u8 p) { L: }");
    let arena = Arena::new();
    let mut offered = Vec::new();
    let renamed = source.tree().rename(&arena, |symbol| {
        offered.push((symbol.name, symbol.kind, symbol.linkage));
        None
    });

    assert_eq!(renamed.unwrap(), source.tree());
    let expected = [
        ("f", SymbolKind::Function, Some(Linkage::Extern)),
        ("k", SymbolKind::Kernel, None),
        ("p", SymbolKind::Variable(StateSpace::Param), None),
        ("L", SymbolKind::Label, None),
    ];
    assert_eq!(offered, expected);
}

#[test]
fn a_name_that_is_taken_is_refused() {
    assert_eq!(
        refusal(".global .u8 old, taken;", "taken"),
        "cannot rename: taken would be declared twice"
    );
}

#[test]
fn a_name_that_an_inner_one_would_hide_is_refused() {
    assert_eq!(
        refusal(
            ".global .u8 old; .entry k() { .reg .b8 r<2>; ld r0, [old]; }",
            "r1"
        ),
        "cannot rename: r1 would not refer to what old does now"
    );
}

#[test]
fn a_name_that_would_hide_a_special_register_is_refused() {
    assert_eq!(
        refusal(".entry k() { .reg .b32 old; mov.b32 old, %tid.x; }", "%tid"),
        "cannot rename: %tid would not refer to what %tid does now"
    );
}

#[test]
fn text_that_is_no_name_is_refused() {
    for new in ["", "_", "1a", "a.b", "a b"] {
        assert!(
            refusal(".global .u8 old;", new).ends_with("is not a valid name"),
            "{new}"
        );
    }
}

#[test]
fn a_tree_that_a_nul_byte_cut_short_is_refused() {
    assert_eq!(
        refusal(".global .u8 old;\0 .global .u64 use = old;", "new"),
        "cannot rename: a statement could not be read"
    );
}

#[test]
fn a_tree_with_unread_text_is_refused() {
    assert_eq!(
        refusal(".global .u8 old; .entry k() { ld r [[old]; }", "new"),
        "cannot rename: a statement could not be read"
    );
}
