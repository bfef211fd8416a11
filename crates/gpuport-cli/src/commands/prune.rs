//! `gpuport prune`

use crate::context::Context;
use crate::rewriting::RewriteFlags;
use gpuport_report::{ErrorReport, RewriteReport, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Also keep the PTX that later GPUs would compile
    #[arg(long)]
    keep_ptx: bool,

    #[command(flatten)]
    flags: RewriteFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let flags = &arguments.flags;
    let result = flags.run("pruning", context, |rewriter, input, output| {
        rewriter
            .with_ptx_kept(arguments.keep_ptx)
            .prune(input, output)
    })?;
    Ok(context.print(&RewriteReport::pruned(&flags.input, &result)))
}
