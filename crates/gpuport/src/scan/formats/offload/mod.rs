//! Clang's offload bundles, LLVM's offload binaries, ROCm's kpack archives, and AMD code objects.

pub(in crate::scan) mod binary;
pub(in crate::scan) mod bundle;
pub(super) mod code_object;
pub(in crate::scan) mod compressed;
mod entries;
mod identify;
pub(in crate::scan) mod kpack;
pub(in crate::scan) mod sections;
