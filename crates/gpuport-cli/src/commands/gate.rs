//! `gpuport gate`

use crate::args::Options;
use crate::commands::check::text::file_in_words;
use crate::inputs::{self, Inputs, Paths};
use crate::json::PathError;
use crate::output::{Report, Status};
use crate::text::{BAD, GOOD, counted, module_in_words, paint, plain, pointed};
use gpuport::gate::{Finding, Gate, Ignore, Promise};
use gpuport::{Device, Driver, VulkanVersion};
use schemars::JsonSchema;
use serde::Serialize;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MODULES_SHOWN: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// The promised targets: "8.0;9.0a;12.0+PTX", "80-real;90", -gencode flags, or gfx942
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    arch: Vec<String>,
    /// The oldest driver that must do, such as 535 or rocm6.3
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    min_driver: Vec<Driver>,
    /// The most GPU code, as stored, such as 500MB
    #[arg(long, value_name = "SIZE", value_parser = gpuport::parse_size)]
    max_size: Option<u64>,
    /// Refuse targets beyond the promise
    #[arg(long)]
    no_extra_targets: bool,
    /// Refuse debug builds
    #[arg(long)]
    no_debug: bool,
    /// Vulkan versions that every shader must fit
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    vulkan: Vec<VulkanVersion>,
    /// Vulkan profiles that every shader must fit
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Device::profile)]
    profile: Vec<Device>,
    /// Let findings pass: NAME, NAME:GLOB or *:GLOB
    #[arg(long, value_name = "NAME[:GLOB]")]
    ignore: Vec<Ignore>,
    /// The settings file [default: the nearest gpuport.toml, or pyproject.toml with [tool.gpuport]]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How to print findings
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    /// Annotations for GitHub Actions
    Github,
}

struct Gated<'a> {
    inputs: &'a Inputs,
    findings: Vec<Finding<'a>>,
    format: Format,
}

fn read_settings(path: &Path) -> Result<Option<Gate>, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let is_project = path
        .file_name()
        .is_some_and(|name| name == "pyproject.toml");
    let read = if is_project {
        Gate::from_pyproject(&bytes)
    } else {
        Gate::from_settings(&bytes).map(Some)
    };
    read.map_err(|error| {
        pointed(
            &path.to_string_lossy(),
            &gpuport::decode_text(&bytes),
            &error,
        )
    })
}

fn settings(named: Option<&Path>) -> Result<Gate, String> {
    if let Some(path) = named {
        return read_settings(path)?
            .ok_or_else(|| format!("{} has no [tool.gpuport]", path.display()));
    }
    let here = std::env::current_dir().unwrap_or_default();
    let candidates = here
        .ancestors()
        .flat_map(|folder| ["gpuport.toml", "pyproject.toml"].map(|name| folder.join(name)));
    let nearest = candidates
        .filter(|path| path.is_file())
        .find_map(|path| read_settings(&path).transpose());
    nearest.unwrap_or_else(|| Ok(Gate::default()))
}

/// A flag replaces the setting of its name, except that `--ignore` adds to it.
pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<Status, String> {
    let mut gate = settings(arguments.config.as_deref())?;
    if !arguments.arch.is_empty() {
        let list = arguments.arch.join(" ");
        gate.arch = list
            .parse::<Promise>()
            .map_err(|error| pointed("--arch", &list, &error))?;
    }
    if !arguments.min_driver.is_empty() {
        gate.min_drivers.clone_from(&arguments.min_driver);
    }
    if !arguments.vulkan.is_empty() || !arguments.profile.is_empty() {
        let versions = arguments
            .vulkan
            .iter()
            .map(|&version| Device::vulkan(version).map_err(|error| error.to_string()));
        gate.profiles = versions
            .chain(arguments.profile.iter().cloned().map(Ok))
            .collect::<Result<_, _>>()?;
    }
    gate.max_size = arguments.max_size.or(gate.max_size);
    gate.no_extra_targets |= arguments.no_extra_targets;
    gate.no_debug |= arguments.no_debug;
    gate.ignore.extend(arguments.ignore.iter().cloned());
    if !gate.checks_anything() || (gate.no_extra_targets && gate.arch.is_empty()) {
        return Err(
            "there is no promise to hold it to; give --arch, or settings in gpuport.toml".into(),
        );
    }
    let inputs = Inputs::read(&arguments.paths.paths, inputs::reader(options));
    Ok(Gated {
        inputs: &inputs,
        findings: gate.run(&inputs.statement),
        format: arguments.format,
    }
    .print(options))
}

impl Gated<'_> {
    fn passes(&self) -> bool {
        self.status() == Status::Success && self.inputs.errors.is_empty()
    }
}

fn lines(finding: &Finding<'_>) -> Vec<String> {
    let place = finding
        .file
        .map(|file| format!("{}: ", file_in_words(file)))
        .unwrap_or_default();
    let mut lines = vec![format!("{place}{}", plain(&finding.message))];
    lines.extend(
        finding
            .modules
            .iter()
            .take(MODULES_SHOWN)
            .map(|module| module_in_words(module)),
    );
    let more = finding.modules.len().saturating_sub(MODULES_SHOWN);
    lines.extend((more > 0).then(|| format!("and {}", counted(more, "more module"))));
    lines
}

/// The lines hold no control character, so only `%` and a property's separators need escaping.
fn annotation(finding: &Finding<'_>) -> String {
    let message = lines(finding)
        .iter()
        .map(|line| line.replace('%', "%25"))
        .collect::<Vec<_>>()
        .join("%0A");
    let file = finding
        .file
        .map(|file| plain(file.path().split("!/").next().unwrap_or_default()).replace('%', "%25"));
    let file = file
        .map(|path| format!("file={},", path.replace(':', "%3A").replace(',', "%2C")))
        .unwrap_or_default();
    format!(
        "::error {file}title=gpuport {}::{message}",
        finding.rule.as_str()
    )
}

impl Report for Gated<'_> {
    fn status(&self) -> Status {
        let standing = self.findings.iter().filter(|finding| !finding.ignored);
        standing
            .map(|finding| {
                if finding.rule.is_certain() {
                    Status::Failure
                } else {
                    Status::Unknown
                }
            })
            .max()
            .unwrap_or(Status::Success)
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (ignored, standing): (Vec<_>, Vec<_>) = self.findings.iter().partition(|it| it.ignored);
        for finding in &standing {
            match self.format {
                Format::Github => writeln!(out, "{}", annotation(finding))?,
                Format::Text => writeln!(
                    out,
                    "{}: {}",
                    paint(BAD, finding.rule.as_str()),
                    lines(finding).join("\n    ")
                )?,
            }
        }
        let outcome = if self.passes() {
            paint(GOOD, "passes")
        } else {
            paint(BAD, "does not pass")
        };
        let ignored = if ignored.is_empty() {
            String::new()
        } else {
            format!(", {} ignored", ignored.len())
        };
        writeln!(
            out,
            "{outcome}: {}, {}{ignored}",
            counted(self.inputs.statement.modules().count(), "module"),
            counted(standing.len(), "finding")
        )
    }

    fn json(&self) -> impl Serialize {
        let findings = self.findings.iter().map(|finding| GateFinding {
            name: finding.rule.as_str(),
            path: finding.file.map(gpuport::File::path),
            modules: finding
                .modules
                .iter()
                .map(|m| GateModule {
                    offset: m.offset(),
                    name: m.name(),
                    kernel: m.example_kernel(),
                })
                .collect(),
            message: finding.message.clone(),
            ignored: finding.ignored,
        });
        GateResult {
            passed: self.passes(),
            findings: findings.collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct GateResult<'a> {
    passed: bool,
    findings: Vec<GateFinding<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct GateFinding<'a> {
    name: &'static str,
    path: Option<&'a str>,
    message: String,
    modules: Vec<GateModule<'a>>,
    ignored: bool,
}

#[derive(Serialize, JsonSchema)]
struct GateModule<'a> {
    offset: u64,
    name: Option<&'a str>,
    /// One of its kernels, mangled.
    kernel: Option<&'a str>,
}
