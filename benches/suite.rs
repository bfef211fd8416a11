//! `cargo bench`. Real files are taken in when `cargo xtask fetch` has brought them.

use criterion::{Criterion, Throughput};
use gpuport::{Environment, Reader};
use gpuport_benches::{corpus, fat_binary, large_library, many_modules, path, ptx, spirv};
use gpuport_ptx::Source;
use std::time::Duration;

type Work<'a> = (&'a str, &'a dyn Fn() -> usize);

/// Pieces of work on one input, side by side.
fn group(criterion: &mut Criterion, name: &str, throughput: Throughput, work: &[Work<'_>]) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(throughput);
    work.iter()
        .for_each(|(name, work)| _ = group.bench_function(*name, |bencher| bencher.iter(work)));
}

fn bytes(input: &[u8]) -> Throughput {
    Throughput::BytesDecimal(input.len() as u64)
}

fn h100() -> Environment {
    "h100"
        .parse::<Environment>()
        .unwrap()
        .with_driver("580".parse().unwrap())
}

fn parsers(criterion: &mut Criterion) {
    let many = fat_binary(20_000, 0, false);
    group(
        criterion,
        "fat binary",
        Throughput::Elements(20_000),
        &[("walk", &|| gpuport_fatbin::entries(&many).unwrap().count())],
    );
    for (name, packed) in [
        ("lz4", fat_binary(1, 8 << 20, false)),
        ("zstd", fat_binary(1, 8 << 20, true)),
    ] {
        let (entry, stored) = gpuport_fatbin::entries(&packed)
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        let decode = || entry.decode(stored, &Default::default()).unwrap().len();
        group(
            criterion,
            "decompression",
            Throughput::BytesDecimal(entry.size()),
            &[(name, &decode)],
        );
    }
    let cubin = corpus("driver/files/cubin-sm_120-cuda13.5.cubin");
    group(
        criterion,
        "cubin",
        bytes(&cubin),
        &[("kernels", &|| {
            gpuport_cubin::Cubin::parse(&cubin)
                .unwrap()
                .kernels()
                .unwrap()
                .len()
        })],
    );
    let text = ptx(8 << 20);
    let source = Source::new(&text);
    group(
        criterion,
        "ptx",
        bytes(&text),
        &[
            ("header", &|| {
                source.header().unwrap().version.major().into()
            }),
            ("stream", &|| source.statements().count()),
            ("analysis", &|| source.analyze().features().len()),
            ("tree", &|| source.tree().items.len()),
        ],
    );
}

fn shaders(criterion: &mut Criterion) {
    let mut inputs = vec![("spirv shader", vec![spirv(25_000)])];
    for (name, real) in [
        ("spirv libclc", "libclc/usr/lib/clc/spirv64-mesa3d-.spv"),
        (
            "spirv ggml",
            "ggml/package/bins/linux-x64-vulkan/libggml-vulkan.so",
        ),
    ] {
        let Ok(file) = std::fs::read(path("real/unpacked").join(real)) else {
            continue;
        };
        let cut_out = |module: &gpuport::Module| {
            file[module.offset() as usize..][..module.size() as usize].to_vec()
        };
        let mut modules: Vec<_> = Reader::new()
            .read_bytes(name, &file)
            .modules()
            .map(cut_out)
            .collect();
        // rspirv refuses those that are newer than its grammar.
        modules.retain(|module| rspirv::dr::load_bytes(module).is_ok());
        inputs.push((name, modules));
    }
    for (name, modules) in inputs {
        let each = |work: fn(&[u8]) -> usize| modules.iter().map(|module| work(module)).sum();
        group(
            criterion,
            &format!("{name} x{}", modules.len()),
            Throughput::BytesDecimal(each(<[u8]>::len) as u64),
            &[
                ("statement", &|| {
                    each(|module| Reader::new().read_bytes("module", module).images().count())
                }),
                ("rspirv load_bytes", &|| {
                    each(|module| rspirv::dr::load_bytes(module).unwrap().functions.len())
                }),
            ],
        );
    }
}

/// Each at two sizes, a factor of ten apart: equal throughput means linear time.
fn scaling(criterion: &mut Criterion) {
    let (reader, folder) = (
        Reader::new().with_mapping(true),
        tempfile::tempdir().unwrap(),
    );
    let check =
        |path: &std::path::Path| reader.read_path(path).unwrap().check(&h100()).tally().fails;
    for scale in [1, 10] {
        let (file, library) = (
            folder.path().join("library"),
            large_library(scale * 100_000_000),
        );
        std::fs::write(&file, &library).unwrap();
        group(
            criterion,
            "few large images",
            bytes(&library),
            &[(&format!("{} MB", scale * 100), &|| check(&file))],
        );

        let count = scale * 2000;
        let modules = many_modules(count);
        let statement = reader.read_bytes("library", &modules);
        group(
            criterion,
            &format!("{count} modules"),
            Throughput::Elements(count as u64),
            &[
                ("read", &|| {
                    reader.read_bytes("library", &modules).files().len()
                }),
                ("check", &|| statement.check(&h100()).tally().fails),
                ("support", &|| statement.support().len()),
            ],
        );

        let files = tempfile::tempdir().unwrap();
        modules
            .chunks(modules.len() / count * 10)
            .enumerate()
            .for_each(|(index, file)| {
                std::fs::write(files.path().join(index.to_string()), file).unwrap()
            });
        group(
            criterion,
            "folder",
            Throughput::Elements(count as u64 / 10),
            &[(&format!("{} files", count / 10), &|| check(files.path()))],
        );
    }
    for real in [
        "torch/torch/lib/libtorch_cuda.so",
        "cublas/nvidia/cublas/lib/libcublasLt.so.12",
        "cufft/nvidia/cu13/lib/libcufft.so.12",
    ] {
        let file = path("real/unpacked").join(real);
        if let Ok(metadata) = file.metadata() {
            group(
                criterion,
                "real",
                Throughput::BytesDecimal(metadata.len()),
                &[(real.rsplit('/').next().unwrap(), &|| check(&file))],
            );
        }
    }
}

fn main() {
    let criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200));
    let mut criterion = criterion
        .measurement_time(Duration::from_secs(3))
        .configure_from_args();
    parsers(&mut criterion);
    shaders(&mut criterion);
    scaling(&mut criterion);
    criterion.final_summary();
}
