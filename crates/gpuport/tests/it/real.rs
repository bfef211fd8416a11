//! Shipping libraries, compared with outside judges.
//!
//! Run `cargo xtask fetch`, then `cargo test --release -p gpuport -- --ignored`.

use crate::support::{assert_same_code, bytes, corpus, gaps, on, outcome, reasons, table};
use gpuport::Outcome::{Fails, Loads, Partial};
use gpuport::ptx::Report;
use gpuport::{
    Container, Environment, Image, ImageKind, Kernel, ModuleVerdict, Origin, Reader, Statement,
    member_path,
};
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// Libraries, by their paths among the unpacked packages.
const TORCH: &str = "torch/torch/lib/libtorch_cuda.so";
const TORCHVISION: &str = "torchvision-new/torchvision/_C.so";
const CUBLAS: &str = "cublas/nvidia/cublas/lib/libcublas.so.12";
const CUBLAS_LT: &str = "cublas/nvidia/cublas/lib/libcublasLt.so.12";
const CURAND_FOR_ARM: &str = "curand-arm/nvidia/cu13/lib/libcurand.so.10";
const NCCL: &str = "nccl/nvidia/nccl/lib/libnccl.so.2";
const THRUST: &str = "cupy/cupy/cuda/thrust.cpython-312-x86_64-linux-gnu.so";

fn fetched(path: &str) -> PathBuf {
    let path = corpus("../real").join(path);
    assert!(
        path.exists(),
        "{} is missing: run `cargo xtask fetch`",
        path.display()
    );
    path
}

/// A package's folder, or a file in it.
fn unpacked(path: &str) -> PathBuf {
    fetched(&format!("unpacked/{path}"))
}

/// A package as it was downloaded.
fn package(name: &str) -> PathBuf {
    let mut entries = fs::read_dir(fetched(&format!("packages/{name}"))).unwrap();
    entries.next().expect("one download").unwrap().path()
}

fn reader() -> Reader {
    Reader::new().with_jobs(2).with_mapping(true)
}

fn read_unpacked(path: &str) -> Statement {
    reader().read_path(unpacked(path)).unwrap()
}

fn read_package(name: &str) -> Statement {
    reader().read_path(package(name)).unwrap()
}

fn count_images(statement: &Statement, kind: ImageKind) -> usize {
    statement
        .images()
        .filter(|image| image.kind() == kind)
        .count()
}

/// How much GPU code an input holds.
#[derive(Debug, Default, PartialEq)]
struct Counts {
    fat_binaries: usize,
    cubins: usize,
    ptx: usize,
    spirv: usize,
}

impl Counts {
    fn cuda(fat_binaries: usize, cubins: usize, ptx: usize) -> Self {
        Self {
            fat_binaries,
            cubins,
            ptx,
            spirv: 0,
        }
    }

    fn spirv(spirv: usize) -> Self {
        Self {
            spirv,
            ..Self::default()
        }
    }

    fn of(statement: &Statement) -> Self {
        let fat_binaries = statement
            .modules()
            .filter(|module| module.container() == Container::FatBinary);
        Self {
            fat_binaries: fat_binaries.count(),
            cubins: count_images(statement, ImageKind::Cubin),
            ptx: count_images(statement, ImageKind::Ptx),
            spirv: count_images(statement, ImageKind::Spirv),
        }
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn counts_are_those_of_an_independent_walk() {
    for (path, expected) in [
        (TORCH, Counts::cuda(393, 2758, 0)),
        (CUBLAS_LT, Counts::cuda(3361, 6580, 136)),
        (NCCL, Counts::cuda(207, 1329, 185)),
        ("cufft", Counts::cuda(18_227, 3527, 8136)),
        ("cusparse", Counts::cuda(185, 1573, 229)),
        ("curand-windows", Counts::cuda(11, 143, 10)),
        ("curand-arm", Counts::cuda(1760, 1624, 309)),
        ("cupy", Counts::cuda(3, 36, 3)),
        ("ggml", Counts::spirv(1533)),
        ("dpnp", Counts::spirv(17_717)),
        ("libclc", Counts::spirv(2)),
    ] {
        let statement = read_unpacked(path);
        assert_eq!(gaps(&statement), "", "{path}");
        assert_eq!(Counts::of(&statement), expected, "{path}");
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn all_targets_of_rocm_libraries_are_found() {
    for (path, count) in [("cupy-rocm", 9), ("rocrand", 7)] {
        let targets: BTreeSet<_> = read_unpacked(path).images().map(Image::target).collect();
        assert_eq!(targets.len(), count, "targets of {path}");
    }
}

fn cuobjdump(arguments: &[&str], path: &str) -> String {
    let program = fetched("tools/cuobjdump/nvidia/cu13/bin/cuobjdump");
    let output = Command::new(program)
        .args(arguments)
        .arg(unpacked(path))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// The images of one kind in the sections where cuobjdump looks.
fn seen_by_cuobjdump(statement: &Statement, kind: ImageKind) -> impl Iterator<Item = &Image> {
    statement
        .modules()
        .filter(|module| matches!(module.section(), Some(".nv_fatbin" | "__nv_relfatbin")))
        .flat_map(|module| module.images())
        .filter(move |image| image.kind() == kind)
}

/// Asserts that two lists have the same items in any order, and prints only one that differs.
#[track_caller]
fn assert_same_items(mut ours: Vec<String>, mut theirs: Vec<&str>, case: &str) {
    assert_eq!(ours.len(), theirs.len(), "number of {case}");
    ours.sort_unstable();
    theirs.sort_unstable();
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert_eq!(ours, theirs, "{case}");
    }
}

/// The targets in lines such as `ELF file 1: libk.1.sm_90.cubin`.
fn listed_targets(listing: &str, kind: ImageKind) -> Vec<&str> {
    let extension = format!(".{kind}");
    listing
        .lines()
        .filter_map(|line| line.strip_suffix(&extension))
        .filter_map(|stem| stem.rsplit('.').next())
        .collect()
}

/// cuobjdump lists `sm_100f` as `sm_100`.
fn target_without_family(image: &Image) -> String {
    image.target().unwrap().to_string().replace('f', "")
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn listings_agree_with_cuobjdump() {
    for path in [
        TORCH,
        CUBLAS,
        CUBLAS_LT,
        NCCL,
        THRUST,
        CURAND_FOR_ARM,
        TORCHVISION,
    ] {
        let statement = read_unpacked(path);
        let listing = cuobjdump(&["-lelf", "-lptx", "-all"], path);

        for kind in [ImageKind::Cubin, ImageKind::Ptx] {
            let ours = seen_by_cuobjdump(&statement, kind).map(target_without_family);
            let theirs = listed_targets(&listing, kind);
            assert_same_items(ours.collect(), theirs, &format!("{kind} targets of {path}"));
        }
    }
}

/// A kernel as `cuobjdump -res-usage` prints it, up to its local memory.
fn resources(kernel: &Kernel) -> String {
    let name = &kernel.name;
    let registers = kernel.registers.unwrap();
    let stack = kernel.stack.unwrap();
    let shared = kernel.shared.unwrap();
    format!("{name}:\n  REG:{registers} STACK:{stack} SHARED:{shared}")
}

/// The kernels of a listing, each as [`resources`] writes it.
fn listed_resources(listing: &str) -> Vec<&str> {
    let mut kernels = Vec::new();
    for function in listing.split(" Function ").skip(1) {
        // Device functions are listed too, but only kernels have a bank of parameters.
        let figures = function.lines().nth(1).unwrap();
        if figures.contains("CONSTANT[0]") {
            let (start, _) = function.split_once(" LOCAL").unwrap();
            kernels.push(start);
        }
    }
    kernels
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn resources_agree_with_cuobjdump() {
    let reader = reader().with_kernels(true);
    for path in [TORCH, CUBLAS_LT, TORCHVISION] {
        let statement = reader.read_path(unpacked(path)).unwrap();
        let listing = cuobjdump(&["-res-usage", "-all"], path);

        let ours = seen_by_cuobjdump(&statement, ImageKind::Cubin)
            .flat_map(|image| image.kernels().unwrap())
            .map(resources);
        let theirs = listed_resources(&listing);
        assert_same_items(ours.collect(), theirs, &format!("kernels of {path}"));
    }
}

/// Asserts that two statements have the same files, though under different paths.
#[track_caller]
fn assert_same_files(left: &Statement, right: &Statement, case: &str) {
    assert_eq!(left.files().len(), right.files().len(), "files of {case}");
    for (left, right) in left.files().iter().zip(right.files()) {
        let name = member_path::file_name(left.path());
        let case = format!("{name} in {case}");
        assert_eq!(name, member_path::file_name(right.path()), "{case}");
        assert_eq!(left.gaps().len(), right.gaps().len(), "gaps of {case}");
        assert_same_code(left, right, &case);
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn a_package_reads_as_its_folder_and_as_a_stream() {
    for entry in fs::read_dir(fetched("packages")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let as_folder = read_unpacked(&name);
        assert!(!as_folder.files().is_empty(), "nothing was found in {name}");

        let as_file = read_package(&name);
        assert_same_files(&as_folder, &as_file, &format!("{name} as a file"));

        let as_stream = reader().read_stream("-", fs::File::open(package(&name)).unwrap());
        assert_same_files(&as_folder, &as_stream, &format!("{name} as a stream"));
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn the_torch_wheel_loads_where_its_users_find_that_it_does() {
    let torch = read_package("torch");
    assert_eq!(outcome(&torch, "a10 535"), Loads);
    assert_eq!(outcome(&torch, "rtx5090 565"), Fails);
    assert_eq!(outcome(&torch, "rtx5090 570"), Loads);
    assert_eq!(outcome(&torch, "dgxspark"), Fails);

    assert_eq!(outcome(&torch, "gtx1080"), Partial);
    assert!(!torch.check(&on("gtx1080")).loads());
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn torch_loads_together_with_the_cublas_that_it_depends_on() {
    const DEPENDENCY: &str = "nvidia-cublas-cu12";
    let mut statement = read_package("torch");
    assert!(statement.unchecked_dependencies().contains(&DEPENDENCY));

    statement.append(read_package("cublas"));
    assert!(!statement.unchecked_dependencies().contains(&DEPENDENCY));

    // cuBLAS has modules for other GPUs, which it never loads on this one.
    let verdict = statement.check(&on("h100"));
    assert!(verdict.is_expected());
    assert!(verdict.loads());
}

#[track_caller]
fn assert_is_valid(report: &Report) {
    let case = format!("{} at {}", report.path, report.offset);
    assert!(report.errors.is_empty(), "{case}: {:?}", report.errors[0]);

    let header = report.analysis.header().unwrap();
    for feature in report.analysis.features() {
        let is_allowed = feature.is_allowed(header.target, header.version);
        assert_eq!(is_allowed, Some(true), "{case}: {feature:?}");
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn all_shipping_ptx_parses_and_is_allowed_by_its_header() {
    let mut total = 0;
    for name in [
        "cublas",
        "cufft",
        "cusparse",
        "nccl",
        "curand-windows",
        "curand-arm",
        "cupy",
        "torchvision-old",
        "torchvision-new",
    ] {
        let folder = unpacked(name);
        let (statement, reports) = gpuport::ptx::analyze(&reader(), Origin::Path(&folder)).unwrap();
        assert_eq!(
            reports.len(),
            count_images(&statement, ImageKind::Ptx),
            "{name}"
        );

        for report in &reports {
            assert_is_valid(report);
        }
        total += reports.len();
    }
    assert_eq!(total, 9232);
}

/// What a shader is certain to lack.
fn lacking(verdict: &ModuleVerdict) -> BTreeSet<&str> {
    verdict
        .reasons()
        .iter()
        .filter(|reason| reason.is_certain())
        .filter_map(|reason| reason.subject())
        .collect()
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn ggml_lacks_on_lavapipe_what_the_validation_layer_says() {
    /// How the table marks a shader that uses something newer than the layer.
    const NOT_JUDGED: &str = "?";

    let description = bytes("devices/lavapipe-mesa-26.2.3.json");
    let lavapipe = Environment::from(gpuport::read_devices(&description).unwrap().remove(0));
    let rows = table("devices/lavapipe-mesa-26.2.3.ggml-verdicts.tsv");
    assert_eq!(rows.len(), 1533);

    let statement = read_unpacked("ggml");
    assert!(!reasons(&statement, &lavapipe).is_empty());
    assert_eq!(statement.modules().count(), rows.len());

    let verdict = statement.check(&lavapipe);
    for (judged, row) in verdict.files()[0].modules().zip(rows) {
        let module = judged.module;
        let case = format!("the shader at {}", row["offset"]);
        assert_eq!(module.offset().to_string(), row["offset"], "{case}");
        assert_eq!(module.size().to_string(), row["size"], "{case}");
        assert!(module.name().is_some(), "{case} has no name");

        let missing: BTreeSet<&str> = row["missing"].split_whitespace().collect();
        if !missing.contains(NOT_JUDGED) {
            assert_eq!(lacking(judged.verdict), missing, "{case}");
        }
    }
}
