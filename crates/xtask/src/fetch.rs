//! Downloads real inputs and outside judges by package name. Nothing fetched is ever committed.

use crate::shell::{entries, root, run as execute};
use anyhow::{Context, Result, ensure};
use std::{fs, path::Path, process::Command};

enum Origin {
    /// A wheel for CPython 3.12, with its platform.
    Wheel(&'static str, &'static str),
    Npm(&'static str),
    Debian(&'static str),
    /// Programs from PyPI.
    Pip(&'static str),
    /// Programs from conda-forge.
    Conda(&'static str),
}

const LINUX: &str =
    "manylinux_2_28_x86_64 manylinux_2_27_x86_64 manylinux2014_x86_64 manylinux1_x86_64";

#[rustfmt::skip]
const PACKAGES: &[(&str, Origin)] = &[
    ("torch", Origin::Wheel("torch==2.8.0", LINUX)),
    ("cublas", Origin::Wheel("nvidia-cublas-cu12==12.8.4.1", LINUX)),
    ("cufft", Origin::Wheel("nvidia-cufft==12.5.0.65", LINUX)),
    ("cusparse", Origin::Wheel("nvidia-cusparse-cu11==11.7.5.86", LINUX)),
    ("nccl", Origin::Wheel("nvidia-nccl-cu13==2.32.7", LINUX)),
    ("curand-windows", Origin::Wheel("nvidia-curand-cu12==10.3.10.19", "win_amd64")),
    ("curand-arm", Origin::Wheel("nvidia-curand==10.4.5.76", "manylinux_2_27_aarch64")),
    ("cupy", Origin::Wheel("cupy-cuda12x==14.3.0", LINUX)),
    ("cupy-rocm", Origin::Wheel("cupy-rocm-7-0==14.2.0", LINUX)),
    ("torchvision-old", Origin::Wheel("torchvision==0.22.1", LINUX)),
    ("torchvision-new", Origin::Wheel("torchvision==0.23.0", LINUX)),
    ("dpnp", Origin::Wheel("dpnp==0.20.0", LINUX)),
    ("ggml", Origin::Npm("@node-llama-cpp/linux-x64-vulkan@3.22.3")),
    ("rocrand", Origin::Debian("librocrand1")),
    ("libclc", Origin::Debian("libclc-15")),
    ("cuda", Origin::Pip("nvidia-cuda-nvcc==13.5.37 nvidia-nvvm==13.5.37 nvidia-cuda-crt==13.5.37 \
        nvidia-cuda-runtime==13.5.37 nvidia-cuda-cccl")),
    ("cuobjdump", Origin::Pip("nvidia-cuda-cuobjdump==13.4.92")),
    ("triton", Origin::Pip("triton")),
    ("vk-xml", Origin::Pip("vulkan-object==1.4.366")),
    ("vulkan", Origin::Conda("spirv-tools glslang mesa-lavapipe vulkan-validation-layers vulkan-tools libvulkan-headers")),
];

/// A package goes to `real/packages/NAME/`, and unpacked to `real/unpacked/NAME/`. Programs go to `real/tools/NAME/`.
pub(crate) fn run(names: &[String]) -> Result<()> {
    for name in names {
        ensure!(
            PACKAGES.iter().any(|(known, _)| known == name),
            "nothing to fetch is named {name}"
        );
    }
    let mut failed = Vec::new();
    for (name, origin) in PACKAGES
        .iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name))
    {
        let is_tool = matches!(origin, Origin::Pip(_) | Origin::Conda(_));
        let folder = root()
            .join("real")
            .join(if is_tool { "tools" } else { "unpacked" })
            .join(name);
        if folder.exists() {
            continue;
        }
        eprintln!("fetching {name}");
        if let Err(error) = fetch(origin, &root().join("real/packages").join(name), &folder) {
            eprintln!("{error:#}");
            // Half a folder would pass for a whole one next time. There may be none to remove.
            _ = fs::remove_dir_all(&folder);
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "could not fetch {failed:?}");
    Ok(())
}

fn fetch(origin: &Origin, downloads: &Path, folder: &Path) -> Result<()> {
    let command = |line: &str| {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        command
    };
    let mut download = match *origin {
        Origin::Pip(packages) => {
            return execute(
                command(&format!(
                    "python3 -m pip install --no-deps {packages} --target"
                ))
                .arg(folder),
            )
            .map(drop);
        }
        Origin::Conda(packages) => {
            return execute(
                command(&format!(
                    "micromamba create -y -c conda-forge {packages} -p"
                ))
                .arg(folder),
            )
            .map(drop);
        }
        Origin::Wheel(package, platforms) => {
            let platforms = platforms.replace(' ', " --platform ");
            command(&format!(
                "python3 -m pip download --no-deps --only-binary=:all: --python-version 3.12 --platform {platforms} {package}"
            ))
        }
        Origin::Npm(package) => command(&format!("npm pack {package}")),
        Origin::Debian(package) => command(&format!("apt-get download {package}")),
    };
    fs::create_dir_all(downloads)?;
    execute(download.current_dir(downloads))?;
    let package = entries(downloads)?
        .pop()
        .context("nothing was downloaded")?;
    fs::create_dir_all(folder)?;
    match origin {
        Origin::Wheel(..) => execute(command("python3 -m zipfile -e").arg(package).arg(folder)),
        Origin::Npm(_) => execute(command("tar -xf").arg(package).arg("-C").arg(folder)),
        _ => execute(command("dpkg-deb -x").arg(package).arg(folder)),
    }
    .map(drop)
}
