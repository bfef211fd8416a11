//! Properties over many inputs, with a fixed seed.

use crate::support::{Chunked, bytes, corpus, gzip, joined_fat_binaries, on, read_bytes, tar, zip};
use gpuport::{Environment, Gpu, Outcome, Reader, catalog};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn files(folders: &[&str], ending: &str) -> Vec<String> {
    let list = |folder: &&str| {
        std::fs::read_dir(corpus(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path().display().to_string())
    };
    let mut paths: Vec<_> = folders
        .iter()
        .flat_map(list)
        .filter(|path| path.ends_with(ending))
        .collect();
    paths.sort();
    paths
}

fn any_file() -> impl Strategy<Value = Vec<u8>> {
    let others = [
        "driver/programs",
        "field",
        "hosts",
        "offload",
        "ptx",
        "spirv",
    ];
    prop_oneof![
        select(files(&["driver/files"], "")),
        select(files(&others, ""))
    ]
    .prop_map(|path| bytes(&path))
}

/// Real entries in new company.
fn any_fat_binary() -> impl Strategy<Value = Vec<u8>> {
    let parts = prop::collection::vec(
        select(files(&["driver/files", "field"], ".fatbin")).prop_map(|path| bytes(&path)),
        1..4,
    );
    parts
        .prop_map(|parts| joined_fat_binaries(&parts.iter().map(Vec::as_slice).collect::<Vec<_>>()))
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn inspect_and_check_never_disagree(inputs in prop::collection::vec(prop_oneof![any_fat_binary(), any_file()], 1..3)) {
        let mut statement = gpuport::Statement::default();
        inputs.iter().for_each(|input| statement.append(read_bytes(input)));
        for row in statement.support() {
            let open = statement.check(&row.gpu.into());
            prop_assert_eq!((open.outcome(), open.route(), open.min_driver()), (row.outcome, row.route, row.min_driver));
            let with = |driver| statement.check(&Environment::from(row.gpu).with_driver(driver)).tally();
            if let (Outcome::Loads, Some(oldest)) = (row.outcome, row.min_driver) {
                prop_assert_eq!(with(oldest), row.tally, "{} on {}", row.gpu, oldest);
            }
            // No driver does better than the row says, and none before its floor loads everything.
            for driver in catalog::cuda_releases().iter().map(|release| release.linux_driver()).filter(|_| row.gpu.sm().is_some()) {
                let tally = with(driver);
                // Counts differ between drivers where a linked module's units stand in for it on only some.
                let is_comparable = statement.modules().all(|module| module.units().is_empty());
                prop_assert!(!is_comparable || tally.loads <= row.tally.loads, "{} on {}", row.gpu, driver);
                prop_assert!(row.outcome != Outcome::Fails || tally.loads == 0, "{} on {}", row.gpu, driver);
                let loads = tally.loads > 0 && tally.fails + tally.unknown + tally.gaps == 0;
                prop_assert!(!loads || row.outcome == Outcome::Loads, "{} on {}", row.gpu, driver);
                prop_assert!(!loads || driver.is_at_least(row.min_driver.unwrap()), "{} on {}", row.gpu, driver);
            }
        }
    }

    #[test]
    fn adding_a_usable_cubin_never_turns_loads_into_fails(
        before in any_fat_binary(),
        gpu in select(Gpu::all().filter(|gpu| gpu.sm().is_some()).collect::<Vec<_>>()),
        driver in select(vec!["535", "570", "580", "595", "620"]),
        extra in select(vec!["fixed-set-x86", "fixed-set-arm", "sass90-sass90a", "packed12.4-default-sass"]),
        goes_first: bool,
    ) {
        let (environment, extra) = (on(&format!("{gpu} {driver}")), bytes(&format!("driver/files/{extra}.fatbin")));
        let loads = |bytes: &[u8]| read_bytes(bytes).check(&environment).loads();
        let after = joined_fat_binaries(&if goes_first { [&extra, &before] } else { [&before, &extra] }.map(Vec::as_slice));
        prop_assert!(!(loads(&before) && loads(&extra)) || loads(&after));
    }

    #[test]
    fn a_stream_in_any_chunks_reads_as_the_whole(
        file in any_file(),
        padding in prop_oneof![Just(0), 262_000..262_200_usize, Just(1_100_000)],
        wrapping in 0..4,
        chunks in prop::collection::vec(prop_oneof![1..16_usize, 1..100_000_usize], 1..5),
        kernels: bool,
    ) {
        let file = [vec![0xaa; padding], file].concat();
        let input = match wrapping {
            0 => file,
            1 => zip(&[("a/member", &file)], true),
            2 => zip(&[("inner.tar", &tar(&[("member", &file)]))], false),
            _ => gzip(&tar(&[("member", &file)])),
        };
        let reader = Reader::new().with_kernels(kernels);
        prop_assert_eq!(reader.read_stream("input", Chunked(&input, chunks)), reader.with_jobs(3).read_bytes("input", &input));
    }

    #[test]
    fn damaged_input_reads_alike_whole_and_streamed(mut file in any_file(), changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6)) {
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut file) = byte);
        let (whole, streamed) = (read_bytes(&file), Reader::new().read_stream("input", &file[..]));
        prop_assert_eq!(&whole, &streamed);
        prop_assert!(!whole.has_gaps() || whole.support().iter().all(|row| !row.loads));
    }
}
