//! A build does not differ from itself, and no GPU is gained both ways or lost both ways.
#![no_main]

use gpuport::Statement;
use gpuport::diff::Diff;
use gpuport_fuzz::properties::reader_for;
use gpuport_fuzz::{cost, reports};

const OTHER_BUILDS: [&[u8]; 3] = [
    include_bytes!("../../corpus/driver/programs/both-sm80"),
    include_bytes!("../../corpus/driver/files/sass90-ptx90.fatbin"),
    include_bytes!("../../corpus/spirv/atomics.spv"),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, check));

fn check(data: &[u8]) {
    let read = |bytes| reader_for(data).with_kernels(true).read_bytes("k", bytes);
    let new = read(data);
    let old = read(OTHER_BUILDS[data.len() % OTHER_BUILDS.len()]);

    assert_same_as_itself(&new);
    assert_has_a_direction(&old, &new);
    reports::assert_is_plain(&reports::diff(&old.into(), &new.into()));
}

fn assert_same_as_itself(build: &Statement) {
    let diff = Diff::between(build, build);
    assert_eq!(diff.gained, []);
    assert_eq!(diff.lost, []);
    assert!(diff.needs_added.is_empty());
    for file in diff.files {
        assert!(file.kernels_added.is_empty());
        assert!(file.kernels_removed.is_empty());
    }
}

fn assert_has_a_direction(old: &Statement, new: &Statement) {
    let forwards = Diff::between(old, new);
    let backwards = Diff::between(new, old);
    for gpu in &forwards.gained {
        assert!(!backwards.gained.contains(gpu), "{gpu}");
    }
    for gpu in &forwards.lost {
        assert!(!backwards.lost.contains(gpu), "{gpu}");
    }
}
