//! `gpuport gate`

use crate::context::{Context, error_in_settings, nearest_settings};
use crate::flags::paths::Paths;
use crate::flags::values::{parse_each, vulkan_version};
use crate::reading;
use gpuport::environments::devices_at;
use gpuport::gate::{Gate, Ignore, PathPromise, Promise};
use gpuport::settings::{GateOptions, Settings};
use gpuport::{Catalog, Device};
use gpuport_report::{ErrorReport, GateReport, Status};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    #[command(flatten)]
    flags: GateFlags,

    /// The settings file [default: the nearest gpuport.toml, or pyproject.toml with [tool.gpuport]]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
}

// Each of these overrides the setting of its name.
#[derive(clap::Args)]
struct GateFlags {
    /// The targets that every module must have: "8.0;9.0a;12.0+PTX", "80-real;90", -gencode flags,
    /// or gfx942
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    arch: Vec<String>,

    /// The targets of the files that match GLOB, in place of --arch; a file takes the first match
    #[arg(long, value_name = "GLOB=LIST")]
    arch_for: Vec<String>,

    /// Accept modules that are meant for other GPUs or have no kernels, if their package has each
    /// target
    #[arg(long, alias = "allow-specialized")]
    allow_specialised: bool,

    /// The oldest driver that must load the code, such as 535 or rocm6.3
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    min_driver: Vec<String>,

    /// The most space that the GPU code may take in its files, such as 500MB
    #[arg(long, value_name = "SIZE", value_parser = gpuport::parse_size)]
    max_size: Option<u64>,

    /// The most that each wheel or other input may take as it is downloaded, such as 100MB
    #[arg(long, value_name = "SIZE", value_parser = gpuport::parse_size)]
    max_download: Option<u64>,

    /// The longest that a promised GPU may take, by estimate, to compile all PTX, such as 30s
    #[arg(long, value_name = "TIME", value_parser = gpuport::parse_duration)]
    max_jit: Option<Duration>,

    /// Fail on kernels that only return, print, trap or assert on a promised GPU (implies --deep)
    #[arg(long)]
    no_stubs: bool,

    /// Fail on code for a target that --arch does not list
    #[arg(long)]
    no_extra_targets: bool,

    /// Fail on code that was built for debugging
    #[arg(long)]
    no_debug: bool,

    /// Vulkan versions whose guaranteed features must be enough for every shader
    #[arg(long, value_name = "VERSION", value_delimiter = ',', value_parser = vulkan_version)]
    vulkan: Vec<Device>,

    /// Vulkan profiles that must be enough for every shader, such as roadmap-2024
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Device::profile)]
    profile: Vec<Device>,

    /// Devices that must load every SPIR-V module: a JSON file from vulkaninfo, clinfo or
    /// gpuinfo.org, a Vulkan profile, or a folder of these
    #[arg(long, value_name = "FILE")]
    device: Vec<PathBuf>,

    /// Findings that do not fail the gate: NAME, NAME:GLOB in some paths only, or *:GLOB for all.
    /// NAME@TARGET is for one target only, as in missing-target@7.5:flash/*
    #[arg(long, value_name = "NAME[@TARGET][:GLOB]")]
    ignore: Vec<Ignore>,

    /// Also decompress each image that a promised GPU would use, and check what is in it (slower)
    #[arg(long)]
    deep: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// Annotations for GitHub Actions
    Github,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let settings = match &arguments.config {
        Some(path) => Settings::read(path)?,
        None => nearest_settings()?,
    };
    let catalog = context.catalog_with(&settings)?;
    let options = settings
        .gate_options(catalog)
        .map_err(|error| error_in_settings(&settings, &error))?
        .overridden_by(arguments.flags.into_options(catalog)?);
    let is_deep = options.needs_deep_reading();
    let gate = options.into_gate(catalog);
    require_a_promise(&gate)?;

    let mut reader = context.reader();
    if is_deep {
        reader = reader.with_deep(&gate.environments());
    }
    let inputs = reading::read(&arguments.input.paths, &reader);

    let report = GateReport::new(&inputs, &gate);
    Ok(match arguments.format {
        Format::Text => context.print(&report),
        Format::Github => {
            context.print_with(&report, |out, colour| report.write_github(out, colour))
        }
    })
}

/// A gate that checks nothing would always pass.
fn require_a_promise(gate: &Gate) -> Result<(), ErrorReport> {
    if gate.no_extra_targets && gate.arch.is_empty() && gate.arch_for.is_empty() {
        let message = "--no-extra-targets needs the list of targets; give it with --arch";
        return Err(ErrorReport::new(message));
    }
    if !gate.checks_anything() {
        return Err(ErrorReport::new(
            "there is nothing to check; give --arch, --min-driver or another requirement, \
             here or in gpuport.toml",
        ));
    }
    Ok(())
}

impl GateFlags {
    fn into_options(self, catalog: &'static Catalog) -> Result<GateOptions, ErrorReport> {
        let driver = |text: &str| catalog.driver(text);
        let mut options = GateOptions::default();
        options.arch = promise(&self.arch)?;
        options.arch_for = path_promises(&self.arch_for)?;
        options.allow_specialised = self.allow_specialised;
        options.min_drivers = parse_each("--min-driver", &self.min_driver, driver)?;
        options.max_size = self.max_size;
        options.max_download = self.max_download;
        options.no_extra_targets = self.no_extra_targets;
        options.no_debug = self.no_debug;
        options.max_jit = self.max_jit;
        options.no_stubs = self.no_stubs;
        options.vulkan = self.vulkan;
        options.profiles = self.profile;
        for path in &self.device {
            options.devices.extend(devices_at(path)?);
        }
        options.ignore = self.ignore;
        options.deep = self.deep;
        Ok(options)
    }
}

/// The values of every `--arch`, as one list.
fn promise(values: &[String]) -> Result<Promise, ErrorReport> {
    if values.is_empty() {
        return Ok(Promise::default());
    }
    let list = values.join(" ");
    list.parse()
        .map_err(|error| ErrorReport::in_text("--arch", &list, &error))
}

fn path_promises(values: &[String]) -> Result<Vec<PathPromise>, ErrorReport> {
    let parse = |value: &String| {
        let entry = value.parse();
        entry.map_err(|error| ErrorReport::in_text("--arch-for", value, &error))
    };
    values.iter().map(parse).collect()
}
