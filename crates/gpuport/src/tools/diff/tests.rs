//! Two small builds at a time, through the whole comparison.

use super::*;
use crate::tools::fixtures::{
    cubin, cubin_with_kernels, file, gpu, in_package, library, ptx, sized_cubin, statement,
};
use gpuport_core::{Capability, Error, ErrorKind, Image, PackageStatus, SpirvRequirement};
use std::sync::Arc;

const ALL: [&str; 4] = ["sm_70", "sm_75", "sm_80", "sm_90"];

/// A module that has these kernels for each of these targets.
fn module(targets: &[&str], kernels: &[&str]) -> Vec<Image> {
    let image = |target: &&str| cubin_with_kernels(target, kernels);
    targets.iter().map(image).collect()
}

fn general() -> Vec<Image> {
    module(&ALL, &["general"])
}

/// One file outside any package, with these modules.
fn single(modules: Vec<Vec<Image>>) -> Statement {
    Statement::new(vec![library("k.so", modules)], [])
}

fn widget(version: &str, files: Vec<File>) -> Statement {
    in_package("widget", version, files)
}

fn together(mut first: Statement, second: Statement) -> Statement {
    first.append(second);
    first
}

fn unreadable() -> Statement {
    let gap = Error::new(ErrorKind::Truncated, "cut short");
    Statement::new(vec![File::new("cut", Vec::new(), vec![gap])], [])
}

fn gpus_of(pairs: &[[Support; 2]]) -> Vec<Gpu> {
    pairs.iter().map(|[old, _]| old.gpu).collect()
}

#[test]
fn a_build_does_not_differ_from_itself() {
    let build = single(vec![general(), module(&["sm_90a"], &["fast"])]);
    let diff = Diff::between(&build, &build);
    assert_eq!(diff.lost, []);
    assert_eq!(diff.gained, []);
    assert_eq!(diff.in_doubt, []);
    assert_eq!(diff.floors, Vec::<[Support; 2]>::new());
    assert!(diff.narrowed.is_empty());
}

#[test]
fn another_target_loses_one_gpu_and_gains_another() {
    let old = statement(vec![cubin("sm_75")]);
    let new = statement(vec![cubin("sm_90")]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, [gpu("sm_75")]);
    assert_eq!(diff.gained, [gpu("sm_90")]);
}

#[test]
fn a_loss_names_its_package_its_library_and_its_kernels() {
    let build = |version, targets: &[&str]| {
        let ops = library("ops.so", vec![module(targets, &["rope"])]);
        widget(version, vec![library("main.so", vec![general()]), ops])
    };
    let old = build("1.0", &ALL);
    let new = build("2.0", &["sm_70", "sm_75", "sm_80"]);

    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, [gpu("sm_90")]);
    let loss = &diff.losses[0];
    assert_eq!(loss.name, "widget");
    assert_eq!(
        loss.status,
        [PackageStatus::Ready, PackageStatus::Limited].map(Some)
    );
    assert_eq!(loss.libraries[0].file.path_in_input(), "ops.so");
    assert_eq!(loss.libraries[0].kernels, ["rope"]);
}

#[test]
fn more_modules_for_other_gpus_are_no_loss() {
    let old = single(vec![general(), module(&ALL, &["gone"])]);
    let new = single(vec![general(), module(&["sm_90a"], &["fast"])]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, []);
    assert_eq!(diff.files[0].kernels_removed, ["gone"]);
    assert_eq!(diff.files[0].kernels_added, ["fast"]);
}

#[test]
fn kernels_that_stop_loading_are_a_loss_although_the_status_stays() {
    let forgotten = || module(&["sm_80"], &["forgotten"]);
    let build = |targets: &[&str]| {
        single(vec![
            general(),
            general(),
            forgotten(),
            module(targets, &["rope"]),
        ])
    };
    let old = build(&ALL);
    let new = build(&["sm_70", "sm_75", "sm_80"]);

    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, [gpu("sm_90")]);
    assert_eq!(diff.losses[0].status, [Some(PackageStatus::Limited); 2]);
}

#[test]
fn a_kernel_that_the_chosen_image_no_longer_has_is_lost() {
    let old = single(vec![module(&["sm_75", "sm_90"], &["a", "b"])]);
    let new = statement(vec![
        cubin_with_kernels("sm_75", &["a"]),
        cubin_with_kernels("sm_90", &["a", "b"]),
    ]);
    assert_eq!(Diff::between(&old, &new).lost, [gpu("sm_75")]);
}

#[test]
fn a_kernel_that_is_now_for_other_gpus_is_narrowed_and_lost_only_if_strict() {
    let old = single(vec![general(), module(&ALL, &["fast"])]);
    let new = single(vec![general(), module(&["sm_90a"], &["fast"])]);

    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, []);
    assert_eq!(diff.narrowed[0].gpu, gpu("sm_70"));
    assert_eq!(diff.narrowed[0].libraries[0].kernels, ["fast"]);

    let strict = Policy::new().with_strict(true);
    let diff = Diff::between_in(Catalog::builtin(), &strict, &old, &new);
    assert!(diff.lost.contains(&gpu("sm_70")));
}

/// `rope` starts in the main library, and moves to one that is built for these targets.
fn moved_to(targets: &[&str]) -> [Statement; 2] {
    let before = library("main.so", vec![general(), module(&ALL, &["rope"])]);
    let after = library("main.so", vec![general()]);
    let ops = library("ops.so", vec![module(targets, &["rope"])]);
    [widget("1.0", vec![before]), widget("2.0", vec![after, ops])]
}

#[test]
fn a_kernel_that_moved_to_another_library_is_kept() {
    let [old, new] = moved_to(&ALL);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, []);
    assert_eq!(diff.files[0].kernels_moved_out, ["rope"]);
    assert_eq!(diff.files[1].kernels_moved_in, ["rope"]);
}

#[test]
fn a_kernel_can_be_lost_in_the_move() {
    let [old, new] = moved_to(&["sm_70", "sm_75", "sm_80"]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, [gpu("sm_90")]);
    assert_eq!(diff.losses[0].libraries[0].kernels, ["rope"]);
}

#[test]
fn hashes_in_the_names_of_kernels_are_no_change() {
    let build = |hash: &str| {
        let anonymous = format!("_ZN36_GLOBAL__N__{hash}_4_k_cu_{hash}4fillEPi");
        let internal = format!("_ZN34_INTERNAL_{hash}_4_k_cu_{hash}4copyEPi");
        single(vec![module(&ALL, &[&anonymous, &internal])])
    };
    let old = build("1a2b3c4d");
    let new = build("9f8e7d6c");
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.files[0].kernels_added, [""; 0]);
    assert_eq!(diff.files[0].kernels_removed, [""; 0]);
}

fn package_for(name: &str, version: &str, targets: &[&str]) -> Statement {
    in_package(
        name,
        version,
        vec![library("_C.so", vec![module(targets, &["k"])])],
    )
}

#[test]
fn environments_pair_their_packages_by_name() {
    let old = together(
        package_for("a_b", "1", &ALL),
        package_for("c", "1", &["sm_90"]),
    );
    let new = together(
        package_for("c", "1", &["sm_90"]),
        package_for("A-B", "2", &ALL),
    );
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, []);
    assert_eq!(diff.packages[0].new.unwrap().version, "2");
    assert_eq!(diff.files[0].new.unwrap().package().unwrap().name, "A-B");
}

#[test]
fn a_package_that_was_broken_all_along_hides_no_loss_in_another() {
    let hopper_only = || package_for("c", "1", &["sm_90"]);
    let old = together(package_for("a", "1", &ALL), hopper_only());
    let new = together(package_for("a", "2", &ALL[1..]), hopper_only());
    assert_eq!(Diff::between(&old, &new).lost, [gpu("sm_70")]);
}

#[test]
fn a_renamed_package_is_paired_by_its_files() {
    let old = package_for("blas-cu12", "12", &ALL);
    let new = package_for("blas", "13", &ALL[1..]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.lost, [gpu("sm_70")]);
    assert_eq!(diff.losses.len(), 1);
}

#[test]
fn an_added_package_can_spoil_a_gpu_and_a_removed_one_does_not() {
    let alone = package_for("a", "1", &ALL);
    let both = together(alone.clone(), package_for("c", "1", &ALL[1..]));
    assert_eq!(Diff::between(&alone, &both).lost, [gpu("sm_70")]);
    assert_eq!(Diff::between(&both, &alone).lost, []);
}

#[test]
fn an_optional_package_loses_no_gpu() {
    let old = package_for("a", "1", &ALL);
    let new = package_for("a", "2", &ALL[1..]);
    let policy = Policy::new().with_optional(&["a".into()]);
    let diff = Diff::between_in(Catalog::builtin(), &policy, &old, &new);
    assert_eq!(diff.lost, []);
}

#[test]
fn a_release_without_gpu_code_loses_its_gpus_beside_other_packages() {
    let other = || package_for("c", "1", &ALL);
    let old = together(package_for("a", "1", &["sm_90"]), other());
    let new = together(in_package("a", "2", Vec::new()), other());
    assert_eq!(Diff::between(&old, &new).lost, [gpu("sm_90")]);
}

#[test]
fn a_build_without_gpu_code_loses_every_gpu() {
    let old = statement(vec![cubin("sm_90")]);
    assert_eq!(
        Diff::between(&old, &Statement::default()).lost,
        [gpu("sm_90")]
    );
}

#[test]
fn an_unreadable_build_is_in_doubt_and_not_lost() {
    let old = statement(vec![cubin("sm_90")]);
    let new = unreadable();
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.in_doubt, [gpu("sm_90")]);
    assert_eq!(diff.lost, []);
}

#[test]
fn a_gpu_that_was_unknown_and_now_loads_is_gained() {
    let new = statement(vec![cubin("sm_90")]);
    let old = together(new.clone(), unreadable());
    assert_eq!(Diff::between(&old, &new).gained, [gpu("sm_90")]);
}

#[test]
fn a_gpu_that_cannot_run_the_host_code_is_neither_gained_nor_lost() {
    let build = |targets: &[&str]| {
        let file = file("k.so", module(targets, &[]));
        Statement::new(
            vec![file.with_host("x86_64".parse().unwrap(), Vec::new())],
            [],
        )
    };
    let with_orin = build(&["sm_80", "sm_87"]);
    let without = build(&["sm_80"]);
    assert_eq!(Diff::between(&with_orin, &without).lost, []);
    assert_eq!(Diff::between(&without, &with_orin).gained, []);
}

#[test]
fn a_renamed_gpu_is_lost_only_under_both_its_names() {
    let old = statement(vec![cubin("sm_101")]);
    let renamed = statement(vec![cubin("sm_110")]);
    let dropped = statement(vec![cubin("sm_90")]);
    assert_eq!(Diff::between(&old, &renamed).lost, []);
    assert_eq!(
        Diff::between(&old, &dropped).lost,
        [gpu("sm_101"), gpu("sm_110")]
    );
}

#[test]
fn dropping_a_cubin_beside_ptx_changes_the_route() {
    let old = statement(vec![cubin("sm_90"), ptx("sm_90", "8.0")]);
    let new = statement(vec![ptx("sm_90", "8.0")]);
    let diff = Diff::between(&old, &new);
    assert_eq!(gpus_of(&diff.routes), [gpu("sm_90")]);
    assert_eq!(diff.lost, []);
}

#[test]
fn newer_ptx_raises_the_driver_of_gpus_that_are_older_than_it() {
    let old = statement(vec![ptx("sm_90", "8.0")]);
    let new = statement(vec![ptx("sm_90", "8.5")]);
    let diff = Diff::between(&old, &new);
    assert_eq!(gpus_of(&diff.floors), [gpu("sm_90")]);
    assert_eq!(gpus_of(&diff.routes), []);
}

#[test]
fn a_module_with_no_kernels_raises_no_driver() {
    let build = |version| single(vec![general(), vec![ptx("sm_52", version).with_idle(true)]]);
    let old = build("8.0");
    let new = build("8.8");
    assert_eq!(gpus_of(&Diff::between(&old, &new).floors), []);
}

fn spirv(version: &str, capability: Capability, extensions: &[&str]) -> Image {
    let mut module = SpirvRequirement::new(version.parse().unwrap());
    module.capabilities = vec![capability];
    module.extensions = extensions.iter().map(ToString::to_string).collect();
    Image::new(Requirement::Spirv(Arc::new(module)), 100)
}

#[test]
#[cfg(feature = "settings")]
fn a_gpu_that_only_another_catalog_has_can_be_lost() {
    let additions = r#"
            [[nvidia-gpu]]
            chip = "sm_130"
            generation = "Future"
            first-driver = "580"
            first-toolkit = "13.0"
            first-ptx = "9.0"
        "#;
    let catalog = Catalog::with_additions(additions).unwrap();
    let old = statement(vec![cubin("sm_90"), cubin("sm_130")]);
    let new = statement(vec![cubin("sm_90")]);

    let future = catalog.gpu("sm_130").unwrap();
    assert_eq!(
        Diff::between_in(catalog, &Policy::new(), &old, &new).lost,
        [future]
    );
    assert_eq!(Diff::between(&old, &new).lost, []);
}

#[test]
fn each_build_has_its_newest_ptx_version() {
    let old = statement(vec![cubin("sm_80")]);
    let new = statement(vec![ptx("sm_80", "8.5"), ptx("sm_90", "8.0")]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.ptx, [None, Some(PtxVersion::new(8, 5))]);
}

#[test]
fn only_shaders_set_the_vulkan_version() {
    let old = statement(vec![spirv("1.5", Capability::KERNEL, &[])]);
    let new = statement(vec![spirv("1.5", Capability::SHADER, &[])]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.vulkan, [None, Some(VulkanVersion::new(1, 2))]);
}

#[test]
fn only_new_needs_are_listed() {
    let old = statement(vec![spirv(
        "1.0",
        Capability::SHADER,
        &["SPV_KHR_multiview"],
    )]);
    let new = statement(vec![spirv(
        "1.0",
        Capability::SHADER,
        &["SPV_KHR_ray_query"],
    )]);
    assert_eq!(Diff::between(&old, &new).needs_added, ["SPV_KHR_ray_query"]);
}

#[test]
fn sizes_cover_the_targets_of_both_builds_in_numeric_order() {
    let old = statement(vec![sized_cubin("sm_90", 30), sized_cubin("sm_80", 10)]);
    let new = statement(vec![sized_cubin("sm_100", 50), sized_cubin("sm_90", 40)]);
    assert_eq!(
        Diff::between(&old, &new).sizes,
        [
            ("sm_80".to_owned(), [10, 0]),
            ("sm_90".to_owned(), [30, 40]),
            ("sm_100".to_owned(), [0, 50]),
        ]
    );
}

#[test]
fn paired_files_have_their_kernels_compared() {
    let old = statement(vec![cubin_with_kernels("sm_80", &["old"])]);
    let new = statement(vec![cubin_with_kernels("sm_80", &["new"])]);
    let diff = Diff::between(&old, &new);
    assert_eq!(diff.files[0].kernels_added, ["new"]);
    assert_eq!(diff.files[0].kernels_removed, ["old"]);
}
