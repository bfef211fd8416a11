//! Copies one file, with its modules replaced. Only one module is in memory at a time.

use super::edits::edit::{Edited, Hindrance};
use super::edits::space::Space;
use super::outcome::{Obstacle, RepairedImage};
use super::plan::FilePlan;
use crate::read::budget::FREE_RATIO;
use crate::reader::Reader;
use gpuport_core::{Error, ErrorKind, Limit, Module};
use std::io::{self, Read, Write};

/// Whether a file that is a single container may change its length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Length {
    Free,
    /// As in a static library, whose index holds the offsets of its members.
    Fixed,
}

/// What became of one file's edits.
pub(super) struct Spliced {
    /// The file's position in the statement.
    pub(super) position: usize,
    /// The offsets of the modules that changed, in order.
    pub(super) changed: Vec<u64>,
    pub(super) repairs: Vec<RepairedImage>,
    pub(super) obstacles: Vec<Obstacle>,
}

/// Copies all of `input`, which starts at the start of the planned file.
pub(super) fn splice(
    plan: &FilePlan<'_>,
    length: Length,
    reader: &Reader,
    input: &mut impl Read,
    output: &mut impl Write,
) -> Result<Spliced, Error> {
    check_decoded_size(plan, reader)?;
    let path = plan.file.path();
    let mut spliced = Spliced {
        position: plan.position,
        changed: Vec::new(),
        repairs: Vec::new(),
        obstacles: Vec::new(),
    };

    let mut at = 0;
    let mut bytes = Vec::new();
    for edit in &plan.edits {
        let module = edit.module();
        let is_whole_file = module.offset() == 0 && plan.file.modules().len() == 1;
        let space = Space {
            length: Space::length_of(module),
            is_fixed: length == Length::Fixed || !is_whole_file,
        };
        let before = module.offset().checked_sub(at).ok_or_else(cut_short)?;
        copy_exactly(input, output, before)?;
        bytes.clear();
        copy_exactly(input, &mut bytes, module.size())?;
        at = module.offset() + module.size();

        let edited = edit.apply(&bytes, space, reader);
        match edited.map_err(|error| error.placed_at(module.offset()))? {
            Edited::Replaced(replacement) => {
                replace(&replacement.bytes, module, space, input, output)?;
                at = module.offset() + space.length;
                spliced.changed.push(module.offset());
                spliced.repairs.extend(replacement.repairs);
            }
            Edited::Unchanged => output.write_all(&bytes)?,
            Edited::Hindered(hindrance) => {
                output.write_all(&bytes)?;
                spliced.obstacles.push(obstacle(path, module, hindrance));
            }
        }
    }
    io::copy(input, output)?;
    Ok(spliced)
}

/// The reader decompresses little of most images, so its limit has not bounded this work yet.
fn check_decoded_size(plan: &FilePlan<'_>, reader: &Reader) -> Result<(), Error> {
    let mut decoded: u64 = 0;
    let mut stored: u64 = 0;
    for image in plan.edits.iter().flat_map(|edit| edit.module().images()) {
        decoded = decoded.saturating_add(image.size());
        stored = stored.saturating_add(image.stored_size());
    }
    let excess = decoded.saturating_sub(stored.saturating_mul(FREE_RATIO));
    reader.limits().check(Limit::DecodedSize, excess)
}

/// `input` stands after the old container, before any note.
fn replace(
    replacement: &[u8],
    module: &Module,
    space: Space,
    input: &mut impl Read,
    output: &mut impl Write,
) -> Result<(), Error> {
    copy_exactly(input, &mut io::sink(), space.length - module.size())?;
    output.write_all(replacement)?;
    if space.is_fixed {
        let zeros = space.length.saturating_sub(replacement.len() as u64);
        copy_exactly(&mut io::repeat(0), output, zeros)?;
    }
    Ok(())
}

fn obstacle(path: &str, module: &Module, hindrance: Hindrance) -> Obstacle {
    let no_room = "there is no room for the repaired code where the old code lies";
    let (message, missing_room) = match hindrance {
        Hindrance::Room(missing) => (no_room.to_owned(), Some(missing)),
        Hindrance::Image(message) => (message, None),
    };
    Obstacle {
        path: path.to_owned(),
        offset: module.offset(),
        message,
        missing_room,
    }
}

pub(super) fn copy_exactly(
    input: &mut impl Read,
    output: &mut impl Write,
    length: u64,
) -> Result<(), Error> {
    if io::copy(&mut input.take(length), output)? < length {
        return Err(cut_short());
    }
    Ok(())
}

fn cut_short() -> Error {
    let message = "it does not hold all that it did when it was first read";
    Error::new(ErrorKind::Truncated, message)
}
