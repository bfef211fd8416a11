//! `check` on named GPUs and devices.

use crate::support::{Run, command, corpus, root, run};

/// A row of `corpus/field/expected.tsv`.
struct FieldCase<'a> {
    file: &'a str,
    arguments: &'a str,
    outcome: &'a str,
    /// The route if it loads, and otherwise the code of the first reason.
    detail: &'a str,
}

impl<'a> FieldCase<'a> {
    fn parse(row: &'a str) -> Self {
        let mut cells = row.split('\t');
        let mut next = || cells.next().unwrap();
        Self {
            file: next(),
            arguments: next(),
            outcome: next(),
            detail: next(),
        }
    }

    fn status(&self) -> i32 {
        match self.outcome {
            "loads" => 0,
            "fails" => 1,
            _ => 3,
        }
    }
}

#[test]
fn every_field_case_has_the_reported_answer() {
    let table = String::from_utf8(corpus("field/expected.tsv")).unwrap();
    let rows: Vec<&str> = table.lines().skip(1).collect();
    assert_eq!(rows.len(), 38);

    for row in rows {
        let case = FieldCase::parse(row);
        let mut check = command(&format!("check {} {} --json", case.file, case.arguments));
        check.current_dir(root().join("corpus/field"));
        let json = Run::of(&mut check).exits(case.status()).json();

        let module = &json["results"][0]["files"][0]["modules"][0];
        let detail = match case.outcome {
            "loads" => &module["route"],
            _ => &module["reasons"][0]["code"],
        };
        assert_eq!(module["outcome"], case.outcome, "{row}");
        assert_eq!(detail, case.detail, "{row}");
    }
}

#[test]
fn a_failure_names_the_kernel_the_error_and_the_fix() {
    run("check corpus/driver/programs/one-unit-sm80 --gpu h100")
        .exits(1)
        .says("kb(int*)")
        .says("no kernel image is available")
        .says("-gencode arch=compute_90,code=sm_90");
}

#[test]
fn ptx_that_is_too_new_names_the_driver_that_compiles_it() {
    run("check corpus/field/isa85.ptx --gpu t4 --driver 550")
        .exits(1)
        .says("CUDA_ERROR_UNSUPPORTED_PTX_VERSION")
        .says("use driver 555.42.02");
}

#[test]
fn a_mistyped_gpu_gets_a_suggestion() {
    run("check corpus/field/isa85.ptx --gpu rtx5900")
        .exits(2)
        .says("--gpu")
        .says("RTX 5090");
}

#[test]
fn a_folder_of_devices_is_checked_whole() {
    run("check corpus/spirv/atomics.spv --device corpus/devices")
        .exits(1)
        .says("llvmpipe")
        .says("H200")
        .says("note: skipped corpus/devices/");
}

#[test]
fn many_devices_get_one_line_each_with_what_they_lack() {
    run("check corpus/spirv/atomics.spv --device corpus/devices --device corpus/devices")
        .exits(1)
        .says("needs GroupNonUniformClustered")
        .does_not_say("module at");
}

#[test]
fn a_program_for_another_host_fails() {
    let check = "check corpus/driver/programs/both-sm90 --gpu h100 --host";
    run(&format!("{check} linux-x86_64")).exits(0);
    let on_arm = run(&format!("{check} aarch64"));
    on_arm.exits(1).says("[host-mismatch]");
}

#[test]
fn a_rocm_release_from_before_the_gpu_fails() {
    let check = "check corpus/offload/hip.bundle --gpu gfx90a --rocm";
    run(&format!("{check} 6.3")).exits(0).says("ROCm 6.3");
    let too_old = run(&format!("{check} 4.0"));
    too_old.exits(1).says("[driver-lacks-gpu]");
}

#[test]
fn a_rocm_release_needs_an_amd_gpu() {
    run("check corpus/offload/hip.bundle --gpu t4 --rocm 6.3")
        .exits(2)
        .says("needs an AMD GPU");
}

#[test]
fn the_id_of_the_oldest_driver_can_be_given_back() {
    let check = "check corpus/offload/hip.bundle --gpu gfx90a";
    let json = run(&format!("{check} --json")).json();
    let id = json["results"][0]["min_driver_id"].as_str().unwrap();
    run(&format!("{check} --driver {id}")).exits(0);
}

#[test]
fn no_opencl_version_guarantees_double_precision() {
    run("check corpus/spirv/double.spv --opencl 2.1,3.0")
        .exits(3)
        .says("unknown  OpenCL 2.1")
        .says("unknown  OpenCL 3.0")
        .says("[not-guaranteed]");
}

#[test]
fn disabled_jit_fails_code_that_has_only_ptx() {
    run("check corpus/field/ptx-only-80.fatbin --gpu h100 --ptx-jit disable")
        .exits(1)
        .says("[jit-disabled]");
}
