//! `check` on tiny packages in the shapes of real ones.

use crate::support::{Folder, Run, corpus, items, root, run};

fn check(arguments: &str) -> Run {
    run(&format!("check corpus/packages/{arguments}"))
}

#[test]
fn code_for_other_gpus_is_named_and_does_not_count() {
    check("newer-only --gpu l4@570")
        .exits(0)
        .says("tensor_path")
        .says("[structure]");
    check("accelerator --gpu l4@570")
        .exits(0)
        .says("_hopper.so");
    check("per-gpu-files --gpu h100@570").exits(0);
    check("rocblas --gpu gfx1030@7.2").exits(0);
}

#[test]
fn strict_counts_what_was_left_out() {
    check("newer-only --gpu l4@570 --strict").exits(1);
}

#[test]
fn real_failures_are_not_excused() {
    check("forgotten-unit --gpu h100@570")
        .exits(1)
        .says("with kernel forgotten");
    check("per-gpu-files --gpu t4@570").exits(1);
    check("rocblas --gpu gfx900@7.2")
        .exits(1)
        .says("no code for gfx900, only for gfx908, gfx1030");
}

#[test]
fn files_that_are_named_one_by_one_are_each_wanted() {
    let folder = "corpus/packages/per-gpu-files/widget/cubins";
    run(&format!(
        "check {folder}/sm80/gemm0.cubin {folder}/sm90a/gemm0.cubin --gpu h100"
    ))
    .exits(1);
}

#[test]
fn the_best_of_several_builds_counts() {
    check("alternatives --gpu a100@550")
        .exits(0)
        .says("lib_cuda124.so counts");
    check("alternatives --gpu a100@470")
        .exits(1)
        .says("use driver 525.60.13");
}

#[test]
fn ptx_with_no_real_kernel_sets_no_driver_floor() {
    let json = check("no-kernels --gpu a100 --json").exits(0).json();
    assert_eq!(json["results"][0]["min_driver"], "525.60.13");
    check("no-kernels --gpu a100@550").exits(0);
}

#[test]
fn unreadable_test_data_is_left_out_without_a_warning() {
    let result = check("bystander --gpu h100@580");
    result.exits(0).says("sample.pkl.lzma");
    assert_eq!(result.stderr, "");
    check("bystander --gpu h100@580 --strict").exits(3);
}

#[test]
fn the_one_real_failure_comes_first_with_a_fix_for_its_user() {
    let result = check("needle --gpu h100@570");
    result
        .exits(1)
        .says("use driver 575.51.03")
        .does_not_say("-gencode");

    let top: Vec<&str> = result.stdout.lines().take(4).collect();
    assert!(top[0].starts_with("broken"), "{result}");
    assert!(top[3].contains("_attention.so"), "{result}");
}

#[test]
fn another_vendors_build_is_called_that() {
    check("newer-only --gpu mi300x")
        .exits(3)
        .says("a CUDA build");
}

#[test]
fn the_user_has_the_last_word() {
    let old = "old-extension --gpu h100@580";
    check(old)
        .exits(1)
        .says("another release or build of gadget");
    check(&format!("{old} --optional gadget"))
        .exits(0)
        .says("[user]");
    check(&format!("{old} --exclude _ops.so"))
        .exits(0)
        .says("1 excluded path");
}

#[test]
fn an_entry_that_matches_nothing_is_reported() {
    let result = check("old-extension --gpu h100 --optional gadgit --exclude _opz.so --json");
    result
        .exits(1)
        .says("warning: the optional entry `gadgit`")
        .says("warning: the exclude entry `_opz.so`");
    assert_eq!(result.json()["unmatched_optional"][0], "gadgit");
}

#[test]
fn optional_and_exclude_are_settings_too() {
    let input = root().join("corpus/packages/old-extension");
    for settings in ["optional = ['gadget']", "exclude = 'gadget'"] {
        let folder = Folder::new().with_file("gpuport.toml", settings);
        Run::of(folder.command("check --gpu h100@580").arg(&input)).exits(0);
    }
}

#[test]
fn json_keeps_the_facts_beside_the_inference() {
    let json = check("newer-only --gpu l4@570 --json").json();
    let result = &json["results"][0];
    assert_eq!(result["status"], "ready");
    assert_eq!(result["outcome"], "partial");
    assert_eq!(result["expected"], true);
    assert_eq!(result["files"][0]["expected"], true);
    assert_eq!(result["packages"][0]["left_out"][0]["code"], "other-gpus");
}

#[test]
fn a_summary_has_packages_and_no_files() {
    let json = check("needle --gpu h100@570 --summary").exits(1).json();
    let result = &json["results"][0];
    assert!(result.get("files").is_none());

    let gadget = &items(&result["packages"])[1];
    assert_eq!(gadget["name"], "gadget");
    assert_eq!(gadget["problems"][0]["code"], "ptx-too-new");
    assert_eq!(gadget["problems"][0]["modules"], 1);
}

/// Many installed packages, each with an extension that is built for sm_80 alone.
fn old_extensions(count: usize) -> Folder {
    let mut folder = Folder::new();
    for index in 0..count {
        let name = format!("ext{index}");
        folder = folder
            .with_file(
                &format!("{name}/_ops.so"),
                corpus("packages/old-extension/gadget/_ops.so"),
            )
            .with_file(
                &format!("{name}-1.0.dist-info/RECORD"),
                format!("{name}/_ops.so,,\n"),
            );
    }
    folder
}

#[test]
fn every_package_with_a_problem_has_a_line_under_one_cause() {
    let result = old_extensions(30).run("check . --gpu h100@580");
    assert_eq!(result.stdout.matches("broken  ext").count(), 30, "{result}");
    assert_eq!(
        result.stdout.matches("[no-compatible-image]").count(),
        1,
        "{result}"
    );
}

#[test]
fn files_of_one_name_are_told_apart_by_their_folders() {
    let library = corpus("packages/old-extension/gadget/_ops.so");
    let folder = Folder::new()
        .with_file("ext/_ops.so", &library)
        .with_file("ext/flash/_ops.so", &library)
        .with_file(
            "ext-1.0.dist-info/RECORD",
            "ext/_ops.so,,\next/flash/_ops.so,,\n",
        );
    let result = folder.run("check . --gpu h100@580");
    result.says("ext 1.0: ext/_ops.so, flash/_ops.so;");
}

#[test]
fn a_package_whose_only_gpu_code_is_test_data_has_no_row() {
    let library = corpus("packages/old-extension/gadget/_ops.so");
    let folder = old_extensions(2)
        .with_file("jit/tests/_ops.so", library)
        .with_file("jit-1.0.dist-info/RECORD", "jit/tests/_ops.so,,\n");
    let line = "check . --gpu h100@580,a100@580";
    folder.run(line).does_not_say("not-applicable");
    folder.run(&format!("{line} --all")).says("not-applicable");
}
