//! `gpuport diff`

use crate::context::{Context, error_in_settings, named_or_nearest_settings};
use crate::flags::policy::PolicyFlags;
use crate::flags::wildcards::one_path;
use crate::reading;
use gpuport_report::{DiffReport, ErrorReport, Status};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier build: a file, an archive or a folder
    #[arg(value_parser = one_path())]
    old: PathBuf,
    /// The later build
    #[arg(value_parser = one_path())]
    new: PathBuf,

    #[command(flatten)]
    policy: PolicyFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let settings = named_or_nearest_settings(None)?;
    let catalog = context.catalog_with(&settings)?;
    let options = settings
        .check_options()
        .map_err(|error| error_in_settings(&settings, &error))?;
    let policy = arguments.policy.policy(&options);

    let excluded = arguments.policy.excluded(&options);
    let reader = context.reader().with_kernels(true).with_exclude(&excluded);
    let old = reading::read(&[arguments.old], &reader);
    let new = reading::read(&[arguments.new], &reader);
    Ok(context.print(&DiffReport::new(&old, &new, &policy, catalog)))
}
