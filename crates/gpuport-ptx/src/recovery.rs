//! Finds where to resume after a statement that could not be read.

use crate::grammar::context::Place;

/// These end at the end of their line, with no `;`.
const LINE_DIRECTIVES: [&str; 6] = [".loc", ".file", ".version", ".target", ".address_size", "#"];

/// Where to go on reading.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Resumption<'a> {
    pub(crate) rest: &'a str,
    /// Whether the `{` of a function's body was skipped, so that its `}` needs a partner.
    pub(crate) opens_block: bool,
}

/// Skips the statement that `text` starts with, of which the first `good` bytes were understood.
///
/// It ends after its `;`, or before a `}` that is not an operand's. At least one byte is skipped.
pub(crate) fn skip_statement(text: &str, good: usize, place: Place) -> Resumption<'_> {
    let read = &text[..good];
    let is_function_head =
        place == Place::Module && (read.contains(".entry") || read.contains(".func"));
    let ends_with_line =
        place == Place::Section || LINE_DIRECTIVES.iter().any(|start| text.starts_with(start));

    // The braces of vector operands and initialisers, as in `mov.b64 d, {a, ^};`.
    let opened = read.matches('{').count();
    let mut open_braces = opened.saturating_sub(read.matches('}').count());

    let resume_at = |offset: usize| Resumption {
        rest: &text[offset..],
        opens_block: false,
    };
    for (at, byte) in text.bytes().enumerate().skip(good) {
        match byte {
            b';' => return resume_at(at + 1),
            b'\n' if ends_with_line => return resume_at(at + 1),
            b'{' if is_function_head => {
                return Resumption {
                    rest: &text[at + 1..],
                    opens_block: true,
                };
            }
            b'{' => open_braces += 1,
            b'}' if open_braces == 0 && at > 0 => return resume_at(at),
            b'}' => open_braces = open_braces.saturating_sub(1),
            _ => {}
        }
    }
    resume_at(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` marks where the parser gave up.
    fn skip(text: &str, place: Place) -> Resumption<'_> {
        skip_statement(text, text.find('^').unwrap(), place)
    }

    #[test]
    fn an_instruction_ends_at_its_semicolon_whatever_braces_it_has() {
        assert_eq!(skip("mov {a, ^}, {b};ret;", Place::Code).rest, "ret;");
    }

    #[test]
    fn the_brace_of_the_enclosing_block_is_kept() {
        assert_eq!(skip("mov a ^ } ret;", Place::Code).rest, "} ret;");
    }

    #[test]
    fn some_statements_end_with_their_line() {
        assert_eq!(skip(".loc 1 ^\nret;", Place::Code).rest, "ret;");
        assert_eq!(skip(".b8 ^\n.b8 1", Place::Section).rest, ".b8 1");
    }

    #[test]
    fn the_body_of_a_bad_function_head_is_still_read() {
        let expected = Resumption {
            rest: " ret; }",
            opens_block: true,
        };
        assert_eq!(skip(".entry k(^) { ret; }", Place::Module), expected);
    }

    #[test]
    fn a_statement_with_no_end_takes_the_rest() {
        assert_eq!(skip("mov ^ a", Place::Code).rest, "");
    }
}
