//! The header of one entry.

use crate::compression;
use crate::kind::EntryKind;
use crate::layout::{EntryHeader, EntryPrefix, Flags, Span};
use gpuport_core::{
    Compression, CubinRequirement, CudaTarget, Error, ErrorKind, Image, Limit, Limits, PtxFault,
    PtxFaultKind, PtxRequirement, PtxVersion, Requirement, Sm, Suffix, Target, Toolkit,
};
use std::borrow::Cow;
use std::ops::Range;
use zerocopy::FromBytes;

/// Real headers have a few hundred bytes at most. The bound keeps a reader from buffering more.
const HEADER_SIZES: Range<usize> = size_of::<EntryHeader>()..1 << 24;
/// The first GPU that CUDA ran on was `sm_10`.
const FIRST_SM: u16 = 10;
pub(crate) const MAX_SM: u32 = 999;

/// The header of one entry, or of one member of a group.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub(crate) fields: &'a EntryHeader,
    /// The fixed fields and the tail. Offsets in the fields count from the start of this.
    pub(crate) header: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Checks the first 8 bytes of an entry, and gives the length of its whole header.
    pub fn peek_header_size(start: &[u8]) -> Result<usize, Error> {
        let (prefix, _) = EntryPrefix::ref_from_prefix(start).map_err(|_| cut_short())?;
        let size = prefix.header_size.get() as usize;
        if prefix.version != EntryPrefix::VERSION || !HEADER_SIZES.contains(&size) {
            return Err(damaged("no entry header where one should start"));
        }
        Ok(size)
    }

    /// Reads the header at the start of `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let size = Self::peek_header_size(bytes)?;
        let entry = bytes
            .get(..size)
            .and_then(Self::view)
            .ok_or_else(cut_short)?;

        if u64::from(entry.fields.compressed_size.get()) > entry.stored_size() {
            return Err(damaged("its compressed data is longer than its payload"));
        }
        if entry.fields.sm.get() > MAX_SM {
            return Err(damaged("its target is not the number of any GPU"));
        }
        Ok(entry)
    }

    /// Takes all of `header` for one header, checking only that the fixed fields fit in it.
    pub(crate) fn view(header: &'a [u8]) -> Option<Self> {
        let (fields, _) = EntryHeader::ref_from_prefix(header).ok()?;
        Some(Self { fields, header })
    }

    /// What it holds.
    pub fn kind(&self) -> EntryKind {
        EntryKind(self.fields.prefix.kind.get())
    }

    /// The length of this header. The payload follows it.
    pub fn header_size(&self) -> usize {
        self.header.len()
    }

    /// The length of the payload in the file, padding included.
    pub fn stored_size(&self) -> u64 {
        self.fields.stored_size.get()
    }

    /// The part of the stored payload that a decoder must be given: all but the padding.
    pub fn unpadded_size(&self) -> u64 {
        match self.compression() {
            Compression::None => self.stored_size(),
            _ => self.fields.compressed_size.get().into(),
        }
    }

    /// The length of the payload once decompressed.
    pub fn size(&self) -> u64 {
        match self.compression() {
            Compression::None => self.stored_size(),
            _ => self.fields.decoded_size.get(),
        }
    }

    /// The target that it is labelled with.
    pub fn target(&self) -> CudaTarget {
        let flags = self.flags();
        let suffix = if flags.contains(Flags::ARCHITECTURE) {
            Suffix::Architecture
        } else if flags.contains(Flags::FAMILY) {
            Suffix::Family
        } else {
            Suffix::Plain
        };
        CudaTarget::new(Sm::new(self.fields.sm.get() as u16), suffix)
    }

    /// How the payload is compressed.
    pub fn compression(&self) -> Compression {
        let flags = self.flags();
        if flags.contains(Flags::ZSTD) {
            Compression::Zstd
        } else if flags.contains(Flags::LZ4) {
            Compression::Lz4
        } else if flags.intersects(Flags::OLD_COMPRESSION | Flags::OTHER_COMPRESSION) {
            Compression::Unknown
        } else {
            Compression::None
        }
    }

    /// Whether the payload is scrambled, as LTO-IR is. Its header can be read, and nothing more.
    pub fn is_obfuscated(&self) -> bool {
        self.flags().contains(Flags::OBFUSCATED)
    }

    /// The source file's name, or the text of `--ident`.
    pub fn identifier(&self) -> Option<&'a str> {
        let text = self.text(self.identifier_range()?)?;
        if text.is_empty() { None } else { Some(text) }
    }

    /// For PTX and LTO-IR, the options to compile it with.
    pub fn options(&self) -> Option<&'a str> {
        if self.kind() == EntryKind::CUBIN {
            return None;
        }
        self.text(self.descriptor_range()?)
    }

    /// For a cubin of `sm_100` or later, the copy of its `.nv.compat` section.
    pub fn compat(&self) -> Option<&'a [u8]> {
        if self.kind() != EntryKind::CUBIN {
            return None;
        }
        // Here the NUL comes before the data, so the data ends one byte later than the range.
        let range = self.descriptor_range()?;
        let with_nul = self.header.get(range.start..=range.end)?;
        with_nul.strip_prefix(b"\0")
    }

    /// The image, as far as this header tells.
    ///
    /// A group has no image of its own: see its [`members`](Self::members).
    pub fn image(&self) -> Image {
        Image::new(self.requirement(), self.size())
            .with_storage(self.compression(), self.stored_size())
            .with_debug(self.flags().contains(Flags::DEBUG))
    }

    /// Decompresses the payload, which starts at `stored`.
    pub fn decode<'s>(&self, stored: &'s [u8], limits: &Limits) -> Result<Cow<'s, [u8]>, Error> {
        if self.is_obfuscated() {
            return Err(Error::new(ErrorKind::Encrypted, "the entry is obfuscated"));
        }
        limits.check(Limit::ImageSize, self.size())?;

        let length = self.unpadded_size().min(stored.len() as u64) as usize;
        compression::decode(self.compression(), &stored[..length], self.size())
    }

    fn requirement(&self) -> Requirement {
        let target = self.target();
        match self.kind() {
            EntryKind::CUBIN => Requirement::Cubin(self.cubin_requirement()),
            EntryKind::PTX | EntryKind::RELOCATABLE_PTX => Requirement::Ptx(self.ptx_requirement()),
            EntryKind::LTO_IR => Requirement::LtoIr(target),
            EntryKind::TILE_IR => Requirement::TileIr(target),
            _ if target.sm().number() < FIRST_SM => Requirement::Unknown(None),
            _ => Requirement::Unknown(Some(Target::Cuda(target))),
        }
    }

    fn cubin_requirement(&self) -> CubinRequirement {
        let target = self.target();
        let mut cubin = CubinRequirement::new(target);

        // CUDA 12 writes ELF ABI 8 only from sm_100 on, and CUDA 13 writes it for every GPU.
        let elf_abi = self.fields.code_minor.get();
        if elf_abi == 8 && target.sm().number() < 100 {
            cubin.toolkit = Some(Toolkit::any_of(13));
        }
        cubin
    }

    fn ptx_requirement(&self) -> PtxRequirement {
        let version = PtxVersion::new(self.fields.code_major.get(), self.fields.code_minor.get());
        let mut ptx = PtxRequirement::new(self.target(), version);
        if self.kind() == EntryKind::RELOCATABLE_PTX {
            ptx.faults.push(PtxFault::new(
                PtxFaultKind::Unknown,
                "--relocatable-ptx",
                "how drivers link relocatable PTX is not known",
            ));
        }
        ptx
    }

    pub(crate) fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.fields.flags.get())
    }

    fn text(&self, range: Range<usize>) -> Option<&'a str> {
        str::from_utf8(self.header.get(range)?).ok()
    }

    pub(crate) fn identifier_range(&self) -> Option<Range<usize>> {
        let span = self.fields.identifier;
        if span.offset == 0 { None } else { span.range() }
    }

    /// The header from its descriptor on.
    pub(crate) fn descriptor(&self) -> Option<&'a [u8]> {
        match self.fields.descriptor_offset.get() {
            0 => None,
            offset => self.header.get(offset as usize..),
        }
    }

    /// Where the data lies that the descriptor points at.
    pub(crate) fn descriptor_range(&self) -> Option<Range<usize>> {
        let (span, _) = Span::read_from_prefix(self.descriptor()?).ok()?;
        span.range()
    }
}

pub(crate) fn damaged(cause: &str) -> Error {
    let message = format!("damaged fat binary entry: {cause}");
    Error::new(ErrorKind::Damaged, message).placed_at(0)
}

fn cut_short() -> Error {
    let message = "the fat binary ends inside an entry's header";
    Error::new(ErrorKind::Truncated, message).placed_at(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::EntryBuilder;

    const TEXT: &[u8] = b".version 8.7 .target sm_80";

    fn ptx() -> EntryBuilder {
        EntryBuilder::new(EntryKind::PTX, 80, TEXT)
    }

    fn cubin(sm: u32) -> EntryBuilder {
        EntryBuilder::new(EntryKind::CUBIN, sm, b"\x7fELF")
    }

    fn lz4_ptx() -> EntryBuilder {
        let stream = lz4_flex::compress(TEXT);
        EntryBuilder::compressed(EntryKind::PTX, 80, Flags::LZ4, &stream, TEXT.len())
    }

    fn parse(entry: EntryBuilder) -> Result<Entry<'static>, ErrorKind> {
        Entry::parse(entry.finish().leak()).map_err(|error| error.kind())
    }

    fn requirement(entry: EntryBuilder) -> Requirement {
        parse(entry).unwrap().requirement()
    }

    fn decode(entry: EntryBuilder, limits: Limits) -> Result<Vec<u8>, ErrorKind> {
        let bytes = entry.finish();
        let entry = Entry::parse(&bytes).unwrap();
        let decoded = entry.decode(&bytes[entry.header_size()..], &limits);
        decoded.map(Cow::into_owned).map_err(|error| error.kind())
    }

    #[test]
    fn the_suffix_comes_from_the_flags() {
        let target = |flags| parse(cubin(100).with_flags(flags)).unwrap().target();
        assert_eq!(target(Flags::empty()).to_string(), "sm_100");
        assert_eq!(target(Flags::ARCHITECTURE).to_string(), "sm_100a");
        assert_eq!(target(Flags::FAMILY).to_string(), "sm_100f");
    }

    #[test]
    fn the_compression_comes_from_the_flags() {
        let method = |flags| parse(ptx().with_flags(flags)).unwrap().compression();
        assert_eq!(method(Flags::empty()), Compression::None);
        assert_eq!(method(Flags::LZ4), Compression::Lz4);
        assert_eq!(method(Flags::ZSTD), Compression::Zstd);
        assert_eq!(method(Flags::OLD_COMPRESSION), Compression::Unknown);
    }

    #[test]
    fn the_tail_holds_the_identifier_and_the_options() {
        let entry = parse(ptx().with_identifier("a.cu").with_options("-O3")).unwrap();
        assert_eq!(entry.identifier(), Some("a.cu"));
        assert_eq!(entry.options(), Some("-O3"));
        assert_eq!(entry.compat(), None);
    }

    #[test]
    fn the_descriptor_of_a_cubin_is_its_compat_section() {
        let entry = parse(cubin(100).with_compat(&[2, 9, 1, 0])).unwrap();
        assert_eq!(entry.compat(), Some(&[2, 9, 1, 0][..]));
        assert_eq!(entry.options(), None);
    }

    #[test]
    fn an_identifier_is_not_read_from_beyond_the_header() {
        let mut entry = ptx().with_identifier("a.cu");
        entry.header.identifier.length.set(16);
        assert_eq!(parse(entry).unwrap().identifier(), None);
    }

    #[test]
    fn the_code_version_of_ptx_is_its_isa_version() {
        let expected = PtxRequirement::new("sm_80".parse().unwrap(), PtxVersion::new(8, 7));
        let entry = ptx().with_code_version(8, 7);
        assert_eq!(requirement(entry), Requirement::Ptx(expected));
    }

    #[test]
    fn relocatable_ptx_is_in_doubt() {
        let entry = parse(EntryBuilder::new(EntryKind::RELOCATABLE_PTX, 80, TEXT)).unwrap();
        assert_eq!(
            entry.ptx_requirement().faults[0].kind,
            PtxFaultKind::Unknown
        );
    }

    #[test]
    fn abi_8_implies_cuda_13_only_before_sm_100() {
        let toolkit = |sm, abi| {
            let entry = parse(cubin(sm).with_code_version(1, abi)).unwrap();
            entry.cubin_requirement().toolkit
        };
        assert_eq!(toolkit(90, 8), Some(Toolkit::any_of(13)));
        assert_eq!(toolkit(90, 7), None);
        assert_eq!(toolkit(100, 8), None);
    }

    #[test]
    fn an_unknown_kind_keeps_its_target_if_it_has_one() {
        let unknown = |sm| requirement(EntryBuilder::new(EntryKind(0x20), sm, b""));
        assert_eq!(unknown(90), Requirement::Unknown("sm_90".parse().ok()));
        assert_eq!(unknown(0), Requirement::Unknown(None));
    }

    #[test]
    fn a_cut_tail_is_truncated() {
        let bytes = ptx().with_identifier("a.cu").finish();
        let error = Entry::parse(&bytes[..size_of::<EntryHeader>()]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }

    #[test]
    fn a_header_shorter_than_its_fields_is_damaged() {
        let mut entry = ptx();
        entry.header.prefix.header_size.set(56);
        assert_eq!(parse(entry).unwrap_err(), ErrorKind::Damaged);
    }

    #[test]
    fn compressed_data_longer_than_the_payload_is_damaged() {
        let mut entry = lz4_ptx();
        entry.header.compressed_size.set(1000);
        assert_eq!(parse(entry).unwrap_err(), ErrorKind::Damaged);
    }

    #[test]
    fn a_target_of_four_digits_is_damaged() {
        assert_eq!(parse(cubin(1000)).unwrap_err(), ErrorKind::Damaged);
    }

    #[test]
    fn decoding_leaves_out_the_padding() {
        let entry = parse(lz4_ptx()).unwrap();
        assert!(entry.unpadded_size() < entry.stored_size());
        assert_eq!(decode(lz4_ptx(), Limits::default()).unwrap(), TEXT);
    }

    #[test]
    fn decoding_keeps_to_the_limit() {
        let limits = Limits::default().with(Limit::ImageSize, TEXT.len() as u64 - 1);
        assert_eq!(decode(lz4_ptx(), limits), Err(ErrorKind::Limit));
    }

    #[test]
    fn an_obfuscated_payload_is_not_decoded() {
        let entry = lz4_ptx().with_flags(Flags::OBFUSCATED);
        assert_eq!(decode(entry, Limits::default()), Err(ErrorKind::Encrypted));
    }
}
