//! Host needs from end to end, on inputs that are modelled on real packages.

use crate::testing::{bundle, code_object, cubin, environment, fat_binary, library};
use crate::*;
use std::sync::Arc;

fn symbols(names: &[&str]) -> Vec<Symbol> {
    names.iter().map(|&name| Symbol::new(name, None)).collect()
}

fn importing(library: &str, names: &[&str]) -> Linkage {
    Linkage::new(Binding::ByOpener).with_needed(library, symbols(names))
}

fn exporting(name: &str, names: &[&str]) -> Linkage {
    Linkage::default().with_library(name, Some(symbols(names)))
}

fn compiler(release: &str) -> Linkage {
    Linkage::default().with_compiler_release(release.parse().unwrap())
}

fn host_file(path: &str, linkage: Linkage) -> File {
    with_linkage(library(path, []), linkage)
}

fn kernels(path: &str, linkage: Linkage) -> File {
    with_linkage(library(path, [fat_binary([cubin("sm_80")])]), linkage)
}

fn with_linkage(file: File, linkage: Linkage) -> File {
    let (folder, _) = file.path().rsplit_once('/').unwrap_or_default();
    let search_folders = linkage.search_folders.clone();
    let linkage = linkage.with_folders(folder.into(), search_folders);
    file.with_linkage(linkage)
}

fn input(files: impl IntoIterator<Item = File>) -> Statement {
    let files = files.into_iter();
    let (host_files, with_code) = files.partition(|file| file.modules().is_empty());
    Statement::new(with_code, []).with_host_files(host_files)
}

fn package(files: impl IntoIterator<Item = File>) -> Statement {
    let package = Arc::new(Package {
        name: "k".into(),
        ..Package::default()
    });
    input(
        files
            .into_iter()
            .map(|file| file.with_package(package.clone())),
    )
}

/// The status, and then the code of each problem.
fn answer(input: &Statement, on: &str) -> String {
    let assessment = input.assess(&environment(on));
    let mut words = vec![assessment.status().to_string()];
    for package in assessment.packages() {
        words.extend(
            package
                .problems()
                .iter()
                .map(|problem| problem.code().to_string()),
        );
    }
    words.join(" ")
}

fn oldest_driver(input: &Statement, gpu: &str) -> String {
    input
        .assess(&environment(gpu))
        .min_driver()
        .unwrap()
        .to_string()
}

fn green_contexts() -> Linkage {
    importing("libcuda.so.1", &["cuInit", "cuGreenCtxDestroy"])
}

#[test]
fn the_newest_imported_function_sets_the_driver() {
    let input = input([kernels("k.so", green_contexts())]);
    assert_eq!(oldest_driver(&input, "a100"), "550.54.14");
    assert_eq!(answer(&input, "a100@535"), "broken driver-too-old");
    assert!(!input.check(&environment("a100@535")).loads());
}

#[test]
fn a_program_that_binds_lazily_may_never_call_a_missing_function() {
    let linkage =
        Linkage::new(Binding::AtFirstCall).with_unbound_imports(vec!["cuGreenCtxDestroy".into()]);
    let input = input([kernels("app", linkage)]);
    assert_eq!(answer(&input, "a100@535"), "unknown driver-too-old");
    assert_eq!(oldest_driver(&input, "a100"), "550.54.14");
}

#[test]
fn a_function_that_the_catalog_lacks_leaves_the_answer_unknown() {
    let input = input([kernels(
        "k.so",
        importing("nvcuda.dll", &["cuMemOfTomorrow"]),
    )]);
    assert_eq!(answer(&input, "a100@580"), "unknown not-in-catalog");
}

#[test]
fn a_file_with_no_gpu_code_is_a_part_that_can_fail() {
    let plain = library("k.so", [fat_binary([cubin("sm_80")])]);
    let package = package([plain, host_file("helper.so", green_contexts())]);
    assert_eq!(answer(&package, "a100@535"), "limited driver-too-old");
    assert_eq!(oldest_driver(&package, "a100"), "550.54.14");
    assert!(!package.check(&environment("a100@535")).loads());
}

#[test]
fn imports_alone_are_no_gpu_code() {
    let input = input([host_file("helper.so", green_contexts())]);
    assert_eq!(answer(&input, "a100@550"), "not-applicable");
    assert_eq!(answer(&input, "gfx942"), "not-applicable");
}

#[test]
fn of_several_builds_with_no_gpu_code_the_best_counts() {
    let package = package([
        library("k.so", [fat_binary([cubin("sm_80")])]),
        host_file("cu11/helper.so", importing("libcuda.so.1", &["cuInit"])),
        host_file("cu12/helper.so", green_contexts()),
    ]);
    assert_eq!(answer(&package, "a100@535"), "ready");
}

#[test]
fn a_test_program_needs_nothing() {
    let plain = library("k.so", [fat_binary([cubin("sm_80")])]);
    let package = package([plain, host_file("tests/helper.so", green_contexts())]);
    assert_eq!(answer(&package, "a100@535"), "ready");
}

const JIT_LINK: &str = "libnvJitLink.so.12";

fn sparse() -> Linkage {
    importing(JIT_LINK, &["__nvJitLinkCreate_12_4"])
}

fn jit_link(folder: &str, function: &str) -> File {
    host_file(
        &format!("{folder}/{JIT_LINK}"),
        exporting(JIT_LINK, &[function]),
    )
}

#[test]
fn a_library_must_have_the_symbols_that_are_imported_from_it() {
    let beside = |function| input([kernels("k.so", sparse()), jit_link("lib", function)]);
    assert_eq!(
        answer(&beside("__nvJitLinkCreate_12_1"), "a100"),
        "broken library-mismatch"
    );
    assert_eq!(answer(&beside("__nvJitLinkCreate_12_4"), "a100"), "ready");
}

#[test]
fn one_good_copy_is_enough_unless_the_file_names_the_folder_of_another() {
    let with_two_copies = |linkage| {
        input([
            kernels("k.so", linkage),
            jit_link("old", "__nvJitLinkCreate_12_1"),
            jit_link("new", "__nvJitLinkCreate_12_4"),
        ])
    };
    assert_eq!(answer(&with_two_copies(sparse()), "a100"), "ready");

    let tied = sparse().with_folders(String::new(), vec!["old".into()]);
    assert_eq!(
        answer(&with_two_copies(tied), "a100"),
        "broken library-mismatch"
    );
}

#[test]
fn an_absent_library_is_not_checked_and_a_stub_is_no_library() {
    let input = input([kernels("k.so", sparse()), jit_link("lib/stubs", "other")]);
    assert_eq!(answer(&input, "a100"), "ready");
    assert!(input.host_needs().unchecked_libraries().eq([JIT_LINK]));
}

#[test]
fn an_import_without_a_version_belongs_to_the_library_of_its_prefix() {
    let unbound = vec!["ncclCommShrink".into(), "cuInit".into()];
    let user = importing("libnccl.so.2", &[]).with_unbound_imports(unbound);
    let beside = |function| {
        let nccl = host_file("libnccl.so.2", exporting("libnccl.so.2", &[function]));
        input([kernels("k.so", user.clone()), nccl])
    };
    assert_eq!(
        answer(&beside("ncclAllReduce"), "a100"),
        "broken library-mismatch"
    );
    assert_eq!(answer(&beside("ncclCommShrink"), "a100"), "ready");
}

#[test]
fn another_major_version_is_a_mismatch_unless_it_is_a_wheels_own_copy() {
    let beside = |name| {
        let user = kernels("k.so", importing("libcublas.so.11", &[]));
        input([user, host_file(name, exporting(name, &[]))])
    };
    assert_eq!(
        answer(&beside("libcublas.so.12"), "a100"),
        "broken library-mismatch"
    );
    assert_eq!(answer(&beside("libcublas-0a1b2c3d.so.12"), "a100"), "ready");
}

#[test]
fn a_bundled_cudnn_needs_its_parts_in_its_own_version() {
    let beside = |name| {
        let shim = "libcudnn-463fd6d5.so.8.9.7";
        package([
            kernels("k.so", importing(shim, &[])),
            host_file(shim, exporting(shim, &[])),
            host_file(name, exporting(name, &[])),
        ])
    };
    assert_eq!(
        answer(&beside("libcudnn_graph.so.9"), "a100"),
        "limited library-mismatch"
    );
    assert_eq!(answer(&beside("libcudnn_ops_infer.so.8"), "a100"), "ready");
}

#[test]
fn ptxas_needs_the_first_driver_of_its_major_version() {
    let triton = package([host_file("bin/ptxas", compiler("12.3"))]);
    assert_eq!(oldest_driver(&triton, "a100"), "525.60.13");
    assert_eq!(answer(&triton, "a100@535"), "ready");
    assert_eq!(answer(&triton, "a100@470"), "broken driver-too-old");
}

#[test]
fn ptxas_must_know_the_gpu() {
    let of_release = |release| package([host_file("bin/ptxas", compiler(release))]);
    assert_eq!(
        answer(&of_release("12.3"), "b200"),
        "broken compiler-lacks-gpu"
    );
    assert_eq!(
        answer(&of_release("12.8"), "sm_103"),
        "unknown compiler-lacks-gpu"
    );
    assert_eq!(
        answer(&of_release("13.0"), "v100"),
        "broken compiler-lacks-gpu"
    );
}

#[test]
fn of_two_compilers_in_one_folder_the_better_counts() {
    let triton = package([
        host_file("bin/ptxas", compiler("12.4")),
        host_file("bin/ptxas-blackwell", compiler("13.0")),
    ]);
    assert_eq!(answer(&triton, "a100@535"), "ready");
    assert_eq!(oldest_driver(&triton, "b200"), "580.65.06");
}

#[test]
fn a_toolkits_ptxas_beside_a_program_is_a_build_tool() {
    let program = library("app", [fat_binary([cubin("sm_80")])]);
    let image = input([program, host_file("cuda/bin/ptxas", compiler("13.0"))]);
    assert_eq!(answer(&image, "a100@535"), "ready");
}

#[test]
fn ptxas_does_not_make_a_rocm_build_one_for_cuda() {
    let torch = library("torch.so", [bundle([code_object("gfx942", 5)])]);
    let package = package([torch, host_file("triton/ptxas", compiler("12.8"))]);
    assert_eq!(answer(&package, "a100@580"), "not-applicable");
    assert_eq!(package.apis(), [Api::Rocm]);
}

const NVRTC: &str = "libnvrtc.so.12";

fn calling_nvrtc(functions: &[&str]) -> File {
    let loads = vec!["cuModuleLoad".into()];
    host_file(
        "plugin.so",
        importing(NVRTC, functions).with_unbound_imports(loads),
    )
}

fn nvrtc(release: &str) -> File {
    let exports = exporting(NVRTC, &["nvrtcGetPTX", "nvrtcGetCUBIN"]);
    host_file(
        NVRTC,
        exports.with_compiler_release(release.parse().unwrap()),
    )
}

#[test]
fn ptx_from_nvrtc_needs_the_driver_of_its_own_release() {
    let openmm = input([calling_nvrtc(&["nvrtcGetPTX"]), nvrtc("12.8")]);
    assert_eq!(answer(&openmm, "a100@550"), "broken ptx-too-new");
    assert_eq!(oldest_driver(&openmm, "a100"), "570.26");
}

#[test]
fn machine_code_from_nvrtc_does_not() {
    let torch = input([
        calling_nvrtc(&["nvrtcGetPTX", "nvrtcGetCUBIN"]),
        nvrtc("12.8"),
    ]);
    assert_eq!(answer(&torch, "a100@550"), "ready");
}

#[test]
fn without_nvrtc_in_the_input_only_its_major_version_is_known() {
    let openmm = input([calling_nvrtc(&["nvrtcGetPTX"])]);
    assert_eq!(answer(&openmm, "a100@470"), "broken driver-too-old");
    assert_eq!(answer(&openmm, "a100@550"), "unknown ptx-too-new");
    assert_eq!(answer(&openmm, "a100@575"), "ready");
}

fn image_with_compat(listed: &str) -> Statement {
    let driver = exporting("libcuda.so.1", &[]);
    input([
        library("app", [fat_binary([cubin("sm_80")])]),
        host_file("usr/local/cuda-12.9/compat/libcuda.so.575.57.08", driver),
    ])
    .with_library_folders(vec![listed.into()])
}

fn driver_error(input: &Statement, on: &str) -> Option<DriverError> {
    let assessment = input.assess(&environment(on));
    let mut problems = assessment
        .packages()
        .iter()
        .flat_map(PackageVerdict::problems);
    problems.find_map(Problem::driver_error)
}

#[test]
fn a_selected_compatibility_driver_fails_on_a_later_driver() {
    let image = image_with_compat("/usr/local/cuda/compat");
    assert_eq!(
        driver_error(&image, "a100@580"),
        Some(DriverError::SystemDriverMismatch)
    );
    assert_eq!(answer(&image, "a100@580"), "broken forward-compatibility");
    for driver in ["535", "575", "575.57.08"] {
        assert_eq!(
            answer(&image, &format!("a100@{driver}")),
            "ready",
            "{driver}"
        );
    }
}

#[test]
fn a_selected_compatibility_driver_fails_on_geforce() {
    let image = image_with_compat("/usr/local/cuda/compat");
    let error = driver_error(&image, "rtx3090@535");
    assert_eq!(error, Some(DriverError::CompatNotSupportedOnDevice));
}

#[test]
fn a_container_runtime_selects_a_compatibility_driver_only_for_an_older_driver() {
    let image = image_with_compat("/opt/compat");
    assert_eq!(answer(&image, "a100@580"), "ready");
    assert_eq!(answer(&image, "rtx3090@580"), "ready");
    assert_eq!(
        answer(&image, "rtx3090@535"),
        "unknown forward-compatibility"
    );
}
