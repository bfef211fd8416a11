//! `gpuport check`

use crate::context::{Context, error_in_settings, named_or_nearest_settings};
use crate::flags::environments::EnvironmentFlags;
use crate::flags::paths::Paths;
use crate::flags::policy::PolicyFlags;
use crate::{reading, terminal};
use gpuport::Catalog;
use gpuport::environments::Selection;
use gpuport::machine::Machine;
use gpuport_report::{CheckReport, ErrorReport, Note, Status};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// Also decompress each image that the driver would choose, check what is in it, and count the
    /// kernels that do nothing (slower)
    #[arg(long)]
    deep: bool,

    /// Fail if compiling all PTX is estimated to take longer than this, such as 30s
    #[arg(long, value_name = "TIME", value_parser = gpuport::parse_duration)]
    max_jit: Option<Duration>,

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
    let mut report =
        CheckReport::with_policy(&inputs, &environments, &policy).with_full_lists(arguments.all);
    if let Some(limit) = arguments.max_jit.or(options.max_jit) {
        report = report.with_max_jit(limit);
    }
    if arguments.deep {
        report = report.with_stubs();
    }
    if arguments.summary {
        return Ok(context.print_json(&report.without_files()));
    }
    Ok(context.print(&report))
}

fn this_machine(catalog: &'static Catalog) -> Result<Machine, ErrorReport> {
    let machine = Machine::detect(catalog);
    if let Err(error) = machine.environments(&Selection::default()) {
        let advice = "name one with --gpu, --vulkan or --device";
        return Err(ErrorReport::new(format!("{error}; {advice}")));
    }
    for message in machine.notes() {
        terminal::write_note(&Note::new(message));
    }
    Ok(machine)
}
