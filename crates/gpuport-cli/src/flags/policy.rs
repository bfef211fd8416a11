//! The flags that say which parts of an input matter.

use gpuport::Policy;
use gpuport::settings::CheckOptions;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Which parts matter")]
pub(crate) struct PolicyFlags {
    /// A package or a file that is not needed, so that its problems do not count
    #[arg(long, value_name = "NAME_OR_GLOB")]
    optional: Vec<String>,

    /// Files or folders not to read
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Count every module that does not load, even one that seems to be meant for other GPUs
    #[arg(long)]
    strict: bool,
}

// The flags add to the settings.
impl PolicyFlags {
    pub(crate) fn policy(&self, settings: &CheckOptions) -> Policy {
        Policy::new()
            .with_optional(&settings.optional)
            .with_optional(&self.optional)
            .with_strict(self.strict)
    }

    pub(crate) fn excluded(&self, settings: &CheckOptions) -> Vec<String> {
        [&settings.exclude[..], &self.exclude].concat()
    }
}
