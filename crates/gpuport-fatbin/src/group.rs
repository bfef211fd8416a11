//! The members of a group, which `nvcc --concat` compresses together.

use crate::entry::{Entry, damaged};
use crate::kind::EntryKind;
use crate::layout::{EntryHeader, GroupTable, PADDING};
use gpuport_core::Error;
use std::ops::Range;
use zerocopy::FromBytes;

impl<'a> Entry<'a> {
    /// The members of a group, each with its place in the group's decompressed payload.
    pub fn members(&self) -> Result<Vec<(Entry<'a>, Range<u64>)>, Error> {
        let mut table = Table::of(self).ok_or_else(|| damaged("the group has no table"))?;

        let mut members = Vec::new();
        let mut previous_end = 0;
        while let Some(member) = table.next_member()? {
            let place = place_in_payload(&member);
            if place.start < previous_end || place.end > self.size() {
                return Err(damaged("a member lies outside its place in the group"));
            }
            if member.kind() == EntryKind::GROUP {
                return Err(damaged("a member of the group is itself a group"));
            }
            previous_end = place.end;
            members.push((member, place));
        }

        if !table.headers.is_empty() || members.len() != table.member_count {
            return Err(damaged(
                "the group's table does not hold the members that it counts",
            ));
        }
        Ok(members)
    }
}

/// A group's table, as it is being read.
struct Table<'a> {
    member_count: usize,
    /// The headers of the members that have not been read yet.
    headers: &'a [u8],
}

impl<'a> Table<'a> {
    fn of(group: &Entry<'a>) -> Option<Self> {
        let bytes = group.descriptor()?;
        let (table, _) = GroupTable::ref_from_prefix(bytes).ok()?;
        Some(Self {
            member_count: table.member_count.get() as usize,
            headers: bytes.get(size_of::<GroupTable>()..table.size.get() as usize)?,
        })
    }

    fn next_member(&mut self) -> Result<Option<Entry<'a>>, Error> {
        let Some(unbounded) = Entry::view(self.headers) else {
            return Ok(None);
        };
        let (header, rest) = member_header_size(&unbounded)
            .and_then(|size| self.headers.split_at_checked(size))
            .ok_or_else(|| damaged("a member's header runs past the group's table"))?;
        self.headers = rest;
        Ok(Entry::view(header))
    }
}

/// A member's header does not state its length. It ends with the last thing that it points at,
/// that thing's NUL, and padding.
pub(crate) fn member_header_size(member: &Entry<'_>) -> Option<usize> {
    let mut size = size_of::<EntryHeader>();
    let tail = [member.identifier_range(), member.descriptor_range()];
    for range in tail.into_iter().flatten() {
        size = size.max(range.end.checked_add(1)?);
    }
    size.checked_next_multiple_of(PADDING)
}

fn place_in_payload(member: &Entry<'_>) -> Range<u64> {
    // A member keeps its offset where other entries keep the length of their header.
    let start = u64::from(member.fields.prefix.header_size.get());
    start..start.saturating_add(member.stored_size())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::EntryBuilder;
    use gpuport_core::{ErrorKind, Limits};

    fn ptx(text: &[u8; 8]) -> EntryBuilder {
        EntryBuilder::new(EntryKind::PTX, 80, text)
    }

    fn assert_damaged(group: &[u8], cause: &str) {
        let error = Entry::parse(group).unwrap().members().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert!(error.message().contains(cause), "{error}");
    }

    #[test]
    fn members_are_found_in_the_decompressed_payload() {
        let bytes = EntryBuilder::group(&[ptx(b"// first"), ptx(b"// other")]).finish();
        let group = Entry::parse(&bytes).unwrap();

        let members = group.members().unwrap();
        assert_eq!(members[0].1, 0..8);
        assert_eq!(members[1].1, 8..16);

        let payload = group.decode(&bytes[group.header_size()..], &Limits::default());
        assert_eq!(*payload.unwrap(), *b"// first// other");
    }

    #[test]
    fn a_header_ends_after_the_nul_of_its_last_text() {
        // The NUL of eight characters starts another block of padding.
        let first = ptx(b"// first").with_identifier("first.cu");
        let second = ptx(b"// other").with_identifier("b.cu").with_options("-O3");
        let bytes = EntryBuilder::group(&[first, second]).finish();

        let members = Entry::parse(&bytes).unwrap().members().unwrap();
        assert_eq!(members[0].0.header_size(), 64 + 16);
        assert_eq!(members[1].0.options(), Some("-O3"));
    }

    #[test]
    fn a_group_needs_a_table() {
        let group = EntryBuilder::new(EntryKind::GROUP, 0, b"");
        assert_damaged(&group.finish(), "no table");
    }

    #[test]
    fn members_must_not_overlap() {
        let mut first = ptx(b"// first");
        first.header.stored_size.set(16);
        let group = EntryBuilder::group(&[first, ptx(b"// other")]);
        assert_damaged(&group.finish(), "outside its place");
    }

    #[test]
    fn members_must_lie_in_the_payload() {
        let mut group = EntryBuilder::group(&[ptx(b"// first")]);
        group.header.decoded_size.set(7);
        assert_damaged(&group.finish(), "outside its place");
    }

    #[test]
    fn headers_must_lie_in_the_table() {
        let mut member = ptx(b"// first").with_identifier("a.cu");
        member.header.identifier.length.set(u32::MAX);
        assert_damaged(&EntryBuilder::group(&[member]).finish(), "runs past");
    }

    #[test]
    fn groups_do_not_nest() {
        let group = EntryBuilder::group(&[EntryBuilder::new(EntryKind::GROUP, 0, b"")]);
        assert_damaged(&group.finish(), "itself a group");
    }

    #[test]
    fn the_count_must_be_right() {
        let mut bytes = EntryBuilder::group(&[ptx(b"// first")]).finish();
        let tail = &mut bytes[size_of::<EntryHeader>()..];
        let (table, _) = GroupTable::mut_from_prefix(tail).unwrap();
        table.member_count.set(2);
        assert_damaged(&bytes, "that it counts");
    }
}
