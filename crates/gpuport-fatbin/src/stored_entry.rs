//! An entry with its payload, as the writer holds it.

use crate::assemble::{EntryBuilder, pad};
use crate::compression::{Effort, encode};
use crate::entry::{Entry, MAX_SM};
use crate::group::member_header_size;
use crate::kind::EntryKind;
use crate::layout::{EntryHeader, Flags, GroupTable, PADDING};
use gpuport_core::{Compression, CudaTarget, Error, ErrorKind, Limits, PtxVersion, Sm, Suffix};
use std::borrow::Cow;
use zerocopy::{FromBytes, IntoBytes};

const ELF_MAGIC: &[u8] = b"\x7fELF";
/// Where an ELF file states its ABI version.
const ELF_ABI_VERSION_AT: usize = 8;

/// An entry of a [`FatBinary`](crate::FatBinary): its header, and its payload as stored.
///
/// A change leaves alone whatever it is not about, including flags that gpuport does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredEntry<'a> {
    /// The fixed fields, which it always has room for, and the tail.
    header: Cow<'a, [u8]>,
    payload: Cow<'a, [u8]>,
}

impl<'a> StoredEntry<'a> {
    /// An uncompressed cubin for a 64-bit Linux host. The driver chooses it by `target`.
    pub fn cubin(target: CudaTarget, elf: &[u8]) -> Result<Self, Error> {
        let (true, Some(&abi)) = (elf.starts_with(ELF_MAGIC), elf.get(ELF_ABI_VERSION_AT)) else {
            return Err(Error::new(ErrorKind::WrongFormat, "not a cubin"));
        };
        let mut builder = labelled(EntryKind::CUBIN, target)?.with_code_version(1, abi.into());
        if target.sm() >= Sm::new(100) {
            builder = builder.with_flags(Flags::FROM_SM_100);
        }
        Self::from_header(builder.finish_header()).with_contents(elf)
    }

    /// Uncompressed PTX for a 64-bit Linux host. `version` should be the text's `.version`.
    pub fn ptx(target: CudaTarget, version: PtxVersion, text: &[u8]) -> Result<Self, Error> {
        let builder = labelled(EntryKind::PTX, target)?.with_options("");
        let mut terminated = text.to_vec();
        if !text.ends_with(b"\0") {
            terminated.push(0);
        }
        let entry = Self::from_header(builder.finish_header()).with_ptx_version(version);
        entry.with_contents(&terminated)
    }

    /// Compresses entries together, as `nvcc --concat` does. Only recent drivers read a group.
    ///
    /// The members must be uncompressed, and the group must be compressed.
    pub fn group(
        members: &[StoredEntry<'_>],
        method: Compression,
        effort: Effort,
    ) -> Result<Self, Error> {
        if members.is_empty() || method == Compression::None {
            return Err(invalid("a group needs members and a compression method"));
        }

        let mut headers = Vec::new();
        let mut payloads = Vec::new();
        for member in members {
            headers.extend(member.header_in_group(field(payloads.len())?)?);
            payloads.extend_from_slice(&member.payload);
            pad(&mut payloads);
        }
        let table = GroupTable {
            member_count: field(members.len())?.into(),
            size: field(size_of::<GroupTable>() + headers.len())?.into(),
        };

        let builder = EntryBuilder::new(EntryKind::GROUP, 0, b"").with_code_version(0, 1);
        let header = [builder.header.as_bytes(), table.as_bytes(), &headers].concat();
        let header_size = field(header.len())?;
        let host_flags = members[0].entry().flags().bits() & HOST_FLAGS;
        let mut group = Self::from_header(header);
        group.edit(|fields| {
            fields.prefix.header_size.set(header_size);
            fields.descriptor_offset = (size_of::<EntryHeader>() as u32).into();
            fields.flags.set(host_flags);
        });
        Entry::parse(&group.header)?;
        group.storing(&payloads, method, effort)
    }

    pub(crate) fn borrowed(entry: Entry<'a>, payload: &'a [u8]) -> Self {
        Self {
            header: Cow::Borrowed(entry.header),
            payload: Cow::Borrowed(payload),
        }
    }

    /// Its header.
    pub fn entry(&self) -> Entry<'_> {
        Entry::view(&self.header).expect("every constructor makes a whole header")
    }

    /// Its payload as stored, with the padding.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// Its payload, decompressed.
    pub fn contents(&self, limits: &Limits) -> Result<Cow<'_, [u8]>, Error> {
        self.entry().decode(&self.payload, limits)
    }

    /// The members of a group, each as an uncompressed entry of its own.
    pub fn members(&self, limits: &Limits) -> Result<Vec<StoredEntry<'static>>, Error> {
        if self.entry().kind() != EntryKind::GROUP {
            return Err(invalid("only a group has members"));
        }
        let listed = self.entry().members()?;
        let contents = self.contents(limits)?;

        let mut members = Vec::with_capacity(listed.len());
        for (member, place) in listed {
            let header_size = field(member.header_size())?;
            let mut opened = StoredEntry::from_header(member.header.to_vec());
            opened.edit(|fields| fields.prefix.header_size.set(header_size));
            Entry::parse(&opened.header)?;
            let own = &contents[place.start as usize..place.end as usize];
            members.push(opened.with_contents(own)?);
        }
        Ok(members)
    }

    /// Replaces the payload, which is then uncompressed.
    pub fn with_contents(self, contents: &[u8]) -> Result<Self, Error> {
        if self.entry().kind() == EntryKind::GROUP {
            return Err(invalid("a group can only be made from its members"));
        }
        self.storing(contents, Compression::None, Effort::Low)
    }

    /// Stores the same contents by another method.
    pub fn with_compression(
        &self,
        method: Compression,
        effort: Effort,
        limits: &Limits,
    ) -> Result<Self, Error> {
        if self.entry().kind() == EntryKind::GROUP && method == Compression::None {
            return Err(invalid("a group must be compressed"));
        }
        Self::from_header(self.header.to_vec()).storing(&self.contents(limits)?, method, effort)
    }

    /// Changes the PTX version in the header. The text has a `.version` of its own.
    #[must_use]
    pub fn with_ptx_version(mut self, version: PtxVersion) -> Self {
        self.edit(|fields| {
            fields.code_major.set(version.major());
            fields.code_minor.set(version.minor());
        });
        self
    }

    /// An entry whose payload is still to be stored.
    fn from_header(header: Vec<u8>) -> Self {
        Self {
            header: Cow::Owned(header),
            payload: Cow::Borrowed(&[]),
        }
    }

    fn storing(
        mut self,
        contents: &[u8],
        method: Compression,
        effort: Effort,
    ) -> Result<Self, Error> {
        if self.entry().is_obfuscated() {
            return Err(Error::new(ErrorKind::Encrypted, "the entry is obfuscated"));
        }
        let mut payload = encode(method, contents, effort)?;
        let flag = match method {
            Compression::Lz4 => Flags::LZ4,
            Compression::Zstd => Flags::ZSTD,
            _ => Flags::empty(),
        };
        let flags = (self.entry().flags() - COMPRESSION_FLAGS) | flag;

        // An uncompressed entry states neither size.
        let is_compressed = method != Compression::None;
        let compressed_size = field(if is_compressed { payload.len() } else { 0 })?;
        let decoded_size = if is_compressed { contents.len() } else { 0 };
        pad(&mut payload);

        self.edit(|fields| {
            fields.flags.set(flags.bits());
            fields.compressed_size.set(compressed_size);
            fields.decoded_size.set(decoded_size as u64);
            fields.stored_size.set(payload.len() as u64);
        });
        self.payload = Cow::Owned(payload);
        Ok(self)
    }

    /// Its header as a group's table has it, for a payload at `offset` in the group's.
    fn header_in_group(&self, offset: u32) -> Result<Vec<u8>, Error> {
        let entry = self.entry();
        if entry.kind() == EntryKind::GROUP || entry.compression() != Compression::None {
            return Err(invalid("a member of a group must be an uncompressed image"));
        }
        // The table does not state a header's length, so it must be the one that readers infer.
        let length = member_header_size(&entry)
            .filter(|&length| length <= entry.header_size() + PADDING)
            .ok_or_else(|| invalid("the entry's header points beyond its end"))?;

        let mut header = self.header.to_vec();
        header.resize(length, 0);
        let mut member = Self::from_header(header);
        member.edit(|fields| fields.prefix.header_size.set(offset));
        Ok(member.header.into_owned())
    }

    fn edit(&mut self, change: impl FnOnce(&mut EntryHeader)) {
        if let Ok((fields, _)) = EntryHeader::mut_from_prefix(self.header.to_mut()) {
            change(fields);
        }
    }
}

const COMPRESSION_FLAGS: Flags = Flags::LZ4
    .union(Flags::ZSTD)
    .union(Flags::OLD_COMPRESSION)
    .union(Flags::OTHER_COMPRESSION);

/// The flags that tell the width of addresses and the host's system.
const HOST_FLAGS: u64 = Flags::ADDRESS_64
    .union(Flags::HOST_LINUX)
    .union(Flags::HOST_MACOS)
    .union(Flags::HOST_WINDOWS)
    .bits();

fn labelled(kind: EntryKind, target: CudaTarget) -> Result<EntryBuilder, Error> {
    let sm = target.sm().number().into();
    if sm > MAX_SM {
        return Err(invalid("the target is not the number of any GPU"));
    }
    let suffix = match target.suffix() {
        Suffix::Architecture => Flags::ARCHITECTURE,
        Suffix::Family => Flags::FAMILY,
        _ => Flags::empty(),
    };
    Ok(EntryBuilder::new(kind, sm, b"").with_flags(suffix))
}

/// A length or an offset as a field of 32 bits.
fn field(value: usize) -> Result<u32, Error> {
    u32::try_from(value).map_err(|_| invalid("it is too large for a fat binary entry"))
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}
