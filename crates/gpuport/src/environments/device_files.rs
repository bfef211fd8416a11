//! Devices from a file that describes them, or from a folder of such files.

use crate::devices::read_devices;
use crate::environments::list::{Entry, Environments};
use gpuport_core::{Device, Error, ErrorKind};
use std::path::Path;
use walkdir::WalkDir;

/// The devices that a file describes, or the files in a folder do. An error's message names the
/// file that it is about.
pub fn devices_at(path: &Path) -> Result<Vec<Device>, Error> {
    let mut list = Environments::default();
    add(path, &mut list)?;
    let devices = list.entries.iter().filter_map(|it| it.environment.device());
    Ok(devices.cloned().collect())
}

/// Adds the devices that `path` describes. An error's message names the file that it is about.
pub(super) fn add(path: &Path, list: &mut Environments) -> Result<(), Error> {
    if path.is_dir() {
        add_folder(path, list)
    } else {
        add_file(path, list)
    }
}

fn add_file(path: &Path, list: &mut Environments) -> Result<(), Error> {
    let bytes = std::fs::read(path).map_err(|error| in_file(path, error.into()))?;
    let devices = read_devices(&bytes).map_err(|error| in_file(path, error))?;
    for device in devices {
        list.entries.push(Entry {
            environment: device.into(),
            device_file: Some(path.to_owned()),
            hosts: None,
        });
    }
    Ok(())
}

fn add_folder(folder: &Path, list: &mut Environments) -> Result<(), Error> {
    let count_before = list.entries.len();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        // The walker's message names the path.
        let entry = entry.map_err(|error| Error::new(ErrorKind::Io, error.to_string()))?;
        let path = entry.path();
        if !path.is_file() {
            continue;
        }
        match add_file(path, list) {
            Ok(()) => {}
            // A `.json` file that cannot be read may be the device that matters; a README is not.
            Err(error) if is_json(path) => return Err(error),
            Err(_) => list.notes.push(format!(
                "skipped {}, which is not a device description",
                path.display()
            )),
        }
    }

    if list.entries.len() == count_before {
        let message = "this folder has no device description";
        return Err(in_file(folder, Error::new(ErrorKind::WrongFormat, message)));
    }
    Ok(())
}

fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn in_file(path: &Path, error: Error) -> Error {
    Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use tempfile::TempDir;

    const DEVICE: &str = "../../corpus/devices/nvidia-h200-580.json";

    fn folder_with_devices(names: &[&str]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::copy(DEVICE, path).unwrap();
        }
        folder
    }

    fn read(folder: &TempDir) -> Result<Environments, Error> {
        let mut list = Environments::default();
        add(folder.path(), &mut list)?;
        Ok(list)
    }

    #[test]
    fn a_folder_is_read_with_its_subfolders_in_order_of_name() {
        let folder = folder_with_devices(&["b.json", "a/z.json"]);
        let list = read(&folder).unwrap();
        let files: Vec<_> = list.entries().iter().flat_map(Entry::device_file).collect();
        let expected = ["a/z.json", "b.json"].map(|name| folder.path().join(name));
        assert_eq!(files, expected);
    }

    #[test]
    fn a_file_of_another_kind_is_skipped_with_a_note() {
        let folder = folder_with_devices(&["a.json"]);
        fs::write(folder.path().join("README"), "Our phones").unwrap();
        let list = read(&folder).unwrap();
        assert_eq!(list.entries().len(), 1);
        assert!(list.notes()[0].contains("README"));
    }

    #[test]
    fn a_broken_json_file_is_an_error_that_names_it() {
        let folder = folder_with_devices(&["a.json"]);
        fs::write(folder.path().join("broken.JSON"), "{").unwrap();
        assert!(read(&folder).unwrap_err().message().contains("broken.JSON"));
    }

    #[test]
    fn a_folder_without_devices_is_an_error() {
        let error = read(&folder_with_devices(&[])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongFormat);
    }
}
