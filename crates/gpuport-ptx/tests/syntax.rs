//! The grammar, the printer and the analysis. `cargo xtask ptx-check` holds them against ptxas.

use gpuport_ptx::ast::{Operand, Statement};
use gpuport_ptx::{ErrorKind, Source};

fn corpus(path: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/../../corpus/{path}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn kernel(header: &str, body: &str) -> Vec<u8> {
    let (version, target) = header.split_once(' ').unwrap();
    format!(".version {version}\n.target {target}\n.entry k() {{\n{body}\n}}\n").into()
}

#[test]
fn compilers_output_and_awkward_syntax_parse_print_and_are_known() {
    for name in [
        "syntax",
        "nvcc",
        "nvcc-debug",
        "nvcc-lineinfo",
        "nvcc-rdc",
        "clang",
        "triton",
    ] {
        let bytes = corpus(&format!("ptx/{name}.ptx"));
        let source = Source::new(&bytes);
        let (tree, analysis) = (source.tree(), source.analyze());
        assert_eq!(tree.errors, [], "{name}");
        // ptxas takes the awkward file's sampler, and the driver does not.
        let faults: Vec<_> = analysis
            .requirement()
            .unwrap()
            .faults
            .iter()
            .map(|fault| fault.kind.as_str())
            .collect();
        assert_eq!(
            faults,
            if name == "syntax" {
                &["sampler"][..]
            } else {
                &[]
            },
            "{name}"
        );
        assert_eq!(
            Source::new(tree.to_string().as_bytes()).tree(),
            tree,
            "{name}"
        );
    }
}

#[test]
fn operands_have_structure_and_spans() {
    let bytes = kernel(
        "8.0 sm_80",
        "@!p ld.global /* slow */ .v2.u32 {_, %r1}, [%rd1+-4]; add.s32 a, b, 1 + 2 * 3;",
    );
    let source = Source::new(&bytes);
    let tree = source.tree();
    let [Statement::Instruction(load), Statement::Instruction(add)] =
        [0, 1].map(|index| &tree.items[2].body[index].statement.node)
    else {
        panic!("{tree:?}")
    };
    assert_eq!(
        (load.guard, load.opcode(), load.modifiers().collect()),
        (Some(("p", true)), "ld", vec!["global", "v2", "u32"])
    );
    assert_eq!(
        load.operands
            .iter()
            .map(|operand| &source.text()[operand.span()])
            .collect::<Vec<_>>(),
        ["{_, %r1}", "[%rd1+-4]"]
    );
    assert!(
        matches!(&load.operands[0].node, Operand::Vector(items) if items[0].node == Operand::Sink)
    );
    assert!(
        matches!(&load.operands[1].node, Operand::Address(address) if address.base == Some("%rd1"))
    );
    assert!(
        matches!(&add.operands[2].node, Operand::Binary("+", sides) if matches!(sides[1].node, Operand::Binary("*", _)))
    );
}

#[test]
fn parsing_resumes_after_a_bad_statement() {
    let bytes = kernel("8.0 sm_80", "mov.b32 a, {b, ^};\n  add.s32 a b;\nret;");
    let source = Source::new(&bytes);
    let tree = source.tree();
    let places = tree
        .errors
        .iter()
        .map(|error| source.locate(error.offset().unwrap() as usize))
        .map(|at| (at.line, at.column, at.text));
    assert_eq!(
        places.collect::<Vec<_>>(),
        [(4, 16, "mov.b32 a, {b, ^};"), (5, 13, "  add.s32 a b;")]
    );
    assert_eq!(tree.items[2].body[0].statement.to_string(), "ret;");
}

#[test]
fn line_endings_tabs_and_padding_make_no_difference() {
    let clean = String::from_utf8(corpus("ptx/nvcc.ptx")).unwrap();
    let expected = Source::new(clean.as_bytes());
    for variant in [
        clean.replace('\n', "\r\n"),
        clean.replace('\t', "    "),
        format!("{clean}\0\0\0"),
    ] {
        let source = Source::new(variant.as_bytes());
        assert_eq!(
            (source.tree(), source.analyze().requirement()),
            (expected.tree(), expected.analyze().requirement())
        );
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(Source::new(&utf16).tree(), expected.tree());
    assert!(
        Source::new(&utf16).analyze().requirement().unwrap().faults[0]
            .message
            .contains("UTF-16")
    );
}

#[test]
fn deep_nesting_is_refused() {
    for piece in ["{", "(", "[", "-", "1+", "1?1:", "a(", "(.s64)"] {
        for start in ["", "mov.b32 a, ", ".global .b32 a = "] {
            let bytes = kernel("8.0 sm_80", &format!("{start}{}", piece.repeat(100_000)));
            let errors = Source::new(&bytes).tree().errors;
            assert!(
                errors.iter().any(|error| error.kind() == ErrorKind::Limit)
                    || (start.is_empty() && !errors.is_empty()),
                "{start}{piece}"
            );
        }
    }
}

#[test]
fn the_lowest_header_is_found_with_what_forces_it() {
    for (body, lowest_version, lowest_header, forcing) in [
        (
            "cvt.rn.satfinite.e4m3x2.f32 h, a, b;",
            "7.8",
            "sm_89 8.1",
            "cvt.rn.satfinite.e4m3x2.f32",
        ),
        ("mov.u32 a, %clusterid.x;", "7.8", "sm_90 7.8", "%clusterid"),
        (
            "atom.acquire.global.gpu.cas.b32 a, [b], c, d;",
            "7.8",
            "sm_70 6.0",
            "atom.acquire.global.gpu.cas.b32",
        ),
    ] {
        let analysis = Source::new(&kernel("9.5 sm_90", body)).analyze();
        let lowest = analysis.lowest_header().unwrap();
        assert_eq!(
            analysis.lowest_version().unwrap().version.to_string(),
            lowest_version
        );
        assert_eq!(
            format!("{} {}", lowest.target, lowest.version),
            lowest_header
        );
        assert_eq!(
            analysis
                .forcing_target(lowest)
                .map(|f| (f.name(), f.line()))
                .collect::<Vec<_>>(),
            [(forcing, 4)]
        );
    }
}

#[test]
fn recorded_answers_of_ptxas_are_matched() {
    let recorded = String::from_utf8(corpus("ptx/ptxas-answers.tsv")).unwrap();
    assert!(recorded.lines().count() > 1000);
    for line in recorded.lines().skip(1) {
        let [target, version, answer, form] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let text = kernel(
            &format!("{version} {target}"),
            &format!(".reg .pred p; .reg .b32 r; .reg .b64 d; {form}"),
        );
        let faults = Source::new(&text).analyze().requirement().unwrap().faults;
        let ours = faults
            .first()
            .map_or("allowed", |fault| fault.kind.as_str());
        assert_eq!(ours, answer, "{line}");
    }
}
