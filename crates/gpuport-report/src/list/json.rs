//! `list` as JSON.

use crate::analysis::image_version::ImageVersion;
use crate::json::file::FileHead;
use crate::json::names::Name;
use crate::json::spirv::Shader;
use crate::json::values::{Text, texts};
use crate::list::analysis::{Listing, TakenImage, TakenModule, max_threads};
use gpuport::{
    Compression, Container, Depth, File, Image, ImageKind, Kernel, KernelBody, LaunchBounds,
    Requirement, Role, Target,
};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct List<'a> {
    files: Vec<ListedFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedFile<'a> {
    #[serde(flatten)]
    head: FileHead<'a>,
    modules: Vec<ListedModule<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedModule<'a> {
    offset: u64,
    size: u64,
    container: Name<Container>,
    role: Name<Role>,
    section: Option<&'a str>,
    name: Option<&'a str>,
    images: Vec<ListedImage<'a>>,
    /// With `--kernels`: those that some of the module's targets lack.
    uneven_kernels: Vec<UnevenKernel<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedImage<'a> {
    index: usize,
    kind: Name<ImageKind>,
    target: Option<Text<Target>>,
    /// The PTX, SPIR-V or code object version, or a cubin's toolkit: `12.8`, or `12.x` if it was
    /// not read whole.
    version: Option<Text<ImageVersion>>,
    compression: Name<Compression>,
    stored_size: u64,
    size: u64,
    debug: bool,
    /// How much of it was read: its container's label, its own header too, or all of it.
    depth: Name<Depth>,
    /// With `--kernels`, for the kinds whose kernels can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Vec<ListedKernel<'a>>>,
    /// For SPIR-V that is for Vulkan.
    #[serde(skip_serializing_if = "Option::is_none")]
    shader: Option<Shader<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedKernel<'a> {
    /// Mangled.
    name: &'a str,
    /// For each thread. On an AMD GPU, the vector registers.
    registers: Option<u32>,
    /// For each wavefront, on an AMD GPU.
    scalar_registers: Option<u32>,
    /// As the file records it. From sm_90 on, that includes a kilobyte for the driver.
    shared: Option<u64>,
    /// Bytes of static shared memory as the driver reports them.
    static_shared: Option<u64>,
    stack: Option<u32>,
    constant_banks: Vec<ConstantBank>,
    size: u64,
    /// Whether it only returns, prints, traps or asserts; null if its code cannot be decoded.
    stub: Option<bool>,
    body: Name<KernelBody>,
    /// The largest block that launches on the image's own target. For PTX it is known only from
    /// launch bounds.
    max_threads: Option<u32>,
    /// The most threads in a block that it was compiled for.
    launch_bounds: Option<u32>,
    /// The only shape of block that it launches with.
    required_block: Option<[u32; 3]>,
    /// The shape of its cluster in blocks, if it was compiled for one.
    cluster: Option<[u32; 3]>,
    max_cluster_blocks: Option<u32>,
    parameters: Option<Vec<Parameter>>,
}

/// Where an argument lies in the bytes that a launch passes.
#[derive(Serialize, JsonSchema)]
struct Parameter {
    offset: u32,
    size: u32,
}

#[derive(Serialize, JsonSchema)]
struct ConstantBank {
    bank: u8,
    size: u64,
}

#[derive(Serialize, JsonSchema)]
struct UnevenKernel<'a> {
    name: &'a str,
    /// The targets that lack it.
    missing: Vec<Text<Target>>,
}

impl<'a> List<'a> {
    pub(super) fn new(listing: Listing<'a>) -> Self {
        let files = listing.files().iter();
        Self {
            files: files.map(|file| ListedFile::new(listing, file)).collect(),
        }
    }
}

impl<'a> ListedFile<'a> {
    fn new(listing: Listing<'a>, file: &'a File) -> Self {
        let taken = listing.modules(file).into_iter();
        let modules = taken.map(|module| ListedModule::new(listing, module));
        Self {
            head: FileHead::new(file),
            modules: modules.collect(),
        }
    }
}

impl<'a> ListedModule<'a> {
    fn new(listing: Listing<'a>, taken: TakenModule<'a>) -> Self {
        let TakenModule { module, images } = taken;
        let images = images.iter().map(|&image| ListedImage::new(listing, image));
        let uneven = listing.uneven_kernels(module).into_iter();
        let uneven = uneven.map(|kernel| UnevenKernel {
            name: kernel.name,
            missing: texts(kernel.missing),
        });
        Self {
            offset: module.offset(),
            size: module.size(),
            container: Name(module.container()),
            role: Name(module.role()),
            section: module.section(),
            name: module.name(),
            images: images.collect(),
            uneven_kernels: uneven.collect(),
        }
    }
}

impl<'a> ListedImage<'a> {
    fn new(listing: Listing<'a>, taken: TakenImage<'a>) -> Self {
        let TakenImage { index, image } = taken;
        let kernels = listing.kernels(image);
        let listed = |kernel| ListedKernel::new(kernel, image);
        Self {
            index,
            kind: Name(image.kind()),
            target: image.target().map(Text),
            version: ImageVersion::of(image).map(Text),
            compression: Name(image.compression()),
            stored_size: image.stored_size(),
            size: image.size(),
            debug: image.is_debug(),
            depth: Name(image.depth()),
            kernels: kernels.map(|kernels| kernels.map(listed).collect()),
            shader: match image.requirement() {
                Requirement::Spirv(module) if !module.is_kernel() => Some(Shader::new(module)),
                _ => None,
            },
        }
    }
}

impl<'a> ListedKernel<'a> {
    fn new(kernel: &'a Kernel, image: &Image) -> Self {
        let banks = kernel.constant_banks.iter();
        let banks = banks.map(|&(bank, size)| ConstantBank { bank, size });
        let required_block = match kernel.launch_bounds {
            Some(LaunchBounds::Exactly(shape)) => Some(shape.into()),
            _ => None,
        };
        Self {
            name: &kernel.name,
            registers: kernel.registers,
            shared: kernel.shared,
            stack: kernel.stack,
            constant_banks: banks.collect(),
            size: kernel.size,
            scalar_registers: kernel.scalar_registers,
            static_shared: kernel.static_shared,
            stub: (kernel.body != KernelBody::Unknown).then(|| kernel.body.is_stub()),
            body: Name(kernel.body),
            max_threads: max_threads(kernel, image),
            launch_bounds: kernel.launch_bounds.map(LaunchBounds::threads),
            required_block,
            cluster: kernel.cluster.map(Into::into),
            max_cluster_blocks: kernel.max_cluster_blocks,
            parameters: kernel.parameters.as_deref().map(Parameter::all),
        }
    }
}

impl Parameter {
    fn all(parameters: &[gpuport::Parameter]) -> Vec<Self> {
        let convert = |parameter: &gpuport::Parameter| Self {
            offset: parameter.offset,
            size: parameter.size,
        };
        parameters.iter().map(convert).collect()
    }
}
