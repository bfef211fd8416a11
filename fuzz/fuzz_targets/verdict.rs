//! The whole path from bytes to verdicts, findings and sizes.
#![no_main]

use gpuport::gate::Gate;
use gpuport::{Device, Environment, Image, Statement, size};
use gpuport_fuzz::properties::{assert_support_agrees_with_check, read};
use gpuport_fuzz::{cost, wrap};

/// A file's exports and its release are read only under names like these.
const LIBRARY_NAMES: [&str; 4] = [
    "old/libnvJitLink.so.12",
    "nvJitLink_120_0.dll",
    "compat/libcuda.so.575.57.08",
    "ptxas",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    let statement = read(data);
    assert_support_agrees_with_check(&statement);
    assert_unreadable_input_fails_the_gate(&statement);
    assert_sizes_add_up(&statement);
    if data.starts_with(b"\x7fELF") || data.starts_with(b"MZ") {
        assert_unmet_host_needs_do_not_load(&read(&wrap::tar(&LIBRARY_NAMES, data)));
    }
}

/// The copies import from one another, so this also compares imports with exports.
fn assert_unmet_host_needs_do_not_load(statement: &Statement) {
    let environment: Environment = "v100".parse().unwrap();
    let assessment = statement.assess(&environment.with_driver("535".parse().unwrap()));
    let verdict = assessment.verdict();
    for position in 0..statement.all_files().count() {
        if verdict.host_reasons(position).next().is_some() {
            assert!(!verdict.loads());
        }
    }
}

fn assert_unreadable_input_fails_the_gate(statement: &Statement) {
    let mut gate = Gate::default();
    gate.arch = "90;gfx942".parse().unwrap();
    gate.profiles.push(Device::profile("roadmap-2022").unwrap());

    if statement.has_gaps() {
        assert!(!gate.run(statement).is_empty());
    }
}

fn assert_sizes_add_up(statement: &Statement) {
    let rows = size::by_target(statement);
    let of_rows = total(rows.iter().map(|row| row.stored_size));
    let of_images = total(statement.images().map(Image::stored_size));
    assert_eq!(of_rows, of_images);
}

/// A damaged header can state any size, so the sum can overflow.
fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}
