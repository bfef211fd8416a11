//! `ptx` as JSON.

use crate::json::file::FileHead;
use crate::json::values::Text;
use crate::ptx::analysis::{Images, instruction_count, refusals, unknown_features};
use gpuport::ptx::{Analysis, Feature, Header, Report, SyntaxError};
use gpuport::{Catalog, CudaTarget, Driver, PtxVersion};
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ptx<'a> {
    files: Vec<PtxFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct PtxFile<'a> {
    #[serde(flatten)]
    head: FileHead<'a>,
    /// One for each PTX image.
    modules: Vec<PtxModule<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct PtxModule<'a> {
    offset: u64,
    image: usize,
    version: Option<Text<PtxVersion>>,
    target: Option<Text<CudaTarget>>,
    kernels: usize,
    instructions: u64,
    unknown_instructions: u64,
    /// Instructions, special registers and directives whose requirements are not known.
    unknown: Vec<PtxUse<'a>>,
    /// How often each opcode is used.
    mix: BTreeMap<&'a str, u64>,
    /// The lowest version for the declared target.
    lowest_version: Option<NeededHeader<'a>>,
    /// The lowest target, with the lowest version for that.
    lowest_target: Option<NeededHeader<'a>>,
    /// Why the driver would not compile it.
    refused: Vec<String>,
    errors: Vec<PtxError<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct NeededHeader<'a> {
    version: Text<PtxVersion>,
    target: Text<CudaTarget>,
    min_driver: Option<Text<Driver>>,
    version_forced_by: Vec<PtxUse<'a>>,
    target_forced_by: Vec<PtxUse<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct PtxUse<'a> {
    name: &'a str,
    /// Where it is first used.
    line: usize,
    count: u64,
}

#[derive(Serialize, JsonSchema)]
struct PtxError<'a> {
    line: usize,
    column: usize,
    message: &'a str,
}

impl<'a> Ptx<'a> {
    pub(super) fn new(images: &Images<'a>) -> Self {
        let mut by_path: HashMap<&str, Vec<PtxModule<'a>>> = HashMap::new();
        for report in images.reports {
            let module = PtxModule::new(report, images.catalog);
            by_path.entry(&report.path).or_default().push(module);
        }

        let mut files = Vec::new();
        for file in images.inputs.statement().files() {
            files.push(PtxFile {
                head: FileHead::new(file),
                modules: by_path.remove(file.path()).unwrap_or_default(),
            });
        }
        Self { files }
    }
}

impl<'a> PtxModule<'a> {
    fn new(report: &'a Report, catalog: &'static Catalog) -> Self {
        let analysis = &report.analysis;
        let declared = analysis.header();
        let needed = |header| NeededHeader::new(analysis, header, catalog);
        Self {
            offset: report.offset,
            image: report.image,
            version: declared.map(|header| Text(header.version)),
            target: declared.map(|header| Text(header.target)),
            kernels: analysis.kernels().len(),
            instructions: instruction_count(analysis.features()),
            unknown_instructions: instruction_count(unknown_features(analysis)),
            unknown: unknown_features(analysis).map(PtxUse::new).collect(),
            mix: analysis.instruction_mix().into_iter().collect(),
            lowest_version: analysis.lowest_version().map(needed),
            lowest_target: analysis.lowest_header().map(needed),
            refused: refusals(analysis),
            errors: report.errors.iter().map(PtxError::new).collect(),
        }
    }
}

impl<'a> NeededHeader<'a> {
    fn new(analysis: &'a Analysis, header: Header, catalog: &'static Catalog) -> Self {
        Self {
            version: Text(header.version),
            target: Text(header.target),
            min_driver: catalog.first_driver_for_ptx(header.version).map(Text),
            version_forced_by: analysis.forcing_version(header).map(PtxUse::new).collect(),
            target_forced_by: analysis.forcing_target(header).map(PtxUse::new).collect(),
        }
    }
}

impl<'a> PtxUse<'a> {
    fn new(feature: &'a Feature) -> Self {
        Self {
            name: feature.name(),
            line: feature.line(),
            count: feature.count(),
        }
    }
}

impl<'a> PtxError<'a> {
    fn new(error: &'a SyntaxError) -> Self {
        Self {
            line: error.line,
            column: error.column,
            message: &error.message,
        }
    }
}
