//! What changed between two builds, by its consequences.

mod files;
mod kernels;
mod support;

use crate::tools::size;
use gpuport_core::{
    Catalog, File, Gpu, PtxVersion, Requirement, SpirvRequirement, Statement, Support,
    VulkanVersion,
};
use indexmap::{IndexMap, IndexSet};
use kernels::KernelChanges;
use support::SupportChanges;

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
}

/// The differences between two statements. Each pair is old, then new.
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
    /// GPUs that load it now and did not, or that load part of it and loaded none.
    pub gained: Vec<Gpu>,
    /// GPUs that loaded it and are known not to now, or that loaded part of it and load less.
    pub lost: Vec<Gpu>,
    /// GPUs that loaded it, and for which that is no longer known.
    pub in_doubt: Vec<Gpu>,
    /// GPUs that load both builds, but only one of them as native code.
    pub routes: Vec<[Support; 2]>,
    /// GPUs that load both builds, but whose oldest sufficient driver has changed.
    pub floors: Vec<[Support; 2]>,
    /// The newest PTX version in each build. A driver must know that version to compile it.
    pub ptx: [Option<PtxVersion>; 2],
    /// The lowest Vulkan version that takes all shaders of each build.
    pub vulkan: [Option<VulkanVersion>; 2],
    /// What shaders need now and did not.
    pub needs_added: Vec<String>,
    /// Stored bytes by [target](size::by_target).
    pub sizes: Vec<(String, [u64; 2])>,
    /// The files. Their kernels are compared if both statements were
    /// [read with them](crate::Reader::with_kernels).
    pub files: Vec<FilePair<'a>>,
}

impl<'a> Diff<'a> {
    /// Compares two statements, on the GPUs of the built-in catalog.
    pub fn between(old: &'a Statement, new: &'a Statement) -> Self {
        Self::between_in(Catalog::builtin(), old, new)
    }

    /// As [`between`](Self::between), on the GPUs of another catalog.
    pub fn between_in(catalog: &'static Catalog, old: &'a Statement, new: &'a Statement) -> Self {
        let support = SupportChanges::between(catalog, old, new);
        Self {
            gained: support.gained,
            lost: support.lost,
            in_doubt: support.in_doubt,
            routes: support.routes,
            floors: support.floors,
            ptx: [newest_ptx(old), newest_ptx(new)],
            vulkan: [min_vulkan(old), min_vulkan(new)],
            needs_added: needs_added(old, new),
            sizes: sizes_by_target(old, new),
            files: compare_files(old, new),
        }
    }
}

fn compare_files<'a>(old: &'a Statement, new: &'a Statement) -> Vec<FilePair<'a>> {
    let mut compared = Vec::new();
    for pair in files::pair(old.files(), new.files()) {
        let kernels = KernelChanges::between(pair.old, pair.new);
        compared.push(FilePair {
            old: pair.old,
            new: pair.new,
            kernels_added: kernels.added,
            kernels_removed: kernels.removed,
        });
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

/// The SPIR-V modules that are for Vulkan, not for OpenCL.
fn shaders(statement: &Statement) -> impl Iterator<Item = &SpirvRequirement> {
    statement
        .images()
        .filter_map(|image| match image.requirement() {
            Requirement::Spirv(module) if !module.is_kernel() => Some(module.as_ref()),
            _ => None,
        })
}

fn min_vulkan(statement: &Statement) -> Option<VulkanVersion> {
    shaders(statement)
        .filter_map(SpirvRequirement::min_vulkan)
        .max()
}

fn shader_needs(statement: &Statement) -> IndexSet<String> {
    shaders(statement)
        .flat_map(SpirvRequirement::vulkan_needs)
        .map(|need| need.subject().to_owned())
        .collect()
}

fn needs_added(old: &Statement, new: &Statement) -> Vec<String> {
    let old_needs = shader_needs(old);
    let new_needs = shader_needs(new);
    new_needs.difference(&old_needs).cloned().collect()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, cubin_with_kernels, ptx, sized_cubin, statement};
    use gpuport_core::{Capability, Image};
    use std::sync::Arc;

    fn spirv(version: &str, capability: Capability, extensions: &[&str]) -> Image {
        let mut module = SpirvRequirement::new(version.parse().unwrap());
        module.capabilities = vec![capability];
        module.extensions = extensions.iter().map(ToString::to_string).collect();
        Image::new(Requirement::Spirv(Arc::new(module)), 100)
    }

    #[test]
    #[cfg(feature = "settings")]
    fn a_gpu_that_only_another_catalog_has_can_be_lost() {
        let additions = r#"
            [[nvidia-gpu]]
            chip = "sm_130"
            generation = "Future"
            first-driver = "580"
            first-toolkit = "13.0"
            first-ptx = "9.0"
        "#;
        let catalog = Catalog::with_additions(additions).unwrap();
        let old = statement(vec![cubin("sm_90"), cubin("sm_130")]);
        let new = statement(vec![cubin("sm_90")]);

        let future = catalog.gpu("sm_130").unwrap();
        assert_eq!(Diff::between_in(catalog, &old, &new).lost, [future]);
        assert_eq!(Diff::between(&old, &new).lost, []);
    }

    #[test]
    fn each_build_has_its_newest_ptx_version() {
        let old = statement(vec![cubin("sm_80")]);
        let new = statement(vec![ptx("sm_80", "8.5"), ptx("sm_90", "8.0")]);
        let diff = Diff::between(&old, &new);
        assert_eq!(diff.ptx, [None, Some(PtxVersion::new(8, 5))]);
    }

    #[test]
    fn only_shaders_set_the_vulkan_version() {
        let old = statement(vec![spirv("1.5", Capability::KERNEL, &[])]);
        let new = statement(vec![spirv("1.5", Capability::SHADER, &[])]);
        let diff = Diff::between(&old, &new);
        assert_eq!(diff.vulkan, [None, Some(VulkanVersion::new(1, 2))]);
    }

    #[test]
    fn only_new_needs_are_listed() {
        let old = statement(vec![spirv(
            "1.0",
            Capability::SHADER,
            &["SPV_KHR_multiview"],
        )]);
        let new = statement(vec![spirv(
            "1.0",
            Capability::SHADER,
            &["SPV_KHR_ray_query"],
        )]);
        assert_eq!(Diff::between(&old, &new).needs_added, ["SPV_KHR_ray_query"]);
    }

    #[test]
    fn sizes_cover_the_targets_of_both_builds_in_numeric_order() {
        let old = statement(vec![sized_cubin("sm_90", 30), sized_cubin("sm_80", 10)]);
        let new = statement(vec![sized_cubin("sm_100", 50), sized_cubin("sm_90", 40)]);
        assert_eq!(
            Diff::between(&old, &new).sizes,
            [
                ("sm_80".to_owned(), [10, 0]),
                ("sm_90".to_owned(), [30, 40]),
                ("sm_100".to_owned(), [0, 50]),
            ]
        );
    }

    #[test]
    fn paired_files_have_their_kernels_compared() {
        let old = statement(vec![cubin_with_kernels("sm_80", &["old"])]);
        let new = statement(vec![cubin_with_kernels("sm_80", &["new"])]);
        let diff = Diff::between(&old, &new);
        assert_eq!(diff.files[0].kernels_added, ["new"]);
        assert_eq!(diff.files[0].kernels_removed, ["old"]);
    }
}
