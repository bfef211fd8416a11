//! What becomes of single containers.

use super::support::{images, library, pruned, repaired, rewriter, status};
use crate::support::fatbin::{Field, join};
use crate::support::{bytes, read_bytes};
use gpuport::PackageStatus::{Broken, Limited, Ready};
use gpuport::{Compression, ErrorKind, Limits, PtxVersion, ReasonCode};
use gpuport_fatbin::compression::Effort;
use gpuport_fatbin::{FatBinary, StoredEntry};

/// Cubins for sm_80, sm_89, sm_90, sm_100 and sm_120, in two groups.
const GROUPS: &str = "driver/files/packed13.5-concat-all-sass.fatbin";

/// The same, uncompressed.
fn cubins() -> Vec<u8> {
    let groups = bytes(GROUPS);
    let groups = FatBinary::parse(&groups).unwrap().into_entries();
    let members = |group: &StoredEntry<'_>| group.members(&Limits::default()).unwrap();
    FatBinary::from_iter(groups.iter().flat_map(members)).to_bytes()
}

fn ptx_text(version: &str, target: &str, body: &str) -> String {
    let header = format!(".version {version}\n.target {target}\n.address_size 64\n");
    format!("{header}.visible .entry k() {{\n.reg .b32 a;\n.reg .pred p;\n{body}\n}}\n")
}

fn ptx(version: &str, target: &str, body: &str, method: Compression) -> Vec<u8> {
    let text = ptx_text(version, target, body);
    let version: PtxVersion = version.parse().unwrap();
    let entry = StoredEntry::ptx(target.parse().unwrap(), version, text.as_bytes()).unwrap();
    let entry = entry.with_compression(method, Effort::High, &Limits::default());
    FatBinary::from_iter([entry.unwrap()]).to_bytes()
}

fn plain_ptx(target: &str) -> Vec<u8> {
    ptx("8.7", target, "trap;", Compression::None)
}

/// PTX for sm_80 that zstd makes far smaller than LZ4 can.
fn zstd_ptx() -> Vec<u8> {
    let line = |n: u32| format!("add.s32 a, a, {};\n", n.wrapping_mul(2_654_435_761) >> 8);
    ptx(
        "7.0",
        "sm_80",
        &String::from_iter((0..200).map(line)),
        Compression::Zstd,
    )
}

#[test]
fn a_pruned_fat_binary_is_one_of_just_the_kept_entries() {
    let input = cubins();
    let mut expected = FatBinary::parse(&input).unwrap();
    expected.retain(|stored| stored.entry().target().to_string() == "sm_80");
    assert!(pruned(&input, "a10") == expected.to_bytes());
}

#[test]
fn nothing_moves_in_a_library() {
    let input = library(&[&cubins(), &cubins()]);
    let output = pruned(&input, "h100");
    let offsets = |bytes| Vec::from_iter(read_bytes(bytes).modules().map(|each| each.offset()));

    assert_eq!(output.len(), input.len());
    assert_eq!(offsets(&output), offsets(&input));
    assert_eq!(images(&output), ["cubin sm_90", "cubin sm_90"]);
}

#[test]
fn ptx_stays_for_later_gpus_only_if_asked_to() {
    let mut input = join(&[cubins(), plain_ptx("sm_75"), plain_ptx("sm_90")]);
    assert_eq!(images(&pruned(&input, "h100")), ["cubin sm_90"]);

    let keeping = rewriter("h100").with_ptx_kept(true);
    let result = keeping.prune_bytes("input", &mut input).unwrap();
    assert_eq!(images(&input), ["cubin sm_90", "ptx sm_90"]);
    assert!(!result.loses_later_gpus);
}

#[test]
fn an_entry_of_an_unknown_kind_stays() {
    let mut unknown = plain_ptx("sm_75");
    Field::EntryKind.set(&mut unknown, 0x20);
    let input = join(&[unknown, cubins()]);
    assert_eq!(
        images(&pruned(&input, "h100")),
        ["unknown sm_75", "cubin sm_90"]
    );
}

#[test]
fn another_vendors_code_stays() {
    let input = bytes("offload/hip.bundle");
    assert!(pruned(&input, "h100") == input);
}

#[test]
fn a_group_keeps_only_the_members_that_are_used() {
    let output = pruned(&library(&[&bytes(GROUPS)]), "a100,h100");
    assert_eq!(images(&output), ["cubin sm_80", "cubin sm_90"]);
    assert!(read_bytes(&output).images().all(|image| image.is_grouped()));
}

#[test]
fn bundles_are_pruned_whether_or_not_they_are_compressed() {
    for name in [
        "offload/hip.bundle",
        "offload/hip-v2.ccob",
        "offload/hip-v3.ccob",
    ] {
        for input in [bytes(name), library(&[&bytes(name)])] {
            let output = pruned(&input, "gfx942");
            assert_eq!(images(&output), ["amd-code-object gfx942"], "{name}");
            assert_eq!(status(&output, "gfx942"), Ready, "{name}");
        }
    }
}

#[test]
fn only_a_compressed_bundle_is_ever_emptied() {
    let plain = library(&[&bytes("offload/hip.bundle")]);
    assert!(pruned(&plain, "gfx908") == plain);

    let emptied = pruned(&library(&[&bytes("offload/hip-v3.ccob")]), "gfx908");
    assert!(images(&emptied).is_empty());
    assert_eq!(status(&emptied, "gfx942"), Broken);
}

#[test]
fn a_module_that_never_had_the_gpu_still_counts_once_it_is_emptied() {
    let output = pruned(&bytes("driver/programs/one-unit-sm80"), "h100");
    assert_eq!(images(&output), ["cubin sm_90"]);
    assert_eq!(status(&output, "h100"), Limited);
}

#[test]
fn a_lost_gpu_is_not_ready_on_what_is_left() {
    let general = plain_ptx("sm_80");
    let for_a100_alone = pruned(&cubins(), "a100");
    let input = library(&[&general, &general, &general, &for_a100_alone, &cubins()]);
    assert_eq!(status(&input, "a100"), Ready);
    assert_eq!(status(&pruned(&input, "h100"), "a100"), Broken);
}

#[test]
fn the_units_of_a_link_keep_what_the_driver_would_link() {
    let input = bytes("driver/programs/rdc-sm80-with-ptx");
    assert_eq!(status(&pruned(&input, "h100"), "h100"), Ready);
}

#[test]
fn a_relocatable_fat_binary_stays_one_without_its_relocatable_cubin() {
    let input = join(&[bytes("driver/files/rdc90-ptx80-reversed.fatbin"), cubins()]);
    let once = pruned(&input, "rtx5090");
    assert!(pruned(&once, "rtx5090") == once);
}

#[test]
fn pruning_may_change_which_driver_does_best() {
    let unit = ["rdc90-ptx80-reversed", "mix081"]
        .map(|name| bytes(&format!("driver/files/{name}.fatbin")));
    let output = pruned(&[bytes(GROUPS), join(&unit)].concat(), "t4");
    assert_eq!(images(&output).len(), 1);
}

#[test]
fn damaged_input_is_an_error() {
    let mut input = cubins();
    input.truncate(input.len() - 100);
    let error = rewriter("h100")
        .prune_bytes("input", &mut input)
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Truncated);
}

#[test]
fn a_repair_changes_nothing_but_the_version() {
    for method in [Compression::None, Compression::Lz4, Compression::Zstd] {
        let output = repaired(&ptx("8.8", "sm_80", "trap;", method), "h100@570");
        let stored = FatBinary::parse(&output).unwrap().into_entries().remove(0);
        let text = stored.contents(&Limits::default()).unwrap();

        assert!(text.starts_with(ptx_text("7.0", "sm_80", "trap;").as_bytes()));
        assert_eq!(stored.entry().compression(), method);
    }
}

#[test]
fn bare_ptx_is_repaired_too() {
    let output = repaired(ptx_text("8.8", "sm_80", "trap;").as_bytes(), "h100@570");
    assert_eq!(output, ptx_text("7.0", "sm_80", "trap;").as_bytes());
}

#[test]
fn what_loads_already_is_left_alone() {
    let input = library(&[&ptx("8.8", "sm_80", "trap;", Compression::Zstd)]);
    assert!(repaired(&input, "h100@580") == input);
}

#[test]
fn ptx_that_needs_its_version_is_refused() {
    let input = ptx("8.8", "sm_90", "elect.sync a|p, -1;", Compression::None);
    let mut output = input.clone();
    let result = rewriter("h100@520")
        .repair_bytes("input", &mut output)
        .unwrap();

    assert_eq!(result.refusals[0].code, Some(ReasonCode::PtxTooNew));
    assert!(
        result.obstacles[0].message.contains("8.0, for elect"),
        "{result:#?}"
    );
    assert!(output == input);
}

#[test]
fn a_runtime_that_is_too_new_is_refused() {
    let mut input = bytes("driver/programs/both-sm90");
    let result = rewriter("h100@570")
        .repair_bytes("input", &mut input)
        .unwrap();
    assert_eq!(result.refusals[0].code, Some(ReasonCode::DriverTooOld));
}

#[test]
fn groups_are_opened_for_a_driver_that_does_not_read_them() {
    let output = repaired(&bytes(GROUPS), "h100@580");
    assert_eq!(images(&output), images(&bytes(GROUPS)));
    assert_eq!(status(&output, "h100@580"), Ready);
}

#[test]
fn a_fat_binary_that_is_a_whole_file_may_grow() {
    let output = repaired(&zstd_ptx(), "h100@535");
    assert!(output.len() > zstd_ptx().len());
    assert_eq!(status(&output, "h100@535"), Ready);
}

#[test]
fn a_library_has_room_for_a_repair_only_once_it_is_pruned() {
    let for_b200 = pruned(&cubins(), "b200");
    let mut input = library(&[&join(&[zstd_ptx(), for_b200])]);
    let result = rewriter("h100@535")
        .repair_bytes("input", &mut input)
        .unwrap();
    assert!(result.is_refused());
    assert!(result.obstacles[0].missing_room.is_some());

    let output = repaired(&pruned(&input, "h100@535"), "h100@535");
    assert_eq!(output.len(), input.len());
    assert_eq!(status(&output, "h100@535"), Ready);
}
