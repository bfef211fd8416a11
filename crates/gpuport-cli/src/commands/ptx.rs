//! `gpuport ptx`

use crate::context::Context;
use crate::flags::paths::Paths;
use crate::reading;
use gpuport_report::{ErrorReport, PtxReport, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let catalog = context.catalog()?;
    let mut images = Vec::new();
    let paths = &arguments.input.paths;
    let inputs = reading::read_with(paths, &context.reader(), |reader, origin| {
        let (statement, analysed) = gpuport::ptx::analyze(reader, origin)?;
        images.extend(analysed);
        Ok(statement)
    });
    Ok(context.print(&PtxReport::new(&inputs, &images, catalog)))
}
