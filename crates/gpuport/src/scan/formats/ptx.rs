//! PTX that no container holds. [`ptx_string`](super::ptx_string) finds it within other data.

use crate::scan::draft::Draft;
use crate::scan::image::cuda::{is_idle, is_invalid, ptx_kernels, refused, with_line};
use crate::scan::image::reading::{Analysis, Kernels, Reading};
use crate::scan::inventory::Inventory;
use crate::scan::scanner::Scanner;
use crate::source::input::Input;
use gpuport_core::{
    Container, CudaTarget, Depth, Error, Image, PtxRequirement, Requirement, Sm, Suffix,
};
use gpuport_ptx::ast::Statement;
use gpuport_ptx::{Header, Source};

/// How much is looked at to rule out that something is PTX.
pub(super) const GLANCE: u64 = 4096;
/// How far into a file its header may lie. A licence can make a long first comment.
const FURTHEST_HEADER: u64 = 1 << 20;
/// Among how many statements a `.target` that is out of place is looked for.
const HEADER_STATEMENTS: usize = 4;
/// How many of a module's syntax errors are reported.
const MAX_ERRORS: usize = 10;

/// Whether the input starts as PTX does.
pub(in crate::scan) fn is_file(input: &mut Input<'_>) -> bool {
    match input.get(0, GLANCE).trim_ascii_start().first() {
        // A comment, a directive, `#line`, a byte-order mark, or blanks so far.
        Some(b'/' | b'.' | b'#' | 0xef | 0xfe | 0xff) | None => {
            Source::new(input.get(0, FURTHEST_HEADER)).looks_like_ptx()
        }
        Some(_) => false,
    }
}

/// Reads the whole input as one module.
pub(in crate::scan) fn read_file(scanner: &mut Scanner<'_, '_>) {
    let context = scanner.context();
    let just_too_large = scanner.largest_image().saturating_add(1);
    let text = scanner.input.get(0, just_too_large);
    match context.check_held(text.len() as u64) {
        Ok(()) => record(&mut scanner.inventory, 0, text),
        Err(error) => scanner.inventory.gaps.add(error.at(0)),
    }
}

/// Records a module. It is analysed whatever its size, unless that is left to a visitor.
pub(super) fn record(inventory: &mut Inventory<'_>, offset: u64, text: &[u8]) {
    let context = inventory.context;
    let size = text.len() as u64;
    let mut draft = Draft::new(Container::Bare, offset);

    let header = Source::new(&text[..size.min(FURTHEST_HEADER) as usize]).header();
    let is_left_to_visitor = context.visitor.is_some() && !context.options.kernels;
    let reading = match header {
        Ok(header) if is_left_to_visitor => {
            let requirement = PtxRequirement::new(header.target, header.version);
            let image = Image::new(Requirement::Ptx(requirement), size);
            Reading::unread(image.with_depth(Depth::Header))
        }
        _ => analyse(inventory, &mut draft, offset, text, header.ok()),
    };

    inventory
        .place(offset)
        .show(context, 0, &reading.image, text);
    draft.add_read(inventory, reading);
    draft.finish(inventory, offset + size);
}

/// Syntax errors are gaps here, as the module has no other image that a driver could choose. But
/// they leave no doubt about a module that is sure to be refused.
fn analyse(
    inventory: &mut Inventory<'_>,
    draft: &mut Draft,
    offset: u64,
    text: &[u8],
    header: Option<Header>,
) -> Reading {
    let options = inventory.context.options;
    let source = Source::new(text).with_limits(options.limits);
    let survey = source.analyze();
    let requirement = survey.requirement().ok();
    let requirement = requirement.or_else(|| with_bad_header(&source, &survey));
    for error in survey.errors().iter().take(MAX_ERRORS) {
        let place = offset.saturating_add(error.offset().unwrap_or(0));
        let gap = Error::new(error.kind(), with_line(&source, error));
        if requirement.as_ref().is_some_and(is_invalid) {
            inventory.gaps.add(gap.at(place));
        } else {
            draft.add_gap(inventory, gap.at(place));
        }
    }

    let analysis = Analysis {
        requirement: requirement.map_or(Requirement::Unknown(None), Requirement::Ptx),
        kernels: ptx_kernels(&survey),
        is_empty: survey.is_empty(),
        is_idle: is_idle(&survey),
        is_debug: header.is_some_and(|header| header.debug),
        instructions: Some(survey.instruction_counts()),
    };
    let kernels = if options.kernels {
        Kernels::Keep
    } else {
        Kernels::KeepStubs
    };
    let unlabelled = Image::new(Requirement::Unknown(None), text.len() as u64);
    analysis.apply_to(&unlabelled, kernels)
}

/// The requirement of a module that is sure to be refused for its header. What it does not say is
/// taken to be the least that will do, so that it is refused everywhere for that one reason.
fn with_bad_header(source: &Source<'_>, survey: &gpuport_ptx::Analysis) -> Option<PtxRequirement> {
    let mut statements = source.statements().take(HEADER_STATEMENTS).flatten();
    let target = statements.find_map(|statement| match statement.node {
        Statement::Target(target, _) => target,
        _ => None,
    });
    let target = target.unwrap_or(CudaTarget::new(Sm::new(20), Suffix::Plain));
    refused(survey, target, target.first_ptx_version()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_may_start_with_comments_but_not_with_other_text() {
        let is_ptx = |start: &str| {
            let text = format!("{start}.version 8.0\n.target sm_80\n");
            is_file(&mut Input::memory(text.as_bytes()))
        };
        assert!(is_ptx("\n// a licence\n"));
        assert!(!is_ptx("Write this:\n"));
    }
}
