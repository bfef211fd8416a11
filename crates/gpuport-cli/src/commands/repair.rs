//! `gpuport repair`

use crate::context::Context;
use crate::rewriting::RewriteFlags;
use gpuport_report::{ErrorReport, RewriteReport, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    flags: RewriteFlags,
}

pub(crate) fn run(arguments: Arguments, context: &Context) -> Result<Status, ErrorReport> {
    let flags = &arguments.flags;
    let result = flags.run("repairing", context, |rewriter, input, output| {
        rewriter.repair(input, output)
    })?;
    Ok(context.print(&RewriteReport::repaired(&flags.input, &result)))
}
