//! Writes a report to a file: whole or not at all, and never over an input.
//!
//! **Not part of the public API:** this module may change in any release.

use gpuport_core::{Statement, member_path};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// `paths` are the inputs as they were named, and `statement` is what was found there.
pub fn write(
    path: &Path,
    paths: &[PathBuf],
    statement: &Statement,
    write_report: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let named = paths.iter().map(PathBuf::as_path);
    let found = statement.all_files();
    let found = found.map(|file| Path::new(member_path::on_disk(file.path())));
    write_beside(path, named.chain(found), write_report)
}

fn write_beside<'a>(
    path: &Path,
    inputs: impl Iterator<Item = &'a Path>,
    write_report: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        // A pipe or a terminal cannot be replaced.
        return write_report(&mut File::create(path)?);
    }

    // A link stays, and what it leads to is replaced.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if earlier.is_some()
        && inputs
            .flat_map(fs::canonicalize)
            .any(|input| input == target)
    {
        return Err(io::Error::other(
            "this is an input, and was not overwritten",
        ));
    }

    // Made by `File`, it has a new file's usual permissions and not those of a private one.
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new()
        .prefix(".gpuport-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(earlier) = earlier {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    write_report(draft.as_file_mut())?;
    draft.persist(&target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::iter;
    use std::path::PathBuf;
    use tempfile::TempDir;

    fn existing_file(folder: &TempDir) -> PathBuf {
        let path = folder.path().join("page.html");
        fs::write(&path, "old").unwrap();
        path
    }

    #[test]
    fn an_earlier_file_is_replaced() {
        let folder = TempDir::new().unwrap();
        let path = existing_file(&folder);
        write_beside(&path, iter::empty(), |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(path).unwrap(), b"new");
    }

    #[test]
    fn a_failure_halfway_leaves_the_folder_as_it_was() {
        let folder = TempDir::new().unwrap();
        let path = existing_file(&folder);
        let result = write_beside(&path, iter::empty(), |out| {
            out.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });

        assert!(result.is_err());
        assert_eq!(fs::read(path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn an_input_is_kept_however_its_path_is_spelled() {
        let folder = TempDir::new().unwrap();
        let path = existing_file(&folder);
        let input = folder.path().join("./page.html");

        assert!(write_beside(&path, iter::once(&*input), |_| Ok(())).is_err());
        assert_eq!(fs::read(path).unwrap(), b"old");
    }
}
