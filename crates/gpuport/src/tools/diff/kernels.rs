//! Which kernels a file gained and lost between two builds.

use crate::text::demangle;
use gpuport_core::File;
use indexmap::{IndexMap, IndexSet};
use std::borrow::Cow;

/// What the mangled name of an anonymous namespace starts with.
const ANONYMOUS_NAMESPACE: &str = "_GLOBAL__N";

/// A file's kernels: for each one's [`lasting_name`], its mangled name.
type Kernels<'a> = IndexMap<Cow<'a, str>, &'a str>;

/// The mangled names of the kernels that only one of two files has.
pub(super) struct KernelChanges<'a> {
    pub(super) added: Vec<&'a str>,
    pub(super) removed: Vec<&'a str>,
}

impl<'a> KernelChanges<'a> {
    /// A file that is missing from one build has no kernels there.
    pub(super) fn between(old: Option<&'a File>, new: Option<&'a File>) -> Self {
        let old = old.map(kernels_of).unwrap_or_default();
        let new = new.map(kernels_of).unwrap_or_default();
        Self {
            added: only_in(&new, &old),
            removed: only_in(&old, &new),
        }
    }
}

fn kernels_of(file: &File) -> Kernels<'_> {
    // Each target repeats the same kernels, and demangling is slow, so repeats are dropped first.
    let mangled_names: IndexSet<&str> = file
        .images()
        .flat_map(|image| image.kernels().unwrap_or_default())
        .map(|kernel| kernel.name.as_str())
        .collect();

    mangled_names
        .into_iter()
        .map(|mangled| (lasting_name(mangled), mangled))
        .collect()
}

/// A name that is the same in every build.
///
/// nvcc puts a hash of the build into the name of an anonymous namespace. Demangling drops it.
fn lasting_name(mangled: &str) -> Cow<'_, str> {
    if mangled.contains(ANONYMOUS_NAMESPACE) {
        demangle(mangled)
    } else {
        Cow::Borrowed(mangled)
    }
}

fn only_in<'a>(these: &Kernels<'a>, others: &Kernels<'a>) -> Vec<&'a str> {
    these
        .iter()
        .filter(|(name, _)| !others.contains_key(*name))
        .map(|(_, &mangled)| mangled)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin_with_kernels, file};

    fn file_with(kernels: &[&str]) -> File {
        let images = vec![
            cubin_with_kernels("sm_80", kernels),
            cubin_with_kernels("sm_90", kernels),
        ];
        file("libk.so", images)
    }

    #[test]
    fn a_kernel_is_listed_once_however_many_targets_have_it() {
        let old = file_with(&["kept", "removed"]);
        let new = file_with(&["added", "kept"]);
        let changes = KernelChanges::between(Some(&old), Some(&new));
        assert_eq!(changes.added, ["added"]);
        assert_eq!(changes.removed, ["removed"]);
    }

    #[test]
    fn all_kernels_of_a_new_file_are_added() {
        let new = file_with(&["a", "b"]);
        assert_eq!(KernelChanges::between(None, Some(&new)).added, ["a", "b"]);
    }

    #[test]
    fn the_hash_in_an_anonymous_namespace_is_no_change() {
        let old = file_with(&["_ZN20_GLOBAL__N__1a2b3c4d4fillEPi"]);
        let new = file_with(&[
            "_ZN20_GLOBAL__N__9f8e7d6c4fillEPi",
            "_ZN20_GLOBAL__N__9f8e7d6c4copyEPi",
        ]);
        let changes = KernelChanges::between(Some(&old), Some(&new));
        assert_eq!(changes.added, ["_ZN20_GLOBAL__N__9f8e7d6c4copyEPi"]);
        assert_eq!(changes.removed, [""; 0]);
    }
}
