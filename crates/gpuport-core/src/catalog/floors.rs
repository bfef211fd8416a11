//! The first driver that can do something.

use super::cells;
use super::source::{Source, Sources};
use super::table::Row;
use crate::error::{Error, ErrorKind};
use crate::model::driver::Driver;
use crate::model::host::Os;
use crate::model::target::Api;

/// The oldest driver that can do something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Floor {
    pub(crate) linux: Driver,
    /// NVIDIA numbers its Windows drivers differently.
    pub(crate) windows: Option<Driver>,
    pub(crate) source: Source,
}

impl Floor {
    /// The driver on this system. Where the system is not known it is Linux's, and where Windows'
    /// number is not known it is the branch.
    pub(crate) fn on(self, os: Option<Os>) -> Driver {
        match (os, self.windows) {
            (Some(Os::Windows), Some(windows)) => windows,
            (Some(Os::Windows), None) => self.linux.whole_branch(),
            _ => self.linux,
        }
    }
}

/// The floors that the loader rules ask for by name.
#[derive(Debug)]
pub(crate) struct Floors {
    /// Code from CUDA 11.1 to 11.8 runs on this driver, which is a little later than 11.0's.
    pub(crate) cuda_11_minor_versions: Floor,
    pub(crate) zstd: Floor,
    /// From here on, the driver sees into the groups that `nvcc --concat` makes.
    pub(crate) concat_groups: Driver,
    /// From here to `concat_groups`, it may or may not.
    pub(crate) concat_groups_untested: Driver,
    pub(crate) code_object_4: Driver,
    pub(crate) code_object_5: Driver,
    pub(crate) code_object_6: Driver,
    pub(crate) compressed_bundles: Floor,
    pub(crate) compressed_bundles_3: Floor,
    pub(crate) compressed_bundles_3_untested: Driver,
    /// From here on, HIP passes over an uncompressed bundle's ids unless their triple is exact.
    pub(crate) exact_bundle_ids: Driver,
    /// From here on, HIP may know the triples of newer LLVM, such as `amdgpu9.42-amd-amdhsa`.
    pub(crate) amdgpu_triples_untested: Driver,
    pub(crate) amd_spirv: Floor,
    pub(crate) kpack: Floor,
    pub(crate) kpack_untested: Driver,
    /// The range of ROCm releases that the catalog describes.
    pub(crate) oldest_rocm: Driver,
    pub(crate) newest_rocm: Driver,
}

impl Floors {
    pub(super) fn from_rows(rows: &[Row], sources: &Sources) -> Result<Self, Error> {
        let cuda = |name| floor_named(name, Api::Cuda, rows, sources);
        let rocm = |name| floor_named(name, Api::Rocm, rows, sources);
        Ok(Self {
            cuda_11_minor_versions: cuda("cuda-11-minor-versions")?,
            zstd: cuda("zstd")?,
            concat_groups: cuda("concat-groups")?.linux,
            concat_groups_untested: cuda("concat-groups-untested")?.linux,
            code_object_4: rocm("code-object-4")?.linux,
            code_object_5: rocm("code-object-5")?.linux,
            code_object_6: rocm("code-object-6")?.linux,
            compressed_bundles: rocm("compressed-bundles")?,
            compressed_bundles_3: rocm("compressed-bundles-3")?,
            compressed_bundles_3_untested: rocm("compressed-bundles-3-untested")?.linux,
            exact_bundle_ids: rocm("exact-bundle-ids")?.linux,
            amdgpu_triples_untested: rocm("amdgpu-triples-untested")?.linux,
            amd_spirv: rocm("amd-spirv")?,
            kpack: rocm("kpack")?,
            kpack_untested: rocm("kpack-untested")?.linux,
            oldest_rocm: rocm("oldest-rocm")?.linux,
            newest_rocm: rocm("newest-rocm")?.linux,
        })
    }
}

fn floor_named(name: &str, api: Api, rows: &[Row], sources: &Sources) -> Result<Floor, Error> {
    let is_named = |row: &&Row| row.optional_text("name") == Some(name);
    let Some(row) = rows.iter().find(is_named) else {
        let message = format!("there is no driver floor named {name}");
        return Err(Error::new(ErrorKind::InvalidValue, message));
    };

    let linux = row.required_with("driver", Driver::from_version)?;
    if linux.api() != api {
        return Err(row
            .place
            .error(format_args!("{name} needs a driver for {api}")));
    }
    Ok(Floor {
        linux,
        windows: row.optional_with("windows-driver", cells::nvidia_driver)?,
        source: sources.of(row)?,
    })
}
