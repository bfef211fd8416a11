//! The `gpuport` program: arguments and the terminal.
//!
//! The `gpuport` crate does the work, and `gpuport-report` puts the results into words and JSON.

mod cli;
mod commands;
mod context;
mod flags;
mod progress;
mod reading;
mod rewriting;
mod signals;
mod stack;
mod terminal;

use clap::CommandFactory;
use cli::{Cli, Command};
use context::Context;
use gpuport_report::{ErrorReport, Report, Status};
use std::ffi::OsString;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let status = match cli::parse(&arguments) {
        Ok(cli) => stack::with_room(|| run(cli)),
        Err(error) => print_help_or_usage_error(&error, &arguments),
    };
    ExitCode::from(status.exit_code())
}

fn run(cli: Cli) -> Status {
    let context = Context::new(cli.options, Cli::command);
    let result = match cli.command {
        Command::Inspect(arguments) => commands::inspect::run(arguments, &context),
        Command::Check(arguments) => commands::check::run(arguments, &context),
        Command::List(arguments) => commands::list::run(arguments, &context),
        Command::Ptx(arguments) => commands::ptx::run(arguments, &context),
        Command::Gate(arguments) => commands::gate::run(arguments, &context),
        Command::Diff(arguments) => commands::diff::run(arguments, &context),
        Command::Size(arguments) => commands::size::run(arguments, &context),
        Command::Extract(arguments) => commands::extract::run(arguments, &context),
        Command::Prune(arguments) => commands::prune::run(arguments, &context),
        Command::Repair(arguments) => commands::repair::run(arguments, &context),
        Command::Save(arguments) => commands::save::run(arguments, &context),
        Command::Gpus(arguments) => commands::gpus::run(arguments, &context),
        Command::Generate(arguments) => commands::generate::run(arguments, &context),
    };
    result.unwrap_or_else(|error| context.print(&error))
}

/// To clap, `--help` and `--version` are errors too.
fn print_help_or_usage_error(error: &clap::Error, arguments: &[OsString]) -> Status {
    // Nothing can be done about a closed stream.
    let _ = error.print();
    if !error.use_stderr() {
        return Status::Success;
    }
    if arguments.iter().any(|argument| argument == "--json") {
        let report = ErrorReport::new(error.render().to_string());
        terminal::write_output(|out, _| report.write_json(out));
    }
    Status::Error
}
