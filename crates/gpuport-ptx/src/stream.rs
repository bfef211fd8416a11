//! The stream of statements: nesting, and resuming after an error.

use crate::ast::{Operand, Spanned, Statement};
use crate::grammar::{Failure, Grammar, LESS_NESTING, Plain, blank};
use crate::{Error, ErrorKind, Source};
use gpuport_core::Limit;

/// The parser recurses, so no setting may allow more nesting than a thread's stack holds.
const DEEPEST: u64 = 1000;
/// After this many errors the text is not PTX, and reading on would only cost time.
const MAX_ERRORS: u32 = 100;

/// The statements of a [`Source`], in constant memory.
#[derive(Debug)]
pub struct Statements<'a> {
    source: &'a Source<'a>,
    rest: &'a str,
    max_depth: u32,
    depth: u32,
    in_section: bool,
    errors: u32,
    finished: bool,
    /// Set after an error that skipped a `{`, so that its `}` still has a partner.
    pending_block: bool,
    spare_operands: Vec<Spanned<Operand<'a>>>,
}

impl<'a> Statements<'a> {
    pub(crate) fn new(source: &'a Source<'a>) -> Self {
        let max_depth = source.limits.get(Limit::PtxDepth).min(DEEPEST) as u32;
        let (depth, in_section, errors, finished, pending_block, spare_operands) =
            Default::default();
        Self {
            source,
            rest: blank(source.text()),
            max_depth,
            depth,
            in_section,
            errors,
            finished,
            pending_block,
            spare_operands,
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

    /// Reads the next statement into `into` if it is a plain instruction, and gives where it ends.
    #[inline(always)]
    pub(crate) fn next_plain(&mut self, into: &mut Plain) -> Option<usize> {
        let text = self.source.text();
        // With room to nest, so that the short cut takes nothing that the grammar would refuse.
        if self.depth == 0 || self.finished || self.pending_block || self.max_depth - self.depth < 4
        {
            return None;
        }
        let end = into.read(text.as_bytes(), text.len() - self.rest.len())?;
        self.rest = blank(&text[end..]);
        Some(end)
    }

    /// How many functions, blocks and sections are open.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    fn offset(&self, remaining: usize) -> u64 {
        (self.source.text().len() - remaining) as u64
    }

    fn stop(&mut self, error: Error, remaining: usize) -> Error {
        self.finished = true;
        error.at(self.offset(remaining))
    }

    fn too_deep(&mut self, remaining: usize) -> Error {
        let limits = self
            .source
            .limits
            .with(Limit::PtxDepth, self.max_depth.into());
        let error = limits.check(Limit::PtxDepth, u64::MAX).err();
        self.stop(
            error.unwrap_or_else(|| Error::new(ErrorKind::Limit, "nested too deeply")),
            remaining,
        )
    }

    /// Skips the bad statement: past its `;`, or up to a brace that is not an operand's.
    #[cold]
    fn recover(&mut self, failure: Failure) -> Error {
        self.spare_operands.clear();
        self.errors += 1;
        let (read, bad) = self.rest.split_at(self.rest.len() - failure.remaining);
        let Some(found) = bad.chars().next().filter(|_| !bad.starts_with("/*")) else {
            let message = if bad.is_empty() {
                "the text ends inside a statement"
            } else {
                "this comment is never closed"
            };
            return self.stop(Error::new(ErrorKind::Truncated, message), failure.remaining);
        };
        if failure.expected == LESS_NESTING {
            return self.too_deep(failure.remaining);
        }
        if self.errors == MAX_ERRORS {
            return self.stop(
                Error::new(ErrorKind::Syntax, "too many errors; the rest was not read"),
                failure.remaining,
            );
        }
        let is_function_head =
            self.depth == 0 && (read.contains(".entry") || read.contains(".func"));
        let mut open = read
            .matches('{')
            .count()
            .saturating_sub(read.matches('}').count());
        let ends_at_line = self.in_section
            || [".loc", ".file", ".version", ".target", ".address_size", "#"]
                .iter()
                .any(|d| self.rest.starts_with(d));
        let resume = bad.bytes().enumerate().find_map(|(at, byte)| match byte {
            b';' => Some(at + 1),
            b'\n' if ends_at_line => Some(at + 1),
            b'{' if is_function_head => {
                self.pending_block = true;
                Some(at + 1)
            }
            b'}' if open == 0 && (at > 0 || !read.is_empty()) => Some(at),
            b'{' | b'}' => {
                open = if byte == b'{' {
                    open + 1
                } else {
                    open.saturating_sub(1)
                };
                None
            }
            _ => None,
        });
        self.rest = blank(&bad[resume.unwrap_or(bad.len())..]);
        let message = format!(
            "expected {}, found `{}`",
            failure.expected,
            found.escape_debug()
        );
        Error::new(ErrorKind::Syntax, message).at(self.offset(failure.remaining))
    }

    #[cold]
    fn at_end(&mut self) -> Option<Error> {
        let error = match self.source.inner_nul {
            _ if self.finished => return None,
            Some(_) => Error::new(
                ErrorKind::Damaged,
                "a NUL byte here hides the rest of the text",
            ),
            None if self.depth > 0 => {
                Error::new(ErrorKind::Truncated, "the text ends before a closing `}`")
            }
            None => return None,
        };
        Some(self.stop(error, 0))
    }

    fn misplaced(&mut self, message: &str, remaining: usize) -> Error {
        self.errors += 1;
        self.finished = self.errors >= MAX_ERRORS;
        let stopped = if self.finished {
            "; too many errors, so the rest was not read"
        } else {
            ""
        };
        Error::new(ErrorKind::Syntax, format!("{message}{stopped}")).at(self.offset(remaining))
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Result<Spanned<Statement<'a>>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() || self.finished {
            return self.at_end().map(Err);
        }
        let (input, end) = (self.rest, self.source.text().len());
        if end > u32::MAX as usize {
            return Some(Err(self.stop(
                Error::new(ErrorKind::Unsupported, "PTX of more than 4 GiB"),
                end,
            )));
        }
        let mut plain = Plain::default();
        if let Some(end) = self.next_plain(&mut plain) {
            let instruction =
                plain.build(self.source.text(), std::mem::take(&mut self.spare_operands));
            return Some(Ok(Spanned {
                node: Statement::Instruction(instruction),
                start: plain.start as u32,
                end: end as u32,
            }));
        }
        let grammar = Grammar {
            end,
            depth: self.max_depth - self.depth,
        };
        let is_resumed = std::mem::take(&mut self.pending_block);
        let parsed = if is_resumed {
            Ok((input, Statement::Block))
        } else {
            grammar.statement(input, self.in_section, &mut self.spare_operands)
        };
        let (rest, statement) = match parsed {
            Ok(parsed) => parsed,
            Err(nom::Err::Error(failure) | nom::Err::Failure(failure)) => {
                return Some(Err(self.recover(failure)));
            }
            Err(nom::Err::Incomplete(_)) => {
                return Some(Err(self.recover(Failure {
                    remaining: 0,
                    expected: "more",
                })));
            }
        };
        self.rest = rest;
        match statement {
            Statement::Instruction(_) if self.depth == 0 => {
                return Some(Err(
                    self.misplaced("an instruction outside any function", input.len())
                ));
            }
            Statement::Instruction(_) => {}
            Statement::End if self.depth == 0 => {
                return Some(Err(self.misplaced("this `}` closes nothing", input.len())));
            }
            Statement::End => (self.depth, self.in_section) = (self.depth - 1, false),
            _ if !statement.opens_body() => {}
            _ if self.depth == self.max_depth => return Some(Err(self.too_deep(input.len()))),
            _ => {
                (self.depth, self.in_section) =
                    (self.depth + 1, matches!(statement, Statement::Section(_)))
            }
        }
        Some(Ok(grammar.spanned(input, rest, statement)))
    }
}
