//! Nothing that fails can hide beside or behind a part that loads.
//!
//! Each input would load on an A100 if the reader stopped early, or looked no closer.

use crate::support::archive::{self, tar, zip};
use crate::support::fatbin::{self, Field};
use crate::support::{Source, bytes, on, outcome, read_bytes};
use gpuport::Outcome;

const GPU: &str = "a100";

/// A fat binary that loads.
fn good() -> Vec<u8> {
    bytes("driver/files/nvcc12.4-arch80.fatbin")
}

/// A fat binary for sm_70 alone.
fn bad() -> Vec<u8> {
    bytes("field/lz4.fatbin")
}

/// A PTX file whose header loads. Comments push the body past the first bytes.
fn ptx(body: &str) -> Vec<u8> {
    let comments = "// a comment\n".repeat(40);
    format!(".version 8.0\n{comments}.target sm_80\n.address_size 64\n{body}").into_bytes()
}

/// PTX as a C string, followed by a fat binary that loads.
fn embedded_ptx(body: &str) -> Vec<u8> {
    [vec![0], ptx(body), vec![0], good()].concat()
}

#[track_caller]
fn assert_does_not_load(input: &[u8]) {
    for source in Source::ALL {
        let statement = source.read(input);
        assert!(
            !statement.files().is_empty(),
            "nothing was found from {source:?}"
        );
        assert!(
            !statement.check(&on(GPU)).loads(),
            "it loads from {source:?}"
        );
    }
}

#[test]
fn the_parts_that_the_inputs_are_made_of_load() {
    let kernel = ".entry a() { ret; }";
    assert_eq!(outcome(&read_bytes(&good()), GPU), Outcome::Loads);
    assert_eq!(outcome(&read_bytes(&ptx(kernel)), GPU), Outcome::Loads);
    assert_eq!(
        outcome(&read_bytes(&embedded_ptx(kernel)), GPU),
        Outcome::Loads
    );
}

#[test]
fn a_second_fat_binary_that_is_cut_inside_its_header() {
    let mut cut = bad();
    let field = Field::EntriesSize.range();
    cut.truncate(field.start.midpoint(field.end));
    assert_does_not_load(&[good(), cut].concat());
}

#[test]
fn a_second_fat_binary_with_a_damaged_magic_number() {
    let mut damaged = bad();
    fatbin::damage_magic(&mut damaged);
    assert_does_not_load(&[good(), damaged].concat());
}

#[test]
fn a_tar_member_behind_a_blank_header_that_looks_like_the_end() {
    let mut input = tar(&[("a", &good()), ("b", &bad())]);
    archive::edit_tar_header(&mut input, "b", |header| header.as_mut_bytes().fill(0));
    assert_does_not_load(&input);
}

#[test]
fn code_appended_to_a_zip_file() {
    assert_does_not_load(&[zip(&[("a", &good())]), bad()].concat());
}

#[test]
fn the_second_of_two_zip_files_in_a_row() {
    assert_does_not_load(&[zip(&[("a", &good())]), zip(&[("b", &bad())])].concat());
}

#[test]
fn the_first_of_two_zip_files_in_a_row() {
    assert_does_not_load(&[zip(&[("b", &bad())]), zip(&[("a", &good())])].concat());
}

#[test]
fn a_zip_file_behind_a_script() {
    let script = b"#!/usr/bin/env python3\n".to_vec();
    let archive = zip(&[("a", &good()), ("b", &bad())]);
    assert_does_not_load(&[script, archive].concat());
}

#[test]
fn a_character_outside_ascii_in_embedded_ptx() {
    let body = ".entry a() { ret; }\n// \u{b5}s\n.entry b() { ret; }";
    assert_does_not_load(&embedded_ptx(body));
}

#[test]
fn a_syntax_error_in_embedded_ptx() {
    assert_does_not_load(&embedded_ptx(".entry a() { mov.b32 a b; }"));
}

#[test]
fn a_call_of_an_undefined_function_in_embedded_ptx() {
    let body = ".extern .func missing();\n.entry a() { call missing; }";
    assert_does_not_load(&embedded_ptx(body));
}

#[test]
fn a_second_target_directive() {
    assert_does_not_load(&ptx(".entry a() { ret; }\n.target sm_90\n"));
}

#[test]
fn two_shared_arrays_that_are_too_large_only_together() {
    let body = ".entry a() { .shared .b8 x[40000]; .shared .b8 y[40000]; ret; }";
    assert_does_not_load(&ptx(body));
}

#[test]
fn more_constant_memory_than_a_gpu_has() {
    assert_does_not_load(&ptx(".const .b8 table[70000];"));
}

#[test]
fn code_that_was_overwritten_with_zeros_along_with_the_section_table() {
    let mut program = bytes("driver/programs/both-sm80");
    let last_module = read_bytes(&program).files()[0]
        .modules()
        .last()
        .unwrap()
        .offset();
    program[last_module as usize..].fill(0);
    assert_does_not_load(&program);
}

#[test]
fn a_member_that_was_cut_from_a_static_library() {
    let library = bytes("hosts/embed.lib");
    let statement = read_bytes(&library);
    assert!(!statement.has_gaps());

    // The header of the last member ends with this mark, as each does.
    let mark = library.windows(2).rposition(|pair| pair == b"`\n").unwrap();
    let cut = &library[..mark + 2 - size_of::<object::archive::Header>()];
    assert!(read_bytes(cut).has_gaps());
}

#[test]
fn a_cubin_in_a_zstd_frame_with_the_longest_window() {
    const WINDOW_OF_2_GIB: u8 = (31 - 10) << 3;
    const LAST_RAW_BLOCK: u32 = 1;
    let cubin = bytes("driver/files/cubin-sm_90-cuda12.4.cubin");
    let block_header = (cubin.len() as u32) << 3 | LAST_RAW_BLOCK;
    let frame = [
        b"\x28\xb5\x2f\xfd\0",
        &[WINDOW_OF_2_GIB][..],
        &block_header.to_le_bytes()[..3],
        &cubin,
    ];
    assert_does_not_load(&[vec![1], good(), frame.concat()].concat());
}
