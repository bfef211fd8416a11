//! `gpuport inspect`

use crate::context::{Context, error_at_path, error_in_settings, nearest_settings};
use crate::flags::paths::Paths;
use crate::flags::policy::PolicyFlags;
use crate::flags::selective::Selective;
use crate::reading;
use gpuport::output_file;
use gpuport_report::{ErrorReport, InspectReport, Status};
use std::path::PathBuf;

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

    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// A table for release notes
    Markdown,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let settings = nearest_settings()?;
    let catalog = context.catalog_with(&settings)?;
    let options = settings
        .check_options()
        .map_err(|error| error_in_settings(&settings, &error))?;

    let excluded = arguments.policy.excluded(&options);
    let reader = context.reader().with_exclude(&excluded);
    let inputs = reading::read(&arguments.input.paths, &reader);

    let policy = arguments.policy.policy(&options);
    let report = InspectReport::with_policy(&inputs, catalog, &arguments.selective.globs, &policy);

    // A mistyped path must not replace an earlier page with an empty one.
    if let Some(path) = &arguments.html
        && !inputs.has_only_errors()
    {
        output_file::write(path, &arguments.input.paths, inputs.statement(), |out| {
            report.write_html(out)
        })
        .map_err(|error| error_at_path(path, error))?;
    }

    Ok(match arguments.format {
        Format::Text => context.print(&report),
        Format::Markdown => context.print_with(&report, |out, _| report.write_markdown(out)),
    })
}
