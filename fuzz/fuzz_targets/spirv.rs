//! A module's instructions fill it, and it asks the same in either byte order.
#![no_main]

use gpuport_spirv::Module;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    assert!(Module::measure(data, true).unwrap() <= data.len());
    if let Ok(module) = Module::parse(data) {
        assert_eq!(
            20 + module
                .instructions()
                .map(|each| 4 + 4 * each.operands().count())
                .sum::<usize>(),
            data.len()
        );
        let swapped: Vec<u8> = data
            .chunks(4)
            .flat_map(|word| word.iter().rev().copied())
            .collect();
        let mut other = Module::parse(&swapped).unwrap().requirement();
        other
            .iter_mut()
            .for_each(|requirement| requirement.big_endian = !requirement.big_endian);
        assert_eq!(module.requirement(), other);
        _ = other.map(|requirement| requirement.vulkan_needs().len());
    }
});
