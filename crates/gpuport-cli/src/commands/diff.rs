//! `gpuport diff`

use crate::context::Context;
use crate::reading;
use gpuport_report::{DiffReport, ErrorReport, Status};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier build: a file, an archive or a folder
    old: PathBuf,
    /// The later build
    new: PathBuf,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let catalog = context.catalog()?;
    let reader = context.reader().with_kernels(true);
    let old = reading::read(&[arguments.old], &reader);
    let new = reading::read(&[arguments.new], &reader);
    Ok(context.print(&DiffReport::new(&old, &new, catalog)))
}
