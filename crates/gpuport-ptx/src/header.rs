//! The directives that open a module.

use crate::ast::{Spanned, Statement};
use crate::grammar::scan::blank;
use crate::stream::Statements;
use gpuport_core::{CudaTarget, Error, ErrorKind, PtxVersion};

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

impl Header {
    pub(crate) fn read(mut statements: Statements<'_>) -> Result<Self, Error> {
        let Some(Spanned {
            node: Statement::Version(version),
            end: version_end,
            ..
        }) = next_statement(&mut statements)?
        else {
            return Err(missing("`.version` first", 0));
        };

        let wanted = "`.target sm_…` after `.version`";
        let second = next_statement(&mut statements)?.ok_or_else(|| missing(wanted, 0))?;
        let Statement::Target(Some(target), options) = second.node else {
            return Err(missing(wanted, version_end));
        };

        // Callers may pass only the start of a module, so an error from here on is ignored.
        let third = next_statement(&mut statements).ok().flatten();
        let address_size = match third.map(|statement| statement.node) {
            Some(Statement::AddressSize(bits)) => Some(bits),
            _ => None,
        };
        Ok(Self {
            version,
            target,
            debug: options.contains(&"debug"),
            address_size,
        })
    }
}

/// The next statement that is not a `#line`.
fn next_statement<'a>(
    statements: &mut Statements<'a>,
) -> Result<Option<Spanned<Statement<'a>>>, Error> {
    for statement in statements {
        let statement = statement?;
        if !matches!(statement.node, Statement::Verbatim(_)) {
            return Ok(Some(statement));
        }
    }
    Ok(None)
}

fn missing(what: &str, offset: u32) -> Error {
    Error::new(ErrorKind::Syntax, format!("expected {what}")).placed_at(offset.into())
}

/// Whether the first thing after any comments and `#line`s is `.version` or `.target`. A mistyped
/// `.version` may come before the `.target`.
pub(crate) fn starts_with_header(text: &str) -> bool {
    let mut start = blank(text);
    while start.starts_with("#line") {
        start = blank(start.split_once('\n').map_or("", |(_, rest)| rest));
    }

    let version = start.strip_prefix(".version").map(blank);
    version.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
        || starts_with_target(start)
        || after_mistyped_version(start).is_some_and(starts_with_target)
}

fn starts_with_target(text: &str) -> bool {
    let target = text.strip_prefix(".target").map_or("", blank);
    target.starts_with("sm_") || target.starts_with("compute_")
}

/// What follows a first line such as `.verison 8.0` or `.version`. A line of a program that quotes
/// PTX, or of a template for it, has other punctuation.
fn after_mistyped_version(text: &str) -> Option<&str> {
    let (line, rest) = text.split_once('\n')?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b". \t\r,;:+-".contains(&byte);
    // `.version VERSION` is a template.
    let has_capitals = line.contains(|c: char| c.is_ascii_uppercase());
    (line.starts_with('.') && line.bytes().all(is_plain) && !has_capitals).then(|| blank(rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn header(text: &str) -> Result<Header, Error> {
        Source::new(text.as_bytes()).header()
    }

    #[test]
    fn all_three_directives_are_read_past_line_markers() {
        let text = "#line 1\n.version 8.0\n#line 2\n.target debug, sm_90a\n.address_size 64";
        let expected = Header {
            version: PtxVersion::new(8, 0),
            target: "sm_90a".parse().unwrap(),
            debug: true,
            address_size: Some(64),
        };
        assert_eq!(header(text), Ok(expected));
    }

    #[test]
    fn text_that_is_cut_after_the_target_has_a_header() {
        let header = header(".version 8.0 .target sm_80 .visible .ent").unwrap();
        assert_eq!(header.address_size, None);
    }

    #[test]
    fn the_version_must_come_first() {
        let error = header(".target sm_80 .version 8.0").unwrap_err();
        assert_eq!(error.message(), "expected `.version` first");
    }

    #[test]
    fn a_missing_target_is_placed_after_the_version() {
        let error = header(".version 8.0\n.address_size 64").unwrap_err();
        assert_eq!(error.offset(), Some(".version 8.0".len() as u64));
    }

    #[test]
    fn ptx_is_recognised_after_comments() {
        assert!(starts_with_header(
            "// nvcc\n/* 13 */\n#line 1\n.version 8.0"
        ));
        assert!(starts_with_header(".target compute_80"));
    }

    #[test]
    fn other_assembly_is_not() {
        assert!(!starts_with_header(".version \"01.01\""));
        assert!(!starts_with_header(".target x86"));
        assert!(!starts_with_header("#line 1"));
    }

    #[test]
    fn a_mistyped_version_is_recognised_and_a_template_is_not() {
        assert!(starts_with_header(".verison 8.0\n.target sm_80"));
        assert!(!starts_with_header(".version ${v}\n.target sm_80"));
        assert!(!starts_with_header("text = `.version 8.0\n.target sm_80"));
    }
}
