//! `gpuport inspect`

mod html;
pub(crate) mod json;
mod markdown;
pub(crate) mod rows;
mod shaders;
mod text;

use crate::args::Options;
use crate::inputs::{self, Inputs, Paths};
use crate::json::PathError;
use crate::output::{Report, Status};
use gpuport::Support;
use std::io::{self, Write};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// More libraries that pick among their modules at run time
    #[arg(long, value_name = "GLOB")]
    selective: Vec<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
    /// Also write a page with a matrix of GPUs and drivers, sizes, and what fails where
    #[arg(long, value_name = "FILE")]
    html: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// A table for release notes
    Markdown,
}

pub(crate) struct Inspection {
    format: Format,
    title: String,
    inputs: Inputs,
    support: Vec<Support>,
    selective: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<Inspection, String> {
    let inputs = Inputs::read(&arguments.paths.paths, inputs::reader(options));
    let title = crate::text::some_of(arguments.paths.paths.iter().map(|path| path.display()), 3);
    let support = inputs.statement.support_with(&arguments.selective);
    let inspection = Inspection {
        format: arguments.format,
        title,
        inputs,
        support,
        selective: arguments.selective.clone(),
    };
    if let Some(path) = arguments
        .html
        .as_ref()
        .filter(|_| !inspection.inputs.is_unread())
    {
        std::fs::write(path, html::page(&inspection))
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(inspection)
}

impl Inspection {
    fn footnotes(&self) -> Vec<String> {
        let statement = &self.inputs.statement;
        let is_x86 = statement
            .files()
            .iter()
            .any(|file| file.host().cpu() == Some(gpuport::Cpu::X86_64));
        let has_cuda = self
            .support
            .iter()
            .any(|row| row.gpu.api() == gpuport::Api::Cuda);
        let rows = rows::rows(&self.support);
        let notes = [
            (statement.has_gaps(), "Part of the input could not be read."),
            (
                is_x86 && has_cuda,
                "Jetson, DGX Spark, GH200 and GB200 have Arm hosts, and cannot run this x86_64 build.",
            ),
            (
                rows.iter().any(|row| row.result.ends_with("selective")),
                "selective: the library picks among its modules at run time.",
            ),
            (
                rows.iter().any(|row| row.drivers.ends_with('*')),
                "* rests on an inferred fact; gpuport check names it.",
            ),
            (true, crate::text::CAVEAT),
        ];
        let unchecked = statement.unchecked_dependencies();
        let unchecked = (!unchecked.is_empty()).then(|| {
            format!(
                "Depends on GPU packages that were not checked: {}.",
                crate::text::some_of(unchecked, 3)
            )
        });
        unchecked
            .into_iter()
            .chain(
                notes
                    .into_iter()
                    .filter(|(applies, _)| *applies)
                    .map(|(_, note)| note.into()),
            )
            .collect()
    }
}

impl Report for Inspection {
    fn status(&self) -> Status {
        self.inputs.status()
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            _ if self.inputs.is_unread() => Ok(()),
            Format::Text => text::write(self, out),
            Format::Markdown => markdown::write(self, out),
        }
    }

    fn json(&self) -> impl serde::Serialize {
        json::Inspect::of(self)
    }
}
