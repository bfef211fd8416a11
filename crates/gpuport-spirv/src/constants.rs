//! The values of scalar constants, and the defaults of specialization constants.

use crate::definitions::Definitions;
use crate::id_map::IdMap;
use crate::instruction::Instruction;
use crate::operands::{OpConstant, OpConstantComposite, OpSpecConstantOp};
use crate::words::Words;
use gpuport_core::Extent;
use rspirv::spirv::Op;

/// Most constants are never asked for, so a plain one is read from its definition when it is.
pub(crate) struct Constants<'a> {
    definitions: &'a Definitions<'a>,
    /// The value of each `OpSpecConstantOp`.
    expressions: IdMap<Extent>,
}

impl<'a> Constants<'a> {
    pub(crate) fn new(module: Words<'a>, definitions: &'a Definitions<'a>) -> Self {
        const USUAL_EXPRESSIONS: usize = 32;

        Self {
            definitions,
            expressions: IdMap::new(module, USUAL_EXPRESSIONS),
        }
    }

    /// [`Extent::Unknown`] for anything but a scalar constant.
    pub(crate) fn value(&self, id: u32) -> Extent {
        let Some(definition) = self.definitions.get(id) else {
            return Extent::Unknown;
        };
        match definition.known_opcode() {
            Some(Op::Constant) => Extent::Fixed(literal(definition)),
            Some(Op::ConstantTrue) => Extent::Fixed(1),
            Some(Op::ConstantFalse | Op::ConstantNull) => Extent::Fixed(0),
            Some(Op::SpecConstant) => Extent::Default(literal(definition)),
            Some(Op::SpecConstantTrue) => Extent::Default(1),
            Some(Op::SpecConstantFalse) => Extent::Default(0),
            _ => self.expressions.get(id).copied().unwrap_or(Extent::Unknown),
        }
    }

    /// The id of one item of a constant vector, array or struct.
    pub(crate) fn constituent(&self, composite: u32, index: u32) -> Option<u32> {
        let definition = self.definitions.get(composite)?;
        let index = match definition.known_opcode()? {
            Op::ConstantComposite | Op::SpecConstantComposite => index as usize,
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => 0,
            // Each item of a null is null too.
            Op::ConstantNull => return Some(composite),
            _ => return None,
        };
        let operand = OpConstantComposite::REST.saturating_add(index);
        definition.operands_from(operand).next()
    }

    /// The value of one item of a constant vector.
    pub(crate) fn component(&self, vector: u32, index: u32) -> Extent {
        match self.constituent(vector, index) {
            Some(id) => self.value(id),
            None => Extent::Unknown,
        }
    }

    /// Records the value of an `OpSpecConstantOp` when nothing is specialized.
    ///
    /// Arithmetic is done only on 32-bit integers and booleans, so it needs the result's size.
    pub(crate) fn evaluate(&mut self, expression: &OpSpecConstantOp, result_bytes: Extent) {
        let value = if expression.operation == Op::CompositeExtract as u32 {
            self.component(expression.first, expression.second)
        } else if result_bytes == Extent::Fixed(4)
            && let Some(value) = self.compute(expression)
        {
            Extent::Default(value.into())
        } else {
            Extent::Unknown
        };
        self.expressions.insert(expression.result, value);
    }

    fn compute(&self, expression: &OpSpecConstantOp) -> Option<u32> {
        let first = self.value_32(expression.first)?;
        match Op::from_u32(expression.operation)? {
            Op::UConvert => Some(first),
            Op::SNegate => Some(first.wrapping_neg()),
            Op::Not => Some(!first),
            Op::LogicalNot => Some((first == 0).into()),
            Op::Select if first != 0 => self.value_32(expression.second),
            Op::Select => self.value_32(expression.third),
            operation => binary(operation, first, self.value_32(expression.second)?),
        }
    }

    fn value_32(&self, id: u32) -> Option<u32> {
        self.value(id).value()?.try_into().ok()
    }
}

/// Another number, which is as certain as the one that it is worked out from.
pub(crate) fn derive(from: Extent, operation: impl FnOnce(u64) -> u64) -> Extent {
    from.combine(Extent::Fixed(0), |value, _| operation(value))
}

/// The number in an `OpConstant` or an `OpSpecConstant`.
#[inline]
fn literal(instruction: Instruction<'_>) -> u64 {
    let constant = OpConstant::of(instruction);
    u64::from(constant.high_word) << 32 | u64::from(constant.low_word)
}

/// `None` where the result is undefined, or the operation is not one of these.
fn binary(operation: Op, left: u32, right: u32) -> Option<u32> {
    let signed_left = left.cast_signed();
    let signed_right = right.cast_signed();
    let result = match operation {
        Op::IAdd => left.wrapping_add(right),
        Op::ISub => left.wrapping_sub(right),
        Op::IMul => left.wrapping_mul(right),
        Op::UDiv => left.checked_div(right)?,
        Op::UMod => left.checked_rem(right)?,
        Op::SDiv => signed_left.checked_div(signed_right)?.cast_unsigned(),
        Op::SRem => signed_left.checked_rem(signed_right)?.cast_unsigned(),
        Op::SMod if signed_right > 0 => signed_left.rem_euclid(signed_right).cast_unsigned(),

        Op::ShiftLeftLogical => left.checked_shl(right)?,
        Op::ShiftRightLogical => left.checked_shr(right)?,
        Op::ShiftRightArithmetic => signed_left.checked_shr(right)?.cast_unsigned(),
        Op::BitwiseOr | Op::LogicalOr => left | right,
        Op::BitwiseAnd | Op::LogicalAnd => left & right,
        Op::BitwiseXor => left ^ right,

        Op::IEqual | Op::LogicalEqual => (left == right).into(),
        Op::INotEqual | Op::LogicalNotEqual => (left != right).into(),
        Op::ULessThan => (left < right).into(),
        Op::ULessThanEqual => (left <= right).into(),
        Op::UGreaterThan => (left > right).into(),
        Op::UGreaterThanEqual => (left >= right).into(),
        Op::SLessThan => (signed_left < signed_right).into(),
        Op::SLessThanEqual => (signed_left <= signed_right).into(),
        Op::SGreaterThan => (signed_left > signed_right).into(),
        Op::SGreaterThanEqual => (signed_left >= signed_right).into(),
        _ => return None,
    };
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(operation: Op, left: i32, right: i32) -> Option<i32> {
        binary(operation, left.cast_unsigned(), right.cast_unsigned()).map(u32::cast_signed)
    }

    #[test]
    fn a_remainder_has_the_sign_of_the_dividend_and_a_modulus_that_of_the_divisor() {
        assert_eq!(signed(Op::SRem, -7, 3), Some(-1));
        assert_eq!(signed(Op::SMod, -7, 3), Some(2));
    }

    #[test]
    fn the_opcode_says_whether_operands_are_signed() {
        assert_eq!(signed(Op::SLessThan, -1, 0), Some(1));
        assert_eq!(signed(Op::ULessThan, -1, 0), Some(0));
        assert_eq!(signed(Op::ShiftRightArithmetic, -8, 1), Some(-4));
        assert_eq!(signed(Op::ShiftRightLogical, -8, 1), Some(0x7fff_fffc));
    }

    #[test]
    fn undefined_results_have_no_value() {
        assert_eq!(binary(Op::UDiv, 1, 0), None);
        assert_eq!(signed(Op::SDiv, i32::MIN, -1), None);
        assert_eq!(binary(Op::ShiftLeftLogical, 1, 32), None);
    }
}
