//! `gpus` for people.

use crate::text::hardware::{chip, driver_range};
use crate::text::lists::{joined, or_else};
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Column, Table};
use gpuport::{Catalog, Gpu};
use std::io;

const PRODUCTS_SHOWN: usize = 3;

pub(super) fn write(
    catalog: &'static Catalog,
    gpus: &[Gpu],
    out: &mut Printer<'_>,
) -> io::Result<()> {
    match gpus {
        &[gpu] => description(gpu).write(out)?,
        _ => overview(gpus).write(out)?,
    }
    out.line(Style::Faint, &format!("Catalog of {}.", catalog.date()))
}

fn description(gpu: Gpu) -> Table<2> {
    let mut name = format!(
        "{gpu}, {}",
        gpu.generation().unwrap_or("not in the catalog")
    );
    if let Some(product) = gpu.product() {
        name = format!("{product}, {name}");
    }

    let mut table = Table::without_headings();
    table.push_labelled("GPU", name);
    if gpu.sm().is_some() {
        table.push_labelled("Capability", chip(gpu));
    }
    table.push_labelled("Drivers", drivers(gpu));
    if let Some(source) = gpu.source() {
        let words = format!("{}: {}", source.evidence(), source.name());
        table.push_labelled("Source", words);
    }
    table.push_labelled("Host", or_else(gpu.host_cpu(), ""));
    table.push_labelled("Products", joined(gpu.products(), ", "));
    table
}

fn overview(gpus: &[Gpu]) -> Table<5> {
    let headings = ["GPU", "Generation", "Drivers", "Evidence", "Such as"];
    let mut table = Table::new(headings.map(Column::left));
    for &gpu in gpus {
        let evidence = gpu.source().map(|source| source.evidence());
        table.push([
            Cell::plain(gpu.to_string()),
            Cell::plain(gpu.generation().unwrap_or_default()),
            Cell::plain(drivers(gpu)),
            Cell::plain(or_else(evidence, "")),
            Cell::plain(joined(gpu.products().take(PRODUCTS_SHOWN), ", ")),
        ]);
    }
    table
}

fn drivers(gpu: Gpu) -> String {
    match gpu.first_driver() {
        Some(first) => driver_range(first, gpu.last_driver()),
        None => "not known".to_owned(),
    }
}
