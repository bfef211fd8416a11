//! The gate against `check`: it must never pass what does not load.

use crate::support::read;
use gpuport::gate::{Gate, Rule};
use gpuport::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;

fn gate(arch: &str, min_drivers: &[&str]) -> Gate {
    let mut gate = Gate::default();
    if !arch.is_empty() {
        gate.arch = arch.parse().unwrap();
    }
    gate.min_drivers = min_drivers
        .iter()
        .map(|text| text.parse().unwrap())
        .collect();
    gate
}

fn rules(path: &str, arch: &str, min_drivers: &[&str]) -> Vec<Rule> {
    let statement = read(path);
    let findings = gate(arch, min_drivers).run(&statement);
    findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn an_unknown_does_not_pass_even_if_no_image_was_chosen() {
    let path = "driver/files/packed13.4-concat-sass.fatbin";
    assert_eq!(rules(path, "9.0", &["590"]), [Rule::DoesNotLoad]);
    assert_eq!(rules(path, "", &["590"]), [Rule::DoesNotLoad]);
    assert_eq!(rules(path, "9.0", &["595"]), []);
}

#[test]
fn the_order_of_minimum_drivers_does_not_matter() {
    for drivers in [["580", "535"], ["535", "580"]] {
        assert_eq!(
            rules("field/zstd.fatbin", "7.0", &drivers),
            [Rule::DriverTooOld],
            "{drivers:?}"
        );
    }
}

#[test]
fn a_gpu_that_the_catalog_lacks_does_not_escape_the_minimum_driver() {
    let path = "driver/files/cubin-sm_120-cuda13.0.cubin";
    assert_eq!(rules(path, "12.0", &["535"]), [Rule::DriverTooOld]);
    assert_eq!(rules(path, "12.2", &["535"]), [Rule::DoesNotLoad]);
    assert_eq!(rules(path, "12.2", &[]), []);
}

#[test]
fn bare_ptx_is_not_blamed_for_gpus_that_nobody_promised() {
    let path = "driver/files/ptx-compute_80-isa7.0.ptx";
    assert_eq!(rules(path, "", &["535"]), []);
    assert_eq!(rules(path, "7.5", &["535"]), [Rule::MissingTarget]);
}

#[test]
fn a_fault_in_small_ptx_is_found_without_a_deep_reading() {
    assert_eq!(
        rules("driver/more/extern-called.fatbin", "compute_90", &[]),
        [Rule::DoesNotLoad]
    );
}

#[test]
fn plain_code_does_not_keep_a_promise_of_an_a_target() {
    let path = "driver/files/cubin-sm_90-cuda12.8.cubin";
    assert_eq!(rules(path, "9.0", &[]), []);
    assert_eq!(rules(path, "9.0a", &[]), [Rule::MissingTarget]);
}

/// A word of `--arch`, and the GPUs that it promises by the vendors' documents.
#[derive(Clone, Copy, Debug)]
struct Word {
    text: &'static str,
    gpus: &'static [&'static str],
}

const fn word(text: &'static str, gpus: &'static [&'static str]) -> Word {
    Word { text, gpus }
}

const WORDS: [Word; 11] = [
    word("7.0", &["sm_70"]),
    word("8.0", &["sm_80"]),
    word("8.7", &["sm_87"]),
    word("9.0", &["sm_90"]),
    word("9.0a", &["sm_90"]),
    word(
        "compute_90",
        &["sm_90", "sm_100", "sm_103", "sm_120", "sm_121"],
    ),
    word("12.0f", &["sm_120", "sm_121"]),
    word("12.2", &["sm_122"]),
    word("gfx90a", &["gfx90a"]),
    word("gfx90a:xnack+", &["gfx90a:xnack+"]),
    word("gfx11-generic", &["gfx1100", "gfx1151"]),
];

const DRIVERS: [&str; 10] = [
    "470", "535", "550.40", "570", "580", "590", "595", "620", "rocm6.0", "rocm6.4",
];

fn any_cubin() -> impl Strategy<Value = Requirement> {
    let targets = ["70", "80", "87", "90", "90a", "120f", "120a"];
    (select(targets.to_vec()), select(vec![11, 12, 13, 99])).prop_map(|(target, toolkit)| {
        let mut cubin = CubinRequirement::new(target.parse().unwrap());
        cubin.toolkit = Some(Toolkit::any_of(toolkit));
        Requirement::Cubin(cubin)
    })
}

fn any_ptx() -> impl Strategy<Value = Requirement> {
    let targets = select(vec!["70", "90", "90a"]);
    let versions = select(vec!["7.8", "8.4", "8.8", "9.9"]);
    let faults = proptest::option::weighted(
        0.2,
        select(vec![PtxFaultKind::Unknown, PtxFaultKind::NotAllowed]),
    );
    (targets, versions, faults).prop_map(|(target, version, fault)| {
        let mut ptx = PtxRequirement::new(target.parse().unwrap(), version.parse().unwrap());
        ptx.faults
            .extend(fault.map(|kind| PtxFault::new(kind, "op", "a fault")));
        Requirement::Ptx(ptx)
    })
}

fn any_code_object() -> impl Strategy<Value = Requirement> {
    let targets = [
        "gfx90a",
        "gfx90a:xnack-",
        "gfx90a:xnack+",
        "gfx90a:sramecc+",
        "gfx1100",
        "gfx11-generic",
    ];
    (select(targets.to_vec()), 3..=6_u8).prop_map(|(target, version)| {
        Requirement::AmdCodeObject(AmdRequirement::new(target.parse().unwrap(), version))
    })
}

fn stored(requirement: impl Strategy<Value = Requirement>) -> impl Strategy<Value = Image> {
    let compression = select(vec![Compression::None, Compression::Zstd]);
    (requirement, compression, proptest::bool::weighted(0.2)).prop_map(
        |(requirement, compression, is_grouped)| {
            Image::new(requirement, 100)
                .with_storage(compression, 50)
                .with_grouped(is_grouped)
        },
    )
}

fn any_statement() -> impl Strategy<Value = Statement> {
    let tile_ir = Just(Requirement::TileIr("sm_100".parse().unwrap()));
    let cuda = prop_oneof![8 => any_cubin(), 4 => any_ptx(), 1 => tile_ir];
    let module = prop_oneof![
        3 => (Just(Container::FatBinary), vec(stored(cuda), 1..8)),
        1 => (Just(Container::OffloadBundle), vec(stored(any_code_object()), 1..5)),
    ];
    // A selective library has failures that `check` forgives and the gate does not.
    (vec(module, 1..3), select(vec!["libk.so", "libcufft.so"])).prop_map(|(contents, name)| {
        let mut modules = Vec::new();
        for (offset, (container, images)) in (0..).zip(contents) {
            modules.push(Module::new(container, offset, 1, images));
        }
        Statement::new(vec![File::new(name, modules, Vec::new())], [])
    })
}

/// The GPU with each driver that was promised and supports it. An NVIDIA driver promises all later
/// ones too.
fn promised_machines(gpu: Gpu, min_drivers: &[Driver]) -> Vec<Environment> {
    let promised: Vec<_> = min_drivers
        .iter()
        .filter(|driver| driver.api() == gpu.api())
        .collect();
    if promised.is_empty() {
        return vec![gpu.into()];
    }

    let is_promised = |driver: Driver| match gpu.api() {
        Api::Cuda => promised.iter().any(|&&oldest| driver.is_at_least(oldest)),
        _ => promised.contains(&&driver),
    };
    let goes_with_gpu = |driver: Driver| {
        gpu.first_driver()
            .is_none_or(|first| driver.is_at_least(first))
            && gpu
                .last_driver()
                .is_none_or(|last| last.is_at_least(driver))
    };
    DRIVERS
        .iter()
        .map(|text| text.parse().unwrap())
        .filter(|&driver| is_promised(driver) && goes_with_gpu(driver))
        .map(|driver| Environment::from(gpu).with_driver(driver))
        .collect()
}

#[test]
fn if_the_gate_passes_it_loads_on_every_promised_machine() {
    let mut runner = TestRunner::new(Config {
        cases: 8000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let words = subsequence(WORDS.to_vec(), 1..=2);
    let drivers = subsequence(DRIVERS.to_vec(), 0..=2).prop_shuffle();
    let machines_checked = Cell::new(0);

    let result = runner.run(
        &(any_statement(), words, drivers),
        |(statement, words, drivers)| {
            let arch: Vec<&str> = words.iter().map(|word| word.text).collect();
            let gate = gate(&arch.join(";"), &drivers);
            if !gate.run(&statement).is_empty() {
                return Ok(());
            }

            for name in words.iter().flat_map(|word| word.gpus) {
                for machine in promised_machines(name.parse().unwrap(), &gate.min_drivers) {
                    prop_assert_eq!(
                        statement.check(&machine).outcome(),
                        Outcome::Loads,
                        "on {}",
                        machine
                    );
                    machines_checked.set(machines_checked.get() + 1);
                }
            }
            Ok(())
        },
    );

    result.unwrap();
    assert!(
        machines_checked.get() > 300,
        "the gate passed too rarely to show anything: {machines_checked:?}"
    );
}
