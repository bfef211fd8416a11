//! An input that would cost too much to read stops at a limit, and is then unknown.

use crate::support::archive::{gzip, stored_zip, tar};
use crate::support::{assert_gap, bytes, gaps, outcome};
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

#[test]
fn starts_that_each_look_at_the_rest_of_the_file_are_limited() {
    let header = [0x0723_0203, 0x1_0000, 0, 9, 0];
    let shader_capability = [2 << 16 | 17, 1];
    // An unknown instruction of six words, which jumps over the next header.
    let jump = [6 << 16 | 0xfff0];
    let words = [&header[..], &shader_capability, &jump].concat();
    let start: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    assert_stops_at(Limit::Work, 1, &[b"data", &*start.repeat(2000)].concat());
}

#[test]
fn starting_decoders_is_limited() {
    assert_stops_at(Limit::Work, 1, &gzip(&gzip(b"").repeat(5000)));
}

#[test]
fn the_memory_for_paths_is_limited() {
    let code = fat_binary();
    let files = tar(&[("k", &*code); 100]);
    let archive = gzip(&tar(&[(&*"a".repeat(4000), &*files)]));
    assert_stops_at(Limit::Memory, 100_000, &archive);
}

#[test]
fn the_memory_for_a_packages_list_of_files_is_limited() {
    let record = b"a\n".repeat(100_000);
    let members: [(&str, &[u8]); 2] = [("k", &fat_binary()), ("k-1.dist-info/RECORD", &record)];
    assert_stops_at(Limit::Memory, 100_000, &gzip(&tar(&members)));
}

/// Its own length must pay for all that it costs, so that a longer one is read too.
#[track_caller]
fn assert_reaches_no_limit(input: &[u8]) -> usize {
    let limits = Limits::default()
        .with(Limit::Work, 0)
        .with(Limit::DecodedSize, 0);
    let statement = Reader::new().with_limits(limits).read_bytes("input", input);
    assert_eq!(gaps(&statement), "");
    statement.modules().count()
}

#[test]
fn ptx_strings_end_to_end_reach_no_limit() {
    let module = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n";
    for between in ["", "called `unwrap()` on a `None` value"] {
        let strings = format!("{module}{between}").repeat(1000);
        let binary = [&bytes("hosts/embed.dll")[..], strings.as_bytes(), b"\0"].concat();
        assert!(assert_reaches_no_limit(&binary) > 1000);
    }
}

#[test]
fn a_database_of_zstd_records_reaches_no_limit() {
    let with_size = b"\x28\xb5\x2f\xfd\x20\x0a\x51\x00\x00plain text";
    let without_size = b"\x28\xb5\x2f\xfd\x00\x00\x51\x00\x00plain text";
    for record in [with_size, without_size] {
        let database = [b"DBv1", &*record.repeat(1000)].concat();
        assert_eq!(assert_reaches_no_limit(&database), 0);
    }
}
