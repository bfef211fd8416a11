//! Outside judges of what happens after loading: JIT, launching, and kernels that do nothing.

mod images;
pub(crate) mod jit;
pub(crate) mod launch;
pub(crate) mod stubs;
