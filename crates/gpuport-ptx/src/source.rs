//! PTX text, as people and compilers save it.

use crate::ast::{Item, Statement, Tree};
use crate::{Analysis, Error, ErrorKind, Statements, grammar};
use gpuport_core::{CudaTarget, Limits, PtxVersion};
use std::borrow::Cow;

/// The text of one module.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    text: Cow<'a, str>,
    pub(crate) limits: Limits,
    /// A byte-order mark or UTF-16, in words.
    pub(crate) encoding: Option<&'static str>,
    /// Where a NUL hides the rest of the text from the driver.
    pub(crate) inner_nul: Option<usize>,
}

/// The directives that open a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// `.version`
    pub version: PtxVersion,
    /// `.target`
    pub target: CudaTarget,
    /// Whether `.target` has the `debug` option.
    pub debug: bool,
    /// `.address_size`, if it is there.
    pub address_size: Option<u32>,
}

/// A place in the text, for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The text of the line.
    pub text: &'a str,
}

impl<'a> Source<'a> {
    /// Takes ASCII, UTF-8 or UTF-16, with or without a byte-order mark. As for the driver, the text ends at a NUL.
    pub fn new(bytes: &'a [u8]) -> Self {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            let units = bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| unit(pair))
                .take_while(|&unit| unit != 0);
            char::decode_utf16(units)
                .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
                .collect::<String>()
                .into()
        };
        let mut inner_nul = None;
        let mut utf8 = |bytes: &'a [u8]| {
            let (text, padding) = bytes.split_at(memchr::memchr(0, bytes).unwrap_or(bytes.len()));
            let text = std::str::from_utf8(text)
                .map_or_else(|_| String::from_utf8_lossy(text), Cow::Borrowed);
            inner_nul = padding
                .iter()
                .any(|byte| *byte != 0 && !byte.is_ascii_whitespace())
                .then_some(text.len());
            text
        };
        let (text, encoding) = match bytes {
            [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes), Some("UTF-16 text")),
            [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes), Some("UTF-16 text")),
            [1..=127, 0, 1..=127, 0, ..] => (utf16(bytes, u16::from_le_bytes), Some("UTF-16 text")),
            [0xef, 0xbb, 0xbf, rest @ ..] => (utf8(rest), Some("a byte-order mark")),
            _ => (utf8(bytes), None),
        };
        Self {
            text,
            limits: Limits::default(),
            encoding,
            inner_nul,
        }
    }

    /// Replaces the default limits. Only the PTX depth matters here.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The text that spans and error offsets refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the first thing after any comments is a PTX header directive.
    pub fn looks_like_ptx(&self) -> bool {
        let mut start = grammar::blank(&self.text);
        while start.starts_with("#line") {
            start = grammar::blank(start.split_once('\n').map_or("", |(_, rest)| rest));
        }
        let is_followed_by = |word, next: fn(&str) -> bool| {
            start
                .strip_prefix(word)
                .map(grammar::blank)
                .is_some_and(next)
        };
        is_followed_by(".version", |rest| {
            rest.starts_with(|c: char| c.is_ascii_digit())
        }) || is_followed_by(".target", |rest| {
            rest.starts_with("sm_") || rest.starts_with("compute_")
        })
    }

    /// Reads the header and nothing after it.
    pub fn header(&self) -> Result<Header, Error> {
        let mut statements = self
            .statements()
            .filter(|s| !matches!(s, Ok(s) if matches!(s.node, Statement::Verbatim(_))));
        let mut end = 0;
        let mut next = || {
            statements
                .next()
                .transpose()
                .map(|s| s.map(|s| (std::mem::replace(&mut end, s.end), s.node)))
        };
        let missing =
            |what, at: u32| Error::new(ErrorKind::Syntax, format!("expected {what}")).at(at.into());
        let Some((_, Statement::Version(version))) = next()? else {
            return Err(missing("`.version` first", 0));
        };
        let (target, options) = match next()? {
            Some((_, Statement::Target(Some(target), options))) => (target, options),
            other => {
                return Err(missing(
                    "`.target sm_…` after `.version`",
                    other.map_or(0, |(at, _)| at),
                ));
            }
        };
        let address_size = match next() {
            Ok(Some((_, Statement::AddressSize(bits)))) => Some(bits),
            _ => None,
        };
        Ok(Header {
            version,
            target,
            debug: options.contains(&"debug"),
            address_size,
        })
    }

    /// Reads statement by statement. After an error it resumes at the next statement.
    pub fn statements(&self) -> Statements<'_> {
        Statements::new(self)
    }

    /// Reads everything into a tree.
    pub fn tree(&self) -> Tree<'_> {
        let (mut tree, mut open) = (Tree::default(), Vec::<Item<'_>>::new());
        let mut statements = self.statements();
        loop {
            let finished = match statements.next() {
                Some(Err(error)) => {
                    tree.errors.push(error);
                    continue;
                }
                Some(Ok(statement)) if statement.node.opens_body() => {
                    open.push(Item {
                        statement,
                        body: Vec::new(),
                    });
                    continue;
                }
                Some(Ok(statement)) if statement.node != Statement::End => Item {
                    statement,
                    body: Vec::new(),
                },
                _ => match open.pop() {
                    Some(item) => item,
                    None => return tree,
                },
            };
            open.last_mut()
                .map_or(&mut tree.items, |parent| &mut parent.body)
                .push(finished);
        }
    }

    /// Reads everything, and works out what it needs.
    pub fn analyze(&self) -> Analysis {
        Analysis::of(self)
    }

    /// The line and column of a byte offset.
    pub fn locate(&self, offset: usize) -> Location<'_> {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let end = before.len() + after.find(['\n', '\r']).unwrap_or(after.len());
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        Location {
            line,
            column: before[start..].chars().count() + 1,
            text: &self.text[start..end],
        }
    }
}
