//! A cubin's header agrees with the whole, and its kernels fit in it.
#![no_main]

use gpuport_cubin::{Cubin, Header};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    _ = gpuport_cubin::guess_kernel_name(data);
    if let Ok(cubin) = Cubin::parse(data) {
        let header = Header::parse(data).unwrap();
        assert!(
            header.size() <= data.len() as u64
                && header.requirement().target.sm() == cubin.target().sm()
        );
        assert!(header.size_with_sections(data) >= header.size());
        assert!(
            cubin
                .kernels()
                .iter()
                .flatten()
                .all(|kernel| kernel.size <= data.len() as u64)
        );
        _ = (cubin.requirement(), cubin.is_empty(), cubin.is_debug());
    }
});
