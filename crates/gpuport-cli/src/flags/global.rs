//! The flags that every command takes.

use clap::value_parser;
use gpuport::{Limit, Limits, Reader, parse_size};
use std::num::NonZeroUsize;
use std::path::PathBuf;

// Both are read by recursion, so deeper ones could overflow the stack.
const DEEPEST_ARCHIVES: u64 = 256;
const DEEPEST_PTX: u64 = 1000;

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct GlobalOptions {
    /// Print the result as one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,

    /// A TOML file of GPUs and drivers to add to the built-in catalog
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) catalog: Option<PathBuf>,

    /// The number of threads [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Do not map files into memory. Slower, but safe if they may change while they are read
    #[arg(long, global = true)]
    no_mmap: bool,

    /// The largest image to read, once decompressed [default: 768MiB]
    #[arg(long, global = true, hide_short_help = true)]
    #[arg(value_name = "SIZE", value_parser = parse_size)]
    max_image_size: Option<u64>,

    /// The most to decompress from one file, on top of 200 times its size [default: 6GiB]
    #[arg(long, global = true, hide_short_help = true)]
    #[arg(value_name = "SIZE", value_parser = parse_size)]
    max_decoded_size: Option<u64>,

    /// How deeply archives may be nested in archives [default: 16]
    #[arg(long, global = true, hide_short_help = true)]
    #[arg(value_name = "N", value_parser = value_parser!(u64).range(..=DEEPEST_ARCHIVES))]
    max_nesting: Option<u64>,

    /// The most modules, images and kernels to read from one file [default: 2000000]
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    max_modules: Option<u64>,

    /// The most archive members to read from one file [default: 2000000]
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    max_members: Option<u64>,

    /// The most places in one file that look like the start of GPU code but are not, for each
    /// 64 MiB of it [default: 5000000]
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    max_false_starts: Option<u64>,

    /// How deeply PTX blocks and expressions may be nested [default: 200]
    #[arg(long, global = true, hide_short_help = true)]
    #[arg(value_name = "N", value_parser = value_parser!(u64).range(..=DEEPEST_PTX))]
    max_ptx_depth: Option<u64>,

    /// The most estimated overhead for one file, such as starting decoders and parsing what is not
    /// GPU code, on top of 250 ms for each megabyte [default: 1000]
    #[arg(
        long,
        global = true,
        hide_short_help = true,
        value_name = "MILLISECONDS"
    )]
    max_work: Option<u64>,

    /// The most memory for the findings from one file, on top of 8 times its size [default: 128MiB]
    #[arg(long, global = true, hide_short_help = true)]
    #[arg(value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
}

impl GlobalOptions {
    pub(crate) fn reader(&self) -> Reader {
        const ONE_FOR_EACH_CORE: usize = 0;
        Reader::new()
            .with_limits(self.limits())
            .with_jobs(self.jobs.map_or(ONE_FOR_EACH_CORE, usize::from))
            .with_mapping(!self.no_mmap)
    }

    fn limits(&self) -> Limits {
        let flags = [
            (Limit::ImageSize, self.max_image_size),
            (Limit::DecodedSize, self.max_decoded_size),
            (Limit::Nesting, self.max_nesting),
            (Limit::Modules, self.max_modules),
            (Limit::Members, self.max_members),
            (Limit::FalseStarts, self.max_false_starts),
            (Limit::PtxDepth, self.max_ptx_depth),
            (Limit::Work, self.max_work),
            (Limit::Memory, self.max_memory),
        ];
        let mut limits = Limits::default();
        for (limit, value) in flags {
            if let Some(value) = value {
                limits = limits.with(limit, value);
            }
        }
        limits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::{Args, FromArgMatches};

    #[test]
    fn each_limit_is_set_by_the_flag_of_its_name() {
        for limit in [
            Limit::ImageSize,
            Limit::DecodedSize,
            Limit::Nesting,
            Limit::Modules,
            Limit::Members,
            Limit::FalseStarts,
            Limit::PtxDepth,
            Limit::Work,
            Limit::Memory,
        ] {
            let command = GlobalOptions::augment_args(clap::Command::new("gpuport"));
            let matches = command.get_matches_from(["gpuport", &format!("--{limit}=7")]);
            let options = GlobalOptions::from_arg_matches(&matches).unwrap();
            assert_eq!(
                options.limits(),
                Limits::default().with(limit, 7),
                "{limit}"
            );
        }
    }
}
