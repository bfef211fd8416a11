//! The rules for CUDA that no recorded load shows: other machines, and the limits of what is known.

use crate::support::{bytes, on, outcome, read, read_bytes, reason_codes, reasons};
use gpuport::Outcome::{Fails, Loads, Unknown};
use gpuport::{Environment, PtxJit, Reader, ReasonCode, Route};

/// A program of two units, linked by `nvcc -rdc` into an sm_80 cubin. The units keep their PTX.
const LINKED_FOR_SM_80: &str = "driver/programs/rdc-sm80-with-ptx";

/// Programs for x86-64 Linux with one module for sm_90, and another as their names say.
const ONE_UNIT_FOR_SM_80: &str = "driver/programs/one-unit-sm80";
const ONE_UNIT_AS_PTX: &str = "driver/programs/one-unit-ptx80";
const ONE_UNIT_AS_TOO_NEW_PTX: &str = "driver/programs/one-unit-ptx-too-new";

#[test]
fn only_the_linked_module_counts_where_its_image_fits() {
    let statement = read(LINKED_FOR_SM_80);
    let verdict = statement.check(&on("a100"));
    assert_eq!(verdict.route(), Some(Route::Native));
    assert_eq!(verdict.tally().loads, 1);
}

#[test]
fn the_units_count_where_the_linked_image_does_not_fit() {
    let statement = read(LINKED_FOR_SM_80);
    let verdict = statement.check(&on("h100"));
    assert_eq!(verdict.route(), Some(Route::Link));
    assert_eq!(verdict.tally().loads, 2);
}

fn oldest_driver(path: &str, gpu: &str) -> String {
    let driver = read(path).check(&on(gpu)).min_driver();
    driver.expect("the file loads").to_string()
}

#[test]
fn a_cubin_needs_the_first_driver_of_its_toolkits_major_version() {
    let cuda_11_8 = "driver/files/cubin-sm_80-cuda11.8.cubin";
    let cuda_12_8 = "field/lz4.fatbin";
    let cuda_13_0 = "driver/files/cubin-sm_120-cuda13.0.cubin";
    assert_eq!(oldest_driver(cuda_11_8, "a100"), "450.80.02");
    assert_eq!(oldest_driver(cuda_12_8, "v100"), "525.60.13");
    assert_eq!(oldest_driver(cuda_13_0, "sm_120"), "580.65.06");
}

#[test]
fn a_gpu_needs_a_driver_that_knows_it() {
    let cuda_12_8 = "driver/files/cubin-sm_120-cuda12.8.cubin";
    assert_eq!(oldest_driver(cuda_12_8, "sm_120"), "570");
}

#[test]
fn ptx_needs_a_driver_that_knows_its_version() {
    assert_eq!(oldest_driver("field/isa85.ptx", "t4"), "555.42.02");
}

#[test]
fn compression_needs_a_driver_that_can_undo_it() {
    let compressed_together = "driver/files/packed13.4-concat-sass.fatbin";
    assert_eq!(oldest_driver("field/zstd.fatbin", "v100"), "550.54.14");
    assert_eq!(oldest_driver(compressed_together, "h100"), "595.45.04");
}

#[test]
fn a_driver_between_one_that_failed_and_one_that_loaded_is_unknown() {
    let fails_on_580_and_loads_on_595 = read("driver/files/packed13.4-concat-sass.fatbin");
    assert_eq!(outcome(&fails_on_580_and_loads_on_595, "h100 590"), Unknown);
}

#[test]
fn a_desktop_cubin_on_orin_is_unknown_with_newer_drivers() {
    let desktop = read("driver/files/cubin-sm_80-cuda12.4.cubin");
    assert_eq!(outcome(&desktop, "orin 580"), Fails);
    assert_eq!(outcome(&desktop, "orin 595"), Unknown);
}

#[test]
fn ptx_that_is_newer_than_the_catalog_is_unknown() {
    let future = read("driver/files/ptx-compute_80-isa10.0.ptx");
    assert_eq!(outcome(&future, "h100"), Unknown);
    assert_eq!(outcome(&future, "h100 700"), Unknown);
}

#[test]
fn an_instruction_that_the_table_lacks_fails_unless_the_version_is_newer() {
    let with_version = |version| {
        let kernel = ".entry k() { .reg .b32 a; teleport.b32 a, a; ret; }";
        let ptx = format!(".version {version}\n.target sm_80\n.address_size 64\n{kernel}");
        read_bytes(ptx.as_bytes())
    };
    assert_eq!(outcome(&with_version("10.0"), "h100 700"), Unknown);

    let statement = with_version("8.0");
    assert_eq!(outcome(&statement, "h100 580"), Fails);
    let (code, _) = reasons(&statement, &on("h100 580")).remove(0);
    assert_eq!(code, ReasonCode::InvalidPtx);
}

#[test]
fn a_product_with_an_arm_processor_refuses_a_program_for_x86() {
    let program = read(ONE_UNIT_AS_PTX);
    assert_eq!(outcome(&program, "gh200"), Fails);
    assert_eq!(reason_codes(&program, "gh200"), [ReasonCode::HostMismatch]);
}

#[test]
fn a_bare_chip_takes_any_host_until_one_is_named() {
    let program = read(ONE_UNIT_AS_PTX);
    assert_eq!(outcome(&program, "sm_90"), Loads);

    let windows = on("sm_90").with_host("windows".parse().unwrap());
    assert_eq!(program.check(&windows).outcome(), Fails);
}

/// Whether a module that is not for an H100 is expected there in a library of this name.
fn is_selective(name: &str) -> bool {
    let statement = Reader::new().read_bytes(name, &bytes(ONE_UNIT_FOR_SM_80));
    statement.check(&on("h100 580")).is_expected()
}

#[test]
fn libraries_that_pick_their_modules_are_known_by_name() {
    assert!(is_selective("libcupti.so.13"));
    assert!(is_selective("libnccl.so.2"));
    assert!(!is_selective("one-unit-sm80"));
}

#[test]
fn only_the_parts_of_cudnn_that_pick_are_selective() {
    assert!(is_selective("libcudnn_engines_precompiled.so.9"));
    assert!(!is_selective("libcudnn_ops.so.9"));
}

fn h100_with_selective_programs() -> Environment {
    on("h100 580").with_selective(&["one-unit-*".to_owned()])
}

#[test]
fn only_missing_targets_of_a_selective_library_are_expected() {
    let environment = h100_with_selective_programs();
    assert!(read(ONE_UNIT_FOR_SM_80).check(&environment).is_expected());
    assert!(
        !read(ONE_UNIT_AS_TOO_NEW_PTX)
            .check(&environment)
            .is_expected()
    );
}

#[test]
fn a_selective_library_is_not_excused_when_forced_jit_passes_over_its_cubins() {
    let forced = h100_with_selective_programs().with_ptx_jit(PtxJit::Force);
    assert!(!read(ONE_UNIT_AS_PTX).check(&forced).loads());
}
