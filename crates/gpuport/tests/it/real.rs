//! Shipping libraries. Run `cargo xtask fetch`, then `cargo test --release -p gpuport -- --ignored`.

use crate::support::{corpus, gaps, on, outcome, reasons, table};
use gpuport::Outcome::{Fails, Loads, Partial};
use gpuport::{Container, Image, ImageKind, Origin, Reader, Statement};
use std::collections::BTreeSet;
use std::{fs, path::PathBuf, process::Command};

const TORCH: &str = "torch/torch/lib/libtorch_cuda.so";
const CUBLAS_LT: &str = "cublas/nvidia/cublas/lib/libcublasLt.so.12";
const NCCL: &str = "nccl/nvidia/nccl/lib/libnccl.so.2";

fn real(path: &str) -> PathBuf {
    corpus("../real").join(path)
}

fn reader() -> Reader {
    Reader::new().with_jobs(2).with_mapping(true)
}

fn unpacked(path: &str) -> Statement {
    reader()
        .read_path(real("unpacked").join(path))
        .expect("run `cargo xtask fetch`")
}

fn package(name: &str) -> PathBuf {
    fs::read_dir(real("packages").join(name))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
}

fn cuobjdump(arguments: &[&str], path: &str) -> String {
    let mut command = Command::new(real("tools/cuobjdump/nvidia/cu13/bin/cuobjdump"));
    String::from_utf8(
        command
            .args(arguments)
            .arg(real("unpacked").join(path))
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap()
}

/// The images where cuobjdump looks.
fn in_standard_sections(statement: &Statement, kind: ImageKind) -> impl Iterator<Item = &Image> {
    let modules = statement
        .modules()
        .filter(|module| matches!(module.section(), Some(".nv_fatbin" | "__nv_relfatbin")));
    modules
        .flat_map(|module| module.images())
        .filter(move |image| image.kind() == kind)
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn counts_are_those_of_an_independent_walk() {
    for (path, fat_binaries, cubins, ptx, spirv) in [
        (TORCH, 393, 2758, 0, 0),
        (CUBLAS_LT, 3361, 6580, 136, 0),
        ("cufft", 18_227, 3527, 8136, 0),
        ("cusparse", 185, 1573, 229, 0),
        (NCCL, 207, 1329, 185, 0),
        ("curand-windows", 11, 143, 10, 0),
        ("curand-arm", 1760, 1624, 309, 0),
        ("cupy", 3, 36, 3, 0),
        ("ggml", 0, 0, 0, 1533),
        ("dpnp", 0, 0, 0, 17_717),
        ("libclc", 0, 0, 0, 2),
    ] {
        let statement = unpacked(path);
        let count = |kind| {
            statement
                .images()
                .filter(|image| image.kind() == kind)
                .count()
        };
        let found = statement
            .modules()
            .filter(|module| module.container() == Container::FatBinary)
            .count();
        let counts = (
            found,
            count(ImageKind::Cubin),
            count(ImageKind::Ptx),
            count(ImageKind::Spirv),
            gaps(&statement),
        );
        assert_eq!(
            counts,
            (fat_binaries, cubins, ptx, spirv, String::new()),
            "{path}"
        );
    }
    let targets = |path| {
        unpacked(path)
            .images()
            .map(Image::target)
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert_eq!((targets("cupy-rocm"), targets("rocrand")), (9, 7));
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn listings_agree_with_cuobjdump() {
    let others = [
        "cublas/nvidia/cublas/lib/libcublas.so.12",
        "curand-arm/nvidia/cu13/lib/libcurand.so.10",
        "torchvision-new/torchvision/_C.so",
    ];
    for path in [
        TORCH,
        CUBLAS_LT,
        NCCL,
        "cupy/cupy/cuda/thrust.cpython-312-x86_64-linux-gnu.so",
    ]
    .into_iter()
    .chain(others)
    {
        let (statement, listing) = (unpacked(path), cuobjdump(&["-lelf", "-lptx", "-all"], path));
        for kind in [ImageKind::Cubin, ImageKind::Ptx] {
            let ending = format!(".{kind}");
            let mut theirs: Vec<_> = listing
                .lines()
                .filter_map(|line| line.strip_suffix(&ending)?.rsplit('.').next())
                .collect();
            // cuobjdump drops the `f`.
            let mut ours: Vec<_> = in_standard_sections(&statement, kind)
                .map(|i| i.target().unwrap().to_string().replace('f', ""))
                .collect();
            theirs.sort_unstable();
            ours.sort_unstable();
            assert_eq!(ours, theirs, "{path}");
        }
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn resources_agree_with_cuobjdump() {
    for path in [TORCH, CUBLAS_LT, "torchvision-new/torchvision/_C.so"] {
        let statement = reader()
            .with_kernels(true)
            .read_path(real("unpacked").join(path))
            .unwrap();
        let kernels = in_standard_sections(&statement, ImageKind::Cubin)
            .flat_map(|image| image.kernels().unwrap());
        let ours = kernels.map(|k| {
            format!(
                "{}:\n  REG:{} STACK:{} SHARED:{}",
                k.name,
                k.registers.unwrap(),
                k.stack.unwrap(),
                k.shared.unwrap()
            )
        });
        let listing = cuobjdump(&["-res-usage", "-all"], path);
        // Only kernels have a bank of parameters.
        let functions = listing
            .split(" Function ")
            .skip(1)
            .filter(|text| text.lines().nth(1).unwrap().contains("CONSTANT[0]"));
        let (mut ours, mut theirs): (Vec<_>, Vec<_>) = (
            ours.collect(),
            functions
                .map(|text| text.split(" LOCAL").next().unwrap())
                .collect(),
        );
        ours.sort_unstable();
        theirs.sort_unstable();
        assert_eq!(ours.len(), theirs.len(), "{path}");
        ours.iter()
            .zip(theirs)
            .for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{path}"));
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn a_package_reads_as_its_folder_and_as_a_stream() {
    for entry in fs::read_dir(real("packages")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let facts = |statement: Statement| {
            let name = |file: &gpuport::File| file.path().rsplit('/').next().unwrap().to_owned();
            statement
                .files()
                .iter()
                .map(|f| {
                    (
                        name(f),
                        f.host(),
                        f.runtimes().to_vec(),
                        f.modules().to_vec(),
                        f.gaps().len(),
                    )
                })
                .collect::<Vec<_>>()
        };
        let expected = facts(unpacked(&name));
        assert!(
            !expected.is_empty() && expected == facts(reader().read_path(package(&name)).unwrap()),
            "{name} as a file"
        );
        assert!(
            expected == facts(reader().read_stream("-", fs::File::open(package(&name)).unwrap())),
            "{name} as a stream"
        );
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn the_torch_wheel_loads_where_its_users_find_that_it_does() {
    let mut statement = reader().read_path(package("torch")).unwrap();
    let environments = [
        "gtx1080",
        "a10 535",
        "rtx5090 565",
        "rtx5090 570",
        "dgxspark",
    ];
    assert_eq!(
        environments.map(|words| outcome(&statement, words)),
        [Partial, Loads, Fails, Loads, Fails]
    );
    assert!(
        !statement.check(&on("gtx1080")).loads()
            && statement
                .unchecked_dependencies()
                .contains(&"nvidia-cublas-cu12")
    );
    statement.append(reader().read_path(package("cublas")).unwrap());
    let verdict = statement.check(&on("h100"));
    assert!(
        verdict.is_expected()
            && verdict.loads()
            && !statement
                .unchecked_dependencies()
                .contains(&"nvidia-cublas-cu12")
    );
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn all_shipping_ptx_parses_and_is_allowed_by_its_header() {
    let mut total = 0;
    for path in [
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
        let (statement, reports) =
            gpuport::ptx::analyze(&reader(), Origin::Path(&real("unpacked").join(path))).unwrap();
        assert_eq!(
            reports.len(),
            statement
                .images()
                .filter(|image| image.kind() == ImageKind::Ptx)
                .count(),
            "{path}"
        );
        for report in &reports {
            let (analysis, header) = (&report.analysis, report.analysis.header().unwrap());
            let refused: Vec<_> = analysis
                .features()
                .iter()
                .filter(|f| f.is_allowed(header.target, header.version) != Some(true))
                .collect();
            assert!(
                report.errors.is_empty() && refused.is_empty(),
                "{path} at {}: {:?} {refused:?}",
                report.offset,
                report.errors
            );
        }
        total += reports.len();
    }
    assert_eq!(total, 9232);
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn ggml_lacks_on_lavapipe_what_the_validation_layer_says() {
    let device =
        gpuport::read_devices(&fs::read(corpus("devices/lavapipe-mesa-26.2.3.json")).unwrap())
            .unwrap()
            .remove(0)
            .into();
    let (statement, rows) = (
        unpacked("ggml"),
        table("devices/lavapipe-mesa-26.2.3.ggml-verdicts.tsv"),
    );
    assert!(!reasons(&statement, &device).is_empty() && rows.len() == 1533);
    for (each, row) in statement.check(&device).files()[0].modules().zip(rows) {
        assert_eq!(
            [each.module.offset(), each.module.size()].map(|n| n.to_string()),
            [row["offset"].clone(), row["size"].clone()]
        );
        let ours: BTreeSet<_> = each
            .verdict
            .reasons()
            .iter()
            .filter(|reason| reason.is_certain())
            .filter_map(|r| r.subject())
            .collect();
        let theirs: BTreeSet<_> = row["missing"].split_whitespace().collect();
        assert!(
            each.module.name().is_some() && (theirs.contains("?") || ours == theirs),
            "{:?}: {ours:?}, not {theirs:?}",
            each.module.name()
        );
    }
}
