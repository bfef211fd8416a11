//! An error, shown under the line of text that it is about.

use crate::text::escape;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::fmt;

/// Prints `name:line:column: message`, and then the line with a mark under the place.
pub(crate) struct Excerpt<'a> {
    /// What the text is called: a path, or a flag.
    pub(crate) name: &'a str,
    pub(crate) message: &'a str,
    /// Counted from 1.
    pub(crate) line: usize,
    /// Counted from 1, in characters.
    pub(crate) column: usize,
    /// The line up to the place.
    pub(crate) before: &'a str,
    /// The line from the place on.
    pub(crate) after: &'a str,
}

impl<'a> Excerpt<'a> {
    /// The excerpt for a byte offset in `text`.
    pub(crate) fn at_offset(name: &'a str, text: &'a str, offset: usize, message: &'a str) -> Self {
        let (head, tail) = text.split_at(text.floor_char_boundary(offset));
        let before = head.rsplit('\n').next().unwrap_or_default();
        Self {
            name,
            message,
            line: head.matches('\n').count() + 1,
            column: before.chars().count() + 1,
            before,
            after: tail.lines().next().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = printable(self.before);
        let after = printable(self.after);
        let marked_length = after.chars().next().map_or(0, char::len_utf8);
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked_length);

        let source = format!("{before}{after}");
        let snippet = Snippet::source(&source)
            .line_start(self.line)
            .annotation(mark);
        let title = format!(
            "{}:{}:{}: {}",
            self.name, self.line, self.column, self.message
        );
        let group = Level::ERROR
            .no_name()
            .primary_title(escape::terminal(&title))
            .element(snippet);

        // The two halves of the line are harmless apart, but may make a command when joined.
        let rendered = Renderer::plain().render(&[group]);
        let lines: Vec<_> = rendered.lines().map(escape::terminal).collect();
        f.write_str(&lines.join("\n"))
    }
}

fn printable(text: &str) -> String {
    escape::terminal(&text.replace('\t', " ")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_characters() {
        let excerpt = Excerpt::at_offset("f", "a\néx", "a\né".len(), "no");
        assert_eq!(excerpt.line, 2);
        assert_eq!(excerpt.column, 2);
    }

    #[test]
    fn an_offset_past_the_end_marks_the_end() {
        assert_eq!(Excerpt::at_offset("f", "ab", 99, "no").before, "ab");
    }

    #[test]
    fn a_command_that_spans_the_mark_is_broken_up() {
        let excerpt = Excerpt::at_offset("f", "##[error]", 1, "no");
        assert!(!excerpt.to_string().contains("##["));
    }
}
