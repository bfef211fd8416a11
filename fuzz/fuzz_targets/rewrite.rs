//! Pruning keeps each named GPU's chosen image, and pruning twice changes nothing. A repair is
//! refused or complete, and the writer gives back the bytes that it read.
#![no_main]

use gpuport::environments::gpu_with_driver;
use gpuport::rewrite::Rewriter;
use gpuport::{Catalog, Container, Environment, JudgedModule, PackageStatus, Reader, Statement};
use gpuport_fatbin::{EntryKind, FatBinary};
use gpuport_fuzz::cost;
use gpuport_fuzz::properties::{limits, read_with};
use std::hash::{DefaultHasher, Hash, Hasher};

const MACHINES: [&str; 12] = [
    "v100",
    "t4@535",
    "a100",
    "l4@570",
    "orin",
    "h100",
    "h100@535",
    "h100@580",
    "h100@590",
    "b200@595",
    "gfx90a",
    "gfx942@rocm6.4",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    if let Ok(binary) = FatBinary::parse(data) {
        assert!(data.starts_with(&binary.to_bytes()));
    }

    let mut hasher = DefaultHasher::new();
    data.hash(&mut hasher);
    let [first, second, keeps_ptx, ..] = hasher.finish().to_le_bytes();
    let named = [first, second].map(|byte| {
        let name = MACHINES[usize::from(byte) % MACHINES.len()];
        gpu_with_driver(name, Catalog::builtin()).unwrap()
    });
    let rewriter = Rewriter::new(reader(), &named).with_ptx_kept(keeps_ptx.is_multiple_of(4));

    // Between other bytes a container can neither move nor grow.
    for input in [data.to_vec(), [b"embedded", data, b"embedded"].concat()] {
        check_repair(&rewriter, &named, &input);
        if let Some(pruned) = check_pruning(&rewriter, &named, &input) {
            check_repair(&rewriter, &named, &pruned);
        }
    }
}

fn reader() -> Reader {
    Reader::new().with_limits(limits())
}

fn read(bytes: &[u8]) -> Statement {
    read_with(&reader(), bytes)
}

/// `None` if the input is damaged.
fn check_pruning(rewriter: &Rewriter, named: &[Environment], input: &[u8]) -> Option<Vec<u8>> {
    let mut once = input.to_vec();
    rewriter.prune_bytes("input", &mut once).ok()?;
    assert!(once.len() <= input.len());
    if once == input {
        return Some(once);
    }
    for environment in named.iter().flat_map(with_drivers) {
        assert!(chosen(&once, &environment) == chosen(input, &environment));
    }

    let mut twice = once.clone();
    rewriter.prune_bytes("input", &mut twice).unwrap();
    assert!(twice == once);
    Some(once)
}

/// With no driver named, the choice must stay on every driver.
fn with_drivers(environment: &Environment) -> Vec<Environment> {
    if environment.driver().is_some() {
        return vec![environment.clone()];
    }
    let with = |driver: &str| environment.clone().with_driver(driver.parse().unwrap());
    ["580", "595"].map(with).to_vec()
}

fn check_repair(rewriter: &Rewriter, named: &[Environment], input: &[u8]) {
    let mut output = input.to_vec();
    match rewriter.repair_bytes("input", &mut output) {
        Ok(result) if !result.is_refused() => {
            let statement = read(&output);
            for environment in named {
                assert!(statement.assess(environment).status() < PackageStatus::Limited);
            }
        }
        _ => assert!(output == input),
    }
}

/// The contents of the image that is chosen from each fat binary.
fn chosen(file: &[u8], environment: &Environment) -> Vec<Option<Vec<u8>>> {
    let statement = read(file);
    let verdict = statement.check(environment);
    let modules = verdict.files().iter().flat_map(|file| file.modules());
    modules.map(|judged| contents(file, judged)).collect()
}

fn contents(file: &[u8], judged: JudgedModule<'_>) -> Option<Vec<u8>> {
    if judged.module.container() != Container::FatBinary {
        return None;
    }
    let container = FatBinary::parse(file.get(judged.module.offset() as usize..)?).ok()?;
    let mut position = judged.verdict.image()?;
    for stored in container.into_entries() {
        let count = match stored.entry().kind() {
            EntryKind::GROUP => stored.entry().members().ok()?.len(),
            _ => 1,
        };
        if position >= count {
            position -= count;
            continue;
        }
        let image = match stored.entry().kind() {
            EntryKind::GROUP => stored.members(&limits()).ok()?.swap_remove(position),
            _ => stored,
        };
        return Some(image.contents(&limits()).ok()?.into_owned());
    }
    None
}
