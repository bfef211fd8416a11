//! Takes images out of an offload bundle, which may be compressed as a whole.

use super::fat_binary::changed_meanwhile;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use gpuport_core::{Compression, Error, Limit, Limits};
use gpuport_fatbin::compression::{self, Effort};
use gpuport_offload::{CompressedBundle, Entry, bundle_entries, retain_in_bundle};
use md5::{Digest, Md5};
use std::collections::HashSet;
use std::io::Read;

/// A bundle that has been decompressed and pruned.
pub(super) struct PrunedBundle {
    plain: Vec<u8>,
    /// The header that it had, if it was compressed.
    header: Option<CompressedBundle>,
}

impl PrunedBundle {
    /// `keep` has an element for each image of the module.
    pub(super) fn of(bytes: &[u8], keep: &[bool], limits: &Limits) -> Result<Self, Error> {
        let header = CompressedBundle::parse(bytes).ok();
        let plain = match header {
            Some(header) => retain(&decompress(bytes, header, limits)?, keep)?,
            None => retain(bytes, keep)?,
        };
        Ok(Self { plain, header })
    }

    pub(super) fn is_compressed(&self) -> bool {
        self.header.is_some()
    }

    /// Its bytes, compressed as the original was.
    pub(super) fn pack(&self, effort: Effort) -> Result<Vec<u8>, Error> {
        let Some(header) = self.header else {
            return Ok(self.plain.clone());
        };
        let mut stream = Vec::new();
        if header.compression == Compression::Zlib {
            ZlibEncoder::new(&self.plain[..], flate2::Compression::best())
                .read_to_end(&mut stream)?;
        } else {
            stream = compression::encode(header.compression, &self.plain, effort)?;
        }
        header.with_stream(&stream, self.plain.len() as u64, hash(&self.plain))
    }
}

fn decompress(bytes: &[u8], header: CompressedBundle, limits: &Limits) -> Result<Vec<u8>, Error> {
    limits.check(Limit::ImageSize, header.size)?;
    let stream = &bytes[header.header_size as usize..];
    if header.compression != Compression::Zlib {
        return Ok(compression::decode(header.compression, stream, header.size)?.into_owned());
    }
    let mut plain = Vec::new();
    ZlibDecoder::new(stream)
        .take(header.size)
        .read_to_end(&mut plain)?;
    Ok(plain)
}

fn retain(plain: &[u8], keep: &[bool]) -> Result<Vec<u8>, Error> {
    // A module has the images of these entries, in the order of their offsets.
    let holds_image = |entry: &Entry| !entry.label().is_host() && entry.size() > 0;
    let mut images = bundle_entries(plain)?;
    images.retain(holds_image);
    images.sort_by_key(Entry::offset);
    if images.len() != keep.len() {
        return Err(changed_meanwhile());
    }

    let unwanted = images.iter().zip(keep).filter(|(_, keep)| !**keep);
    let unwanted: HashSet<u64> = unwanted.map(|(entry, _)| entry.offset()).collect();
    retain_in_bundle(plain, |entry| {
        !holds_image(entry) || !unwanted.contains(&entry.offset())
    })
}

/// What a compressed bundle's header holds: the start of the plain bundle's MD5.
fn hash(plain: &[u8]) -> [u8; 8] {
    let digest = Md5::digest(plain);
    digest.first_chunk().copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    #[test]
    fn the_hash_is_the_one_that_clang_writes() {
        let bytes = corpus_file("offload/hip-v3.ccob");
        let header = CompressedBundle::parse(&bytes).unwrap();
        let plain = decompress(&bytes, header, &Limits::default()).unwrap();
        assert!(bytes[..header.header_size as usize].ends_with(&hash(&plain)));
    }
}
