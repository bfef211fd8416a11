//! The size and alignment of a type, from those of its parts.
//!
//! Where a module gives no offsets, as for most workgroup memory, the layout is the driver's
//! choice. Vulkan says only that it is no larger than std430, so any padding makes a size an upper
//! bound.

use gpuport_core::Extent;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) bytes: Extent,
    /// Never 0.
    alignment: u64,
}

impl Layout {
    pub(crate) const UNKNOWN: Self = Self {
        bytes: Extent::Unknown,
        alignment: 1,
    };

    /// A struct with no members yet.
    pub(crate) const EMPTY: Self = Self {
        bytes: Extent::Fixed(0),
        alignment: 1,
    };

    pub(crate) const fn scalar(bytes: u32) -> Self {
        Self {
            bytes: Extent::Fixed(bytes as u64),
            alignment: if bytes == 0 { 1 } else { bytes as u64 },
        }
    }

    /// A vector of three is aligned like one of four.
    pub(crate) fn vector_of(component: Self, count: u32) -> Self {
        let aligned_count = if count == 2 { 2 } else { 4 };
        let count = Extent::Fixed(count.into());
        Self {
            bytes: component.bytes.combine(count, u64::saturating_mul),
            alignment: component.alignment.saturating_mul(aligned_count),
        }
    }

    /// An array, or a matrix as an array of vectors. `stride` is the one that the module states.
    pub(crate) fn array_of(element: Self, length: Extent, stride: Option<u32>) -> Self {
        let stride = match stride {
            Some(stride) => Extent::Fixed(stride.into()),
            None => padded(element.bytes, element.alignment),
        };
        Self {
            bytes: stride.combine(length, u64::saturating_mul),
            alignment: element.alignment,
        }
    }

    /// This struct with one more member, at the offset that the module states or else at the end.
    pub(crate) fn with_member(self, member: Self, offset: Option<u32>) -> Self {
        let start = match offset {
            Some(offset) => Extent::Fixed(offset.into()),
            None => padded(self.bytes, member.alignment),
        };
        let end = start.combine(member.bytes, u64::saturating_add);
        Self {
            bytes: self.bytes.combine(end, u64::max),
            alignment: self.alignment.max(member.alignment),
        }
    }
}

fn padded(size: Extent, alignment: u64) -> Extent {
    let round_up = |bytes: u64| {
        let rounded = bytes.checked_next_multiple_of(alignment);
        rounded.unwrap_or(u64::MAX)
    };
    match size {
        Extent::Fixed(bytes) if round_up(bytes) == bytes => size,
        Extent::Fixed(bytes) | Extent::AtMost(bytes) => Extent::AtMost(round_up(bytes)),
        Extent::Default(bytes) => Extent::Default(round_up(bytes)),
        _ => Extent::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::Extent::{AtMost, Default, Fixed, Unknown};

    fn float() -> Layout {
        Layout::scalar(4)
    }

    fn vec3() -> Layout {
        Layout::vector_of(float(), 3)
    }

    #[test]
    fn an_array_without_padding_has_an_exact_size() {
        assert_eq!(Layout::array_of(float(), Fixed(10), None).bytes, Fixed(40));
    }

    #[test]
    fn padding_makes_a_size_an_upper_bound() {
        let array = Layout::array_of(vec3(), Fixed(10), None);
        let structure = Layout::EMPTY.with_member(float(), None);

        assert_eq!(array.bytes, AtMost(160));
        assert_eq!(structure.with_member(vec3(), None).bytes, AtMost(28));
    }

    #[test]
    fn stated_strides_and_offsets_are_exact() {
        let array = Layout::array_of(vec3(), Fixed(10), Some(32));
        let structure = Layout::EMPTY.with_member(vec3(), Some(64));

        assert_eq!(array.bytes, Fixed(320));
        assert_eq!(structure.bytes, Fixed(76));
        assert_eq!(structure.with_member(float(), Some(0)).bytes, Fixed(76));
    }

    #[test]
    fn a_size_is_as_uncertain_as_the_length() {
        let array = |length| Layout::array_of(vec3(), length, None).bytes;

        assert_eq!(array(Default(2)), Default(32));
        assert_eq!(array(Unknown), Unknown);
    }

    #[test]
    fn a_huge_size_does_not_wrap_around() {
        let huge = Layout::array_of(float(), Fixed(u64::MAX), None);
        assert_eq!(huge.with_member(float(), None).bytes, Fixed(u64::MAX));
    }
}
