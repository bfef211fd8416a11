//! Names of GPUs and drivers, and the catalog against ptxas.

use crate::support::{on, outcome, read, table};
use gpuport::{CudaTarget, Driver, Gpu, Outcome};

#[test]
fn products_are_found_in_any_spelling() {
    #[rustfmt::skip]
    let names = [
        ("NVIDIA H100 80GB HBM3", "sm_90"), ("a10g", "sm_86"), ("A100-SXM4-40GB", "sm_80"), ("A100 80GB PCIe", "sm_80"),
        ("NVIDIA RTX A1000", "sm_86"), ("a6000", "sm_86"), ("Tesla T4", "sm_75"), ("t400", "sm_75"), ("H20-3e", "sm_90"),
        ("Quadro RTX 4000", "sm_75"), ("NVIDIA RTX 4000 Ada Generation", "sm_89"), ("rtx pro 4000", "sm_120"),
        ("NVIDIA GeForce RTX 3050 A Laptop GPU", "sm_89"), ("GeForce RTX 3050 Ti Laptop GPU", "sm_86"), ("4090", "sm_89"),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", "sm_120"), ("GH200 144G HBM3e", "sm_90"), ("dgx-spark", "sm_121"),
        ("B300 SXM6 AC", "sm_103"), ("Orin (nvgpu)", "sm_87"), ("gtx1080ti", "sm_61"), ("TITAN X", "sm_61"),
        ("GTX TITAN X", "sm_52"), ("Tesla V100-SXM2-16GB", "sm_70"), ("8.6", "sm_86"), ("86", "sm_86"), ("SM_90a", "sm_90"),
        ("sm_130", "sm_130"), ("mi300x", "gfx942"), ("rx7900xtx", "gfx1100"), ("AMD Instinct MI250X", "gfx90a"),
        ("GFX90A:xnack-", "gfx90a:xnack-"), ("jetson-nano", "sm_53"), ("orin nano", "sm_87"), ("NVIDIA Thor", "sm_110"),
    ];
    for (name, chip) in names {
        assert_eq!(
            name.parse::<Gpu>().map(|gpu| gpu.to_string()).as_deref(),
            Ok(chip),
            "{name}"
        );
    }
    for gpu in Gpu::all() {
        gpu.products().for_each(|name| {
            assert_eq!(
                name.parse::<Gpu>().unwrap().to_string(),
                gpu.to_string(),
                "{name}"
            )
        });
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
        assert!(message.contains(meant), "{message}");
    }
}

#[test]
fn drivers_parse_and_compare() {
    let driver = |text: &str| text.parse::<Driver>().unwrap();
    assert_eq!(
        (driver("580.95.05").to_string(), driver("CUDA 12.4")),
        ("580.95.05".into(), driver("550"))
    );
    assert!(
        driver("525").is_at_least(driver("525.60.13"))
            && !driver("525.53").is_at_least(driver("525.60.13"))
    );
    assert!(!driver("rocm6.3").is_at_least(driver("390")));
    assert!(
        "12.4"
            .parse::<Driver>()
            .unwrap_err()
            .to_string()
            .contains("cuda12.4")
    );
    // Windows' 582 is of branch 580, the last for Volta.
    let volta = read("field/lz4.fatbin");
    assert_eq!(
        (
            outcome(&volta, "v100 582.16"),
            outcome(&volta, "v100 591.44")
        ),
        (Outcome::Loads, Outcome::Fails)
    );
    assert_eq!(on("v100").gpu().unwrap().last_driver(), Some(driver("580")));
}

#[test]
fn ptx_targets_compile_where_ptxas_says() {
    let rows = table("ptx/ptxas-targets.tsv");
    assert!(rows.len() > 400);
    for row in rows {
        let (target, gpu): (CudaTarget, CudaTarget) =
            (row["target"].parse().unwrap(), row["gpu"].parse().unwrap());
        assert_eq!(
            target.ptx_runs_on(gpu.sm()),
            row["accepted"] == "yes",
            "{target} on {gpu}"
        );
    }
}
