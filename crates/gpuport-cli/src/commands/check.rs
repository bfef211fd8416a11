//! `gpuport check`

use crate::context::Context;
use crate::flags::environments::EnvironmentFlags;
use crate::flags::paths::Paths;
use crate::{reading, terminal};
use gpuport::Catalog;
use gpuport::machine::Machine;
use gpuport_report::{CheckReport, ErrorReport, Note, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Paths,

    /// Also decompress each image that the driver would choose, and check what is in it (slower)
    #[arg(long)]
    deep: bool,

    #[command(flatten)]
    environments: EnvironmentFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let catalog = context.catalog()?;
    let selection = arguments.environments.into_selection(catalog)?;
    let machine = if selection.is_empty() {
        Some(this_machine(catalog)?)
    } else {
        None
    };
    let mut environments = match &machine {
        Some(machine) => machine.environments(&selection)?,
        None => selection.environments()?,
    };

    let mut reader = context.reader();
    if arguments.deep {
        reader = reader.with_deep(&environments.to_vec());
    }
    let inputs = reading::read(&arguments.input.paths, &reader);
    if let Some(machine) = &machine {
        machine.cover_shaders(inputs.statement(), &selection, &mut environments);
    }

    Ok(context.print(&CheckReport::new(&inputs, &environments)))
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
