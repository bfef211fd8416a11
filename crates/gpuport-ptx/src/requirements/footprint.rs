//! The size and alignment of declared variables. Sums saturate, since the text is not trusted.

use crate::ast::{Declaration, Operand, Variable};
use crate::grammar::scan::integer_value;

/// The room that a variable takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Footprint {
    pub(super) size: u64,
    /// At least 1.
    pub(super) alignment: u64,
}

impl Footprint {
    /// One element of the declaration's arrays, such as a `.v4 .f32`.
    pub(super) fn of_element(declaration: &Declaration<'_>) -> Self {
        let size = scalar_bits(declaration) / 8 * lanes(declaration);
        let alignment = stated_alignment(declaration).unwrap_or(size).max(1);
        Self { size, alignment }
    }

    /// One element of a kernel's parameter. An `.align` after `.ptr` is not the parameter's own.
    pub(super) fn of_parameter(declaration: &Declaration<'_>) -> Self {
        let size = Self::of_element(declaration).size;
        let mut qualifiers = declaration.qualifiers.iter();
        let first = qualifiers.find(|qualifier| matches!(qualifier.name, "align" | "ptr"));
        let stated = first.and_then(|qualifier| integer_value(qualifier.arguments));
        let alignment = stated.unwrap_or(size).max(size).max(1);
        Self { size, alignment }
    }

    /// A variable that is made of this element. A dimension that is not a plain number counts as 1.
    pub(super) fn of_variable(self, variable: &Variable<'_>) -> Self {
        let mut size = self.size;
        for dimension in variable.dimensions.iter().flatten() {
            if let Operand::Integer(text) = dimension.node {
                size = size.saturating_mul(integer_value(text).unwrap_or(1));
            }
        }
        Self { size, ..self }
    }
}

/// The bytes of all variables of a declaration, without padding.
pub(super) fn declared_bytes(declaration: &Declaration<'_>) -> u64 {
    let element = Footprint::of_element(declaration);
    let variables = declaration.variables.iter();
    let sizes = variables.map(|variable| element.of_variable(variable).size);
    sizes.fold(0, u64::saturating_add)
}

/// Whether it has a `[]`.
pub(super) fn is_unsized(variable: &Variable<'_>) -> bool {
    variable.dimensions.iter().any(Option::is_none)
}

/// The 64 of `.u64`. The other types that variables can have, such as `.f16x2`, take 32 bits.
fn scalar_bits(declaration: &Declaration<'_>) -> u64 {
    let digits = declaration.element_type().and_then(|name| name.get(1..));
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(32)
}

fn lanes(declaration: &Declaration<'_>) -> u64 {
    if declaration.has("v2") {
        2
    } else if declaration.has("v4") {
        4
    } else {
        1
    }
}

fn stated_alignment(declaration: &Declaration<'_>) -> Option<u64> {
    let mut qualifiers = declaration.qualifiers.iter();
    let align = qualifiers.find(|qualifier| qualifier.name == "align")?;
    integer_value(align.arguments)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;
    use crate::ast::Statement;

    fn footprint(text: &str) -> Footprint {
        let source = Source::new(text.as_bytes());
        let statement = source.statements().next().unwrap().unwrap();
        let Statement::Variables(declaration) = statement.node else {
            panic!("not a declaration: {text}");
        };
        Footprint::of_element(&declaration).of_variable(&declaration.variables[0])
    }

    #[test]
    fn size_is_the_product_of_type_lanes_and_dimensions() {
        assert_eq!(footprint(".shared .v4 .f32 a[2][0x3];").size, 96);
    }

    #[test]
    fn a_packed_type_takes_four_bytes() {
        assert_eq!(footprint(".shared .f16x2 a[11];").size, 44);
    }

    #[test]
    fn alignment_is_the_size_of_an_element_unless_it_is_stated() {
        assert_eq!(footprint(".shared .v2 .u64 a[9];").alignment, 16);
        assert_eq!(footprint(".shared .align 128 .b8 a[9];").alignment, 128);
    }

    #[test]
    fn alignment_is_never_zero() {
        assert_eq!(footprint(".shared .align 0 .b8 a;").alignment, 1);
    }

    #[test]
    fn a_huge_size_saturates() {
        let huge = footprint(".shared .b64 a[0xffffffffffffffff][9];");
        assert_eq!(huge.size, u64::MAX);
    }
}
