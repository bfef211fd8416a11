//! `cargo bench`. Real files are measured too, if `cargo xtask fetch` has brought them.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use gpuport::{Environment, Limits, Reader, Statement};
use gpuport_benches::{Codec, corpus, fat_binary, large_library, many_modules, path, ptx, spirv};
use gpuport_cubin::Cubin;
use gpuport_ptx::Source;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const REAL_LIBRARIES: [&str; 3] = [
    "torch/torch/lib/libtorch_cuda.so",
    "cublas/nvidia/cublas/lib/libcublasLt.so.12",
    "cufft/nvidia/cu13/lib/libcufft.so.12",
];
const LIBCLC: &str = "libclc/usr/lib/clc/spirv64-mesa3d-.spv";
const GGML: &str = "ggml/package/bins/linux-x64-vulkan/libggml-vulkan.so";

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(3))
        .configure_from_args();

    walk_fat_binary(&mut criterion);
    decompress(&mut criterion, "lz4", Codec::Lz4);
    decompress(&mut criterion, "zstd", Codec::Zstd);
    read_cubin(&mut criterion);
    read_ptx(&mut criterion);

    read_shaders(&mut criterion, "spirv shader", &[spirv(25_000)]);
    for (name, file) in [("spirv libclc", LIBCLC), ("spirv ggml", GGML)] {
        if let Ok(bytes) = fs::read(real(file)) {
            read_shaders(&mut criterion, name, &shaders_in(&bytes));
        }
    }

    // Each at two sizes, a factor of ten apart: equal throughput means linear time.
    for scale in [1, 10] {
        few_large_images(&mut criterion, scale * 100);
        many_small_modules(&mut criterion, scale * 2000);
        many_files(&mut criterion, scale * 200);
    }
    for library in REAL_LIBRARIES {
        real_library(&mut criterion, &real(library));
    }
    criterion.final_summary();
}

/// Pieces of work on one input, reported side by side.
struct Group<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Group<'a> {
    fn over_bytes(criterion: &'a mut Criterion, name: &str, bytes: usize) -> Self {
        Self::new(criterion, name, Throughput::BytesDecimal(bytes as u64))
    }

    fn over_items(criterion: &'a mut Criterion, name: &str, count: usize) -> Self {
        Self::new(criterion, name, Throughput::Elements(count as u64))
    }

    fn new(criterion: &'a mut Criterion, name: &str, throughput: Throughput) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.throughput(throughput);
        Self(group)
    }

    /// Criterion uses what `work` returns, so that it is not optimised away.
    fn time<T>(&mut self, name: &str, work: impl Fn() -> T) {
        self.0.bench_function(name, |bencher| bencher.iter(&work));
    }
}

fn walk_fat_binary(criterion: &mut Criterion) {
    let count = 20_000;
    let bytes = fat_binary(count, 0, Codec::Lz4);

    let mut group = Group::over_items(criterion, "fat binary", count);
    group.time("walk", || gpuport_fatbin::entries(&bytes).unwrap().count());
}

fn decompress(criterion: &mut Criterion, name: &str, codec: Codec) {
    let size = 8 << 20;
    let bytes = fat_binary(1, size, codec);
    let mut entries = gpuport_fatbin::entries(&bytes).unwrap();
    let (entry, stored) = entries.next().unwrap().unwrap();

    let mut group = Group::over_bytes(criterion, "decompression", size);
    group.time(name, || entry.decode(stored, &Limits::default()).unwrap());
}

fn read_cubin(criterion: &mut Criterion) {
    let bytes = corpus("driver/files/cubin-sm_120-cuda13.5.cubin");

    let mut group = Group::over_bytes(criterion, "cubin", bytes.len());
    group.time("kernels", || {
        Cubin::parse(&bytes).unwrap().kernels().unwrap()
    });
}

fn read_ptx(criterion: &mut Criterion) {
    let text = ptx(8 << 20);
    let source = Source::new(&text);

    let mut group = Group::over_bytes(criterion, "ptx", text.len());
    group.time("header", || source.header().unwrap().version);
    group.time("stream", || source.statements().count());
    group.time("analysis", || source.analyze().features().len());
    group.time("tree", || source.tree().items.len());
}

/// gpuport's statement of each shader, beside rspirv's loading of it.
fn read_shaders(criterion: &mut Criterion, name: &str, shaders: &[Vec<u8>]) {
    let sum = |work: fn(&[u8]) -> usize| shaders.iter().map(|shader| work(shader)).sum::<usize>();
    let name = format!("{name} x{}", shaders.len());

    let mut group = Group::over_bytes(criterion, &name, sum(<[u8]>::len));
    group.time("statement", || {
        sum(|shader| Reader::new().read_bytes("module", shader).images().count())
    });
    group.time("rspirv load_bytes", || {
        sum(|shader| rspirv::dr::load_bytes(shader).unwrap().functions.len())
    });
}

/// The shaders in a file, without those that are newer than rspirv's grammar.
fn shaders_in(file: &[u8]) -> Vec<Vec<u8>> {
    let mut shaders = Vec::new();
    for module in Reader::new().read_bytes("file", file).modules() {
        let shader = &file[module.offset() as usize..][..module.size() as usize];
        if rspirv::dr::load_bytes(shader).is_ok() {
            shaders.push(shader.to_vec());
        }
    }
    shaders
}

fn few_large_images(criterion: &mut Criterion, megabytes: usize) {
    let library = large_library(megabytes * 1_000_000);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &library).unwrap();

    let mut group = Group::over_bytes(criterion, "few large images", library.len());
    group.time(&format!("{megabytes} MB"), || read_and_check(file.path()));
}

fn many_small_modules(criterion: &mut Criterion, count: usize) {
    let library = many_modules(count);
    let reader = Reader::new();
    let statement = reader.read_bytes("library", &library);

    let mut group = Group::over_items(criterion, &format!("{count} modules"), count);
    group.time("read", || reader.read_bytes("library", &library));
    group.time("check", || failures_on_h100(&statement));
    group.time("support", || statement.support());
}

fn many_files(criterion: &mut Criterion, count: usize) {
    let folder = tempfile::tempdir().unwrap();
    let contents = many_modules(10);
    for index in 0..count {
        fs::write(folder.path().join(index.to_string()), &contents).unwrap();
    }

    let mut group = Group::over_items(criterion, "folder", count);
    group.time(&format!("{count} files"), || read_and_check(folder.path()));
}

fn real_library(criterion: &mut Criterion, file: &Path) {
    let Ok(metadata) = file.metadata() else {
        return;
    };
    let name = file.file_name().unwrap().to_string_lossy();

    let mut group = Group::over_bytes(criterion, "real", metadata.len() as usize);
    group.time(&name, || read_and_check(file));
}

fn real(file: &str) -> PathBuf {
    path("real/unpacked").join(file)
}

/// What `gpuport check` does.
fn read_and_check(path: &Path) -> usize {
    let statement = Reader::new().with_mapping(true).read_path(path).unwrap();
    failures_on_h100(&statement)
}

fn failures_on_h100(statement: &Statement) -> usize {
    let h100: Environment = "h100".parse().unwrap();
    let environment = h100.with_driver("580".parse().unwrap());
    statement.check(&environment).tally().fails
}
