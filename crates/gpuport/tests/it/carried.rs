//! Archives are read behind an installer's script, a launcher, and a damaged tar header.

use crate::support::archive::{gzip, stored_zip, tar, zip};
use crate::support::{Source, bytes, gaps, outcome, read_bytes};
use gpuport::Outcome;

const SCRIPT: &[u8] = b"#!/bin/sh\ntail -n +4 \"$0\" | tar x\nexit 0\n";

/// It loads on an A100.
fn program() -> Vec<u8> {
    bytes("driver/programs/both-sm80")
}

/// Its code is for sm_70 alone, and is compressed so that no search can see it.
fn wheel() -> Vec<u8> {
    zip(&[("k.fatbin", &bytes("field/lz4.fatbin"))])
}

#[track_caller]
fn assert_finds_the_code(input: &[u8], case: &str) {
    for source in Source::ALL {
        let statement = source.read(input);
        let mut paths = statement.files().iter().map(|file| file.path());
        assert!(paths.any(|path| path.ends_with("k.fatbin")), "{case}");
        assert_eq!(gaps(&statement), "", "{case}");
    }
}

#[test]
fn each_kind_of_archive_is_read_behind_a_script_and_behind_a_program() {
    for ending in ["zip", "tar.gz", "tar.xz", "tar.zst", "tar.bz2", "tar.lz4"] {
        let archive = bytes(&format!("archives/k.{ending}"));
        let long_script = [SCRIPT, &b"# a licence\n".repeat(50_000)].concat();
        for carrier in [SCRIPT, &long_script, &program(), &bytes("hosts/embed.dll")] {
            assert_finds_the_code(&[carrier, &archive].concat(), ending);
        }
    }
}

#[test]
fn a_tar_file_is_read_after_other_data_in_an_installer() {
    let archive = tar(&[("k.whl", &wheel())]);
    assert_finds_the_code(&[SCRIPT, b"\x01\x02\x03", &archive].concat(), "tar");
}

#[test]
fn a_launcher_keeps_its_own_code() {
    let launcher = [
        program(),
        b"#!python\r\n".to_vec(),
        stored_zip(&[("a.py", b"")]),
    ]
    .concat();
    assert_eq!(outcome(&read_bytes(&launcher), "a100"), Outcome::Loads);
}

#[test]
fn an_archive_that_cannot_be_opened_is_a_gap_behind_a_program() {
    let launcher = [&program()[..], b"settings", b"7z\xbc\xaf\x27\x1c\0\x04"].concat();
    assert_eq!(outcome(&read_bytes(&launcher), "a100"), Outcome::Unknown);
}

#[test]
fn no_damage_to_the_first_tar_header_hides_a_member() {
    let members: [(&str, &[u8]); 2] = [("a", &program()), ("b.gz", &gzip(&wheel()))];
    for members in [members, [members[1], members[0]]] {
        for damaged in [258..259, 0..300, 0..512] {
            let mut archive = tar(&members);
            archive[damaged.clone()].fill(0);
            let outcome = outcome(&read_bytes(&archive), "a100");
            assert_ne!(outcome, Outcome::Loads, "{damaged:?}");
        }
    }
}
