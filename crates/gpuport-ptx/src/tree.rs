//! Nests the stream of statements into a tree.

use crate::ast::{Item, Statement, Tree};
use crate::stream::Statements;

pub(crate) fn build(statements: Statements<'_>) -> Tree<'_> {
    let mut builder = Builder::default();
    for statement in statements {
        let item = match statement {
            Ok(statement) => Item {
                statement,
                body: Vec::new(),
            },
            Err(error) => {
                builder.tree.errors.push(error);
                continue;
            }
        };

        if item.statement.node.opens_body() {
            builder.open.push(item);
        } else if matches!(item.statement.node, Statement::End) {
            builder.close();
        } else {
            builder.add(item);
        }
    }

    // Text that is cut short still gives all that was read.
    while !builder.open.is_empty() {
        builder.close();
    }
    builder.tree
}

#[derive(Default)]
struct Builder<'a> {
    tree: Tree<'a>,
    /// The functions, blocks and sections whose `}` is still to come, innermost last.
    open: Vec<Item<'a>>,
}

impl<'a> Builder<'a> {
    fn add(&mut self, item: Item<'a>) {
        match self.open.last_mut() {
            Some(parent) => parent.body.push(item),
            None => self.tree.items.push(item),
        }
    }

    fn close(&mut self) {
        if let Some(item) = self.open.pop() {
            self.add(item);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Source;

    #[test]
    fn statements_belong_to_the_innermost_open_block() {
        let source = Source::new(b".entry k() { { exit; } ret; } .global .b8 a;");
        let tree = source.tree();
        assert_eq!(tree.items.len(), 2);

        let body = &tree.items[0].body;
        assert_eq!(body[0].body[0].statement.to_string(), "exit;");
        assert_eq!(body[1].statement.to_string(), "ret;");
    }

    #[test]
    fn text_that_is_cut_short_keeps_what_was_read() {
        let source = Source::new(b".entry k() { { exit;");
        let tree = source.tree();
        assert_eq!(tree.errors.len(), 1);
        assert_eq!(tree.items[0].body[0].body[0].statement.to_string(), "exit;");
    }
}
