//! Lowers the `.version` of PTX to what its text needs. No other byte changes.

use crate::reader::Reader;
use crate::tools::rewrite::outcome::Lowering;
use gpuport_core::{PtxRequirement, PtxVersion};
use gpuport_ptx::ast::Statement;
use gpuport_ptx::{Analysis, Source};
use std::ops::Range;

pub(super) struct Lowered {
    pub(super) text: Vec<u8>,
    pub(super) lowering: Lowering,
    /// What the new text asks of the driver.
    pub(super) requirement: PtxRequirement,
    /// An instruction or a directive that rules out any lower version.
    pub(super) forced_by: Option<String>,
}

/// The error says in words why the version cannot be lowered.
pub(super) fn lower(text: &[u8], reader: &Reader) -> Result<Lowered, String> {
    let source = Source::new(text)
        .with_limits(reader.limits())
        .with_jobs(reader.jobs());
    let analysis = source.analyze();
    let (Ok(mut requirement), Some(lowest)) = (analysis.requirement(), analysis.lowest_version())
    else {
        return Err(why_unknown(&analysis));
    };

    let lowering = Lowering {
        from: requirement.version,
        to: lowest.version.min(requirement.version),
    };
    requirement.version = lowering.to;
    let text = with_version(text, &source, lowering.to).ok_or("its PTX is not plain text")?;
    let forcing = analysis.forcing_version(lowest).next();
    Ok(Lowered {
        text,
        lowering,
        requirement,
        forced_by: forcing.map(|feature| feature.name().to_owned()),
    })
}

fn why_unknown(analysis: &Analysis) -> String {
    let summary = "the lowest version that its PTX needs is not known";
    match analysis.faults().first() {
        Some(fault) => format!("{summary}: {}", fault.message),
        None => summary.to_owned(),
    }
}

/// The text keeps its length, since host code may know that.
fn with_version(text: &[u8], source: &Source<'_>, version: PtxVersion) -> Option<Vec<u8>> {
    let place = place_of_version(source)?;
    let number = format!("{:1$}", version.to_string(), place.len());
    // The places are those of the decoded text, which a byte-order mark would shift.
    let is_as_decoded = text.get(..place.end) == source.text().as_bytes().get(..place.end);
    if number.len() != place.len() || !is_as_decoded {
        return None;
    }

    let mut changed = text.to_vec();
    changed[place].copy_from_slice(number.as_bytes());
    Some(changed)
}

/// Where the number after `.version` is.
fn place_of_version(source: &Source<'_>) -> Option<Range<usize>> {
    let mut statements = source.statements().map_while(Result::ok);
    let directive = statements.find(|each| matches!(each.node, Statement::Version(_)))?;
    let text = source.text();

    let number = after_blanks(
        text.get(directive.span().start..)?
            .strip_prefix(".version")?,
    )?;
    let length = number.find(|each: char| !each.is_ascii_digit() && each != '.')?;
    let start = text.len() - number.len();
    Some(start..start + length)
}

/// The text after any white space and comments.
fn after_blanks(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        text = match text.split_at_checked(2) {
            Some(("/*", comment)) => comment.split_once("*/")?.1,
            Some(("//", comment)) => comment.split_once('\n')?.1,
            _ => return Some(text),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REST: &str = "\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n\0\0";

    fn lowered(start: &str) -> Result<String, String> {
        let lowered = lower([start, REST].concat().as_bytes(), &Reader::new())?;
        Ok(String::from_utf8(lowered.text).unwrap())
    }

    #[test]
    fn only_the_number_of_the_directive_changes() {
        let text = lowered("// .version 9.5\n.version /* 1 */ 9.5 // 9.5").unwrap();
        assert_eq!(
            text,
            ["// .version 9.5\n.version /* 1 */ 7.0 // 9.5", REST].concat()
        );
    }

    #[test]
    fn a_shorter_number_is_padded() {
        assert_eq!(
            lowered(".version 10.0").unwrap(),
            [".version 7.0 ", REST].concat()
        );
    }

    #[test]
    fn text_with_an_unknown_instruction_is_left_alone() {
        let text = b".version 9.5\n.target sm_80\n.entry k() { frobnicate.b32 a; }\n";
        let why = lower(text, &Reader::new()).err().unwrap();
        assert!(why.contains("frobnicate"), "{why}");
    }
}
