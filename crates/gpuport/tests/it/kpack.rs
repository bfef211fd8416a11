//! Libraries whose code AMD's `kpack` moved to archives.

use crate::support::archive::zip;
use crate::support::folder::Folder;
use crate::support::{Source, bytes, outcome, read, read_bytes, targets};
use gpuport::Outcome::{Fails, Loads, Unknown};
use gpuport::{Container, Reader, Statement};
use gpuport_offload::assemble::{kpack_archive, kpack_reference};

/// It asks `../.kpack/app-all.kpack` for the code of `lib/libk.so`.
const LIBRARY: &str = "kpack/libk.so";
/// It has that code for gfx90a and gfx1100.
const ARCHIVE: &str = "kpack/app-all.kpack";

fn installed(library: &[u8], archives: &[(&str, &[u8])]) -> Statement {
    let folder = Folder::with_code_at(&[]);
    folder.write("lib/libk.so", library);
    for (name, archive) in archives {
        folder.write(&format!(".kpack/{name}"), archive);
    }
    folder.read()
}

/// The library, asking instead for the code of `k` from an archive for each target.
fn library_with_placeholder() -> Vec<u8> {
    let mut library = bytes(LIBRARY);
    // The section is the last of two copies that AMD's tool leaves.
    let section = memchr::memmem::rfind(&library, b"kpack_search_paths").unwrap();
    let reference = kpack_reference("k", &["../.kpack/@GFXARCH@.kpack"]);
    // The key follows the first bytes of a map and of a string.
    library[section - 2..][..reference.len()].copy_from_slice(&reference);
    library
}

#[test]
fn a_library_is_judged_by_the_code_in_its_archive() {
    let statement = installed(&bytes(LIBRARY), &[("app-all.kpack", &bytes(ARCHIVE))]);
    let [file] = statement.files() else {
        panic!("expected only the library: {statement:?}");
    };
    assert!(file.path().ends_with("libk.so"));
    assert_eq!(file.modules()[0].container(), Container::Kpack);

    assert_eq!(outcome(&statement, "gfx90a"), Loads);
    assert_eq!(outcome(&statement, "gfx942"), Fails);
    assert_eq!(outcome(&statement, "gfx90a rocm7.2"), Fails);
}

#[test]
fn they_are_joined_within_a_wheel_too() {
    let wheel = zip(&[
        ("sdk/.kpack/app-all.kpack", &bytes(ARCHIVE)),
        ("sdk/lib/libk.so", &bytes(LIBRARY)),
    ]);
    for source in Source::ALL {
        let statement = source.read(&wheel);
        assert_eq!(targets(&statement), ["gfx1100", "gfx90a"]);
        assert!(statement.files()[0].path().ends_with("libk.so"));
    }
}

#[test]
fn a_library_without_its_archive_is_unknown() {
    let statement = read(LIBRARY);
    assert_eq!(outcome(&statement, "gfx90a"), Unknown);
    let gap = &statement.files()[0].gaps()[0];
    assert!(gap.message().contains("app-all.kpack"), "{gap}");
}

#[test]
fn an_archive_alone_keeps_its_modules() {
    let reader = Reader::new().with_kernels(true);
    let statement = reader.read_bytes("input", &bytes(ARCHIVE));
    assert_eq!(
        statement.modules().next().unwrap().name(),
        Some("lib/libk.so")
    );
    assert!(statement.images().all(|image| image.kernels().is_some()));
}

#[test]
fn each_module_gathers_its_code_from_every_targets_archive() {
    let gfx906 = bytes("offload/gfx906.hsaco");
    let both = kpack_archive(&[("k#0", "gfx906", &gfx906), ("k#1", "gfx906", &gfx906)]);
    let mislabelled = kpack_archive(&[("k#0", "gfx942", &gfx906)]);
    let archives = [("gfx906.kpack", &both[..]), ("gfx942.kpack", &mislabelled)];
    let statement = installed(&library_with_placeholder(), &archives);

    let counts: Vec<_> = statement
        .modules()
        .map(|each| each.images().len())
        .collect();
    assert_eq!(counts, [2, 1]);
    assert_eq!(outcome(&statement, "gfx906:sramecc+"), Loads);
    assert_eq!(outcome(&statement, "gfx942"), Fails);
}

#[test]
fn a_damaged_archive_leaves_its_library_unknown() {
    let gfx906 = kpack_archive(&[("k#0", "gfx906", &bytes("offload/gfx906.hsaco"))]);
    let archives = [
        ("gfx906.kpack", &gfx906[..]),
        ("gfx942.kpack", &gfx906[..500]),
    ];
    let statement = installed(&library_with_placeholder(), &archives);
    assert_eq!(outcome(&statement, "gfx942"), Unknown);
}

#[test]
fn an_archive_cut_anywhere_has_a_gap() {
    let archive = bytes(ARCHIVE);
    for cut in (16..archive.len()).step_by(7) {
        assert!(read_bytes(&archive[..cut]).has_gaps(), "at {cut}");
    }
}
