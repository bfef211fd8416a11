//! The heap follows the number of modules, not the number of bytes. One test, since the count is the process's.

use gpuport::Reader;
use gpuport_benches::{fat_binary, many_modules};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// The most bytes that reading takes: out of memory, and from a stream.
fn peaks(input: &[u8]) -> [usize; 2] {
    let reader = Reader::new();
    [false, true].map(|is_stream| {
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        let statement = if is_stream {
            reader.read_stream("input", input)
        } else {
            reader.read_bytes("input", input)
        };
        assert!(statement.modules().count() > 0 && !statement.has_gaps());
        HEAP.peak_usage() - before
    })
}

#[test]
fn the_heap_grows_with_modules_alone() {
    let library = |size| [vec![0xaa; size * 4], fat_binary(2, size, false).repeat(10)].concat();
    // The first read fills tables that are kept.
    peaks(&library(1 << 20));
    let (small, large) = (peaks(&library(1 << 20)), peaks(&library(10 << 20)));
    assert!(
        (0..2).all(|way| large[way] <= small[way] + small[way] / 10),
        "{small:?}, then {large:?}"
    );

    // A power of two, since vectors grow by doubling.
    let (few, many) = (peaks(&many_modules(1000)), peaks(&many_modules(16_000)));
    assert!(
        (0..2).all(|way| many[way] <= 16 * few[way]),
        "{few:?}, then {many:?}"
    );
}
