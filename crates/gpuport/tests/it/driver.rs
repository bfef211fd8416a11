//! Our verdicts against what real drivers did.

use crate::support::{corpus, gaps, on, outcome, read, read_bytes, reasons, table};
use gpuport::{Outcome, Reader, ReasonCode, Route};

#[test]
fn every_recorded_load_has_the_same_result_and_image() {
    let mut differences = Vec::new();
    let recorded = [
        ("files/", table("driver/answers.tsv")),
        ("", table("driver/recorded.tsv")),
    ];
    assert!(recorded[0].1.len() == 1592 && recorded[1].1.len() >= 1824);
    for (folder, row) in recorded
        .iter()
        .flat_map(|(folder, rows)| rows.iter().map(move |row| (folder, row)))
    {
        let environment = on(&format!("{} {}", row["gpu"], row["driver"]))
            .with_ptx_jit(row["ptx_jit"].parse().unwrap());
        // Only a deep read compiles the PTX within a fat binary.
        let needs_deep = row["file"] == "more/extern-called.fatbin";
        // ptxas drops shared memory that is never used, so a large declaration is no certain failure.
        let is_undecided =
            row["file"] == "more/static-shared-300k.ptx" && !row["ptx_jit"].contains("disable");
        let expected = if is_undecided {
            "unknown"
        } else {
            &row["result"]
        };
        for deep in [vec![], vec![environment.clone()]]
            .into_iter()
            .skip(needs_deep.into())
        {
            let statement = Reader::new()
                .with_deep(&deep)
                .read_path(corpus(&format!("driver/{folder}{}", row["file"])))
                .unwrap();
            let verdict = statement.check(&environment);
            let module = verdict.files()[0].modules().next().unwrap().verdict;
            let result = if verdict.loads() {
                "CUDA_SUCCESS"
            } else {
                module.driver_error().map_or("unknown", |e| e.as_str())
            };
            let image = row.get("image").and_then(|index| index.parse().ok());
            if result != expected || image.is_some_and(|image| module.image() != Some(image)) {
                differences.push(format!(
                    "{} on {environment}: {result}, not {}; {}",
                    row["file"],
                    row["result"],
                    gaps(&statement)
                ));
            }
        }
    }
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences.join("\n")
    );
}

#[test]
fn every_recorded_program_loses_the_same_kernels() {
    let rows = table("driver/programs.tsv");
    assert!(rows.len() >= 36);
    for row in rows {
        let jit = row["ptx_jit"].parse().unwrap();
        let statement = Reader::new()
            .with_kernels(true)
            .read_path(corpus(&format!("driver/programs/{}", row["file"])))
            .unwrap();
        let verdict =
            statement.check(&on(&format!("{} {}", row["gpu"], row["driver"])).with_ptx_jit(jit));
        for (kernel, launch) in [("_Z2kaPi", &row["launch_a"]), ("_Z2kbPi", &row["launch_b"])] {
            let holds_it = |image: &gpuport::Image| {
                image
                    .kernels()
                    .unwrap()
                    .iter()
                    .any(|each| each.name == kernel)
            };
            let mut holders = verdict.files()[0]
                .modules()
                .filter(|each| each.counts && each.module.images().iter().any(holds_it));
            let (holder, context) = (
                holders.next().unwrap().verdict,
                format!("{kernel} of {} with JIT {jit}", row["file"]),
            );
            assert!(holders.next().is_none(), "{context} counts twice");
            let expected = match launch.as_str() {
                "cudaSuccess" => (Outcome::Loads, None),
                "cudaErrorUnsupportedPtxVersion" => (Outcome::Fails, Some(ReasonCode::PtxTooNew)),
                "cudaErrorJitCompilationDisabled" => {
                    (Outcome::Fails, Some(ReasonCode::JitDisabled))
                }
                _ => (Outcome::Fails, Some(ReasonCode::NoCompatibleImage)),
            };
            assert_eq!(
                (
                    holder.outcome(),
                    holder.reasons().first().map(|reason| reason.code())
                ),
                expected,
                "{context}"
            );
        }
    }
}

#[test]
fn units_count_only_where_the_linked_image_does_not_fit() {
    let statement = read("driver/programs/rdc-sm80-with-ptx");
    assert_eq!(statement.check(&on("a100")).route(), Some(Route::Native));
    assert_eq!(statement.check(&on("a100")).tally().loads, 1);
    assert_eq!(statement.check(&on("h100")).route(), Some(Route::Link));
    assert_eq!(statement.check(&on("h100")).tally().loads, 2);
}

/// Driver 580 crashes on this file, which is why it is not among those that `cargo xtask record` loads.
#[test]
fn an_unlinked_texture_reference_fails() {
    let statement = read("regressions/relocatable-texref-used.cubin");
    assert_eq!(
        reasons(&statement, &on("h100 580")),
        [(ReasonCode::UnresolvedSymbol, "t".into())]
    );
}

#[test]
fn floors_come_from_everything_that_sets_one() {
    for (file, gpu, floor) in [
        ("field/lz4.fatbin", "v100", "525.60.13"),
        ("field/zstd.fatbin", "v100", "550.54.14"),
        ("field/isa85.ptx", "t4", "555.42.02"),
        (
            "driver/files/cubin-sm_80-cuda11.8.cubin",
            "a100",
            "450.80.02",
        ),
        ("driver/files/cubin-sm_120-cuda12.8.cubin", "sm_120", "570"),
        (
            "driver/files/cubin-sm_120-cuda13.0.cubin",
            "sm_120",
            "580.65.06",
        ),
        (
            "driver/files/packed13.4-concat-sass.fatbin",
            "h100",
            "595.45.04",
        ),
    ] {
        assert_eq!(
            read(file).check(&on(gpu)).min_driver().unwrap().to_string(),
            floor,
            "{file}"
        );
    }
}

#[test]
fn what_was_never_measured_is_unknown() {
    assert_eq!(
        outcome(
            &read("driver/files/packed13.4-concat-sass.fatbin"),
            "h100 590"
        ),
        Outcome::Unknown
    );
    let desktop = read("driver/files/cubin-sm_80-cuda12.4.cubin");
    assert_eq!(
        (outcome(&desktop, "orin 580"), outcome(&desktop, "orin 595")),
        (Outcome::Fails, Outcome::Unknown)
    );
    let future = read("driver/files/ptx-compute_80-isa10.0.ptx");
    assert_eq!(
        (outcome(&future, "h100"), outcome(&future, "h100 700")),
        (Outcome::Unknown, Outcome::Unknown)
    );
}

#[test]
fn an_instruction_that_the_table_lacks_is_unknown() {
    let statement = read_bytes(
        b".version 8.0\n.target sm_80\n.entry k() { .reg .b32 a; teleport.b32 a, a; ret; }",
    );
    assert_eq!(
        reasons(&statement, &on("h100 580")),
        [(ReasonCode::UnknownInstruction, "teleport.b32".into())]
    );
    assert_eq!(outcome(&statement, "h100 580"), Outcome::Unknown);
}

#[test]
fn a_host_mismatch_needs_a_named_product_or_host() {
    let program = read("driver/programs/one-unit-ptx80");
    assert!(
        reasons(&program, &on("gh200"))
            .iter()
            .all(|(code, _)| *code == ReasonCode::HostMismatch)
    );
    assert_eq!(
        (outcome(&program, "gh200"), outcome(&program, "sm_90")),
        (Outcome::Fails, Outcome::Loads)
    );
    assert_eq!(
        program
            .check(&on("sm_90").with_host("windows".parse().unwrap()))
            .outcome(),
        Outcome::Fails
    );
}

#[test]
fn only_the_parts_of_cudnn_that_pick_are_selective() {
    let program = crate::support::bytes("driver/programs/one-unit-sm80");
    let is_expected = |name| {
        Reader::new()
            .read_bytes(name, &program)
            .check(&on("h100 580"))
            .is_expected()
    };
    assert!(
        [
            "libcudnn_engines_precompiled.so.9",
            "libcupti.so.13",
            "libnccl.so.2"
        ]
        .into_iter()
        .all(is_expected)
    );
    assert!(!is_expected("libcudnn_ops.so.9"));
}

#[test]
fn only_missing_targets_of_a_selective_library_are_expected() {
    let expected = |file: &str, globs: &[String]| {
        read(file)
            .check(&on("h100 580").with_selective(globs))
            .is_expected()
    };
    let globs = ["one-unit-*".to_owned()];
    assert!(!expected("driver/programs/one-unit-sm80", &[]));
    assert!(expected("driver/programs/one-unit-sm80", &globs));
    assert!(!expected("driver/programs/one-unit-ptx-too-new", &globs));
    let forced = on("h100 580")
        .with_selective(&globs)
        .with_ptx_jit(gpuport::PtxJit::Force);
    assert!(
        !read("driver/programs/one-unit-ptx80")
            .check(&forced)
            .loads()
    );
}
