//! The resources that a shader reaches through descriptors.

use super::extent::Extent;

named_enum! {
    /// What a descriptor refers to: a `VkDescriptorType`, as far as a shader shows it.
    DescriptorKind {
        /// A sampler without an image.
        Sampler = "sampler",
        /// An image with its sampler.
        CombinedImageSampler = "combined-image-sampler",
        /// An image that is used with a separate sampler.
        SampledImage = "sampled-image",
        /// An image that is read or written without a sampler.
        StorageImage = "storage-image",
        /// A buffer of texels that is only read.
        UniformTexelBuffer = "uniform-texel-buffer",
        /// A buffer of texels that can be written.
        StorageTexelBuffer = "storage-texel-buffer",
        /// A uniform block. The application can make it dynamic or inline.
        UniformBuffer = "uniform-buffer",
        /// A storage block. The application can make it dynamic.
        StorageBuffer = "storage-buffer",
        /// An attachment that a fragment shader reads.
        InputAttachment = "input-attachment",
        /// An acceleration structure for ray tracing.
        AccelerationStructure = "acceleration-structure",
        /// A tensor.
        Tensor = "tensor",
    }
}

/// One binding of a descriptor set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DescriptorBinding {
    /// The number of the descriptor set.
    pub set: u32,
    /// Its number within the set.
    pub binding: u32,
    /// What its descriptors refer to.
    pub kind: DescriptorKind,
    /// How many descriptors it has. `None` for a run-time array, whose length the application sets.
    pub count: Option<Extent>,
    /// The bytes of a uniform or storage block, without a run-time array at its end.
    pub block_size: Option<Extent>,
    /// Whether it is a storage resource that is not marked `NonWritable`.
    pub is_writable: bool,
}

impl DescriptorBinding {
    /// A binding of one descriptor, which is only read.
    pub fn new(set: u32, binding: u32, kind: DescriptorKind) -> Self {
        Self {
            set,
            binding,
            kind,
            count: Some(Extent::Fixed(1)),
            block_size: None,
            is_writable: false,
        }
    }

    /// Takes in another variable if it is a view of the same descriptors, and says whether it was.
    fn absorb(&mut self, other: &Self) -> bool {
        use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};

        if self.set != other.set || self.binding != other.binding {
            return false;
        }
        if self.kind != other.kind {
            // A sampler and an image at one binding are the two halves of a combined descriptor.
            let is_half = |kind| matches!(kind, Sampler | SampledImage | CombinedImageSampler);
            if !is_half(self.kind) || !is_half(other.kind) {
                return false;
            }
            self.kind = CombinedImageSampler;
        }

        self.count = larger(self.count, other.count);
        self.block_size = larger(self.block_size, other.block_size);
        self.is_writable |= other.is_writable;
        true
    }
}

fn larger(one: Option<Extent>, other: Option<Extent>) -> Option<Extent> {
    Some(one?.combine(other?, u64::max))
}

/// Sorts variables by set and binding, and joins those that alias one binding.
pub(super) fn join_aliases(mut variables: Vec<DescriptorBinding>) -> Vec<DescriptorBinding> {
    variables.sort_unstable_by_key(|each| (each.set, each.binding, each.kind));
    variables.dedup_by(|next, kept| kept.absorb(next));
    variables
}

#[cfg(test)]
mod tests {
    use super::DescriptorKind::*;
    use super::*;

    fn kinds(variables: &[DescriptorBinding]) -> Vec<DescriptorKind> {
        let bindings = join_aliases(variables.to_vec());
        bindings.iter().map(|binding| binding.kind).collect()
    }

    #[test]
    fn views_of_one_buffer_are_one_binding_as_large_as_the_largest() {
        let view = |bytes| DescriptorBinding {
            block_size: Some(Extent::Fixed(bytes)),
            ..DescriptorBinding::new(0, 1, StorageBuffer)
        };

        assert_eq!(join_aliases(vec![view(4), view(16), view(8)]), [view(16)]);
    }

    #[test]
    fn a_sampler_and_an_image_are_combined_only_at_the_same_binding() {
        let image = DescriptorBinding::new(0, 0, SampledImage);
        let beside = DescriptorBinding::new(0, 1, Sampler);
        let within = DescriptorBinding::new(0, 0, Sampler);

        assert_eq!(kinds(&[beside, image]), [SampledImage, Sampler]);
        assert_eq!(kinds(&[within, image]), [CombinedImageSampler]);
    }

    #[test]
    fn a_run_time_array_stays_one_beside_a_view_of_its_first_descriptor() {
        let first = DescriptorBinding::new(0, 0, StorageImage);
        let all = DescriptorBinding {
            count: None,
            ..first
        };

        assert_eq!(join_aliases(vec![first, all]), [all]);
    }
}
