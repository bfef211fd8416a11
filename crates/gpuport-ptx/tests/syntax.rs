//! The grammar and the printer, on compilers' output and on awkward text.

use gpuport_ptx::ast::{Instruction, Operand, Statement, Tree};
use gpuport_ptx::{Error, ErrorKind, Source};

const COMPILED: [&str; 6] = [
    "nvcc",
    "nvcc-debug",
    "nvcc-lineinfo",
    "nvcc-rdc",
    "clang",
    "triton",
];
/// Written to use every corner of the grammar that ptxas accepts.
const AWKWARD: &str = "syntax";

fn corpus(name: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    std::fs::read_to_string(format!("{root}/../../corpus/ptx/{name}.ptx")).unwrap()
}

/// A module whose one kernel has this body, from line 4 on.
fn kernel(body: &str) -> String {
    format!(".version 8.0\n.target sm_80\n.entry k() {{\n{body}\n}}\n")
}

fn first_instruction<'t, 'a>(tree: &'t Tree<'a>) -> &'t Instruction<'a> {
    let kernel = tree.items.last().unwrap();
    for item in &kernel.body {
        if let Statement::Instruction(instruction) = &item.statement.node {
            return instruction;
        }
    }
    panic!("no instruction: {tree}");
}

fn fault_kinds(bytes: &[u8]) -> Vec<&'static str> {
    let requirement = Source::new(bytes).analyze().requirement().unwrap();
    requirement
        .faults
        .iter()
        .map(|fault| fault.kind.as_str())
        .collect()
}

fn error_kinds(text: &str) -> Vec<ErrorKind> {
    let source = Source::new(text.as_bytes());
    source.tree().errors.iter().map(Error::kind).collect()
}

#[test]
fn the_corpus_parses_and_prints_as_the_same_tree() {
    for name in COMPILED.into_iter().chain([AWKWARD]) {
        let text = corpus(name);
        let source = Source::new(text.as_bytes());
        let tree = source.tree();
        assert_eq!(tree.errors, [], "{name}");

        let printed = tree.to_string();
        // A failing `assert_eq!` would print two whole trees.
        let is_same = Source::new(printed.as_bytes()).tree() == tree;
        assert!(is_same, "{name} prints as another tree:\n{printed}");
    }
}

#[test]
fn compilers_output_has_no_faults() {
    for name in COMPILED {
        assert_eq!(fault_kinds(corpus(name).as_bytes()), [""; 0], "{name}");
    }
}

#[test]
fn the_awkward_file_has_only_a_sampler_which_ptxas_takes_and_the_driver_does_not() {
    assert_eq!(fault_kinds(corpus(AWKWARD).as_bytes()), ["sampler"]);
}

#[test]
fn an_instruction_has_a_guard_an_opcode_and_modifiers() {
    let text = kernel("@!p ld.global /* slow */ .u32 %r1, [%rd1];");
    let source = Source::new(text.as_bytes());
    let tree = source.tree();
    let load = first_instruction(&tree);
    assert_eq!(load.guard, Some(("p", true)));
    assert_eq!(load.opcode(), "ld");
    assert_eq!(load.modifiers().collect::<Vec<_>>(), ["global", "u32"]);
}

#[test]
fn operands_have_structure_and_spans() {
    let text = kernel("ld.v2.u32 {_, %r1} , [%rd1+-4];");
    let source = Source::new(text.as_bytes());
    let tree = source.tree();
    let [vector, address] = &first_instruction(&tree).operands[..] else {
        panic!("not two operands: {tree}");
    };
    assert_eq!(&text[vector.span()], "{_, %r1}");
    assert_eq!(&text[address.span()], "[%rd1+-4]");
    assert!(matches!(&vector.node, Operand::Vector(items) if items[0].node == Operand::Sink));
    assert!(matches!(&address.node, Operand::Address(address) if address.base == Some("%rd1")));
}

#[test]
fn parsing_resumes_after_a_bad_statement() {
    let text = kernel("mov.b32 a, {b, ^};\n  add.s32 a b;\nret;");
    let source = Source::new(text.as_bytes());
    let tree = source.tree();

    let describe = |error: &Error| {
        let place = source.locate(error.offset().unwrap() as usize);
        format!("{}:{}: {}", place.line, place.column, error.message())
    };
    let expected = [
        "4:16: expected an operand, found `^`",
        "5:13: expected `,` or `;`, found `b`",
    ];
    assert_eq!(
        tree.errors.iter().map(describe).collect::<Vec<_>>(),
        expected
    );
    assert_eq!(first_instruction(&tree).mnemonic, "ret");
}

#[test]
fn line_endings_tabs_and_padding_make_no_difference() {
    let clean = corpus("nvcc");
    let expected = Source::new(clean.as_bytes());
    for variant in [
        clean.replace('\n', "\r\n"),
        clean.replace('\t', "    "),
        format!("{clean}\0\0\0"),
    ] {
        let source = Source::new(variant.as_bytes());
        assert_eq!(source.tree(), expected.tree());
        assert_eq!(
            source.analyze().requirement(),
            expected.analyze().requirement()
        );
    }
}

#[test]
fn utf16_is_read_and_is_a_fault() {
    let clean = corpus("nvcc");
    for write_unit in [u16::to_le_bytes, u16::to_be_bytes] {
        for mark in ["", "\u{feff}"] {
            let text = format!("{mark}{clean}");
            let bytes: Vec<u8> = text.encode_utf16().flat_map(write_unit).collect();
            assert_eq!(
                Source::new(&bytes).tree(),
                Source::new(clean.as_bytes()).tree()
            );
            assert_eq!(fault_kinds(&bytes), ["encoding"]);
        }
    }
}

#[test]
fn deeply_nested_expressions_reach_the_limit() {
    for start in ["mov.b32 a, ", ".global .b32 a = ", ".global .b32 a["] {
        for piece in ["{", "(", "[", "-", "1+", "1?1:", "a(", "a[", "(.s64)"] {
            let text = kernel(&format!("{start}{}", piece.repeat(100_000)));
            assert_eq!(error_kinds(&text), [ErrorKind::Limit], "{start}{piece}");
        }
    }
}

#[test]
fn deeply_nested_blocks_reach_the_limit() {
    assert_eq!(
        error_kinds(&kernel(&"{".repeat(100_000))),
        [ErrorKind::Limit]
    );
}

#[test]
fn an_expression_is_no_statement_however_deep() {
    for piece in ["(", "[", "-", "1+", "1?1:", "(.s64)"] {
        let text = kernel(&piece.repeat(100_000));
        assert_eq!(error_kinds(&text), [ErrorKind::Syntax], "{piece}");
    }
}
