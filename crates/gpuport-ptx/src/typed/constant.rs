//! The values of numbers and constant expressions, as ptxas works them out.

use crate::ast::Operand;
use crate::grammar::scan::{WARP_SIZE_NAME, integer_value};
use std::cmp::Ordering;
use std::fmt;

/// The value of a number or of a constant expression. It prints as PTX, with all of its bits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// An integer.
    Signed(i64),
    /// An integer that ends in `U`, or is too large to be signed.
    Unsigned(u64),
    /// The exact bits of a single, as in `0f3F800000`.
    F32(f32),
    /// Any other floating-point number.
    F64(f64),
}

impl Operand<'_> {
    /// Its value, if it is a number or an expression of numbers.
    ///
    /// There is none where ptxas has none, as for `1 / 0` or `1.5 + 1`, nor for an integer of more
    /// than 64 bits.
    pub fn value(&self) -> Option<Constant> {
        match self {
            Self::Integer(text) | Self::Name(text @ WARP_SIZE_NAME) => Constant::of_integer(text),
            Self::Float(text) => Constant::of_float(text),
            Self::List(items) => match &items[..] {
                [only] => only.node.value(),
                _ => None,
            },
            Self::Unary(operator, operand) => operand.node.value()?.after(operator),
            Self::Binary(operator, sides) => {
                let [left, right] = sides.as_ref();
                left.node.value()?.combine(operator, right.node.value()?)
            }
            Self::Conditional(parts) => {
                let [condition, if_true, if_false] = parts.as_ref();
                let if_true = if_true.node.value()?;
                let if_false = if_false.node.value()?;
                // Both must be integers, and the chosen one keeps its own type.
                if_true.bits().and(if_false.bits())?;
                let is_true = condition.node.value()?.bits()? != 0;
                Some(if is_true { if_true } else { if_false })
            }
            _ => None,
        }
    }
}

impl Constant {
    /// The value, if it is an integer that is not negative.
    pub fn to_u64(self) -> Option<u64> {
        match self {
            Self::Signed(value) => value.try_into().ok(),
            Self::Unsigned(value) => Some(value),
            Self::F32(_) | Self::F64(_) => None,
        }
    }

    fn of_integer(text: &str) -> Option<Self> {
        let value = integer_value(text)?;
        Some(match i64::try_from(value) {
            Ok(signed) if !text.ends_with('U') => Self::Signed(signed),
            _ => Self::Unsigned(value),
        })
    }

    fn of_float(text: &str) -> Option<Self> {
        match text.split_at_checked(2) {
            Some(("0f" | "0F", digits)) => {
                let bits = u32::from_str_radix(digits, 16).ok()?;
                Some(Self::F32(f32::from_bits(bits)))
            }
            Some(("0d" | "0D", digits)) => {
                let bits = u64::from_str_radix(digits, 16).ok()?;
                Some(Self::F64(f64::from_bits(bits)))
            }
            _ => text.parse().ok().map(Self::F64),
        }
    }

    fn of_truth(is_true: bool) -> Self {
        Self::Signed(is_true.into())
    }

    /// The bits of an integer, in two's complement.
    fn bits(self) -> Option<u64> {
        match self {
            Self::Signed(value) => Some(value.cast_unsigned()),
            Self::Unsigned(value) => Some(value),
            Self::F32(_) | Self::F64(_) => None,
        }
    }

    /// The value after a unary operator or a cast.
    fn after(self, operator: &str) -> Option<Self> {
        Some(match (operator, self) {
            // The exact bits of a single may not be computed with.
            (_, Self::F32(_)) => return None,
            ("+", _) => self,
            ("-", Self::Signed(value)) => Self::Signed(value.wrapping_neg()),
            ("-", Self::Unsigned(value)) => Self::Unsigned(value.wrapping_neg()),
            ("-", Self::F64(value)) => Self::F64(-value),
            ("!", _) => Self::of_truth(self.bits()? == 0),
            ("~", _) => Self::Unsigned(!self.bits()?),
            ("(.s64)", _) => Self::Signed(self.bits()?.cast_signed()),
            ("(.u64)", _) => Self::Unsigned(self.bits()?),
            _ => return None,
        })
    }

    fn combine(self, operator: &str, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::F64(left), Self::F64(right)) => of_floats(left, operator, right),
            (Self::Signed(left), Self::Signed(right)) => of_signed(left, operator, right),
            // A shift keeps the type of its left side.
            (Self::Signed(left), Self::Unsigned(right)) if matches!(operator, "<<" | ">>") => {
                of_signed(left, operator, right.cast_signed())
            }
            _ => of_unsigned(self.bits()?, operator, other.bits()?),
        }
    }
}

fn of_floats(left: f64, operator: &str, right: f64) -> Option<Constant> {
    Some(Constant::F64(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" if right != 0.0 => left / right,
        _ => return comparison(operator, left.partial_cmp(&right)?),
    }))
}

fn of_signed(left: i64, operator: &str, right: i64) -> Option<Constant> {
    let as_unsigned = of_unsigned(left.cast_unsigned(), operator, right.cast_unsigned());
    match operator {
        "/" if right != 0 => Some(Constant::Signed(left.wrapping_div(right))),
        ">>" => Some(Constant::Signed(left.wrapping_shr(right as u32))),
        "<" | "<=" | ">" | ">=" => comparison(operator, left.cmp(&right)),
        // Unlike in C, a remainder is always that of unsigned numbers.
        "%" => as_unsigned,
        // The other operators give the same bits with and without a sign.
        _ => Some(Constant::Signed(as_unsigned?.bits()?.cast_signed())),
    }
}

fn of_unsigned(left: u64, operator: &str, right: u64) -> Option<Constant> {
    Some(Constant::Unsigned(match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "&&" => return Some(Constant::of_truth(left != 0 && right != 0)),
        "||" => return Some(Constant::of_truth(left != 0 || right != 0)),
        _ => return comparison(operator, left.cmp(&right)),
    }))
}

fn comparison(operator: &str, order: Ordering) -> Option<Constant> {
    Some(Constant::of_truth(match operator {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        _ => return None,
    }))
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}U"),
            Self::F32(value) => write!(f, "0f{:08X}", value.to_bits()),
            Self::F64(value) => write!(f, "0d{:016X}", value.to_bits()),
        }
    }
}

/// The expected values are what ptxas 13.5 put into an initialised variable.
#[cfg(test)]
mod tests {
    use super::Constant::{F32, F64, Signed, Unsigned};
    use super::*;
    use crate::grammar::context::Grammar;

    fn value(text: &str) -> Option<Constant> {
        let (rest, operand) = Grammar::for_text(text).operand(text).unwrap();
        assert_eq!(rest, "");
        operand.node.value()
    }

    #[test]
    fn an_integer_is_signed_unless_it_is_marked_or_too_large() {
        assert_eq!(value("0x1a"), Some(Signed(26)));
        assert_eq!(value("26U"), Some(Unsigned(26)));
        assert_eq!(value("0x8000000000000000"), Some(Unsigned(1 << 63)));
    }

    #[test]
    fn only_the_bits_of_a_single_make_a_single() {
        assert_eq!(value("0f3F800000"), Some(F32(1.0)));
        assert_eq!(value("0d3FF0000000000000 + 1.5"), Some(F64(2.5)));
    }

    #[test]
    fn one_unsigned_side_makes_both_unsigned() {
        assert_eq!(value("-7 / 2"), Some(Signed(-3)));
        assert_eq!(value("-7 / 2U"), Some(Unsigned(9_223_372_036_854_775_804)));
        assert_eq!(value("-1 < 0U"), Some(Signed(0)));
    }

    #[test]
    fn a_shift_keeps_the_type_of_its_left_side_and_counts_modulo_64() {
        assert_eq!(value("-8 >> 1U"), Some(Signed(-4)));
        assert_eq!(value("1 << 65"), Some(Signed(2)));
    }

    #[test]
    fn remainders_and_complements_are_unsigned() {
        assert_eq!(value("-7 % 3"), Some(Unsigned(0)));
        assert_eq!(value("~0"), Some(Unsigned(u64::MAX)));
    }

    #[test]
    fn a_choice_keeps_the_type_of_what_is_chosen() {
        assert_eq!(value("(1 ? -1 : 0U)"), Some(Signed(-1)));
    }

    #[test]
    fn the_size_of_a_warp_is_a_constant() {
        assert_eq!(value("WARP_SZ * 2"), Some(Signed(64)));
    }

    #[test]
    fn what_ptxas_refuses_has_no_value() {
        for text in [
            "1/0",
            "1.0/0.0",
            "1.5+1",
            "!1.5",
            "-0f3F800000",
            "1?1.5:2.5",
            "a+1",
        ] {
            assert_eq!(value(text), None, "{text}");
        }
    }

    #[test]
    fn a_constant_prints_as_text_of_the_same_value() {
        for constant in [Signed(-3), Unsigned(7), F32(-0.1), F64(1e300)] {
            assert_eq!(value(&constant.to_string()), Some(constant));
        }
    }
}
