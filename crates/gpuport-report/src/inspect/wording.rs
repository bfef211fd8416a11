//! The words that text, Markdown and the page share. They are not escaped yet.

use crate::analysis::loading::module_count;
use crate::inputs::Inputs;
use crate::inspect::analysis::{Footnote, FutureGpus};
use crate::inspect::contents;
use crate::inspect::rows::{Family, Row};
use crate::inspect::shaders::Summary;
use crate::text::hardware::{chip, driver_range};
use crate::text::lists::{first_few, joined};
use crate::text::numbers::{bytes, counted, grouped};
use crate::text::remarks;
use gpuport::{Api, Host, Outcome, Runtime, Statement};
use std::collections::BTreeSet;

const NAMES_SHOWN: usize = 3;
/// More chips than this are given as a range, and only the newest of them get a product.
const CHIPS_SHOWN: usize = 3;

pub(super) fn title(inputs: &Inputs) -> String {
    first_few(inputs.names(), NAMES_SHOWN)
}

/// `393 modules in 2 files, 908.0 MB; linux-x86_64; CUDA 12.x runtime`
pub(super) fn overview(statement: &Statement) -> String {
    let files = statement.files();
    let mut words = counted(statement.modules().count(), "module");
    if files.len() > 1 {
        words += &format!(" in {}", counted(files.len(), "file"));
    }
    words += &format!(", {}", bytes(contents::stored_size(statement)));

    let mut hosts: BTreeSet<String> = BTreeSet::new();
    let mut runtimes: BTreeSet<&Runtime> = BTreeSet::new();
    for file in files {
        if file.host() != Host::default() {
            hosts.insert(file.host().to_string());
        }
        runtimes.extend(file.runtimes());
    }
    if !hosts.is_empty() {
        words += &format!("; {}", joined(hosts, ", "));
    }
    if !runtimes.is_empty() {
        words += &format!("; {}", joined(runtimes, ", "));
    }
    words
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
pub(super) fn products(row: &Row) -> String {
    let for_each_chip = if row.gpus.len() == 1 { 2 } else { 1 };
    let newest = &row.gpus[row.gpus.len().saturating_sub(CHIPS_SHOWN)..];
    let names = newest
        .iter()
        .flat_map(|gpu| gpu.products().take(for_each_chip));
    // The first column says "Jetson" already.
    joined(names.map(|name| name.trim_start_matches("Jetson ")), ", ")
}

/// `570+`, with the mark of [`Footnote::Inferred`] where it applies.
pub(super) fn drivers(row: &Row) -> String {
    let Some(drivers) = row.drivers else {
        return String::new();
    };
    let mark = if drivers.is_inferred { " *" } else { "" };
    format!("{}{mark}", driver_range(drivers.first, drivers.last))
}

pub(super) fn future_gpus(future: FutureGpus) -> String {
    let answer = match future.outcome {
        Outcome::Loads => "by JIT; every module has PTX that later GPUs can compile".to_owned(),
        Outcome::Partial => format!(
            "partial; PTX that later GPUs can compile is in {} of {}",
            grouped(future.tally.loads),
            counted(module_count(future.tally), "module")
        ),
        Outcome::Fails => "no; there is no PTX that a later generation can compile".to_owned(),
        _ => "unknown".to_owned(),
    };
    format!("Future GPUs: {answer}")
}

/// `SPIR-V 1.3 needs Vulkan 1.1`
pub(super) fn spirv_headline(summary: &Summary) -> String {
    let version = summary.version;
    match (summary.api, summary.min_vulkan) {
        (Api::Vulkan, Some(vulkan)) => format!("SPIR-V {version} needs Vulkan {vulkan}"),
        (Api::Vulkan, None) => format!("SPIR-V {version} is too new for any known Vulkan version"),
        _ => format!("SPIR-V {version} needs an OpenCL or Level Zero device that supports it"),
    }
}

pub(super) fn footnote(footnote: &Footnote<'_>) -> String {
    let words = match footnote {
        Footnote::UncheckedDependencies(names) => {
            return remarks::unchecked_dependencies(names, NAMES_SHOWN);
        }
        Footnote::Gaps => "Part of the input could not be read.",
        Footnote::ArmHosts => {
            "Jetson, DGX Spark, GH200 and GB200 have Arm hosts, and cannot run this x86_64 build."
        }
        Footnote::Selective => {
            "selective: some modules are for other GPUs, but the library chooses among them at \
             run time."
        }
        Footnote::Inferred => {
            "* rests on a fact that is neither measured nor documented; gpuport check names it."
        }
        Footnote::LoadingOnly => remarks::LOADING_ONLY,
    };
    words.to_owned()
}
