//! One alternative within a module.

use super::kernel::{Kernel, KernelBody};
use super::requirement::{ImageKind, Requirement};
use super::target::Target;
use std::sync::Arc;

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

/// How many instructions some PTX has, with the kinds that take long to compile counted apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionCounts {
    /// All of them.
    pub all: u64,
    /// Those for the tensor cores, such as `mma`.
    pub matrix: u64,
    /// Divisions, remainders, reciprocals and square roots, which expand into whole routines.
    pub division: u64,
    /// Branches.
    pub branch: u64,
    /// Multiplications and shifts, most of which work out addresses.
    pub multiplication: u64,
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
    idle: bool,
    instructions: Option<InstructionCounts>,
    kernels: Kernels,
}

/// The kernels that were kept. They are shared, since tools copy images to try changes on them.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Kernels {
    None,
    Stubs(Arc<[Kernel]>),
    All(Arc<[Kernel]>),
}

impl Image {
    /// An image of `size` bytes, stored as it is, of which only the label has been read.
    pub fn new(requirement: Requirement, size: u64) -> Self {
        Self {
            requirement,
            size,
            stored_size: size,
            compression: Compression::None,
            grouped: false,
            debug: false,
            depth: Depth::Label,
            idle: false,
            instructions: None,
            kernels: Kernels::None,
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

    /// Records that the image was seen to have no kernel, or only kernels that return at once.
    #[must_use]
    pub fn with_idle(self, idle: bool) -> Self {
        Self { idle, ..self }
    }

    /// Whether it is known to have no kernel, or only kernels that return at once.
    pub fn is_idle(&self) -> bool {
        self.idle
    }

    /// Records all of the image's kernels.
    #[must_use]
    pub fn with_kernels(self, kernels: Vec<Kernel>) -> Self {
        Self {
            kernels: Kernels::All(kernels.into()),
            ..self
        }
    }

    /// Records only the stubs among all of the image's kernels, which takes far less memory. It
    /// records nothing if the body of any is unknown.
    #[must_use]
    pub fn with_stubs_of(self, mut kernels: Vec<Kernel>) -> Self {
        if !has_known_bodies(&kernels) {
            return self;
        }
        kernels.retain(|kernel| kernel.body.is_stub());
        Self {
            kernels: Kernels::Stubs(kernels.into()),
            ..self
        }
    }

    /// Records how many instructions its PTX has.
    #[must_use]
    pub fn with_instruction_counts(self, counts: InstructionCounts) -> Self {
        Self {
            instructions: Some(counts),
            ..self
        }
    }

    /// How many instructions it has, if it is PTX that was read in full.
    pub fn instruction_counts(&self) -> Option<InstructionCounts> {
        self.instructions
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

    /// Its size in the file. Images that are compressed together share their bytes in proportion
    /// to their sizes.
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
        match &self.kernels {
            Kernels::All(kernels) => Some(kernels),
            Kernels::None | Kernels::Stubs(_) => None,
        }
    }

    /// Its kernels that [do nothing](KernelBody::is_stub), if that is known of each.
    pub fn stubs(&self) -> Option<impl Iterator<Item = &Kernel>> {
        let (Kernels::All(kernels) | Kernels::Stubs(kernels)) = &self.kernels else {
            return None;
        };
        if !has_known_bodies(kernels) {
            return None;
        }
        Some(kernels.iter().filter(|kernel| kernel.body.is_stub()))
    }
}

fn has_known_bodies(kernels: &[Kernel]) -> bool {
    kernels
        .iter()
        .all(|kernel| kernel.body != KernelBody::Unknown)
}
