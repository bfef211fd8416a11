//! Properties that hold over many generated inputs. The seed is fixed, so a failure repeats.
//!
//! Inputs are generated as the names of files of the corpus, so a failure prints names, not bytes.

use crate::support::archive::{gzip, stored_zip, tar, zip};
use crate::support::{assert_same, bytes, corpus, fatbin, on, read_bytes};
use gpuport::{Driver, Environment, Gpu, Outcome, Reader, Statement, Support, Tally, catalog};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use std::fs;
use std::io::{self, Read};

fn config() -> Config {
    Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The paths of the files in these folders of the corpus, in order.
fn files_in(folders: &[&str]) -> Vec<String> {
    let mut paths = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(corpus(folder)).unwrap() {
            let name = entry.unwrap().file_name();
            paths.push(format!("{folder}/{}", name.display()));
        }
    }
    paths.sort();
    paths
}

#[derive(Clone, Debug)]
enum Input {
    File(String),
    /// One fat binary with the entries of these.
    Joined(Vec<String>),
}

impl Input {
    fn bytes(&self) -> Vec<u8> {
        match self {
            Self::File(path) => bytes(path),
            Self::Joined(paths) => {
                let parts: Vec<_> = paths.iter().map(|path| bytes(path)).collect();
                fatbin::join(&parts)
            }
        }
    }
}

fn any_file() -> impl Strategy<Value = Input> {
    // The driver's files outnumber all others, so they are drawn from apart.
    let for_the_driver = files_in(&["driver/files"]);
    let others = files_in(&[
        "driver/programs",
        "field",
        "hosts",
        "offload",
        "ptx",
        "spirv",
    ]);
    prop_oneof![select(for_the_driver), select(others)].prop_map(Input::File)
}

/// Real images in combinations that no one has built.
fn any_fat_binary() -> impl Strategy<Value = Input> {
    let mut paths = files_in(&["driver/files", "field"]);
    paths.retain(|path| path.ends_with(".fatbin"));
    vec(select(paths), 1..4).prop_map(Input::Joined)
}

/// Every NVIDIA GPU with drivers old and new. A random one would seldom load anything.
fn nvidia_machines() -> Vec<Environment> {
    let mut machines = Vec::new();
    for gpu in Gpu::all().filter(|gpu| gpu.sm().is_some()) {
        for driver in ["535", "570", "580", "595", "620"] {
            machines.push(on(&format!("{gpu} {driver}")));
        }
    }
    machines
}

fn any_fat_binary_of_cubins() -> impl Strategy<Value = Input> {
    let names = vec![
        "fixed-set-x86",
        "fixed-set-arm",
        "sass90-sass90a",
        "packed12.4-default-sass",
    ];
    select(names).prop_map(|name| Input::File(format!("driver/files/{name}.fatbin")))
}

/// Bytes to put before a file: none, enough to lay its start across the end of a stream's first
/// 256 KiB, or more than a stream keeps.
fn any_padding() -> impl Strategy<Value = usize> {
    prop_oneof![Just(0), 262_000..262_200_usize, Just(1_100_000)]
}

#[derive(Clone, Copy, Debug)]
enum Wrapping {
    Bare,
    Zip,
    TarInStoredZip,
    GzippedTar,
}

impl Wrapping {
    const ALL: &[Self] = &[
        Self::Bare,
        Self::Zip,
        Self::TarInStoredZip,
        Self::GzippedTar,
    ];

    fn wrap(self, file: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Bare => file,
            Self::Zip => zip(&[("a/member", &file)]),
            Self::TarInStoredZip => stored_zip(&[("inner.tar", &tar(&[("member", &file)]))]),
            Self::GzippedTar => gzip(&tar(&[("member", &file)])),
        }
    }
}

/// A stream that gives its bytes in pieces of these sizes, over and over.
struct Chunked<'a> {
    rest: &'a [u8],
    sizes: Vec<usize>,
}

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.sizes.rotate_left(1);
        let length = buffer.len().min(self.sizes[0]);
        self.rest.read(&mut buffer[..length])
    }
}

fn any_chunk_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..16_usize, 1..100_000_usize], 1..5)
}

/// A file, with new values for a few of its bytes.
#[derive(Clone, Debug)]
struct Damaged {
    file: Input,
    changes: Vec<(Index, u8)>,
}

impl Damaged {
    fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.file.bytes();
        for (place, value) in &self.changes {
            *place.get_mut(&mut bytes) = *value;
        }
        bytes
    }
}

fn any_damaged_file() -> impl Strategy<Value = Damaged> {
    let changes = vec(any::<(Index, u8)>(), 1..6);
    (any_file(), changes).prop_map(|(file, changes)| Damaged { file, changes })
}

fn any_inputs() -> impl Strategy<Value = Vec<Input>> {
    vec(prop_oneof![any_fat_binary(), any_file()], 1..3)
}

fn read_together(inputs: &[Input]) -> Statement {
    let mut statement = Statement::default();
    for input in inputs {
        statement.append(read_bytes(&input.bytes()));
    }
    statement
}

fn tally_on(statement: &Statement, gpu: Gpu, driver: Driver) -> Tally {
    let environment = Environment::from(gpu).with_driver(driver);
    statement.check(&environment).tally()
}

/// A row of support comes from a search among drivers. This tries one that it may have skipped.
fn assert_does_no_better(statement: &Statement, row: Support, driver: Driver) {
    let case = format!("{} with {driver}", row.gpu);
    let tally = tally_on(statement, row.gpu, driver);

    // A linked module's units may stand in for it on only some drivers, which changes the counts.
    let has_units = statement.modules().any(|module| !module.units().is_empty());
    if !has_units {
        assert!(tally.loads <= row.tally.loads, "{case} loads more modules");
    }

    if row.outcome == Outcome::Fails {
        assert_eq!(tally.loads, 0, "modules that load on {case}");
    }

    let obstacles = tally.fails + tally.unknown + tally.gaps;
    if tally.loads > 0 && obstacles == 0 {
        assert_eq!(row.outcome, Outcome::Loads, "{case} loads everything");
        let oldest = row.min_driver.unwrap();
        assert!(driver.is_at_least(oldest), "{case} loads before {oldest}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_oldest_driver_that_support_names_does_load(inputs in any_inputs()) {
        let statement = read_together(&inputs);
        for row in statement.support() {
            if row.outcome == Outcome::Loads && let Some(oldest) = row.min_driver {
                let tally = tally_on(&statement, row.gpu, oldest);
                prop_assert_eq!(tally, row.tally, "{} with {}", row.gpu, oldest);
            }
        }
    }

    #[test]
    fn no_released_driver_does_better_than_support_says(inputs in any_inputs()) {
        let statement = read_together(&inputs);
        for row in statement.support() {
            if row.gpu.sm().is_none() {
                continue;
            }
            for release in catalog::cuda_releases() {
                assert_does_no_better(&statement, row, release.linux_driver());
            }
        }
    }

    #[test]
    fn adding_a_usable_cubin_never_stops_a_fat_binary_from_loading(
        original in any_fat_binary(),
        added in any_fat_binary_of_cubins(),
        is_added_first: bool,
    ) {
        let mut parts = [original.bytes(), added.bytes()];
        if is_added_first {
            parts.reverse();
        }
        let joined = read_bytes(&fatbin::join(&parts));
        let parts = parts.map(|part| read_bytes(&part));

        for machine in nvidia_machines() {
            if parts.iter().all(|part| part.check(&machine).loads()) {
                prop_assert!(joined.check(&machine).loads(), "on {}", machine);
            }
        }
    }

    #[test]
    fn a_stream_in_any_chunks_reads_as_the_whole(
        file in any_file(),
        padding in any_padding(),
        wrapping in select(Wrapping::ALL),
        sizes in any_chunk_sizes(),
        kernels: bool,
    ) {
        let input = wrapping.wrap([vec![0xaa; padding], file.bytes()].concat());
        let reader = Reader::new().with_kernels(kernels);

        let streamed = reader.read_stream("input", Chunked { rest: &input, sizes });
        let whole = reader.with_jobs(3).read_bytes("input", &input);
        assert_same(&streamed, &whole);
    }

    #[test]
    fn damaged_input_reads_alike_whole_and_streamed(damaged in any_damaged_file()) {
        let input = damaged.bytes();
        let streamed = Reader::new().read_stream("input", input.as_slice());
        assert_same(&streamed, &read_bytes(&input));
    }

    #[test]
    fn an_input_with_a_gap_loads_nowhere(damaged in any_damaged_file()) {
        let statement = read_bytes(&damaged.bytes());
        if statement.has_gaps() {
            for row in statement.support() {
                prop_assert!(!row.loads, "it loads on {}", row.gpu);
            }
        }
    }
}
