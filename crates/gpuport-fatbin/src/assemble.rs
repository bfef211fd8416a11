//! Assembles the bytes of entries, for the writer and for gpuport's own tests and fuzzers.
//!
//! **Not part of the public API:** this module may change in any release. It checks nothing, so
//! that tests can assemble damaged files too.

use crate::kind::EntryKind;
use crate::layout::{ContainerHeader, EntryHeader, EntryPrefix, Flags, GroupTable, PADDING, Span};
use zerocopy::{FromZeros, IntoBytes};

/// A fat binary around entries that are already assembled and joined.
pub fn fat_binary(entries: &[u8]) -> Vec<u8> {
    let header = ContainerHeader::new(entries.len() as u64);
    [header.as_bytes(), entries].concat()
}

/// One entry in the making.
#[derive(Clone, Debug)]
pub struct EntryBuilder {
    /// The fixed fields. The methods keep them consistent, and a test may then spoil one.
    pub header: EntryHeader,
    tail: Vec<u8>,
    payload: Vec<u8>,
}

impl EntryBuilder {
    /// An uncompressed entry for a 64-bit Linux host.
    pub fn new(kind: EntryKind, sm: u32, payload: &[u8]) -> Self {
        let mut header = EntryHeader::new_zeroed();
        header.prefix = EntryPrefix {
            kind: kind.0.into(),
            version: EntryPrefix::VERSION.into(),
            header_size: (size_of::<EntryHeader>() as u32).into(),
        };
        header.sm.set(sm);

        let entry = Self {
            header,
            tail: Vec::new(),
            payload: Vec::new(),
        };
        entry
            .with_flags(Flags::ADDRESS_64 | Flags::HOST_LINUX)
            .with_payload(payload)
    }

    /// An entry whose payload is `stream`, which `method` decompresses to `decoded_size` bytes.
    pub fn compressed(
        kind: EntryKind,
        sm: u32,
        method: Flags,
        stream: &[u8],
        decoded_size: usize,
    ) -> Self {
        let mut entry = Self::new(kind, sm, stream).with_flags(method);
        entry.header.compressed_size.set(stream.len() as u32);
        entry.header.decoded_size.set(decoded_size as u64);
        entry
    }

    /// A group of uncompressed members, whose payloads are compressed together with LZ4.
    pub fn group(members: &[Self]) -> Self {
        let mut headers = Vec::new();
        let mut payloads = Vec::new();
        for member in members {
            let mut header = member.header;
            header.prefix.header_size.set(payloads.len() as u32);
            headers.extend_from_slice(header.as_bytes());
            headers.extend_from_slice(&member.tail);
            payloads.extend_from_slice(&member.payload);
        }
        let table = GroupTable {
            member_count: (members.len() as u32).into(),
            size: ((size_of::<GroupTable>() + headers.len()) as u32).into(),
        };

        let stream = lz4_flex::compress(&payloads);
        let mut group = Self::compressed(EntryKind::GROUP, 0, Flags::LZ4, &stream, payloads.len());
        let table_offset = group.append_to_tail(&[table.as_bytes(), &headers]);
        group.header.descriptor_offset.set(table_offset);
        group
    }

    /// Sets these flags as well.
    #[must_use]
    pub fn with_flags(mut self, flags: Flags) -> Self {
        self.header.flags |= flags.bits();
        self
    }

    /// Sets PTX's `.version`, or 1 and a cubin's ELF ABI version.
    #[must_use]
    pub fn with_code_version(mut self, major: u16, minor: u16) -> Self {
        self.header.code_major.set(major);
        self.header.code_minor.set(minor);
        self
    }

    /// Adds the name of the source file.
    #[must_use]
    pub fn with_identifier(mut self, text: &str) -> Self {
        let offset = self.append_to_tail(&[text.as_bytes(), b"\0"]);
        self.header.identifier = Span {
            offset: offset.into(),
            length: (text.len() as u32).into(),
        };
        self
    }

    /// Adds the options to compile PTX or LTO-IR with.
    #[must_use]
    pub fn with_options(self, text: &str) -> Self {
        self.with_descriptor(&[text.as_bytes(), b"\0"].concat())
    }

    /// Adds a cubin's copy of its `.nv.compat` section.
    #[must_use]
    pub fn with_compat(self, records: &[u8]) -> Self {
        self.with_descriptor(&[b"\0", records].concat())
    }

    /// The header, its tail and the payload.
    pub fn finish(&self) -> Vec<u8> {
        [self.header.as_bytes(), &self.tail, &self.payload].concat()
    }

    /// The header and its tail.
    pub(crate) fn finish_header(&self) -> Vec<u8> {
        [self.header.as_bytes(), &self.tail].concat()
    }

    fn with_payload(mut self, payload: &[u8]) -> Self {
        self.payload = payload.to_vec();
        pad(&mut self.payload);
        self.header.stored_size.set(self.payload.len() as u64);
        self
    }

    /// `data` includes one NUL, which the descriptor does not count.
    fn with_descriptor(mut self, data: &[u8]) -> Self {
        let span = Span {
            offset: (self.header_size() + size_of::<Span>() as u32).into(),
            length: (data.len() as u32 - 1).into(),
        };
        let offset = self.append_to_tail(&[span.as_bytes(), data]);
        self.header.descriptor_offset.set(offset);
        self
    }

    /// Returns the offset of the first part in the entry.
    fn append_to_tail(&mut self, parts: &[&[u8]]) -> u32 {
        let offset = self.header_size();
        self.tail.extend(parts.concat());
        pad(&mut self.tail);
        self.header.prefix.header_size = self.header_size().into();
        offset
    }

    fn header_size(&self) -> u32 {
        (size_of::<EntryHeader>() + self.tail.len()) as u32
    }
}

pub(crate) fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(PADDING), 0);
}
