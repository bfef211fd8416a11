//! The bundles to ask about: what clang writes, and clang's code under other ids and headers.

use crate::shell::{self, fetched, root};
use anyhow::Result;
use gpuport_offload::assemble;
use gpuport_offload::layout::{CompressedHeaderV1, CompressedHeaderV2, CompressedPrefix};
use std::fs;
use std::path::Path;
use std::process::Command;
use zerocopy::IntoBytes;

/// Each is built plain, and compressed in versions 2 and 3.
struct Build {
    name: &'static str,
    targets: &'static str,
    code_object_version: u8,
}

const BUILDS: [Build; 8] = [
    build("cov4", "gfx906,gfx1030", 4),
    build("cov5", "gfx90a,gfx942,gfx1100", 5),
    build("cov6", "gfx908,gfx1201", 6),
    build("recent", "gfx1151,gfx1152,gfx950", 5),
    build("xnack", "gfx90a:xnack+,gfx90a:xnack-,gfx942:xnack+", 5),
    build("sramecc", "gfx906:sramecc-,gfx90a:sramecc+:xnack-", 5),
    build("generic", "gfx11-generic,gfx10-3-generic,gfx9-generic", 6),
    build("generic-and-own", "gfx11-generic,gfx1101", 6),
];

const fn build(name: &'static str, targets: &'static str, code_object_version: u8) -> Build {
    Build {
        name,
        targets,
        code_object_version,
    }
}

/// Bundles that clang does not write: each has a name, and entries of an id and its code's target.
const RELABELLED: [(&str, &[(&str, &str)]); 10] = [
    ("kind-sycl", &[("sycl-amdgcn-amd-amdhsa--gfx90a", "gfx90a")]),
    ("kind-hip", &[("hip-amdgcn-amd-amdhsa--gfx90a", "gfx90a")]),
    (
        "kind-openmp",
        &[("openmp-amdgcn-amd-amdhsa--gfx90a", "gfx90a")],
    ),
    (
        "triple-short",
        &[("hipv4-amdgcn-amd-amdhsa-gfx90a", "gfx90a")],
    ),
    (
        "triple-unknown",
        &[("hipv4-amdgcn-amd-amdhsa-unknown-gfx90a", "gfx90a")],
    ),
    (
        "triple-amdgpu",
        &[("hipv4-amdgpu9.0a-amd-amdhsa--gfx90a", "gfx90a")],
    ),
    (
        "other-processor",
        &[("hipv4-amdgcn-amd-amdhsa--gfx942", "gfx90a")],
    ),
    (
        "narrower-id",
        &[("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+", "gfx90a")],
    ),
    (
        "wider-id",
        &[("hipv4-amdgcn-amd-amdhsa--gfx90a", "gfx90a:xnack+")],
    ),
    (
        "first-fit",
        &[
            ("hipv4-amdgcn-amd-amdhsa--gfx90a", "gfx90a"),
            ("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+", "gfx90a:xnack+"),
        ],
    ),
];

pub(super) fn write_all(folder: &Path) -> Result<()> {
    for build in BUILDS {
        let compile = |ending: &str| {
            let output = folder.join(format!("{}.{ending}", build.name));
            clang(build.targets, build.code_object_version, &output)
        };
        shell::run(&mut compile("bundle")?)?;
        for version in ["2", "3"] {
            let mut clang = compile(&format!("v{version}.ccob"))?;
            clang.env("COMPRESSED_BUNDLE_FORMAT_VERSION", version);
            shell::run(clang.arg("--offload-compress"))?;
        }
    }
    let plain = fs::read(folder.join("cov5.bundle"))?;
    fs::write(folder.join("cov5.v1.ccob"), compress_as_version_1(&plain)?)?;

    for (name, entries) in RELABELLED {
        let plain = relabelled(entries)?;
        fs::write(
            folder.join(format!("{name}.v2.ccob")),
            compress_as_version_2(&plain)?,
        )?;
        fs::write(folder.join(format!("{name}.bundle")), plain)?;
    }
    Ok(())
}

fn clang(targets: &str, code_object_version: u8, output: &Path) -> Result<Command> {
    let programs = fetched("tools/clang/bin")?;
    let mut clang = Command::new(programs.join("clang-22"));
    clang.current_dir(root().join("corpus/sources"));
    clang.env("PATH", programs);
    clang.args([
        "-x",
        "hip",
        "-O2",
        "--cuda-device-only",
        "-nogpulib",
        "-nogpuinc",
    ]);
    // The code must not depend on where the checkout is.
    clang.args(["-fno-ident", "-fuse-cuid=none", "kernel.hip"]);
    clang.arg(format!("--offload-arch={targets}"));
    clang.arg(format!("-mcode-object-version={code_object_version}"));
    clang.arg("-o").arg(output);
    Ok(clang)
}

fn relabelled(entries: &[(&str, &str)]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("code.hsaco");
    let mut objects = Vec::new();
    for (_, target) in entries {
        shell::run(clang(target, 5, &output)?.arg("--no-gpu-bundle-output"))?;
        objects.push(fs::read(&output)?);
    }

    let mut images = vec![("host-x86_64-unknown-linux-gnu-", &[][..])];
    for ((id, _), object) in entries.iter().zip(&objects) {
        images.push((id, object));
    }
    Ok(assemble::bundle(&images))
}

fn prefix(version: u16) -> CompressedPrefix {
    CompressedPrefix {
        magic: CompressedPrefix::MAGIC,
        version: version.into(),
        method: CompressedPrefix::ZSTD.into(),
    }
}

/// As clang 18 did.
fn compress_as_version_1(plain: &[u8]) -> Result<Vec<u8>> {
    let header = CompressedHeaderV1 {
        prefix: prefix(1),
        decoded_size: u32::try_from(plain.len())?.into(),
        hash: [0; 8],
    };
    Ok([header.as_bytes(), &zstd::bulk::compress(plain, 0)?].concat())
}

fn compress_as_version_2(plain: &[u8]) -> Result<Vec<u8>> {
    let frame = zstd::bulk::compress(plain, 0)?;
    let header = CompressedHeaderV2 {
        prefix: prefix(2),
        stored_size: u32::try_from(size_of::<CompressedHeaderV2>() + frame.len())?.into(),
        decoded_size: u32::try_from(plain.len())?.into(),
        hash: [0; 8],
    };
    Ok([header.as_bytes(), &frame].concat())
}
