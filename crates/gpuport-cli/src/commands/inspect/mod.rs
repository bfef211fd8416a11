//! `gpuport inspect`

pub(crate) mod json;
pub(crate) mod rows;
mod shaders;
mod text;

use crate::args::Options;
use crate::inputs::{self, Inputs, Paths};
use crate::json::PathError;
use crate::output::{Report, Status};
use gpuport::Support;
use std::io::{self, Write};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// More libraries that pick among their modules at run time
    #[arg(long, value_name = "GLOB")]
    selective: Vec<String>,
}

pub(crate) struct Inspection {
    title: String,
    inputs: Inputs,
    support: Vec<Support>,
    selective: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<Inspection, String> {
    let inputs = Inputs::read(&arguments.paths.paths, inputs::reader(options));
    let title = crate::text::some_of(arguments.paths.paths.iter().map(|path| path.display()), 3);
    let support = inputs.statement.support_with(&arguments.selective);
    Ok(Inspection { title, inputs, support, selective: arguments.selective.clone() })
}

impl Report for Inspection {
    fn status(&self) -> Status {
        self.inputs.status()
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.inputs.is_unread() { Ok(()) } else { text::write(self, out) }
    }

    fn json(&self) -> impl serde::Serialize {
        json::Inspect::of(self)
    }
}
