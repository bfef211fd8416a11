//! `gpuport extract`

use crate::context::{Context, error_at_path};
use crate::flags::filter::FilterFlags;
use crate::flags::paths::Paths;
use crate::{reading, terminal};
use gpuport::extract::{Extracted, Extractor};
use gpuport_report::{ErrorReport, ExtractReport, Note, Status};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// The folder to write into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,

    /// Overwrite files that exist
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    filter: FilterFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let folder = &arguments.output;
    let filter = arguments.filter.to_filter();
    let extractor = Extractor::new(folder, filter.clone())
        .map_err(|error| error_at_path(folder, error))?
        .with_inputs(&arguments.input.paths)
        .with_overwrite(arguments.force);

    let mut images = Vec::new();
    let paths = &arguments.input.paths;
    let inputs = reading::read_with(paths, &context.reader(), |reader, origin| {
        let (statement, extracted) = extractor.extract(reader, origin)?;
        images.extend(extracted);
        Ok(statement)
    });

    let status = context.print(&ExtractReport::new(&inputs, &images, folder, &filter));
    if !arguments.force && images.iter().any(found_a_file_in_its_place) {
        terminal::write_note(&Note::new("--force overwrites files that exist"));
    }
    Ok(status)
}

fn found_a_file_in_its_place(image: &Extracted) -> bool {
    image.result.is_err() && image.output.exists()
}
