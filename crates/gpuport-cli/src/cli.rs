//! The commands, and how the default one is chosen. Each command's arguments are beside its code.

use crate::commands::{
    check, diff, extract, gate, generate, gpus, inspect, list, prune, ptx, repair, save, size,
};
use crate::flags::global::GlobalOptions;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, FromArgMatches, Parser, Subcommand};
use std::ffi::{OsStr, OsString};
use std::path::Path;

const DEFAULT_COMMAND: &str = "inspect";

const AFTER_HELP: &str = "\
`gpuport PATH...` is short for `gpuport inspect PATH...`.

Exit status of check, gate and diff:
  0  it loads, passes, or loses no GPU
  1  it does not
  2  bad usage, or a path cannot be opened
  3  the answer is unknown, or there is no GPU code to judge

prune and repair exit with 1 if they refuse, and with 2 after an error; they then write nothing.

The other commands exit with 0, even if there is no GPU code, or with 2 after bad usage or if any
part of the input cannot be read.";

/// Says which GPUs and drivers can load compiled GPU code, with no GPU or vendor toolkit.
#[derive(Parser)]
#[command(name = "gpuport", version, after_help = AFTER_HELP)]
#[command(arg_required_else_help = true, max_term_width = 110)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) options: GlobalOptions,
}

// Building every command's flags would be a good part of the time that a small file takes.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Show which GPUs and drivers can load the code
    Inspect(inspect::Arguments),
    /// Check whether given GPUs, drivers or devices can load the code, and if not, why
    Check(check::Arguments),
    /// List every cubin, PTX module and other image of GPU code
    List(list::Arguments),
    /// Show which version and target each PTX module declares, and which it really needs
    Ptx(ptx::Arguments),
    /// Fail if a release lacks the targets, or does not load on the drivers, that it promises
    Gate(gate::Arguments),
    /// Show which GPUs and drivers were gained and lost between two builds
    Diff(diff::Arguments),
    /// Show how much space each target, kernel or file takes
    Size(size::Arguments),
    /// Write each image of GPU code to a file, decompressed
    Extract(extract::Arguments),
    /// Write a smaller copy that has only the code that given GPUs use
    Prune(prune::Arguments),
    /// Write a copy that loads on older drivers, where that needs no rebuild
    Repair(repair::Arguments),
    /// Save what was found in a small file, which other commands take in place of the input
    Save(save::Arguments),
    /// List the known GPUs, with their products and drivers
    Gpus(gpus::Arguments),
    /// Print shell completions, the manual page or the JSON Schema
    #[command(subcommand)]
    Generate(generate::Arguments),
}

/// Parses the command line. If it starts with no command, it is `inspect`'s.
pub(crate) fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    if let Some(cli) = parse_with_one_command(arguments) {
        return Ok(cli);
    }
    let error = match Cli::try_parse_from(arguments) {
        Err(error) if may_lack_command(&error) => error,
        result => return result,
    };

    let mut with_default = arguments.to_vec();
    with_default.insert(1, DEFAULT_COMMAND.into());
    let result = Cli::try_parse_from(with_default);

    // If the user did name a command, the first error is the one that helps.
    let names_a_command = match &result {
        Ok(cli) => first_path(cli).is_some_and(is_command),
        Err(_) => {
            let mut words = arguments.iter().skip(1);
            error.kind() == ErrorKind::UnknownArgument && words.any(|word| is_command(word))
        }
    };
    if names_a_command { Err(error) } else { result }
}

/// Parses a valid line that starts with a command, with only that command defined. clap copies the
/// global flags into every command, which is a tenth of the time that a small file takes.
fn parse_with_one_command(arguments: &[OsString]) -> Option<Cli> {
    let all = Command::augment_subcommands(clap::Command::default());
    let named = all.find_subcommand(arguments.get(1)?)?;
    let program = GlobalOptions::augment_args(clap::Command::default()).subcommand(named);

    let mut matches = program.try_get_matches_from(arguments).ok()?;
    Cli::from_arg_matches_mut(&mut matches).ok()
}

fn may_lack_command(error: &clap::Error) -> bool {
    match error.kind() {
        ErrorKind::UnknownArgument => true,
        ErrorKind::InvalidSubcommand => !is_mistyped_command(error),
        _ => false,
    }
}

/// Whether clap has a command to suggest for the word, and the word is no path.
fn is_mistyped_command(error: &clap::Error) -> bool {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
        return false;
    };
    let has_suggestion = error.get(ContextKind::SuggestedSubcommand).is_some();
    has_suggestion && !word.contains(['.', '/', '\\']) && !Path::new(word).exists()
}

fn first_path(cli: &Cli) -> Option<&OsStr> {
    match &cli.command {
        Command::Inspect(arguments) => Some(arguments.input.paths.first()?.as_os_str()),
        _ => None,
    }
}

fn is_command(word: &OsStr) -> bool {
    word.to_str().is_some_and(Command::has_subcommand)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    fn parse_line(line: &str) -> Result<Cli, clap::Error> {
        parse(&Vec::from_iter(line.split(' ').map(OsString::from)))
    }

    fn inspected_paths(line: &str) -> Vec<std::path::PathBuf> {
        match parse_line(line).unwrap().command {
            Command::Inspect(arguments) => arguments.input.paths,
            _ => panic!("`{line}` is not inspect"),
        }
    }

    fn error_of(line: &str) -> String {
        parse_line(line).err().unwrap().to_string()
    }

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn a_command_by_itself_takes_the_global_flags() {
        let line = ["gpuport", "list", "a.so", "--json"].map(OsString::from);
        let cli = parse_with_one_command(&line).unwrap();
        assert!(cli.options.json);
        assert!(matches!(cli.command, Command::List(_)));
    }

    #[test]
    fn a_later_path_may_be_named_like_a_command() {
        let expected = [Path::new("a.so"), Path::new("ptx")];
        assert_eq!(inspected_paths("gpuport a.so ptx"), expected);
    }

    #[test]
    fn flags_of_the_default_command_may_come_first() {
        let paths = inspected_paths("gpuport --html list a.so");
        assert_eq!(paths, [Path::new("a.so")]);
    }

    #[test]
    fn a_mistyped_command_gets_a_suggestion() {
        assert!(error_of("gpuport chek a.so").contains("'check'"));
    }

    #[test]
    fn a_command_is_never_taken_for_a_path() {
        assert!(error_of("gpuport check a.so --html a.html").contains("--html"));
        assert!(error_of("gpuport check a.so --gpu t4 --wrong").contains("--wrong"));
        assert!(error_of("gpuport generate nothing").contains("nothing"));
    }
}
