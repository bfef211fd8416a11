//! A module's instructions fill it, and it asks the same in either byte order.
#![no_main]

use gpuport_fuzz::cost;
use gpuport_spirv::Module;

const WORD_SIZE: usize = 4;
const HEADER_WORDS: usize = 5;

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    assert!(Module::measure(data, true).unwrap() <= data.len());
    let Ok(module) = Module::parse(data) else {
        return;
    };

    let mut words = HEADER_WORDS;
    for instruction in module.instructions() {
        words += 1 + instruction.operands().count();
    }
    assert_eq!(words * WORD_SIZE, data.len());

    let swapped = swap_byte_order(data);
    let mut expected = Module::parse(&swapped).unwrap().requirement();
    if let Ok(requirement) = &mut expected {
        requirement.big_endian = !requirement.big_endian;
        // Any answer will do, if it comes without a panic.
        let _ = requirement.vulkan_needs();
    }
    assert_eq!(module.requirement(), expected);
}

fn swap_byte_order(data: &[u8]) -> Vec<u8> {
    let mut swapped = data.to_vec();
    for word in swapped.chunks_mut(WORD_SIZE) {
        word.reverse();
    }
    swapped
}
