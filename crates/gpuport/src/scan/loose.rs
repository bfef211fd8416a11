//! Code that no container holds: cubins and code objects, bare zstd frames, and PTX strings.

use super::Scan;
use super::cuda::bare_ptx;
use super::draft::{Draft, Stored};
use crate::source::input::LOOKBACK;
use crate::{Compression, Container, Error, Image, Limit, Requirement, Suffix};
use gpuport_cubin::{Cubin, Header};
use gpuport_ptx::{Source, ast::Statement};

pub(super) fn elf(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    let head = scan.input.get(at, 512);
    // A header alone can be a tool's template; a real file's says where its sections are.
    let has_sections = head
        .get(58..62)
        .is_some_and(|table| table[..2] == [64, 0] && table[2..] != [0, 0]);
    if at != 0 && !has_sections {
        return None;
    }
    #[cfg(feature = "offload")]
    if gpuport_offload::CodeObject::is_start(head) {
        return Some(super::offload::code_object(scan, at));
    }
    let header = Header::is_start(head).then(|| Header::parse(head))?;
    let largest = scan.found.context.budget.limits.get(Limit::ImageSize);
    let size = match &header {
        Ok(header) if header.size() <= largest => {
            header.size_with_sections(scan.input.get(at, header.size()))
        }
        _ => header.as_ref().map_or(64, Header::size),
    };
    Some(bare_cubin(scan, header, Stored::plain(at, size)))
}

fn bare_cubin(scan: &mut Scan<'_, '_>, header: Result<Header, Error>, stored: Stored) -> u64 {
    let (context, mut draft) = (
        scan.found.context,
        Draft::new(Container::Bare, stored.offset),
    );
    let requirement = header.and_then(|header| {
        let requirement = header.requirement();
        // From CUDA 13 on, only a section tells whether the target has the `a` suffix.
        let may_hide_suffix = requirement
            .toolkit
            .is_some_and(|toolkit| toolkit.major() >= 13)
            && requirement.target.sm().number() >= 90
            && requirement.target.suffix() == Suffix::Plain;
        if stored.compression == Compression::None || may_hide_suffix {
            return Cubin::parse(&stored.whole(context, &mut scan.input)?)?.requirement();
        }
        Ok(requirement)
    });
    match requirement {
        Ok(requirement) => {
            let image = Image::new(Requirement::Cubin(requirement), stored.size)
                .with_storage(stored.compression, stored.length);
            draft.add(&mut scan.found, &mut scan.input, image, stored);
            draft.finish(&mut scan.found, stored.offset + stored.length)
        }
        Err(error) => {
            scan.found.wasted(stored.length.min(1 << 20) as usize);
            scan.found
                .gap(Error::new(error.kind(), error.message()).at(stored.offset));
            stored.offset + 4
        }
    }
}

pub(super) fn zstd_frame(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    let mut stored = Stored {
        offset: at,
        length: u64::MAX,
        compression: Compression::Zstd,
        size: u64::MAX,
    };
    // This rules out most chance matches before a decoder is started.
    frame_header_length(scan.input.get(at, 18))?;
    let start = stored
        .start(scan.found.context, &mut scan.input, 512)
        .ok()?;
    let header = Header::is_start(&start).then(|| Header::parse(&start))?;
    stored.size = header.as_ref().map_or(0, Header::size);
    let header = scan
        .measure(at, |bytes, _| frame_length(bytes))
        .and_then(|length| {
            stored.length = length as u64;
            header
        });
    // The frame may hold padding after the cubin.
    stored.size = frame_content_size(scan.input.get(at, 18)).unwrap_or(stored.size);
    Some(bare_cubin(scan, header, stored))
}

/// Where a frame's content size lies in its header, which it ends (RFC 8878).
fn content_size_field(frame: &[u8]) -> Option<std::ops::Range<usize>> {
    let descriptor = frame.get(4).filter(|&descriptor| descriptor & 0x08 == 0)?;
    let is_single_segment = descriptor & 0x20 != 0;
    let start = 5 + usize::from(!is_single_segment) + [0, 1, 2, 4][usize::from(descriptor & 3)];
    Some(start..start + [is_single_segment.into(), 2, 4, 8][usize::from(descriptor >> 6)])
}

fn frame_header_length(frame: &[u8]) -> Option<usize> {
    content_size_field(frame).map(|field| field.end)
}

fn frame_content_size(frame: &[u8]) -> Option<u64> {
    let field = frame
        .get(content_size_field(frame)?)
        .filter(|field| !field.is_empty())?;
    let value = field
        .iter()
        .rev()
        .fold(0, |value, &byte| value << 8 | u64::from(byte));
    Some(if field.len() == 2 { value + 256 } else { value })
}

fn frame_length(frame: &[u8]) -> Option<usize> {
    let mut at = frame_header_length(frame)?;
    loop {
        let &[low, middle, high] = frame.get(at..)?.first_chunk()?;
        let is_run = low >> 1 & 3 == 1;
        at += 3 + if is_run {
            1
        } else {
            (u32::from_le_bytes([low, middle, high, 0]) >> 3) as usize
        };
        if low & 1 == 1 {
            let has_checksum = frame[4] & 0x04 != 0;
            return Some(at + if has_checksum { 4 } else { 0 }).filter(|&end| end <= frame.len());
        }
    }
}

/// A PTX string in a binary. It counts only if it has a kernel, and is not a tool's template.
pub(super) fn ptx_string(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let head = scan.input.get(at, 4096);
    if !matches!(head.get(8..10), Some([b' ' | b'\t', b'0'..=b'9'])) {
        return None;
    } else if Source::new(head).header().is_err() {
        scan.found.wasted(4096);
        return None;
    }
    // PTX that is quoted in a source file or a manual is not shipped code.
    let before = scan
        .input
        .get(at.saturating_sub(LOOKBACK), at.min(LOOKBACK));
    let lead = before.iter().rev().take_while(|byte| is_text(byte)).count();
    if scan.host.is_none() && lead == before.len() {
        return None;
    }
    let banner = memchr::memmem::rfind(&before[before.len() - lead..], b"//\n// Generated by")
        .map_or(0, |start| lead - start);
    let length = scan.measure(at, |bytes, is_all| {
        bytes
            .iter()
            .position(|byte| byte.is_ascii() && !is_text(byte))
            .or(is_all.then_some(bytes.len()))
    });
    let length = length.map_err(|error| scan.found.gap(error)).ok()?;
    let bytes = scan.input.get(at - banner as u64, (banner + length) as u64);
    // One byte for each, so that offsets into the text are offsets into the file.
    let ascii: Vec<u8> = bytes
        .iter()
        .map(|&byte| if byte.is_ascii() { byte } else { b'?' })
        .collect();
    let end = module_end(&Source::new(&ascii).with_limits(scan.found.context.budget.limits));
    scan.found.wasted(bytes.len() - end.unwrap_or(0));
    Some(bare_ptx(
        &mut scan.found,
        at - banner as u64,
        &bytes[..end?],
    ))
}

/// Rust's strings have no terminator, so other text may follow the last whole item.
fn module_end(source: &Source<'_>) -> Option<usize> {
    let (mut statements, mut end, mut has_kernel, mut versions) =
        (source.statements(), 0, false, 0);
    loop {
        let was_outside = statements.depth() == 0;
        let statement = match statements.next() {
            Some(Ok(statement)) => statement,
            Some(Err(_)) if was_outside => return has_kernel.then_some(end),
            // A fault within a kernel is to be reported, unless it is a template's placeholder.
            Some(Err(_)) => {
                let is_template = ["%s;", "%s ", "%s,", "%d", "${", "{}"]
                    .iter()
                    .any(|hole| source.text().contains(hole));
                return (has_kernel && !is_template).then_some(source.text().len());
            }
            None => return has_kernel.then_some(source.text().len()),
        };
        versions += usize::from(matches!(statement.node, Statement::Version(_)));
        if versions > 1 {
            return has_kernel.then_some(end);
        }
        has_kernel |= matches!(&statement.node, Statement::Function(function) if function.is_kernel() && function.has_body);
        if statements.depth() == 0 {
            end = statement.span().end;
        }
        statements.recycle(statement);
    }
}
