//! Lists the files under a folder.

use crate::read::found::Found;
use crate::{Error, reader::not_a_file};
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Every file once, with its size, and gaps for whatever cannot be listed.
///
/// Links are followed after all else, so a file goes by its own name where it has one under `root`.
pub(crate) fn folder(root: &Path) -> Result<(Vec<(PathBuf, u64)>, Found), Error> {
    fs::read_dir(root)?;
    let (mut files, mut gaps, mut seen) = (Vec::new(), Found::default(), HashSet::new());
    let mut gap = |path: &Path, error: Error| gaps.add(Found::gap(&path.to_string_lossy(), error));
    // Keyed by whether it is a link and by the path to show, with the path that all links resolve to.
    let mut pending = BTreeMap::from([((false, root.to_owned()), root.canonicalize()?)]);
    while let Some(((_, path), real)) = pending.pop_first() {
        if real == Path::new("/dev/null") || !seen.insert(real.clone()) {
            continue;
        }
        let listed = fs::metadata(&path).and_then(|metadata| {
            if metadata.is_file() {
                files.push((path.clone(), metadata.len()));
            } else if !metadata.is_dir() {
                return Err(not_a_file().into());
            }
            for entry in metadata
                .is_dir()
                .then(|| fs::read_dir(&path))
                .transpose()?
                .into_iter()
                .flatten()
            {
                let entry = entry?;
                if !entry.file_type()?.is_symlink() {
                    pending.insert((false, entry.path()), real.join(entry.file_name()));
                    continue;
                }
                // A link that leads nowhere hides nothing.
                match entry.path().canonicalize() {
                    Ok(target) => _ = pending.insert((true, entry.path()), target),
                    Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                        gap(&entry.path(), error.into())
                    }
                    Err(_) => {}
                }
            }
            Ok(())
        });
        if let Err(error) = listed {
            gap(&path, error.into());
        }
    }
    Ok((files, gaps))
}

/// A pipe that the caller names is read as a stream. A device may never end.
pub(crate) fn refuse_device(metadata: &fs::Metadata) -> Result<(), Error> {
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type()) {
        return Err(not_a_file());
    }
    Ok(())
}
