//! `gpuport ptx`

use crate::args::Options;
use crate::inputs::{self, Inputs, Paths};
use crate::json::{FileHead, PathError, string};
use crate::output::{Report, Status};
use crate::text::{BOLD, DIM, counted, grouped, joined, kernel_name, paint, plain, some_of, table};
use gpuport::catalog::first_driver_for_ptx;
use gpuport::ptx::{self, Analysis, Feature, Header};
use schemars::JsonSchema;
use serde::Serialize;
use std::io::{self, Write};

const ERRORS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
}

pub(crate) struct Reports {
    inputs: Inputs,
    reports: Vec<ptx::Report>,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Reports {
    let mut reports = Vec::new();
    let inputs = Inputs::read_with(
        &arguments.paths.paths,
        inputs::reader(options),
        |reader, origin| {
            let (statement, found) = ptx::analyze(reader, origin)?;
            reports.extend(found);
            Ok(statement)
        },
    );
    for report in &reports {
        // Nothing can be done about a closed standard error.
        _ = report
            .errors
            .iter()
            .take(ERRORS_SHOWN)
            .try_for_each(|error| writeln!(io::stderr(), "{}\n", annotated(report, error)));
    }
    Reports { inputs, reports }
}

fn annotated(report: &ptx::Report, error: &ptx::SyntaxError) -> String {
    let title = format!(
        "error: {}:{}:{}: {}",
        report.path, error.line, error.column, error.message
    );
    crate::text::excerpt(&title, error.line, &error.excerpt.0, &error.excerpt.1)
}

fn instructions(analysis: &Analysis) -> impl Iterator<Item = &Feature> {
    analysis
        .features()
        .iter()
        .filter(|feature| feature.is_instruction())
}

fn unknown(analysis: &Analysis) -> impl Iterator<Item = &Feature> {
    analysis
        .features()
        .iter()
        .filter(|feature| !feature.is_known())
}

fn placed<'a>(features: impl Iterator<Item = &'a Feature>) -> String {
    plain(&some_of(
        features.map(|feature| format!("{} (line {})", feature.name(), feature.line())),
        3,
    ))
    .into()
}

fn faults(analysis: &Analysis) -> Vec<String> {
    let faults = analysis
        .requirement()
        .map(|requirement| requirement.faults)
        .unwrap_or_default();
    faults
        .into_iter()
        .filter(|fault| fault.kind != gpuport::PtxFaultKind::Unknown)
        .map(|fault| fault.message)
        .collect()
}

fn needs(analysis: &Analysis, declared: Header) -> Vec<(&'static str, String)> {
    let driver = |header: Header| {
        first_driver_for_ptx(header.version).and_then(|driver| driver.nvidia_branch())
    };
    let mut lines = Vec::new();
    if let Some(lowest) = analysis.lowest_version() {
        let (has, needs) = (declared.version, lowest.version);
        lines.push((
            "Version",
            match driver(lowest).zip(driver(declared)) {
                Some((old, new)) if needs < has => {
                    format!("declares {has} but needs only {needs}: it would load on driver {old} instead of {new}")
                }
                _ if needs == has => format!("needs the {has} that it declares"),
                _ => format!("declares {has} but needs {needs}"),
            },
        ));
        let forcing = placed(analysis.forcing_version(lowest));
        lines.push((
            "",
            format!(
                "forced by {}",
                if forcing.is_empty() {
                    declared.target.to_string()
                } else {
                    forcing
                }
            ),
        ));
    }
    if let Some(lowest) = analysis.lowest_header() {
        let (has, needs) = (declared.target, lowest.target);
        lines.push((
            "Target",
            if has == needs {
                format!("needs the {has} that it declares")
            } else {
                format!(
                    "declares {has} but needs {needs}, with .version {}",
                    lowest.version
                )
            },
        ));
        lines.extend(
            Some(placed(analysis.forcing_target(lowest)))
                .filter(|text| !text.is_empty())
                .map(|text| ("", format!("forced by {text}"))),
        );
    }
    lines
}

fn write(report: &ptx::Report, out: &mut dyn Write) -> io::Result<()> {
    let (analysis, header) = (&report.analysis, report.analysis.header());
    let place = if report.offset > 0 || report.image > 0 {
        format!(" at {:#x}, image {}", report.offset, report.image)
    } else {
        String::new()
    };
    let declared = header.map_or_else(
        || "no header".into(),
        |header| format!("PTX {} for {}", header.version, header.target),
    );
    let sizes = [
        counted(analysis.kernels().len(), "kernel"),
        counted(
            instructions(analysis).map(Feature::count).sum::<u64>(),
            "instruction",
        ),
    ];
    writeln!(
        out,
        "{}{place}: {declared}; {}",
        paint(BOLD, plain(&report.path)),
        sizes.join(", ")
    )?;
    let mix = analysis
        .instruction_mix()
        .into_iter()
        .map(|(opcode, count)| format!("{opcode} {}", grouped(count)));
    let mut lines = vec![
        (
            "Kernels",
            some_of(
                analysis
                    .kernels()
                    .iter()
                    .take(2)
                    .map(|k| kernel_name(&k.name)),
                2,
            ),
        ),
        ("Mix", some_of(mix, 8)),
    ];
    lines.extend(
        header
            .into_iter()
            .flat_map(|header| needs(analysis, header)),
    );
    lines.push(("Unknown", placed(unknown(analysis))));
    lines.extend(
        faults(analysis)
            .iter()
            .map(|message| ("Refused", plain(message).into())),
    );
    lines.push((
        "Errors",
        joined(Some(report.errors.len()).filter(|&count| count > 0), ""),
    ));
    let rows = lines
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| vec![paint(DIM, label), text]);
    table(out, "  ", &["", ""], &rows.collect::<Vec<_>>())
}

fn module_json(report: &ptx::Report) -> PtxModule<'_> {
    let (analysis, header) = (&report.analysis, report.analysis.header());
    let uses = |features: &mut dyn Iterator<Item = &Feature>| {
        features
            .map(|feature| PtxUse {
                name: feature.name().into(),
                line: feature.line(),
                count: feature.count(),
            })
            .collect()
    };
    let needed = |header: Header| NeededHeader {
        version: header.version.to_string(),
        target: header.target.to_string(),
        min_driver: string(first_driver_for_ptx(header.version)),
        version_forced_by: uses(&mut analysis.forcing_version(header)),
        target_forced_by: uses(&mut analysis.forcing_target(header)),
    };
    let errors = report.errors.iter().map(|error| PtxError {
        line: error.line,
        column: error.column,
        message: &error.message,
    });
    PtxModule {
        offset: report.offset,
        image: report.image,
        version: string(header.map(|header| header.version)),
        target: string(header.map(|header| header.target)),
        kernels: analysis.kernels().len(),
        instructions: instructions(analysis).map(Feature::count).sum(),
        unknown_instructions: instructions(analysis)
            .filter(|feature| !feature.is_known())
            .map(Feature::count)
            .sum(),
        unknown: uses(&mut unknown(analysis)),
        mix: analysis.instruction_mix().into_iter().collect(),
        lowest_version: analysis.lowest_version().map(needed),
        lowest_target: analysis.lowest_header().map(needed),
        refused: faults(analysis),
        errors: errors.collect(),
    }
}

impl Report for Reports {
    fn status(&self) -> Status {
        if self.reports.iter().all(|report| report.errors.is_empty()) {
            self.inputs.status()
        } else {
            Status::Error
        }
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.reports.is_empty() && !self.inputs.is_unread() {
            writeln!(out, "no PTX")?;
        }
        self.reports
            .iter()
            .try_for_each(|report| write(report, out))
    }

    fn json(&self) -> impl Serialize {
        let mut by_path: std::collections::HashMap<&str, Vec<_>> = std::collections::HashMap::new();
        self.reports.iter().for_each(|report| {
            by_path
                .entry(&report.path)
                .or_default()
                .push(module_json(report))
        });
        let files = self.inputs.statement.files().iter();
        Ptx {
            files: files
                .map(|file| PtxFile {
                    head: file.into(),
                    modules: by_path.remove(file.path()).unwrap_or_default(),
                })
                .collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ptx<'a> {
    files: Vec<PtxFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct PtxFile<'a> {
    #[serde(flatten)]
    head: FileHead<'a>,
    /// One for each PTX image.
    modules: Vec<PtxModule<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct PtxModule<'a> {
    offset: u64,
    image: usize,
    version: Option<String>,
    target: Option<String>,
    kernels: usize,
    instructions: u64,
    unknown_instructions: u64,
    /// Instructions, special registers and directives that the table lacks.
    unknown: Vec<PtxUse>,
    mix: std::collections::BTreeMap<&'a str, u64>,
    /// The lowest version for the declared target.
    lowest_version: Option<NeededHeader>,
    /// The lowest target, with the lowest version for that.
    lowest_target: Option<NeededHeader>,
    /// Why the driver would not compile it.
    refused: Vec<String>,
    errors: Vec<PtxError<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct NeededHeader {
    version: String,
    target: String,
    min_driver: Option<String>,
    version_forced_by: Vec<PtxUse>,
    target_forced_by: Vec<PtxUse>,
}

#[derive(Serialize, JsonSchema)]
struct PtxUse {
    name: String,
    line: usize,
    count: u64,
}

#[derive(Serialize, JsonSchema)]
struct PtxError<'a> {
    line: usize,
    column: usize,
    message: &'a str,
}
