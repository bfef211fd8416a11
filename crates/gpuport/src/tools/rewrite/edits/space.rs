//! The place of a module in its file.

use gpuport_core::{Module, Pruning};
use gpuport_fatbin::note;

/// Up to this many zeros after a container are mere padding. More need a note that explains them.
const MOST_PADDING: u64 = 4096;

/// The bytes that a module takes, with any that an earlier rewrite freed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    pub(crate) length: u64,
    /// False if the module is the whole file. Otherwise host code holds the addresses of what
    /// follows, so nothing may move.
    pub(crate) is_fixed: bool,
}

impl Space {
    pub(crate) fn length_of(module: &Module) -> u64 {
        let freed = module.pruning().map_or(0, |pruning| pruning.room);
        module.size().saturating_add(freed)
    }

    /// The container with the note that must follow it, or `None` if the two do not fit.
    pub(super) fn fill(self, mut container: Vec<u8>, pruning: &Pruning) -> Option<Vec<u8>> {
        let room = if self.is_fixed {
            Some(self.length.checked_sub(container.len() as u64)?)
        } else {
            None
        };
        if pruning.removed.is_empty() && room.is_none_or(|room| room <= MOST_PADDING) {
            return Some(container);
        }

        // A kernel's name can be longer than a small image, and the note can do without it.
        let nameless = || Pruning {
            kernel: None,
            ..pruning.clone()
        };
        let note = note::write(pruning, room).or_else(|| note::write(&nameless(), room))?;
        container.extend(note);
        Some(container)
    }
}

/// What the note after this module has to say, before anything more is removed.
pub(super) fn pruning_so_far(module: &Module) -> Pruning {
    let earlier = module.pruning();
    Pruning {
        removed: earlier.map_or(Vec::new(), |earlier| earlier.removed.clone()),
        role: module.role(),
        is_idle: module.is_idle(),
        kernel: earlier.and_then(|earlier| earlier.kernel.clone()),
        room: 0,
    }
}
