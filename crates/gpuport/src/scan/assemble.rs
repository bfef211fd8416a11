//! Joins the modules that a scan found with what their host binary says of them.

use super::Scan;
use crate::host::{HostBinary, Wanted};
use crate::read::found::Found;
use crate::source::input::Remains;
use crate::{Container, Error, ErrorKind, File, Module, Role};
use std::ops::Range;

/// PE cuts names to eight characters.
const LINK_INPUT_SECTIONS: [&str; 2] = ["__nv_relfatbin", "__nv_rel"];
/// Sections that hold GPU code and nothing else, with the feature that reads them.
const GPU_SECTIONS: [(&str, bool); 5] = [
    (".nv_fatb", cfg!(feature = "cuda")),
    ("__nv_rel", cfg!(feature = "cuda")),
    (".hip_fat", cfg!(feature = "offload")),
    (".llvm.offloading", cfg!(feature = "offload")),
    ("__CLANG_OFFLOAD_BUNDLE__sycl", cfg!(feature = "offload")),
];
/// No container is shorter than this.
const SMALLEST_CONTAINER: u64 = 16;

pub(super) fn file(scan: Scan<'_, '_>) -> Found {
    let Scan {
        input,
        mut found,
        host,
        covered,
        ..
    } = scan;
    let is_stopped = found.context.budget.is_spent();
    let remains = if is_stopped {
        Remains {
            length: 0,
            pieces: Vec::new(),
            error: None,
        }
    } else {
        input.finish()
    };
    let bare = found
        .modules
        .iter()
        .filter(|module| module.container() == Container::Bare);
    let wanted = Wanted {
        symbols_at: bare.map(Module::offset).collect(),
        links: found
            .modules
            .iter()
            .any(|module| module.container() == Container::FatBinary),
    };
    let mut binary = host
        .map(|host| host.describe(&remains, &wanted))
        .unwrap_or_default();
    if let Err(error) = found.context.budget.spend(crate::Limit::Modules, 0)
        && !found
            .gaps
            .iter()
            .any(|gap| gap.message() == error.message())
    {
        found.gaps.push(error);
    }
    let damage = binary.damage.take().filter(|_| remains.error.is_none());
    let is_gpu_section = |name: &str| {
        GPU_SECTIONS
            .iter()
            .any(|&(start, is_read)| is_read && name.starts_with(start))
    };
    let sections = binary
        .sections
        .iter()
        .filter(|(_, name)| damage.is_none() && is_gpu_section(name));
    let sections = sections
        .take(super::MAX_GAPS)
        .map(|(range, name)| (range.clone(), format!("section {name}")));
    let is_fat_binary = found
        .modules
        .first()
        .is_some_and(|first| first.offset() == 0 && first.container() == Container::FatBinary);
    let whole_file = is_fat_binary.then(|| (0..remains.length, "this file of fat binaries".into()));
    let unread = holes(sections.chain(whole_file), &covered, &found.gaps);
    unread
        .into_iter()
        .chain(damage)
        .for_each(|gap| found.gap(gap));
    #[cfg(feature = "offload")]
    if let Some(module) = super::offload::bitcode_sections(&binary, &found.modules) {
        found.modules.insert(
            found
                .modules
                .partition_point(|other| other.offset() < module.offset()),
            module,
        );
    }
    found
        .gaps
        .sort_by(|a, b| (a.offset(), a.message()).cmp(&(b.offset(), b.message())));

    let runtimes = binary
        .runtimes
        .iter()
        .map(|&runtime| (found.path.to_owned(), runtime))
        .collect();
    let mut result = Found {
        runtimes,
        ..Found::default()
    };
    if !found.modules.is_empty() || !found.gaps.is_empty() {
        let modules: Vec<_> = found
            .modules
            .into_iter()
            .map(|module| place(module, &binary))
            .collect();
        // The file does not tell which unit went into which link, so each linked module has them all.
        let units: Vec<_> = modules
            .iter()
            .filter(|module| is_unit(module))
            .map(Module::offset)
            .collect();
        let link = |module: Module| {
            if binary.linked.contains(&module.offset()) {
                module.with_units(units.clone())
            } else {
                module
            }
        };
        let modules = modules.into_iter().map(link).collect();
        result.files.push(
            File::new(found.path, modules, found.gaps).with_host(binary.host, binary.runtimes),
        );
    }
    if let Some(error) = remains.error {
        result.add_gap(found.path, error);
    }
    result
}

fn place(mut module: Module, binary: &HostBinary) -> Module {
    let offset = module.offset();
    let before = &binary.sections[..binary
        .sections
        .partition_point(|(range, _)| range.start <= offset)];
    if let Some((_, name)) = before.last().filter(|(range, _)| range.contains(&offset)) {
        module = module.with_section(name.clone());
        if is_unit(&module) && module.role() == Role::Loadable {
            module = module.with_role(Role::LinkInput);
        }
    }
    if let Some(name) = binary.symbols.get(&offset) {
        module = module.with_name(name);
    }
    module
}

fn is_unit(module: &Module) -> bool {
    module
        .section()
        .is_some_and(|name| LINK_INPUT_SECTIONS.contains(&name))
}

/// Damage to a magic number hides a whole module from the search. Its section still shows that something is there.
fn holes(
    sections: impl Iterator<Item = (Range<u64>, String)>,
    covered: &[Range<u64>],
    gaps: &[Error],
) -> Vec<Error> {
    let unexplained = sections.filter(|(range, _)| {
        !gaps
            .iter()
            .filter_map(Error::offset)
            .any(|at| range.contains(&at))
    });
    let first_hole = |section: &Range<u64>| {
        let mut at = section.start;
        for next in covered[covered.partition_point(|range| range.end <= section.start)..]
            .iter()
            .take_while(|r| r.start < section.end)
        {
            if next.start >= at.saturating_add(SMALLEST_CONTAINER) {
                return Some(at..next.start);
            }
            at = next.end;
        }
        (section.end >= at.saturating_add(SMALLEST_CONTAINER)).then_some(at..section.end)
    };
    let holes = unexplained.filter_map(|(range, name)| Some((first_hole(&range)?, name)));
    let gap = |(hole, name): (Range<u64>, _)| {
        let message = format!(
            "{} bytes of {name} are damaged, or of a kind that gpuport does not know",
            hole.end - hole.start
        );
        Error::new(ErrorKind::Damaged, message).at(hole.start)
    };
    holes.map(gap).collect()
}
