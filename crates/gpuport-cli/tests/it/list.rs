//! `list`

use crate::support::{FAT_BINARY_HEADER_SIZE, Folder, corpus, fat_binary, run};

#[test]
fn kernels_are_demangled() {
    run("list corpus/hosts/kernels.fatbin --kernels")
        .exits(0)
        .says("reduce<float>(float const*, float*, int)");
}

#[test]
fn a_glob_chooses_kernels_by_their_demangled_names() {
    run("list corpus/hosts/kernels.fatbin --kernel reduce<*>*")
        .says("reduce<float>")
        .does_not_say("sample");
}

#[test]
fn a_kernel_that_some_targets_lack_is_reported() {
    let entries_of = |path: &str| corpus(path).split_off(FAT_BINARY_HEADER_SIZE);
    let entries = ["hosts/kernels.fatbin", "field/lz4.fatbin"].map(entries_of);
    let folder = Folder::new().with_file("merged", fat_binary(&entries.concat()));
    folder
        .run("list merged --kernels")
        .exits(0)
        .says("missing for sm_70: sample(")
        .says("missing for sm_80, sm_120f: k");
}
