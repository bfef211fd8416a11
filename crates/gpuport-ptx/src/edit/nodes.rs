//! Constructors for the nodes of a tree. Each takes what a node cannot do without, and leaves the
//! rest to its public fields. None checks its text: `Source::analyze` does, once it is printed.

use crate::ast::{
    Address, Declaration, Function, Instruction, Item, Operand, Qualifier, SourceLocation, Spanned,
    Statement, Variable,
};

impl<T> Spanned<T> {
    /// A node that comes from no source. Its span is empty.
    pub fn unplaced(node: T) -> Self {
        Self::new(node, 0, 0)
    }
}

impl<'a> Item<'a> {
    /// A statement with an empty body.
    pub fn new(statement: Statement<'a>) -> Self {
        Self {
            statement: Spanned::unplaced(statement),
            body: Vec::new(),
        }
    }
}

impl<'a> Instruction<'a> {
    /// An instruction with no guard.
    pub fn new(mnemonic: &'a str, operands: impl IntoIterator<Item = Operand<'a>>) -> Self {
        Self {
            guard: None,
            mnemonic,
            operands: operands.into_iter().map(Spanned::unplaced).collect(),
        }
    }
}

impl<'a> Address<'a> {
    /// `[base]`, or `[base+offset]`.
    pub fn new(base: &'a str, offset: Option<Operand<'a>>) -> Self {
        Self {
            base: Some(base),
            offset: offset.map(|offset| Box::new(Spanned::unplaced(offset))),
            more: Box::default(),
            unified: false,
        }
    }
}

impl<'a> Qualifier<'a> {
    /// A word without its dot, and its arguments, which may be empty.
    pub fn new(name: &'a str, arguments: &'a str) -> Self {
        Self { name, arguments }
    }
}

impl<'a> Declaration<'a> {
    /// A declaration of one variable or parameter.
    pub fn new(
        qualifiers: impl IntoIterator<Item = Qualifier<'a>>,
        variable: Variable<'a>,
    ) -> Self {
        Self {
            qualifiers: qualifiers.into_iter().collect(),
            variables: vec![variable],
        }
    }
}

impl<'a> Variable<'a> {
    /// A name with no dimensions and no initialiser.
    pub fn new(name: &'a str) -> Self {
        Self {
            name,
            count: None,
            dimensions: Vec::new(),
            initializer: None,
        }
    }
}

impl<'a> Function<'a> {
    /// The head of a definition, with no parameters. One qualifier must be `entry` or `func`.
    pub fn new(qualifiers: impl IntoIterator<Item = Qualifier<'a>>, name: &'a str) -> Self {
        Self {
            qualifiers: qualifiers.into_iter().collect(),
            results: None,
            name,
            parameters: Some(Vec::new()),
            directives: Vec::new(),
            has_body: true,
        }
    }
}

impl SourceLocation<'_> {
    /// A place in the source that the `.file` with this index names.
    pub fn new(file: u32, line: u32, column: u32) -> Self {
        Self {
            position: [file, line, column],
            inlined: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;
    use crate::ast::{Tree, Values};

    #[test]
    fn a_built_tree_equals_the_tree_of_its_text() {
        let words = |names: [&'static str; 2]| names.map(|name| Qualifier::new(name, ""));
        let mut table = Variable::new("table");
        table.dimensions.push(None);
        table.initializer = Some(Values::parse("{1, 2}").unwrap());
        let table = Declaration::new(words(["global", "u8"]), table);

        let second = Operand::Address(Address::new("table", Some(Operand::Integer("1"))));
        let store = Instruction::new("st.global.u8", [second, Operand::Integer("7")]);
        let head = Function::new(words(["visible", "entry"]), "k");
        let mut kernel = Item::new(Statement::Function(Box::new(head)));
        kernel.body = vec![
            Item::new(Statement::Location(SourceLocation::new(1, 2, 3))),
            Item::new(Statement::Instruction(store)),
        ];

        let built = Tree {
            items: vec![Item::new(Statement::Variables(Box::new(table))), kernel],
            errors: Vec::new(),
        };
        let text = b".global .u8 table[] = {1, 2};
            .visible .entry k() { .loc 1 2 3 st.global.u8 [table+1], 7; }";
        assert_eq!(built, Source::new(text).tree());
    }
}
