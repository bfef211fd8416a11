//! A cubin's header agrees with the whole, and its kernels fit in it.
#![no_main]

use gpuport_cubin::{Cubin, Header};
use gpuport_fuzz::cost;

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    let _ = gpuport_cubin::guess_kernel_name(data);
    let Ok(cubin) = Cubin::parse(data) else {
        return;
    };
    let length = data.len() as u64;

    let header = Header::parse(data).unwrap();
    assert!(header.size() <= length);
    assert!(header.size_with_sections(data) >= header.size());
    assert_eq!(header.requirement().target.sm(), cubin.target().sm());

    for kernel in cubin.kernels().unwrap_or_default() {
        assert!(kernel.size <= length);
    }

    // Any answer will do, if it comes without a panic.
    let _ = cubin.requirement();
    let _ = cubin.is_empty();
    let _ = cubin.is_debug();
}
