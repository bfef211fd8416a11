//! The flags that choose among images and kernels.

use gpuport::filter::Filter;
use gpuport::{ImageKind, Target};

#[derive(clap::Args)]
pub(crate) struct FilterFlags {
    /// Only images for these targets, such as sm_90a or gfx942
    #[arg(long, value_delimiter = ',')]
    target: Vec<Target>,
    /// Only images of these kinds, such as cubin or ptx
    #[arg(long, value_delimiter = ',')]
    kind: Vec<ImageKind>,
    /// Only kernels whose mangled or demangled name contains this text, or matches this glob
    #[arg(long, value_name = "NAME")]
    kernel: Vec<String>,
}

impl FilterFlags {
    pub(crate) fn to_filter(&self) -> Filter {
        Filter::default()
            .with_targets(&self.target)
            .with_kinds(&self.kind)
            .with_kernels(&self.kernel)
    }

    pub(crate) fn names_kernels(&self) -> bool {
        !self.kernel.is_empty()
    }
}
