//! The `gpuport` program: arguments and rendering. The logic is in the `gpuport` crate.

mod args;
mod commands;
mod environments;
mod inputs;
mod json;
mod machine;
mod output;
mod text;

use args::{Cli, Command};
use output::{Report, Status};
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let status = match Cli::parse_with_default_command(arguments) {
        Ok(cli) => run(&cli).unwrap_or_else(|message| output::fail(&message, wants_json)),
        Err(error) => {
            // Nothing can be done about a closed standard error.
            _ = error.print();
            if error.use_stderr() && wants_json {
                output::print_json_error(&error.render().to_string());
            }
            if error.use_stderr() {
                Status::Error
            } else {
                Status::Success
            }
        }
    };
    status.into()
}

fn run(cli: &Cli) -> Result<Status, String> {
    let options = &cli.options;
    Ok(match &cli.command {
        Command::Inspect(args) => commands::inspect::run(args, options)?.print(options),
        Command::Check(args) => commands::check::run(args, options)?,
        Command::List(args) => commands::list::run(args, options).print(options),
        Command::Ptx(args) => commands::ptx::run(args, options).print(options),
        Command::Gate(args) => commands::gate::run(args, options)?,
        Command::Diff(args) => commands::diff::run(args, options),
        Command::Size(args) => commands::size::run(args, options).print(options),
        Command::Extract(args) => commands::extract::run(args, options)?.print(options),
        Command::Generate(topic) => commands::about::run(topic),
        Command::Gpus(args) => commands::gpus::run(args)?.print(options),
    })
}
