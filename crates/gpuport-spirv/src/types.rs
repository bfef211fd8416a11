//! What the rules ask about a type, worked out once from what is known of its parts.

use crate::decorations::Decorated;
use crate::layout::Layout;
use crate::operands::OpTypeImage;
use crate::placement::Placement;
use crate::slots::Slots;
use gpuport_core::{DescriptorKind, Extent};
use rspirv::spirv::{Dim, ImageFormat};
use std::ops::BitOr;

/// The kinds of scalar in a type, not counting those behind a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scalars(u8);

impl Scalars {
    const NONE: Self = Self(0);
    pub(crate) const BITS_8: Self = Self(1);
    pub(crate) const BITS_16: Self = Self(2);
    const INT_64: Self = Self(4);
    // These three are the IEEE formats only.
    pub(crate) const FLOAT_16: Self = Self(8);
    pub(crate) const FLOAT_32: Self = Self(16);
    pub(crate) const FLOAT_64: Self = Self(32);
    /// Some of them are the components of a vector.
    pub(crate) const IN_VECTOR: Self = Self(64);

    pub(crate) fn int(bits: u32) -> Self {
        match bits {
            8 => Self::BITS_8,
            16 => Self::BITS_16,
            64 => Self::INT_64,
            _ => Self::NONE,
        }
    }

    pub(crate) fn float(bits: u32) -> Self {
        match bits {
            16 => Self::FLOAT_16 | Self::BITS_16,
            32 => Self::FLOAT_32,
            64 => Self::FLOAT_64,
            _ => Self::NONE,
        }
    }

    /// A float in some other encoding, such as bfloat16. Only its width matters.
    pub(crate) fn encoded_float(bits: u32) -> Self {
        if bits == 16 {
            Self::BITS_16
        } else {
            Self::NONE
        }
    }

    /// For a type that is known to hold integers.
    pub(crate) fn is_int_other_than_32(self) -> bool {
        self.has(Self::BITS_8 | Self::BITS_16 | Self::INT_64)
    }

    pub(crate) fn has(self, kind: Self) -> bool {
        self.0 & kind.0 != 0
    }
}

impl BitOr for Scalars {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a type is, once any arrays around it are taken away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Other,
    /// A struct that is decorated `Block`.
    Block,
    /// This is how storage buffers were declared before SPIR-V 1.3.
    BufferBlock,
    /// An image, a sampler, or something else that only a descriptor can refer to.
    Opaque(DescriptorKind),
    /// A buffer in a descriptor heap.
    HeapBuffer,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Type {
    pub(crate) layout: Layout,
    pub(crate) placement: Placement,
    pub(crate) slots: Slots,
    pub(crate) scalars: Scalars,
    pub(crate) class: Class,
    /// For an array, the id of the type within all of its levels.
    pub(crate) innermost: Option<u32>,
    /// How many of those it has. `None` for a run-time array.
    pub(crate) count: Option<Extent>,
    /// For a struct, the offset of its first member.
    pub(crate) first_offset: u32,
    pub(crate) ends_in_runtime_array: bool,
    /// Whether a shader can write to a buffer or an image through it.
    pub(crate) is_writable: bool,
    /// Whether it is a storage image that does not state its format.
    pub(crate) lacks_format: bool,
}

impl Type {
    pub(crate) const UNKNOWN: Self = Self {
        layout: Layout::UNKNOWN,
        placement: Placement::OPAQUE,
        slots: Slots::NONE,
        scalars: Scalars::NONE,
        class: Class::Other,
        innermost: None,
        count: Some(Extent::Fixed(1)),
        first_offset: 0,
        ends_in_runtime_array: false,
        is_writable: false,
        lacks_format: false,
    };
    /// Vulkan counts a boolean in workgroup memory as a 32-bit integer.
    pub(crate) const BOOL: Self = Self::scalar(4, Scalars::NONE);
    pub(crate) const POINTER: Self = Self::scalar(8, Scalars::NONE);

    pub(crate) const fn scalar(bytes: u32, scalars: Scalars) -> Self {
        Self {
            layout: Layout::scalar(bytes),
            placement: Placement::scalar(bytes),
            slots: Slots::scalar(bytes),
            scalars,
            ..Self::UNKNOWN
        }
    }

    pub(crate) fn of_class(class: Class) -> Self {
        Self {
            class,
            ..Self::UNKNOWN
        }
    }

    pub(crate) fn image(image: &OpTypeImage) -> Self {
        const WITHOUT_SAMPLER: u32 = 2;

        let is_storage = image.sampled == WITHOUT_SAMPLER;
        let kind = match Dim::from_u32(image.dim) {
            Some(Dim::DimTileImageDataEXT) => return Self::UNKNOWN,
            // An input attachment has no sampler either, but it can only be read.
            Some(Dim::DimSubpassData) => DescriptorKind::InputAttachment,
            Some(Dim::DimBuffer) if is_storage => DescriptorKind::StorageTexelBuffer,
            Some(Dim::DimBuffer) => DescriptorKind::UniformTexelBuffer,
            _ if is_storage => DescriptorKind::StorageImage,
            _ => DescriptorKind::SampledImage,
        };

        let is_writable = is_storage && kind != DescriptorKind::InputAttachment;
        Self {
            is_writable,
            lacks_format: is_writable && image.format == ImageFormat::Unknown as u32,
            ..Self::of_class(Class::Opaque(kind))
        }
    }

    /// This image with a sampler. A texel buffer takes none, whatever its type says.
    pub(crate) fn with_sampler(&self) -> Self {
        match self.class {
            Class::Opaque(DescriptorKind::UniformTexelBuffer) => *self,
            _ => Self::of_class(Class::Opaque(DescriptorKind::CombinedImageSampler)),
        }
    }

    pub(crate) fn vector_of(&self, count: u32) -> Self {
        Self {
            layout: Layout::vector_of(self.layout, count),
            placement: self.placement.vector_of(count),
            slots: self.slots.vector_of(count),
            scalars: self.scalars | Scalars::IN_VECTOR,
            ..Self::UNKNOWN
        }
    }

    /// A vector whose length is given by a constant, and can be more than four.
    pub(crate) fn long_vector_of(&self, count: Extent) -> Self {
        match count {
            Extent::Fixed(count @ 2..=4) => self.vector_of(count as u32),
            _ => Self {
                layout: Layout::array_of(self.layout, count, None),
                scalars: self.scalars,
                ..Self::UNKNOWN
            },
        }
    }

    pub(crate) fn matrix_of(&self, columns: u32) -> Self {
        let count = Extent::Fixed(columns.into());
        Self {
            layout: Layout::array_of(self.layout, count, None),
            placement: self.placement.matrix_of(columns),
            slots: self.slots.array_of(count),
            scalars: self.scalars,
            ..Self::UNKNOWN
        }
    }

    /// `id` is that of this type. `length` is `None` for a run-time array, which adds no bytes.
    pub(crate) fn array_of(&self, id: u32, length: Option<Extent>, stride: Option<u32>) -> Self {
        let fixed_length = match length {
            Some(Extent::Fixed(length)) => u32::try_from(length).ok(),
            _ => None,
        };
        let count = self.count.zip(length);
        let declared = length.unwrap_or(Extent::Fixed(0));
        Self {
            layout: Layout::array_of(self.layout, declared, stride),
            placement: self.placement.array_of(fixed_length, stride),
            slots: self.slots.array_of(declared),
            innermost: self.innermost.or(Some(id)),
            count: count.map(|(inner, outer)| inner.combine(outer, u64::saturating_mul)),
            ends_in_runtime_array: length.is_none(),
            ..*self
        }
    }

    pub(crate) fn struct_of<'a>(
        whole: &Decorated,
        members: impl Iterator<Item = Member<'a>> + Clone,
    ) -> Self {
        let mut it = Self::UNKNOWN;
        if whole.is_block {
            it.class = Class::Block;
        } else if whole.is_buffer_block {
            it.class = Class::BufferBlock;
        }

        it.layout = Layout::EMPTY;
        for member in members.clone() {
            it.layout = it
                .layout
                .with_member(member.layout(), member.decorated.offset);
            it.slots = it.slots.followed_by(member.of_type.slots);
            it.scalars = it.scalars | member.of_type.scalars;
            it.is_writable |= !member.decorated.is_non_writable;
            it.ends_in_runtime_array = member.of_type.ends_in_runtime_array;
        }

        let offsets = members.clone().map(|member| member.decorated.offset);
        it.first_offset = offsets.clone().flatten().min().unwrap_or(0);
        if offsets.is_sorted() {
            it.placement = placement_of(members);
        } else {
            let mut sorted = Vec::from_iter(members);
            sorted.sort_by_key(|member| member.decorated.offset);
            it.placement = placement_of(sorted.into_iter());
        }
        it
    }
}

fn placement_of<'a>(members: impl Iterator<Item = Member<'a>>) -> Placement {
    Placement::struct_of(members.map(|member| (member.of_type.placement, member.decorated)))
}

/// One member of a struct.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) of_type: &'a Type,
    pub(crate) decorated: &'a Decorated,
}

impl Member<'_> {
    fn layout(&self) -> Layout {
        let layout = self.of_type.layout;
        let placement = self.of_type.placement;
        // The stride is from one column to the next, or from one row to the next.
        match (
            self.decorated.matrix_stride,
            placement.matrix_lines(self.decorated),
        ) {
            (Some(stride), Some(lines)) => {
                Layout::array_of(layout, Extent::Fixed(lines.into()), Some(stride))
            }
            _ => layout,
        }
    }
}
