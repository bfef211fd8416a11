//! What changed between two builds, by its consequences.

mod counterparts;
mod files;
mod kernels;
mod loss;
mod losses;
mod names;
mod packages;
mod shaders;
mod stubs;
mod support;
#[cfg(test)]
mod tests;

pub use loss::{Loss, LostKernels};
pub use packages::PackagePair;

use crate::tools::size;
use crate::tools::stubs::NewStubs;
use files::Pair;
use gpuport_core::{
    Catalog, File, Gpu, Policy, PtxVersion, Requirement, Statement, Support, VulkanVersion,
};
use indexmap::IndexMap;
use kernels::{KernelSet, Kernels};
use packages::Packages;
use shaders::{FileChange, min_vulkan, needs_added};
use support::{Build, Builds};

/// A file in the old build, the new one, or both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilePair<'a> {
    /// The old file.
    pub old: Option<&'a File>,
    /// The new file.
    pub new: Option<&'a File>,
    /// Kernels that only the new file has, by mangled name.
    pub kernels_added: Vec<&'a str>,
    /// Kernels that only the old file has.
    pub kernels_removed: Vec<&'a str>,
    /// Those of the added kernels that another file of the package had.
    pub kernels_moved_in: Vec<&'a str>,
    /// Those of the removed kernels that another file of the package has.
    pub kernels_moved_out: Vec<&'a str>,
    /// The lowest Vulkan version that takes the shaders of the old file, and of the new.
    pub vulkan: [Option<VulkanVersion>; 2],
    /// What its shaders need now and did not, beyond that version.
    pub needs_added: Vec<String>,
}

/// The differences between two statements. Each pair is old, then new.
///
/// A GPU that cannot run the host code of either build is in no list.
///
/// ```
/// use gpuport::diff::Diff;
/// use gpuport::{Gpu, Reader};
///
/// let build_for = |target: &str| {
///     let ptx = format!(".version 8.0\n.target {target}\n.entry k() {{ ret; }}\n");
///     Reader::new().read_bytes("k.ptx", ptx.as_bytes())
/// };
/// let old = build_for("sm_75");
/// let new = build_for("sm_80");
///
/// let turing: Gpu = "sm_75".parse()?;
/// assert_eq!(Diff::between(&old, &new).lost, [turing]);
/// # Ok::<(), gpuport::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// GPUs on which the build is now ready, or now limited and was not usable at all.
    pub gained: Vec<Gpu>,
    /// GPUs on which a package's [status](crate::PackageStatus) got worse, or on which kernels that
    /// both builds have no longer load.
    pub lost: Vec<Gpu>,
    /// What each of the lost GPUs lost.
    pub losses: Vec<Loss<'a>>,
    /// Kernels that a GPU loaded, and that are now only in modules that are inferred to be for
    /// other GPUs. These lose no GPU.
    pub narrowed: Vec<Loss<'a>>,
    /// GPUs that loaded it, and for which that is no longer known.
    pub in_doubt: Vec<Gpu>,
    /// GPUs that load both builds, but only one of them as native code.
    pub routes: Vec<[Support; 2]>,
    /// GPUs that compile PTX of both builds, and take much more or less [time](Support::jit) for
    /// the new one.
    pub jit_times: Vec<[Support; 2]>,
    /// Kernels that worked on a GPU, and now load there only as stubs. These lose no GPU, since
    /// the host code may no longer launch them.
    pub stubs: Vec<NewStubs>,
    /// GPUs that load both builds, but whose [oldest driver](crate::Assessment::min_driver) has
    /// changed.
    pub floors: Vec<[Support; 2]>,
    /// The newest PTX version in each build. A driver must know that version to compile it.
    pub ptx: [Option<PtxVersion>; 2],
    /// The lowest Vulkan version that takes all shaders of each build.
    pub vulkan: [Option<VulkanVersion>; 2],
    /// What shaders need now and did not.
    pub needs_added: Vec<String>,
    /// Stored bytes by [target](size::by_target).
    pub sizes: Vec<(String, [u64; 2])>,
    /// The packages that have GPU code in either build.
    pub packages: Vec<PackagePair<'a>>,
    /// The files. Their kernels are compared if both statements were
    /// [read with them](crate::Reader::with_kernels).
    pub files: Vec<FilePair<'a>>,
}

impl<'a> Diff<'a> {
    /// Compares two statements, on the GPUs of the built-in catalog.
    pub fn between(old: &'a Statement, new: &'a Statement) -> Self {
        Self::between_in(Catalog::builtin(), &Policy::new(), old, new)
    }

    /// As [`between`](Self::between), on the GPUs of another catalog and with a policy for the
    /// judge of packages.
    pub fn between_in(
        catalog: &'static Catalog,
        policy: &Policy,
        old: &'a Statement,
        new: &'a Statement,
    ) -> Self {
        let packages = Packages::pair(old, new);
        let files = files::pair(old.files(), new.files(), &packages);
        let kernels = Kernels::of(old, new, &packages);
        let builds = Builds {
            old: Build::new(old, policy, catalog),
            new: Build::new(new, policy, catalog),
            packages: &packages,
            files: &files,
            kernels: &kernels,
        };
        let support = builds.compare(catalog);

        let in_old = kernels.in_build(old);
        let in_new = kernels.in_build(new);
        let compare = |pair| compare_kernels(pair, &kernels, [&in_old, &in_new]);
        Self {
            gained: support.gained,
            lost: support.lost,
            losses: support.losses,
            narrowed: support.narrowed,
            in_doubt: support.in_doubt,
            routes: support.routes,
            jit_times: support.jit_times,
            stubs: support.stubs,
            floors: support.floors,
            ptx: [newest_ptx(old), newest_ptx(new)],
            vulkan: [min_vulkan(old), min_vulkan(new)],
            needs_added: needs_added(old, new),
            sizes: sizes_by_target(old, new),
            packages: packages.with_gpu_code(old, new),
            files: files.iter().map(compare).collect(),
        }
    }
}

/// `builds` has all kernels of the old build, and all of the new.
fn compare_kernels<'a>(
    pair: &Pair<'a>,
    kernels: &Kernels<'a>,
    builds: [&KernelSet; 2],
) -> FilePair<'a> {
    let [in_old_build, in_new_build] = builds;
    let old = kernels.in_file(pair.old);
    let new = kernels.in_file(pair.new);

    let shaders = FileChange::between(pair.old, pair.new);
    let mut compared = FilePair {
        old: pair.old,
        new: pair.new,
        kernels_added: Vec::new(),
        kernels_removed: Vec::new(),
        kernels_moved_in: Vec::new(),
        kernels_moved_out: Vec::new(),
        vulkan: shaders.vulkan,
        needs_added: shaders.needs_added,
    };
    for (&id, &name) in new.iter().filter(|&(id, _)| !old.contains_key(id)) {
        compared.kernels_added.push(name);
        if in_old_build.contains(id) {
            compared.kernels_moved_in.push(name);
        }
    }
    for (&id, &name) in old.iter().filter(|&(id, _)| !new.contains_key(id)) {
        compared.kernels_removed.push(name);
        if in_new_build.contains(id) {
            compared.kernels_moved_out.push(name);
        }
    }
    compared
}

fn newest_ptx(statement: &Statement) -> Option<PtxVersion> {
    statement
        .images()
        .filter_map(|image| match image.requirement() {
            Requirement::Ptx(ptx) => Some(ptx.version),
            _ => None,
        })
        .max()
}

fn sizes_by_target(old: &Statement, new: &Statement) -> Vec<(String, [u64; 2])> {
    let mut sizes: IndexMap<String, [u64; 2]> = IndexMap::new();
    for row in size::by_target(old) {
        sizes.insert(row.name, [row.stored_size, 0]);
    }
    for row in size::by_target(new) {
        let [_, new_size] = sizes.entry(row.name).or_default();
        *new_size = row.stored_size;
    }

    // Shorter names go first, so that sm_90 comes before sm_100.
    sizes.sort_by(|a, _, b, _| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
    sizes.into_iter().collect()
}
