//! Offload bundles in object files, which have no table: each image is a section named by its id.

use crate::host::HostBinary;
use gpuport_core::{Container, Image, Module, Requirement, Target};
use gpuport_offload::{BUNDLE_MAGIC, Label};
use std::ops::Range;

/// Adds one module for the bundle's sections in which the search found nothing. Those hold LLVM
/// bitcode, which has no probe. `modules` are in file order.
pub(in crate::scan) fn with_bitcode_module(
    mut modules: Vec<Module>,
    binary: &HostBinary,
) -> Vec<Module> {
    let mut images = Vec::new();
    let mut span: Option<Range<u64>> = None;
    for (range, name) in &binary.sections {
        if let Some(target) = target_of(name)
            && !holds_module(range, &modules)
        {
            let requirement = Requirement::LlvmBitcode(Some(target));
            images.push(Image::new(requirement, range.end - range.start));
            let start = span.map_or(range.start, |span| span.start);
            span = Some(start..range.end);
        }
    }

    if let Some(span) = span {
        let size = span.end - span.start;
        let module = Module::new(Container::OffloadBundle, span.start, size, images);
        modules.insert(first_from(span.start, &modules), module);
    }
    modules
}

fn target_of(section: &str) -> Option<Target> {
    Label::from_bundle_id(section.strip_prefix(BUNDLE_MAGIC)?).target()
}

fn holds_module(section: &Range<u64>, modules: &[Module]) -> bool {
    let next = modules.get(first_from(section.start, modules));
    next.is_some_and(|module| module.offset() < section.end)
}

/// The index of the first module at or after `offset`.
fn first_from(offset: u64, modules: &[Module]) -> usize {
    modules.partition_point(|module| module.offset() < offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gpus_section_without_a_module_is_taken_for_bitcode() {
        let section = |range, id: &str| (range, format!("{BUNDLE_MAGIC}{id}").into());
        let binary = HostBinary {
            sections: vec![
                section(0..100, "host-x86_64-unknown-linux-gnu-"),
                section(100..200, "hip-amdgcn-amd-amdhsa--gfx90a"),
                section(200..300, "hip-amdgcn-amd-amdhsa--gfx942"),
            ],
            ..HostBinary::default()
        };
        let found = Module::new(Container::Bare, 200, 100, Vec::new());

        let modules = with_bitcode_module(vec![found], &binary);
        let offsets: Vec<_> = modules.iter().map(Module::offset).collect();
        assert_eq!(offsets, [100, 200]);
        let targets: Vec<_> = modules[0].images().iter().map(Image::target).collect();
        assert_eq!(targets, ["gfx90a".parse().ok()]);
    }
}
