//! Lists the files under a folder.
//!
//! `walkdir` would name a file after the first link that reaches it. Here links wait until all else
//! is listed, so `libk.so.1.2` goes by that name and not by `libk.so`.

use super::disk::not_a_file;
use super::paths::Link;
use gpuport_core::Error;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Default)]
pub(crate) struct Listing {
    /// Every regular file, once.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) total_size: u64,
    pub(crate) unlisted: Vec<Unlisted>,
    /// The further names of what is listed under another.
    pub(crate) links: Vec<Link>,
}

/// Something that may hold GPU code and cannot be read, such as a closed folder or a pipe.
pub(crate) struct Unlisted {
    pub(crate) path: PathBuf,
    pub(crate) error: Error,
}

/// Lists all but what `is_excluded` picks, which no link leads back to either.
///
/// It is an error only if `root` itself cannot be listed.
pub(crate) fn folder(root: &Path, is_excluded: impl Fn(&Path) -> bool) -> Result<Listing, Error> {
    fs::read_dir(root)?;
    let mut walk = Walk::default();
    walk.add_pending(Reached::ByName, root.to_owned(), root.canonicalize()?);

    // For each real path, the path that it is listed under.
    let mut seen: HashMap<PathBuf, PathBuf> = HashMap::new();
    let mut excluded = HashSet::new();
    while let Some((pending, real_path)) = walk.pending.pop_first() {
        if is_excluded(&pending.path) {
            // To exclude a link says nothing about what it leads to.
            if pending.reached == Reached::ByName {
                excluded.insert(real_path);
            }
            continue;
        }
        if pending.reached == Reached::ByLink
            && real_path.ancestors().any(|above| excluded.contains(above))
        {
            continue;
        }
        // systemd and others switch a file off by linking it to /dev/null.
        if real_path == Path::new("/dev/null") {
            continue;
        }

        if let Some(listed) = seen.get(&real_path) {
            walk.listing.links.push(Link {
                path: pending.path.to_string_lossy().into(),
                target: listed.to_string_lossy().into(),
            });
            continue;
        }
        if let Err(error) = walk.visit(&pending.path, &real_path) {
            walk.add_unlisted(pending.path.clone(), error);
        }
        seen.insert(real_path, pending.path);
    }
    Ok(walk.listing)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reached {
    ByName,
    ByLink,
}

/// Ordered as it is visited: real names before links, then by path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    reached: Reached,
    path: PathBuf,
}

#[derive(Default)]
struct Walk {
    /// What is still to be visited, with the path that it has once all links are resolved.
    pending: BTreeMap<Pending, PathBuf>,
    listing: Listing,
}

impl Walk {
    fn visit(&mut self, path: &Path, real_path: &Path) -> Result<(), Error> {
        let metadata = fs::metadata(path)?;
        if metadata.is_file() {
            self.listing.files.push(path.to_owned());
            self.listing.total_size = self.listing.total_size.saturating_add(metadata.len());
            return Ok(());
        }
        if !metadata.is_dir() {
            return Err(not_a_file());
        }

        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry.file_type()?.is_symlink() {
                self.follow(entry.path());
            } else {
                let real_path = real_path.join(entry.file_name());
                self.add_pending(Reached::ByName, entry.path(), real_path);
            }
        }
        Ok(())
    }

    fn follow(&mut self, link: PathBuf) {
        match link.canonicalize() {
            Ok(target) => self.add_pending(Reached::ByLink, link, target),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                self.add_unlisted(link, error.into());
            }
            // A link that leads nowhere hides nothing.
            Err(_) => {}
        }
    }

    fn add_pending(&mut self, reached: Reached, path: PathBuf, real_path: PathBuf) {
        self.pending.insert(Pending { reached, path }, real_path);
    }

    fn add_unlisted(&mut self, path: PathBuf, error: Error) {
        self.listing.unlisted.push(Unlisted { path, error });
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    fn folder(root: &Path) -> Result<Listing, Error> {
        super::folder(root, |_| false)
    }

    #[test]
    fn a_file_goes_by_its_own_name_and_not_by_a_link() {
        let root = tempfile::tempdir().unwrap();
        let library = root.path().join("libk.so.1");
        fs::write(&library, "12345").unwrap();
        symlink(&library, root.path().join("libk.so")).unwrap();

        let listing = folder(root.path()).unwrap();
        assert_eq!(listing.files, [library]);
        assert_eq!(listing.total_size, 5);
    }

    #[test]
    fn a_link_out_of_the_folder_is_followed() {
        let root = tempfile::tempdir().unwrap();
        let outside = tempfile::NamedTempFile::new().unwrap();
        let link = root.path().join("link");
        symlink(&outside, &link).unwrap();

        assert_eq!(folder(root.path()).unwrap().files, [link]);
    }

    #[test]
    fn loops_and_dead_links_are_passed_over() {
        let root = tempfile::tempdir().unwrap();
        symlink(root.path(), root.path().join("loop")).unwrap();
        symlink("missing", root.path().join("dead")).unwrap();

        let listing = folder(root.path()).unwrap();
        assert!(listing.files.is_empty());
        assert!(listing.unlisted.is_empty());
    }

    #[test]
    fn a_missing_folder_is_an_error() {
        let root = tempfile::tempdir().unwrap();
        assert!(folder(&root.path().join("missing")).is_err());
    }
}
