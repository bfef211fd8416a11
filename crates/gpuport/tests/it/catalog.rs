//! Names of GPUs and drivers, and the catalog compared with ptxas.

use crate::support::{outcome, read, table};
use gpuport::{CudaTarget, Driver, Gpu, Outcome};

#[track_caller]
fn assert_chip(name: &str, chip: &str) {
    let found = name.parse::<Gpu>().map(|gpu| gpu.to_string());
    assert_eq!(found.as_deref(), Ok(chip), "{name}");
}

fn driver(text: &str) -> Driver {
    text.parse().unwrap()
}

#[test]
fn gpus_are_found_by_the_names_that_tools_print() {
    assert_chip("NVIDIA H100 80GB HBM3", "sm_90");
    assert_chip("A100-SXM4-40GB", "sm_80");
    assert_chip("A100 80GB PCIe", "sm_80");
    assert_chip("Tesla T4", "sm_75");
    assert_chip("Tesla V100-SXM2-16GB", "sm_70");
    assert_chip("H20-3e", "sm_90");
    assert_chip("GH200 144G HBM3e", "sm_90");
    assert_chip("B300 SXM6 AC", "sm_103");
    assert_chip("NVIDIA RTX PRO 6000 Blackwell Server Edition", "sm_120");
    assert_chip("Orin (nvgpu)", "sm_87");
    assert_chip("NVIDIA Thor", "sm_110");
    assert_chip("AMD Instinct MI250X", "gfx90a");
}

#[test]
fn gpus_are_found_by_the_short_names_that_people_type() {
    assert_chip("a10g", "sm_86");
    assert_chip("a6000", "sm_86");
    assert_chip("t400", "sm_75");
    assert_chip("4090", "sm_89");
    assert_chip("gtx1080ti", "sm_61");
    assert_chip("dgx-spark", "sm_121");
    assert_chip("jetson-nano", "sm_53");
    assert_chip("orin nano", "sm_87");
    assert_chip("mi300x", "gfx942");
    assert_chip("rx7900xtx", "gfx1100");
}

#[test]
fn products_with_similar_names_are_told_apart() {
    assert_chip("A100", "sm_80");
    assert_chip("NVIDIA RTX A1000", "sm_86");

    assert_chip("Quadro RTX 4000", "sm_75");
    assert_chip("NVIDIA RTX 4000 Ada Generation", "sm_89");
    assert_chip("rtx pro 4000", "sm_120");

    assert_chip("GeForce RTX 3050 Ti Laptop GPU", "sm_86");
    assert_chip("NVIDIA GeForce RTX 3050 A Laptop GPU", "sm_89");

    assert_chip("GTX TITAN X", "sm_52");
    assert_chip("TITAN X", "sm_61");
}

#[test]
fn chips_are_found_by_their_numbers() {
    assert_chip("8.6", "sm_86");
    assert_chip("86", "sm_86");
    assert_chip("SM_90a", "sm_90");
    assert_chip("sm_130", "sm_130");
    assert_chip("GFX90A:xnack-", "gfx90a:xnack-");
}

#[test]
fn every_product_of_the_catalog_is_found_by_its_own_name() {
    for gpu in Gpu::all() {
        for product in gpu.products() {
            assert_chip(product, &gpu.to_string());
        }
    }
}

#[test]
fn a_mistyped_or_ambiguous_name_gets_suggestions() {
    for (typed, meant) in [
        ("rtx5900", "RTX 5090"),
        ("h1000", "H100"),
        ("rtx4000", "RTX 4000 Ada"),
        ("sm_85", "sm_86"),
        ("gtx4090", "RTX 4090"),
    ] {
        let message = typed.parse::<Gpu>().unwrap_err().to_string();
        assert!(
            message.contains(meant),
            "{typed} does not suggest {meant}: {message}"
        );
    }
}

#[test]
fn a_driver_is_printed_as_nvidia_writes_it() {
    assert_eq!(driver("580.95.05").to_string(), "580.95.05");
}

#[test]
fn a_cuda_version_names_its_driver_branch() {
    assert_eq!(driver("CUDA 12.4"), driver("550"));
}

#[test]
fn a_bare_cuda_version_is_refused_with_the_right_spelling() {
    let message = "12.4".parse::<Driver>().unwrap_err().to_string();
    assert!(message.contains("cuda12.4"), "{message}");
}

#[test]
fn a_branch_stands_for_its_newest_release() {
    assert!(driver("525").is_at_least(driver("525.60.13")));
    assert!(!driver("525.53").is_at_least(driver("525.60.13")));
}

#[test]
fn one_vendors_driver_never_stands_in_for_anothers() {
    assert!(!driver("rocm6.3").is_at_least(driver("390")));
}

#[test]
fn volta_ends_with_branch_580() {
    let v100: Gpu = "v100".parse().unwrap();
    assert_eq!(v100.last_driver(), Some(driver("580")));

    // On Windows, release 582 is of branch 580.
    let for_volta = read("field/lz4.fatbin");
    assert_eq!(outcome(&for_volta, "v100 582.16"), Outcome::Loads);
    assert_eq!(outcome(&for_volta, "v100 591.44"), Outcome::Fails);
}

#[test]
fn ptx_targets_compile_where_ptxas_says() {
    let rows = table("ptx/ptxas-targets.tsv");
    assert!(rows.len() > 400, "only {} rows", rows.len());

    for row in rows {
        let target: CudaTarget = row["target"].parse().unwrap();
        let gpu: CudaTarget = row["gpu"].parse().unwrap();
        let is_accepted = row["accepted"] == "yes";
        assert_eq!(
            target.ptx_runs_on(gpu.sm()),
            is_accepted,
            "{target} on {gpu}"
        );
    }
}
