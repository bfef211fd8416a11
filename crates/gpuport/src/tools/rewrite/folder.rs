//! Copies a folder with its links, permissions and times, and with the edits in its files.

use super::job::Job;
use super::output::staging::unnamed_file;
use super::record::{self, Hashing};
use gpuport_core::Error;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};
use walkdir::WalkDir;

pub(super) struct Folder {
    root: PathBuf,
    /// Each folder comes before what is in it. The root is the first.
    items: Vec<Item>,
}

struct Item {
    /// As the statement names it.
    path: PathBuf,
    /// From the root.
    relative: PathBuf,
    metadata: fs::Metadata,
}

impl Item {
    /// A link has edits only if it leads out of the folder. It then becomes a file of its own.
    fn has_edits(&self, job: &Job<'_>) -> bool {
        job.has_edits_in(&self.path.to_string_lossy()) && self.path.is_file()
    }

    /// A link or a folder has none.
    fn length(&self) -> u64 {
        if self.metadata.is_file() {
            self.metadata.len()
        } else {
            0
        }
    }

    fn is_record(&self) -> bool {
        let folder = self.relative.parent().and_then(Path::extension);
        self.relative.ends_with("RECORD") && folder.is_some_and(|ending| ending == "dist-info")
    }
}

impl Folder {
    pub(super) fn list(root: &Path) -> Result<Self, Error> {
        let mut items = Vec::new();
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry.map_err(io::Error::from)?;
            let metadata = match entry.depth() {
                0 => fs::metadata(root)?,
                _ => entry.metadata().map_err(io::Error::from)?,
            };
            let path = entry.into_path();
            items.push(Item {
                relative: path.strip_prefix(root).unwrap_or(&path).to_owned(),
                path,
                metadata,
            });
        }
        let root = root.to_owned();
        Ok(Self { root, items })
    }

    /// The length of all its regular files.
    pub(super) fn size(&self) -> u64 {
        self.items.iter().map(Item::length).sum()
    }

    /// Writes the files that have edits under `copy`, or else only to read them back. It gives the
    /// size that the whole copy will have.
    pub(super) fn write_edited(
        &self,
        job: &mut Job<'_>,
        copy: Option<&Path>,
    ) -> Result<u64, Error> {
        let mut size = 0;
        for item in &self.items {
            if item.has_edits(job) {
                size += copy_file(item, job, copy).map_err(|error| in_item(error, item))?;
                continue;
            }
            size += item.length();
            if copy.is_none() {
                job.pass_over(item.length());
            }
        }
        Ok(size)
    }

    /// Completes the copy. Pipes, sockets and devices are left out.
    pub(super) fn write_rest(&self, job: &mut Job<'_>, copy: &Path) -> Result<(), Error> {
        let edited = self.items.iter().filter(|item| item.has_edits(job));
        let edited: HashSet<&Path> = edited.map(|item| item.relative.as_path()).collect();

        for item in &self.items {
            if !edited.contains(item.relative.as_path()) {
                let copied = self.copy_item(item, &edited, job, copy);
                copied.map_err(|error| in_item(error, item))?;
            }
        }
        // A folder may be read-only, so this waits until all is in it.
        for item in self
            .items
            .iter()
            .rev()
            .filter(|item| item.metadata.is_dir())
        {
            fs::set_permissions(copy.join(&item.relative), item.metadata.permissions())?;
        }
        Ok(())
    }

    fn copy_item(
        &self,
        item: &Item,
        edited: &HashSet<&Path>,
        job: &mut Job<'_>,
        copy: &Path,
    ) -> Result<(), Error> {
        let place = copy.join(&item.relative);
        if item.metadata.is_dir() {
            fs::create_dir_all(place)?;
        } else if item.is_record() && item.path.is_file() && !edited.is_empty() {
            job.pass_over(item.length());
            fs::write(&place, updated_record(item, edited, copy)?)?;
            fs::set_permissions(place, permissions_for_copy(&fs::metadata(&item.path)?))?;
        } else if item.metadata.is_symlink() {
            make_link(&self.link_target(item)?, &place, item.path.is_dir())?;
        } else if item.metadata.is_file() {
            copy_file(item, job, Some(copy))?;
        }
        Ok(())
    }

    /// An absolute link into the folder would lead back to the input, so it is made relative.
    fn link_target(&self, link: &Item) -> io::Result<PathBuf> {
        let target = fs::read_link(&link.path)?;
        if target.is_absolute()
            && let Ok(real) = target.canonicalize()
            && let Ok(inside) = real.strip_prefix(self.root.canonicalize()?)
        {
            let up = link
                .relative
                .components()
                .skip(1)
                .map(|_| Component::ParentDir);
            let path = [Component::CurDir].into_iter().chain(up);
            return Ok(path.chain(inside.components()).collect());
        }
        Ok(target)
    }
}

/// Gives the length of the new file.
fn copy_file(item: &Item, job: &mut Job<'_>, copy: Option<&Path>) -> Result<u64, Error> {
    let input = fs::File::open(&item.path)?;
    let output = match copy {
        Some(copy) => create(&copy.join(&item.relative))?,
        None => unnamed_file(None)?,
    };
    job.copy(&item.path.to_string_lossy(), &input, &output)?;

    // Python takes its compiled files for stale if their sources' times change.
    let metadata = input.metadata()?;
    if !item.has_edits(job) {
        output.set_modified(metadata.modified()?)?;
    }
    output.set_permissions(permissions_for_copy(&metadata))?;
    Ok(output.metadata()?.len())
}

fn create(path: &Path) -> io::Result<fs::File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)
}

/// A record's paths start at the folder that holds its `.dist-info`.
fn updated_record(record: &Item, edited: &HashSet<&Path>, copy: &Path) -> Result<Vec<u8>, Error> {
    let site = record.relative.ancestors().nth(2).unwrap_or(Path::new(""));
    record::updated(&fs::read(&record.path)?, |listed| {
        let path = without_dots(&site.join(listed));
        let Some(path) = path.filter(|path| edited.contains(path.as_path())) else {
            return Ok(None);
        };
        let mut hashing = Hashing::new(io::sink());
        io::copy(&mut fs::File::open(copy.join(path))?, &mut hashing)?;
        Ok(Some(hashing.finish()))
    })
}

/// `None` if the path leads out of the folder that it starts in.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.into_iter().collect())
}

/// The copy belongs to whoever makes it, so it must not be set-user-ID or set-group-ID.
pub(super) fn permissions_for_copy(original: &fs::Metadata) -> fs::Permissions {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::Permissions::from_mode(original.permissions().mode() & 0o777)
    }
    #[cfg(not(unix))]
    original.permissions()
}

#[cfg(unix)]
fn make_link(target: &Path, link: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn make_link(target: &Path, link: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

#[cfg(not(any(unix, windows)))]
fn make_link(_: &Path, _: &Path, _: bool) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn in_item(error: Error, item: &Item) -> Error {
    error.within(item.relative.display())
}
