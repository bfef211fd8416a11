//! A fat binary as a list of entries that can be changed and written.

use crate::container::{HEADER_SIZE, entries};
use crate::layout::ContainerHeader;
use crate::stored_entry::StoredEntry;
use gpuport_core::Error;
use zerocopy::IntoBytes;

/// A fat binary that is being built or changed.
///
/// Entries that are not changed borrow from the input, and are written back byte for byte.
///
/// ```
/// use gpuport_core::{Compression, Limits, PtxVersion};
/// use gpuport_fatbin::compression::Effort;
/// use gpuport_fatbin::{FatBinary, StoredEntry};
///
/// let mut built = FatBinary::new();
/// for target in ["sm_80", "sm_90"] {
///     let text = format!(".version 8.0\n.target {target}\n.address_size 64\n");
///     let ptx = StoredEntry::ptx(target.parse()?, PtxVersion::new(8, 0), text.as_bytes())?;
///     built.push(ptx.with_compression(Compression::Lz4, Effort::Low, &Limits::default())?);
/// }
/// let bytes = built.to_bytes();
///
/// let mut changed = FatBinary::parse(&bytes)?;
/// assert_eq!(changed.to_bytes(), bytes);
/// changed.retain(|stored| stored.entry().target().to_string() == "sm_90");
/// assert_eq!(changed.entries().len(), 1);
/// # Ok::<(), gpuport_fatbin::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FatBinary<'a> {
    entries: Vec<StoredEntry<'a>>,
}

impl<'a> FatBinary<'a> {
    /// A fat binary with no entries.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the fat binary at the start of `bytes`. Nothing is decompressed.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut binary = Self::new();
        for stored in entries(bytes)? {
            let (entry, payload) = stored?;
            binary.push(StoredEntry::borrowed(entry, payload));
        }
        Ok(binary)
    }

    /// Its entries, in file order. The order matters, since it settles the driver's ties.
    pub fn entries(&self) -> &[StoredEntry<'a>] {
        &self.entries
    }

    /// Its entries, to be replaced.
    pub fn entries_mut(&mut self) -> &mut [StoredEntry<'a>] {
        &mut self.entries
    }

    /// Takes it apart.
    pub fn into_entries(self) -> Vec<StoredEntry<'a>> {
        self.entries
    }

    /// Adds an entry at the end.
    pub fn push(&mut self, entry: StoredEntry<'a>) {
        self.entries.push(entry);
    }

    /// Keeps only these entries.
    pub fn retain(&mut self, keep: impl FnMut(&StoredEntry<'a>) -> bool) {
        self.entries.retain(keep);
    }

    /// The length of [`to_bytes`](Self::to_bytes).
    pub fn size(&self) -> u64 {
        HEADER_SIZE as u64 + self.entries_size()
    }

    /// The header and the entries.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size() as usize);
        bytes.extend_from_slice(ContainerHeader::new(self.entries_size()).as_bytes());
        for stored in &self.entries {
            bytes.extend_from_slice(stored.entry().header);
            bytes.extend_from_slice(stored.payload());
        }
        bytes
    }

    fn entries_size(&self) -> u64 {
        let size = |stored: &StoredEntry<'_>| stored.entry().header_size() + stored.payload().len();
        self.entries.iter().map(|each| size(each) as u64).sum()
    }
}

impl<'a> FromIterator<StoredEntry<'a>> for FatBinary<'a> {
    fn from_iter<I: IntoIterator<Item = StoredEntry<'a>>>(entries: I) -> Self {
        Self {
            entries: entries.into_iter().collect(),
        }
    }
}
