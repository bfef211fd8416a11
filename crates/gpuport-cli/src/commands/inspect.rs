//! `gpuport inspect`

use crate::context::{Context, error_at_path};
use crate::flags::paths::Paths;
use crate::flags::selective::Selective;
use crate::reading;
use gpuport_report::{ErrorReport, InspectReport, Status};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) input: Paths,

    #[command(flatten)]
    selective: Selective,

    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,

    /// Also write a web page that shows what loads and what fails for each GPU and driver
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// A table for release notes
    Markdown,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let catalog = context.catalog()?;
    let inputs = reading::read(&arguments.input.paths, &context.reader());
    let report = InspectReport::new(&inputs, catalog, &arguments.selective.globs);

    // A mistyped path must not replace an earlier page with an empty one.
    if let Some(path) = &arguments.html
        && !inputs.has_only_errors()
    {
        write_page(&report, path).map_err(|error| error_at_path(path, error))?;
    }

    Ok(match arguments.format {
        Format::Text => context.print(&report),
        Format::Markdown => context.print_with(&report, |out, _| report.write_markdown(out)),
    })
}

fn write_page(report: &InspectReport<'_>, path: &Path) -> io::Result<()> {
    report.write_html(&mut File::create(path)?)
}
