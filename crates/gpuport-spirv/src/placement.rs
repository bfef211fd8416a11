//! Which of Vulkan's rules for offsets and strides the explicit layout of a type keeps.
//!
//! Each type is summed up once, from the summaries of its parts, so a struct that is nested or
//! shared costs nothing more. The rules are those of "Offset and Stride Assignment".

use crate::decorations::Decorated;

/// The alignment of std140's arrays and structs, and the boundary that no vector may straddle.
const LINE: u32 = 16;

/// The three ways to align members, from the most lenient.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Alignment {
    Scalar,
    /// As in std430.
    Base,
    /// As in std140.
    Extended,
}

/// How well a block is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conformance {
    /// The strictest alignment that it keeps. `None` if it keeps none.
    pub(crate) strictest: Option<Alignment>,
    /// Whether some vector is aligned only as its components are.
    pub(crate) is_relaxed: bool,
}

/// A type that can be a member of a block: an element, and the arrays around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    element: Element,
    arrays: Option<Arrays>,
}

/// The sizes are in bytes.
#[derive(Clone, Copy, Debug)]
enum Element {
    /// Something without a size, or a struct without offsets. Nothing is said of it.
    Opaque,
    Scalar {
        size: u32,
    },
    Vector {
        component: u32,
        count: u32,
    },
    /// Its stride and its direction come from the member that holds it.
    Matrix {
        component: u32,
        rows: u32,
        columns: u32,
    },
    Struct(Part),
}

/// All the levels of an array of arrays.
#[derive(Clone, Copy, Debug)]
struct Arrays {
    /// The bits of all the strides. It is a multiple of a power of two only if each stride is.
    stride_bits: u32,
    /// The offset of the last element. `None` if a length is not fixed.
    last_offset: Option<u32>,
    /// The largest element that does not overlap the next.
    room: u32,
}

/// A member, or a whole struct.
#[derive(Clone, Copy, Debug)]
struct Part {
    /// Without any padding at its end.
    size: u32,
    /// The rest of the stride after the last column of a matrix. The validators let nothing start
    /// there, unless the matrix is the end of a struct.
    padding: u32,
    scalar_alignment: u32,
    base_alignment: u32,
    conformance: Conformance,
    /// Bit `n` is set if a vector straddles a line when this starts `n` bytes into one.
    straddles: u16,
}

impl Placement {
    pub(crate) const OPAQUE: Self = Self::of(Element::Opaque);

    const fn of(element: Element) -> Self {
        Self {
            element,
            arrays: None,
        }
    }

    pub(crate) const fn scalar(size: u32) -> Self {
        if size.is_power_of_two() && size <= LINE {
            Self::of(Element::Scalar { size })
        } else {
            Self::OPAQUE
        }
    }

    pub(crate) fn vector_of(self, count: u32) -> Self {
        match self.element {
            Element::Scalar { size } if count <= 4 => Self::of(Element::Vector {
                component: size,
                count,
            }),
            _ => Self::OPAQUE,
        }
    }

    pub(crate) fn matrix_of(self, columns: u32) -> Self {
        match self.element {
            Element::Vector { component, count } if columns <= 4 => Self::of(Element::Matrix {
                component,
                rows: count,
                columns,
            }),
            _ => Self::OPAQUE,
        }
    }

    /// `length` is `None` unless it is fixed.
    pub(crate) fn array_of(mut self, length: Option<u32>, stride: Option<u32>) -> Self {
        let Some(stride) = stride else {
            return Self::OPAQUE;
        };
        if let Element::Struct(part) = &mut self.element {
            let offsets = (0..length.unwrap_or(1).min(LINE)).map(|it| it.wrapping_mul(stride));
            let inner = part.straddles;
            part.straddles = offsets.fold(0, |all, offset| all | inner.rotate_right(offset % LINE));
        }

        let inner = self.arrays.unwrap_or(Arrays {
            stride_bits: 0,
            last_offset: Some(0),
            room: u32::MAX,
        });
        let last_offset = match (inner.last_offset, length) {
            (Some(within), Some(length)) => Some(
                stride
                    .saturating_mul(length.saturating_sub(1))
                    .saturating_add(within),
            ),
            _ => None,
        };
        let room = stride.saturating_sub(inner.last_offset.unwrap_or(0));
        self.arrays = Some(Arrays {
            stride_bits: inner.stride_bits | stride,
            last_offset,
            room: inner.room.min(room),
        });
        self
    }

    /// The members must be in the order of their offsets.
    pub(crate) fn struct_of<'a>(members: impl Iterator<Item = (Self, &'a Decorated)>) -> Self {
        let mut builder = StructBuilder::new();
        for (member, decorated) in members {
            match (member.part(decorated), decorated.offset) {
                (Some(part), Some(offset)) => builder.add(part, offset, member.kind()),
                _ => return Self::OPAQUE,
            }
        }
        Self::of(Element::Struct(builder.whole))
    }

    /// Its conformance at the start of a buffer. `None` if it has no explicit layout.
    pub(crate) fn conformance(self) -> Option<Conformance> {
        let part = self.part(&Decorated::default())?;
        let mut conformance = part.conformance;
        if part.straddles & 1 != 0 {
            conformance.give_up(Alignment::Base);
        }
        Some(conformance)
    }

    /// For a matrix, how many columns it has, or rows if the member is row-major.
    pub(crate) fn matrix_lines(self, member: &Decorated) -> Option<u32> {
        match (self.element, self.arrays) {
            (Element::Matrix { rows, .. }, None) if member.is_row_major => Some(rows),
            (Element::Matrix { columns, .. }, None) => Some(columns),
            _ => None,
        }
    }

    fn kind(self) -> MemberKind {
        match (self.element, self.arrays) {
            (Element::Scalar { .. }, None) => MemberKind::Scalar,
            (Element::Vector { .. }, None) => MemberKind::Vector,
            (Element::Matrix { .. }, None) => MemberKind::Matrix,
            _ => MemberKind::Aggregate,
        }
    }

    /// The type as a member with these decorations.
    fn part(self, member: &Decorated) -> Option<Part> {
        let mut part = match self.element {
            Element::Opaque => return None,
            Element::Scalar { size } => Part::vector(size, 1),
            Element::Vector { component, count } => Part::vector(component, count),
            Element::Matrix {
                component,
                rows,
                columns,
            } => {
                let stride = member.matrix_stride?;
                if member.is_row_major {
                    Part::matrix(Part::vector(component, columns), rows, stride)
                } else {
                    let column = Part::vector(component, rows);
                    Part {
                        padding: stride.saturating_sub(column.size),
                        ..Part::matrix(column, columns, stride)
                    }
                }
            }
            Element::Struct(part) => part,
        };

        if let Some(arrays) = self.arrays {
            part.align_aggregate_at(arrays.stride_bits);
            if part.size.saturating_add(part.padding) > arrays.room {
                part.conformance.give_up(Alignment::Scalar);
            }
            part.size = arrays
                .last_offset
                .map_or(0, |it| it.saturating_add(part.size));
        }
        Some(part)
    }
}

impl Conformance {
    const FULL: Self = Self {
        strictest: Some(Alignment::Extended),
        is_relaxed: false,
    };

    /// Records that this alignment is not kept, and so no stricter one either.
    fn give_up(&mut self, broken: Alignment) {
        let next_best = match broken {
            Alignment::Extended => Some(Alignment::Base),
            Alignment::Base => Some(Alignment::Scalar),
            Alignment::Scalar => None,
        };
        self.strictest = self.strictest.min(next_best);
    }

    fn include(&mut self, other: Self) {
        self.strictest = self.strictest.min(other.strictest);
        self.is_relaxed |= other.is_relaxed;
    }
}

impl Part {
    /// A scalar is a vector of one, and a vector of three is aligned like one of four.
    fn vector(component: u32, count: u32) -> Self {
        Self {
            size: component * count,
            padding: 0,
            scalar_alignment: component,
            base_alignment: component * count.next_power_of_two(),
            conformance: Conformance::FULL,
            straddles: 0,
        }
    }

    /// A matrix is an array of its columns, or of its rows.
    fn matrix(mut line: Self, count: u32, stride: u32) -> Self {
        line.align_aggregate_at(stride);
        let last_offset = stride.saturating_mul(count.saturating_sub(1));
        line.size = last_offset.saturating_add(line.size);
        line
    }

    /// The alignment that it has as a matrix, an array or a struct, or as an element of one.
    fn aggregate_alignment(&self, alignment: Alignment) -> u32 {
        match alignment {
            Alignment::Scalar => self.scalar_alignment,
            Alignment::Base => self.base_alignment,
            Alignment::Extended => self.base_alignment.max(LINE),
        }
    }

    /// Gives up each alignment that an offset or a stride is not a multiple of.
    fn align_aggregate_at(&mut self, bytes: u32) {
        for alignment in [Alignment::Scalar, Alignment::Base, Alignment::Extended] {
            if !is_aligned(bytes, self.aggregate_alignment(alignment)) {
                self.conformance.give_up(alignment);
            }
        }
    }

    /// Where in a line a vector of this size cannot start.
    fn straddles_as_vector(&self) -> u16 {
        let last_good_start = LINE.saturating_sub(self.size);
        u16::MAX.unbounded_shl(last_good_start + 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MemberKind {
    Scalar,
    Vector,
    /// It is aligned as an array is, but the validators do not round its end up.
    Matrix,
    /// An array or a struct.
    Aggregate,
}

struct StructBuilder {
    whole: Part,
    /// Where the padding after the last member ends, under each alignment.
    scalar_end: u32,
    base_end: u32,
    extended_end: u32,
}

impl StructBuilder {
    fn new() -> Self {
        Self {
            whole: Part {
                size: 0,
                ..Part::vector(1, 1)
            },
            scalar_end: 0,
            base_end: 0,
            extended_end: 0,
        }
    }

    fn add(&mut self, mut member: Part, offset: u32, kind: MemberKind) {
        if let MemberKind::Matrix | MemberKind::Aggregate = kind {
            member.align_aggregate_at(offset);
        } else if !is_aligned(offset, member.scalar_alignment) {
            member.conformance.give_up(Alignment::Scalar);
        }
        if kind == MemberKind::Vector {
            member.conformance.is_relaxed = !is_aligned(offset, member.base_alignment);
            member.straddles = member.straddles_as_vector();
        }

        let whole = &mut self.whole;
        if offset < self.scalar_end {
            whole.conformance.give_up(Alignment::Scalar);
        } else if offset < self.base_end {
            whole.conformance.give_up(Alignment::Base);
        } else if offset < self.extended_end {
            whole.conformance.give_up(Alignment::Extended);
        }

        whole.conformance.include(member.conformance);
        whole.straddles |= member.straddles.rotate_right(offset % LINE);
        whole.scalar_alignment = whole.scalar_alignment.max(member.scalar_alignment);
        whole.base_alignment = whole.base_alignment.max(member.base_alignment);
        whole.size = offset.saturating_add(member.size);

        let scalar_end = whole.size.saturating_add(member.padding);
        let end = |alignment| match kind {
            MemberKind::Aggregate => round_up(scalar_end, member.aggregate_alignment(alignment)),
            _ => scalar_end,
        };
        self.scalar_end = scalar_end;
        self.base_end = end(Alignment::Base);
        self.extended_end = end(Alignment::Extended);
    }
}

/// Alignments are powers of two, which spares a division here and in `round_up`.
fn is_aligned(bytes: u32, alignment: u32) -> bool {
    bytes & (alignment - 1) == 0
}

fn round_up(bytes: u32, alignment: u32) -> u32 {
    bytes.saturating_add(alignment - 1) & !(alignment - 1)
}

#[cfg(test)]
mod tests {
    use super::Alignment::{Base, Extended, Scalar};
    use super::*;

    const FLOAT: Placement = Placement::scalar(4);

    fn vec(count: u32) -> Placement {
        FLOAT.vector_of(count)
    }

    /// Matrices have a stride of 8.
    fn block(members: &[(Placement, u32)]) -> Placement {
        let at = |offset| Decorated {
            offset: Some(offset),
            matrix_stride: Some(8),
            ..Decorated::default()
        };
        let members = Vec::from_iter(members.iter().map(|&(member, offset)| (member, at(offset))));
        Placement::struct_of(
            members
                .iter()
                .map(|(member, decorated)| (*member, decorated)),
        )
    }

    fn strictest(members: &[(Placement, u32)]) -> Option<Alignment> {
        block(members).conformance().unwrap().strictest
    }

    #[test]
    fn the_stride_of_an_array_decides_between_the_three_layouts() {
        let array = |element: Placement, stride| element.array_of(Some(4), Some(stride));

        assert_eq!(strictest(&[(array(FLOAT, 16), 0)]), Some(Extended));
        assert_eq!(strictest(&[(array(FLOAT, 4), 0)]), Some(Base));
        assert_eq!(strictest(&[(array(vec(3), 12), 0)]), Some(Scalar));
        assert_eq!(strictest(&[(array(vec(3), 8), 0)]), None);
    }

    #[test]
    fn a_vector_after_a_float_is_relaxed_unless_it_straddles_a_line() {
        let relaxed = Conformance {
            strictest: Some(Extended),
            is_relaxed: true,
        };

        assert_eq!(
            block(&[(FLOAT, 0), (vec(3), 4)]).conformance(),
            Some(relaxed)
        );
        assert_eq!(strictest(&[(FLOAT, 0), (vec(4), 4)]), Some(Scalar));
    }

    #[test]
    fn a_vector_can_straddle_a_line_only_in_a_later_element() {
        let element = block(&[(FLOAT, 0), (vec(2), 4)]);
        let array = |length| element.array_of(Some(length), Some(24));

        assert_eq!(strictest(&[(array(1), 0)]), Some(Base));
        assert_eq!(strictest(&[(array(2), 0)]), Some(Scalar));
    }

    #[test]
    fn only_scalar_layout_lets_a_member_into_the_padding_after_a_struct() {
        let inner = block(&[(vec(3), 0)]);

        assert_eq!(strictest(&[(inner, 0), (FLOAT, 16)]), Some(Extended));
        assert_eq!(strictest(&[(inner, 0), (FLOAT, 12)]), Some(Scalar));
        assert_eq!(strictest(&[(inner, 0), (FLOAT, 8)]), None);
    }

    #[test]
    fn a_matrix_is_aligned_as_an_array_of_its_columns() {
        assert_eq!(strictest(&[(vec(2).matrix_of(2), 0)]), Some(Base));
    }

    #[test]
    fn the_last_column_of_a_matrix_is_padded_unless_it_ends_a_struct() {
        let halves = Placement::scalar(2).vector_of(2).matrix_of(2);
        let wrapped = block(&[(halves, 0)]);

        assert_eq!(strictest(&[(halves, 0), (FLOAT, 12)]), None);
        assert_eq!(strictest(&[(wrapped, 0), (FLOAT, 12)]), Some(Base));
    }

    #[test]
    fn a_struct_without_offsets_has_no_conformance() {
        let undecorated = Decorated::default();
        let plain = Placement::struct_of([(FLOAT, &undecorated)].into_iter());
        assert_eq!(plain.conformance(), None);
    }
}
