//! `list` for people. Columns have fixed widths, so that lines can be written as they come.

use crate::analysis::image_version::ImageVersion;
use crate::list::analysis::{Listing, TakenImage, TakenModule, max_threads};
use crate::text::code::file_in_words;
use crate::text::escape;
use crate::text::lists::{joined, or_else};
use crate::text::numbers::{counted, grouped};
use crate::text::printer::Printer;
use crate::text::style::Style;
use foldhash::HashMap;
use gpuport::{File, Image, Kernel, Module, Role};
use std::io::{self, Write};

const LONGEST_NAME: usize = 200;

/// Demangled names. A module's images mostly share their kernels, and demangling is the slow part.
#[derive(Default)]
struct KernelNames<'a>(HashMap<&'a str, String>);

impl<'a> KernelNames<'a> {
    fn get(&mut self, mangled: &'a str) -> &str {
        let demangle = || escape::terminal(&gpuport::demangle(mangled)).into_owned();
        self.0.entry(mangled).or_insert_with(demangle)
    }
}

pub(super) fn write(listing: Listing<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if listing.files().is_empty() && !listing.inputs.has_only_errors() {
        writeln!(out, "no GPU code")?;
    }
    for file in listing.files() {
        write_file(listing, file, out)?;
    }
    Ok(())
}

fn write_file(listing: Listing<'_>, file: &File, out: &mut Printer<'_>) -> io::Result<()> {
    let modules = listing.modules(file);
    let image_count: usize = modules.iter().map(|taken| taken.images.len()).sum();

    let name = out.paint(Style::Heading, &file_in_words(file));
    let module_count = counted(modules.len(), "module");
    let image_count = counted(image_count, "image");
    writeln!(out, "{name}: {module_count}, {image_count}")?;

    for module in &modules {
        write_module(listing, module, out)?;
    }
    Ok(())
}

fn write_module(
    listing: Listing<'_>,
    taken: &TakenModule<'_>,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    write_module_heading(taken.module, out)?;

    let mut names = KernelNames::default();
    for &image in &taken.images {
        write_image(image, out)?;
        for kernel in listing.kernels(image.image).into_iter().flatten() {
            write_kernel(kernel, image.image, names.get(&kernel.name), out)?;
        }
    }
    for kernel in listing.uneven_kernels(taken.module) {
        let label = out.paint(Style::Doubtful, "missing for");
        let targets = joined(&kernel.missing, ", ");
        writeln!(out, "    {label} {targets}: {}", names.get(kernel.name))?;
    }
    Ok(())
}

fn write_module_heading(module: &Module, out: &mut Printer<'_>) -> io::Result<()> {
    write!(out, "  module at {:#x}", module.offset())?;
    for name in [module.section(), module.name()].into_iter().flatten() {
        write!(out, "  {}", escape::shortened(name, LONGEST_NAME))?;
    }
    if module.role() != Role::Loadable {
        write!(out, "  {}", module.role())?;
    }
    writeln!(out)
}

fn write_image(taken: TakenImage<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let image = taken.image;
    writeln!(
        out,
        "    {index:>2}  {kind:<6} {target:<8} {version:<5} {compression:<5} \
         {stored_size:>11} {size:>12} bytes{debug}",
        index = taken.index,
        kind = image.kind(),
        target = or_else(image.target(), ""),
        version = or_else(ImageVersion::of(image), ""),
        compression = image.compression(),
        stored_size = grouped(image.stored_size()),
        size = grouped(image.size()),
        debug = if image.is_debug() { "  debug" } else { "" },
    )
}

fn write_kernel(
    kernel: &Kernel,
    image: &Image,
    name: &str,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let registers = or_else(kernel.registers, "-");
    let shared = or_else(kernel.shared.or(kernel.static_shared), "-");
    let stack = or_else(kernel.stack, "-");
    let threads = or_else(max_threads(kernel, image), "-");
    write!(
        out,
        "          registers {registers:>3}  shared {shared:>6}  stack {stack:>5}  \
         threads {threads:>4}  "
    )?;

    if let Some(cluster) = kernel.cluster {
        write!(out, "cluster {cluster}  ")?;
    }
    if kernel.body.is_stub() {
        let mark = out.paint(Style::Doubtful, &format!("stub, {}", kernel.body));
        write!(out, "{mark}  ")?;
    }
    writeln!(out, "{name}")
}
