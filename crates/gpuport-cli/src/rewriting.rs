//! What `prune` and `repair` share: their flags, their progress bar, and stopping cleanly.

use crate::context::Context;
use crate::flags::environments::GpuFlags;
use crate::flags::wildcards::one_path;
use crate::progress::DelayedBar;
use crate::signals::Signals;
use gpuport::rewrite::{Rewriter, Rewritten};
use gpuport::{Error, Policy};
use gpuport_report::ErrorReport;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct RewriteFlags {
    /// A fat binary, a program, a library, a wheel or a folder. It is never changed
    #[arg(value_name = "PATH", value_parser = one_path())]
    pub(crate) input: PathBuf,

    /// Where to write the copy. A file goes into a folder under its own name
    #[arg(long, short, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Overwrite the output if it is a file that exists
    #[arg(long)]
    force: bool,

    /// Files or folders to copy as they are, without reading them
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// A package or a file that is not needed, so that its problems do not count
    #[arg(long, value_name = "NAME_OR_GLOB")]
    optional: Vec<String>,

    #[command(flatten, next_help_heading = "Which GPUs it is for")]
    gpus: GpuFlags,
}

impl RewriteFlags {
    /// Calls `rewrite` with the input and the output. `verb` labels the progress bar.
    pub(crate) fn run(
        &self,
        verb: &str,
        context: &Context,
        rewrite: impl FnOnce(Rewriter, &Path, Option<&Path>) -> Result<Rewritten, Error>,
    ) -> Result<Rewritten, ErrorReport> {
        let selection = self.gpus.selection(context.catalog()?)?;
        if selection.is_empty() {
            return Err(ErrorReport::new("name the GPUs with --gpu or --fleet"));
        }
        let environments = selection.environments()?.to_vec();

        let bar = Arc::new(DelayedBar::in_percent(verb));
        let mut reader = context.reader().with_exclude(&self.exclude);
        if io::stderr().is_terminal() {
            reader = reader.with_progress(bar.clone());
        }

        let signals = Signals::watch();
        let rewriter = Rewriter::new(reader, &environments)
            .with_policy(Policy::new().with_optional(&self.optional))
            .with_overwrite(self.force)
            .with_interrupt(signals.interrupt());
        let output = self.output.as_deref().filter(|_| !self.dry_run);
        let result = rewrite(rewriter, &self.input, output);

        bar.clear();
        signals.finish();
        Ok(result?)
    }
}
