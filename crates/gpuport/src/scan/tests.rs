//! Whole scans: how deeply each format is read, in memory and as a stream.

use crate::read::fixture::{Fixture, corpus_file};
use crate::read::found::Found;
use crate::read::options::Options;
use crate::source::codec::zstd_frame::tests::frame_of;
use crate::source::input::Input;
use gpuport_core::{Depth, DriverError, Environment, File, Image, Limit, Statement};

fn scan_once(fixture: &Fixture, input: Input<'_>) -> Found {
    let mut scan = super::Scan::new(fixture.context(), "input", input);
    scan.search();
    scan.finish()
}

/// Scans both in memory and as a stream, which must agree.
fn scan(options: &Options, bytes: &[u8]) -> File {
    let [in_memory, streamed] = [Input::memory(bytes), Input::stream(bytes)].map(|input| {
        let fixture = Fixture::with_options(options.clone());
        scan_once(&fixture, input).files.remove(0)
    });
    assert_eq!(in_memory, streamed);
    in_memory
}

fn depths(options: &Options, bytes: &[u8]) -> Vec<Depth> {
    scan(options, bytes).images().map(Image::depth).collect()
}

fn deep_for(gpu: &str) -> Options {
    Options {
        deep: vec![gpu.parse().unwrap()],
        ..Options::default()
    }
}

#[test]
fn bare_code_and_small_images_are_read_in_full() {
    for name in [
        "ptx/nvcc.ptx",
        "spirv/atomics.spv",
        "offload/gfx906.hsaco",
        "driver/files/cubin-sm_90-cuda12.4.cubin",
        "driver/files/sass90-ptx90.fatbin",
        "driver/files/packed13.4-concat-all-sass.fatbin",
        "field/lz4.fatbin",
        "field/zstd.fatbin",
        "field/ptx-only-80.fatbin",
    ] {
        let mut depths = depths(&Options::default(), &corpus_file(name));
        depths.dedup();
        assert_eq!(depths, [Depth::Full], "{name}");
    }
}

#[test]
fn a_large_compressed_cubin_is_read_in_full_only_if_it_may_be_chosen() {
    let mut cubin = corpus_file("driver/files/cubin-sm_90-cuda12.4.cubin");
    cubin.resize(20 << 10, 0);
    let frame = frame_of(&cubin);
    assert_eq!(depths(&Options::default(), &frame), [Depth::Header]);
    assert_eq!(depths(&deep_for("a100"), &frame), [Depth::Header]);
    assert_eq!(depths(&deep_for("h100"), &frame), [Depth::Full]);
}

#[test]
fn only_the_first_code_object_of_a_bundle_is_read_in_full_unless_kernels_are_wanted() {
    let with_kernels = Options {
        kernels: true,
        ..Options::default()
    };
    for name in ["offload/hip.bundle", "offload/hip-v3.ccob"] {
        let bundle = corpus_file(name);
        let mut by_default = depths(&Options::default(), &bundle);
        by_default.dedup();
        assert_eq!(by_default, [Depth::Full, Depth::Header], "{name}");

        let mut all = depths(&with_kernels, &bundle);
        all.dedup();
        assert_eq!(all, [Depth::Full], "{name}");
    }
}

#[test]
fn an_image_that_is_cut_short_is_known_by_its_label_alone() {
    let whole = corpus_file("field/zstd.fatbin");
    let cut = &whole[..whole.len() / 2];
    assert_eq!(depths(&Options::default(), cut), [Depth::Label]);
}

/// `corpus/driver/recorded.tsv` has the driver's answer.
#[test]
fn small_ptx_that_calls_an_undefined_function_fails_without_a_deep_read() {
    let bytes = corpus_file("driver/more/extern-called.fatbin");
    let statement = Statement::new(vec![scan(&Options::default(), &bytes)], []);
    let h100: Environment = "h100".parse().unwrap();

    let verdict = statement.check(&h100.with_driver("580".parse().unwrap()));
    let module = verdict.files()[0].modules().next().unwrap();
    assert_eq!(module.verdict.driver_error(), Some(DriverError::InvalidPtx));
}

#[test]
fn an_image_beyond_the_limit_on_modules_is_left_out() {
    let bytes = corpus_file("field/ptx-only-80.fatbin");
    let fixture = Fixture::limited(Limit::Modules, 0);
    let found = scan_once(&fixture, Input::memory(&bytes));
    assert_eq!(found.files[0].images().count(), 0);
    assert_eq!(found.files[0].gaps().len(), 1);
}
