//! Archives that follow something else: an installer's script, a launcher, or a damaged tar header.
//!
//! Programs and databases hold compressed data of their own, and the magic numbers of archives as
//! constants. So an archive counts only where a tool would have appended it.

use crate::archive::format::Format;
use crate::archive::tar_header;
use crate::host::Kind;
use crate::source::input::{Input, LOOKBACK};
use std::ops::Range;

const BLOCK: u64 = tar_header::SIZE as u64;

/// An archive that makes up the rest of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Carried {
    pub(crate) offset: u64,
    pub(crate) format: Format,
}

/// What may come before an archive in a file.
#[derive(Clone, Copy)]
pub(super) enum Carrier {
    /// A shell script or a batch file, such as those that makeself writes.
    Script,
    /// A program, which ends at this offset.
    Launcher {
        end: u64,
    },
    /// A block of zeros, which may have been the header of a tar file's first member.
    BlankBlock,
    /// It may be a tar file whose start was overwritten.
    UnknownData,
    Nothing,
}

impl Carrier {
    pub(super) fn of(host: Option<Kind>, input: &mut Input<'_>) -> Self {
        match host.map(Kind::end) {
            Some(Some(end)) => Self::Launcher { end },
            Some(None) => Self::Nothing,
            None if is_script(input.get(0, 5)) => Self::Script,
            None if input.count_zeros(0, BLOCK) == BLOCK => Self::BlankBlock,
            None => Self::UnknownData,
        }
    }

    /// Whether an archive after it can only be the rest of a damaged tar file.
    pub(super) fn is_damage(self) -> bool {
        matches!(self, Self::BlankBlock | Self::UnknownData)
    }

    /// Whether an archive other than tar could start in this range.
    pub(super) fn has_room_in(self, range: Range<u64>) -> bool {
        match self {
            Self::Script => true,
            Self::Launcher { end } => range.end > end,
            Self::BlankBlock => range.contains(&BLOCK),
            Self::UnknownData | Self::Nothing => false,
        }
    }

    /// The archive that starts at `offset`, if one does and this is a place for it.
    pub(super) fn archive_at(self, input: &mut Input<'_>, offset: u64) -> Option<Carried> {
        let own_end = match self {
            Self::Launcher { end } => end,
            Self::Script | Self::BlankBlock | Self::UnknownData => 0,
            Self::Nothing => return None,
        };
        let reach = offset.checked_sub(own_end)?.min(LOOKBACK / 2);
        let around = input.get(offset - reach, reach + Format::SNIFF_LENGTH);
        let (before, start) = around.split_at_checked(reach as usize)?;
        let format = Format::of(start).filter(|_| offset != 0)?;

        let is_first = offset - reach == own_end && before.iter().all(|&byte| byte == 0);
        let is_in_place = match self {
            Self::BlankBlock | Self::UnknownData => {
                let is_later_header = format == Format::Tar && tar_header::is_sound(start);
                offset.is_multiple_of(BLOCK) && (is_first || is_later_header)
            }
            _ => is_first || is_line_end(before) || is_beyond_chance(format, start),
        };
        is_in_place.then_some(Carried { offset, format })
    }
}

fn is_script(start: &[u8]) -> bool {
    start.starts_with(b"#!") || start.eq_ignore_ascii_case(b"@echo")
}

/// Whether the bytes end as a line of text does.
fn is_line_end(bytes: &[u8]) -> bool {
    const LOOKED_AT: usize = 8;
    let mut last = bytes.iter().rev().take(LOOKED_AT);
    bytes.ends_with(b"\n") && last.all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// Gigabytes of other data have every run of four bytes somewhere. These starts are longer.
fn is_beyond_chance(format: Format, start: &[u8]) -> bool {
    match format {
        // After the signature: a version up to 6.3, flags, and a small number for the method.
        Format::Zip => matches!(start, [b'P', _, _, _, ..=63, 0, _, ..=8, ..=99, 0, ..]),
        Format::Tar => tar_header::is_sound(start),
        Format::Xz | Format::Bzip2 | Format::Unsupported(_) => true,
        Format::Ar | Format::Gzip | Format::Zstd | Format::Lz4 => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    fn format_after(carrier: Carrier, before: &[u8], archive: &str) -> Option<Format> {
        let file = [before, &corpus_file(archive)].concat();
        let carried = carrier.archive_at(&mut Input::memory(&file), before.len() as u64);
        carried.map(|carried| carried.format)
    }

    #[test]
    fn a_compressed_file_counts_only_on_a_line_of_its_own() {
        let after = |script| format_after(Carrier::Script, script, "archives/k.tar.gz");
        assert_eq!(after(b"#!/bin/sh\nexit 0\n"), Some(Format::Gzip));
        assert_eq!(after(b"#!/bin/sh\nmagic='"), None);
    }

    #[test]
    fn an_archive_within_a_program_is_the_programs_own_data() {
        let after = |end| format_after(Carrier::Launcher { end }, &[1; 100], "archives/k.zip");
        assert_eq!(after(101), None);
        assert_eq!(after(100), Some(Format::Zip));
    }

    #[test]
    fn only_an_unmistakable_archive_may_follow_a_launchers_other_data() {
        let after = |archive| format_after(Carrier::Launcher { end: 50 }, &[1; 100], archive);
        assert_eq!(after("archives/k.zip"), Some(Format::Zip));
        assert_eq!(after("archives/k.tar.zst"), None);
    }

    #[test]
    fn other_data_holds_an_archive_only_after_a_wiped_tar_header() {
        let after = |before| format_after(Carrier::UnknownData, before, "archives/k.zip");
        assert_eq!(after(&[0; 512]), Some(Format::Zip));
        assert_eq!(after(&[1; 512]), None);
    }
}
