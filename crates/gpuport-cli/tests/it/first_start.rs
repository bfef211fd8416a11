//! The cost of JIT, in every command.

use crate::support::{Folder, corpus, items, run};
use serde_json::Value;

/// 21 modules: 20 have a cubin and PTX for sm_80, and one has only PTX.
const LIBRARY: &str = "corpus/kernels/one-jit-of-21.so";
const SOLVER_WITH_PTX: &str = "corpus/field/ptx-only-80.fatbin";
const SOLVER_WITH_CUBINS: &str = "corpus/field/native-only-80-89-120.fatbin";

fn result_on(gpu: &str, path: &str) -> Value {
    run(&format!("check {path} --gpu {gpu} --json")).json()["results"][0].take()
}

/// A folder with `large.ptx`, which takes the driver some seconds.
fn folder_with_large_ptx() -> Folder {
    let body = "st.global.u32 [%rd0], %r0;\n".repeat(50_000);
    let text = format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n\
         .entry k() {{ .reg .b32 %r0; .reg .b64 %rd0;\n{body} }}\n"
    );
    Folder::new().with_file("large.ptx", text)
}

#[test]
fn a_solver_built_as_ptx_runs_on_every_later_gpu_after_one_compilation() {
    for gpu in ["8.0", "8.9", "9.0", "10.0", "12.0"] {
        let result = result_on(gpu, SOLVER_WITH_PTX);
        assert_eq!(result["status"], "ready", "{gpu}");
        assert_eq!(result["jit"]["modules"], 1, "{gpu}");
        assert_eq!(result["jit"]["fits_cache"], true, "{gpu}");
    }
}

#[test]
fn a_solver_built_as_cubins_never_compiles_and_has_nothing_for_hopper() {
    for gpu in ["8.0", "8.6", "8.9", "12.0"] {
        let result = result_on(gpu, SOLVER_WITH_CUBINS);
        assert_eq!(result["status"], "ready", "{gpu}");
        assert_eq!(result["jit"]["modules"], 0, "{gpu}");
        assert_eq!(result["jit"]["seconds"], 0.0, "{gpu}");
    }
    assert_eq!(result_on("9.0", SOLVER_WITH_CUBINS)["status"], "broken");
}

#[test]
fn the_answer_says_how_much_needs_jit_and_that_the_time_is_an_estimate() {
    run(&format!("check {LIBRARY} --gpu a100@580"))
        .exits(0)
        .says("needs JIT for 1 of 21 modules (about ")
        .says("are estimates")
        .does_not_say("First start");
}

#[test]
fn the_modules_add_up_to_their_package_and_their_environment() {
    let result = result_on("h100", LIBRARY);
    let modules = items(&result["files"][0]["modules"]).iter();
    let sizes: Vec<u64> = modules
        .filter_map(|each| each["jit_cache_bytes"].as_u64())
        .collect();

    assert_eq!(sizes.len(), 21);
    assert_eq!(result["jit"]["cache_bytes"], sizes.iter().sum::<u64>());
    assert_eq!(
        result["packages"][0]["jit"]["seconds"],
        result["jit"]["seconds"]
    );
    assert!(result["jit"]["longest_pause_seconds"].as_f64() < result["jit"]["seconds"].as_f64());
}

#[test]
fn units_that_the_driver_links_are_compiled_in_one_pause() {
    let result = result_on("h100", "corpus/driver/programs/rdc-sm80-with-ptx");
    assert_eq!(result["route"], "link");
    assert!(result["jit"]["modules"].as_u64() >= Some(2));
    assert_eq!(
        result["jit"]["longest_pause_seconds"],
        result["jit"]["seconds"]
    );
}

#[test]
fn a_long_wait_is_explained() {
    let folder = folder_with_large_ptx();
    folder
        .run("check large.ptx --gpu h100@580")
        .exits(0)
        .says("compiles 1.4 MB of PTX in 1 module")
        .says("at the first launch")
        .says("after a driver update");
    let before_lazy_loading = folder.run("check large.ptx --gpu h100@525");
    before_lazy_loading.says("as the program starts");
}

#[test]
fn of_several_waits_only_the_longest_is_explained() {
    let check = |flags| {
        run(&format!(
            "check {LIBRARY} --gpu a100,h100 --max-jit 1ms {flags}"
        ))
    };
    check("")
        .says("First start on H100")
        .does_not_say("First start on A100");
    check("--all").says("First start on A100");
}

#[test]
fn a_limit_fails_check_and_leaves_the_status() {
    let with_limit = |limit| run(&format!("check {LIBRARY} --gpu h100@580 --max-jit {limit}"));
    with_limit("60s").exits(0);
    with_limit("1ms").exits(1).says("ready").says("--max-jit");
    with_limit("30").exits(2).says("a time with a unit");
    run(&format!(
        "check {SOLVER_WITH_CUBINS} --gpu a100 --max-jit 0s"
    ))
    .exits(0);
}

#[test]
fn a_limit_in_the_settings_holds_for_check_and_gate() {
    let folder = folder_with_large_ptx().with_file("gpuport.toml", "max-jit = '100ms'");
    folder.run("check large.ptx --gpu h100").exits(1);
    folder
        .run("check large.ptx --gpu h100 --max-jit 1m")
        .exits(0);
    folder.run("gate large.ptx").exits(1).says("slow-jit");
}

#[test]
fn the_gate_counts_only_the_promised_gpus() {
    let folder = Folder::new().with_file("k", corpus("kernels/launch.fatbin"));
    folder.run("gate k --arch 9.0 --max-jit 1ms").exits(0);
    let with_later_gpus = folder.run("gate k --arch 9.0+PTX --max-jit 1ms");
    with_later_gpus.exits(1).says("slow-jit").says("sm_120");
    folder.run("gate k --arch 9.0+PTX --max-jit 1m").exits(0);
}

#[test]
fn inspect_size_and_diff_give_the_time() {
    run(SOLVER_WITH_PTX)
        .says("JIT (about ")
        .says("are estimates");
    run("size corpus/kernels/launch.fatbin").says("needs JIT (about ");
    run(&format!("diff {SOLVER_WITH_CUBINS} {SOLVER_WITH_PTX}")).says("native to JIT (about ");
}

#[test]
fn diff_tells_a_much_longer_wait() {
    let folder = folder_with_large_ptx().with_file("old", corpus("field/ptx-only-80.fatbin"));
    folder.run("diff old large.ptx").says("longer JIT");
    folder.run("diff large.ptx large.ptx").does_not_say("JIT");
}

#[test]
fn modules_that_a_selective_library_loads_on_demand_do_not_count_against_the_limit() {
    // Its modules become data, as cuFFT's are, once their section has another name.
    let mut library = corpus("kernels/one-jit-of-21.so");
    let section = b".nv_fatbin\0";
    let mut windows = library.windows(section.len());
    let position = windows.rposition(|name| name == section).unwrap();
    library[position..][..section.len()].copy_from_slice(b".some_data\0");
    let folder = Folder::new().with_file("libcufft.so", library);

    let check = "check libcufft.so --gpu h100@580 --max-jit 100ms";
    folder.run(check).exits(0).says("(20 ms to 0.4 s)");
    folder.run(&format!("{check} --strict")).exits(1);
    folder.run("gate libcufft.so --max-jit 100ms").exits(0);

    let all = folder.run(&format!("{check} --all"));
    all.says("only a few of the modules of libcufft.so, so expect about 20 ms");
}
