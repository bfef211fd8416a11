//! `prune` and `repair` as JSON.

use crate::json::names::Name;
use crate::json::values::{Text, texts};
use crate::rewrite::analysis::Analysis;
use gpuport::rewrite::{ChangedFile, Obstacle, Refusal, RepairedImage, StatusChange};
use gpuport::{Driver, Environment, Gpu, PackageStatus, PtxVersion, ReasonCode};
use schemars::JsonSchema;
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Rewrite<'a> {
    input: &'a str,
    /// Null after a dry run or a refusal. The other fields then say what would have been done.
    output: Option<Cow<'a, str>>,
    /// The length of the input, or of all files in it.
    size_before: u64,
    /// The same for the output. A program or a library keeps its length.
    size_after: u64,
    /// How many bytes of GPU code are gone. In a program or a library, zeros take their place.
    saved: u64,
    removed_images: usize,
    /// The files and archive members that changed.
    files: Vec<RewrittenFile<'a>>,
    /// The files that should have changed, and lie in an archive or behind a link that was copied
    /// as it is.
    skipped: &'a [String],
    /// One for each GPU and driver that was named.
    results: Vec<RewriteResult<'a>>,
    /// The GPUs of the catalog that can run less of the output than of the input.
    lost: Vec<Text<Gpu>>,
    /// Whether that is also true of the GPUs that NVIDIA has yet to make.
    loses_later_gpus: bool,
    /// Why nothing was written. Any of these makes the exit status 1.
    refusals: Vec<RewriteRefusal<'a>>,
    /// The modules that could not be repaired, whether or not they matter.
    obstacles: Vec<RepairObstacle<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RewrittenFile<'a> {
    /// Its path in the input.
    path: &'a str,
    /// How many of its modules changed.
    modules: usize,
    images_before: usize,
    images_after: usize,
    /// How many bytes its modules took.
    code_size_before: u64,
    code_size_after: u64,
    repairs: Vec<ImageRepair>,
}

#[derive(Serialize, JsonSchema)]
struct ImageRepair {
    /// The offset of its module.
    offset: u64,
    /// Its index among the module's images.
    image: usize,
    /// The PTX's `.version`, if that was lowered.
    version_before: Option<Text<PtxVersion>>,
    version_after: Option<Text<PtxVersion>>,
    /// Whether it went from zstd to LZ4.
    recompressed: bool,
    /// Whether it was taken out of a `--concat` group.
    ungrouped: bool,
}

#[derive(Serialize, JsonSchema)]
struct RewriteResult<'a> {
    /// The environment in words.
    environment: Text<&'a Environment>,
    /// The chip, such as `sm_90`.
    gpu: Option<Text<Gpu>>,
    driver: Option<Text<Driver>>,
    /// The status of the input, as `check` gives it.
    status_before: Name<PackageStatus>,
    /// The status of the output.
    status: Name<PackageStatus>,
}

#[derive(Serialize, JsonSchema)]
struct RewriteRefusal<'a> {
    environment: Text<&'a Environment>,
    /// The problem that remains. Null if the output would be worse than the input.
    code: Option<Name<ReasonCode>>,
    message: &'a str,
    files: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct RepairObstacle<'a> {
    path: &'a str,
    /// The offset of the module.
    offset: u64,
    message: &'a str,
    /// If the repaired code did not fit, about how many bytes are lacking.
    missing_room: Option<u64>,
}

impl<'a> Rewrite<'a> {
    pub(super) fn new(analysis: &'a Analysis<'a>) -> Self {
        let result = analysis.result;
        Self {
            input: &analysis.input,
            output: result.output.as_ref().map(|path| path.to_string_lossy()),
            size_before: result.size_before,
            size_after: result.size_after,
            saved: analysis.saved(),
            removed_images: analysis.removed_images(),
            files: result.files.iter().map(RewrittenFile::new).collect(),
            skipped: &result.skipped,
            results: result.statuses.iter().map(RewriteResult::new).collect(),
            lost: texts(result.lost.iter().copied()),
            loses_later_gpus: result.loses_later_gpus,
            refusals: result.refusals.iter().map(RewriteRefusal::new).collect(),
            obstacles: result.obstacles.iter().map(RepairObstacle::new).collect(),
        }
    }
}

impl<'a> RewrittenFile<'a> {
    fn new(file: &'a ChangedFile) -> Self {
        Self {
            path: &file.path,
            modules: file.modules,
            images_before: file.images_before,
            images_after: file.images_after,
            code_size_before: file.code_size_before,
            code_size_after: file.code_size_after,
            repairs: file.repairs.iter().map(ImageRepair::new).collect(),
        }
    }
}

impl ImageRepair {
    fn new(repair: &RepairedImage) -> Self {
        Self {
            offset: repair.offset,
            image: repair.image,
            version_before: repair.lowering.map(|lowering| Text(lowering.from)),
            version_after: repair.lowering.map(|lowering| Text(lowering.to)),
            recompressed: repair.is_recompressed,
            ungrouped: repair.is_ungrouped,
        }
    }
}

impl<'a> RewriteResult<'a> {
    fn new(status: &'a StatusChange) -> Self {
        let environment = &status.environment;
        Self {
            environment: Text(environment),
            gpu: environment.gpu().map(Text),
            driver: environment.driver().map(Text),
            status_before: Name(status.before),
            status: Name(status.after),
        }
    }
}

impl<'a> RewriteRefusal<'a> {
    fn new(refusal: &'a Refusal) -> Self {
        Self {
            environment: Text(&refusal.environment),
            code: refusal.code.map(Name),
            message: &refusal.message,
            files: &refusal.files,
        }
    }
}

impl<'a> RepairObstacle<'a> {
    fn new(obstacle: &'a Obstacle) -> Self {
        Self {
            path: &obstacle.path,
            offset: obstacle.offset,
            message: &obstacle.message,
            missing_room: obstacle.missing_room,
        }
    }
}
