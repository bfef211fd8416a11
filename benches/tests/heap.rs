//! The heap follows the number of modules, and not the number of bytes.

use gpuport::{Reader, Statement};
use gpuport_benches::{Codec, fat_binary, many_modules};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[derive(Clone, Copy, Debug)]
enum Source {
    Memory,
    Stream,
}

impl Source {
    fn read(self, reader: &Reader, input: &[u8]) -> Statement {
        match self {
            Self::Memory => reader.read_bytes("input", input),
            Self::Stream => reader.read_stream("input", input),
        }
    }
}

/// The most bytes that are allocated at once while `input` is read.
fn peak_heap(source: Source, input: &[u8]) -> usize {
    let reader = Reader::new();
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let statement = source.read(&reader, input);
    let peak = HEAP.peak_usage() - before;

    assert_ne!(statement.modules().count(), 0);
    assert!(!statement.has_gaps());
    peak
}

/// Host code, then ten modules of two images.
fn library(image_size: usize) -> Vec<u8> {
    let host_code = vec![0xaa; image_size * 4];
    let modules = fat_binary(2, image_size, Codec::Lz4).repeat(10);
    [host_code, modules].concat()
}

fn assert_larger_images_cost_no_more() {
    let small = library(1 << 20);
    let large = library(10 << 20);
    for source in [Source::Memory, Source::Stream] {
        // The first read fills tables that are kept for later ones.
        peak_heap(source, &small);

        let before = peak_heap(source, &small);
        let after = peak_heap(source, &large);
        let allowed = before + before / 10;
        assert!(after <= allowed, "{source:?}: {before}, then {after}");
    }
}

fn assert_more_modules_cost_in_proportion() {
    // A power of two, since vectors grow by doubling.
    const FACTOR: usize = 16;

    let few = many_modules(1000);
    let many = many_modules(1000 * FACTOR);
    for source in [Source::Memory, Source::Stream] {
        let before = peak_heap(source, &few);
        let after = peak_heap(source, &many);
        let allowed = before * FACTOR;
        assert!(after <= allowed, "{source:?}: {before}, then {after}");
    }
}

/// The only test in this file, because the allocator counts for the whole process.
#[test]
fn the_heap_grows_with_modules_alone() {
    assert_larger_images_cost_no_more();
    assert_more_modules_cost_in_proportion();
}
