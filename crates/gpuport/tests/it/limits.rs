//! An input that would cost too much to read stops at a limit, and is then unknown.

use crate::support::archive::{gzip, stored_zip};
use crate::support::{assert_gap, bytes, outcome};
use gpuport::{ErrorKind, Limit, Limits, Outcome, Reader};

/// One image of 2,344 bytes, which loads on a V100.
fn fat_binary() -> Vec<u8> {
    bytes("field/zstd.fatbin")
}

#[track_caller]
fn assert_stops_at(limit: Limit, value: u64, input: &[u8]) {
    let limits = Limits::default().with(limit, value);
    let statement = Reader::new().with_limits(limits).read_bytes("input", input);

    assert_gap(
        &statement,
        "",
        ErrorKind::Limit,
        &format!("limit of {value}"),
    );
    assert_gap(&statement, "", ErrorKind::Limit, limit.as_str());
    assert_eq!(outcome(&statement, "v100"), Outcome::Unknown);
}

#[test]
fn archives_within_archives_are_limited() {
    let mut nested = fat_binary();
    for _ in 0..200 {
        nested = stored_zip(&[("a", &nested)]);
    }
    assert_stops_at(Limit::Nesting, 16, &nested);
}

#[test]
fn blocks_within_ptx_blocks_are_limited() {
    let braces = "{".repeat(2_000_000);
    let ptx = format!(".version 8.0\n.target sm_80\n.entry k(){braces}");
    assert_stops_at(Limit::PtxDepth, 200, ptx.as_bytes());
}

#[test]
fn the_size_of_an_image_is_limited() {
    assert_stops_at(Limit::ImageSize, 100, &fat_binary());
}

#[test]
fn decompressed_bytes_are_limited() {
    let zeros = vec![0; 20 << 20];
    assert_stops_at(Limit::DecodedSize, 1000, &gzip(&gzip(&zeros)));
}

#[test]
fn the_number_of_modules_is_limited() {
    assert_stops_at(Limit::Modules, 5, &fat_binary().repeat(10));
}

#[test]
fn the_number_of_members_is_limited() {
    assert_stops_at(Limit::Members, 1, &stored_zip(&[("a", b"a"), ("b", b"b")]));
}

#[test]
fn magic_numbers_that_start_nothing_are_limited() {
    let fat_binary_magic = 0xba55_ed50_u32.to_le_bytes();
    let compressed_bundle_magic = *b"CCOB";
    let zstd_magic = 0xfd2f_b528_u32.to_le_bytes();
    let spirv_magic = 0x0723_0203_u32.to_le_bytes();

    let magic_numbers = [
        fat_binary_magic,
        compressed_bundle_magic,
        zstd_magic,
        spirv_magic,
    ];
    assert_stops_at(Limit::FalseStarts, 100, &magic_numbers.concat().repeat(100));
}
