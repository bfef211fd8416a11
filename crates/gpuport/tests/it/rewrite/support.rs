//! Rewriters and inputs for these tests.

use crate::support::host::elf_library;
use crate::support::read_bytes;
use gpuport::environments::gpu_with_driver;
use gpuport::rewrite::{Rewriter, Rewritten};
use gpuport::{Catalog, Environment, PackageStatus, Reader};

/// `h100@580,t4`
pub(super) fn machines(list: &str) -> Vec<Environment> {
    let parse = |name| gpu_with_driver(name, Catalog::builtin()).unwrap();
    list.split(',').map(parse).collect()
}

pub(super) fn rewriter(list: &str) -> Rewriter {
    Rewriter::new(Reader::new(), &machines(list))
}

#[track_caller]
pub(super) fn pruned(input: &[u8], list: &str) -> Vec<u8> {
    let mut bytes = input.to_vec();
    assert_done(&rewriter(list).prune_bytes("input", &mut bytes).unwrap());
    bytes
}

#[track_caller]
pub(super) fn repaired(input: &[u8], list: &str) -> Vec<u8> {
    let mut bytes = input.to_vec();
    assert_done(&rewriter(list).repair_bytes("input", &mut bytes).unwrap());
    bytes
}

#[track_caller]
pub(super) fn assert_done(result: &Rewritten) {
    assert!(!result.is_refused(), "{result:#?}");
}

/// A library that holds these containers, in which nothing can move.
pub(super) fn library(containers: &[&[u8]]) -> Vec<u8> {
    elf_library(
        "libc.so.6",
        &[&containers.concat()[..], b"host code"].concat(),
    )
}

/// The kind and the target of each image.
pub(super) fn images(bytes: &[u8]) -> Vec<String> {
    let statement = read_bytes(bytes);
    let describe = |image: &gpuport::Image| match image.target() {
        Some(target) => format!("{} {target}", image.kind()),
        None => image.kind().to_string(),
    };
    statement.images().map(describe).collect()
}

pub(super) fn status(bytes: &[u8], machine: &str) -> PackageStatus {
    read_bytes(bytes).assess(&machines(machine)[0]).status()
}
