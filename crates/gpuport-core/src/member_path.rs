//! How the path of an archive's member is spelled, and which paths a glob matches.
//!
//! A member's path is its archive's path, then `!/`, then its name. Archives nest, so
//! `image.tar!/layer.tar!/usr/lib/libk.so` is a file within an archive within an archive.

use wildmatch::WildMatch;

/// What stands between an archive's path and the name of a member.
pub const SEPARATOR: &str = "!/";

/// The path of the member `name` of `archive`.
pub fn join(archive: &str, name: &str) -> String {
    format!("{archive}{SEPARATOR}{name}")
}

/// The paths of the archives that hold a member, innermost first. A file on disk has none.
pub fn archives(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(SEPARATOR).map(|(end, _)| &path[..end])
}

/// The file on disk that the path leads into: the outermost archive, or the path itself.
pub fn on_disk(path: &str) -> &str {
    path.split_once(SEPARATOR)
        .map_or(path, |(archive, _)| archive)
}

/// A member's name within its innermost archive; the whole path of a file on disk.
pub fn within_archive(path: &str) -> &str {
    path.rsplit_once(SEPARATOR).map_or(path, |(_, name)| name)
}

/// The last part of the path, whether `/` or `\` separates its folders.
pub fn file_name(path: &str) -> &str {
    // This is asked many times of each file in a folder, and bytes are quicker than characters.
    let separator = path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\'));
    separator.map_or(path, |at| &path[at + 1..])
}

/// A pattern for paths, in which `*` stands for any text and `?` for one character.
///
/// Without a `/` it is for the last name in a path. With one it is for the end of the path, from
/// one of its separators on: `kernels/*.so` matches `site/pkg/kernels/a.so`. In the glob and in
/// the path, `\` is the same as `/`.
#[derive(Clone, Debug)]
pub struct Glob(WildMatch);

impl Glob {
    /// Any text is a valid glob.
    pub fn new(pattern: &str) -> Self {
        Self(path_glob(pattern))
    }

    /// Whether it matches the name or the end of this path.
    pub fn matches(&self, path: &str) -> bool {
        matches_end(&self.0, path)
    }
}

/// A glob for [`matches_end`], whose separators are all `/`.
pub(crate) fn path_glob(pattern: &str) -> WildMatch {
    WildMatch::new(&pattern.replace('\\', "/"))
}

/// The rule of [`Glob`].
pub(crate) fn matches_end(glob: &WildMatch, path: &str) -> bool {
    if !glob.pattern_chars().contains(&'/') {
        return glob.matches(file_name(path));
    }
    if path.contains('\\') {
        return matches_end(glob, &path.replace('\\', "/"));
    }
    let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    glob.matches(path) || ends.any(|end| glob.matches(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NESTED: &str = "dist/image.tar!/layer.tar!/usr/lib/libk.so";

    #[test]
    fn a_member_is_named_after_its_archive() {
        assert_eq!(join("k.whl", "k/_C.so"), "k.whl!/k/_C.so");
    }

    #[test]
    fn a_nested_path_comes_apart() {
        let holders: Vec<_> = archives(NESTED).collect();
        assert_eq!(holders, ["dist/image.tar!/layer.tar", "dist/image.tar"]);
        assert_eq!(on_disk(NESTED), "dist/image.tar");
        assert_eq!(within_archive(NESTED), "usr/lib/libk.so");
        assert_eq!(file_name(NESTED), "libk.so");
    }

    #[test]
    fn a_glob_without_a_separator_matches_the_last_name() {
        let glob = Glob::new("lib*");
        assert!(glob.matches("usr/libk.so"));
        assert!(!glob.matches("lib/k.so"));
    }

    #[test]
    fn a_glob_with_a_separator_matches_the_end_of_the_path() {
        let glob = Glob::new("kernels/*.so");
        assert!(glob.matches("site/pkg/kernels/a.so"));
        assert!(!glob.matches("site/pkg/mykernels/a.so"));
    }

    #[test]
    fn either_separator_in_a_glob_matches_either_in_a_path() {
        assert!(Glob::new("kernels/*.dll").matches(r"C:\pkg\kernels\a.dll"));
        assert!(Glob::new(r"kernels\*.dll").matches("k.whl!/kernels/a.dll"));
    }

    #[test]
    fn a_file_on_disk_is_in_no_archive() {
        let path = r"C:\build\k.dll";
        assert_eq!(archives(path).count(), 0);
        assert_eq!(on_disk(path), path);
        assert_eq!(within_archive(path), path);
        assert_eq!(file_name(path), "k.dll");
    }
}
