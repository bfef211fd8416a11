//! `ptx`

use crate::support::{Folder, run};

#[test]
fn a_version_that_is_higher_than_needed_costs_drivers() {
    run("ptx corpus/driver/files/ptx-compute_80-isa9.5.ptx")
        .exits(0)
        .says("declares 9.5 but needs only 7.0")
        .says("driver 450 instead of 620");
}

#[test]
fn an_error_is_shown_in_place_and_the_rest_is_still_read() {
    let source = ".version 8.0\n.target sm_80\n.entry k() {\n  mov.b32 a b;\n  teleport;\n}";
    Folder::new()
        .with_file("k.ptx", source)
        .run("ptx k.ptx")
        .exits(2)
        .says("k.ptx:4:13")
        .says("mov.b32 a b;")
        .says("teleport (line 5)");
}
