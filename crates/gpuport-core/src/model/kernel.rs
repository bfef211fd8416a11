//! A function that the host can launch.

use std::fmt;

/// A kernel, the resources that it uses and how it is launched. A figure is `None` where the image
/// does not record it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name as in the file, mangled.
    pub name: String,
    /// Registers for each thread. On an AMD GPU these are the vector registers.
    pub registers: Option<u32>,
    /// Scalar registers for each wavefront, on an AMD GPU.
    pub scalar_registers: Option<u32>,
    /// Bytes of static shared memory as the file records them. From sm_90 on, a cubin includes the
    /// kilobyte that the driver reserves.
    pub shared: Option<u64>,
    /// Bytes of static shared memory as the driver reports them, without what it reserves.
    pub static_shared: Option<u64>,
    /// Bytes of stack for each thread.
    pub stack: Option<u32>,
    /// Constant banks, as number and bytes. Bank 0 holds the parameters.
    pub constant_banks: Vec<(u8, u64)>,
    /// Bytes of its code, decompressed.
    pub size: u64,
    /// Its parameters, in order.
    pub parameters: Option<Vec<Parameter>>,
    /// The blocks that it was compiled for; `None` if it takes any.
    pub launch_bounds: Option<LaunchBounds>,
    /// The blocks of a cluster, if it was compiled for one shape.
    pub cluster: Option<Dimensions>,
    /// The most blocks in a cluster, if it sets a limit.
    pub max_cluster_blocks: Option<u32>,
    /// Whether it does any work.
    pub body: KernelBody,
}

impl Kernel {
    /// A kernel of which only the name is known.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Whether this is `cub::EmptyKernel`, which is in nearly every module that includes CUB or
    /// Thrust. CUB asks the driver about it to learn which image was loaded, and never launches it.
    pub(crate) fn is_cub_probe(&self) -> bool {
        self.name.contains("3cub") && self.name.contains("11EmptyKernel")
    }
}

/// Where one argument lies in the bytes that a launch passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Parameter {
    /// In bytes.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

impl Parameter {
    /// A parameter of `size` bytes at `offset`.
    pub const fn new(offset: u32, size: u32) -> Self {
        Self { offset, size }
    }
}

/// The shape of a block in threads, or of a cluster in blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dimensions {
    /// The width.
    pub x: u32,
    /// The height.
    pub y: u32,
    /// The depth.
    pub z: u32,
}

impl Dimensions {
    /// How many threads or blocks that makes.
    pub fn count(self) -> u32 {
        self.x.saturating_mul(self.y).saturating_mul(self.z)
    }
}

impl From<[u32; 3]> for Dimensions {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Dimensions> for [u32; 3] {
    fn from(shape: Dimensions) -> Self {
        [shape.x, shape.y, shape.z]
    }
}

/// Prints `128x2x1`.
impl fmt::Display for Dimensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.x, self.y, self.z)
    }
}

/// The blocks that a kernel was compiled for. A launch with any other fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LaunchBounds {
    /// Any shape with at most this many threads, as with `__launch_bounds__` or `.maxntid`.
    AtMost(u32),
    /// Only this shape, as with `.reqntid`.
    Exactly(Dimensions),
}

impl LaunchBounds {
    /// The threads of the largest block that they allow.
    pub fn threads(self) -> u32 {
        match self {
            Self::AtMost(threads) => threads,
            Self::Exactly(shape) => shape.count(),
        }
    }
}

named_enum! {
    /// What a kernel's code does.
    ///
    /// Code behind `#if __CUDA_ARCH__` leaves a *stub* for other targets: a kernel that loads and
    /// launches, and computes nothing.
    #[derive(Default)]
    KernelBody {
        /// Its instructions were not read, or are of a kind that gpuport cannot decode.
        #[default]
        Unknown = "unknown",
        /// It does more than a stub does.
        Works = "works",
        /// A stub that returns.
        Returns = "returns",
        /// A stub that prints a message, and returns.
        Prints = "prints",
        /// A stub that traps, perhaps after printing.
        Traps = "traps",
        /// A stub that fails an assertion.
        Asserts = "asserts",
    }
}

impl KernelBody {
    /// Whether it is known to only return, print, trap or assert.
    pub fn is_stub(self) -> bool {
        !matches!(self, Self::Unknown | Self::Works)
    }

    /// The stub that a kernel is if all it does is to call the driver's function of this name.
    pub fn of_calling(function: &[u8]) -> Option<Self> {
        match function {
            b"vprintf" => Some(Self::Prints),
            b"__assertfail" => Some(Self::Asserts),
            _ => None,
        }
    }

    /// The body of code that does both things. Of two stubs, the louder one names it.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        if self == Self::Works || other == Self::Works {
            Self::Works
        } else if self == Self::Unknown || other == Self::Unknown {
            Self::Unknown
        } else {
            self.max(other)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KernelBody::*;

    #[test]
    fn any_work_makes_a_kernel_no_stub() {
        assert_eq!(Asserts.and(Works), Works);
        assert_eq!(Unknown.and(Works), Works);
        assert_eq!(Unknown.and(Returns), Unknown);
    }

    #[test]
    fn a_stub_that_prints_and_traps_is_called_a_trap() {
        assert_eq!(Returns.and(Prints).and(Traps), Traps);
    }
}
