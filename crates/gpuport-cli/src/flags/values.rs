//! Parsers for the values of flags.

use gpuport::Error;
use gpuport_report::ErrorReport;

/// Parses values that clap left as text, because what they mean depends on the catalog.
pub(crate) fn parse_each<T>(
    flag: &str,
    values: &[String],
    parse: impl Fn(&str) -> Result<T, Error>,
) -> Result<Vec<T>, ErrorReport> {
    let parsed: Result<Vec<T>, Error> = values.iter().map(|value| parse(value)).collect();
    parsed.map_err(|error| ErrorReport::new(format!("{flag}: {error}")))
}

/// The device that has only what a Vulkan version guarantees.
pub(crate) fn vulkan_version(text: &str) -> Result<gpuport::Device, Error> {
    gpuport::Device::vulkan(text.parse()?)
}

/// The device that has only what an OpenCL version guarantees.
pub(crate) fn opencl_version(text: &str) -> Result<gpuport::Device, Error> {
    gpuport::Device::opencl(text.parse()?)
}
