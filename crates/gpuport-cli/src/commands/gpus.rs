//! `gpuport gpus`

use crate::context::Context;
use gpuport_report::{ErrorReport, GpusReport, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A chip, a product or a generation, such as sm_90, RTX 5090 or Ampere [default: all]
    name: Vec<String>,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let catalog = context.catalog()?;
    let name = arguments.name.join(" ");
    let report = if name.is_empty() {
        GpusReport::all(catalog)
    } else {
        GpusReport::named(catalog, &name)?
    };
    Ok(context.print(&report))
}
