//! The room that variables take, for adding up. The text is not trusted, so sizes saturate, and
//! what has no size counts as empty.

use crate::ast::{Declaration, Variable};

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
        Self {
            size: declaration.element_size().unwrap_or(0),
            alignment: declaration.alignment().unwrap_or(1).max(1),
        }
    }

    /// A variable that is made of this element.
    pub(super) fn of_variable(self, variable: &Variable<'_>) -> Self {
        let count = variable.element_count().unwrap_or(0);
        let size = self.size.saturating_mul(count);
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
    fn alignment_is_never_zero() {
        assert_eq!(footprint(".shared .align 0 .b8 a;").alignment, 1);
    }

    #[test]
    fn a_huge_size_saturates() {
        let huge = footprint(".shared .b64 a[0xffffffffffffffff][9];");
        assert_eq!(huge.size, u64::MAX);
    }
}
