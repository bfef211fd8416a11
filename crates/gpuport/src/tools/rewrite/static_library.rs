//! Copies a static library, with the modules of its members replaced.

use super::plan::{FilePlan, Plan};
use super::splice::{Length, Spliced, copy_exactly, splice};
use crate::reader::Reader;
use gpuport_core::{Error, ErrorKind};
use object::ReadCache;
use object::read::archive::ArchiveFile;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, Write};

/// A member that has edits.
pub(super) struct Member<'p> {
    plan: &'p FilePlan<'p>,
    offset: u64,
    size: u64,
}

/// The members that have edits, in file order. Any whose name is not its own alone is left out.
pub(super) fn members<'p>(
    path: &str,
    library: impl Read + Seek,
    plan: &'p Plan<'p>,
) -> Result<Vec<Member<'p>>, Error> {
    let damaged = |error: object::Error| Error::new(ErrorKind::Damaged, error.to_string());
    let cache = ReadCache::new(library);

    let mut namesakes: BTreeMap<usize, Vec<Member<'p>>> = BTreeMap::new();
    for member in ArchiveFile::parse(&cache).map_err(damaged)?.members() {
        let member = member.map_err(damaged)?;
        if let Some(plan) = plan.of_member(path, member.name()) {
            let (offset, size) = member.file_range();
            let member = Member { plan, offset, size };
            namesakes.entry(plan.position).or_default().push(member);
        }
    }

    let unique = namesakes.into_values().filter(|members| members.len() == 1);
    let mut members: Vec<_> = unique.flatten().collect();
    members.sort_by_key(|member| member.offset);
    Ok(members)
}

/// Every member keeps its length, so the headers and the index stay right.
pub(super) fn rewrite(
    members: &[Member<'_>],
    reader: &Reader,
    input: &mut impl Read,
    output: &mut impl Write,
) -> Result<Vec<Spliced>, Error> {
    let mut spliced = Vec::new();
    let mut at = 0;
    for member in members {
        copy_exactly(input, output, member.offset - at)?;
        let contents = &mut input.take(member.size);
        spliced.push(splice(
            member.plan,
            Length::Fixed,
            reader,
            contents,
            output,
        )?);
        at = member.offset + member.size;
    }
    io::copy(input, output)?;
    Ok(spliced)
}
