//! `gpuport list`

use crate::context::Context;
use crate::flags::filter::FilterFlags;
use crate::flags::paths::Paths;
use crate::reading;
use gpuport_report::{ErrorReport, ListReport, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// Also list each image's kernels, with the registers and memory that they use
    #[arg(long)]
    kernels: bool,

    #[command(flatten)]
    filter: FilterFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let needs_kernels = arguments.kernels || arguments.filter.names_kernels();
    let reader = context.reader().with_kernels(needs_kernels);
    let inputs = reading::read(&arguments.input.paths, &reader);
    let filter = arguments.filter.to_filter();
    Ok(context.print(&ListReport::new(&inputs, &filter)))
}
