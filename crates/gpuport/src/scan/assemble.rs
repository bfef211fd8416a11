//! Joins the modules that a scan found with what their host binary says of them.

#[cfg(feature = "offload")]
use super::formats::offload::{kpack, sections};
use super::gaps::{Gaps, MAX_GAPS};
use super::holes::{self, Region};
use super::scanner::Scanner;
use crate::host::{Dynamic, HostBinary, Wanted};
use crate::read::found::{Found, LinkedRuntime};
use gpuport_core::catalog::is_gpu_library;
use gpuport_core::{Container, File, Linkage, Module, Role, member_path};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

/// Where `nvcc -rdc` puts the units of a device link. PE cuts the name to eight characters.
const LINK_INPUT_SECTIONS: [&str; 2] = ["__nv_relfatbin", "__nv_rel"];

pub(super) fn file(scanner: Scanner<'_, '_>) -> Found {
    let budget = scanner.context().budget;
    let path = scanner.inventory.path;
    let modules = scanner.inventory.modules;
    let mut gaps = scanner.inventory.gaps;

    let mut input = scanner.input;
    if budget.is_spent() {
        input.abandon();
    }
    let remains = input.finish();

    let mut binary = match scanner.host {
        Some(host) => host.describe(&remains, &tables_wanted(path, &modules)),
        None => HostBinary::default(),
    };
    let mut dynamic = std::mem::take(&mut binary.dynamic);
    budget.record_memory(dynamic.memory(path));
    if let Err(limit) = budget.count_modules(dynamic.cost(path)) {
        gaps.add_once(limit);
        dynamic = Dynamic::default();
    }
    let linkage = dynamic.into_linkage(path, scanner.compiler.release());

    // If the source failed, the host's tables are missing only because of that.
    let host_damage = binary.damage.take().filter(|_| remains.error.is_none());

    #[cfg(feature = "offload")]
    let kpack_library = kpack::read_reference(path, &mut binary, &remains, &mut gaps);

    let mut regions = match host_damage {
        Some(_) => Vec::new(),
        None => gpu_sections(&binary),
    };
    regions.extend(whole_file_region(&modules, remains.length));
    report_holes(regions, &scanner.covered, &mut gaps);
    if let Some(damage) = host_damage {
        gaps.add(damage);
    }

    let mut found = describe_file(path, modules, gaps, binary, linkage);
    #[cfg(feature = "offload")]
    {
        found.kpack.libraries.extend(kpack_library);
        found.kpack.archives.extend(scanner.kpack_archive);
    }
    if let Some(error) = remains.error {
        found.add_damage(path, error);
    }
    found
}

/// Which of the host's costlier tables this file and its modules call for.
fn tables_wanted(path: &str, modules: &[Module]) -> Wanted {
    let held_by = |container| {
        let modules = modules.iter();
        modules.filter(move |module| module.container() == container)
    };
    Wanted {
        symbols_at: held_by(Container::Bare).map(Module::offset).collect(),
        links: held_by(Container::FatBinary).next().is_some(),
        has_code: !modules.is_empty(),
        is_gpu_library: is_gpu_library(member_path::file_name(path)),
    }
}

fn gpu_sections(binary: &HostBinary) -> Vec<Region> {
    let sections = binary.sections.iter();
    sections
        .filter(|(_, name)| holes::is_gpu_section(name))
        // kpack leaves only zeros and scraps of the bundles that it moves out.
        .filter(|(_, name)| !(binary.has_code_elsewhere && name.starts_with(".hip_fat")))
        .take(MAX_GAPS)
        .map(|(range, name)| Region {
            range: range.clone(),
            name: format!("section {name}"),
        })
        .collect()
}

/// A file that starts with a fat binary should hold nothing but fat binaries.
fn whole_file_region(modules: &[Module], length: u64) -> Option<Region> {
    let first = modules.first()?;
    if first.offset() != 0 || first.container() != Container::FatBinary {
        return None;
    }
    Some(Region {
        range: 0..length,
        name: "this file of fat binaries".into(),
    })
}

fn report_holes(mut regions: Vec<Region>, covered: &[Range<u64>], gaps: &mut Gaps) {
    // A gap that is already known explains the holes around it.
    regions.retain(|region| !gaps.offsets().any(|at| region.range.contains(&at)));
    for region in regions {
        if let Err(hole) = region.check(covered) {
            gaps.add(hole);
        }
    }
}

/// A file with no module and no gap is at most a host file, but its package learns which runtimes
/// it links.
fn describe_file(
    path: &str,
    modules: Vec<Module>,
    gaps: Gaps,
    binary: HostBinary,
    linkage: Option<Linkage>,
) -> Found {
    let mut found = Found::default();
    for &runtime in &binary.runtimes {
        let path = path.to_owned();
        found.linked_runtimes.push(LinkedRuntime { path, runtime });
    }

    #[cfg(feature = "offload")]
    let modules = sections::with_bitcode_module(modules, &binary);
    let gaps = gaps.into_sorted();
    let is_host_file = modules.is_empty() && gaps.is_empty() && !binary.has_code_elsewhere;
    if is_host_file && linkage.is_none() {
        return found;
    }

    let modules = modules.into_iter().map(|module| locate(module, &binary));
    let modules = link_units(modules.collect(), &binary.linked);
    let mut file = File::new(path, modules, gaps).with_host(binary.host, binary.runtimes);
    if let Some(linkage) = linkage {
        file = file.with_linkage(linkage);
    }
    if is_host_file {
        found.host_files.push(file);
    } else {
        found.files.push(file);
    }
    found
}

/// Gives a module its section and its symbol's name.
fn locate(mut module: Module, binary: &HostBinary) -> Module {
    if let Some(section) = section_at(binary, module.offset()) {
        module = module.with_section(section.clone());
    }
    if is_unit(&module) && module.role() == Role::Loadable {
        module = module.with_role(Role::LinkInput);
    }
    if let Some(name) = binary.symbols.get(&module.offset()) {
        module = module.with_name(name);
    }
    module
}

fn section_at(binary: &HostBinary, offset: u64) -> Option<&Arc<str>> {
    let sections = &binary.sections;
    let started = sections.partition_point(|(range, _)| range.start <= offset);
    let (range, name) = sections[..started].last()?;
    range.contains(&offset).then_some(name)
}

fn is_unit(module: &Module) -> bool {
    module
        .section()
        .is_some_and(|name| LINK_INPUT_SECTIONS.contains(&name))
}

/// The file does not tell which unit went into which link, so each linked module has them all.
fn link_units(modules: Vec<Module>, linked_offsets: &[u64]) -> Vec<Module> {
    let units = modules.iter().filter(|module| is_unit(module));
    let units: Arc<[u64]> = units.map(Module::offset).collect();
    let linked_offsets: HashSet<u64> = linked_offsets.iter().copied().collect();
    let link = |module: Module| {
        if linked_offsets.contains(&module.offset()) {
            module.with_shared_units(units.clone())
        } else {
            module
        }
    };
    modules.into_iter().map(link).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::{Error, ErrorKind};

    fn module_at(offset: u64) -> Module {
        Module::new(Container::FatBinary, offset, 16, Vec::new()).with_role(Role::Loadable)
    }

    fn binary() -> HostBinary {
        HostBinary {
            sections: vec![
                (100..200, "__nv_relfatbin".into()),
                (300..400, ".nv_fatbin".into()),
            ],
            linked: vec![300],
            ..HostBinary::default()
        }
    }

    #[test]
    fn a_module_has_a_section_only_if_it_lies_within_one() {
        let section = |offset| section_at(&binary(), offset).cloned();
        assert_eq!(section(99), None);
        assert_eq!(section(200), None);
        assert_eq!(section(300).as_deref(), Some(".nv_fatbin"));
    }

    #[test]
    fn a_linked_module_is_given_the_units_of_its_file() {
        let modules = [100, 150, 300, 350].map(module_at).to_vec();
        let found = describe_file("k.so", modules, Gaps::default(), binary(), None);
        let [unit, _, linked, ordinary] = found.files[0].modules() else {
            panic!("expected four modules");
        };
        assert_eq!(unit.role(), Role::LinkInput);
        assert_eq!(linked.units(), [100, 150]);
        assert!(ordinary.units().is_empty());
    }

    #[test]
    fn a_hole_is_not_reported_beside_a_gap_that_explains_it() {
        let region = |range| Region {
            range,
            name: "a section".into(),
        };
        let mut gaps = Gaps::default();
        gaps.add(Error::new(ErrorKind::Damaged, "damaged").at(150));
        report_holes(vec![region(100..200), region(300..400)], &[], &mut gaps);
        assert_eq!(gaps.offsets().collect::<Vec<_>>(), [150, 300]);
    }
}
