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

/// Whether the first thing after any comments and `#line`s is `.version` or `.target`.
pub(crate) fn starts_with_header(text: &str) -> bool {
    let mut start = blank(text);
    while start.starts_with("#line") {
        start = blank(start.split_once('\n').map_or("", |(_, rest)| rest));
    }

    if let Some(version) = start.strip_prefix(".version").map(blank) {
        version.starts_with(|c: char| c.is_ascii_digit())
    } else if let Some(target) = start.strip_prefix(".target").map(blank) {
        target.starts_with("sm_") || target.starts_with("compute_")
    } else {
        false
    }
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
}
