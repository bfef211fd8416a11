//! `gpuport list`

use crate::args::Options;
use crate::commands::check::text::file_in_words;
use crate::inputs::{self, Inputs, Paths};
use crate::json::{FileHead, PathError, string, strings};
use crate::output::{Report, Status};
use crate::text::{BOLD, DOUBT, counted, grouped, joined, paint, plain, shortened, version_of};
use gpuport::filter::Filter;
use gpuport::{File, Image, ImageKind, Kernel, Module, Role, Target};
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::HashMap;
use std::io::{self, Write};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// List each image's kernels and their resources
    #[arg(long)]
    kernels: bool,
    #[command(flatten)]
    filter: FilterArguments,
}

#[derive(clap::Args)]
pub(crate) struct FilterArguments {
    /// Only images for these targets, such as sm_90a or gfx942
    #[arg(long, value_delimiter = ',')]
    target: Vec<Target>,
    /// Only images of these kinds, such as cubin or ptx
    #[arg(long, value_delimiter = ',')]
    kind: Vec<ImageKind>,
    /// Only kernels whose mangled or demangled name contains this text, or matches this glob
    #[arg(long, value_name = "NAME")]
    kernel: Vec<String>,
}

impl FilterArguments {
    pub(crate) fn filter(&self) -> Filter {
        Filter::default()
            .with_targets(&self.target)
            .with_kinds(&self.kind)
            .with_kernels(&self.kernel)
    }
}

pub(crate) struct Listing {
    inputs: Inputs,
    filter: Filter,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Listing {
    let reader = inputs::reader(options)
        .with_kernels(arguments.kernels || !arguments.filter.kernel.is_empty());
    Listing {
        inputs: Inputs::read(&arguments.paths.paths, reader),
        filter: arguments.filter.filter(),
    }
}

type Selected<'a> = (&'a Module, Vec<(usize, &'a Image)>);

impl Listing {
    fn modules<'a>(&self, file: &'a File) -> Vec<Selected<'a>> {
        let images = |module: &'a Module| {
            module
                .images()
                .iter()
                .enumerate()
                .filter(|(_, i)| self.filter.takes(i))
                .collect()
        };
        let all = file.modules().iter().map(|module| (module, images(module)));
        all.filter(|(_, images): &Selected<'_>| !images.is_empty() || self.filter.takes_all())
            .collect()
    }

    fn kernels<'a>(&'a self, image: &'a Image) -> Option<impl Iterator<Item = &'a Kernel>> {
        Some(
            image
                .kernels()?
                .iter()
                .filter(|kernel| self.filter.takes_kernel(&kernel.name)),
        )
    }

    fn write_module(&self, (module, images): &Selected<'_>, out: &mut dyn Write) -> io::Result<()> {
        let role = Some(module.role())
            .filter(|&role| role != Role::Loadable)
            .map(|role| role.as_str());
        let details = [module.section(), module.name(), role]
            .into_iter()
            .flatten()
            .map(|text| format!("  {}", shortened(text, 200)));
        writeln!(
            out,
            "  module at {:#x}{}",
            module.offset(),
            joined(details, "")
        )?;
        // A module's images mostly share their kernels, and demangling is the slow part.
        let mut names = HashMap::new();
        let mut name_of = |mangled| {
            names
                .entry(mangled)
                .or_insert_with(|| plain(&gpuport::demangle(mangled)).into_owned())
                .clone()
        };
        for (index, image) in images {
            let (target, version) = (
                joined(image.target(), ""),
                version_of(image).unwrap_or_default(),
            );
            let (stored, size, debug) = (
                grouped(image.stored_size()),
                grouped(image.size()),
                if image.is_debug() { "  debug" } else { "" },
            );
            writeln!(
                out,
                "    {index:>2}  {:<6} {target:<8} {version:<5} {:<5} {stored:>11} {size:>12} bytes{debug}",
                image.kind(),
                image.compression()
            )?;
            for kernel in self.kernels(image).into_iter().flatten() {
                let (registers, shared, stack) = (
                    figure(kernel.registers),
                    figure(kernel.shared),
                    figure(kernel.stack),
                );
                writeln!(
                    out,
                    "          registers {registers:>3}  shared {shared:>6}  stack {stack:>5}  {}",
                    name_of(&kernel.name)
                )?;
            }
        }
        for uneven in gpuport::filter::uneven_kernels(module)
            .iter()
            .filter(|uneven| self.filter.takes_kernel(uneven.name))
        {
            writeln!(
                out,
                "    {} {}: {}",
                paint(DOUBT, "missing for"),
                joined(&uneven.missing, ", "),
                name_of(uneven.name)
            )?;
        }
        Ok(())
    }

    fn module_json<'a>(&'a self, (module, images): Selected<'a>) -> ListedModule<'a> {
        let kernel = |kernel: &'a Kernel| ListedKernel {
            name: &kernel.name,
            registers: kernel.registers,
            shared: kernel.shared,
            stack: kernel.stack,
            constant_banks: kernel
                .constant_banks
                .iter()
                .map(|&(bank, size)| ConstantBank { bank, size })
                .collect(),
            size: kernel.size,
        };
        let images = images.into_iter().map(|(index, image)| ListedImage {
            index,
            kind: image.kind().as_str(),
            target: string(image.target()),
            version: version_of(image),
            compression: image.compression().as_str(),
            stored_size: image.stored_size(),
            size: image.size(),
            debug: image.is_debug(),
            kernels: self
                .kernels(image)
                .map(|kernels| kernels.map(kernel).collect()),
        });
        let uneven = gpuport::filter::uneven_kernels(module)
            .into_iter()
            .filter(|uneven| self.filter.takes_kernel(uneven.name));
        ListedModule {
            offset: module.offset(),
            size: module.size(),
            container: module.container().as_str(),
            role: module.role().as_str(),
            section: module.section(),
            name: module.name(),
            images: images.collect(),
            uneven_kernels: uneven
                .map(|uneven| UnevenKernel {
                    name: uneven.name,
                    missing: strings(uneven.missing),
                })
                .collect(),
        }
    }
}

fn figure(value: Option<impl ToString>) -> String {
    string(value).unwrap_or_else(|| "-".into())
}

impl Report for Listing {
    fn status(&self) -> Status {
        self.inputs.status()
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.inputs.statement.files().is_empty() && !self.inputs.is_unread() {
            writeln!(out, "no GPU code")?;
        }
        for file in self.inputs.statement.files() {
            let modules = self.modules(file);
            let images = counted(
                modules
                    .iter()
                    .map(|(_, images)| images.len())
                    .sum::<usize>(),
                "image",
            );
            writeln!(
                out,
                "{}: {}, {images}",
                paint(BOLD, file_in_words(file)),
                counted(modules.len(), "module")
            )?;
            modules
                .iter()
                .try_for_each(|module| self.write_module(module, out))?;
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        let files = self.inputs.statement.files().iter().map(|file| ListedFile {
            head: file.into(),
            modules: self
                .modules(file)
                .into_iter()
                .map(|each| self.module_json(each))
                .collect(),
        });
        List {
            files: files.collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct List<'a> {
    files: Vec<ListedFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedFile<'a> {
    #[serde(flatten)]
    head: FileHead<'a>,
    modules: Vec<ListedModule<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedModule<'a> {
    offset: u64,
    size: u64,
    container: &'static str,
    role: &'static str,
    section: Option<&'a str>,
    name: Option<&'a str>,
    images: Vec<ListedImage<'a>>,
    /// With `--kernels`: those that some of the module's targets lack.
    uneven_kernels: Vec<UnevenKernel<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedImage<'a> {
    index: usize,
    kind: &'static str,
    target: Option<String>,
    /// The PTX, SPIR-V or code object version, or a cubin's toolkit: `12.8`, or `12.x` if it was not read whole.
    version: Option<String>,
    compression: &'static str,
    stored_size: u64,
    size: u64,
    debug: bool,
    /// With `--kernels`, for the kinds whose kernels can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Vec<ListedKernel<'a>>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedKernel<'a> {
    name: &'a str,
    registers: Option<u32>,
    shared: Option<u64>,
    stack: Option<u32>,
    constant_banks: Vec<ConstantBank>,
    size: u64,
}

#[derive(Serialize, JsonSchema)]
struct ConstantBank {
    bank: u8,
    size: u64,
}

#[derive(Serialize, JsonSchema)]
struct UnevenKernel<'a> {
    name: &'a str,
    missing: Vec<String>,
}
