//! The values of constants and the sizes of types. Each is defined before its use, so one pass finds them all.

use crate::Instruction;
use crate::outline::Outline;
use foldhash::{HashMap, HashSet};
use gpuport_core::Extent;
use rspirv::spirv::{BuiltIn, Decoration, Op};

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) bytes: Extent,
    alignment: u64,
}

const UNKNOWN: Size = Size {
    bytes: Extent::Unknown,
    alignment: 1,
};

#[derive(Default)]
pub(crate) struct Layouts {
    /// By target, member and decoration. A decoration of the target itself has no member.
    decorations: HashMap<(u32, Option<u32>, Decoration), u32>,
    /// A constant that overrides every entry point's workgroup size.
    pub(crate) workgroup_size: Option<u32>,
    values: HashMap<u32, Extent>,
    sizes: HashMap<u32, Size>,
    /// Types through which a shader can write to a buffer or an image.
    pub(crate) writable: HashSet<u32>,
    pub(crate) buffer_blocks: HashSet<u32>,
}

impl Size {
    /// std430 pads, and a driver may pack tighter: padding makes the size an upper bound.
    fn padded_to(self, alignment: u64) -> Extent {
        let pad = |bytes: u64| {
            bytes
                .checked_next_multiple_of(alignment)
                .unwrap_or(u64::MAX)
        };
        let is_padded = self.bytes.value().is_some_and(|bytes| pad(bytes) != bytes);
        self.bytes.combine(
            if is_padded {
                Extent::AtMost(0)
            } else {
                Extent::Fixed(0)
            },
            |bytes, _| pad(bytes),
        )
    }
}

fn times(size: Extent, count: u32) -> Extent {
    size.combine(Extent::Fixed(count.into()), u64::saturating_mul)
}

impl Layouts {
    /// Room for what a module of so many words usually declares: growing the maps would cost more than filling them.
    pub(crate) fn for_module_of(words: usize) -> Self {
        let (mut layouts, room) = (Self::default(), (words / 16).min(448));
        layouts.decorations.reserve(room / 2);
        layouts.values.reserve(room);
        layouts.sizes.reserve(room / 2);
        layouts
    }

    pub(crate) fn decoration(
        &self,
        id: u32,
        member: Option<u32>,
        decoration: Decoration,
    ) -> Option<u32> {
        self.decorations.get(&(id, member, decoration)).copied()
    }

    pub(crate) fn value(&self, id: u32) -> Extent {
        self.values.get(&id).copied().unwrap_or(Extent::Unknown)
    }

    pub(crate) fn size(&self, id: u32) -> Size {
        self.sizes.get(&id).copied().unwrap_or(UNKNOWN)
    }

    /// Takes in one instruction from before the first function.
    pub(crate) fn add(&mut self, opcode: Op, instruction: Instruction<'_>, outline: &Outline<'_>) {
        let word = |index| instruction.word(index);
        let value = match opcode {
            Op::Decorate => return self.decorate(word(0), None, word(1), word(2)),
            Op::MemberDecorate => return self.decorate(word(0), Some(word(1)), word(2), word(3)),
            Op::Constant => Extent::Fixed(u64::from(word(2)) | u64::from(word(3)) << 32),
            Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull => {
                Extent::Fixed((opcode == Op::ConstantTrue).into())
            }
            Op::SpecConstant => Extent::Default(u64::from(word(2)) | u64::from(word(3)) << 32),
            Op::SpecConstantTrue | Op::SpecConstantFalse => {
                Extent::Default((opcode == Op::SpecConstantTrue).into())
            }
            Op::SpecConstantOp => self
                .evaluate(instruction, outline)
                .unwrap_or(Extent::Unknown),
            _ => return self.add_type(opcode, instruction, outline),
        };
        self.values.insert(word(1), value);
    }

    fn decorate(&mut self, id: u32, member: Option<u32>, decoration: u32, value: u32) {
        use Decoration::{
            ArrayStride, Block, BufferBlock, DescriptorSet, MatrixStride, NonWritable, Offset,
            RowMajor,
        };
        match Decoration::from_u32(decoration) {
            Some(Decoration::BuiltIn) if value == BuiltIn::WorkgroupSize as u32 => {
                self.workgroup_size = Some(id)
            }
            Some(BufferBlock) => _ = self.buffer_blocks.insert(id),
            Some(
                kept @ (ArrayStride | Block | DescriptorSet | MatrixStride | NonWritable | Offset
                | RowMajor),
            ) => {
                self.decorations.insert((id, member, kept), value);
            }
            _ => {}
        }
    }

    fn add_type(&mut self, opcode: Op, instruction: Instruction<'_>, outline: &Outline<'_>) {
        let (id, word) = (instruction.word(0), |index| instruction.word(index));
        let scalar = |bytes: u32| Size {
            bytes: Extent::Fixed(bytes.into()),
            alignment: bytes.max(1).into(),
        };
        let size = match opcode {
            Op::TypeBool => scalar(4),
            Op::TypeInt | Op::TypeFloat => scalar(word(1).div_ceil(8)),
            Op::TypePointer | Op::TypeForwardPointer => scalar(8),
            Op::TypeVector => {
                let element = self.size(word(1));
                Size {
                    bytes: times(element.bytes, word(2)),
                    alignment: element
                        .alignment
                        .saturating_mul(if word(2) == 2 { 2 } else { 4 }),
                }
            }
            Op::TypeMatrix => {
                let column = self.size(word(1));
                Size {
                    bytes: times(column.padded_to(column.alignment), word(2)),
                    ..column
                }
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                for set in [&mut self.writable, &mut self.buffer_blocks] {
                    set.extend(set.contains(&word(1)).then_some(id));
                }
                let element = self.size(word(1));
                let stride = self
                    .decoration(id, None, Decoration::ArrayStride)
                    .map(|stride| Extent::Fixed(stride.into()));
                let stride = stride.unwrap_or_else(|| element.padded_to(element.alignment));
                Size {
                    bytes: stride.combine(self.value(word(2)), u64::saturating_mul),
                    ..element
                }
            }
            Op::TypeStruct => self.struct_size(instruction, outline),
            // A storage image that is not an input attachment.
            Op::TypeImage if word(6) == 2 && word(2) != 6 => {
                self.writable.insert(id);
                return;
            }
            _ => return,
        };
        self.sizes.insert(id, size);
    }

    fn struct_size(&mut self, instruction: Instruction<'_>, outline: &Outline<'_>) -> Size {
        let id = instruction.word(0);
        let mut whole = Size {
            bytes: Extent::Fixed(0),
            alignment: 1,
        };
        for (index, member) in (0..).zip(instruction.operands().skip(1)) {
            let stated = |decoration| self.decoration(id, Some(index), decoration);
            let mut size = self.size(member);
            let matrix = || {
                outline
                    .definition(member)
                    .filter(|member| member.known_opcode() == Some(Op::TypeMatrix))
            };
            if let Some((stride, matrix)) =
                stated(Decoration::MatrixStride).and_then(|stride| Some((stride, matrix()?)))
            {
                let rows = || {
                    outline
                        .definition(matrix.word(1))
                        .map_or(4, |column| column.word(2))
                };
                let lines = if stated(Decoration::RowMajor).is_some() {
                    rows()
                } else {
                    matrix.word(2)
                };
                size.bytes = times(Extent::Fixed(stride.into()), lines);
            }
            let start = stated(Decoration::Offset).map_or_else(
                || whole.padded_to(size.alignment),
                |at| Extent::Fixed(at.into()),
            );
            let bytes = whole
                .bytes
                .combine(start.combine(size.bytes, u64::saturating_add), u64::max);
            whole = Size {
                bytes,
                alignment: whole.alignment.max(size.alignment),
            };
            if stated(Decoration::NonWritable).is_none() {
                self.writable.insert(id);
            }
        }
        whole
    }

    /// The default value of an `OpSpecConstantOp` on 32-bit integers and booleans.
    fn evaluate(&self, instruction: Instruction<'_>, outline: &Outline<'_>) -> Option<Extent> {
        let operation = Op::from_u32(instruction.word(2))?;
        if operation == Op::CompositeExtract {
            let composite = outline.definition(instruction.word(3))?;
            let is_listed = matches!(
                composite.known_opcode()?,
                Op::ConstantComposite | Op::SpecConstantComposite
            );
            return is_listed.then(|| self.value(composite.word(instruction.word(4) as usize + 2)));
        }
        let operand = |index| u32::try_from(self.value(instruction.word(index)).value()?).ok();
        if !matches!(self.size(instruction.word(0)).bytes, Extent::Fixed(4)) {
            return None;
        }
        let a = operand(3)?;
        let value = match operation {
            Op::UConvert => a,
            Op::SNegate => a.wrapping_neg(),
            Op::Not => !a,
            Op::LogicalNot => (a == 0).into(),
            Op::Select => operand(if a != 0 { 4 } else { 5 })?,
            _ => binary(operation, a, operand(4)?)?,
        };
        Some(Extent::Default(value.into()))
    }
}

fn binary(operation: Op, a: u32, b: u32) -> Option<u32> {
    let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
    Some(match operation {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)?.cast_unsigned(),
        Op::SRem => signed_a.checked_rem(signed_b)?.cast_unsigned(),
        Op::SMod if signed_b > 0 => signed_a.rem_euclid(signed_b).cast_unsigned(),
        Op::ShiftLeftLogical => a.checked_shl(b)?,
        Op::ShiftRightLogical => a.checked_shr(b)?,
        Op::ShiftRightArithmetic => signed_a.checked_shr(b)?.cast_unsigned(),
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    })
}
