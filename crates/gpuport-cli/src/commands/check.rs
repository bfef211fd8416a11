//! `gpuport check`

use crate::context::{Context, error_in_settings, named_or_nearest_settings};
use crate::flags::environments::EnvironmentFlags;
use crate::flags::paths::Paths;
use crate::flags::policy::PolicyFlags;
use crate::{reading, terminal};
use gpuport::Catalog;
use gpuport::machine::Machine;
use gpuport_report::{CheckReport, ErrorReport, Note, Status};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// Also decompress each image that the driver would choose, and check what is in it (slower)
    #[arg(long)]
    deep: bool,

    /// Show every package, file and inference, where long lists would be shortened
    #[arg(long)]
    all: bool,

    /// Print JSON without the verdict of each file and module
    #[arg(long)]
    summary: bool,

    /// The settings file [default: the nearest gpuport.toml, or pyproject.toml with [tool.gpuport]]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    environments: EnvironmentFlags,

    #[command(flatten)]
    policy: PolicyFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let settings = named_or_nearest_settings(arguments.config.as_deref())?;
    let catalog = context.catalog_with(&settings)?;
    let options = settings
        .check_options()
        .map_err(|error| error_in_settings(&settings, &error))?;

    let mut selection = arguments.environments.into_selection(catalog)?;
    if selection.is_empty() {
        selection.fleet_files.clone_from(&options.fleet_files);
    }
    let machine = if selection.is_empty() {
        Some(this_machine(catalog)?)
    } else {
        None
    };
    let mut environments = match &machine {
        Some(machine) => machine.environments(&selection)?,
        None => selection.environments()?,
    };

    let excluded = arguments.policy.excluded(&options);
    let mut reader = context.reader().with_exclude(&excluded);
    if arguments.deep {
        reader = reader.with_deep(&environments.to_vec());
    }
    let inputs = reading::read(&arguments.input.paths, &reader);
    if let Some(machine) = &machine {
        machine.cover_shaders(inputs.statement(), &selection, &mut environments);
    }

    let policy = arguments.policy.policy(&options);
    let report =
        CheckReport::with_policy(&inputs, &environments, &policy).with_full_lists(arguments.all);
    if arguments.summary {
        return Ok(context.print_json(&report.without_files()));
    }
    Ok(context.print(&report))
}

fn this_machine(catalog: &'static Catalog) -> Result<Machine, ErrorReport> {
    let machine = Machine::detect(catalog);
    for message in machine.notes() {
        terminal::write_note(&Note::new(message));
    }
    if machine.is_empty() {
        return Err(ErrorReport::new(
            "found no GPU on this machine (tried nvidia-smi and vulkaninfo); \
             name one with --gpu, --vulkan or --device",
        ));
    }
    Ok(machine)
}
