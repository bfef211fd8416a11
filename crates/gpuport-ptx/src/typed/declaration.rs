//! What a declaration says: its space, type, linkage, size and alignment.

use super::directive::Directive;
use super::keywords::{Linkage, StateSpace, Type};
use crate::ast::{Declaration, Function, Qualifier, Variable};

impl Declaration<'_> {
    /// Where its variables lie.
    pub fn state_space(&self) -> Option<StateSpace> {
        StateSpace::containing(self.space()?)
    }

    /// The `F32` of `.v4 .f32`.
    pub fn scalar_type(&self) -> Option<Type> {
        Type::from_word(self.element_type()?)
    }

    /// The 4 of `.v4 .f32`; 1 for a scalar.
    pub fn lanes(&self) -> u32 {
        let lanes = |qualifier: &Qualifier<'_>| qualifier.name.strip_prefix('v')?.parse().ok();
        self.qualifiers.iter().find_map(lanes).unwrap_or(1)
    }

    /// Its linkage, if it states one.
    pub fn linkage(&self) -> Option<Linkage> {
        linkage(&self.qualifiers)
    }

    /// The alignment of its variables in bytes: its `.align`, or else the size of one element.
    pub fn alignment(&self) -> Option<u64> {
        // What follows `.ptr` is about the memory that a parameter points at.
        for qualifier in self.qualifiers.iter().take_while(|each| each.name != "ptr") {
            if let Some(Directive::Align(bytes)) = qualifier.directive() {
                return Some(bytes.into());
            }
        }
        self.element_size()
    }

    /// The size of one of its variables in bytes; for `a<4>`, that of each of the four.
    ///
    /// There is none if the type has none, or for `[]` without an initialiser.
    pub fn size_of(&self, variable: &Variable<'_>) -> Option<u64> {
        let count = variable.element_count().filter(|&count| count < u64::MAX)?;
        self.element_size()?.checked_mul(count)
    }

    /// The 16 of `.v4 .f32`.
    pub(crate) fn element_size(&self) -> Option<u64> {
        Some(self.scalar_type()?.size()? * u64::from(self.lanes()))
    }
}

impl Variable<'_> {
    /// The product of its dimensions, which saturates. There is none if one of them is not known.
    pub(crate) fn element_count(&self) -> Option<u64> {
        let mut count = 1_u64;
        for (index, dimension) in self.dimensions.iter().enumerate() {
            let length = match dimension {
                Some(length) => length.node.value()?.to_u64()?,
                None if index == 0 => self.initializer.as_ref()?.outer_length()?,
                None => return None,
            };
            count = count.saturating_mul(length);
        }
        Some(count)
    }
}

impl Function<'_> {
    /// Its linkage, if it states one.
    pub fn linkage(&self) -> Option<Linkage> {
        linkage(&self.qualifiers)
    }
}

fn linkage(qualifiers: &[Qualifier<'_>]) -> Option<Linkage> {
    let mut words = qualifiers.iter().map(|qualifier| qualifier.name);
    words.find_map(Linkage::from_word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;
    use crate::ast::Statement;

    fn with_declaration<T>(text: &str, read: impl Fn(&Declaration<'_>) -> T) -> T {
        let source = Source::new(text.as_bytes());
        match source.statements().next().unwrap().unwrap().node {
            Statement::Variables(declaration) => read(&declaration),
            other => panic!("not a declaration: {other}"),
        }
    }

    fn size(text: &str) -> Option<u64> {
        with_declaration(text, |each| each.size_of(&each.variables[0]))
    }

    fn alignment(text: &str) -> Option<u64> {
        with_declaration(text, |each| each.alignment())
    }

    #[test]
    fn size_is_the_product_of_type_lanes_and_dimensions() {
        assert_eq!(size(".shared .v4 .f32 a[2][0x3];"), Some(96));
    }

    #[test]
    fn an_initialiser_gives_the_first_dimension() {
        assert_eq!(size(".global .u16 a[][2] = {{1, 2}, {3}, {4}};"), Some(12));
    }

    #[test]
    fn some_sizes_are_not_known() {
        assert_eq!(size(".extern .shared .b8 a[];"), None);
        assert_eq!(size(".global .texref t;"), None);
        assert_eq!(size(".global .b64 a[0xffffffffffffffff];"), None);
    }

    #[test]
    fn alignment_is_the_size_of_an_element_unless_it_is_stated() {
        assert_eq!(alignment(".shared .v2 .u64 a[9];"), Some(16));
        assert_eq!(alignment(".shared .align 128 .b8 a[9];"), Some(128));
    }

    #[test]
    fn a_pointer_does_not_take_the_alignment_of_what_it_points_at() {
        assert_eq!(alignment(".param .u64 .ptr .global .align 1 p;"), Some(8));
    }

    #[test]
    fn linkage_is_not_taken_for_a_vector() {
        with_declaration(".visible .const .f32 a;", |declaration| {
            assert_eq!(declaration.linkage(), Some(Linkage::Visible));
            assert_eq!(declaration.state_space(), Some(StateSpace::Const));
            assert_eq!(declaration.lanes(), 1);
        });
    }
}
