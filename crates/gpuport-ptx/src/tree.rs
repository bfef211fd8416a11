//! Nests the stream of statements into a tree.

use crate::ast::{Item, Spanned, Statement, Tree};
use crate::comments::{self, Comments};
use crate::grammar::scan::written;
use crate::stream::Statements;
use gpuport_core::Error;

pub(crate) fn build(statements: Statements<'_>) -> Tree<'_> {
    let mut builder = Builder::default();
    let errors = read_all(statements, |statement| builder.add(statement));
    builder.finish(errors)
}

pub(crate) fn with_comments(statements: Statements<'_>) -> Tree<'_> {
    let text = statements.text();
    let mut builder = Builder::default();
    for comment in comments::leading(text, statements.offset()) {
        builder.add(comment);
    }

    // A statement's comments reach up to the next statement, so each waits for that.
    let mut waiting = None;
    let errors = read_all(statements, |statement| {
        let start = statement.span().start;
        if let Some(previous) = waiting.replace(statement) {
            builder.add_with_comments(previous, text, start);
        }
    });
    if let Some(last) = waiting {
        builder.add_with_comments(last, text, text.len());
    }
    builder.finish(errors)
}

/// Hands over each statement, and the text of those that cannot be read. Gives the errors.
#[inline]
fn read_all<'a>(
    mut statements: Statements<'a>,
    mut take: impl FnMut(Spanned<Statement<'a>>),
) -> Vec<Error> {
    let text = statements.text();
    let mut errors = Vec::new();
    // Unread text runs from an error to the next good statement, or to the end.
    let mut unread_from = None;
    loop {
        let start = statements.offset();
        match statements.next() {
            Some(Ok(statement)) => {
                if let Some(from) = unread_from.take() {
                    let mut skipped = text[from..start].trim_end();
                    // The `{` of a bad function head comes back as an empty span of its own.
                    if statement.span().is_empty() {
                        skipped = without_last_brace(skipped);
                    }
                    take(unread(skipped, from));
                }
                take(statement);
            }
            Some(Err(error)) => {
                errors.push(error);
                unread_from.get_or_insert(start);
            }
            None => break,
        }
    }

    if let Some(from) = unread_from
        && from < text.len()
    {
        take(unread(text[from..].trim_end(), from));
    }
    errors
}

fn without_last_brace(text: &str) -> &str {
    let code = written(text, "");
    code.strip_suffix('{').map_or(text, str::trim_end)
}

fn unread(text: &str, start: usize) -> Spanned<Statement<'_>> {
    Spanned::new(Statement::Unread(text), start, start + text.len())
}

#[derive(Default)]
struct Builder<'a> {
    items: Vec<Item<'a>>,
    /// The functions, blocks and sections whose `}` is still to come, innermost last.
    open: Vec<Item<'a>>,
}

impl<'a> Builder<'a> {
    #[inline]
    fn add(&mut self, statement: Spanned<Statement<'a>>) {
        let item = Item {
            statement,
            body: Vec::new(),
        };
        if item.statement.node.opens_body() {
            self.open.push(item);
        } else if matches!(item.statement.node, Statement::End) {
            self.close();
        } else {
            self.place(item);
        }
    }

    /// `end` is where the next statement starts.
    fn add_with_comments(&mut self, statement: Spanned<Statement<'a>>, text: &'a str, end: usize) {
        let Comments { inside, after } = Comments::of(&statement, text, end);
        for each in inside.into_iter().chain([statement]).chain(after) {
            self.add(each);
        }
    }

    fn place(&mut self, item: Item<'a>) {
        match self.open.last_mut() {
            Some(parent) => parent.body.push(item),
            None => self.items.push(item),
        }
    }

    fn close(&mut self) {
        if let Some(item) = self.open.pop() {
            self.place(item);
        }
    }

    fn finish(mut self, errors: Vec<Error>) -> Tree<'a> {
        // Text that is cut short still gives all that was read.
        while !self.open.is_empty() {
            self.close();
        }
        Tree {
            items: self.items,
            errors,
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
