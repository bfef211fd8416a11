//! What cubins and PTX ask of the GPU and the driver.

use super::cuda_target::CudaTarget;
use super::version::{PtxVersion, Toolkit};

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
    /// A relocatable cubin uses it and does not define it. Dynamic shared memory is such a
    /// symbol too.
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
    /// What stands in the way of compiling it. An empty list means that there is nothing only if
    /// the image was [read in full](crate::Depth::Full).
    pub faults: Vec<PtxFault>,
    /// The most static shared memory that one of its kernels uses, in bytes; 0 unless the image
    /// was read in full.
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
        /// `.address_size 32`, or a global or generic address of 32 bits.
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
        /// An error that ptxas refuses under any header: of syntax, of a name or of a type.
        Invalid = "invalid",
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
