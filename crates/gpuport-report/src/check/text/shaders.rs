//! The problems of SPIR-V modules by feature, and what to enable for those that load.

use crate::check::analysis::Judgement;
use crate::check::shaders::{self, Case, Feature};
use crate::check::text::groups::{self, Topic};
use crate::check::text::lists::Lists;
use crate::text::code::module_in_words;
use crate::text::escape;
use crate::text::lists::{first_few, joined};
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Table};
use gpuport::{PackageStatus, VulkanVersion};
use indexmap::IndexMap;
use std::collections::HashSet;
use std::io::{self, Write};

const FEATURES_SHOWN: usize = 16;
const CASES_SHOWN: usize = 3;
const FILES_SHOWN: usize = 10;
/// So few modules of a library are worth naming.
const FEW_MODULES: usize = 3;

const TO_ENABLE: Topic = Topic {
    title: "To enable for the shaders that load",
    shown: 3,
};

pub(super) fn write_features(
    result: &Judgement<'_>,
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let features = shaders::features(result);
    let (shown, others) = features.split_at(features.len().min(lists.most(FEATURES_SHOWN)));
    for feature in shown {
        write_feature(feature, lists, out)?;
    }
    if !others.is_empty() {
        let names = others.iter().map(|feature| &feature.name);
        let names = first_few(names, 2 * FEATURES_SHOWN);
        out.line(Style::Plain, &format!("Also {names}; --all explains them."))?;
    }
    Ok(())
}

fn write_feature(feature: &Feature<'_>, lists: Lists, out: &mut Printer<'_>) -> io::Result<()> {
    let file_count = feature.paths().collect::<HashSet<_>>().len();
    let module_count = feature.module_count();
    let mut amount = counted(file_count, "file");
    if module_count > file_count {
        amount = format!("{} in {amount}", counted(module_count, "module"));
    }
    let name = out.paint(Style::Heading, &escape::terminal(&feature.name));
    writeln!(out, "{name}: {amount}")?;

    let mut table = Table::without_headings().indented(2);
    for case in feature.cases.iter().take(lists.most(CASES_SHOWN)) {
        add_case(case, lists, &mut table);
    }
    if let Some(more @ 1..) = feature.cases.len().checked_sub(lists.most(CASES_SHOWN)) {
        let words = format!("and {}; --all lists them", counted(more, "more case"));
        table.push([Cell::plain(""), Cell::styled(Style::Faint, words)]);
    }
    table.write(out)
}

fn add_case(case: &Case<'_>, lists: Lists, table: &mut Table<2>) {
    let reason = case.reason;
    let status = if reason.is_certain() {
        PackageStatus::Broken
    } else {
        PackageStatus::Unknown
    };
    table.push([
        Cell::styled(Style::of_status(status), status.as_str()),
        Cell::plain(format!("{} [{}]", reason.message(), reason.code())),
    ]);

    let mut add = |label: &str, text: &str| {
        table.push([Cell::styled(Style::Faint, label), Cell::plain(text)]);
    };
    for (file, modules) in case.files.iter().take(lists.most(FILES_SHOWN)) {
        if file.modules().len() == 1 {
            add("", &format!("  {}", file.path()));
            continue;
        }
        add(
            "",
            &format!("  {}: {}", file.path(), counted(modules.len(), "module")),
        );
        if modules.len() <= lists.most(FEW_MODULES) {
            for module in modules {
                add("", &format!("    {}", module_in_words(module)));
            }
        }
    }
    if let Some(more @ 1..) = case.files.len().checked_sub(lists.most(FILES_SHOWN)) {
        add(
            "",
            &format!("  and {}; --all lists them", counted(more, "more file")),
        );
    }
    if let Some(fix) = reason.fix() {
        add("fix", fix);
    }
}

pub(super) fn write_enabling(
    results: &[Judgement<'_>],
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    groups::write(
        &TO_ENABLE,
        &Vec::from_iter(results),
        enabling_lines,
        lists,
        out,
    )
}

fn enabling_lines(result: &Judgement<'_>) -> Vec<String> {
    let Some(enabling) = shaders::enabling(result) else {
        return Vec::new();
    };

    let mut lines = Vec::new();
    if enabling.api_version() > VulkanVersion::new(1, 0) {
        lines.push(format!("API version: {}", enabling.api_version()));
    }
    let mut lists: IndexMap<&str, Vec<&str>> = IndexMap::new();
    lists.insert(
        "Instance extensions",
        enabling.instance_extensions().to_vec(),
    );
    lists.insert("Extensions", enabling.extensions().to_vec());
    for feature in enabling.features() {
        lists
            .entry(feature.structure())
            .or_default()
            .push(feature.name());
    }
    for (label, names) in lists {
        if !names.is_empty() {
            lines.push(format!("{label}: {}", joined(names, ", ")));
        }
    }
    lines
}
