//! The gate against `check`: it must never pass what does not load.

use crate::support::read;
use gpuport::gate::{Gate, Rule};
use gpuport::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;
use std::sync::Arc;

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

/// A module with a cubin for each target, or PTX for one that starts with `p`.
fn module_for(offset: u64, targets: &str) -> Module {
    let image = |target: &str| {
        let requirement = match target.strip_prefix('p') {
            Some(target) => {
                let version = "8.4".parse().unwrap();
                Requirement::Ptx(PtxRequirement::new(target.parse().unwrap(), version))
            }
            None => Requirement::Cubin(CubinRequirement::new(target.parse().unwrap())),
        };
        Image::new(requirement, 100)
    };
    let images = targets.split_whitespace().map(image).collect();
    Module::new(Container::FatBinary, offset, 1, images)
}

/// A wheel whose libraries are `0.so`, `1.so` and so on.
fn wheel(name: &str, version: &str, libraries: Vec<Vec<Module>>) -> Statement {
    let mut package = Package::default();
    package.name = name.into();
    package.version = version.into();
    let package = Arc::new(package);

    let mut files = Vec::new();
    for (number, modules) in libraries.into_iter().enumerate() {
        let file = File::new(format!("k.whl!/{number}.so"), modules, Vec::new());
        files.push(file.with_input("k.whl").with_package(package.clone()));
    }
    Statement::new(files, [package])
}

fn modules_for(lists: &[&str]) -> Vec<Module> {
    let placed = (1..).zip(lists);
    placed
        .map(|(at, targets)| module_for(at, targets))
        .collect()
}

/// The messages of a gate that allows specialised modules, on a wheel of these libraries.
fn specialised_findings(arch: &str, libraries: &[&[&str]]) -> Vec<String> {
    let libraries = libraries.iter().map(|lists| modules_for(lists)).collect();
    let statement = wheel("k", "1.0", libraries);
    let mut gate = gate(arch, &[]);
    gate.allow_specialised = true;
    let findings = gate.run(&statement).into_iter();
    findings.map(|finding| finding.message).collect()
}

const GENERAL: &str = "70 75 80 p80 90";
const NONE: [&str; 0] = [];

#[test]
fn a_module_for_hopper_alone_is_asked_for_no_older_target_and_no_ptx() {
    let findings = specialised_findings("7.5 8.0+PTX 9.0a", &[&[GENERAL, "90a"]]);
    assert_eq!(findings, NONE);
}

#[test]
fn a_library_for_hopper_alone_keeps_the_promise_for_its_package() {
    let findings = specialised_findings("7.5 8.0+PTX 9.0a", &[&[GENERAL], &["90a"]]);
    assert_eq!(findings, NONE);
}

#[test]
fn an_a_target_still_needs_code_of_its_own_somewhere() {
    let findings = specialised_findings("9.0a", &[&[GENERAL, GENERAL]]);
    assert_eq!(findings, ["there is no machine code for sm_90a"]);
}

#[test]
fn ptx_does_not_stand_in_for_promised_machine_code() {
    let findings = specialised_findings("9.0a", &[&[GENERAL, "90a", "70 75 80 p80"]]);
    assert_eq!(findings, ["there is no machine code for sm_90a"]);
}

#[test]
fn general_code_must_have_the_promised_ptx() {
    let findings = specialised_findings("8.0+PTX", &[&[GENERAL, "70 75 80 90 p90"]]);
    assert_eq!(findings, ["there is no PTX for sm_80"]);
}

#[test]
fn a_newer_module_may_bring_newer_ptx() {
    assert_eq!(
        specialised_findings("8.0+PTX", &[&[GENERAL, "90 p90"]]),
        NONE
    );
}

#[test]
fn a_forgotten_unit_is_not_specialised() {
    let findings = specialised_findings("8.0 9.0", &[&[GENERAL, GENERAL, "80"]]);
    assert_eq!(findings, ["there is no machine code for sm_90"]);
}

#[test]
fn a_specialised_module_that_fails_on_the_driver_is_a_finding() {
    let statement = wheel("k", "1.0", vec![modules_for(&[GENERAL, "p90a"])]);
    let mut gate = gate("compute_80", &["535"]);
    gate.allow_specialised = true;
    let findings = gate.run(&statement);
    let hopper_only = &statement.files()[0].modules()[1];
    let is_about_it = |finding: &&gate::Finding<'_>| finding.modules.contains(&hopper_only);
    assert_eq!(
        findings.iter().find(is_about_it).unwrap().rule,
        Rule::DriverTooOld
    );
}

#[test]
fn a_gpu_that_the_vendor_dropped_does_not_pass_as_specialised() {
    let statement = wheel("nvidia-cudnn-cu12", "9.11.0", vec![modules_for(&[GENERAL])]);
    let mut gate = gate("7.0", &[]);
    gate.allow_specialised = true;
    assert_eq!(gate.run(&statement)[0].rule, Rule::DoesNotLoad);
}

/// Mostly modules as real libraries have them, so that the gate often passes.
fn any_wheel() -> impl Strategy<Value = Statement> {
    let usual = prop_oneof![
        3 => Just("70 80 87 90 p90 120f"),
        2 => select(vec!["70", "80", "90", "90a", "90 p90", "120f", "120a", "80 90", "p70"]),
    ];
    let images = prop_oneof![
        8 => usual.prop_map(|targets| module_for(0, targets).images().to_vec()),
        1 => vec(stored(prop_oneof![any_cubin(), any_ptx()]), 1..4),
        1 => vec(stored(any_code_object()), 1..3),
    ];
    let module = (images, proptest::bool::weighted(0.15));
    vec(vec(module, 1..5), 1..3).prop_map(|libraries| {
        let libraries = libraries.into_iter().map(|library| {
            let mut modules = Vec::new();
            for (offset, (images, is_idle)) in (1..).zip(library) {
                let container = match images[0].kind() {
                    ImageKind::AmdCodeObject => Container::OffloadBundle,
                    _ => Container::FatBinary,
                };
                let images = images.into_iter().map(|image| image.with_idle(is_idle));
                modules.push(Module::new(container, offset, 1, images.collect()));
            }
            modules
        });
        wheel("k", "1.0", libraries.collect())
    })
}

#[test]
fn if_the_gate_allows_specialised_modules_and_passes_every_promised_machine_is_ready() {
    let mut runner = TestRunner::new(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let words = subsequence(WORDS.to_vec(), 1..=2);
    let drivers = subsequence(DRIVERS.to_vec(), 0..=1);
    let passes_by_the_flag = Cell::new(0);

    let result = runner.run(
        &(any_wheel(), words, drivers),
        |(statement, words, drivers)| {
            let arch: Vec<&str> = words.iter().map(|word| word.text).collect();
            let mut gate = gate(&arch.join(";"), &drivers);
            let passes_without = gate.run(&statement).is_empty();
            gate.allow_specialised = true;
            if !gate.run(&statement).is_empty() {
                prop_assert!(!passes_without, "the flag made the gate stricter");
                return Ok(());
            }

            for name in words.iter().flat_map(|word| word.gpus) {
                for machine in promised_machines(name.parse().unwrap(), &gate.min_drivers) {
                    let status = statement.assess(&machine).status();
                    prop_assert_eq!(status, PackageStatus::Ready, "on {}", machine);
                }
            }
            if !passes_without {
                passes_by_the_flag.set(passes_by_the_flag.get() + 1);
            }
            Ok(())
        },
    );

    result.unwrap();
    assert!(
        passes_by_the_flag.get() > 100,
        "the flag mattered too rarely to show anything: {passes_by_the_flag:?}"
    );
}
