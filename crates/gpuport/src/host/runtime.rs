//! Tells a GPU runtime and its version from the name of its library.

use super::kept::Kept;
use gpuport_core::{CudaVersion, Runtime, Toolkit};
use object::ReadRef;

/// How the names of the runtimes' libraries start.
///
/// A string table can lie anywhere, so the scanner keeps the bytes wherever it meets one of these.
pub(crate) const RUNTIME_NAMES: [&str; 4] = ["libcudart", "cudart64_", "libamdhip64", "amdhip64_"];
/// How many bytes of such a name are read.
pub(crate) const MAX_RUNTIME_NAME: u64 = 96;

/// A version on Windows from this number up is in tenths: `cudart64_102.dll` is CUDA 10.2, while
/// `cudart64_12.dll` is CUDA 12.
const FIRST_VERSION_IN_TENTHS: u16 = 40;
/// The name of every later runtime has only the major version right: all of CUDA 11 says 11.0.
const LAST_CUDA_WITH_MINOR: u16 = 10;

/// The runtime whose library is named by the string at `offset`, if it names one.
pub(super) fn named_at(file: Kept<'_>, offset: u64) -> Option<Runtime> {
    let range = offset..offset.saturating_add(MAX_RUNTIME_NAME);
    let name = file.read_bytes_at_until(range, 0).ok()?;
    from_library_name(str::from_utf8(name).ok()?)
}

fn from_library_name(name: &str) -> Option<Runtime> {
    if !RUNTIME_NAMES.iter().any(|start| name.starts_with(start)) {
        return None;
    }
    let Version { major, minor } = Version::in_library_name(name)?;
    if name.contains("hip") {
        return Some(Runtime::Hip(major));
    }

    let toolkit = match minor {
        Some(minor) if major <= LAST_CUDA_WITH_MINOR => CudaVersion::new(major, minor).into(),
        _ => Toolkit::any_of(major),
    };
    Some(Runtime::Cuda(toolkit))
}

struct Version {
    major: u16,
    minor: Option<u16>,
}

impl Version {
    fn in_library_name(name: &str) -> Option<Self> {
        let (_, version) = name.split_once(".so.").or_else(|| name.split_once("64_"))?;
        let mut parts = version.split(['.', '-', '_']);

        let first: u16 = parts.next()?.parse().ok()?;
        if first >= FIRST_VERSION_IN_TENTHS {
            return Some(Self {
                major: first / 10,
                minor: Some(first % 10),
            });
        }
        Some(Self {
            major: first,
            minor: parts.next().and_then(|part| part.parse().ok()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_runtime(name: &str, expected: Runtime) {
        assert_eq!(from_library_name(name), Some(expected), "{name}");
    }

    #[test]
    fn cuda_10_names_its_release() {
        let expected = Runtime::Cuda(CudaVersion::new(10, 2).into());
        assert_runtime("libcudart.so.10.2", expected);
        assert_runtime("cudart64_102.dll", expected);
    }

    #[test]
    fn later_cuda_names_only_its_major_version() {
        assert_runtime("libcudart.so.11.0", Runtime::Cuda(Toolkit::any_of(11)));
        assert_runtime("cudart64_110.dll", Runtime::Cuda(Toolkit::any_of(11)));
        assert_runtime("cudart64_12.dll", Runtime::Cuda(Toolkit::any_of(12)));
    }

    #[test]
    fn the_hash_that_auditwheel_adds_is_skipped() {
        let expected = Runtime::Cuda(Toolkit::any_of(12));
        assert_runtime("libcudart-9335f6a2.so.12", expected);
    }

    #[test]
    fn hip_is_told_from_cuda() {
        assert_runtime("libamdhip64.so.6", Runtime::Hip(6));
        assert_runtime("amdhip64_7.dll", Runtime::Hip(7));
    }

    #[test]
    fn other_libraries_and_unversioned_names_are_no_runtime() {
        assert_eq!(from_library_name("libcublas.so.12"), None);
        assert_eq!(from_library_name("libcudart.so"), None);
    }
}
