//! A zip file from front to back, by its local headers. This also salvages one that is cut short.

use super::{DEFLATE, Digest, read_member};
use crate::archive::{cut_member, exactly, member_path};
use crate::read::budget::ReadWith;
use crate::read::found::{Context, Found};
use crate::source::input::Input;
use crate::{Error, ErrorKind, Limit};
use std::io::{BufReader, Read};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
const DIRECTORY_END: &[u8] = b"PK\x05\x06";
const WINDOW: u64 = 64 << 10;

fn field<const WIDTH: usize>(bytes: &[u8], at: usize) -> Option<u64> {
    let mut value = [0; 8];
    value[..WIDTH].copy_from_slice(bytes.get(at..at + WIDTH)?);
    Some(u64::from_le_bytes(value))
}

struct LocalHeader {
    name: Vec<u8>,
    method: u16,
    is_encrypted: bool,
    /// The checksum and the sizes then follow the data.
    has_descriptor: bool,
    stored_size: u64,
    stated: Digest,
    data_start: u64,
}

impl LocalHeader {
    fn read(input: &mut Input<'_>, at: u64) -> Option<Self> {
        let fixed = input.get(at, 30);
        let (name_length, extra_length) = (field::<2>(fixed, 26)?, field::<2>(fixed, 28)?);
        let header = input.get(at, 30 + name_length + extra_length);
        let (name, mut extra) = header[30..].split_at_checked(name_length as usize)?;
        let (mut stored_size, mut size) = (field::<4>(header, 18)?, field::<4>(header, 22)?);
        while let (Some(id), Some(length)) = (field::<2>(extra, 0), field::<2>(extra, 2)) {
            if let (1, 16.., Some(wide), Some(wide_stored)) =
                (id, length, field::<8>(extra, 4), field::<8>(extra, 12))
            {
                (size, stored_size) = (wide, wide_stored);
            }
            extra = extra.get(4 + length as usize..).unwrap_or_default();
        }
        Some(Self {
            name: name.to_vec(),
            method: field::<2>(header, 8)? as u16,
            is_encrypted: header[6] & 1 != 0,
            has_descriptor: header[6] & 8 != 0,
            stored_size,
            stated: Digest {
                crc: field::<4>(header, 14)? as u32,
                size,
            },
            data_start: at + 30 + name_length + extra_length,
        })
    }
}

/// Reads a descriptor, with or without its signature and narrow or wide, if it states `stored_size`.
fn descriptor(bytes: &[u8], stored_size: u64) -> Option<(Digest, u64)> {
    let start = if bytes.starts_with(DESCRIPTOR) { 4 } else { 0 };
    let crc = field::<4>(bytes, start)? as u32;
    let narrow = (
        field::<4>(bytes, start + 4),
        field::<4>(bytes, start + 8),
        start + 12,
    );
    let wide = (
        field::<8>(bytes, start + 4),
        field::<8>(bytes, start + 12),
        start + 20,
    );
    let is_followed_by_header = |length: usize| bytes.get(length..length + 2) == Some(b"PK");
    let fitting = [narrow, wide]
        .into_iter()
        .filter(|&(stored, ..)| stored == Some(stored_size));
    let (_, size, length) = fitting.min_by_key(|&(.., length)| !is_followed_by_header(length))?;
    Some((Digest { crc, size: size? }, length as u64))
}

/// Data of unstated length ends at the first signed descriptor that states the length so far.
fn until_descriptor<'i>(
    input: &'i mut Input<'_>,
    start: u64,
    position: &'i mut u64,
) -> impl Read + 'i {
    ReadWith(move |buffer: &mut [u8]| {
        let wanted = buffer.len().min(WINDOW as usize);
        let window = input.get(*position, wanted as u64 + 32);
        let is_end =
            |&at: &usize| descriptor(&window[at..], *position + at as u64 - start).is_some();
        let end = memchr::memmem::find_iter(window, DESCRIPTOR)
            .take_while(|&at| at < wanted)
            .find(is_end);
        if window.is_empty() {
            return Err(cut_member().into());
        }
        let count = end.unwrap_or(window.len()).min(wanted);
        buffer[..count].copy_from_slice(&window[..count]);
        *position += count as u64;
        Ok(count)
    })
}

/// Reads the member at `at`, and gives the offset after it.
fn member(
    context: Context<'_>,
    path: &str,
    input: &mut Input<'_>,
    at: u64,
    found: &mut Found,
) -> Result<u64, Error> {
    let cut = || {
        Error::new(
            ErrorKind::Truncated,
            "the zip archive ends inside a member's header",
        )
        .at(at)
    };
    let LocalHeader {
        name,
        method,
        is_encrypted,
        has_descriptor,
        stored_size,
        stated,
        data_start,
    } = LocalHeader::read(input, at).ok_or_else(cut)?;
    let member = member_path(context, path, &name)?;
    let mut end = data_start;
    let (mut contents, digest) = if !has_descriptor {
        end = data_start.saturating_add(stored_size);
        let data = BufReader::with_capacity(
            stored_size.clamp(1, WINDOW) as usize,
            exactly(input.cursor(data_start), stored_size),
        );
        read_member(context, &member, method, is_encrypted, data)
    } else if method == DEFLATE && !is_encrypted {
        let mut cursor = input.cursor(data_start);
        let read = read_member(context, &member, method, false, &mut cursor);
        end = cursor.position;
        read
    } else {
        let mut data = BufReader::with_capacity(
            WINDOW as usize,
            until_descriptor(input, data_start, &mut end),
        );
        let read = read_member(context, &member, method, is_encrypted, &mut data);
        // A failure here is the archive's end, which the caller finds.
        _ = std::io::copy(&mut data, &mut std::io::sink());
        read
    };
    let trailer = if has_descriptor {
        descriptor(input.get(end, 32), end - data_start)
    } else {
        Some((stated, 0))
    };
    let missing = || Error::new(ErrorKind::Damaged, "the member's checksum is missing");
    if let Some(Err(error)) = digest.map(|digest| digest.verify(trailer.ok_or_else(missing)?.0)) {
        contents.add_gap(&member, error);
    }
    found.add(contents);
    Ok(end.saturating_add(trailer.map_or(0, |(_, length)| length)))
}

/// The next header of any kind. Padding, an APK's signatures or damage can lie before it.
fn next_header(input: &mut Input<'_>, mut at: u64) -> Option<u64> {
    loop {
        let window = input.get(at, WINDOW);
        let is_header = |&within: &usize| {
            [LOCAL_HEADER, DIRECTORY_ENTRY, DIRECTORY_END]
                .iter()
                .any(|m| window[within..].starts_with(m))
        };
        match memchr::memchr_iter(b'P', window).find(is_header) {
            Some(within) => return Some(at + within as u64),
            None if (window.len() as u64) < WINDOW => return None,
            None => at += WINDOW - 3,
        }
    }
}

pub(crate) fn read_stream(
    context: Context<'_>,
    path: &str,
    input: &mut Input<'_>,
    found: &mut Found,
) -> Result<(), Error> {
    let (mut at, mut read, mut listed, mut is_closed) = (0, 0_u64, 0, false);
    while let Some(next) = next_header(input, at) {
        let header = input.get(next, 46);
        if header.starts_with(LOCAL_HEADER) {
            at = member(context, path, input, next, found)?.max(input.floor());
            (read, is_closed) = (read + 1, false);
        } else if header.starts_with(DIRECTORY_ENTRY) {
            at = next
                + 46
                + [28, 30, 32]
                    .into_iter()
                    .filter_map(|at| field::<2>(header, at))
                    .sum::<u64>();
            listed += 1;
        } else if listed == read && header.len() >= 22 {
            // Another archive may follow.
            (at, is_closed) = (next + 22 + field::<2>(header, 20).unwrap_or(0), true);
            let after = input.get(at, WINDOW);
            if !after.starts_with(LOCAL_HEADER) && after.iter().any(|&byte| byte != 0) {
                return Err(Error::new(
                    ErrorKind::Damaged,
                    "data follows the zip archive, and was not read",
                )
                .at(at));
            }
        } else if listed > 0 && header.len() >= 22 {
            let message = format!(
                "the zip archive lists {listed} members, and {read} were found; some are lost or overlap"
            );
            return Err(Error::new(ErrorKind::Damaged, message));
        } else {
            at = next + 4;
        }
        context.budget.spend(Limit::Members, 0)?;
    }
    is_closed.then_some(()).ok_or_else(|| {
        Error::new(
            ErrorKind::Truncated,
            "the zip archive is cut short, so members may be missing",
        )
    })
}
