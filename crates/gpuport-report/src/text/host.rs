//! Sentences about what an input needs of the host.

use crate::analysis::host::{CompilerUse, HostSummary};
use crate::text::lists::{first_few, joined};
use gpuport::{Driver, member_path};
use indexmap::IndexMap;

/// No list in them names more than `most` things.
pub(crate) fn sentences(summary: &HostSummary<'_>, most: usize) -> Vec<String> {
    let mut sentences = Vec::new();
    if !summary.compilers.is_empty() {
        sentences.push(compilers(&summary.compilers, most));
    }
    if !summary.compatibility_drivers.is_empty() {
        let versions = first_few(&summary.compatibility_drivers, most);
        sentences.push(format!(
            "Holds forward-compatibility driver {versions}. Where that is found first, it stands \
             in for an older driver on data center GPUs, and fails on a later driver (error 803) \
             and on GeForce (804)."
        ));
    }
    if !summary.unchecked_libraries.is_empty() {
        let names = first_few(&summary.unchecked_libraries, most);
        sentences.push(format!(
            "Needs GPU libraries that were not checked: {names}."
        ));
    }
    if !summary.unchecked_files.is_empty() {
        let paths = summary.unchecked_files.iter();
        let names = first_few(paths.map(|path| member_path::file_name(path)), most);
        sentences.push(format!(
            "Not checked: the imports of {names}, which could not be read."
        ));
    }
    sentences
}

/// `Compiles at run time: code from ptxas 12.8, NVRTC 12.8 needs driver 525.60.13; PTX from …`
fn compilers(compilers: &[CompilerUse<'_>], most: usize) -> String {
    let mut by_need: IndexMap<Need, Vec<String>> = IndexMap::new();
    for compiler in compilers {
        let names = by_need.entry(Need::Code(compiler.min_driver)).or_default();
        names.push(name(compiler));
    }
    for compiler in compilers {
        if let Some(driver) = compiler.min_driver_for_ptx {
            by_need
                .entry(Need::Ptx(driver))
                .or_default()
                .push(name(compiler));
        }
    }

    let clauses = by_need.into_iter().take(most).map(|(need, names)| {
        let names = first_few(names, most);
        match need {
            Need::Code(Some(driver)) => format!("machine code from {names} needs driver {driver}"),
            Need::Code(None) => format!("the first driver for {names} is not known"),
            Need::Ptx(driver) => format!("PTX from {names} needs driver {driver}"),
        }
    });
    format!("Compiles at run time: {}.", joined(clauses, "; "))
}

/// The driver that one kind of output needs.
#[derive(PartialEq, Eq, Hash)]
enum Need {
    Code(Option<Driver>),
    Ptx(Driver),
}

fn name(compiler: &CompilerUse<'_>) -> String {
    format!("{} {}", compiler.kind, compiler.toolkit)
}
