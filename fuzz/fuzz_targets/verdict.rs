//! The whole path from bytes to verdicts, findings and sizes.
#![no_main]

use gpuport::{Device, Image, gate::Gate, size};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let statement = gpuport_fuzz::read(data);
    gpuport_fuzz::judge(&statement);
    let mut gate = Gate::default();
    gate.arch = "90;gfx942".parse().unwrap();
    gate.profiles.push(Device::profile("roadmap-2022").unwrap());
    assert!(!statement.has_gaps() || !gate.run(&statement).is_empty());
    let total = |sizes: &mut dyn Iterator<Item = u64>| sizes.fold(0, u64::saturating_add);
    let rows = size::by_target(&statement);
    assert_eq!(
        total(&mut rows.iter().map(|row| row.stored_size)),
        total(&mut statement.images().map(Image::stored_size))
    );
});
