//! The values of scalar constants, and the defaults of specialization constants.

use crate::definitions::Definitions;
use crate::instruction::Instruction;
use crate::operands::{AnyValue, OpConstant, OpConstantComposite, OpSpecConstantOp};
use foldhash::HashMap;
use gpuport_core::Extent;
use rspirv::spirv::Op;

pub(crate) struct Constants {
    values: HashMap<u32, Extent>,
}

impl Constants {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            values: HashMap::with_capacity_and_hasher(capacity, Default::default()),
        }
    }

    pub(crate) fn value(&self, id: u32) -> Extent {
        self.values.get(&id).copied().unwrap_or(Extent::Unknown)
    }

    /// Records the value of the constant that `instruction` defines.
    #[inline]
    pub(crate) fn insert(&mut self, instruction: Instruction<'_>, value: Extent) {
        self.values.insert(AnyValue::of(instruction).result, value);
    }

    /// One item of a constant vector, array or struct.
    pub(crate) fn constituent(&self, composite: Instruction<'_>, index: u32) -> Extent {
        if !composite.is(Op::ConstantComposite) && !composite.is(Op::SpecConstantComposite) {
            return Extent::Unknown;
        }
        let operand = OpConstantComposite::REST.saturating_add(index as usize);
        self.value(composite.operand(operand))
    }

    /// The value of an `OpSpecConstantOp` when nothing is specialized.
    ///
    /// Arithmetic is done only on 32-bit integers and booleans, so it needs the result's size.
    pub(crate) fn evaluate(
        &self,
        expression: &OpSpecConstantOp,
        result_bytes: Extent,
        definitions: &Definitions<'_>,
    ) -> Extent {
        if expression.operation == Op::CompositeExtract as u32 {
            return match definitions.get(expression.first) {
                Some(composite) => self.constituent(composite, expression.second),
                None => Extent::Unknown,
            };
        }
        if result_bytes != Extent::Fixed(4) {
            return Extent::Unknown;
        }
        match self.compute(expression) {
            Some(value) => Extent::Default(value.into()),
            None => Extent::Unknown,
        }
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

/// The number in an `OpConstant` or an `OpSpecConstant`.
#[inline]
pub(crate) fn literal(instruction: Instruction<'_>) -> u64 {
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
