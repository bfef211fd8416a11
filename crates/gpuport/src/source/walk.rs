//! Lists the files under a folder.
//!
//! `walkdir` would name a file after the first link that reaches it. Here links wait until all else
//! is listed, so `libk.so.1.2` goes by that name and not by `libk.so`.

use super::disk::not_a_file;
use super::paths::Link;
use gpuport_core::Error;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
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
    walk.by_name.push(Pending::new(
        Reached::ByName,
        root.to_owned(),
        root.canonicalize()?,
    ));

    // For each real path, the path that it is listed under. Text is quicker to hash than a path.
    let mut seen: HashMap<OsString, PathBuf> = HashMap::new();
    let mut excluded = HashSet::new();
    while let Some(pending) = walk.next_pending() {
        let real_path = &pending.real_path;
        if is_excluded(&pending.path) {
            // To exclude a link says nothing about what it leads to.
            if pending.reached == Reached::ByName {
                excluded.insert(pending.real_path);
            }
            continue;
        }
        if pending.reached == Reached::ByLink
            && real_path.ancestors().any(|above| excluded.contains(above))
        {
            continue;
        }
        // systemd and others switch a file off by linking it to /dev/null.
        if real_path.as_os_str() == "/dev/null" {
            continue;
        }

        if let Some(listed) = seen.get(real_path.as_os_str()) {
            walk.listing.links.push(Link {
                path: pending.path.to_string_lossy().into(),
                target: listed.to_string_lossy().into(),
            });
            continue;
        }
        if let Err(error) = walk.visit(&pending) {
            walk.add_unlisted(pending.path.clone(), error);
        }
        seen.insert(pending.real_path.into(), pending.path);
    }
    Ok(walk.listing)
}

#[derive(PartialEq, Eq)]
enum Reached {
    ByName,
    ByLink,
}

/// Something that is still to be visited.
struct Pending {
    reached: Reached,
    path: PathBuf,
    /// With all links resolved.
    real_path: PathBuf,
    /// Set for a regular file that was listed in its folder, where asking for this costs less.
    file_size: Option<u64>,
}

impl Pending {
    fn new(reached: Reached, path: PathBuf, real_path: PathBuf) -> Self {
        Self {
            reached,
            path,
            real_path,
            file_size: None,
        }
    }
}

/// Real names are visited before links, and each in the order of their paths.
#[derive(Default)]
struct Walk {
    /// The next is last.
    by_name: Vec<Pending>,
    /// The real path that each link leads to.
    links: BTreeMap<PathBuf, PathBuf>,
    listing: Listing,
}

impl Walk {
    fn next_pending(&mut self) -> Option<Pending> {
        self.by_name.pop().or_else(|| {
            let (link, target) = self.links.pop_first()?;
            Some(Pending::new(Reached::ByLink, link, target))
        })
    }

    fn visit(&mut self, pending: &Pending) -> Result<(), Error> {
        let size = match pending.file_size {
            Some(size) => size,
            None => match fs::metadata(&pending.path)? {
                metadata if metadata.is_file() => metadata.len(),
                metadata if metadata.is_dir() => return self.visit_folder(pending),
                _ => return Err(not_a_file()),
            },
        };
        self.listing.files.push(pending.path.clone());
        self.listing.total_size = self.listing.total_size.saturating_add(size);
        Ok(())
    }

    fn visit_folder(&mut self, folder: &Pending) -> Result<(), Error> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&folder.path)? {
            match entry {
                Ok(entry) => entries.push(entry),
                Err(error) => {
                    self.add_unlisted(folder.path.clone(), error.into());
                    break;
                }
            }
        }

        entries.sort_by_cached_key(|entry| Reverse(entry.file_name()));
        for entry in entries {
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                self.follow(entry.path());
                continue;
            }
            let real_path = folder.real_path.join(entry.file_name());
            let metadata = entry.metadata().ok().filter(fs::Metadata::is_file);
            self.by_name.push(Pending {
                file_size: metadata.map(|metadata| metadata.len()),
                ..Pending::new(Reached::ByName, entry.path(), real_path)
            });
        }
        Ok(())
    }

    fn follow(&mut self, link: PathBuf) {
        match link.canonicalize() {
            Ok(target) => {
                self.links.insert(link, target);
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                self.add_unlisted(link, error.into());
            }
            // A link that leads nowhere hides nothing.
            Err(_) => {}
        }
    }

    fn add_unlisted(&mut self, path: PathBuf, error: Error) {
        self.listing.unlisted.push(Unlisted { path, error });
    }
}

#[cfg(all(test, unix))] // Making a link takes a privilege on Windows.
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
