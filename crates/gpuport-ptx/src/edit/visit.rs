//! Walks a tree without changing it.

use crate::ast::{Item, Operand, Spanned, Statement, Tree, Values};
use std::slice;

/// What to do with each part of a tree. Parts come in the order of the text, the outer ones first.
pub trait Visitor<'a> {
    /// Called for each statement, before its operands and its body.
    fn enter(&mut self, _item: &Item<'a>) {}

    /// Called for each operand and each part of one, and for each value of an initialiser, a list
    /// of call targets or a section.
    fn operand(&mut self, _operand: &Spanned<Operand<'a>>) {}

    /// Called for each use of a name, as it is written: `%tid.x`, a guard, the base of an address.
    /// It is not called where a name is declared.
    fn name(&mut self, _name: &'a str) {}

    /// Called for each statement, after its body.
    fn leave(&mut self, _item: &Item<'a>) {}
}

impl<'a> Tree<'a> {
    /// Shows the visitor every part of the module.
    pub fn visit(&self, visitor: &mut impl Visitor<'a>) {
        for item in &self.items {
            item.visit(visitor);
        }
    }
}

impl<'a> Item<'a> {
    /// Shows the visitor the statement and all that it encloses.
    pub fn visit(&self, visitor: &mut impl Visitor<'a>) {
        visitor.enter(self);
        visit_statement(&self.statement.node, visitor);
        for item in &self.body {
            item.visit(visitor);
        }
        visitor.leave(self);
    }
}

fn visit_statement<'a>(statement: &Statement<'a>, visitor: &mut impl Visitor<'a>) {
    match statement {
        Statement::Instruction(instruction) => {
            if let Some((predicate, _)) = instruction.guard {
                visitor.name(predicate);
            }
            visit_operands(&instruction.operands, visitor);
        }
        Statement::Variables(declaration) => {
            for variable in &declaration.variables {
                if let Some(values) = &variable.initializer {
                    visit_values(values, visitor);
                }
            }
        }
        Statement::Data(_, values) | Statement::CallTargets(values) => {
            visit_values(values, visitor);
        }
        Statement::BranchTargets(labels) => {
            for label in labels {
                visitor.name(label.name);
            }
        }
        Statement::Alias(alias, function) => {
            visitor.name(alias);
            visitor.name(function);
        }
        Statement::Location(location) => {
            if let Some((function, _)) = location.inlined.as_deref() {
                visit_operand(function, visitor);
            }
        }
        _ => {}
    }
}

fn visit_values<'a>(values: &Values<'a>, visitor: &mut impl Visitor<'a>) {
    for value in values.iter() {
        visit_operand(&value, visitor);
    }
}

fn visit_operands<'a>(operands: &[Spanned<Operand<'a>>], visitor: &mut impl Visitor<'a>) {
    for operand in operands {
        visit_operand(operand, visitor);
    }
}

fn visit_operand<'a>(operand: &Spanned<Operand<'a>>, visitor: &mut impl Visitor<'a>) {
    visitor.operand(operand);
    let parts: &[Spanned<Operand<'a>>] = match &operand.node {
        Operand::Sink | Operand::Integer(_) | Operand::Float(_) => &[],
        // In a sampler's `filter_mode = nearest`, both words are keywords.
        Operand::Binary("=", _) => &[],
        Operand::Name(name) => return visitor.name(name),
        Operand::Address(address) => {
            if let Some(base) = address.base {
                visitor.name(base);
            }
            if let Some(offset) = &address.offset {
                visit_operand(offset, visitor);
            }
            &address.more
        }
        Operand::Index(array, index) => {
            visitor.name(array);
            slice::from_ref(index)
        }
        Operand::Vector(items) | Operand::List(items) => items,
        Operand::Pair(sides) | Operand::Binary(_, sides) => sides.as_slice(),
        Operand::Conditional(parts) => parts.as_slice(),
        Operand::Unary(_, inner) | Operand::Apply(_, inner) => slice::from_ref(inner),
    };
    visit_operands(parts, visitor);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    /// Writes each name, and a parenthesis at each end of a block.
    struct Outline(String);

    impl<'a> Visitor<'a> for Outline {
        fn enter(&mut self, item: &Item<'a>) {
            if item.statement.node.opens_body() {
                self.0 += "(";
            }
        }

        fn name(&mut self, name: &'a str) {
            self.0 += name;
        }

        fn leave(&mut self, item: &Item<'a>) {
            if item.statement.node.opens_body() {
                self.0 += ")";
            }
        }
    }

    fn outline(text: &str) -> String {
        let mut outline = Outline(String::new());
        Source::new(text.as_bytes()).tree().visit(&mut outline);
        outline.0
    }

    #[test]
    fn names_are_met_at_any_depth() {
        let text = "{ @a op [b+c, {d}], e[f]; { op -g + generic(h), i ? j|k : 1; } }";
        assert_eq!(outline(text), "(abcdef(ghijk))");
    }

    #[test]
    fn directives_use_names_too() {
        let text = ".global .u64 x[2] = {a, generic(b)}; .alias c, d;
            { .calltargets e; .branchtargets f; .loc 1 1 1, function_name g, inlined_at 1 1 1 }
            .section .debug_info { .b32 h-i }";
        assert_eq!(outline(text), "abcd(efg)(hi)");
    }

    #[test]
    fn the_settings_of_a_sampler_are_no_names() {
        let text = ".global .samplerref s = { filter_mode = nearest };";
        assert_eq!(outline(text), "");
    }
}
