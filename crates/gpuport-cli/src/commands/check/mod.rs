//! `gpuport check`

pub(crate) mod json;
pub(crate) mod text;

use crate::args::Options;
use crate::environments::{self, Named};
use crate::inputs::{self, Inputs, Paths};
use crate::json::PathError;
use crate::output::{Report, Status};
use gpuport::{Api, Verdict};
use std::io::{self, Write};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// Also read the whole of each image that would be chosen
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    environments: environments::Arguments,
}

struct Check<'a> {
    inputs: &'a Inputs,
    verdicts: Vec<(&'a Named, Verdict<'a>)>,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<Status, String> {
    let mut environments = arguments.environments.resolve()?;
    let deep: Vec<_> = environments
        .iter()
        .filter(|_| arguments.deep)
        .map(|named| named.environment.clone())
        .collect();
    let inputs = Inputs::read(
        &arguments.paths.paths,
        inputs::reader(options).with_deep(&deep),
    );
    let apis = inputs.statement.apis();
    // On a machine with an NVIDIA GPU, shaders are still Vulkan's to load.
    if arguments.environments.is_this_machine()
        && apis.contains(&Api::Vulkan)
        && environments[0].environment.api() == Api::Cuda
    {
        let devices: Vec<_> = crate::machine::vulkan()
            .into_iter()
            .map(|environment| Named {
                environment,
                file: None,
            })
            .collect();
        environments.retain(|_| apis.contains(&Api::Cuda) || devices.is_empty());
        environments.extend(devices);
    }
    let verdicts = environments
        .iter()
        .map(|named| (named, inputs.statement.check(&named.environment)))
        .collect();
    Ok(Check {
        inputs: &inputs,
        verdicts,
    }
    .print(options))
}

impl Report for Check<'_> {
    fn status(&self) -> Status {
        self.verdicts
            .iter()
            .map(|(_, verdict)| verdict.effective_outcome().into())
            .max()
            .unwrap_or(Status::Unknown)
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.inputs.is_unread() {
            Ok(())
        } else {
            text::write(self, out)
        }
    }

    fn json(&self) -> impl serde::Serialize {
        json::Check::of(self)
    }
}
