//! What reading an image's bytes gives.

use gpuport_core::{Depth, Image, ImageKind, InstructionCounts, Kernel, Requirement};

/// What an image or a module defines, as far as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::scan) enum Contents {
    /// No function and no variable.
    Nothing,
    /// Something, or it is not known what.
    Something,
    /// A kernel of this name, and perhaps more.
    Kernel(String),
}

impl Contents {
    #[cfg(feature = "cuda")]
    pub(in crate::scan) fn guessed(kernel: Option<&str>) -> Self {
        kernel.map_or(Self::Something, |name| Self::Kernel(name.into()))
    }

    pub(in crate::scan) fn has_kernel(&self) -> bool {
        matches!(self, Self::Kernel(_))
    }

    /// Takes in a module's next image. The module is empty only if all of its images are, and is
    /// known by the first kernel that turns up.
    pub(in crate::scan) fn merge(&mut self, image: Self) {
        if !self.has_kernel() && image != Self::Nothing {
            *self = image;
        }
    }
}

/// An image with what its bytes have added to its label.
pub(in crate::scan) struct Reading {
    pub(in crate::scan) image: Image,
    pub(in crate::scan) contents: Contents,
}

impl Reading {
    /// Nothing was added.
    pub(in crate::scan) fn unread(label: Image) -> Self {
        Self {
            image: label,
            contents: Contents::Something,
        }
    }
}

/// All that the whole of an image says.
pub(in crate::scan) struct Analysis {
    pub(in crate::scan) requirement: Requirement,
    pub(in crate::scan) kernels: Vec<Kernel>,
    /// Whether it defines no function and no variable.
    pub(in crate::scan) is_empty: bool,
    /// Whether it has no kernel, or only kernels that return at once.
    pub(in crate::scan) is_idle: bool,
    pub(in crate::scan) is_debug: bool,
    /// For PTX.
    pub(in crate::scan) instructions: Option<InstructionCounts>,
}

/// Which of an image's kernels go into the statement. A large library has a million of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::scan) enum Kernels {
    Keep,
    KeepStubs,
    /// They are only outlined, and their code is not touched.
    Discard,
}

impl Analysis {
    pub(in crate::scan) fn apply_to(self, label: &Image, kernels: Kernels) -> Reading {
        let contents = match self.kernels.first() {
            Some(kernel) => Contents::Kernel(kernel.name.clone()),
            None if self.is_empty => Contents::Nothing,
            None => Contents::Something,
        };
        let mut image = label
            .clone()
            .with_requirement(self.requirement)
            .with_debug(label.is_debug() || self.is_debug)
            .with_idle(self.is_idle)
            .with_depth(Depth::Full);
        if let Some(counts) = self.instructions {
            image = image.with_instruction_counts(counts);
        }
        let can_have_stubs = matches!(image.kind(), ImageKind::Cubin | ImageKind::Ptx);
        let image = match kernels {
            Kernels::Keep => image.with_kernels(self.kernels),
            Kernels::KeepStubs if can_have_stubs => image.with_stubs_of(self.kernels),
            Kernels::KeepStubs | Kernels::Discard => image,
        };
        Reading { image, contents }
    }
}

#[cfg(test)]
mod tests {
    use super::Contents::{self, Kernel, Nothing, Something};

    fn merged<const N: usize>(images: [Contents; N]) -> Contents {
        let mut module = Nothing;
        for image in images {
            module.merge(image);
        }
        module
    }

    #[test]
    fn a_module_is_empty_only_if_all_of_its_images_are() {
        assert_eq!(merged([Nothing, Nothing]), Nothing);
        assert_eq!(merged([Something, Nothing]), Something);
    }

    #[test]
    fn a_module_is_known_by_its_first_kernel() {
        let images = [Something, Kernel("a".into()), Kernel("z".into()), Something];
        assert_eq!(merged(images), Kernel("a".into()));
    }
}
