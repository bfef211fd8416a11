//! PTX as old compilers wrote it. The answers are those of ptxas 13.5.

use gpuport_ptx::Source;

/// The subject of each fault.
fn faults(text: &str) -> Vec<String> {
    let analysis = Source::new(text.as_bytes()).analyze();
    assert_eq!(analysis.errors(), []);
    let faults = analysis.requirement().unwrap().faults;
    faults.into_iter().map(|fault| fault.subject).collect()
}

fn kernel(header: &str, body: &str) -> String {
    format!("{header} .entry k {{ .reg .f32 f; .reg .s32 r; .reg .b64 d; {body} }}")
}

#[test]
fn a_prototype_needs_no_semicolon() {
    let header = ".version 2.1 .target sm_20 .visible .func g() .visible .func g() { ret; }";
    assert_eq!(faults(&kernel(header, "call g;")), [""; 0]);
}

#[test]
fn rounding_could_be_left_out_before_1_4() {
    let division = "div.f32 f, f, f;";
    assert_eq!(
        faults(&kernel(".version 1.3 .target sm_10", division)),
        [""; 0]
    );
    assert_eq!(
        faults(&kernel(".version 1.4 .target sm_10", division)),
        ["div.f32"]
    );
}

#[test]
fn the_first_targets_have_no_generic_addresses() {
    let text = kernel(
        ".version 1.4 .target sm_10, map_f64_to_f32",
        "ld.s32 r, [d];",
    );
    assert_eq!(faults(&text), ["ld.s32"]);
}

#[test]
fn a_kernel_has_a_list_of_parameters_from_1_4() {
    let kernel = ".target sm_10 .entry k(.param .u32 a) { exit; }";
    assert_eq!(faults(&format!(".version 1.4 {kernel}")), [""; 0]);
    assert_eq!(faults(&format!(".version 1.3 {kernel}")).len(), 1);
}

#[test]
fn a_texture_could_be_named_before_there_were_handles() {
    let header = ".version 3.0 .target sm_20 .global .texref t;";
    let fetch = |from| format!("tex.1d.v4.f32.s32 {{f, f, f, f}}, [{from}, {{r}}];");
    assert_eq!(faults(&kernel(header, &fetch("t"))), [""; 0]);
    assert_eq!(faults(&kernel(header, &fetch("d"))), ["tex.1d.v4.f32.s32"]);
}
