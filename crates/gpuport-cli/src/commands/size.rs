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

    /// Do not read the kernels. This is much faster, but cannot tell that dropping a target would
    /// lose kernels or leave ones that do nothing
    #[arg(long)]
    quick: bool,

    /// Read the kernels, as is the default
    #[arg(long, hide = true, conflicts_with = "quick")]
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
    let needs_kernels = match arguments.by {
        By::Target => !arguments.quick,
        By::Kernel => true,
        By::File => arguments.kernels,
    };
    let reader = context.reader().with_kernels(needs_kernels);
    let inputs = reading::read(&arguments.input.paths, &reader);
    let report = SizeReport::new(&inputs, by, catalog).with_top(arguments.top);
    Ok(context.print(&report))
}
