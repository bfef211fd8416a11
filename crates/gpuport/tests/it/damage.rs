//! Cut, damaged and hostile files are reported, keep what was readable, and never load.

use crate::support::{bytes, gaps, gzip, on, outcome, read_bytes, targets, zip};
use gpuport::{ErrorKind, Limit, Limits, Outcome, Reader};

#[test]
fn a_file_cut_at_any_byte_is_reported() {
    for (path, gpu, from) in [
        ("driver/files/sass90-ptx90.fatbin", "h100", 4),
        ("driver/files/packed13.4-concat-all-sass.fatbin", "h100", 4),
        ("driver/files/cubin-sm_90-cuda12.4.cubin", "h100", 20),
        ("offload/hip-v3.ccob", "gfx942", 4),
        ("offload/gfx906.hsaco", "gfx906:sramecc+", 20),
    ] {
        let whole = bytes(path);
        assert_eq!(outcome(&read_bytes(&whole), gpu), Outcome::Loads, "{path}");
        for length in from..whole.len() {
            let cut = read_bytes(&whole[..length]);
            assert!(
                cut.has_gaps() && cut.files()[0].gaps()[0].offset().is_some(),
                "{path} cut at {length}"
            );
            assert_eq!(
                outcome(&cut, gpu),
                Outcome::Unknown,
                "{path} cut at {length}"
            );
        }
    }
}

#[test]
fn a_cut_program_keeps_its_earlier_modules_and_never_loads() {
    let whole = bytes("driver/programs/both-sm90");
    for length in (64..whole.len()).step_by(97) {
        assert_eq!(
            outcome(&read_bytes(&whole[..length]), "h100"),
            Outcome::Unknown,
            "cut at {length}"
        );
    }
    let cut = read_bytes(&whole[..0x3478 + 500]);
    assert_eq!(targets(&cut), ["sm_75", "sm_90", "sm_90"]);
    assert_eq!(
        cut.modules()
            .map(|module| module.is_complete())
            .collect::<Vec<_>>(),
        [true, true, false]
    );
}

#[test]
fn a_module_whose_magic_is_damaged_is_still_missed() {
    let mut program = bytes("driver/programs/one-unit-sm80");
    let last = read_bytes(&program).modules().last().unwrap().offset() as usize;
    program[last] ^= 1;
    let statement = read_bytes(&program);
    assert!(
        gaps(&statement).contains(&format!("at offset {last}: ")),
        "{}",
        gaps(&statement)
    );
    assert!(!statement.check(&on("h100")).loads());
}

#[test]
fn a_damaged_payload_never_loads() {
    for path in [
        "field/zstd.fatbin",
        "field/lz4.fatbin",
        "driver/files/fixed-set-arm.fatbin",
    ] {
        let mut file = bytes(path);
        file[90..200].fill(0xff);
        let statement = read_bytes(&file);
        assert_eq!(
            (outcome(&statement, "v100"), outcome(&statement, "h100")),
            (Outcome::Unknown, Outcome::Unknown),
            "{path}"
        );
    }
}

#[test]
fn an_entry_of_an_unknown_kind_is_listed_and_is_a_gap() {
    let mut file = bytes("driver/files/sass90-ptx90-reversed.fatbin");
    file[16] = 0x20;
    let statement = read_bytes(&file);
    assert_eq!(
        (
            statement.images().count(),
            statement.files()[0].gaps()[0].kind()
        ),
        (2, ErrorKind::Unsupported)
    );
    assert_eq!(outcome(&statement, "h100"), Outcome::Unknown);
}

#[test]
fn lengths_are_never_trusted() {
    for field in [8, 16 + 8, 16 + 56] {
        let mut file = bytes("field/zstd.fatbin");
        file[field..field + 8].copy_from_slice(&(1_u64 << 50).to_le_bytes());
        let statement = Reader::new().read_stream("input", &file[..]);
        assert!(
            statement.has_gaps() && outcome(&statement, "v100") == Outcome::Unknown,
            "field at {field}"
        );
    }
}

#[test]
fn each_limit_gives_a_gap_that_names_its_flag() {
    let fat_binary = bytes("field/zstd.fatbin");
    let nested = (0..200).fold(fat_binary.clone(), |inner, _| zip(&[("a", &inner)], false));
    let braces = [
        &b".version 8.0\n.target sm_80\n.entry k()"[..],
        &[b'{'; 2_000_000],
    ]
    .concat();
    for (limit, value, input) in [
        (Limit::Nesting, 16, nested),
        (Limit::PtxDepth, 200, braces),
        (Limit::ImageSize, 100, fat_binary.clone()),
        (Limit::DecodedSize, 1000, gzip(&gzip(&vec![0; 20 << 20]))),
        (Limit::Modules, 5, fat_binary.repeat(10)),
        (Limit::Members, 1, zip(&[("a", b"a"), ("b", b"b")], false)),
        (
            Limit::FalseStarts,
            100,
            b"\x03\x02\x23\x07\x50\xed\x55\xbaCCOB\x28\xb5\x2f\xfd".repeat(100)[4..].to_vec(),
        ),
    ] {
        let statement = Reader::new()
            .with_limits(Limits::default().with(limit, value))
            .read_bytes("input", &input);
        assert!(
            gaps(&statement).contains(&format!("limit of {value} (--{limit})")),
            "{limit}: {}",
            gaps(&statement)
        );
        assert_eq!(outcome(&statement, "v100"), Outcome::Unknown, "{limit}");
    }
}

#[test]
fn nothing_hides_behind_a_part_that_loads() {
    let (good, bad) = (
        bytes("driver/files/nvcc12.4-arch80.fatbin"),
        bytes("field/lz4.fatbin"),
    );
    let ptx = |body: &str| {
        format!(
            ".version 8.0\n{}.target sm_80\n.address_size 64\n{body}",
            "// a comment\n".repeat(40)
        )
        .into_bytes()
    };
    let embedded = |body: &str| [&[0][..], &ptx(body), &[0], &good].concat();
    let mut tar = crate::support::tar(&[("a", &good), ("b", &bad)]);
    tar[512 + good.len().next_multiple_of(512)..][..512].fill(0);
    let inputs = [
        [&good[..], &bad[..12]].concat(),
        [&good[..], &[0x51], &bad[1..]].concat(),
        tar,
        [&zip(&[("a", &good)], true)[..], &bad].concat(),
        [zip(&[("a", &good)], true), zip(&[("b", &bad)], true)].concat(),
        [zip(&[("b", &bad)], true), zip(&[("a", &good)], true)].concat(),
        [
            &b"#!/usr/bin/env python3\n"[..],
            &zip(&[("a", &good), ("b", &bad)], true),
        ]
        .concat(),
        embedded(".entry a() { ret; }\n// \u{b5}s\n.entry b() { ret; }"),
        embedded(".entry a() { mov.b32 a b; }"),
        embedded(".extern .func missing();\n.entry a() { call missing; }"),
        ptx(".entry a() { ret; }\n.target sm_90\n"),
        ptx(".entry a() { .shared .b8 x[40000]; .shared .b8 y[40000]; ret; }"),
        ptx(".const .b8 table[70000];"),
    ];
    assert_eq!(
        outcome(&read_bytes(&embedded(".entry a() { ret; }")), "a100"),
        Outcome::Loads
    );
    for (index, input) in inputs.iter().enumerate() {
        for statement in [read_bytes(input), crate::support::read_as_file(input)] {
            assert!(
                !statement.files().is_empty() && !statement.check(&on("a100")).loads(),
                "input {index}"
            );
        }
    }
}

#[test]
fn a_message_does_not_depend_on_what_was_read_before() {
    let damaged = bytes("regressions/archive-e61ac36c");
    let first = gaps(&read_bytes(&damaged));
    assert!(first.contains("damaged zstd data"), "{first}");
    assert_eq!(gaps(&read_bytes(&damaged)), first);
}
