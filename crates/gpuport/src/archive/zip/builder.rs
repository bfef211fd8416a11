//! Assembles zip files for tests, sound or not.

use super::layout::{
    DESCRIPTOR_SIGNATURE, DataDescriptor, DirectoryEnd, DirectoryEntry, LocalHeader, method,
};
use std::io::Write;
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

/// A member as it is to be written.
pub(super) struct Plan {
    pub(super) name: &'static str,
    pub(super) flags: u16,
    pub(super) method: u16,
    pub(super) crc: u32,
    pub(super) size: u32,
    pub(super) data: Vec<u8>,
    /// Where the directory says that the member is, if not where it really is.
    pub(super) listed_at: Option<u32>,
}

impl Plan {
    pub(super) fn stored(name: &'static str, contents: &[u8]) -> Self {
        Self {
            name,
            flags: 0,
            method: method::STORED,
            crc: rawzip::crc32(contents),
            size: contents.len() as u32,
            data: contents.to_vec(),
            listed_at: None,
        }
    }

    pub(super) fn deflated(name: &'static str, contents: &[u8]) -> Self {
        let level = flate2::Compression::fast();
        let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), level);
        encoder.write_all(contents).unwrap();
        Self {
            method: method::DEFLATE,
            data: encoder.finish().unwrap(),
            ..Self::stored(name, contents)
        }
    }

    pub(super) fn with_descriptor(mut self) -> Self {
        self.flags |= LocalHeader::HAS_DESCRIPTOR;
        self
    }
}

#[derive(Default)]
pub(super) struct Builder {
    members: Vec<u8>,
    directory: Vec<u8>,
    count: u16,
}

impl Builder {
    pub(super) fn stored(self, name: &'static str, contents: &[u8]) -> Self {
        self.member(Plan::stored(name, contents))
    }

    pub(super) fn member(self, plan: Plan) -> Self {
        self.list(&plan).unlisted_member(plan)
    }

    /// Adds an entry to the directory, for the member that is written next.
    pub(super) fn list(mut self, plan: &Plan) -> Self {
        let entry = DirectoryEntry {
            signature: DirectoryEntry::SIGNATURE,
            flags: plan.flags.into(),
            method: plan.method.into(),
            crc: plan.crc.into(),
            stored_size: (plan.data.len() as u32).into(),
            size: plan.size.into(),
            name_length: (plan.name.len() as u16).into(),
            header_offset: plan.listed_at.unwrap_or(self.members.len() as u32).into(),
            ..DirectoryEntry::default()
        };
        self.directory.extend(entry.as_bytes());
        self.directory.extend(plan.name.as_bytes());
        self.count += 1;
        self
    }

    fn unlisted_member(mut self, plan: Plan) -> Self {
        let descriptor = DataDescriptor::<U32> {
            crc: plan.crc.into(),
            stored_size: (plan.data.len() as u32).into(),
            size: plan.size.into(),
        };
        let mut header = LocalHeader {
            signature: LocalHeader::SIGNATURE,
            flags: plan.flags.into(),
            method: plan.method.into(),
            name_length: (plan.name.len() as u16).into(),
            ..LocalHeader::default()
        };
        let has_descriptor = header.has(LocalHeader::HAS_DESCRIPTOR);
        if !has_descriptor {
            header.crc = descriptor.crc;
            header.stored_size = descriptor.stored_size;
            header.size = descriptor.size;
        }

        self.members.extend(header.as_bytes());
        self.members.extend(plan.name.as_bytes());
        self.members.extend(plan.data);
        if has_descriptor {
            self.members.extend(DESCRIPTOR_SIGNATURE);
            self.members.extend(descriptor.as_bytes());
        }
        self
    }

    pub(super) fn without_directory(self) -> Vec<u8> {
        self.members
    }

    pub(super) fn finish(self) -> Vec<u8> {
        let end = DirectoryEnd {
            signature: DirectoryEnd::SIGNATURE,
            entries_on_disk: self.count.into(),
            entries: self.count.into(),
            directory_size: (self.directory.len() as u32).into(),
            directory_offset: (self.members.len() as u32).into(),
            ..DirectoryEnd::default()
        };
        [&self.members, &self.directory, end.as_bytes()].concat()
    }
}
