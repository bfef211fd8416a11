//! Paths as text, for those that name nothing on this disk: in archives, and in lists of files.

use gpuport_core::member_path;

pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// Another name for a file or a folder.
pub(crate) struct Link {
    pub(crate) path: String,
    /// The path under which it was read.
    pub(crate) target: String,
}

/// The path with `/` for each `\`, so that paths from Windows compare with those in metadata.
pub(crate) fn portable(path: &str) -> String {
    path.replace('\\', "/")
}

/// The folder of a path, with its closing separator.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.len() - member_path::file_name(path).len()]
}

/// The rest of a path that is `base` or lies in it, as a folder or as an archive.
pub(crate) fn below<'a>(path: &'a str, base: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(base)?;
    let is_whole_name =
        rest.is_empty() || rest.starts_with(SEPARATORS) || rest.starts_with(member_path::SEPARATOR);
    is_whole_name.then_some(rest)
}

/// The path that `relative` names from `folder`, which ends in `/` or is empty.
///
/// An archive's top is the root of its members: `/` starts there, and `..` stops there.
pub(crate) fn resolve(folder: &str, relative: &str) -> String {
    let mut top = folder.len() - member_path::within_archive(folder).len();
    if top == 0 && folder.starts_with('/') {
        top = 1;
    }
    let start = if relative.starts_with('/') {
        &folder[..top]
    } else {
        folder
    };

    let mut path = String::with_capacity(start.len() + relative.len() + 1);
    path.push_str(start);
    for name in relative.split(SEPARATORS) {
        match name {
            "" | "." => {}
            ".." => {
                let parent = folder_of(path[top..].trim_end_matches('/'));
                path.truncate(top + parent.len());
            }
            _ => {
                path.push_str(name);
                path.push('/');
            }
        }
    }
    if path.len() > top {
        path.pop();
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_wherever_they_stand() {
        assert_eq!(resolve("/env/lib/site/", "../../bin/k"), "/env/bin/k");
        assert_eq!(resolve("site/", "./k//a/../k.so"), "site/k/k.so");
    }

    #[test]
    fn no_path_leaves_its_archive() {
        assert_eq!(resolve("d/a.tar!/b/", "../../../k"), "d/a.tar!/k");
        assert_eq!(resolve("d/a.tar!/b/", "/opt/k"), "d/a.tar!/opt/k");
    }

    #[test]
    fn an_absolute_path_ignores_the_folder() {
        assert_eq!(resolve("/env/site/", "/opt/k"), "/opt/k");
    }

    #[test]
    fn a_name_that_only_starts_alike_is_not_below() {
        assert_eq!(below("site/k/a.so", "site/k"), Some("/a.so"));
        assert_eq!(below("k.a!/a.o", "k.a"), Some("!/a.o"));
        assert_eq!(below("site/k-1.dist-info", "site/k"), None);
    }
}
