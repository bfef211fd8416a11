//! Holds an output until it is complete, and then gives it its name.
//!
//! A file has no name until then, so it vanishes however the process ends. A folder must have one.
//! It is hidden beside the output, and removed after an error or an interrupt. If the process is
//! killed outright, the next rewrite into the same folder removes it.

use super::destination::Destination;
use super::sparse::write_sparsely;
use crate::read::interrupt::Interrupt;
use gpuport_core::Error;
use std::fs;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::RwLockReadGuard;
use tempfile::{Builder, TempDir, TempPath};

const PREFIX: &str = ".gpuport-unfinished-";

/// A file with no name, on the destination's file system if there is a destination.
pub(crate) fn unnamed_file(destination: Option<&Destination>) -> io::Result<fs::File> {
    match destination {
        Some(destination) => tempfile::tempfile_in(&destination.nearest_folder),
        None => tempfile::tempfile(),
    }
}

pub(crate) fn publish_file(
    file: &fs::File,
    permissions: fs::Permissions,
    destination: &Destination,
    interrupt: &Interrupt,
) -> Result<(), Error> {
    let _unfinished = interrupt.defer()?;
    let folder = &destination.nearest_folder;
    file.sync_all()?;
    let named = link(file, folder).or_else(|_| named_copy(file, folder))?;
    fs::set_permissions(&named, permissions)?;

    destination.make_parents()?;
    let renamed = if destination.may_overwrite {
        named.persist(&destination.path)
    } else {
        named.persist_noclobber(&destination.path)
    };
    Ok(renamed.map_err(|error| error.error)?)
}

#[cfg(target_os = "linux")]
fn link(file: &fs::File, folder: &Path) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;

    let source = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link_to = |path: &Path| Ok(linkat(CWD, &source, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
    let linked = Builder::new().prefix(PREFIX).make_in(folder, link_to)?;
    Ok(linked.into_temp_path())
}

#[cfg(not(target_os = "linux"))]
fn link(_: &fs::File, _: &Path) -> io::Result<TempPath> {
    Err(io::ErrorKind::Unsupported.into())
}

/// For systems that cannot give a name to a file that has none.
fn named_copy(mut file: &fs::File, folder: &Path) -> Result<TempPath, Error> {
    let copy = Builder::new().prefix(PREFIX).tempfile_in(folder)?;
    file.rewind()?;
    write_sparsely(copy.as_file(), |output| Ok(io::copy(&mut file, output)?))?;
    copy.as_file().sync_all()?;
    Ok(copy.into_temp_path())
}

/// The fields are dropped in this order, so the folder is gone before anyone is told so.
pub(crate) struct StagedFolder<'a> {
    folder: TempDir,
    /// Shows other processes that the folder is in use, where the system can lock a folder.
    _lock: Option<fs::File>,
    _unfinished: RwLockReadGuard<'a, ()>,
}

impl<'a> StagedFolder<'a> {
    pub(crate) fn new(destination: &Destination, interrupt: &'a Interrupt) -> Result<Self, Error> {
        let unfinished = interrupt.defer()?;
        remove_abandoned(&destination.nearest_folder);
        let folder = Builder::new()
            .prefix(PREFIX)
            .tempdir_in(&destination.nearest_folder)?;
        Ok(Self {
            _lock: lock(folder.path()),
            folder,
            _unfinished: unfinished,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn publish(mut self, destination: &Destination) -> Result<(), Error> {
        destination.make_parents()?;
        // Windows renames nothing onto a folder. This removes only an empty one, or else nothing.
        let _ = fs::remove_dir(&destination.path);
        fs::rename(self.folder.path(), &destination.path)?;
        self.folder.disable_cleanup(true);
        Ok(())
    }
}

fn lock(folder: &Path) -> Option<fs::File> {
    let handle = fs::File::open(folder).ok()?;
    handle.try_lock().ok()?;
    Some(handle)
}

/// Removes the unfinished folders that no process holds. Failing to does no harm.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        // One that is still empty may be about to be locked.
        let is_started = || fs::read_dir(&path).is_ok_and(|mut all| all.next().is_some());
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && is_started()
            && lock(&path).is_some()
        {
            let _ = fs::remove_dir_all(&path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_file_that_cannot_be_linked_is_copied_whole() {
        let folder = tempfile::tempdir().unwrap();
        let mut file = unnamed_file(None).unwrap();
        file.write_all(b"code\0\0").unwrap();
        let copy = named_copy(&file, folder.path()).unwrap();
        assert_eq!(fs::read(copy).unwrap(), b"code\0\0");
    }

    #[test]
    #[cfg(unix)] // Windows cannot lock a folder.
    fn only_an_unfinished_folder_that_nobody_holds_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let make = |name: String| {
            let path = parent.path().join(name);
            fs::create_dir_all(path.join("lib")).unwrap();
            path
        };
        let abandoned = make(format!("{PREFIX}a"));
        let held = make(format!("{PREFIX}b"));
        let other = make("other".into());

        let _lock = lock(&held).unwrap();
        remove_abandoned(parent.path());
        assert!(!abandoned.exists());
        assert!(held.exists());
        assert!(other.exists());
    }
}
