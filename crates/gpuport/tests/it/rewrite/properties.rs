//! What holds for any container and any GPUs. The seed is fixed, so a failure repeats.

use super::support::{library, machines, pruned, rewriter};
use crate::support::fatbin::join;
use crate::support::{bytes, read_bytes, table};
use gpuport::{Environment, Limits, Outcome, PackageStatus};
use gpuport_fatbin::{EntryKind, FatBinary};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeSet;

const GPUS: [&str; 9] = [
    "v100", "t4", "a100", "l4", "orin", "h100", "b200", "b300", "rtx5090",
];
const DRIVERS: [&str; 6] = ["", "@535", "@570", "@580", "@590", "@595"];

fn config() -> Config {
    Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Each module has the entries of several fat binaries of the corpus, which are named.
#[derive(Clone, Debug)]
struct Input {
    modules: Vec<Vec<String>>,
    is_library: bool,
}

impl Input {
    fn bytes(&self) -> Vec<u8> {
        let read = |name: &String| bytes(&format!("driver/files/{name}"));
        let module = |names: &Vec<String>| join(&Vec::from_iter(names.iter().map(read)));
        let containers = self.modules.iter().flat_map(module).collect::<Vec<u8>>();
        if self.is_library {
            return library(&[&containers]);
        }
        containers
    }
}

fn input() -> impl Strategy<Value = Input> {
    let rows = table("driver/answers.tsv").into_iter();
    let names: BTreeSet<String> = rows.map(|row| row["file"].clone()).collect();
    let fat_binaries = Vec::from_iter(names.into_iter().filter(|name| name.ends_with(".fatbin")));
    let modules = vec(vec(select(fat_binaries), 1..4), 1..4);
    (modules, any::<bool>()).prop_map(|(modules, is_library)| Input {
        modules,
        is_library,
    })
}

fn machine() -> impl Strategy<Value = String> {
    (select(&GPUS[..]), select(&DRIVERS[..])).prop_map(|(gpu, driver)| [gpu, driver].concat())
}

fn machine_list() -> impl Strategy<Value = String> {
    vec(machine(), 1..4).prop_map(|machines| machines.join(","))
}

/// For each module, its outcome and the contents of the image that is chosen.
fn choices(file: &[u8], environment: &Environment) -> Vec<(Outcome, Option<Vec<u8>>)> {
    let statement = read_bytes(file);
    let verdict = statement.check(environment);
    let mut choices = Vec::new();
    for judged in verdict.files()[0].modules() {
        let container = &file[judged.module.offset() as usize..];
        let chosen = judged.verdict.image().map(|at| contents(container, at));
        choices.push((judged.verdict.outcome(), chosen));
    }
    choices
}

fn contents(container: &[u8], position: usize) -> Vec<u8> {
    let limits = Limits::default();
    let mut images = Vec::new();
    for stored in FatBinary::parse(container).unwrap().into_entries() {
        match stored.entry().kind() {
            EntryKind::GROUP => images.extend(stored.members(&limits).unwrap()),
            _ => images.push(stored),
        }
    }
    images[position].contents(&limits).unwrap().into_owned()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pruning_keeps_the_choice_and_the_status(input in input(), named in machine_list()) {
        let before = input.bytes();
        let after = pruned(&before, &named);
        prop_assert!(!read_bytes(&after).has_gaps());
        for environment in machines(&named) {
            if environment.driver().is_some() {
                prop_assert!(choices(&after, &environment) == choices(&before, &environment));
            }
            let status = |bytes| read_bytes(bytes).assess(&environment).status();
            prop_assert_eq!(status(&after), status(&before));
        }
    }

    #[test]
    fn with_no_driver_named_every_driver_keeps_its_choice(
        input in input(),
        gpu in select(&GPUS[..]),
    ) {
        let before = input.bytes();
        let after = pruned(&before, gpu);
        for driver in DRIVERS {
            let environment = &machines(&[gpu, driver].concat())[0];
            prop_assert!(choices(&after, environment) == choices(&before, environment));
        }
    }

    #[test]
    fn pruning_twice_changes_nothing(input in input(), named in machine_list()) {
        let once = pruned(&input.bytes(), &named);
        prop_assert!(pruned(&once, &named) == once);
    }

    #[test]
    fn a_gpu_is_not_ready_once_a_module_that_it_loaded_fails(
        input in input(),
        named in machine_list(),
        other in machine(),
    ) {
        let before = input.bytes();
        let after = pruned(&before, &named);
        let environment = &machines(&other)[0];
        let statement = read_bytes(&after);
        let assessment = statement.assess(environment);

        let modules = assessment.verdict().files()[0].modules();
        for (judged, (outcome, _)) in modules.zip(choices(&before, environment)) {
            let matters = judged.counts && !judged.module.is_idle();
            if matters && outcome == Outcome::Loads && judged.verdict.outcome() == Outcome::Fails {
                prop_assert_ne!(assessment.status(), PackageStatus::Ready);
            }
        }
    }

    #[test]
    fn a_repair_is_refused_or_leaves_nothing_to_repair(input in input(), named in machine_list()) {
        let mut bytes = input.bytes();
        let result = rewriter(&named).repair_bytes("input", &mut bytes).unwrap();
        if result.is_refused() {
            prop_assert!(bytes == input.bytes());
            return Ok(());
        }
        for environment in machines(&named) {
            let status = read_bytes(&bytes).assess(&environment).status();
            prop_assert!(status < PackageStatus::Limited);
        }
        let again = rewriter(&named).repair_bytes("input", &mut bytes).unwrap();
        prop_assert_eq!(again.files, []);
    }
}
