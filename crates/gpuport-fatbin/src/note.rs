//! The note that fills the space after a container that has been made smaller.
//!
//! **Not part of the public API:** this module may change in any release.
//!
//! It is a fat binary of its own that nothing points at, so no driver sees it. Its one entry is
//! labelled as LTO-IR, the only kind that every release of cuobjdump steps over without listing a
//! cubin or PTX. The payload is text, and then zeros up to the end of the space:
//!
//! ```text
//! cubin sm_80 1218400      a removed image: its kind, its target and its size
//! ptx sm_80 4224768
//! role link-input          the module's role, unless it is loadable
//! idle                     the module had no kernel that does anything
//! kernel _Z3addPf          one of its kernels
//! ```

use crate::assemble::EntryBuilder;
use crate::container::{HEADER_SIZE, entries_size};
use crate::entry::Entry;
use crate::kind::EntryKind;
use crate::layout::{ContainerHeader, PADDING};
use gpuport_core::{
    AmdRequirement, CubinRequirement, Image, ImageKind, Pruning, PtxRequirement, PtxVersion,
    Requirement, Role,
};
use zerocopy::IntoBytes;

/// The options of the entry, which tell a note from real LTO-IR.
const MARK: &str = "gpuport";
/// cuobjdump stops at a target that it does not know, and all releases since 11.0 know this one.
const LABEL: u32 = 80;

/// The length of the two headers before the text.
pub const HEADERS_SIZE: usize = 96;
/// The text is never longer than this.
pub const LONGEST_TEXT: usize = 64 << 10;

/// The start of a note that is `room` bytes long, or as short as can be if that is `None`. Zeros
/// must follow up to its length. The result is `None` if the note does not fit.
pub fn write(pruning: &Pruning, room: Option<u64>) -> Option<Vec<u8>> {
    let mut text = text_of(pruning).into_bytes();
    text.resize(text.len().next_multiple_of(PADDING), 0);
    let least = (HEADERS_SIZE + text.len()) as u64;
    let length = room.unwrap_or(least);
    if length < least || text.len() > LONGEST_TEXT {
        return None;
    }

    let mut entry = EntryBuilder::new(EntryKind::LTO_IR, LABEL, &text).with_options(MARK);
    entry.header.stored_size.set(length - HEADERS_SIZE as u64);
    let header = ContainerHeader::new(length - HEADER_SIZE as u64);
    let note = [header.as_bytes(), &entry.finish()].concat();

    // A label can hold a number that is no target's name.
    read(&note)?;
    Some(note)
}

/// The length of the note that starts with these [`HEADERS_SIZE`] bytes, if one does.
pub fn length(start: &[u8]) -> Option<u64> {
    let length = entries_size(start).ok()?.checked_add(HEADER_SIZE as u64)?;
    let entry = Entry::parse(start.get(HEADER_SIZE..HEADERS_SIZE)?).ok()?;
    let is_note = entry.kind() == EntryKind::LTO_IR
        && entry.options() == Some(MARK)
        && entry.stored_size().checked_add(HEADERS_SIZE as u64) == Some(length);
    is_note.then_some(length)
}

/// Reads a note from its start, which must hold all of its text. `None` if it is damaged.
pub fn read(start: &[u8]) -> Option<Pruning> {
    let mut pruning = Pruning {
        room: length(start)?,
        ..Pruning::default()
    };
    let end = pruning.room.min(start.len() as u64) as usize;
    let text = start[HEADERS_SIZE..end].split(|&byte| byte == 0).next()?;

    for line in str::from_utf8(text).ok()?.lines() {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        match word {
            "role" => pruning.role = rest.parse().ok()?,
            "idle" => pruning.is_idle = true,
            "kernel" => pruning.kernel = Some(rest.into()),
            kind => pruning.removed.push(removed_image(kind, rest)?),
        }
    }
    Some(pruning)
}

fn text_of(pruning: &Pruning) -> String {
    let mut lines = Vec::new();
    for image in &pruning.removed {
        let target = image
            .target()
            .map_or("-".into(), |target| target.to_string());
        lines.push(format!("{} {target} {}", image.kind(), image.size()));
    }
    if pruning.role != Role::Loadable {
        lines.push(format!("role {}", pruning.role));
    }
    if pruning.is_idle {
        lines.push("idle".into());
    }
    if let Some(kernel) = &pruning.kernel
        && !kernel.contains(char::is_control)
    {
        lines.push(format!("kernel {kernel}"));
    }
    lines.join("\n")
}

/// Only the kind, the target and the size of such an image mean anything.
fn removed_image(kind: &str, rest: &str) -> Option<Image> {
    let (target, size) = rest.split_once(' ')?;
    let requirement = match kind.parse().ok()? {
        ImageKind::Cubin => Requirement::Cubin(CubinRequirement::new(target.parse().ok()?)),
        ImageKind::Ptx => {
            let version = PtxVersion::new(0, 0);
            Requirement::Ptx(PtxRequirement::new(target.parse().ok()?, version))
        }
        ImageKind::AmdCodeObject => {
            Requirement::AmdCodeObject(AmdRequirement::new(target.parse().ok()?, 0))
        }
        ImageKind::Spirv => Requirement::AmdSpirv,
        _ => return None,
    };
    Some(Image::new(requirement, size.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::fat_binary;

    fn pruning() -> Pruning {
        let images = [
            ("cubin", "sm_90a 1000"),
            ("amd-code-object", "gfx90a:xnack+ 8"),
        ];
        Pruning {
            removed: Vec::from(images.map(|(kind, rest)| removed_image(kind, rest).unwrap())),
            role: Role::LinkInput,
            is_idle: true,
            kernel: Some("k".into()),
            room: 4000,
        }
    }

    #[test]
    fn a_note_reads_back_as_it_was_written() {
        let note = write(&pruning(), Some(4000)).unwrap();
        assert_eq!(read(&note), Some(pruning()));
    }

    #[test]
    fn the_shortest_note_is_a_whole_fat_binary() {
        let note = write(&pruning(), None).unwrap();
        assert_eq!(length(&note), Some(note.len() as u64));
        assert_eq!(crate::entries(&note).unwrap().flatten().count(), 1);
    }

    #[test]
    fn a_note_is_not_cut_to_fit() {
        assert_eq!(write(&pruning(), Some(120)), None);
    }

    #[test]
    fn real_lto_ir_is_no_note() {
        let entry = EntryBuilder::new(EntryKind::LTO_IR, LABEL, b"code").with_options("-ftz=0");
        assert_eq!(length(&fat_binary(&entry.finish())), None);
    }
}
