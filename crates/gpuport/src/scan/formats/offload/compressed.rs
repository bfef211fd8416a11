//! Clang's compressed offload bundles: one stream that decodes to a plain bundle.

use super::entries::{self, Listed, MAX_TABLES, Share};
use crate::read::budget::Budget;
use crate::scan::draft::Draft;
use crate::scan::formats::shares::shares;
use crate::scan::inventory::Inventory;
use crate::scan::scanner::Scanner;
use crate::source::codec::cost::DecoderCost;
use crate::source::codec::metered::{decoding_error, metered};
use crate::source::codec::zstd_decoder::ZstdDecoder;
use crate::source::input::Input;
use gpuport_core::{Compression, Container, Error, ErrorKind, Image};
use gpuport_offload::{COMPRESSED_BUNDLE_MAGIC, CompressedBundle, Entry};
use std::io::{BufRead, Read};

/// The longest header, and the magic number of the stream after it.
const HEAD: u64 = 36;

pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    let head = scanner.input.get(at, HEAD);
    let header = match CompressedBundle::parse(head) {
        Ok(header) => header,
        Err(error) if at == 0 && may_have_version(head) => {
            let gap = Error::new(ErrorKind::Unsupported, error.message());
            scanner.inventory.gaps.add(gap.at(0));
            return Some(COMPRESSED_BUNDLE_MAGIC.len() as u64);
        }
        Err(_) => return None,
    };

    let inventory = &mut scanner.inventory;
    let mut draft = Draft::new(Container::OffloadBundle, at);
    draft.compressed_bundle_version = Some(header.version);
    let mut stream = scanner.input.cursor(at + header.header_size);
    if let Err(error) = read_stream(inventory, &mut draft, &mut stream, header, at) {
        draft.add_gap(inventory, error.placed_at(at));
    }
    let end = stream.position;

    // Version 1 does not state its length, which is known only now.
    if header.stored_size.is_none() {
        draft.images = with_shares(draft.images, header.compression, end - at);
    }
    draft.finish(inventory, end);
    Some(end)
}

/// Text can start with the letters of the magic, but has no zero where a version's high byte is.
fn may_have_version(head: &[u8]) -> bool {
    match head.get(COMPRESSED_BUNDLE_MAGIC.len()..) {
        Some([_, high, ..]) => *high == 0,
        _ => true,
    }
}

/// Adds the images as they are decompressed, so that only one is held at a time.
fn read_stream(
    inventory: &mut Inventory<'_>,
    draft: &mut Draft,
    stream: impl BufRead,
    header: CompressedBundle,
    offset: u64,
) -> Result<(), Error> {
    let budget = inventory.context.budget;
    let decoder = decoder(budget, header.compression, stream)?;
    let mut plain = Input::stream(metered(budget, "bundle", decoder));

    let table = gpuport_offload::bundle_entries(plain.get(0, MAX_TABLES));
    let table = entries::for_devices(budget, table);
    let entries = table.as_deref().unwrap_or_default();
    let sizes = entries.iter().map(Entry::size);
    let stored_sizes = shares(header.stored_size.unwrap_or(0), sizes);
    for (entry, stored_size) in entries.iter().zip(stored_sizes) {
        let mut listed = Listed::new(entry, 0);
        listed.share = Some(Share {
            compression: header.compression,
            stored_size,
            container_offset: offset,
        });
        listed.add_to(draft, inventory, &mut plain);
    }

    // A failure of the stream comes first, since a damaged table may be only its consequence.
    let remains = plain.finish();
    if let Some(error) = remains.error {
        return Err(error);
    }
    if remains.length != header.size || entries::furthest_end(&table?) > remains.length {
        let message = "the compressed bundle does not hold the bytes that it states";
        return Err(Error::new(ErrorKind::Damaged, message));
    }
    Ok(())
}

fn decoder<'a>(
    budget: &'a Budget,
    method: Compression,
    stream: impl BufRead + 'a,
) -> Result<Box<dyn Read + 'a>, Error> {
    let cost = match method {
        Compression::Zlib => DecoderCost::DEFLATE,
        _ => DecoderCost::ZSTD,
    };
    budget.count_work(cost.start)?;
    let stream = cost.input(budget, stream);

    if method == Compression::Zlib {
        return Ok(Box::new(flate2::bufread::ZlibDecoder::new(stream)));
    }
    let decoder = ZstdDecoder::new(stream).map_err(|error| decoding_error("bundle", error))?;
    Ok(Box::new(decoder))
}

fn with_shares(images: Vec<Image>, compression: Compression, stored_size: u64) -> Vec<Image> {
    let shares = shares(stored_size, images.iter().map(Image::size));
    let images = images.into_iter().zip(shares);
    images
        .map(|(image, share)| image.with_storage(compression, share))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_version_is_told_from_text() {
        let later = [&COMPRESSED_BUNDLE_MAGIC[..], &9_u16.to_le_bytes()].concat();
        assert!(may_have_version(&later));
        assert!(!may_have_version(b"CCOB is the magic"));
    }
}
