//! Finding which file of a new build stands for which file of an old one.
//!
//! Paths change between builds, so files are paired in passes, each less demanding than the one
//! before. A pass sees only what is still unpaired, so a loose match never takes a file that has a
//! close one. The files of a package that both builds have are paired only with each other.
//!
//! From `k-1.0.whl` to `k-2.0.whl`:
//!
//! | Old member | New member | Paired by |
//! | --- | --- | --- |
//! | `k/cuda/_C.so` | `k/cuda/_C.so` | the same folder and name |
//! | `k/ops.so` | `k/lib/ops.so` | the same name |
//! | `k.libs/libnccl-1a2b3c4d.so.2` | `k.libs/libnccl-9f8e7d6c.so.3` | a similar path |

use super::packages::{Packages, Realm};
use gpuport_core::{File, member_path};
use std::collections::{HashMap, VecDeque};

/// A file and its counterpart. A file that was added or removed has none.
pub(super) struct Pair<'a> {
    pub(super) old: Option<&'a File>,
    pub(super) new: Option<&'a File>,
}

/// The end of a path that a pass compares.
#[derive(Clone, Copy)]
enum Tail {
    /// The name and three folders. What is further up tends to say where the build was put.
    Path,
    FolderAndName,
    Name,
}

impl Tail {
    /// The names in this end of the path, last first. An archive counts as a folder.
    fn of(self, path: &str) -> impl Iterator<Item = &str> {
        let count = match self {
            Self::Path => 4,
            Self::FolderAndName => 2,
            Self::Name => 1,
        };
        path.rsplit(member_path::SEPARATOR)
            .flat_map(|within_archive| within_archive.rsplit(['/', '\\']))
            .take(count)
    }
}

/// What two paths must have in common for their files to be paired.
#[derive(Clone, Copy)]
enum Pass {
    /// Every character.
    Same(Tail),
    /// The words, without hashes, numbers and punctuation.
    Similar(Tail),
}

const PASSES: [Pass; 6] = [
    Pass::Same(Tail::Path),
    Pass::Same(Tail::FolderAndName),
    Pass::Same(Tail::Name),
    Pass::Similar(Tail::Path),
    Pass::Similar(Tail::FolderAndName),
    Pass::Similar(Tail::Name),
];

/// A value that is equal for the files that a pass pairs.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    realm: Realm,
    words: Vec<&'a str>,
}

impl Pass {
    fn key(self, path: &str, realm: Realm) -> Key<'_> {
        let words = match self {
            Self::Same(tail) => tail.of(path).collect(),
            Self::Similar(tail) => tail.of(path).flat_map(lasting_words).collect(),
        };
        Key { realm, words }
    }
}

/// The words of a name that outlast a build: `libfoo` and `so` of `libfoo-1a2b3c4d.so.12`.
fn lasting_words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !is_hash(word))
        .flat_map(|word| word.split(|c: char| c.is_ascii_digit()))
        .filter(|word| !word.is_empty())
}

fn is_hash(word: &str) -> bool {
    const MIN_DIGITS: usize = 6;
    word.len() >= MIN_DIGITS && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Pairs the files of two builds: the old files in their order, then the added ones in theirs.
pub(super) fn pair<'a>(old: &'a [File], new: &'a [File], packages: &Packages<'_>) -> Vec<Pair<'a>> {
    // Someone who compares one file with one file means those two, whatever their names.
    if let ([old], [new]) = (old, new)
        && packages.realm_of_old(old) == packages.realm_of_new(new)
    {
        return vec![Pair {
            old: Some(old),
            new: Some(new),
        }];
    }

    let mut pairs = Vec::new();
    for file in old {
        pairs.push(Pair {
            old: Some(file),
            new: None,
        });
    }

    let mut unpaired: Vec<&File> = new.iter().collect();
    for pass in PASSES {
        unpaired = run_pass(pass, packages, &mut pairs, unpaired);
    }

    for file in unpaired {
        pairs.push(Pair {
            old: None,
            new: Some(file),
        });
    }
    pairs
}

/// Gives each new file to the first old file that matches and is still alone. Returns the rest.
fn run_pass<'a>(
    pass: Pass,
    packages: &Packages<'_>,
    pairs: &mut [Pair<'a>],
    new_files: Vec<&'a File>,
) -> Vec<&'a File> {
    let mut waiting: HashMap<Key<'_>, VecDeque<&mut Pair<'a>>> = HashMap::new();
    for pair in pairs {
        if let Some(old) = pair.old
            && pair.new.is_none()
        {
            let key = pass.key(old.path(), packages.realm_of_old(old));
            waiting.entry(key).or_default().push_back(pair);
        }
    }

    let mut unpaired = Vec::new();
    for file in new_files {
        let candidates = waiting.get_mut(&pass.key(file.path(), packages.realm_of_new(file)));
        match candidates.and_then(VecDeque::pop_front) {
            Some(pair) => pair.new = Some(file),
            None => unpaired.push(file),
        }
    }
    unpaired
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::file;
    use gpuport_core::Statement;

    fn files(paths: &[&str]) -> Vec<File> {
        paths.iter().map(|path| file(path, Vec::new())).collect()
    }

    /// Each pair as `old -> new`.
    fn paired(old: &[&str], new: &[&str]) -> Vec<String> {
        let describe = |pair: Pair<'_>| {
            let old = pair.old.map_or("none", File::path);
            let new = pair.new.map_or("none", File::path);
            format!("{old} -> {new}")
        };
        let old = files(old);
        let new = files(new);
        let nothing = Statement::default();
        let packages = Packages::pair(&nothing, &nothing);
        pair(&old, &new, &packages)
            .into_iter()
            .map(describe)
            .collect()
    }

    #[test]
    fn one_file_is_paired_with_one_file_whatever_their_names() {
        assert_eq!(paired(&["a.so"], &["b.dll"]), ["a.so -> b.dll"]);
    }

    #[test]
    fn unrelated_files_are_removed_and_added() {
        assert_eq!(
            paired(&["a.so", "b.so"], &["c.so", "b.so"]),
            ["a.so -> none", "b.so -> b.so", "none -> c.so"]
        );
    }

    #[test]
    fn folders_tell_apart_files_of_one_name() {
        assert_eq!(
            paired(
                &["1.whl!/cuda/_C.so", "1.whl!/rocm/_C.so"],
                &["2.whl!/rocm/_C.so", "2.whl!/cuda/_C.so"]
            ),
            [
                "1.whl!/cuda/_C.so -> 2.whl!/cuda/_C.so",
                "1.whl!/rocm/_C.so -> 2.whl!/rocm/_C.so"
            ]
        );
    }

    #[test]
    fn backslashes_separate_folders_too() {
        assert_eq!(
            paired(
                &[r"old\cuda\_C.pyd", r"old\rocm\_C.pyd"],
                &["new/rocm/_C.pyd", "new/cuda/_C.pyd"]
            ),
            [
                r"old\cuda\_C.pyd -> new/cuda/_C.pyd",
                r"old\rocm\_C.pyd -> new/rocm/_C.pyd"
            ]
        );
    }

    #[test]
    fn a_moved_file_is_paired_by_its_name() {
        assert_eq!(
            paired(&["k/ops.so"], &["k/new.so", "k/lib/ops.so"]),
            ["k/ops.so -> k/lib/ops.so", "none -> k/new.so"]
        );
    }

    #[test]
    fn hashes_and_versions_are_overlooked() {
        assert_eq!(
            paired(
                &["libk-1a2b3c4d.so.12"],
                &["libz.so", "libk-9f8e7d6c.so.13"]
            ),
            [
                "libk-1a2b3c4d.so.12 -> libk-9f8e7d6c.so.13",
                "none -> libz.so"
            ]
        );
    }

    #[test]
    fn a_similar_name_never_takes_the_place_of_the_same_name() {
        assert_eq!(
            paired(&["k80.cubin", "k90.cubin"], &["k90.cubin", "k100.cubin"]),
            ["k80.cubin -> k100.cubin", "k90.cubin -> k90.cubin"]
        );
    }

    #[test]
    fn equally_good_matches_are_paired_in_order() {
        assert_eq!(
            paired(&["k1.so", "k2.so"], &["k3.so", "k4.so"]),
            ["k1.so -> k3.so", "k2.so -> k4.so"]
        );
    }
}
