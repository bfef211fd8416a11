//! Offload containers made by clang, and ROCm's documented rules.

use crate::support::{bytes, on, outcome, read, reasons, targets};
use gpuport::Outcome::{Fails, Loads, NotApplicable, Unknown};
use gpuport::{Reader, ReasonCode};

#[test]
fn targets_are_those_that_clang_was_given() {
    assert_eq!(
        targets(&read("offload/hip.bundle")),
        ["gfx11-generic", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942"]
    );
    for compressed in ["offload/hip-v2.ccob", "offload/hip-v3.ccob"] {
        let statement = Reader::new()
            .with_kernels(true)
            .read_bytes("input", &bytes(compressed));
        assert_eq!(targets(&statement), ["gfx1100", "gfx942"]);
        assert_eq!(
            statement
                .images()
                .map(|image| image.stored_size())
                .sum::<u64>(),
            bytes(compressed).len() as u64
        );
        let kernel = &statement.images().next().unwrap().kernels().unwrap()[0];
        assert_eq!((kernel.name.as_str(), kernel.shared), ("fill", Some(256)));
    }
    assert_eq!(
        targets(&read("offload/libopenmp.so")),
        ["gfx90a", "gfx1100"]
    );
}

#[test]
fn verdicts_follow_processor_modes_and_version() {
    for (file, environment, expected) in [
        ("hip.bundle", "mi300x rocm6.3", Loads),
        ("hip.bundle", "mi300x rocm6.2", Fails),
        ("hip.bundle", "rx7900xtx", Loads),
        ("hip.bundle", "gfx1030", Fails),
        ("hip.bundle", "gfx90a:xnack+", Loads),
        ("hip.bundle", "gfx1170", Unknown),
        ("hip.bundle", "h100", NotApplicable),
        ("hip-v3.ccob", "mi300x rocm6.2", Loads),
        ("gfx906.hsaco", "gfx906", Unknown),
        ("gfx906.hsaco", "gfx906:sramecc+", Loads),
        ("gfx906.hsaco", "gfx906:sramecc-", Fails),
        ("openmp.o", "gfx90a", Unknown),
        ("openmp.o", "gfx942", Fails),
    ] {
        assert_eq!(
            outcome(&read(&format!("offload/{file}")), environment),
            expected,
            "{file} on {environment}"
        );
    }
    assert_eq!(
        reasons(&read("offload/hip.bundle"), &on("mi300x rocm6.2"))[0].0,
        ReasonCode::DriverTooOld
    );
}
