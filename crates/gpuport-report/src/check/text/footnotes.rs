//! What the verdicts rest on, and what they leave out.

use crate::check::analysis::{Analysis, Judgement};
use crate::check::text::first_start;
use crate::check::text::lists::Lists;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::{host, remarks};
use gpuport::Api;
use indexmap::IndexSet;
use std::io::{self, Write};

const DEPENDENCIES_SHOWN: usize = 6;

const AMD_EVIDENCE: &str = "The rules for AMD GPUs come from ROCm's source, and were not measured.";
const UNKNOWN_STUBS: &str = "Not checked: stubs in code that gpuport cannot decode.";
const UNJUDGED_SHADERS: &str = "The input's Vulkan shaders were not checked. \
                                Name a device with --vulkan, --profile or --device.";

pub(super) fn write(
    analysis: &Analysis<'_>,
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    // Environments mostly share their footnotes.
    let mut footnotes: IndexSet<String> = analysis.results.iter().flat_map(of_result).collect();

    footnotes.extend(host::sentences(
        &analysis.host,
        lists.most(DEPENDENCIES_SHOWN),
    ));
    footnotes.extend(remarks::not_checked(&analysis.unchecked()));
    if analysis.has_unjudged_shaders() {
        footnotes.insert(UNJUDGED_SHADERS.to_owned());
    }
    let dependencies = analysis.inputs.statement().unchecked_dependencies();
    if !dependencies.is_empty() {
        footnotes.insert(remarks::unchecked_dependencies(
            &dependencies,
            lists.most(DEPENDENCIES_SHOWN),
        ));
    }
    if analysis.loads_anything() {
        footnotes.insert(remarks::LOADING_ONLY.to_owned());
    }

    if !footnotes.is_empty() {
        writeln!(out)?;
    }
    for footnote in &footnotes {
        out.line(Style::Faint, footnote)?;
    }
    Ok(())
}

fn of_result(result: &Judgement<'_>) -> Vec<String> {
    let mut footnotes = Vec::new();
    for fact in result.verdict().inferred() {
        footnotes.push(format!("Inferred: {fact}."));
    }
    if first_start::is_told(result) {
        footnotes.push(remarks::JIT_IS_ESTIMATED.to_owned());
    }
    let is_cuda = result.environment().api() == Api::Cuda;
    if is_cuda && result.stubs.is_some() && !result.assessment.has_known_stubs() {
        footnotes.push(UNKNOWN_STUBS.to_owned());
    }
    if result.environment().device().is_some() && result.verdict().tally().loads > 0 {
        footnotes.push(remarks::NOT_VALIDATED.to_owned());
    }
    if result.environment().api() == Api::Rocm {
        footnotes.push(AMD_EVIDENCE.to_owned());
    }
    footnotes
}
