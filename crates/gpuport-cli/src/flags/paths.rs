//! The paths to read.

use super::wildcards;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};
use std::path::PathBuf;

pub(crate) struct Paths {
    /// With their wildcards expanded.
    pub(crate) paths: Vec<PathBuf>,
}

#[derive(Args)]
struct Patterns {
    /// Files, archives or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl FromArgMatches for Paths {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let patterns = Patterns::from_arg_matches(matches)?.paths;
        let paths = patterns.into_iter().flat_map(wildcards::expand).collect();
        Ok(Self { paths })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for Paths {
    fn augment_args(command: Command) -> Command {
        Patterns::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Patterns::augment_args_for_update(command)
    }
}
