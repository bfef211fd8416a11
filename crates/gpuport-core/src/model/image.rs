//! One alternative within a module, and what it requires.

use crate::{AmdTarget, CudaTarget, PtxVersion, SpirvRequirement, Suffix, Toolkit};
use std::{fmt, str::FromStr, sync::Arc};

named_enum! {
    /// The kind of driver that takes an image.
    Api {
        /// NVIDIA's CUDA driver.
        Cuda = "cuda",
        /// AMD's ROCm.
        Rocm = "rocm",
        /// Vulkan.
        Vulkan = "vulkan",
        /// OpenCL.
        OpenCl = "opencl",
    }
}

named_enum! {
    /// The form of an image's code.
    ImageKind {
        /// NVIDIA machine code.
        Cubin = "cubin",
        /// NVIDIA's virtual instruction set, compiled by the driver.
        Ptx = "ptx",
        /// NVIDIA's input to link-time optimisation. No driver loads it.
        LtoIr = "lto-ir",
        /// NVIDIA's Tile IR.
        TileIr = "tile-ir",
        /// A SPIR-V module.
        Spirv = "spirv",
        /// AMD machine code.
        AmdCodeObject = "amd-code-object",
        /// LLVM bitcode, waiting to be linked.
        LlvmBitcode = "llvm-bitcode",
        /// A kind that gpuport does not know.
        Unknown = "unknown",
    }
}

named_enum! {
    /// How an image is stored.
    Compression {
        /// As it is.
        None = "none",
        /// One LZ4 block.
        Lz4 = "lz4",
        /// One zstd frame.
        Zstd = "zstd",
        /// One zlib stream.
        Zlib = "zlib",
        /// A method that gpuport does not know.
        Unknown = "unknown",
    }
}

/// The GPU that an image was built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// An NVIDIA target.
    Cuda(CudaTarget),
    /// An AMD target.
    Amd(AmdTarget),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cuda(target) => target.fmt(f),
            Self::Amd(target) => target.fmt(f),
        }
    }
}

impl FromStr for Target {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, crate::Error> {
        let is_amd = text.trim().to_ascii_lowercase().starts_with("gfx");
        if is_amd {
            text.parse().map(Self::Amd)
        } else {
            text.parse().map(Self::Cuda)
        }
    }
}

serde_as_text!(Target);

/// What a cubin asks of the GPU and the driver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CubinRequirement {
    /// The target that the loader chooses by: its container's label, or its own.
    pub label: CudaTarget,
    /// The target that the code itself states. A container's label can differ from it.
    pub target: CudaTarget,
    /// The toolkit that built it.
    pub toolkit: Option<Toolkit>,
    /// Whether it is an input to device linking.
    pub relocatable: bool,
    /// The first symbol that stops the driver from loading it as it is.
    pub obstacle: Option<CubinObstacle>,
}

/// A symbol that the driver cannot deal with, by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CubinObstacle {
    /// A relocatable cubin uses it and does not define it. Dynamic shared memory is such a symbol too.
    Undefined(String),
    /// A variable that a relocatable cubin uses, and that only linking gives an address.
    Unplaced(String),
    /// An OpenCL sampler.
    Sampler(String),
}

impl CubinRequirement {
    /// A loadable cubin of which only the target is known.
    pub fn new(target: CudaTarget) -> Self {
        Self {
            label: target,
            target,
            toolkit: None,
            relocatable: false,
            obstacle: None,
        }
    }
}

/// What PTX asks of the GPU and the driver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PtxRequirement {
    /// The target that the loader chooses by: its container's label, or its own.
    pub label: CudaTarget,
    /// Its `.target`. A container's label can differ from it.
    pub target: CudaTarget,
    /// Its `.version`.
    pub version: PtxVersion,
    /// What stands in the way of compiling it, as far as it was read.
    pub faults: Vec<PtxFault>,
    /// About the most static shared memory that one of its kernels has, as far as it was read.
    pub largest_shared: u64,
}

impl PtxRequirement {
    /// PTX of which only the header is known.
    pub fn new(target: CudaTarget, version: PtxVersion) -> Self {
        Self {
            label: target,
            target,
            version,
            faults: Vec::new(),
            largest_shared: 0,
        }
    }
}

named_enum! {
    /// The kind of a [`PtxFault`].
    PtxFaultKind {
        /// A byte-order mark or UTF-16: the driver does not see PTX at all.
        Encoding = "encoding",
        /// A character outside ASCII, even in a comment.
        NonAscii = "non-ascii",
        /// `.address_size 32`.
        AddressSize = "address-size",
        /// An instruction or directive that the module's own header does not allow.
        NotAllowed = "not-allowed",
        /// A use of an external function or variable, which only linking can supply.
        Unresolved = "unresolved",
        /// A `.samplerref` variable, which compiles and does not load.
        Sampler = "sampler",
        /// A `.samplerref`, `.texref` or `.surfref` parameter of a kernel, likewise.
        OpaqueParameter = "opaque-parameter",
        /// Something that the table of instructions lacks, so it may or may not compile.
        Unknown = "unknown",
    }
}

/// Something in PTX text that stops, or may stop, the driver from compiling it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PtxFault {
    /// The kind of fault.
    pub kind: PtxFaultKind,
    /// The instruction, directive or symbol.
    pub subject: String,
    /// What is wrong, and on which line.
    pub message: String,
}

impl PtxFault {
    /// A fault of this kind.
    pub fn new(kind: PtxFaultKind, subject: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            kind,
            subject: subject.into(),
            message: message.into(),
        }
    }
}

/// What an AMD code object asks of the GPU and of ROCm.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AmdRequirement {
    /// The processor and its modes.
    pub target: AmdTarget,
    /// The code object version, such as 5.
    pub version: u8,
}

impl AmdRequirement {
    /// A code object of this target and version.
    pub fn new(target: AmdTarget, version: u8) -> Self {
        Self { target, version }
    }
}

/// What an image asks of its environment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Requirement {
    /// See [`ImageKind::Cubin`].
    Cubin(CubinRequirement),
    /// See [`ImageKind::Ptx`].
    Ptx(PtxRequirement),
    /// See [`ImageKind::LtoIr`].
    LtoIr(CudaTarget),
    /// See [`ImageKind::TileIr`].
    TileIr(CudaTarget),
    /// See [`ImageKind::Spirv`].
    Spirv(Arc<SpirvRequirement>),
    /// SPIR-V that ROCm compiles for whichever AMD GPU it finds (`amdgcnspirv`).
    AmdSpirv,
    /// See [`ImageKind::AmdCodeObject`].
    AmdCodeObject(AmdRequirement),
    /// See [`ImageKind::LlvmBitcode`].
    LlvmBitcode(Option<Target>),
    /// See [`ImageKind::Unknown`].
    Unknown(Option<Target>),
}

impl Requirement {
    /// The form of the code.
    pub fn kind(&self) -> ImageKind {
        match self {
            Self::Cubin(_) => ImageKind::Cubin,
            Self::Ptx(_) => ImageKind::Ptx,
            Self::LtoIr(_) => ImageKind::LtoIr,
            Self::TileIr(_) => ImageKind::TileIr,
            Self::Spirv(_) | Self::AmdSpirv => ImageKind::Spirv,
            Self::AmdCodeObject(_) => ImageKind::AmdCodeObject,
            Self::LlvmBitcode(_) => ImageKind::LlvmBitcode,
            Self::Unknown(_) => ImageKind::Unknown,
        }
    }

    /// The GPU that the code was built for. SPIR-V has none.
    pub fn target(&self) -> Option<Target> {
        match self {
            // `f` is recorded only in the label, and `a` sometimes only in the cubin.
            Self::Cubin(cubin) if cubin.target.suffix() == Suffix::Architecture => {
                Some(Target::Cuda(cubin.target))
            }
            Self::Cubin(CubinRequirement { label, .. })
            | Self::Ptx(PtxRequirement { label, .. }) => Some(Target::Cuda(*label)),
            Self::LtoIr(target) | Self::TileIr(target) => Some(Target::Cuda(*target)),
            Self::AmdCodeObject(object) => Some(Target::Amd(object.target)),
            Self::LlvmBitcode(target) | Self::Unknown(target) => *target,
            Self::Spirv(_) | Self::AmdSpirv => None,
        }
    }

    /// The kind of driver that takes it, if that is known.
    pub fn api(&self) -> Option<Api> {
        match (self, self.target()) {
            (Self::Spirv(module), _) => Some(if module.is_kernel() {
                Api::OpenCl
            } else {
                Api::Vulkan
            }),
            (Self::AmdSpirv, _) | (_, Some(Target::Amd(_))) => Some(Api::Rocm),
            (_, Some(Target::Cuda(_))) => Some(Api::Cuda),
            (_, None) => None,
        }
    }
}

/// A kernel and the resources that it uses. A figure is `None` where the image does not record it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name as in the file, mangled.
    pub name: String,
    /// Registers for each thread.
    pub registers: Option<u32>,
    /// Bytes of static shared memory.
    pub shared: Option<u64>,
    /// Bytes of stack for each thread.
    pub stack: Option<u32>,
    /// Constant banks, as number and bytes. Bank 0 holds the parameters.
    pub constant_banks: Vec<(u8, u64)>,
    /// Bytes of its code, decompressed.
    pub size: u64,
}

impl Kernel {
    /// A kernel of which only the name is known.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

named_enum! {
    /// How much of an image was read, from least to most.
    Depth {
        /// Only what its container says of it.
        Label = "label",
        /// Its start too, which states its own target and version.
        Header = "header",
        /// All that a verdict depends on: it was decompressed whole and analysed.
        Full = "full",
    }
}

/// One build of a module's code. The loader picks one of a module's images.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    requirement: Requirement,
    size: u64,
    stored_size: u64,
    compression: Compression,
    grouped: bool,
    debug: bool,
    depth: Depth,
    kernels: Option<Box<[Kernel]>>,
}

impl Image {
    /// An image of `size` bytes, stored as it is.
    pub fn new(requirement: Requirement, size: u64) -> Self {
        let compression = Compression::None;
        Self {
            requirement,
            size,
            stored_size: size,
            compression,
            grouped: false,
            debug: false,
            depth: Depth::Label,
            kernels: None,
        }
    }

    /// Records how the image is stored.
    #[must_use]
    pub fn with_storage(self, compression: Compression, stored_size: u64) -> Self {
        Self {
            compression,
            stored_size,
            ..self
        }
    }

    /// Records that the image is compressed together with others.
    #[must_use]
    pub fn with_grouped(self, grouped: bool) -> Self {
        Self { grouped, ..self }
    }

    /// Records that the image is a debug build.
    #[must_use]
    pub fn with_debug(self, debug: bool) -> Self {
        Self { debug, ..self }
    }

    /// Replaces the requirement with one from a fuller reading.
    #[must_use]
    pub fn with_requirement(self, requirement: Requirement) -> Self {
        Self {
            requirement,
            ..self
        }
    }

    /// Records how much of the image was read.
    #[must_use]
    pub fn with_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    /// How much of it was read.
    pub fn depth(&self) -> Depth {
        self.depth
    }

    /// Records all of the image's kernels.
    #[must_use]
    pub fn with_kernels(self, kernels: Vec<Kernel>) -> Self {
        Self {
            kernels: Some(kernels.into()),
            ..self
        }
    }

    /// What it asks of its environment.
    pub fn requirement(&self) -> &Requirement {
        &self.requirement
    }

    /// The form of its code.
    pub fn kind(&self) -> ImageKind {
        self.requirement.kind()
    }

    /// The GPU that it was built for.
    pub fn target(&self) -> Option<Target> {
        self.requirement.target()
    }

    /// Its size in bytes, decompressed.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its size in the file. Images compressed together share their bytes in proportion to their sizes.
    pub fn stored_size(&self) -> u64 {
        self.stored_size
    }

    /// How it is stored.
    pub fn compression(&self) -> Compression {
        self.compression
    }

    /// Whether it is compressed together with others, as by `nvcc --concat`.
    pub fn is_grouped(&self) -> bool {
        self.grouped
    }

    /// Whether it is a debug build, as by `nvcc -G`.
    pub fn is_debug(&self) -> bool {
        self.debug
    }

    /// Its kernels, if they were read.
    pub fn kernels(&self) -> Option<&[Kernel]> {
        self.kernels.as_deref()
    }
}
