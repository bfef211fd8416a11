//! What an input needs of the host, in the JSON of `check` and `inspect`.

use crate::analysis::host::{CompilerUse, HostSummary};
use crate::json::names::Name;
use crate::json::values::Text;
use gpuport::{CompilerKind, Driver, Toolkit};
use schemars::JsonSchema;
use serde::Serialize;

/// What the input's programs and libraries need beyond the GPU code that they hold.
#[derive(Serialize, JsonSchema)]
pub(crate) struct HostNeeds<'a> {
    /// The compilers that make GPU code at run time, one for each release.
    compilers: Vec<Compiler<'a>>,
    /// The versions of the forward-compatibility drivers in the input.
    compatibility_drivers: Vec<Text<Driver>>,
    /// GPU libraries that are needed, and that are not in the input or could not be read.
    unchecked_libraries: &'a [String],
    /// The files whose imports could not be read.
    unchecked_files: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
struct Compiler<'a> {
    name: Name<CompilerKind>,
    /// `12.x` where only the major version is known.
    toolkit: Text<Toolkit>,
    /// Whether the compiler itself is in the input.
    bundled: bool,
    /// The oldest driver that loads its machine code.
    min_driver: Option<Text<Driver>>,
    /// For NVRTC, the oldest driver that compiles its PTX.
    min_driver_for_ptx: Option<Text<Driver>>,
    /// The compiler itself, and the files that call it.
    files: &'a [&'a str],
}

impl<'a> HostNeeds<'a> {
    pub(crate) fn new(summary: &'a HostSummary<'_>) -> Self {
        Self {
            compilers: summary.compilers.iter().map(Compiler::new).collect(),
            compatibility_drivers: summary
                .compatibility_drivers
                .iter()
                .copied()
                .map(Text)
                .collect(),
            unchecked_libraries: &summary.unchecked_libraries,
            unchecked_files: &summary.unchecked_files,
        }
    }
}

impl<'a> Compiler<'a> {
    fn new(compiler: &'a CompilerUse<'_>) -> Self {
        Self {
            name: Name(compiler.kind),
            toolkit: Text(compiler.toolkit),
            bundled: compiler.is_bundled,
            min_driver: compiler.min_driver.map(Text),
            min_driver_for_ptx: compiler.min_driver_for_ptx.map(Text),
            files: &compiler.paths,
        }
    }
}
