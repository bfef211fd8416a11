//! The stream of statements, which keeps track of nesting and of errors.
//!
//! Two things make it fast. Each statement is first tried as a [`PlainInstruction`], which most
//! are, and only then given to the grammar. And a caller can hand a statement back, so that the
//! next one reuses its vector of operands and a typical instruction allocates nothing.

use crate::ast::{Operand, Spanned, Statement};
use crate::grammar::context::{BRACKET_LEVELS, Grammar, Place};
use crate::grammar::failure::{Cause, Failure};
use crate::grammar::plain::PlainInstruction;
use crate::grammar::plain_names::{PlainRegisters, label_end};
use crate::grammar::scan::blank;
use crate::grammar::token::unsupported_at;
use crate::recovery::skip_statement;
use crate::text::Text;
use gpuport_core::{Error, ErrorKind, Limit, Limits};
use std::mem;

/// The parser recurses, so no setting may allow more nesting than a thread's stack holds.
const DEEPEST: u64 = 1000;
/// After this many errors the text is not PTX, and reading on would only cost time.
const MAX_ERRORS: u32 = 100;
/// Spans hold 32-bit offsets.
const MAX_TEXT_BYTES: usize = u32::MAX as usize;

/// The statements of a [`Source`](crate::Source), in constant memory.
#[derive(Debug)]
pub struct Statements<'a> {
    text: &'a str,
    /// The tail of `text` that starts with the next statement.
    rest: &'a str,
    is_cut_by_nul: bool,
    max_depth: u32,
    depth: u32,
    place: Place,
    errors: u32,
    /// Set by an error after which nothing more is read.
    is_stopped: bool,
    /// Set by an error that skipped a `{`. A block comes next, so that the `}` has a partner.
    owes_block: bool,
    /// An empty vector for the next instruction to fill.
    spare_operands: Vec<Spanned<Operand<'a>>>,
}

impl<'a> Statements<'a> {
    pub(crate) fn new(text: &'a Text<'_>, limits: Limits) -> Self {
        Self {
            is_cut_by_nul: text.is_cut_by_nul,
            ..Self::of_str(text.as_str(), limits)
        }
    }

    pub(crate) fn of_str(text: &'a str, limits: Limits) -> Self {
        Self {
            text,
            rest: blank(text),
            is_cut_by_nul: false,
            max_depth: limits.get(Limit::PtxDepth).min(DEEPEST) as u32,
            depth: 0,
            place: Place::Module,
            errors: 0,
            is_stopped: false,
            owes_block: false,
            spare_operands: Vec::new(),
        }
    }

    /// Hands back a statement that is done with, so that the next one reuses its memory.
    #[inline]
    pub fn recycle(&mut self, statement: Spanned<Statement<'a>>) {
        if let Statement::Instruction(mut instruction) = statement.node {
            instruction.operands.clear();
            self.spare_operands = instruction.operands;
        }
    }

    /// How many functions, blocks and sections are open.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// Where the next statement starts.
    #[inline(always)]
    pub(crate) fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Reads the next statement into `plain` if it is a plain instruction, and gives its end.
    #[inline(always)]
    pub(crate) fn next_plain(&mut self, plain: &mut PlainInstruction) -> Option<usize> {
        // The short cut must take nothing that the grammar would refuse: no instruction outside a
        // function, and no address where the limit on nesting leaves no room for its bracket.
        if self.depth == 0
            || self.is_stopped
            || self.owes_block
            || self.max_depth - self.depth < BRACKET_LEVELS
        {
            return None;
        }
        let end = plain.read(self.text.as_bytes(), self.offset())?;
        self.rest = match self.text.as_bytes().get(end..end + 3) {
            // Compilers start the next line in one of these ways, which need no loop.
            Some([b'\n', b'@'..=b'z', _]) => &self.text[end + "\n".len()..],
            Some([b'\n', b'\t', b'@'..=b'z']) => &self.text[end + "\n\t".len()..],
            _ => blank(&self.text[end..]),
        };
        Some(end)
    }

    /// Reads the next statement if it is a plain declaration of registers in a function.
    #[inline]
    pub(crate) fn next_registers(&mut self) -> Option<PlainRegisters<'a>> {
        if self.place != Place::Code || self.is_stopped || self.owes_block {
            return None;
        }
        let (registers, rest) = PlainRegisters::read(self.rest)?;
        self.rest = blank(rest);
        Some(registers)
    }

    /// The next item, for a caller that has tried [`Self::next_plain`].
    #[inline]
    pub(crate) fn next_by_grammar(&mut self) -> Option<Result<Spanned<Statement<'a>>, Error>> {
        if self.rest.is_empty() || self.is_stopped {
            return self.at_end().map(Err);
        }
        // This comes before any plain instruction, which needs an open block.
        if self.text.len() > MAX_TEXT_BYTES {
            let message = "PTX of more than 4 GiB cannot be read";
            return Some(Err(self.stop(ErrorKind::Unsupported, message, 0)));
        }
        match self.next_label() {
            Some(label) => Some(Ok(label)),
            None => Some(self.parse()),
        }
    }

    /// A short cut for the labels that compilers write, which are most of the other statements.
    #[inline(always)]
    fn next_label(&mut self) -> Option<Spanned<Statement<'a>>> {
        if self.owes_block {
            return None;
        }
        let start = self.offset();
        let name_end = label_end(self.text.as_bytes(), start)?;
        let end = name_end + ":".len();
        self.rest = blank(&self.text[end..]);
        let label = Statement::Label(&self.text[start..name_end]);
        Some(Spanned::new(label, start, end))
    }

    /// Reads the next statement with the full grammar.
    #[inline(always)]
    fn parse(&mut self) -> Result<Spanned<Statement<'a>>, Error> {
        let input = self.rest;
        let start = self.offset();
        let grammar = Grammar {
            end: self.text.len(),
            levels_left: self.max_depth - self.depth,
        };

        let parsed = if mem::take(&mut self.owes_block) {
            Ok((input, Statement::Block))
        } else {
            grammar.statement(input, self.place, &mut self.spare_operands)
        };
        let (rest, statement) = match parsed {
            Ok(parsed) => parsed,
            Err(error) => return Err(self.recover(error.into())),
        };

        self.rest = rest;
        self.follow_nesting(&statement, start)?;
        Ok(grammar.spanned(input, rest, statement))
    }

    /// Opens or closes a block if the statement does, and checks that it may stand where it does.
    #[inline(always)]
    fn follow_nesting(&mut self, statement: &Statement<'a>, start: usize) -> Result<(), Error> {
        match statement {
            Statement::Instruction(_) if self.depth == 0 => {
                return Err(self.misplaced("an instruction outside any function", start));
            }
            Statement::End if self.depth == 0 => {
                return Err(self.misplaced("this `}` closes nothing", start));
            }
            Statement::End => {
                self.depth -= 1;
                self.place = if self.depth == 0 {
                    Place::Module
                } else {
                    Place::Code
                };
            }
            _ if statement.opens_body() => {
                if self.depth == self.max_depth {
                    return Err(self.too_deep(start));
                }
                self.depth += 1;
                self.place = match statement {
                    Statement::Section(_) => Place::Section,
                    _ => Place::Code,
                };
            }
            _ => {}
        }
        Ok(())
    }

    /// Describes the failure, and moves on to the next statement if there is any sense in that.
    #[cold]
    fn recover(&mut self, failure: Failure) -> Error {
        self.spare_operands.clear();
        self.errors += 1;

        let offset = self.text.len() - failure.remaining;
        let bad = &self.text[offset..];
        let Some(found) = bad.chars().next() else {
            return self.stop(
                ErrorKind::Truncated,
                "the text ends inside a statement",
                offset,
            );
        };
        if bad.starts_with("/*") {
            return self.stop(ErrorKind::Truncated, "this comment is never closed", offset);
        }
        let read = &self.text[self.offset()..offset];
        let error = match unsupported_at(read, bad).map_or(failure.cause, Cause::Unsupported) {
            Cause::Expected(expected) => {
                let message = format!("expected {expected}, found `{}`", found.escape_debug());
                Error::new(ErrorKind::Syntax, message)
            }
            Cause::Unsupported(what) => Error::new(
                ErrorKind::Unsupported,
                format!("gpuport cannot read {what}"),
            ),
            Cause::TooDeep => return self.too_deep(offset),
        };
        if self.errors == MAX_ERRORS {
            return self.stop(
                error.kind(),
                "too many errors; the rest was not read",
                offset,
            );
        }

        let resumption = skip_statement(self.rest, read.len(), self.place);
        self.rest = blank(resumption.rest);
        self.owes_block = resumption.opens_block;
        error.placed_at(offset as u64)
    }

    /// The error for a statement that is well formed and stands in the wrong place.
    #[cold]
    fn misplaced(&mut self, message: &str, offset: usize) -> Error {
        self.errors += 1;
        if self.errors < MAX_ERRORS {
            return Error::new(ErrorKind::Syntax, message).placed_at(offset as u64);
        }
        let message = format!("{message}; too many errors, so the rest was not read");
        self.stop(ErrorKind::Syntax, &message, offset)
    }

    #[cold]
    fn too_deep(&mut self, offset: usize) -> Error {
        self.is_stopped = true;
        // `Limits` words the error. It gets the depth in force, which `DEEPEST` may have capped.
        let in_force = Limits::default().with(Limit::PtxDepth, self.max_depth.into());
        let error = in_force.check(Limit::PtxDepth, u64::MAX).err();
        let error = error.unwrap_or_else(|| Error::new(ErrorKind::Limit, "nested too deeply"));
        error.placed_at(offset as u64)
    }

    /// The error, if any, that the end of the text brings.
    #[cold]
    fn at_end(&mut self) -> Option<Error> {
        let end = self.text.len();
        if self.is_stopped {
            None
        } else if self.is_cut_by_nul {
            Some(self.stop(
                ErrorKind::Damaged,
                "a NUL byte here hides the rest of the text",
                end,
            ))
        } else if self.depth > 0 {
            Some(self.stop(
                ErrorKind::Truncated,
                "the text ends before a closing `}`",
                end,
            ))
        } else {
            None
        }
    }

    /// Ends the stream with this error.
    #[cold]
    fn stop(&mut self, kind: ErrorKind, message: &str, offset: usize) -> Error {
        self.is_stopped = true;
        Error::new(kind, message).placed_at(offset as u64)
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Result<Spanned<Statement<'a>>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut plain = PlainInstruction::default();
        let Some(end) = self.next_plain(&mut plain) else {
            return self.next_by_grammar();
        };
        let instruction = plain.build(self.text, mem::take(&mut self.spare_operands));
        Some(Ok(Spanned::new(
            Statement::Instruction(instruction),
            plain.start,
            end,
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    /// Each statement as it prints, and each error as its kind.
    fn read_with(text: &str, limits: Limits) -> Vec<String> {
        let source = Source::new(text.as_bytes()).with_limits(limits);
        let describe = |statement: Result<Spanned<Statement<'_>>, Error>| match statement {
            Ok(statement) => statement.to_string(),
            Err(error) => format!("<{}>", error.kind()),
        };
        source.statements().map(describe).collect()
    }

    fn read(text: &str) -> Vec<String> {
        read_with(text, Limits::default())
    }

    fn depth_of(levels: u64) -> Limits {
        Limits::default().with(Limit::PtxDepth, levels)
    }

    #[test]
    fn spans_leave_out_the_blanks_after_a_statement() {
        let source = Source::new(b"{  bra a;  ret;\n}");
        let spans = source
            .statements()
            .map(|statement| statement.unwrap().span());
        let texts: Vec<&str> = spans.map(|span| &source.text()[span]).collect();
        assert_eq!(texts, ["{", "bra a;", "ret;", "}"]);
    }

    #[test]
    fn instructions_and_closing_braces_need_an_open_block() {
        assert_eq!(read("bra a; } L:"), ["<syntax>", "<syntax>", "L:"]);
    }

    #[test]
    fn a_bad_function_head_becomes_a_block() {
        assert_eq!(
            read(".entry k(^) { bra a; }"),
            ["<syntax>", "{", "bra a;", "}"]
        );
    }

    #[test]
    fn the_operands_of_a_bad_statement_do_not_leak_into_the_next() {
        assert_eq!(
            read("{ add a, b c; bra d; }"),
            ["{", "<syntax>", "bra d;", "}"]
        );
    }

    #[test]
    fn a_recycled_statement_leaves_no_operands_behind() {
        let source = Source::new(b"{ add a, b, c; bra d; }");
        let mut statements = source.statements();
        let add = statements.nth(1).unwrap().unwrap();
        statements.recycle(add);
        assert_eq!(statements.next().unwrap().unwrap().to_string(), "bra d;");
    }

    #[test]
    fn text_that_is_cut_short_is_one_error() {
        assert_eq!(read("{ ret;"), ["{", "ret;", "<truncated>"]);
        assert_eq!(read("{ mov a,"), ["{", "<truncated>"]);
        assert_eq!(read("{ /* ret; }"), ["{", "<truncated>"]);
    }

    #[test]
    fn what_ptxas_accepts_and_a_tree_cannot_hold_is_no_syntax_error() {
        let expected = ["{", "<unsupported>", "}"];
        assert_eq!(read("{ mov r, %tid .x; }"), expected);
        assert_eq!(read("{ mov r,\n#line 3 \"a\"\n1; }"), expected);
    }

    #[test]
    fn text_behind_a_nul_is_an_error() {
        assert_eq!(read("L:\0M:"), ["L:", "<damaged>"]);
    }

    #[test]
    fn errors_are_bounded() {
        assert_eq!(read(&"^;".repeat(1000)).len(), MAX_ERRORS as usize);
        assert_eq!(read(&"}".repeat(1000)).len(), MAX_ERRORS as usize);
    }

    #[test]
    fn blocks_count_against_the_limit() {
        assert_eq!(read_with("{{{}}}", depth_of(2)), ["{", "{", "<limit>"]);
    }

    #[test]
    fn a_plain_address_counts_against_the_limit_too() {
        assert_eq!(read_with("{ ld r, [a]; }", depth_of(4)), ["{", "<limit>"]);
        assert_eq!(
            read_with("{ ld r, [a]; }", depth_of(5)),
            ["{", "ld r, [a];", "}"]
        );
    }

    #[test]
    fn no_setting_allows_more_nesting_than_the_stack_holds() {
        let statements = read_with(&"{".repeat(5000), depth_of(u64::MAX));
        assert_eq!(statements.len() as u64, DEEPEST + 1);
    }
}
