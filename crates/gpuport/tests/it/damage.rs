//! Cut and damaged files are reported, keep what was readable, and never load.

use crate::support::fatbin::{self, Field};
use crate::support::{assert_gap, bytes, gaps, on, outcome, read_bytes, targets};
use gpuport::{Error, ErrorKind, Module, Outcome, Reader, Statement};
use object::LittleEndian;
use object::elf::FileHeader64;
use std::mem::offset_of;

/// The headers of ELF files, which cubins and AMD code objects are too.
type ElfHeader = FileHeader64<LittleEndian>;

/// The fewest bytes by which a fat binary or a compressed bundle can be recognised.
const MAGIC: usize = 4;
/// The fewest bytes that say which processor an ELF file is for.
const THROUGH_ELF_MACHINE: usize = offset_of!(ElfHeader, e_machine) + size_of::<u16>();

fn first_gap(statement: &Statement) -> Option<&Error> {
    statement.files().first()?.gaps().first()
}

fn start_of_last_module(file: &[u8]) -> usize {
    let statement = read_bytes(file);
    statement.modules().last().unwrap().offset() as usize
}

/// Cuts a file that loads on this GPU at every length from `shortest` on.
#[track_caller]
fn assert_every_cut_is_reported(path: &str, gpu: &str, shortest: usize) {
    let whole = bytes(path);
    assert_eq!(outcome(&read_bytes(&whole), gpu), Outcome::Loads, "{path}");

    for length in shortest..whole.len() {
        let cut = read_bytes(&whole[..length]);
        let case = format!("{path} cut at {length}");
        let gap = first_gap(&cut).unwrap_or_else(|| panic!("{case} has no gap"));
        assert!(gap.offset().is_some(), "{case}: `{gap}` has no offset");
        assert_eq!(outcome(&cut, gpu), Outcome::Unknown, "{case}");
    }
}

#[test]
fn a_cut_fat_binary_is_reported() {
    assert_every_cut_is_reported("driver/files/sass90-ptx90.fatbin", "h100", MAGIC);
}

#[test]
fn a_cut_fat_binary_whose_images_are_compressed_together_is_reported() {
    let path = "driver/files/packed13.4-concat-all-sass.fatbin";
    assert_every_cut_is_reported(path, "h100", MAGIC);
}

#[test]
fn a_cut_cubin_is_reported() {
    let path = "driver/files/cubin-sm_90-cuda12.4.cubin";
    assert_every_cut_is_reported(path, "h100", THROUGH_ELF_MACHINE);
}

#[test]
fn a_cut_compressed_bundle_is_reported() {
    assert_every_cut_is_reported("offload/hip-v3.ccob", "gfx942", MAGIC);
}

#[test]
fn a_cut_code_object_is_reported() {
    assert_every_cut_is_reported(
        "offload/gfx906.hsaco",
        "gfx906:sramecc+",
        THROUGH_ELF_MACHINE,
    );
}

#[test]
fn a_cut_program_never_loads() {
    let whole = bytes("driver/programs/both-sm90");
    for length in (size_of::<ElfHeader>()..whole.len()).step_by(97) {
        let cut = read_bytes(&whole[..length]);
        assert_eq!(outcome(&cut, "h100"), Outcome::Unknown, "cut at {length}");
    }
}

#[test]
fn a_cut_program_keeps_the_modules_before_the_cut() {
    let whole = bytes("driver/programs/both-sm90");
    let last = read_bytes(&whole).modules().last().cloned().unwrap();
    let middle_of_last = last.offset() + last.size() / 2;

    let cut = read_bytes(&whole[..middle_of_last as usize]);
    let is_complete: Vec<bool> = cut.modules().map(Module::is_complete).collect();
    assert_eq!(targets(&cut), ["sm_75", "sm_90", "sm_90"]);
    assert_eq!(is_complete, [true, true, false]);
}

#[test]
fn a_module_with_a_damaged_magic_number_leaves_a_gap_in_its_section() {
    let mut program = bytes("driver/programs/one-unit-sm80");
    let start = start_of_last_module(&program);
    fatbin::damage_magic(&mut program[start..]);

    let statement = read_bytes(&program);
    assert_eq!(
        first_gap(&statement).and_then(Error::offset),
        Some(start as u64)
    );
    assert!(!statement.check(&on("h100")).loads());
}

#[test]
fn a_damaged_payload_is_unknown_on_every_gpu() {
    // The magic number of the compression or of the cubin is left, and what follows is lost.
    const OVERWRITTEN: std::ops::Range<usize> = 10..120;

    for (storage, path) in [
        ("zstd", "field/zstd.fatbin"),
        ("LZ4", "field/lz4.fatbin"),
        ("uncompressed", "driver/files/fixed-set-arm.fatbin"),
    ] {
        let mut file = bytes(path);
        fatbin::first_payload(&mut file)[OVERWRITTEN].fill(0xff);

        let statement = read_bytes(&file);
        for gpu in ["v100", "h100"] {
            assert_eq!(
                outcome(&statement, gpu),
                Outcome::Unknown,
                "{storage} on {gpu}"
            );
        }
    }
}

#[test]
fn an_entry_of_an_unknown_kind_is_listed_and_is_a_gap() {
    const UNASSIGNED_KIND: u64 = 0x20;
    let mut file = bytes("driver/files/sass90-ptx90-reversed.fatbin");
    Field::EntryKind.set(&mut file, UNASSIGNED_KIND);

    let statement = read_bytes(&file);
    assert_eq!(statement.images().count(), 2);
    assert_eq!(
        first_gap(&statement).map(Error::kind),
        Some(ErrorKind::Unsupported)
    );
    assert_eq!(outcome(&statement, "h100"), Outcome::Unknown);
}

#[test]
fn an_absurd_length_is_a_gap_and_not_an_allocation() {
    const PETABYTE: u64 = 1 << 50;

    for field in [
        Field::EntriesSize,
        Field::EntryStoredSize,
        Field::EntryDecodedSize,
    ] {
        let mut file = bytes("field/zstd.fatbin");
        field.set(&mut file, PETABYTE);

        let statement = Reader::new().read_stream("input", file.as_slice());
        assert!(statement.has_gaps(), "{field:?}");
        assert_eq!(outcome(&statement, "v100"), Outcome::Unknown, "{field:?}");
    }
}

/// A thread reuses its zstd decoder from one input to the next.
#[test]
fn a_message_does_not_depend_on_what_was_read_before() {
    let damaged = bytes("regressions/archive-e61ac36c");
    let first = read_bytes(&damaged);
    let second = read_bytes(&damaged);

    assert_gap(&first, "", ErrorKind::Damaged, "zstd");
    assert_eq!(gaps(&second), gaps(&first));
}
