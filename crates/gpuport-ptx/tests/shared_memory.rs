//! Static shared memory. Exact figures are what `ptxas -v -arch sm_80` of CUDA 13.5 reports.

use gpuport_core::PtxFaultKind;
use gpuport_ptx::{Analysis, Source};

fn analyze_for(target: &str, body: &str) -> Analysis {
    let text = format!(".version 8.0\n.target {target}\n.address_size 64\n{body}");
    let analysis = Source::new(text.as_bytes()).analyze();
    assert_eq!(analysis.errors(), []);
    analysis
}

fn analyze(body: &str) -> Analysis {
    analyze_for("sm_80", body)
}

fn of_kernels(analysis: &Analysis) -> Vec<Option<u64>> {
    analysis
        .kernels()
        .iter()
        .map(|kernel| kernel.shared)
        .collect()
}

fn largest(analysis: &Analysis) -> u64 {
    analysis.requirement().unwrap().largest_shared
}

/// Whether it is left unknown if the shared memory fits.
fn is_in_doubt(analysis: &Analysis) -> bool {
    let faults = analysis.requirement().unwrap().faults;
    let mut doubts = faults
        .iter()
        .filter(|fault| fault.kind == PtxFaultKind::Unknown);
    doubts.any(|fault| fault.subject == ".shared")
}

/// The bytes of each kernel, which must be known exactly.
fn bytes(body: &str) -> Vec<u64> {
    let analysis = analyze(body);
    let bytes: Vec<u64> = of_kernels(&analysis)
        .into_iter()
        .map(Option::unwrap)
        .collect();
    assert_eq!(bytes.iter().max(), Some(&largest(&analysis)));
    assert!(!is_in_doubt(&analysis));
    bytes
}

/// Three functions with 100, 1,000 and 10,000 bytes.
const FUNCTIONS: &str = "
    .func f() { .shared .b8 a[100]; st.volatile.shared.u8 [a], 1; ret; }
    .func g() { .shared .b8 b[1000]; st.volatile.shared.u8 [b], 1; ret; }
    .func h(.param .b32 x) { .shared .b8 c[10000]; st.volatile.shared.u8 [c], 1; ret; }";

#[test]
fn a_kernel_has_the_module_scope_variables_that_it_names() {
    let module = "
        .shared .b8 a[100]; .shared .b8 b[1000]; .shared .b8 c[10000];
        .entry k() { st.volatile.shared.u8 [a], 1; st.volatile.shared.u8 [b], 1; ret; }
        .entry l() { st.volatile.shared.u8 [b+1], 1; st.volatile.shared.u8 [c], 1; ret; }
        .entry m() { st.volatile.shared.u8 [c], 1; st.volatile.shared.u8 [c+1], 1; ret; }
        .entry n() { ret; }";
    assert_eq!(bytes(module), [1100, 11000, 10000, 0]);
}

#[test]
fn a_variable_may_be_named_in_any_kind_of_operand() {
    for instructions in [
        "mov.u32 r, a; st.volatile.shared.u8 [r], 1;",
        "mov.u32 r, a+4; st.volatile.shared.u8 [r], 1;",
        "st.volatile.shared.u8 a[1], 1;",
        "st.volatile.shared::cta.u8 [ a ], 1;",
    ] {
        let module = format!(".shared .b8 a[100]; .entry k() {{ .reg .b32 r; {instructions} }}");
        assert_eq!(bytes(&module), [100], "{instructions}");
    }
}

#[test]
fn its_own_variables_count_even_if_unused_or_in_other_blocks() {
    let module = ".entry k() { { .shared .b8 a[100]; } { .shared .b8 b[1000]; } ret; }";
    assert_eq!(bytes(module), [1100]);
}

#[test]
fn callees_add_their_variables_and_other_functions_do_not() {
    let module = format!(
        "{FUNCTIONS}
        .func both() {{ call f; call g; ret; }}
        .entry k() {{ .shared .b8 own[10]; call both; call f; ret; }}"
    );
    assert_eq!(bytes(&module), [1110]);
}

#[test]
fn recursion_counts_each_variable_once() {
    let module = "
        .func g();
        .func f() { .shared .b8 a[100]; st.volatile.shared.u8 [a], 1; call g; ret; }
        .func g() { .shared .b8 b[1000]; st.volatile.shared.u8 [b], 1; call f; ret; }
        .entry k() { call g; ret; }";
    assert_eq!(bytes(module), [1100]);
}

#[test]
fn an_alias_leads_to_its_function() {
    let module = format!("{FUNCTIONS} .func e(); .alias e, f; .entry k() {{ call e; ret; }}");
    assert_eq!(bytes(&module), [100]);
}

#[test]
fn an_indirect_call_reaches_every_function_whose_address_is_taken() {
    let module = format!(
        "{FUNCTIONS}
        .global .u64 table[2] = {{f, h}};
        .entry k(.param .u64 p) {{
            .reg .b64 d; ld.param.u64 d, [p]; P: .callprototype _ (); call d, P; ret;
        }}
        .entry l() {{ ret; }}"
    );
    assert_eq!(bytes(&module), [10100, 0]);
}

#[test]
fn naming_a_table_of_functions_reaches_them() {
    let module = format!(
        "{FUNCTIONS}
        .global .u64 table[2] = {{f, g}};
        .entry k(.param .u64 p) {{
            .reg .b64 d, e; ld.param.u64 d, [p]; ld.global.u64 e, [table]; st.global.u64 [d], e;
        }}"
    );
    assert_eq!(bytes(&module), [1100]);
}

#[test]
fn taking_one_address_reaches_every_function_whose_address_is_taken() {
    let module = format!(
        "{FUNCTIONS}
        .global .u64 table[1] = {{f}};
        .entry k(.param .u64 p) {{
            .reg .b64 d, e; ld.param.u64 d, [p]; mov.u64 e, g; st.global.u64 [d], e;
        }}"
    );
    assert_eq!(bytes(&module), [1100]);
}

#[test]
fn unused_variables_of_a_kernel_come_before_those_of_its_callees() {
    let module = "
        .func f() { .shared .align 64 .b8 b[64]; ret; }
        .entry k() { .shared .b8 a[1]; call f; ret; }";
    assert_eq!(bytes(module), [128]);
}

#[test]
fn the_address_of_another_kernel_adds_nothing() {
    let module = "
        .entry child() { .shared .b8 a[100]; st.volatile.shared.u8 [a], 1; ret; }
        .entry k(.param .u64 p) {
            .reg .b64 d, e; ld.param.u64 d, [p]; mov.u64 e, child; st.global.u64 [d], e; ret;
        }";
    assert_eq!(bytes(module), [100, 0]);
}

#[test]
fn an_inner_name_hides_a_variable_only_within_its_block() {
    let store = "st.volatile.shared.u8 [a], 1;";
    for (kernel, expected) in [
        (format!("k() {{ .shared .b8 a[100]; {store} }}"), 100),
        (
            format!("k() {{ {{ .shared .b8 a[100]; {store} }} {store} }}"),
            1100,
        ),
        (
            format!("k() {{ {store} .shared .b8 a[100]; {store} }}"),
            1100,
        ),
        (
            format!("k() {{ .reg .b32 a; mov.u32 a, %tid.x; {store} }}"),
            0,
        ),
        (
            "k(.param .u32 a) { .reg .b32 r; ld.param.u32 r, [a]; }".to_owned(),
            0,
        ),
    ] {
        let module = format!(".shared .b8 a[1000]; .entry {kernel}");
        assert_eq!(bytes(&module), [expected], "{kernel}");
    }
}

#[test]
fn padding_depends_on_the_order_in_which_ptxas_places_variables() {
    let byte = ".shared .b8 a[1];";
    let block = ".shared .align 64 .b8 b[64];";
    let use_byte = "st.volatile.shared.u8 [a], 1;";
    let use_block = "st.volatile.shared.u8 [b], 1;";
    for (module, expected) in [
        (
            format!("{byte} {block} .entry k() {{ {use_block} {use_byte} }}"),
            128,
        ),
        (
            format!("{byte} .visible {block} .entry k() {{ {use_byte} {use_block} }}"),
            65,
        ),
        (
            format!("{block} .entry k() {{ {byte} {use_byte} {use_block} }}"),
            65,
        ),
        (
            format!(".entry k() {{ {byte} {block} {use_byte} {use_block} }}"),
            128,
        ),
        (format!(".entry k() {{ {byte} {block} {use_block} }}"), 65),
    ] {
        assert_eq!(bytes(&module), [expected], "{module}");
    }
}

#[test]
fn dynamic_shared_memory_adds_only_the_padding_before_it() {
    let kernels = ".entry k() { .shared .b8 a[101]; ret; } .entry l() { ret; }";
    let with_alignment = |bytes| format!("{kernels} .extern .shared .align {bytes} .b8 e[];");
    assert_eq!(bytes(&with_alignment(4)), [112, 0]);
    assert_eq!(bytes(&with_alignment(64)), [128, 0]);
}

#[test]
fn an_external_array_that_has_a_size_is_static() {
    let module = ".extern .shared .b8 e[1000]; .entry k() { st.volatile.shared.u8 [e], 1; }";
    assert_eq!(bytes(module), [1000]);
}

#[test]
fn variables_that_are_named_like_registers_or_labels_are_not_missed() {
    let analysis = analyze(
        ".shared .b8 %r1[40000]; .shared .b8 $L1[40000];
        .entry k() { st.volatile.shared.u8 [%r1], 1; st.volatile.shared.u8 [$L1], 1; }",
    );
    assert!(is_in_doubt(&analysis));
    assert_eq!(of_kernels(&analysis), [None]);
}

#[test]
fn numbered_variables_are_in_doubt_only_if_all_together_might_not_fit() {
    let with_count = |count| analyze(&format!(".shared .b32 a<{count}>; .entry k() {{}}"));
    assert!(!is_in_doubt(&with_count(12288)));
    assert!(is_in_doubt(&with_count(12289)));
}

#[test]
fn a_debug_build_leaves_room_for_what_other_kernels_share() {
    // With `-g`, ptxas needs 60,000 bytes for a kernel that names only 40,000.
    let module = "
        .shared .b8 a[20000]; .shared .b8 b[20000]; .shared .b8 c[20000];
        .entry k() { st.volatile.shared.u8 [a], 1; st.volatile.shared.u8 [b], 1; ret; }
        .entry l() { st.volatile.shared.u8 [b], 1; st.volatile.shared.u8 [c], 1; ret; }
        .entry m() { st.volatile.shared.u8 [a], 1; st.volatile.shared.u8 [c], 1; ret; }
        .section .debug_info {}";
    let analysis = analyze_for("sm_80, debug", module);
    assert!(is_in_doubt(&analysis));
    assert_eq!(largest(&analysis), 40000);
    assert_eq!(of_kernels(&analysis), [None; 3]);
}

#[test]
fn a_debug_build_does_not_add_up_what_each_kernel_has_alone() {
    let module = "
        .shared .b8 a[40000]; .shared .b8 b[40000];
        .entry k() { st.volatile.shared.u8 [a], 1; ret; }
        .entry l() { st.volatile.shared.u8 [b], 1; ret; }";
    let analysis = analyze_for("sm_80, debug", module);
    assert_eq!(largest(&analysis), 40000);
    assert!(!is_in_doubt(&analysis));
}

/// As many kernels as functions, each calling a chain of all the functions that ends in `last`.
fn kernels_over_a_chain(length: usize, last: &str) -> String {
    let mut module = format!(".func f0() {{ {last} }}\n");
    for n in 1..=length {
        module += &format!(".func f{n}() {{ call f{}; }}\n", n - 1);
    }
    for n in 0..length {
        module += &format!(".entry k{n}() {{ .shared .b8 own[1]; call f{length}; }}\n");
    }
    module
}

#[test]
fn calls_that_lead_to_no_shared_memory_cost_nothing() {
    assert_eq!(bytes(&kernels_over_a_chain(1000, "ret;")), [1; 1000]);
}

#[test]
fn a_graph_that_would_take_quadratic_time_is_left_in_doubt() {
    let analysis = analyze(&kernels_over_a_chain(1000, ".shared .b8 a[49000];"));
    assert!(is_in_doubt(&analysis));
    assert_eq!(largest(&analysis), 0);
    assert_eq!(of_kernels(&analysis), [None; 1000]);
}

#[test]
fn huge_sizes_saturate() {
    let module = ".entry k() { .shared .b8 a[0xffffffffffffffff]; .shared .b64 b[2]; }";
    assert_eq!(bytes(module), [u64::MAX]);
}
