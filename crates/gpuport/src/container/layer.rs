//! What a tar file would do to the layers below it.
//!
//! Any tar may prove to be a layer, so this is kept small: a hash for each entry, and no names but
//! those of hard links.

use crate::archive::entry::Entry;
use crate::read::memory;
use crate::source::input::Input;
use crate::source::paths::{Link, SEPARATORS, folder_of, resolve};
use gpuport_core::member_path;
use siphasher::sip128::SipHasher13;
use std::collections::{HashMap, HashSet};

/// `.wh.NAME` deletes `NAME` from the layers below.
const WHITEOUT_PREFIX: &str = ".wh.";
/// It deletes all that the layers below have in its folder.
const OPAQUE_WHITEOUT: &str = ".wh..wh..opq";
/// An empty tar is nothing but zeros, padded to this length at most.
const MAX_EMPTY_LENGTH: u64 = 10240;

/// Stands for a path within an image. It is too long for two paths to share by chance or by design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key([u8; 16]);

impl Key {
    const ROOT: Self = Self([0; 16]);

    fn of(name: &str) -> Self {
        Self::along(name).last().unwrap_or(Self::ROOT)
    }

    /// The keys of the root, of each folder, and last of the name itself.
    pub(super) fn along(name: &str) -> impl Iterator<Item = Self> {
        let mut parts = name.split('/').filter(|part| !matches!(*part, "" | "."));
        std::iter::successors(Some(Self::ROOT), move |key| Some(key.child(parts.next()?)))
    }

    fn child(self, name: &str) -> Self {
        let hasher = SipHasher13::new_with_key(&self.0);
        Self(hasher.hash(name.as_bytes()).as_bytes())
    }
}

/// What an entry does to what the layers below have at its path.
#[derive(Clone, Copy)]
enum Effect {
    /// A file, a link or a whiteout takes the place of a file or of a whole folder.
    Replaces,
    /// A folder takes the place of a file, and merges with a folder.
    MakesFolder,
    Empties,
}

pub(crate) struct Layer {
    pub(super) path: String,
    effects: Vec<(Key, Effect)>,
    /// The further names of each file, by the key of the name that it is stored under.
    hard_links: HashMap<Key, Vec<String>>,
}

impl Layer {
    pub(crate) fn new(path: &str) -> Self {
        Self {
            path: path.into(),
            effects: Vec::new(),
            hard_links: HashMap::new(),
        }
    }

    /// A layer without entries has no header to tell it by, so its name must do.
    pub(crate) fn empty(path: &str, input: &mut Input<'_>) -> Option<Self> {
        if !is_named_like_layer(path) {
            return None;
        }
        let bytes = input.get(0, MAX_EMPTY_LENGTH + 1);
        let is_short = bytes.len() as u64 <= MAX_EMPTY_LENGTH;
        // No bytes at all are what a failed download leaves.
        let is_zeros = !bytes.is_empty() && bytes.iter().all(|&byte| byte == 0);
        (is_short && is_zeros).then(|| Self::new(path))
    }

    /// What [adding](Self::add) an entry takes in memory.
    pub(crate) fn memory_for(name: &str, entry: Entry<'_>) -> u64 {
        let effect = size_of::<(Key, Effect)>() as u64;
        match entry {
            Entry::HardLink(_) => effect + memory::of_path(name),
            Entry::Folder | Entry::File | Entry::SymbolicLink(_) => effect,
        }
    }

    pub(crate) fn add(&mut self, name: &str, entry: Entry<'_>) {
        match entry {
            Entry::Folder => self.add_effect(name, Key::of(name), Effect::MakesFolder),
            Entry::File | Entry::SymbolicLink(_) => self.add_file(name),
            Entry::HardLink(target) => {
                self.add_file(name);
                let names = self.hard_links.entry(Key::of(target)).or_default();
                names.push(name.into());
            }
        }
    }

    fn add_file(&mut self, name: &str) {
        let (folder, file_name) = name.rsplit_once('/').unwrap_or(("", name));
        let folder = Key::of(folder);
        if file_name == OPAQUE_WHITEOUT {
            self.add_effect(name, folder, Effect::Empties);
        } else {
            let replaced = file_name.strip_prefix(WHITEOUT_PREFIX).unwrap_or(file_name);
            self.add_effect(name, folder.child(replaced), Effect::Replaces);
        }
    }

    fn add_effect(&mut self, name: &str, key: Key, effect: Effect) {
        // Two names that are not UTF-8 can read alike, and one must not delete the other.
        if !name.contains(char::REPLACEMENT_CHARACTER) {
            self.effects.push((key, effect));
        }
    }

    /// All names of the file that is stored as `name`, starting with that one.
    pub(super) fn names_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let links = self.hard_links.get(&Key::of(name)).into_iter().flatten();
        [name].into_iter().chain(links.map(String::as_str))
    }

    /// What the layer hides, as far as that touches these keys.
    pub(super) fn mask(&self, keys: &HashSet<Key>) -> Mask {
        let mut mask = Mask::default();
        for &(key, effect) in self.effects.iter().filter(|(key, _)| keys.contains(key)) {
            if matches!(effect, Effect::Replaces | Effect::MakesFolder) {
                mask.files.insert(key);
            }
            if matches!(effect, Effect::Replaces | Effect::Empties) {
                mask.folders.insert(key);
            }
        }
        mask
    }
}

/// What one or more layers hide of those below them.
#[derive(Default)]
pub(super) struct Mask {
    files: HashSet<Key>,
    /// The folders whose contents are hidden.
    folders: HashSet<Key>,
}

impl Mask {
    pub(super) fn hides(&self, name: &str) -> bool {
        let mut keys = Key::along(name).peekable();
        while let Some(key) = keys.next() {
            let is_folder = keys.peek().is_some();
            let hidden = if is_folder {
                &self.folders
            } else {
                &self.files
            };
            if hidden.contains(&key) {
                return true;
            }
        }
        false
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.files.extend(&other.files);
        self.folders.extend(&other.folders);
    }

    pub(super) fn size(&self) -> usize {
        self.files.len() + self.folders.len()
    }
}

/// The entry at `path` as a link, if a manifest may list it as a layer. `top` is the path of its
/// archive, with the separator.
pub(crate) fn link_to_layer(top: &str, path: &str, entry: Entry<'_>) -> Option<Link> {
    let (folder, target) = match entry {
        Entry::SymbolicLink(target) => (folder_of(path), target),
        Entry::HardLink(target) => (top, target),
        Entry::Folder | Entry::File => return None,
    };
    is_named_like_layer(path).then(|| Link {
        path: path.into(),
        target: resolve(folder, target),
    })
}

/// As in `ID/layer.tar`, `DIGEST.tar.gz` and `blobs/sha256/DIGEST`.
pub(super) fn is_named_like_layer(path: &str) -> bool {
    member_path::file_name(path).contains(".tar") || is_blob(path)
}

/// Whether the path ends in `blobs/ALGORITHM/DIGEST`.
pub(super) fn is_blob(path: &str) -> bool {
    let algorithm = folder_of(path).trim_end_matches(SEPARATORS);
    let blobs = folder_of(algorithm).trim_end_matches(SEPARATORS);
    member_path::file_name(blobs) == "blobs"
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a layer with this one entry hides `name`. A folder is written with a closing `/`.
    fn hides(entry: &str, name: &str) -> bool {
        let mut layer = Layer::new("layer.tar");
        if entry.ends_with('/') {
            layer.add(entry, Entry::Folder);
        } else {
            layer.add(entry, Entry::File);
        }
        layer.mask(&Key::along(name).collect()).hides(name)
    }

    #[test]
    fn a_file_replaces_a_file_or_a_folder_however_its_path_is_spelled() {
        assert!(hides("/opt/./k.so", "opt/k.so"));
        assert!(hides("opt", "opt/lib/k.so"));
        assert!(!hides("opt/k", "opt/k.so"));
    }

    #[test]
    fn a_folder_replaces_a_file_and_merges_with_a_folder() {
        assert!(hides("opt/k/", "opt/k"));
        assert!(!hides("opt/", "opt/k"));
    }

    #[test]
    fn a_whiteout_deletes_a_file_or_a_folder() {
        assert!(hides("opt/.wh.k.so", "opt/k.so"));
        assert!(hides(".wh.opt", "opt/lib/k.so"));
        assert!(!hides(".wh.k.so", "opt/k.so"));
    }

    #[test]
    fn an_opaque_whiteout_empties_only_its_folder() {
        assert!(hides("opt/.wh..wh..opq", "opt/lib/k.so"));
        assert!(hides(".wh..wh..opq", "k.so"));
        assert!(!hides("opt/.wh..wh..opq", "usr/k.so"));
    }

    #[test]
    fn a_name_that_was_not_utf8_hides_nothing() {
        assert!(!hides("k\u{fffd}", "k\u{fffd}"));
    }
}
