//! Short ways for unit tests to build images, modules and files.

use crate::*;

const SIZE: u64 = 1000;

pub(crate) fn image(requirement: Requirement) -> Image {
    Image::new(requirement, SIZE).with_depth(Depth::Full)
}

pub(crate) fn cubin(target: &str) -> Image {
    image(Requirement::Cubin(CubinRequirement::new(
        target.parse().unwrap(),
    )))
}

pub(crate) fn ptx_requirement(target: &str, version: &str) -> PtxRequirement {
    PtxRequirement::new(target.parse().unwrap(), version.parse().unwrap())
}

pub(crate) fn ptx(target: &str, version: &str) -> Image {
    image(Requirement::Ptx(ptx_requirement(target, version)))
}

pub(crate) fn code_object(target: &str, version: u8) -> Image {
    image(Requirement::AmdCodeObject(AmdRequirement::new(
        target.parse().unwrap(),
        version,
    )))
}

pub(crate) fn fat_binary(images: impl IntoIterator<Item = Image>) -> Module {
    Module::new(Container::FatBinary, 0, SIZE, images.into_iter().collect())
}

pub(crate) fn bundle(images: impl IntoIterator<Item = Image>) -> Module {
    Module::new(
        Container::OffloadBundle,
        0,
        SIZE,
        images.into_iter().collect(),
    )
}

pub(crate) fn library(path: &str, modules: impl IntoIterator<Item = Module>) -> File {
    File::new(path, modules.into_iter().collect(), Vec::new())
}

pub(crate) fn statement(files: impl IntoIterator<Item = File>) -> Statement {
    Statement::new(files.into_iter().collect(), [])
}

/// Reads `h100`, or `h100@580` for a GPU with its driver.
pub(crate) fn environment(text: &str) -> Environment {
    match text.split_once('@') {
        Some((gpu, driver)) => environment(gpu).with_driver(driver.parse().unwrap()),
        None => text.parse().unwrap(),
    }
}

/// The verdict of the first module of a file.
pub(crate) fn judge_file(file: File, environment: &Environment) -> ModuleVerdict {
    let statement = statement([file]);
    let verdict = statement.check(environment);
    let first = verdict.files()[0].modules().next().unwrap();
    first.verdict.clone()
}

/// The verdict of a module that is a file by itself.
pub(crate) fn judge(module: Module, on: &str) -> ModuleVerdict {
    judge_file(library("k", [module]), &environment(on))
}

pub(crate) fn codes(verdict: &ModuleVerdict) -> Vec<ReasonCode> {
    verdict.reasons().iter().map(Reason::code).collect()
}

/// Each reason as its code and its subject, with a `?` at the end if it is not certain.
pub(crate) fn reasons_in_brief(verdict: &ModuleVerdict) -> Vec<String> {
    let in_brief = |reason: &Reason| {
        let code = reason.code();
        let doubt = if reason.is_certain() { "" } else { "?" };
        match reason.subject() {
            Some(subject) => format!("{code} {subject}{doubt}"),
            None => format!("{code}{doubt}"),
        }
    };
    verdict.reasons().iter().map(in_brief).collect()
}
