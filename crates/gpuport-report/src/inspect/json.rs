//! `inspect` as JSON.

use crate::inspect::analysis::Analysis;
use crate::inspect::shaders::Summary;
use crate::inspect::support::Support;
use crate::json::file::FileHead;
use crate::json::host::HostNeeds;
use crate::json::jit::Jit;
use crate::json::names::Name;
use crate::json::spirv::Provision;
use crate::json::support::Tally;
use crate::json::values::Text;
use gpuport::{Api, Driver, Gpu, Outcome, PackageStatus, Route, SpirvVersion, VulkanVersion};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Inspect<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    /// The packages that have GPU code, the one with the most first.
    packages: Vec<InspectedPackage<'a>>,
    files: Vec<FileHead<'a>>,
    /// One for each GPU in the catalog, of the vendors that the input has code for.
    support: Vec<GpuSupport>,
    /// The outcome on an NVIDIA generation yet to come.
    future_gpus: Option<Name<Outcome>>,
    /// The status on such a generation.
    future_status: Option<Name<PackageStatus>>,
    spirv: Vec<SpirvSummary<'a>>,
    /// GPU packages that the input depends on, and that were not part of it.
    unchecked_dependencies: Vec<&'a str>,
    host_needs: HostNeeds<'a>,
}

#[derive(Serialize, JsonSchema)]
struct InspectedPackage<'a> {
    name: &'a str,
    version: &'a str,
}

/// How the whole input fares on one GPU. One that is only sold with an Arm host is judged with it.
#[derive(Serialize, JsonSchema)]
struct GpuSupport {
    gpu: Text<Gpu>,
    /// The worst status of the packages that are not optional.
    status: Name<PackageStatus>,
    /// What the driver does with the modules, whether or not they matter to the status.
    outcome: Name<Outcome>,
    /// Whether modules fail, and none of those failures sets the status.
    expected: bool,
    /// The slowest route among the modules that matter and load.
    route: Option<Name<Route>>,
    /// The oldest driver that loads those modules. For an AMD GPU, a ROCm release.
    min_driver: Option<Text<Driver>>,
    /// `min_driver` as `--driver` takes it: `rocm6.3` for ROCm 6.3.
    min_driver_id: Option<String>,
    /// The last branch that supports the GPU, if it has been dropped.
    max_driver: Option<Text<Driver>>,
    /// Whether it rests on a fact that is neither measured nor documented.
    inferred: bool,
    tally: Tally,
    jit: Jit,
}

#[derive(Serialize, JsonSchema)]
struct SpirvSummary<'a> {
    /// `vulkan` or `opencl`.
    api: Name<Api>,
    modules: usize,
    /// The highest version among the modules.
    spirv_version: Text<SpirvVersion>,
    /// The lowest Vulkan version that takes that SPIR-V version without an extension.
    min_vulkan: Option<Text<VulkanVersion>>,
    needs: Vec<SpirvNeed<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct SpirvNeed<'a> {
    subject: &'a str,
    /// What an application can enable for it; any one will do.
    alternatives: &'a [String],
    /// The same in Vulkan's own terms.
    provisions: Vec<Provision>,
    modules: usize,
    /// The files that have those modules.
    files: Vec<&'a str>,
}

impl<'a> Inspect<'a> {
    pub(super) fn new(analysis: &'a Analysis<'_>) -> Self {
        let statement = analysis.statement();
        let packages = analysis.packages.iter().map(|contents| InspectedPackage {
            name: &contents.package.name,
            version: &contents.package.version,
        });
        let future = analysis.future.as_ref();
        Self {
            catalog_date: analysis.catalog.date(),
            packages: packages.collect(),
            files: statement.files().iter().map(FileHead::new).collect(),
            support: analysis.support.iter().map(GpuSupport::new).collect(),
            future_gpus: future.map(|future| Name(future.outcome)),
            future_status: future.map(|future| Name(future.status)),
            spirv: analysis.spirv.iter().map(SpirvSummary::new).collect(),
            unchecked_dependencies: statement.unchecked_dependencies(),
            host_needs: HostNeeds::new(&analysis.host),
        }
    }
}

impl GpuSupport {
    fn new(support: &Support) -> Self {
        Self {
            gpu: Text(support.gpu),
            status: Name(support.status),
            outcome: Name(support.outcome),
            expected: support.is_expected,
            route: support.route.map(Name),
            min_driver: support.min_driver.map(Text),
            min_driver_id: support.min_driver.map(Driver::id),
            max_driver: support.gpu.last_driver().map(Text),
            inferred: support.is_inferred,
            tally: Tally::new(support.tally),
            jit: Jit::new(support.jit),
        }
    }
}

impl<'a> SpirvSummary<'a> {
    fn new(summary: &'a Summary<'_>) -> Self {
        Self {
            api: Name(summary.api),
            modules: summary.modules,
            spirv_version: Text(summary.version),
            min_vulkan: summary.min_vulkan.map(Text),
            needs: spirv_needs(summary),
        }
    }
}

fn spirv_needs<'a>(summary: &'a Summary<'_>) -> Vec<SpirvNeed<'a>> {
    let needs = summary.needs.iter().map(|(need, users)| SpirvNeed {
        subject: &need.subject,
        alternatives: &need.alternatives,
        provisions: need.provisions.iter().map(Provision::new).collect(),
        modules: users.modules,
        files: users.paths.iter().copied().collect(),
    });
    needs.collect()
}
