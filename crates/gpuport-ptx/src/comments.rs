//! Finds the comments that the grammar skips, and makes statements of them.

use crate::ast::{Spanned, Statement};
use crate::grammar::scan::{comments, written};
use std::ops::Range;

/// The comments in and after one statement.
#[derive(Default)]
pub(crate) struct Comments<'a> {
    /// Those between its first and last token, which can only be printed before it.
    pub(crate) inside: Vec<Spanned<Statement<'a>>>,
    pub(crate) after: Vec<Spanned<Statement<'a>>>,
}

impl<'a> Comments<'a> {
    /// The comments from the statement's start up to `end`, where the next one starts.
    pub(crate) fn of(statement: &Spanned<Statement<'_>>, text: &'a str, end: usize) -> Self {
        let start = statement.span().start;
        let region = &text[start..end];
        let mut found = Self::default();
        if comments(region).next().is_none() {
            return found;
        }

        // Some parts are held as written, such as initialisers, and print their own comments.
        let printed = statement.to_string();
        let mut held = comments(&printed).map(|place| &printed[place]).peekable();

        let code_end = written(region, "").len();
        for place in comments(region) {
            let comment = &region[place.clone()];
            if held.next_if_eq(&comment).is_some() {
                continue;
            }

            let in_text = start + place.start..start + place.end;
            match region.get(code_end..place.start) {
                None => found.inside.push(own_line(text, in_text)),
                Some(between) if between.contains('\n') => {
                    found.after.push(own_line(text, in_text));
                }
                Some(_) => {
                    let trailing = Statement::TrailingComment(comment);
                    found
                        .after
                        .push(Spanned::new(trailing, in_text.start, in_text.end));
                }
            }
        }
        found
    }
}

/// The comments before the first statement, which starts at `end`.
pub(crate) fn leading(text: &str, end: usize) -> impl Iterator<Item = Spanned<Statement<'_>>> {
    comments(&text[..end]).map(|place| own_line(text, place))
}

fn own_line(text: &str, place: Range<usize>) -> Spanned<Statement<'_>> {
    Spanned::new(
        Statement::Comment(&text[place.clone()]),
        place.start,
        place.end,
    )
}

#[cfg(test)]
mod tests {
    use crate::Source;

    fn printed(text: &str) -> String {
        Source::new(text.as_bytes())
            .tree_with_comments()
            .to_string()
    }

    #[test]
    fn comments_stay_on_their_own_lines_or_at_the_ends_of_others() {
        let text =
            "// a\n/* b\n c */\n.entry k() { // d\n\t// e\n\tret; /* f */ // g\n} // h\n// i\n";
        assert_eq!(printed(text), text);
    }

    #[test]
    fn a_comment_inside_a_statement_moves_before_it() {
        assert_eq!(
            printed(".func f(.reg .b8 a, // first\n .reg .b8 b);"),
            "// first\n.func f(.reg .b8 a, .reg .b8 b);\n"
        );
    }

    #[test]
    fn a_comment_in_an_initialiser_is_printed_once() {
        let text = ".global .u8 a[2] = {1, /* x */ 2}; /* x */\n";
        assert_eq!(printed(text), text);
    }

    #[test]
    fn slashes_in_a_string_are_no_comment() {
        let text = ".file 1 \"a//b\" // c\n";
        assert_eq!(printed(text), text);
    }

    #[test]
    fn a_module_may_be_only_comments() {
        assert_eq!(printed("// a"), "// a\n");
    }
}
