//! `gpuport size`

use crate::context::Context;
use crate::flags::paths::Paths;
use crate::reading;
use gpuport_report::{ErrorReport, SizeBy, SizeReport, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// What to add up the sizes by
    #[arg(long, value_enum, default_value_t = By::Target)]
    by: By,

    /// Also read every kernel, to see whether an image that would replace a dropped one has them
    /// all (slower)
    #[arg(long)]
    kernels: bool,

    /// How many of the largest rows to print; --json has them all
    #[arg(long, value_name = "N", default_value_t = 40)]
    top: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Target,
    Kernel,
    File,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let catalog = context.catalog()?;
    let by = match arguments.by {
        By::Target => SizeBy::Target,
        By::Kernel => SizeBy::Kernel,
        By::File => SizeBy::File,
    };
    let reader = context
        .reader()
        .with_kernels(arguments.kernels || by == SizeBy::Kernel);
    let inputs = reading::read(&arguments.input.paths, &reader);
    let report = SizeReport::new(&inputs, by, catalog).with_top(arguments.top);
    Ok(context.print(&report))
}
