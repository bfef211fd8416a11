//! Archives: every format, packages, and damage.

use crate::support::{
    bytes, gaps, gzip, on, outcome, read, read_as_file, read_bytes, reasons, tar, zip,
};
use gpuport::{Outcome, ReasonCode, Statement};

fn members(statement: &Statement) -> Vec<&str> {
    statement
        .files()
        .iter()
        .map(|file| {
            file.path()
                .split_once("!/")
                .map_or("", |(_, member)| member)
        })
        .collect()
}

#[test]
fn archives_of_other_tools_give_the_same_module() {
    let alone = read("field/lz4.fatbin");
    for (name, package) in [
        ("k.tar.gz", None),
        ("k.tar.xz", None),
        ("k.tar.zst", None),
        ("k.tar.bz2", None),
        ("k.zip", None),
        ("k64.zip", None),
        ("k.deb", Some("kernels")),
        ("k.conda", Some("kernels")),
    ] {
        for statement in [
            read(&format!("archives/{name}")),
            read_bytes(&bytes(&format!("archives/{name}"))),
        ] {
            let [file] = statement.files() else {
                panic!("{name}: {statement:?}")
            };
            assert!(
                file.path().ends_with("!/lib/k.fatbin") && file.gaps().is_empty(),
                "{name}: {file:?}"
            );
            assert_eq!(
                (file.modules(), file.package().map(|p| p.name.as_str())),
                (alone.files()[0].modules(), package),
                "{name}"
            );
        }
    }
}

#[test]
fn no_cut_or_changed_archive_passes_for_whole() {
    let expected = read("field/lz4.fatbin");
    for name in ["k.tar.gz", "k.tar.xz", "k.tar.zst", "k.tar.bz2", "k.zip"] {
        let whole = bytes(&format!("archives/{name}"));
        for at in (12..whole.len()).step_by(7) {
            assert!(read_bytes(&whole[..at]).has_gaps(), "{name} cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            let statement = read_bytes(&changed);
            assert!(
                statement.has_gaps() || statement.modules().eq(expected.modules()),
                "{name} changed at {at}"
            );
        }
    }
}

#[test]
fn damage_names_its_member_and_spares_the_others() {
    let (good, other) = (bytes("field/lz4.fatbin"), bytes("field/zstd.fatbin"));
    let whole = zip(&[("a", &good), ("b", &other), ("c", &good)], false);
    let inside_b = whole
        .windows(other.len())
        .position(|window| window == other)
        .unwrap()
        + other.len()
        - 1;
    let mut changed = whole.clone();
    changed[inside_b] ^= 1;
    for (input, cause, found) in [
        (changed, "!/b: wrong checksum", vec!["a", "b", "c"]),
        (
            whole[..inside_b].to_vec(),
            "the archive ends inside this member",
            vec!["", "a", "b"],
        ),
        (
            bytes("archives/encrypted.zip"),
            "!/secret: the member is encrypted",
            vec!["lib/k.fatbin", "secret"],
        ),
    ] {
        for statement in [read_bytes(&input), read_as_file(&input)] {
            assert!(gaps(&statement).contains(cause), "{}", gaps(&statement));
            assert_eq!(members(&statement), found);
            let verdict = statement.check(&on("v100 580"));
            assert!(verdict.outcome() == Outcome::Unknown && verdict.tally().loads > 0);
        }
    }
}

#[test]
fn a_damaged_tar_header_loses_only_its_member() {
    let code = bytes("field/lz4.fatbin");
    let mut archive = tar(&[("a", &code), ("b", &code), ("c", &code)]);
    archive[512 + code.len().next_multiple_of(512) + 101] ^= 1;
    assert_eq!(members(&read_bytes(&archive)), ["", "a", "c"]);
}

#[test]
fn overlapping_members_are_refused() {
    let mut archive = zip(
        &[
            ("a", &bytes("field/lz4.fatbin")),
            ("b", &bytes("field/lz4.fatbin")),
        ],
        true,
    );
    let second = archive
        .windows(4)
        .rposition(|window| window == b"PK\x01\x02")
        .unwrap();
    archive[second + 42..second + 46].fill(0);
    assert!(gaps(&read_as_file(&archive)).contains("overlaps another"));
}

#[test]
fn a_saved_container_image_is_read_to_the_bottom() {
    let wheel = zip(&[("pkg/k.so", &bytes("field/lz4.fatbin"))], true);
    let image = tar(&[
        ("blobs/sha256/ab", &gzip(&tar(&[("opt/a.whl", &wheel)]))),
        ("index.json", b"{}"),
    ]);
    assert_eq!(
        members(&read_bytes(&image)),
        ["blobs/sha256/ab!/opt/a.whl!/pkg/k.so"]
    );
}

#[test]
fn a_package_lends_its_platform_and_runtime_to_bare_code() {
    let metadata =
        b"Name: demo\nVersion: 1.0\nRequires-Dist: nvidia-cublas (>=13)\nRequires-Dist: numpy\n\
        Requires-Dist: cupy; extra == 'all'\n\nRequires-Dist: torch\n";
    let statement = read_bytes(&zip(
        &[
            (
                "demo/k.cubin",
                &bytes("driver/files/cubin-sm_90-cuda12.4.cubin"),
            ),
            ("demo/run", &bytes("driver/programs/both-sm90")),
            ("demo-1.0.dist-info/METADATA", metadata),
            (
                "demo-1.0.dist-info/WHEEL",
                b"Tag: py3-none-manylinux_2_28_x86_64\n",
            ),
        ],
        true,
    ));
    assert_eq!(statement.unchecked_dependencies(), ["nvidia-cublas"]);
    assert_eq!(
        reasons(&statement, &on("h100 570"))[0],
        (ReasonCode::DriverTooOld, "libcudart".into())
    );
    assert_eq!(
        ["h100 570", "h100 580", "gh200 580"].map(|words| outcome(&statement, words)),
        [Outcome::Fails, Outcome::Loads, Outcome::Fails]
    );
}
