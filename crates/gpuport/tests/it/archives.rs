//! Archives: every format, the packages in them, and damage to them.

use crate::support::archive::{self, gzip, stored_zip, tar, zip};
use crate::support::{
    Source, assert_gap, bytes, gaps, on, outcome, position_of, read, read_bytes, reasons,
};
use gpuport::{ErrorKind, Outcome, ReasonCode, Statement, member_path};

/// The fat binary that each archive of the corpus holds as `lib/k.fatbin`. It loads on a V100.
const CODE: &str = "field/lz4.fatbin";

/// How [`members`] lists the archive itself, which it does when the archive has a gap.
const THE_ARCHIVE: &str = "";

/// Made by tar, zip and dpkg-deb; see `corpus/build.sh`.
const PLAIN_ARCHIVES: [&str; 6] = [
    "k.tar.gz",
    "k.tar.lz4",
    "k.tar.xz",
    "k.tar.zst",
    "k.tar.bz2",
    "k.zip",
];
const ZIP64_ARCHIVE: &str = "k64.zip";
const PACKAGES: [&str; 2] = ["k.deb", "k.conda"];

/// Each file's path within the outermost archive.
fn members(statement: &Statement) -> Vec<&str> {
    let mut members = Vec::new();
    for file in statement.files() {
        match file.path().split_once(member_path::SEPARATOR) {
            Some((_archive, member)) => members.push(member),
            None => members.push(THE_ARCHIVE),
        }
    }
    members
}

fn corpus_archive(name: &str) -> Vec<u8> {
    bytes(&format!("archives/{name}"))
}

/// Asserts that an archive of the corpus gives the module that was put in, and nothing else.
#[track_caller]
fn assert_holds_the_code(name: &str, package: Option<&str>) {
    let alone = read(CODE);
    for source in Source::ALL {
        let statement = source.read(&corpus_archive(name));
        let case = format!("{name} from {source:?}");
        assert_eq!(gaps(&statement), "", "{case}");
        assert_eq!(statement.files().len(), 1, "{case}");

        let file = &statement.files()[0];
        let package_name = file.package().map(|package| package.name.as_str());
        assert_eq!(
            member_path::within_archive(file.path()),
            "lib/k.fatbin",
            "{case}"
        );
        assert_eq!(file.modules(), alone.files()[0].modules(), "{case}");
        assert_eq!(package_name, package, "{case}");
    }
}

#[test]
fn archives_of_other_tools_give_the_module_that_was_put_in() {
    for name in PLAIN_ARCHIVES {
        assert_holds_the_code(name, None);
    }
    assert_holds_the_code(ZIP64_ARCHIVE, None);
}

#[test]
fn old_and_labelled_tar_files_give_it_too() {
    assert_holds_the_code("v7.tar.gz", None);
    assert_holds_the_code("labelled.tar.gz", None);
}

#[test]
fn a_sparse_member_has_its_name_and_its_holes() {
    let statement = read("archives/sparse.tar.gz");
    assert_eq!(members(&statement), ["lib/k.fatbin"]);
    let offsets = statement.files()[0]
        .modules()
        .iter()
        .map(|module| module.offset());
    assert_eq!(Vec::from_iter(offsets), [0, 1 << 20]);
}

#[test]
fn a_sparse_member_of_an_old_format_is_a_gap() {
    let statement = read("archives/old-sparse.tar.gz");
    assert_gap(&statement, "lib/k.fatbin", ErrorKind::Unsupported, "sparse");
}

#[test]
fn packages_of_other_tools_give_their_name_too() {
    for name in PACKAGES {
        assert_holds_the_code(name, Some("kernels"));
    }
}

/// A sample of the places in an archive, past the magic number that makes it one.
fn places_in(archive: &[u8]) -> impl Iterator<Item = usize> {
    const LONGEST_MAGIC: usize = 12;
    (LONGEST_MAGIC..archive.len()).step_by(7)
}

#[test]
fn a_cut_archive_has_a_gap() {
    for name in PLAIN_ARCHIVES {
        let whole = corpus_archive(name);
        for length in places_in(&whole) {
            let statement = read_bytes(&whole[..length]);
            assert!(statement.has_gaps(), "{name} cut at {length}");
        }
    }
}

#[test]
fn a_changed_bit_gives_a_gap_or_leaves_the_code_as_it_was() {
    let original = read(CODE);
    for name in PLAIN_ARCHIVES {
        let whole = corpus_archive(name);
        for place in places_in(&whole) {
            let mut changed = whole.clone();
            changed[place] ^= 0x10;

            let statement = read_bytes(&changed);
            if !statement.has_gaps() {
                let is_unchanged = statement.modules().eq(original.modules());
                assert!(is_unchanged, "{name} changed at {place}");
            }
        }
    }
}

/// A zip file with the members `a`, `b` and `c`, all of which load on a V100.
struct ThreeMembers {
    archive: Vec<u8>,
    last_byte_of_b: usize,
}

impl ThreeMembers {
    fn new() -> Self {
        let code = bytes(CODE);
        let b = bytes("field/zstd.fatbin");
        let archive = stored_zip(&[("a", &code), ("b", &b), ("c", &code)]);
        Self {
            last_byte_of_b: position_of(&b, &archive) + b.len() - 1,
            archive,
        }
    }
}

/// Asserts that what was read loads, and that the whole is in doubt all the same.
#[track_caller]
fn assert_only_the_rest_loads(statement: &Statement, source: Source) {
    let verdict = statement.check(&on("v100 580"));
    assert_ne!(verdict.tally().loads, 0, "from {source:?}");
    assert_eq!(verdict.outcome(), Outcome::Unknown, "from {source:?}");
}

#[test]
fn a_wrong_checksum_names_its_member_and_spares_the_others() {
    let mut input = ThreeMembers::new();
    input.archive[input.last_byte_of_b] ^= 1;

    for source in Source::ALL {
        let statement = source.read(&input.archive);
        assert_eq!(members(&statement), ["a", "b", "c"], "from {source:?}");
        assert_gap(&statement, "!/b", ErrorKind::Damaged, "checksum");
        assert_only_the_rest_loads(&statement, source);
    }
}

#[test]
fn a_cut_zip_file_keeps_the_members_before_the_cut() {
    let input = ThreeMembers::new();

    for source in Source::ALL {
        let statement = source.read(&input.archive[..input.last_byte_of_b]);
        assert_eq!(
            members(&statement),
            [THE_ARCHIVE, "a", "b"],
            "from {source:?}"
        );
        assert_gap(
            &statement,
            "!/b",
            ErrorKind::Truncated,
            "ends inside this member",
        );
        assert_only_the_rest_loads(&statement, source);
    }
}

#[test]
fn an_encrypted_member_is_named_and_spares_the_others() {
    for source in Source::ALL {
        let statement = source.read(&corpus_archive("encrypted.zip"));
        assert_eq!(
            members(&statement),
            ["lib/k.fatbin", "secret"],
            "from {source:?}"
        );
        assert_gap(&statement, "!/secret", ErrorKind::Encrypted, "encrypted");
        assert_only_the_rest_loads(&statement, source);
    }
}

#[test]
fn a_damaged_tar_header_loses_only_its_member() {
    let code = bytes(CODE);
    let mut input = tar(&[("a", &code), ("b", &code), ("c", &code)]);
    archive::edit_tar_header(&mut input, "b", |header| header.set_mode(0o755));

    assert_eq!(members(&read_bytes(&input)), [THE_ARCHIVE, "a", "c"]);
}

/// Zip bombs list the same compressed bytes many times over.
#[test]
fn overlapping_zip_members_are_refused() {
    let code = bytes(CODE);
    let mut input = zip(&[("a", &code), ("b", &code)]);
    let start_of_a = 0;
    archive::point_last_zip_member_at(&mut input, start_of_a);

    assert_gap(
        &Source::Disk.read(&input),
        "!/b",
        ErrorKind::Damaged,
        "overlaps",
    );
}

#[test]
fn a_saved_container_image_is_read_to_the_bottom() {
    let wheel = zip(&[("pkg/k.so", &bytes(CODE))]);
    let layer = gzip(&tar(&[("opt/a.whl", &wheel)]));
    let image = tar(&[("blobs/sha256/ab", &layer), ("index.json", b"{}")]);

    assert_eq!(
        members(&read_bytes(&image)),
        ["blobs/sha256/ab!/opt/a.whl!/pkg/k.so"]
    );
}

/// A wheel for x86-64 with a bare cubin from CUDA 12.4, and a program that links CUDA 13.
fn wheel() -> Statement {
    let metadata = "\
Name: demo
Version: 1.0
Requires-Dist: nvidia-cublas (>=13)
Requires-Dist: numpy
Requires-Dist: cupy; extra == 'all'

Requires-Dist: torch
";
    let cubin = bytes("driver/files/cubin-sm_90-cuda12.4.cubin");
    let program = bytes("driver/programs/both-sm90");
    read_bytes(&zip(&[
        ("demo/k.cubin", &cubin),
        ("demo/run", &program),
        ("demo-1.0.dist-info/METADATA", metadata.as_bytes()),
        (
            "demo-1.0.dist-info/WHEEL",
            b"Tag: py3-none-manylinux_2_28_x86_64\n",
        ),
    ]))
}

/// numpy has no GPU code, cupy is optional, and torch is only named in the description.
#[test]
fn only_required_gpu_packages_are_unchecked_dependencies() {
    assert_eq!(wheel().unchecked_dependencies(), ["nvidia-cublas"]);
}

#[test]
fn bare_code_needs_the_runtime_of_its_package() {
    let wheel = wheel();
    assert_eq!(outcome(&wheel, "h100 580"), Outcome::Loads);
    assert_eq!(outcome(&wheel, "h100 570"), Outcome::Fails);

    let reason_of_the_cubin = reasons(&wheel, &on("h100 570")).remove(0);
    assert_eq!(
        reason_of_the_cubin,
        (ReasonCode::DriverTooOld, "libcudart".into())
    );
}

#[test]
fn bare_code_needs_the_platform_of_its_package() {
    assert_eq!(outcome(&wheel(), "gh200 580"), Outcome::Fails);
}
