//! tar archives.

use super::{Format, exactly, member_path};
use crate::read::found::{Context, Found};
use crate::source::input::{Cursor, Input};
use crate::{Error, ErrorKind};
use std::io::Read;

const BLOCK: u64 = 512;

/// After damage or an end marker it goes on at the next block that is a header, as GNU tar can.
pub(super) fn read(
    context: Context<'_>,
    path: &str,
    input: &mut Input<'_>,
    found: &mut Found,
) -> Result<(), Error> {
    let (mut at, mut first_error) = (0, None);
    loop {
        let mut cursor = input.cursor(at);
        let read = read_members(context, path, &mut cursor, found);
        at = cursor.position.max(at + 1).next_multiple_of(BLOCK);
        context.budget.spend(crate::Limit::Members, 1)?;
        // An archive that is cut between two members reads as a shorter one, but for its closing blocks of zeros.
        let unclosed = || {
            Error::new(
                ErrorKind::Truncated,
                "the tar archive lacks its end marker, so members may be missing",
            )
        };
        let error = read
            .err()
            .or_else(|| input.get(at, 1).is_empty().then(unclosed));
        first_error = first_error
            .or(error.map(|error| Error::new(error.kind(), error.message()).at(at - BLOCK)));
        loop {
            match input.get(at, BLOCK) {
                [] => return first_error.map_or(Ok(()), Err),
                block if Format::of(block) == Some(Format::Tar) => break,
                block if first_error.is_none() && block.iter().any(|&byte| byte != 0) => {
                    first_error = Some(
                        Error::new(
                            ErrorKind::Damaged,
                            "data here belongs to no member of the tar archive",
                        )
                        .at(at),
                    );
                }
                _ => {}
            }
            at += BLOCK;
        }
    }
}

/// Reads members up to the first end marker or damaged header.
fn read_members(
    context: Context<'_>,
    path: &str,
    cursor: &mut Cursor<'_, '_>,
    found: &mut Found,
) -> Result<(), Error> {
    const MAX_HEADER_BYTES: u64 = 16 << 20;
    let damaged = |error| crate::read::budget::decoding_error("tar", error);
    // The `tar` crate holds long names and attributes in memory, however long they claim to be.
    let allowed = std::cell::Cell::new(MAX_HEADER_BYTES);
    let mut archive = tar::Archive::new(crate::read::budget::ReadWith(|buffer: &mut [u8]| {
        let count = cursor.read(buffer)?;
        allowed.set(
            allowed
                .get()
                .checked_sub(count as u64)
                .ok_or_else(|| std::io::Error::other("a header of over 16 MiB"))?,
        );
        Ok(count)
    }));
    for entry in archive.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        allowed.set(entry.size().saturating_add(MAX_HEADER_BYTES));
        let (member, size, kind) = (
            member_path(context, path, &entry.path_bytes())?,
            entry.size(),
            entry.header().entry_type(),
        );
        if kind.is_gnu_sparse() {
            found.add(context.read(
                &member,
                Input::stream(context.budget.metered("tar", exactly(entry, size))),
            ));
        } else if kind.is_file() || kind.is_contiguous() {
            found.add(context.read(&member, Input::stream(exactly(entry, size))));
        }
        allowed.set(MAX_HEADER_BYTES + if kind.is_file() { 0 } else { size.min(1 << 40) });
    }
    Ok(())
}
