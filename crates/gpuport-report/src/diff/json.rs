//! `diff` as JSON.

use crate::diff::analysis::Analysis;
use crate::json::support::Support;
use crate::json::values::{Text, texts};
use gpuport::diff::FilePair;
use gpuport::{Driver, File, Gpu, PtxVersion, VulkanVersion};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Difference<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    gained: Vec<Text<&'a Gpu>>,
    lost: Vec<Text<&'a Gpu>>,
    /// GPUs that loaded it, and for which that is no longer known.
    in_doubt: Vec<Text<&'a Gpu>>,
    /// GPUs that load both builds, one natively and one not.
    routes: Vec<Change<Support>>,
    /// GPUs that load both builds, with different oldest drivers.
    floors: Vec<Change<Support>>,
    /// The newest PTX in each build.
    ptx_version: Change<Option<Text<PtxVersion>>>,
    /// The oldest driver that compiles that PTX.
    ptx_driver: Change<Option<Text<Driver>>>,
    min_vulkan: Change<Option<Text<VulkanVersion>>>,
    /// What shaders need now and did not.
    needs_added: &'a [String],
    sizes: Vec<SizeChange<'a>>,
    files: Vec<DiffFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Change<T> {
    old: T,
    new: T,
}

#[derive(Serialize, JsonSchema)]
struct SizeChange<'a> {
    /// The target.
    name: &'a str,
    stored_size: Change<u64>,
}

#[derive(Serialize, JsonSchema)]
struct DiffFile<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
    kernels_added: &'a [&'a str],
    kernels_removed: &'a [&'a str],
}

impl<'a> Difference<'a> {
    pub(super) fn new(analysis: &'a Analysis<'_>) -> Self {
        let diff = &analysis.diff;
        let sizes = diff.sizes.iter().map(|&(ref name, [old, new])| SizeChange {
            name,
            stored_size: Change { old, new },
        });
        Self {
            catalog_date: analysis.catalog.date(),
            gained: texts(&diff.gained),
            lost: texts(&diff.lost),
            in_doubt: texts(&diff.in_doubt),
            routes: diff.routes.iter().map(support_change).collect(),
            floors: diff.floors.iter().map(support_change).collect(),
            ptx_version: version_change(diff.ptx),
            ptx_driver: version_change(analysis.ptx_drivers()),
            min_vulkan: version_change(diff.vulkan),
            needs_added: &diff.needs_added,
            sizes: sizes.collect(),
            files: diff.files.iter().map(DiffFile::new).collect(),
        }
    }
}

fn support_change([old, new]: &[gpuport::Support; 2]) -> Change<Support> {
    Change {
        old: Support::new(old),
        new: Support::new(new),
    }
}

fn version_change<T>([old, new]: [Option<T>; 2]) -> Change<Option<Text<T>>> {
    Change {
        old: old.map(Text),
        new: new.map(Text),
    }
}

impl<'a> DiffFile<'a> {
    fn new(pair: &'a FilePair<'_>) -> Self {
        Self {
            old: pair.old.map(File::path),
            new: pair.new.map(File::path),
            kernels_added: &pair.kernels_added,
            kernels_removed: &pair.kernels_removed,
        }
    }
}
