//! The words that text, Markdown and the page share. They are not escaped yet.

use crate::inputs::Inputs;
use crate::inspect::analysis::{Analysis, Footnote};
use crate::inspect::cause::Trouble;
use crate::inspect::hosts::HostCpus;
use crate::inspect::rows::{Answer, Drivers, Family, Row};
use crate::inspect::shaders::Summary;
use crate::inspect::support::Support;
use crate::inspect::{contents, names};
use crate::text::hardware::{chip, driver_range};
use crate::text::lists::{first_few, joined};
use crate::text::numbers::{bytes, counted, jit_time};
use crate::text::remarks;
use gpuport::{Api, Cpu, Host, PackageStatus, Route, Runtime, Statement};
use std::collections::BTreeSet;

pub(super) const NAMES_SHOWN: usize = 3;
/// More chips than this are given as a range, and only the newest of them get a product.
const CHIPS_SHOWN: usize = 3;

/// The paths that were given.
pub(super) fn title(inputs: &Inputs) -> String {
    first_few(inputs.names(), NAMES_SHOWN)
}

/// The packages or files by name. Their paths would mean nothing to a reader elsewhere.
pub(super) fn subject(analysis: &Analysis<'_>) -> String {
    let with_code = analysis.packages.iter().map(|contents| contents.package);
    let mut subjects: Vec<_> = with_code.map(names::release).collect();
    if subjects.is_empty() {
        subjects.extend(analysis.statement().packages().map(names::release));
    }
    if subjects.is_empty() {
        let paths = analysis.inputs.names().into_iter();
        subjects.extend(paths.map(|path| names::file_name(path.trim_end_matches(['/', '\\']))));
        // `.` and `-` name nothing.
        subjects.retain(|name| name.contains(char::is_alphanumeric));
    }
    if subjects.is_empty() {
        return "this build".to_owned();
    }
    first_few(subjects, NAMES_SHOWN)
}

/// `393 modules in 2 files, 908.0 MB; linux-x86_64; CUDA 12.x runtime`
pub(super) fn overview(analysis: &Analysis<'_>) -> String {
    let statement = analysis.statement();
    let mut parts = Vec::new();
    if analysis.packages.len() > 1 {
        let packages = counted(analysis.packages.len(), "package");
        parts.push(format!("{packages} with GPU code"));
    }

    let files = statement.files();
    let mut amount = counted(statement.modules().count(), "module");
    if files.len() > 1 {
        amount += &format!(" in {}", counted(files.len(), "file"));
    }
    let size = bytes(contents::stored_size(statement.images()));
    if statement.modules().next().is_none() && !analysis.host.compilers.is_empty() {
        parts.push("compiles its GPU code at run time".to_owned());
    } else {
        parts.push(format!("{amount}, {size}"));
    }

    parts.extend(hosts(statement));
    let runtimes: BTreeSet<&Runtime> = files.iter().flat_map(|file| file.runtimes()).collect();
    if !runtimes.is_empty() {
        parts.push(first_few(runtimes, NAMES_SHOWN));
    }
    parts.join("; ")
}

/// `linux-x86_64`; `None` for bare GPU code.
pub(super) fn hosts(statement: &Statement) -> Option<String> {
    let mut hosts: BTreeSet<String> = BTreeSet::new();
    for file in statement.all_files() {
        if file.host() != Host::default() {
            hosts.insert(file.host().to_string());
        }
    }
    (!hosts.is_empty()).then(|| joined(hosts, ", "))
}

pub(super) fn family(row: &Row) -> &'static str {
    match row.family {
        Family::Generation(name) => name,
        Family::Jetson => "Jetson",
    }
}

/// `8.0 8.6` or `3.2 to 7.2`
pub(super) fn chips(row: &Row) -> String {
    match row.gpus[..] {
        [first, .., last] if row.is_unbroken && row.gpus.len() > CHIPS_SHOWN => {
            format!("{} to {}", chip(first), chip(last))
        }
        _ => joined(row.gpus.iter().copied().map(chip), " "),
    }
}

/// Two products for a row of one chip, and otherwise one for each chip.
pub(super) fn products(row: &Row, cpus: &HostCpus) -> String {
    let for_each_chip = if row.gpus.len() == 1 { 2 } else { 1 };
    let newest = &row.gpus[row.gpus.len().saturating_sub(CHIPS_SHOWN)..];
    let names = newest
        .iter()
        .flat_map(|&gpu| cpus.examples(gpu).into_iter().take(for_each_chip));
    // The first column says "Jetson" already.
    joined(names.map(|name| name.trim_start_matches("Jetson ")), ", ")
}

/// `native` or `JIT (about 15 min)`; empty where nothing runs.
pub(super) fn route(answer: &Answer) -> String {
    let words = match answer.route {
        None => "",
        Some(Route::Native) => "native",
        Some(Route::Link) => "linked by driver",
        Some(_) => "JIT",
    };
    match &answer.jit_time {
        Some(time) => format!("{words} ({time})"),
        None => words.to_owned(),
    }
}

/// `570+`, with the mark of [`Footnote::Inferred`] where it applies.
pub(super) fn drivers(answer: &Answer) -> String {
    let Some(drivers) = answer.drivers else {
        return String::new();
    };
    let mark = if drivers.is_inferred { " *" } else { "" };
    format!("{}{mark}", range(drivers))
}

fn range(drivers: Drivers) -> String {
    match drivers.last_rocm_major {
        Some(major) => format!("ROCm {} to {major}.x", drivers.first),
        None => driver_range(drivers.first, drivers.last),
    }
}

/// `driver 570.26+` or `ROCm 6.3+`
pub(super) fn drivers_in_prose(drivers: Drivers) -> String {
    let range = range(drivers);
    match drivers.first.api() {
        Api::Cuda => format!("driver {range}"),
        _ => range,
    }
}

/// `without FlashAttention 2` or `no code in torch`; empty where it is ready.
pub(super) fn cause(answer: &Answer) -> String {
    let Some(cause) = &answer.cause else {
        return String::new();
    };
    match (&cause.trouble, &cause.culprits) {
        (Trouble::OtherHost(cpu), _) => format!("needs {}", build_for(*cpu)),
        (Trouble::NotBuilt, Some(parts)) if answer.status == PackageStatus::Limited => {
            format!("without {parts}")
        }
        (Trouble::NotBuilt, Some(culprits)) => format!("no code in {culprits}"),
        (Trouble::NotBuilt, None) => "not built for this GPU".to_owned(),
        (Trouble::Unreadable, Some(culprits)) => format!("part of {culprits} could not be read"),
        (Trouble::Unreadable, None) => "part of it could not be read".to_owned(),
        (Trouble::NoRule, Some(culprits)) => format!("the driver may not load {culprits}"),
        (Trouble::NoRule, None) => "the driver may not load it".to_owned(),
        (Trouble::Other(summary), Some(culprits)) => format!("{culprits}: {summary}"),
        (Trouble::Other(summary), None) => summary.clone(),
    }
}

fn build_for(cpu: Cpu) -> String {
    match cpu {
        Cpu::Aarch64 => "an Arm build".to_owned(),
        _ => format!("a build for {cpu}"),
    }
}

/// What follows the status of GPUs that are yet to come, which have only PTX to go on.
pub(super) fn future_remark(future: &Support) -> String {
    let answer = Answer::of(future);
    let jit = format!("JIT ({})", jit_time(future.jit));
    match (&answer.cause, answer.status) {
        (None, PackageStatus::Ready) => format!("from its PTX, by {jit}"),
        (Some(_), PackageStatus::Limited) => format!("by {jit}, {}", cause(&answer)),
        (Some(why), _) if why.trouble == Trouble::NotBuilt => match &why.culprits {
            Some(culprits) => format!("no PTX for them in {culprits}"),
            None => "it lacks PTX that they can compile".to_owned(),
        },
        (Some(_), _) => cause(&answer),
        (None, _) => "it has no code that counts".to_owned(),
    }
}

/// `SPIR-V 1.3 needs Vulkan 1.1`
pub(super) fn spirv_headline(summary: &Summary<'_>) -> String {
    let version = summary.version;
    match (summary.api, summary.min_vulkan) {
        (Api::Vulkan, Some(vulkan)) => format!("SPIR-V {version} needs Vulkan {vulkan}"),
        (Api::Vulkan, None) => format!("SPIR-V {version} is too new for any known Vulkan version"),
        _ => format!("SPIR-V {version} needs an OpenCL or Level Zero device that supports it"),
    }
}

/// A sentence that stands alone: it advises no command and no flag.
pub(super) fn footnote(footnote: &Footnote<'_>) -> String {
    match footnote {
        Footnote::Limited => {
            "Limited means that it loads, apart from a part that is not built for that GPU.".into()
        }
        Footnote::OtherHost { cpu, products } => format!(
            "{} systems need {}.",
            joined(products, ", "),
            build_for(*cpu)
        ),
        Footnote::Excused(packages) => format!(
            "Some GPUs above do without {}, taken as optional.",
            first_few(packages, NAMES_SHOWN)
        ),
        Footnote::LeftOut => {
            "Code that is meant for other GPUs, or is not needed, does not count.".into()
        }
        Footnote::UncheckedDependencies(packages) => {
            remarks::unchecked_dependencies(packages, NAMES_SHOWN)
        }
        Footnote::Host(sentence) => sentence.clone(),
        Footnote::Gaps => "Some files could not be read in full.".into(),
        Footnote::Inferred => "* rests on a fact that is neither measured nor documented.".into(),
        Footnote::JitIsEstimated => remarks::JIT_IS_ESTIMATED.into(),
        Footnote::LoadingOnly => remarks::LOADING_ONLY.into(),
    }
}
