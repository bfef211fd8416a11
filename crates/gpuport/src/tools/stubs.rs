//! Kernels that load and do nothing, counted by family.
//!
//! ```
//! use gpuport::{Environment, Reader, stubs};
//!
//! let h100: Environment = "h100".parse()?;
//! let reader = Reader::new().with_deep(std::slice::from_ref(&h100));
//! let statement = reader.read_bytes("k.ptx", b".version 8.0 .target sm_80 .address_size 64
//!     .entry gemm() { trap; }");
//!
//! let assessment = statement.assess(&h100);
//! let families = stubs::families(assessment.stubs().map(|stub| stub.kernel));
//! assert_eq!(families[0].to_string(), "gemm (1 kernel that only traps)");
//! # Ok::<(), gpuport::Error>(())
//! ```

use crate::text::kernel_family;
use gpuport_core::{Gpu, Kernel, KernelBody};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;

/// Stubs that are instances of one template, and do the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Family {
    /// The template's name, such as `cutlass::Kernel<flash::Forward>`.
    pub name: String,
    /// What they do.
    pub body: KernelBody,
    /// How many there are.
    pub kernels: usize,
    /// The mangled name of the first.
    pub example: String,
}

/// Kernels that work on a GPU, and are stubs there after some change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewStubs {
    /// The GPU.
    pub gpu: Gpu,
    /// The kernels, with the largest family first. Never empty.
    pub families: Vec<Family>,
}

/// The families of those of the kernels that are stubs, largest first. A kernel that is in several
/// modules counts once.
pub fn families<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Vec<Family> {
    let mut seen = HashSet::new();
    let mut families = IndexMap::new();
    for kernel in kernels {
        if !kernel.body.is_stub() || !seen.insert(kernel.name.as_str()) {
            continue;
        }
        let entry = families.entry((kernel_family(&kernel.name), kernel.body));
        let family = entry.or_insert_with_key(|(name, body)| Family {
            name: name.clone(),
            body: *body,
            kernels: 0,
            example: kernel.name.clone(),
        });
        family.kernels += 1;
    }

    let mut families: Vec<Family> = families.into_values().collect();
    families.sort_by_key(|family| Reverse(family.kernels));
    families
}

/// Prints `gemm (12 kernels that only return)`.
impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.body {
            KernelBody::Prints => "print",
            KernelBody::Traps => "trap",
            KernelBody::Asserts => "assert",
            _ => "return",
        };
        match self.kernels {
            1 => write!(f, "{} (1 kernel that only {verb}s)", self.name),
            count => write!(f, "{} ({count} kernels that only {verb})", self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::kernel;

    #[test]
    fn the_largest_family_comes_first_and_no_kernel_counts_twice() {
        let kernels = [
            kernel("lone", KernelBody::Asserts),
            kernel("_Z4gemmIfEvv", KernelBody::Returns),
            kernel("_Z4gemmIdEvv", KernelBody::Returns),
            kernel("_Z4gemmIdEvv", KernelBody::Returns),
            kernel("_Z4gemmIiEvv", KernelBody::Works),
        ];
        let words: Vec<_> = families(&kernels).iter().map(Family::to_string).collect();
        let expected = [
            "gemm (2 kernels that only return)",
            "lone (1 kernel that only asserts)",
        ];
        assert_eq!(words, expected);
    }
}
