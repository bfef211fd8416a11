//! Offload containers made by clang, ROCm's documented rules, and comgr's answers.

use crate::support::host::elf_library;
use crate::support::{bytes, on, outcome, read, read_bytes, reason_codes, reasons, table, targets};
use gpuport::Outcome::{Fails, Loads, NotApplicable, Unknown};
use gpuport::{Image, Reader, ReasonCode, Runtime, Statement, Target};

/// One kernel for gfx942 and gfx1100, in both versions of clang's compressed bundle.
const COMPRESSED_BUNDLES: [&str; 2] = ["offload/hip-v2.ccob", "offload/hip-v3.ccob"];

fn read_with_kernels(path: &str) -> Statement {
    let reader = Reader::new().with_kernels(true);
    reader.read_bytes("input", &bytes(path))
}

#[test]
fn targets_are_those_that_clang_was_given() {
    assert_eq!(
        targets(&read("offload/hip.bundle")),
        ["gfx11-generic", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942"]
    );
    assert_eq!(
        targets(&read("offload/libopenmp.so")),
        ["gfx90a", "gfx1100"]
    );
    for path in COMPRESSED_BUNDLES {
        assert_eq!(
            targets(&read_with_kernels(path)),
            ["gfx1100", "gfx942"],
            "{path}"
        );
    }
}

#[test]
fn the_images_of_a_compressed_bundle_share_all_of_its_bytes() {
    for path in COMPRESSED_BUNDLES {
        let statement = read_with_kernels(path);
        let stored: u64 = statement.images().map(Image::stored_size).sum();
        assert_eq!(stored, bytes(path).len() as u64, "{path}");
    }
}

#[test]
fn kernels_are_read_from_a_compressed_bundle() {
    for path in COMPRESSED_BUNDLES {
        let statement = read_with_kernels(path);
        let image = statement.images().next().unwrap();
        let kernel = &image.kernels().unwrap()[0];
        assert_eq!(kernel.name, "fill", "{path}");
        assert_eq!(kernel.shared, Some(256), "{path}");
    }
}

#[test]
fn a_bundle_loads_on_the_processors_that_it_names() {
    let bundle = read("offload/hip.bundle");
    assert_eq!(outcome(&bundle, "gfx90a:xnack+"), Loads);
    assert_eq!(outcome(&bundle, "gfx1030"), Fails);
    assert_eq!(outcome(&bundle, "h100"), NotApplicable);
}

#[test]
fn a_generic_target_covers_the_known_members_of_its_family() {
    let with_gfx11_generic = read("offload/hip.bundle");
    assert_eq!(outcome(&with_gfx11_generic, "rx7900xtx"), Loads);
    assert_eq!(outcome(&with_gfx11_generic, "gfx1180"), Unknown);
}

#[test]
fn code_object_version_6_needs_rocm_6_3() {
    let version_6 = read("offload/hip.bundle");
    assert_eq!(outcome(&version_6, "mi300x rocm6.3"), Loads);
    assert_eq!(outcome(&version_6, "mi300x rocm6.2"), Fails);
    assert_eq!(
        reason_codes(&version_6, "mi300x rocm6.2"),
        [ReasonCode::DriverTooOld]
    );

    let version_5 = read("comgr/cov5.v2.ccob");
    assert_eq!(outcome(&version_5, "mi300x rocm6.2"), Loads);
}

#[test]
fn code_that_is_built_for_a_mode_needs_the_gpu_in_that_mode() {
    let with_ecc = read("offload/gfx906.hsaco");
    assert_eq!(outcome(&with_ecc, "gfx906:sramecc+"), Loads);
    assert_eq!(outcome(&with_ecc, "gfx906:sramecc-"), Fails);
    assert_eq!(outcome(&with_ecc, "gfx906"), Unknown);
}

#[test]
fn unlinked_bitcode_is_unknown_on_its_own_processor_and_fails_on_others() {
    let object = read("offload/openmp.o");
    assert_eq!(outcome(&object, "gfx90a"), Unknown);
    assert_eq!(outcome(&object, "gfx942"), Fails);
}

#[test]
fn a_library_needs_the_major_rocm_release_whose_runtime_it_links() {
    let library = elf_library("libamdhip64.so.6", &bytes("comgr/cov5.v2.ccob"));
    let statement = read_bytes(&library);
    assert_eq!(statement.files()[0].runtimes(), [Runtime::Hip(6)]);

    assert_eq!(outcome(&statement, "rx7900xtx rocm6.2"), Loads);
    assert_eq!(outcome(&statement, "rx7900xtx rocm5.7"), Fails);
    assert_eq!(outcome(&statement, "rx7900xtx rocm7.0"), Fails);
    assert_eq!(
        reasons(&statement, &on("rx7900xtx rocm7.0")),
        [(ReasonCode::RuntimeMismatch, "libamdhip64".into())]
    );
}

/// An answer is the target of the code that comgr loads, or a word for why there is none.
#[test]
fn code_is_chosen_as_comgr_chooses_it() {
    let rows = table("comgr/answers.tsv");
    assert!(rows.len() > 700, "only {} rows", rows.len());

    for row in &rows {
        let statement = read(&format!("comgr/{}", row["file"]));
        for release in ["6.0", "6.1", "6.3"] {
            if row[release] == "-" {
                continue;
            }
            let machine = format!("{} rocm{release}", row["device"]);
            let verdict = statement.check(&on(&machine));
            let module = verdict.files()[0].modules().next().unwrap();

            let place = format!("{} on {machine}", row["file"]);
            let Ok(target) = row[release].parse::<Target>() else {
                assert_eq!(verdict.outcome(), Fails, "{place}");
                continue;
            };
            assert_eq!(verdict.outcome(), Loads, "{place}");
            let chosen = &module.module.images()[module.verdict.image().unwrap()];
            assert_eq!(chosen.target(), Some(target), "{place}");
        }
    }
}
