//! What the tests of `inspect` share.

use crate::inputs::Inputs;
use crate::inspect::analysis::Analysis;
use gpuport::{Catalog, Policy};

pub(super) fn analyse(inputs: &Inputs) -> Analysis<'_> {
    Analysis::new(inputs, Catalog::builtin(), &[], &Policy::new())
}
