//! `gpuport save`

use crate::context::{Context, error_at_path};
use crate::flags::paths::Paths;
use crate::reading;
use gpuport::output_file;
use gpuport_report::{ErrorReport, SaveReport, Status};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// The file to write, such as torch.gpuport.json
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// Read every image whole and keep its kernels, as --deep, list --kernels, diff and size need
    /// (slower, and a much larger file)
    #[arg(long, alias = "kernels")]
    deep: bool,

    /// Files or folders not to read
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    // The `exclude` setting is not for `gate`, which must still find those files in the statement.
    let reader = context
        .reader()
        .with_kernels(arguments.deep)
        .with_exclude(&arguments.exclude);

    // A statement that lacks one of its paths would later pass for the whole.
    let paths = &arguments.input.paths;
    let inputs = reading::read_all(paths, &reader)?;

    let output = &arguments.output;
    let statement = inputs.statement();
    let mut saved = Vec::new();
    gpuport::save(statement, &mut saved)?;
    output_file::write(output, paths, statement, |out| out.write_all(&saved))
        .map_err(|error| error_at_path(output, error))?;
    Ok(context.print(&SaveReport::new(&inputs, output, saved.len() as u64)))
}
