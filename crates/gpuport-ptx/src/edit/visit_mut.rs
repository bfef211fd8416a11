//! Walks a tree and lets its parts be changed.

use super::arena::Arena;
use crate::ast::{Item, Operand, Spanned, Statement, Tree, Values};
use std::slice;

/// Like [`Visitor`](crate::Visitor), but each part may be changed. What a method leaves in its
/// place is what is walked next, so statements that `leave` adds to a body are not visited.
pub trait VisitorMut<'a> {
    /// Called for each statement, before its operands and its body.
    fn enter(&mut self, _item: &mut Item<'a>) {}

    /// Called for each operand and each part of one, and for each value of an initialiser, a list
    /// of call targets or a section.
    fn operand(&mut self, _operand: &mut Spanned<Operand<'a>>) {}

    /// Called for each use of a name, as it is written. It is not called where a name is declared.
    fn name(&mut self, _name: &mut &'a str) {}

    /// Called for each statement, after its body.
    fn leave(&mut self, _item: &mut Item<'a>) {}
}

impl<'a> Tree<'a> {
    /// Lets the visitor change every part of the module. The new text of any initialiser that it
    /// changes is kept in `arena`.
    pub fn visit_mut(&mut self, arena: &'a Arena, visitor: &mut impl VisitorMut<'a>) {
        for item in &mut self.items {
            item.visit_mut(arena, visitor);
        }
    }
}

impl<'a> Item<'a> {
    /// Lets the visitor change the statement and all that it encloses.
    pub fn visit_mut(&mut self, arena: &'a Arena, visitor: &mut impl VisitorMut<'a>) {
        visitor.enter(self);
        visit_statement(&mut self.statement.node, arena, visitor);
        for item in &mut self.body {
            item.visit_mut(arena, visitor);
        }
        visitor.leave(self);
    }
}

fn visit_statement<'a>(
    statement: &mut Statement<'a>,
    arena: &'a Arena,
    visitor: &mut impl VisitorMut<'a>,
) {
    match statement {
        Statement::Instruction(instruction) => {
            if let Some((predicate, _)) = &mut instruction.guard {
                visitor.name(predicate);
            }
            visit_operands(&mut instruction.operands, visitor);
        }
        Statement::Variables(declaration) => {
            for variable in &mut declaration.variables {
                if let Some(values) = &mut variable.initializer {
                    visit_values(values, arena, visitor);
                }
            }
        }
        Statement::Data(_, values) | Statement::CallTargets(values) => {
            visit_values(values, arena, visitor);
        }
        Statement::BranchTargets(labels) => {
            for label in labels {
                visitor.name(&mut label.name);
            }
        }
        Statement::Alias(alias, function) => {
            visitor.name(alias);
            visitor.name(function);
        }
        Statement::Location(location) => {
            if let Some((function, _)) = location.inlined.as_deref_mut() {
                visit_operand(function, visitor);
            }
        }
        _ => {}
    }
}

/// Values are held as text. Those that change are printed into it, and all else stays as written.
fn visit_values<'a>(values: &mut Values<'a>, arena: &'a Arena, visitor: &mut impl VisitorMut<'a>) {
    let old_text = values.text();
    let mut new_text = String::new();
    let mut copied = 0;
    for old in values.iter() {
        let mut new = old.clone();
        visit_operand(&mut new, visitor);
        if new != old {
            let place = values.place_of(&old);
            new_text += &old_text[copied..place.start];
            new_text += &new.to_string();
            copied = place.end;
        }
    }

    if copied > 0 {
        new_text += &old_text[copied..];
        *values = Values::unchecked(arena.text(new_text));
    }
}

fn visit_operands<'a>(operands: &mut [Spanned<Operand<'a>>], visitor: &mut impl VisitorMut<'a>) {
    for operand in operands {
        visit_operand(operand, visitor);
    }
}

fn visit_operand<'a>(operand: &mut Spanned<Operand<'a>>, visitor: &mut impl VisitorMut<'a>) {
    visitor.operand(operand);
    let parts: &mut [Spanned<Operand<'a>>] = match &mut operand.node {
        Operand::Sink | Operand::Integer(_) | Operand::Float(_) => &mut [],
        // In a sampler's `filter_mode = nearest`, both words are keywords.
        Operand::Binary("=", _) => &mut [],
        Operand::Name(name) => return visitor.name(name),
        Operand::Address(address) => {
            if let Some(base) = &mut address.base {
                visitor.name(base);
            }
            if let Some(offset) = &mut address.offset {
                visit_operand(offset, visitor);
            }
            &mut address.more
        }
        Operand::Index(array, index) => {
            visitor.name(array);
            slice::from_mut(index)
        }
        Operand::Vector(items) | Operand::List(items) => items,
        Operand::Pair(sides) | Operand::Binary(_, sides) => sides.as_mut_slice(),
        Operand::Conditional(parts) => parts.as_mut_slice(),
        Operand::Unary(_, inner) | Operand::Apply(_, inner) => slice::from_mut(inner),
    };
    visit_operands(parts, visitor);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    struct SevenToEleven;

    impl<'a> VisitorMut<'a> for SevenToEleven {
        fn operand(&mut self, operand: &mut Spanned<Operand<'a>>) {
            if operand.node == Operand::Integer("7") {
                operand.node = Operand::Integer("11");
            }
        }
    }

    fn changed(text: &str) -> String {
        let arena = Arena::new();
        let source = Source::new(text.as_bytes());
        let mut tree = source.tree();
        tree.visit_mut(&arena, &mut SevenToEleven);
        tree.to_string()
    }

    #[test]
    fn parts_of_operands_are_changed() {
        assert_eq!(changed("{ st [a+7], {7}; }"), "{\n\tst [a+11], {11};\n}\n");
    }

    #[test]
    fn an_initialiser_keeps_its_braces_comments_and_other_values() {
        assert_eq!(
            changed(".global .u8 a[2][2] = {{7 /* x */, 1+2}, {0x1,7}};"),
            ".global .u8 a[2][2] = {{11 /* x */, 1+2}, {0x1,11}};\n"
        );
    }
}
