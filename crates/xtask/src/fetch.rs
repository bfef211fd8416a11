//! Downloads real inputs and vendors' tools by package name. Nothing fetched is ever committed.
//!
//! A package goes to `real/packages/NAME/`, and is unpacked in `real/unpacked/NAME/`. Tools are
//! installed in `real/tools/NAME/`, and a whole Python environment in `real/NAME/`.

use crate::shell::{self, entries, root};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Something to fetch, under the name of its folder.
struct Item {
    name: &'static str,
    source: Source,
}

enum Source {
    Package(Package),
    Tools(Tools),
    /// A virtual environment with this package and all that it depends on.
    Environment(&'static str),
}

/// One archive, which is an input to gpuport both packed and unpacked.
enum Package {
    /// A wheel for CPython 3.12, for any of these platforms.
    Wheel {
        requirement: &'static str,
        platforms: &'static [&'static str],
    },
    Npm(&'static str),
    Debian(&'static str),
}

/// Programs to compare gpuport with, or to derive its tables from.
enum Tools {
    Pip(&'static [&'static str]),
    CondaForge(&'static [&'static str]),
}

const LINUX: &[&str] = &[
    "manylinux_2_28_x86_64",
    "manylinux_2_27_x86_64",
    "manylinux_2_31_x86_64",
    "manylinux_2_24_x86_64",
    "manylinux2014_x86_64",
    "manylinux1_x86_64",
];
const LINUX_ARM: &[&str] = &["manylinux_2_27_aarch64"];
const WINDOWS: &[&str] = &["win_amd64"];

const CUDA_COMPILER: &[&str] = &[
    "nvidia-cuda-nvcc==13.5.37",
    "nvidia-nvvm==13.5.37",
    "nvidia-cuda-crt==13.5.37",
    "nvidia-cuda-runtime==13.5.37",
    "nvidia-cuda-cccl",
];
const POCL: &[&str] = &["pocl-cpu=7.1", "ocl-icd", "clinfo", "opencl-headers"];
const VULKAN_TOOLS: &[&str] = &[
    "spirv-tools",
    "glslang",
    "mesa-lavapipe",
    "vulkan-validation-layers",
    "vulkan-tools",
    "libvulkan-headers",
];

const ITEMS: &[Item] = &[
    wheel("torch", "torch==2.8.0", LINUX),
    wheel("cublas", "nvidia-cublas-cu12==12.8.4.1", LINUX),
    wheel("cufft", "nvidia-cufft==12.5.0.65", LINUX),
    wheel("cusparse", "nvidia-cusparse-cu11==11.7.5.86", LINUX),
    wheel("nccl", "nvidia-nccl-cu13==2.32.7", LINUX),
    wheel("curand-windows", "nvidia-curand-cu12==10.3.10.19", WINDOWS),
    wheel("runtime-windows", "nvidia-cuda-runtime==13.5.37", WINDOWS),
    wheel("curand-arm", "nvidia-curand==10.4.5.76", LINUX_ARM),
    wheel("cupy", "cupy-cuda12x==14.3.0", LINUX),
    wheel("cupy-rocm", "cupy-rocm-7-0==14.2.0", LINUX),
    wheel("torchvision-old", "torchvision==0.22.1", LINUX),
    wheel("torchvision-new", "torchvision==0.23.0", LINUX),
    wheel("xformers", "xformers==0.0.32.post2", LINUX),
    wheel("dpnp", "dpnp==0.20.0", LINUX),
    package(
        "ggml",
        Package::Npm("@node-llama-cpp/linux-x64-vulkan@3.22.3"),
    ),
    package("rocrand", Package::Debian("librocrand1")),
    package("libclc", Package::Debian("libclc-15")),
    Item {
        name: "vllm-env",
        source: Source::Environment("vllm==0.19.1"),
    },
    tools("cuda", Tools::Pip(CUDA_COMPILER)),
    tools("cuobjdump", Tools::Pip(&["nvidia-cuda-cuobjdump==13.4.92"])),
    tools("triton", Tools::Pip(&["triton"])),
    tools("vk-xml", Tools::Pip(&["vulkan-object==1.4.366"])),
    tools(
        "clang",
        Tools::CondaForge(&["clang-22", "clang-tools=22", "llvm-tools=22", "lld=22"]),
    ),
    tools("comgr-6.0", Tools::CondaForge(&["rocm-comgr=6.0.2"])),
    tools("comgr-6.1", Tools::CondaForge(&["rocm-comgr=6.1.0"])),
    tools("comgr-6.3", Tools::CondaForge(&["rocm-comgr=6.3.3"])),
    tools("libdrm", Tools::CondaForge(&["libdrm=2.4.129"])),
    tools("pocl", Tools::CondaForge(POCL)),
    tools("vulkan", Tools::CondaForge(VULKAN_TOOLS)),
];

const fn wheel(
    name: &'static str,
    requirement: &'static str,
    platforms: &'static [&'static str],
) -> Item {
    let wheel = Package::Wheel {
        requirement,
        platforms,
    };
    package(name, wheel)
}

const fn package(name: &'static str, package: Package) -> Item {
    let source = Source::Package(package);
    Item { name, source }
}

const fn tools(name: &'static str, tools: Tools) -> Item {
    let source = Source::Tools(tools);
    Item { name, source }
}

/// Fetches the items with these names, or all if there are none. What is there already is kept.
pub(crate) fn run(names: &[String]) -> Result<()> {
    let mut failed = Vec::new();
    for item in select(names)? {
        let folder = item.folder();
        if folder.exists() {
            continue;
        }

        eprintln!("fetching {}", item.name);
        if let Err(error) = item.fetch(&folder) {
            eprintln!("{error:#}");
            failed.push(item.name);
            // Half a folder would pass for a whole one next time.
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
        }
    }
    ensure!(failed.is_empty(), "could not fetch {}", failed.join(", "));
    Ok(())
}

/// The path of a wheel for x86-64 Linux, which is downloaded to `real/stacks/` unless it is there.
pub(crate) fn linux_wheel(requirement: &str) -> Result<PathBuf> {
    let folder = root()
        .join("real/stacks")
        .join(requirement.replace("==", "-"));
    fs::create_dir_all(&folder)?;
    if entries(&folder)?.is_empty() {
        eprintln!("fetching {requirement}");
        shell::run(download_wheel(requirement, LINUX).current_dir(&folder))?;
    }
    entries(&folder)?.pop().context("nothing was downloaded")
}

fn download_wheel(requirement: &str, platforms: &[&str]) -> Command {
    let mut pip = command("python3", &["-m", "pip", "download", "--no-deps"]);
    pip.args(["--only-binary=:all:", "--python-version", "3.12"]);
    for platform in platforms {
        pip.args(["--platform", platform]);
    }
    pip.arg(requirement);
    pip
}

fn select(names: &[String]) -> Result<Vec<&'static Item>> {
    if names.is_empty() {
        return Ok(ITEMS.iter().collect());
    }
    let find = |name: &String| {
        let item = ITEMS.iter().find(|item| item.name == name);
        item.with_context(|| format!("nothing to fetch is named {name}"))
    };
    names.iter().map(find).collect()
}

impl Item {
    /// The folder that exists once the item has been fetched.
    fn folder(&self) -> PathBuf {
        let parent = match self.source {
            Source::Package(_) => "real/unpacked",
            Source::Tools(_) => "real/tools",
            Source::Environment(_) => "real",
        };
        root().join(parent).join(self.name)
    }

    fn fetch(&self, folder: &Path) -> Result<()> {
        match &self.source {
            Source::Tools(tools) => {
                shell::run(&mut tools.install_command(folder))?;
            }
            Source::Environment(requirement) => {
                shell::run(command("python3", &["-m", "venv", "--without-pip"]).arg(folder))?;
                let mut pip = command("python3", &["-m", "pip", "--python"]);
                shell::run(
                    pip.arg(folder)
                        .args(["install", "--no-compile", requirement]),
                )?;
            }
            Source::Package(package) => {
                let downloads = root().join("real/packages").join(self.name);
                fs::create_dir_all(&downloads)?;
                shell::run(package.download_command().current_dir(&downloads))?;
                let archive = entries(&downloads)?.pop();
                let archive = archive.context("nothing was downloaded")?;

                fs::create_dir_all(folder)?;
                shell::run(package.unpack_command(&archive).arg(folder))?;
            }
        }
        Ok(())
    }
}

impl Package {
    /// Downloads into the current directory.
    fn download_command(&self) -> Command {
        match *self {
            Self::Wheel {
                requirement,
                platforms,
            } => download_wheel(requirement, platforms),
            Self::Npm(name) => command("npm", &["pack", name]),
            Self::Debian(name) => command("apt-get", &["download", name]),
        }
    }

    /// Lacks only its last argument, the folder to unpack into.
    fn unpack_command(&self, archive: &Path) -> Command {
        let mut unpack = match self {
            Self::Wheel { .. } => command("python3", &["-m", "zipfile", "-e"]),
            Self::Npm(_) => command("tar", &["-xf"]),
            Self::Debian(_) => command("dpkg-deb", &["-x"]),
        };
        unpack.arg(archive);
        if let Self::Npm(_) = self {
            unpack.arg("-C");
        }
        unpack
    }
}

impl Tools {
    fn install_command(&self, folder: &Path) -> Command {
        match *self {
            Self::Pip(packages) => {
                let mut pip = command("python3", &["-m", "pip", "install", "--no-deps"]);
                pip.args(packages).arg("--target").arg(folder);
                pip
            }
            Self::CondaForge(packages) => {
                let mut mamba = command("micromamba", &["create", "-y", "-c", "conda-forge"]);
                mamba.args(packages).arg("-p").arg(folder);
                mamba
            }
        }
    }
}

fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn no_two_items_share_a_name() {
        let names: HashSet<_> = ITEMS.iter().map(|item| item.name).collect();
        assert_eq!(names.len(), ITEMS.len());
    }

    #[test]
    fn names_select_items() {
        let selected = select(&["cuobjdump".into(), "torch".into()]).unwrap();
        assert!(selected[0].folder().ends_with("real/tools/cuobjdump"));
        assert!(selected[1].folder().ends_with("real/unpacked/torch"));
        assert_eq!(selected.len(), 2);
    }

    #[test]
    fn an_unknown_name_is_an_error() {
        let error = select(&["trch".into()]).err().unwrap();
        assert_eq!(error.to_string(), "nothing to fetch is named trch");
    }

    #[test]
    fn pip_is_given_each_platform_with_its_own_flag() {
        let wheel = Package::Wheel {
            requirement: "a==1",
            platforms: &["one", "two"],
        };
        let command = wheel.download_command();
        let arguments: Vec<_> = command.get_args().flat_map(|word| word.to_str()).collect();
        assert!(arguments.ends_with(&["--platform", "one", "--platform", "two", "a==1"]));
    }
}
