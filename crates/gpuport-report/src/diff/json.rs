//! `diff` as JSON.

use crate::diff::analysis::Analysis;
use crate::json::names::Name;
use crate::json::stubs::NewStubs;
use crate::json::support::Support;
use crate::json::values::{Text, texts};
use gpuport::diff::{FilePair, Loss, LostKernels, PackagePair};
use gpuport::{Driver, File, Gpu, Package, PackageStatus, PtxVersion, VulkanVersion};
use schemars::JsonSchema;
use serde::Serialize;

/// A library can lose thousands of kernels on each of twenty GPUs, with a kilobyte for each name.
const MOST_EXAMPLES: usize = 20;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Difference<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    gained: Vec<Text<&'a Gpu>>,
    /// GPUs on which a package's status got worse, or kernels of both builds no longer load.
    lost: Vec<Text<&'a Gpu>>,
    /// What each of those lost.
    losses: Vec<DiffLoss<'a>>,
    /// Kernels that a GPU loaded, and that are now only in modules for other GPUs. These lose no
    /// GPU.
    narrowed: Vec<DiffLoss<'a>>,
    /// GPUs that loaded it, and for which that is no longer known.
    in_doubt: Vec<Text<&'a Gpu>>,
    /// GPUs that load both builds, one natively and one not.
    routes: Vec<Change<Support>>,
    /// GPUs that compile PTX of both builds, and take much more or less time for the new one.
    jit_times: Vec<Change<Support>>,
    /// Kernels that worked on a GPU, and now do nothing there. These lose no GPU.
    stubs: Vec<NewStubs<'a>>,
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
    /// The packages that have GPU code in either build, paired by name.
    packages: Vec<DiffPackage<'a>>,
    files: Vec<DiffFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct DiffLoss<'a> {
    gpu: Text<Gpu>,
    /// The package's name or, for files outside any package, their path.
    name: &'a str,
    /// Null in a build that lacks the package.
    status: Change<Option<Name<PackageStatus>>>,
    /// The files of the new build that hold what was lost.
    files: Vec<DiffLossFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct DiffLossFile<'a> {
    path: &'a str,
    /// How many of its kernels loaded from the old build, and no longer do.
    kernels: usize,
    /// The first of them, mangled.
    examples: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
struct DiffPackage<'a> {
    name: &'a str,
    /// Null in a build that lacks the package.
    version: Change<Option<&'a str>>,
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
    /// Those of the added kernels that another file of the package had.
    kernels_moved_in: &'a [&'a str],
    /// Those of the removed kernels that another file of the package has.
    kernels_moved_out: &'a [&'a str],
    /// The lowest Vulkan version that takes its shaders.
    min_vulkan: Change<Option<Text<VulkanVersion>>>,
    /// What its shaders need now and did not, beyond that version.
    needs_added: &'a [String],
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
            losses: diff.losses.iter().map(DiffLoss::new).collect(),
            narrowed: diff.narrowed.iter().map(DiffLoss::new).collect(),
            in_doubt: texts(&diff.in_doubt),
            routes: diff.routes.iter().map(support_change).collect(),
            jit_times: diff.jit_times.iter().map(support_change).collect(),
            stubs: NewStubs::all(&diff.stubs),
            floors: diff.floors.iter().map(support_change).collect(),
            ptx_version: version_change(diff.ptx),
            ptx_driver: version_change(analysis.ptx_drivers()),
            min_vulkan: version_change(diff.vulkan),
            needs_added: &diff.needs_added,
            sizes: sizes.collect(),
            packages: diff.packages.iter().map(DiffPackage::new).collect(),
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

impl<'a> DiffLoss<'a> {
    fn new(loss: &'a Loss<'_>) -> Self {
        let [old, new] = loss.status.map(|status| status.map(Name));
        Self {
            gpu: Text(loss.gpu),
            name: &loss.name,
            status: Change { old, new },
            files: loss.libraries.iter().map(DiffLossFile::new).collect(),
        }
    }
}

impl<'a> DiffLossFile<'a> {
    fn new(library: &'a LostKernels<'_>) -> Self {
        let kernels = library.kernels.len();
        Self {
            path: library.file.path(),
            kernels,
            examples: &library.kernels[..kernels.min(MOST_EXAMPLES)],
        }
    }
}

impl<'a> DiffPackage<'a> {
    fn new(pair: &PackagePair<'a>) -> Self {
        let version = |package: &'a Package| package.version.as_str();
        Self {
            name: pair.new.or(pair.old).map_or("", |package| &package.name),
            version: Change {
                old: pair.old.map(version),
                new: pair.new.map(version),
            },
        }
    }
}

impl<'a> DiffFile<'a> {
    fn new(pair: &'a FilePair<'_>) -> Self {
        Self {
            old: pair.old.map(File::path),
            new: pair.new.map(File::path),
            kernels_added: &pair.kernels_added,
            kernels_removed: &pair.kernels_removed,
            kernels_moved_in: &pair.kernels_moved_in,
            kernels_moved_out: &pair.kernels_moved_out,
            min_vulkan: version_change(pair.vulkan),
            needs_added: &pair.needs_added,
        }
    }
}
