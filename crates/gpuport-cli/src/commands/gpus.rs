//! `gpuport gpus`

use crate::commands::inspect::rows::chip;
use crate::json::{PathError, string};
use crate::output::{Report, Status};
use crate::text::{DIM, driver_range, joined, paint, table};
use gpuport::{Gpu, catalog};
use schemars::JsonSchema;
use serde::Serialize;
use std::io::{self, Write};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A GPU, a product or a generation [default: all]
    name: Vec<String>,
}

pub(crate) struct Gpus(Vec<Gpu>);

pub(crate) fn run(arguments: &Arguments) -> Result<Gpus, String> {
    let name = arguments.name.join(" ");
    let is_meant = |gpu: &Gpu| {
        name.is_empty()
            || gpu
                .generation()
                .is_some_and(|own| own.eq_ignore_ascii_case(&name))
    };
    let generation: Vec<_> = Gpu::all().filter(is_meant).collect();
    Ok(Gpus(if generation.is_empty() {
        vec![name.parse::<Gpu>().map_err(|error| error.to_string())?]
    } else {
        generation
    }))
}

fn drivers(gpu: Gpu) -> String {
    gpu.first_driver()
        .map_or_else(|| "not known".into(), |first| driver_range(gpu, first))
}

impl Report for Gpus {
    fn status(&self) -> Status {
        Status::Success
    }

    fn errors(&self) -> &[PathError] {
        &[]
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let evidence = |gpu: Gpu| gpu.source().map(|source| source.evidence());
        if let [gpu] = self.0[..] {
            let generation = gpu.generation().unwrap_or("not in the catalog");
            let rows = [
                (
                    "GPU",
                    Some(joined(
                        [gpu.product(), Some(&gpu.to_string()), Some(generation)]
                            .into_iter()
                            .flatten(),
                        ", ",
                    )),
                ),
                ("Capability", gpu.sm().map(|_| chip(gpu))),
                ("Drivers", Some(drivers(gpu))),
                (
                    "Source",
                    gpu.source()
                        .map(|source| format!("{}: {}", source.evidence(), source.name())),
                ),
                ("Host", string(gpu.host_cpu())),
                (
                    "Products",
                    Some(joined(gpu.products(), ", ")).filter(|names| !names.is_empty()),
                ),
            ];
            let rows: Vec<_> = rows
                .into_iter()
                .filter_map(|(label, value)| Some(vec![paint(DIM, label), value?]))
                .collect();
            table(out, "", &["", ""], &rows)?;
        } else {
            let row = |&gpu: &Gpu| {
                let generation = gpu.generation().unwrap_or_default().into();
                vec![
                    gpu.to_string(),
                    generation,
                    drivers(gpu),
                    joined(evidence(gpu), ""),
                    joined(gpu.products().take(3), ", "),
                ]
            };
            table(
                out,
                "",
                &["GPU", "Generation", "Drivers", "Evidence", "Such as"],
                &self.0.iter().map(row).collect::<Vec<_>>(),
            )?;
        }
        writeln!(
            out,
            "{}",
            paint(DIM, format_args!("Catalog of {}.", catalog::DATE))
        )
    }

    fn json(&self) -> impl Serialize {
        let gpus = self.0.iter().map(|&gpu| CatalogGpu {
            gpu: gpu.to_string(),
            product: gpu.product(),
            generation: gpu.generation(),
            products: gpu.products().collect(),
            host: gpu.host_cpu().map(|cpu| cpu.as_str()),
            first_driver: string(gpu.first_driver()),
            last_driver: string(gpu.last_driver()),
            evidence: gpu.source().map(|source| source.evidence().as_str()),
            source: gpu.source().map(|source| source.name()),
        });
        let releases = catalog::cuda_releases().iter().map(|release| CudaRelease {
            toolkit: release.toolkit().to_string(),
            ptx: release.ptx().to_string(),
            linux_driver: release.linux_driver().to_string(),
            windows_driver: string(release.windows_driver()),
            evidence: release.source().evidence().as_str(),
            source: release.source().name(),
        });
        Catalog {
            date: catalog::DATE,
            gpus: gpus.collect(),
            cuda_releases: releases.collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Catalog {
    date: &'static str,
    gpus: Vec<CatalogGpu>,
    cuda_releases: Vec<CudaRelease>,
}

#[derive(Serialize, JsonSchema)]
struct CatalogGpu {
    gpu: String,
    product: Option<&'static str>,
    generation: Option<&'static str>,
    products: Vec<&'static str>,
    host: Option<&'static str>,
    first_driver: Option<String>,
    last_driver: Option<String>,
    evidence: Option<&'static str>,
    source: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct CudaRelease {
    toolkit: String,
    ptx: String,
    linux_driver: String,
    windows_driver: Option<String>,
    evidence: &'static str,
    source: &'static str,
}
