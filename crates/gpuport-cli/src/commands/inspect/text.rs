//! `inspect` for people, on one screen.

use super::shaders::{self, SpirvSummary};
use super::{Inspection, rows};
use crate::text::{
    BOLD, DIM, bytes, counted, grouped, joined, paint, plain, shortened, style_of, table,
    version_of,
};
use gpuport::{Extent, Host, Image, ImageKind, Statement};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

const NEEDS_SHOWN: usize = 16;

/// `393 modules, 908.0 MB; linux-x86_64; links the CUDA 12.x runtime`
pub(super) fn overview(statement: &Statement) -> String {
    let files = statement.files();
    let within = if files.len() > 1 {
        format!(" in {}", counted(files.len(), "file"))
    } else {
        String::new()
    };
    let size = bytes(
        statement
            .images()
            .map(Image::stored_size)
            .fold(0, u64::saturating_add),
    );
    let mut parts = vec![format!(
        "{}{within}, {size}",
        counted(statement.modules().count(), "module")
    )];
    let hosts: BTreeSet<_> = files
        .iter()
        .map(|file| file.host())
        .filter(|&host| host != Host::default())
        .map(|h| h.to_string())
        .collect();
    let runtimes: BTreeSet<_> = files.iter().flat_map(|file| file.runtimes()).collect();
    parts.extend((!hosts.is_empty()).then(|| joined(hosts, ", ")));
    parts.extend((!runtimes.is_empty()).then(|| joined(runtimes, ", ")));
    parts.join("; ")
}

pub(super) fn write(inspection: &Inspection, out: &mut dyn Write) -> io::Result<()> {
    let (statement, title) = (
        &inspection.inputs.statement,
        paint(BOLD, plain(&inspection.title)),
    );
    if statement.modules().next().is_none() {
        return writeln!(
            out,
            "{title}: no GPU code{}",
            if statement.has_gaps() {
                " could be read"
            } else {
                ""
            }
        );
    }
    writeln!(out, "{title}: {}", overview(statement))?;
    holdings(statement, out)?;
    let rows = rows::rows(&inspection.support);
    if !rows.is_empty() {
        let cells = |row: &rows::Row| {
            let result = paint(style_of(row.outcome), &row.result);
            vec![
                row.generation.into(),
                row.chips.clone(),
                row.products.clone(),
                result,
                row.drivers.clone(),
            ]
        };
        writeln!(out)?;
        table(
            out,
            "",
            &["GPU", "", "Such as", "Loads", "Driver"],
            &rows.iter().map(cells).collect::<Vec<_>>(),
        )?;
    }
    if let Some((_, words)) = inspection.future() {
        writeln!(out, "Future GPUs: {words}")?;
    }
    shaders::summaries(statement)
        .iter()
        .try_for_each(|summary| spirv(summary, out))?;
    entry_points(statement, out)?;
    inspection
        .footnotes()
        .iter()
        .try_for_each(|note| writeln!(out, "{}", paint(DIM, plain(note))))
}

/// A line for each kind of image, with its targets. Those that only some modules have are counted.
fn holdings(statement: &Statement, out: &mut dyn Write) -> io::Result<()> {
    let mut kinds: BTreeMap<ImageKind, (BTreeMap<_, usize>, BTreeSet<_>)> = BTreeMap::new();
    for image in statement.images().filter(|image| image.target().is_some()) {
        let (targets, versions) = kinds.entry(image.kind()).or_default();
        *targets.entry(image.target()).or_default() += 1;
        versions.extend(version_of(image).filter(|_| image.kind() == ImageKind::Ptx));
    }
    let total = statement.modules().count();
    for (kind, (targets, versions)) in kinds {
        let name = |(target, count): (Option<gpuport::Target>, usize)| {
            let name = joined(target, "").replace("sm_", "");
            if count >= total {
                name
            } else {
                format!("{name}({count})")
            }
        };
        let versions = if versions.is_empty() {
            String::new()
        } else {
            format!("; version {}", joined(versions, ", "))
        };
        writeln!(
            out,
            "  {kind}: {}{versions}",
            shortened(&joined(targets.into_iter().map(name), " "), 170)
        )?;
    }
    Ok(())
}

fn spirv(summary: &SpirvSummary, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{}", summary.headline())?;
    for need in summary.needs.iter().take(NEEDS_SHOWN) {
        let ways = if need.alternatives.is_empty() {
            String::new()
        } else {
            format!(" needs {}", need.alternatives.join(" or "))
        };
        let count = if need.modules < summary.modules {
            format!("  {}", counted(need.modules, "module"))
        } else {
            String::new()
        };
        writeln!(out, "  {}{ways}{}", plain(&need.subject), paint(DIM, count))?;
    }
    match summary.needs.len().saturating_sub(NEEDS_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "  and {} more; --json has them all", grouped(more)),
    }
}

/// Only for a single module, where they fit.
fn entry_points(statement: &Statement, out: &mut dyn Write) -> io::Result<()> {
    let modules: Vec<_> = shaders::modules(statement).take(2).collect();
    let [module] = modules[..] else { return Ok(()) };
    for entry in module.entry_points.iter().take(4) {
        let mut parts = vec![format!(
            "{} entry point {}",
            entry.stage,
            shortened(&entry.name, 60)
        )];
        parts.extend(
            entry
                .workgroup_size
                .map(|size| format!("workgroup {}", joined(size, " x "))),
        );
        let sizes = [
            ("bytes shared", entry.shared_memory),
            ("bytes of push constants", entry.push_constants),
        ];
        parts.extend(
            sizes
                .iter()
                .filter(|(_, size)| *size != Extent::Fixed(0))
                .map(|(what, size)| format!("{what}: {size}")),
        );
        writeln!(out, "{}", parts.join("; "))?;
    }
    Ok(())
}
