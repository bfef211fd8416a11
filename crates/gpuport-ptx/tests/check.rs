//! Compares the checker with what ptxas 13.5.37 said of small modules, and reads its messages.

use gpuport_core::PtxFaultKind;
use gpuport_ptx::Source;

const HEADER: &str = ".version 8.7\n.target sm_90\n.address_size 64\n";
/// The names that the lines of a kernel use.
const KERNEL: &str = "\
    .global .b32 G[4]; .shared .b32 S[4]; .const .b32 C[4]; .global .texref T; \
    .func F() { ret; } .entry K0() { ret; } .entry k(.param .b64 P) { \
    .reg .pred p; .reg .b8 c; .reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .f32 f; .reg .f16x2 x; \
    .reg .u32 u; .local .b32 L[4]; ld.param.b64 d, [P]; ld.b32 r, [d];\n";
/// Many of the modules are odd on purpose.
const MOST_UNKNOWN: usize = 90;

fn in_kernel(lines: &str) -> String {
    format!("{HEADER}{KERNEL}{lines}\nst.b32 [d], r; ret; }}\n")
}

/// Whether the module is refused; `None` if that is unknown.
fn is_refused(module: &str) -> Option<bool> {
    let faults = Source::new(module.as_bytes()).analyze().faults();
    let is_certain = faults
        .iter()
        .any(|fault| fault.kind != PtxFaultKind::Unknown);
    (is_certain || faults.is_empty()).then_some(is_certain)
}

#[test]
fn no_verdict_differs_from_ptxas_and_few_are_unknown() {
    let root = env!("CARGO_MANIFEST_DIR");
    let recorded = std::fs::read_to_string(format!("{root}/../../corpus/ptx/checks.tsv")).unwrap();

    let mut wrong = Vec::new();
    let mut unknown = Vec::new();
    for row in recorded.lines().skip(1) {
        let [answer, place, text] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not three columns: {row}");
        };
        let module = match place {
            "kernel" => in_kernel(text),
            "module" => format!("{HEADER}{text}\n"),
            "file" => text.to_owned(),
            target => in_kernel(text).replace("sm_90", target),
        };
        match is_refused(&module) {
            None => unknown.push(row),
            Some(is_refused) if is_refused == (answer == "accepts") => wrong.push(row),
            Some(_) => {}
        }
    }
    assert!(wrong.is_empty(), "wrong:\n{}", wrong.join("\n"));
    assert!(
        unknown.len() <= MOST_UNKNOWN,
        "unknown:\n{}",
        unknown.join("\n")
    );
}

/// The rest of the line from the first error on, and its message.
fn first_error(lines: &str) -> (String, String) {
    let module = in_kernel(lines);
    let analysis = Source::new(module.as_bytes()).analyze();
    let error = analysis.semantic_errors().first().expect("an error");
    let rest = &module[error.offset().unwrap() as usize..];
    let line = rest.lines().next().unwrap();
    (line.to_owned(), error.message().to_owned())
}

#[test]
fn an_error_points_at_the_operand_and_says_what_was_expected() {
    let (rest, message) = first_error("add.s64 d, r, 1;");
    assert_eq!(rest, "r, 1;");
    assert_eq!(
        message,
        "`add.s64` expects a .b64, .u64 or .s64 register, or an integer; \
         found `r`, a .b32 register"
    );
}

#[test]
fn an_error_points_at_a_modifier_that_does_not_belong() {
    let (rest, message) = first_error("add.rn.s32 r, r, r;");
    assert_eq!(rest, ".rn.s32 r, r, r;");
    assert_eq!(message, "`add.s32` does not take `.rn`");
}

#[test]
fn a_wrong_number_of_operands_is_said_so() {
    let (_, message) = first_error("bar.sync 0, 32, 1;");
    assert_eq!(message, "`bar.sync` expects 1 or 2 operands; found 3");
}

#[test]
fn a_constant_out_of_range_is_told_the_range() {
    let (_, message) = first_error("bar.sync 16;");
    assert!(message.contains("from 0 up to 15"), "{message}");
}

#[test]
fn a_lost_declaration_is_one_error() {
    let module = in_kernel("mov.b32 a, 1; add.s32 a, a, a; mov.b32 r, a;");
    let analysis = Source::new(module.as_bytes()).analyze();
    assert_eq!(analysis.semantic_errors().len(), 1);
}

#[test]
fn a_form_that_was_right_before_is_still_checked() {
    let good = "add.s32 %r1, %r2, 1;\n".repeat(3);
    for bad in [
        "%r1, %r3, 1",
        "%r1, %d1, 1",
        "%r1, %r2, 0f00000000",
        "1, %r2, 1",
    ] {
        let lines = format!(
            ".reg .b32 %r<3>; .reg .b64 %d<3>;\n{good}add.s32 {bad};{:40}",
            ""
        );
        assert_eq!(is_refused(&in_kernel(&lines)), Some(true), "{bad}");
    }
}

#[test]
fn the_short_cut_checks_vectors_guards_and_addresses() {
    let declarations = ".reg .b32 %r<3>; .reg .b64 %rd<3>; .reg .pred %p<2>;";
    let good = "@%p1 st.v2.b32 [%rd1], {%r1, %r2};\nmov.b64 %rd1, {%r1, %r2};\n".repeat(2);
    let verdict = |line: &str| is_refused(&in_kernel(&format!("{declarations}\n{good}{line}")));
    assert_eq!(verdict(""), Some(false));
    for bad in [
        "@%p2 st.v2.b32 [%rd1], {%r1, %r2};",
        "@%r1 st.v2.b32 [%rd1], {%r1, %r2};",
        "st.v2.b32 [%rd3], {%r1, %r2};",
        "st.v2.b32 [%rd1], {%r3, %r2};",
        "st.v2.b32 [%rd1], {%r1, %r2, %r2};",
        "st.v2.b32 [%rd1], {%p1, %r2, %r2};",
        "mov.b64 {%r1, %r2}, {%r1, %r2};",
        "{ .reg .b16 %r2; mov.b64 %rd1, {%r1, %r2}; }",
    ] {
        assert_eq!(verdict(bad), Some(true), "{bad}");
    }
}

#[test]
fn wgmma_is_doubted_where_it_may_lack_registers() {
    let verdict = |bounds: &str| {
        is_refused(&format!(
            ".version 8.7 .target sm_90a .address_size 64 .entry k() {bounds} {{ \
             .reg .b32 r<4>; .reg .b64 d; \
             wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {{r0, r1, r2, r3}}, d, d, 0; }}"
        ))
    };
    assert_eq!(verdict(".maxntid 384"), Some(false));
    assert_eq!(verdict(".maxnreg 24"), None);
}

#[test]
fn a_flood_of_unknown_forms_is_not_looked_up() {
    let flood: String = (0..1000).map(|n| format!("ld._{n}.b32 r, [d];")).collect();
    assert_eq!(is_refused(&in_kernel(&format!("{flood} frob r;"))), None);
}

#[test]
fn nothing_is_refused_in_a_version_from_the_future() {
    let module = in_kernel("add.s64 d, r, 1; ^;").replace("8.7", "42.0");
    assert_eq!(is_refused(&module), None);
}
