//! `gpuport generate`: the program's descriptions of itself.

use crate::context::Context;
use crate::terminal;
use clap_complete::Shell;
use clap_mangen::Man;
use gpuport_report::{ErrorReport, Status};
use std::io::{self, Write};

#[derive(clap::Subcommand)]
pub(crate) enum Arguments {
    /// Completions for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// The manual page, in roff
    Man,
    /// The JSON Schema of `--json`, with a definition for each command
    Schema,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    Ok(terminal::write_output(|out, _| match arguments {
        Arguments::Completions { shell } => write_completions(shell, context.program(), out),
        Arguments::Man => write_manual(context.program(), out),
        Arguments::Schema => writeln!(out, "{}", gpuport_report::schema()),
    }))
}

fn write_completions(
    shell: Shell,
    mut program: clap::Command,
    out: &mut dyn Write,
) -> io::Result<()> {
    // The generator panics when a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "gpuport", &mut script);
    out.write_all(&script)
}

/// One page, with a section for each command.
fn write_manual(mut program: clap::Command, out: &mut dyn Write) -> io::Result<()> {
    Man::new(program.clone()).render(out)?;

    program.build();
    for command in program.get_subcommands() {
        if command.get_name() != "help" {
            write_manual_section(command, out)?;
        }
    }
    Ok(())
}

fn write_manual_section(command: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    let mut options = Vec::new();
    Man::new(command.clone()).render_options_section(&mut options)?;

    // Its options go straight under the command's heading, and its own headings one level down.
    let options = String::from_utf8_lossy(&options)
        .replace(".SH OPTIONS\n", "")
        .replace(".SH ", ".SS ");
    let name = command.get_name().to_uppercase();
    write!(out, ".SH \"GPUPORT {name}\"\n{options}")
}
