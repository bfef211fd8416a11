//! Kernels that do nothing.

use crate::json::names::Name;
use crate::json::values::Text;
use gpuport::stubs::{self, Family};
use gpuport::{Gpu, KernelBody};
use schemars::JsonSchema;
use serde::Serialize;

/// Instances of one kernel template that only return, print, trap or assert.
#[derive(Serialize, JsonSchema)]
pub(crate) struct StubFamily<'a> {
    name: &'a str,
    body: Name<KernelBody>,
    /// How many there are.
    kernels: usize,
    /// One of them, mangled.
    example: &'a str,
}

impl<'a> StubFamily<'a> {
    pub(crate) fn all(families: &'a [Family]) -> Vec<Self> {
        let convert = |family: &'a Family| Self {
            name: &family.name,
            body: Name(family.body),
            kernels: family.kernels,
            example: &family.example,
        };
        families.iter().map(convert).collect()
    }
}

/// Kernels that work on a GPU before a change, and are stubs there after it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct NewStubs<'a> {
    gpu: Text<Gpu>,
    /// The largest first.
    families: Vec<StubFamily<'a>>,
}

impl<'a> NewStubs<'a> {
    pub(crate) fn all(changes: &'a [stubs::NewStubs]) -> Vec<Self> {
        let convert = |change: &'a stubs::NewStubs| Self {
            gpu: Text(change.gpu),
            families: StubFamily::all(&change.families),
        };
        changes.iter().map(convert).collect()
    }
}
