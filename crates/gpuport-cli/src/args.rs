//! The command line. Each command's own arguments are beside its code.

use crate::commands::{about, check, diff, extract, gate, gpus, inspect, list, ptx, size};
use clap::{Args, CommandFactory, Parser, Subcommand};
use gpuport::{Limit, Limits};
use std::ffi::OsString;

const AFTER_HELP: &str = "`gpuport PATH...` is short for `gpuport inspect PATH...`.

Exit status: 0 loads or passes; 1 fails; 2 bad usage, or a path cannot be read; 3 unknown, or no GPU code.";

/// Says which GPUs and drivers can load compiled GPU code, with no GPU or vendor toolkit.
#[derive(Parser)]
#[command(name = "gpuport", version, after_help = AFTER_HELP, arg_required_else_help = true, max_term_width = 110)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) options: Options,
}

// Building every command's flags would be a good part of the time that a small file takes.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Show which GPUs and drivers can load it
    Inspect(inspect::Arguments),
    /// Say whether given GPUs, drivers or devices load it, and if not, why
    Check(check::Arguments),
    /// List every image
    List(list::Arguments),
    /// Describe PTX modules in depth
    Ptx(ptx::Arguments),
    /// Hold a release to its promised targets and drivers
    Gate(gate::Arguments),
    /// Show what support was gained and lost between two builds
    Diff(diff::Arguments),
    /// Show where the bytes go
    Size(size::Arguments),
    /// Write the images out, decompressed
    Extract(extract::Arguments),
    /// Show the catalog of GPUs
    Gpus(gpus::Arguments),
    /// Print shell completions, the manual page or the JSON Schema
    #[command(subcommand)]
    Generate(about::Topic),
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Options {
    /// Print one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    pub(crate) jobs: Option<std::num::NonZeroUsize>,
    /// Read files rather than map them: slower, but safe if they may change meanwhile
    #[arg(long, global = true)]
    pub(crate) no_mmap: bool,
    /// The largest image, decompressed [default: 768MiB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = gpuport::parse_size, hide_short_help = true)]
    max_image_size: Option<u64>,
    /// Bytes to decompress from one file, beyond 200 times its size [default: 6GiB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = gpuport::parse_size, hide_short_help = true)]
    max_decoded_size: Option<u64>,
    /// Archives within archives [default: 16]
    #[arg(long, global = true, value_name = "N", hide_short_help = true, value_parser = clap::value_parser!(u64).range(..=256))]
    max_nesting: Option<u64>,
    /// Modules, images and kernels in one file [default: 2000000]
    #[arg(long, global = true, value_name = "N", hide_short_help = true)]
    max_modules: Option<u64>,
    /// Archive members in one file [default: 2000000]
    #[arg(long, global = true, value_name = "N", hide_short_help = true)]
    max_members: Option<u64>,
    /// Magic numbers in one file that start nothing [default: 5000000]
    #[arg(long, global = true, value_name = "N", hide_short_help = true)]
    max_false_starts: Option<u64>,
    /// Nesting of PTX blocks and expressions [default: 200]
    #[arg(long, global = true, value_name = "N", hide_short_help = true, value_parser = clap::value_parser!(u64).range(..=1000))]
    max_ptx_depth: Option<u64>,
}

impl Options {
    pub(crate) fn limits(&self) -> Limits {
        let given = [
            (Limit::ImageSize, self.max_image_size),
            (Limit::DecodedSize, self.max_decoded_size),
            (Limit::Nesting, self.max_nesting),
            (Limit::Modules, self.max_modules),
            (Limit::Members, self.max_members),
            (Limit::FalseStarts, self.max_false_starts),
            (Limit::PtxDepth, self.max_ptx_depth),
        ];
        given
            .into_iter()
            .fold(Limits::default(), |limits, (limit, value)| {
                value.map_or(limits, |v| limits.with(limit, v))
            })
    }
}

impl Cli {
    /// With no command, it is `inspect`. A word that is near a command's name and is no file keeps clap's suggestion.
    pub(crate) fn parse_with_default_command(
        mut arguments: Vec<OsString>,
    ) -> Result<Self, clap::Error> {
        use clap::error::{ContextKind, ContextValue, ErrorKind};
        let error = match Self::try_parse_from(&arguments) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument
                ) =>
            {
                error
            }
            other => return other,
        };
        let is_mistyped = error.get(ContextKind::SuggestedSubcommand).is_some()
            && matches!(error.get(ContextKind::InvalidSubcommand),
                Some(ContextValue::String(word)) if !word.contains(['.', '/', '\\']) && !std::path::Path::new(word).exists());
        if is_mistyped
            || arguments
                .iter()
                .skip(1)
                .any(|word| Self::command().find_subcommand(word).is_some())
        {
            return Err(error);
        }
        arguments.insert(1, "inspect".into());
        Self::try_parse_from(arguments)
    }
}
