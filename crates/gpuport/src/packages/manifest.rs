//! Recognises a package's metadata file by its path, and reads it.

use super::description::Description;
use super::{debian, wheel};
use crate::source::input::Input;
use gpuport_core::member_path;

/// No more of a metadata file is read.
const MAX_SIZE: u64 = 32 << 20;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// One metadata file. Several can describe one package.
pub(crate) struct Manifest {
    pub(super) path: String,
    /// The same for all metadata files of one package.
    pub(super) key: String,
    /// The folder that the package's files are named from, with its closing separator.
    pub(super) root: String,
    pub(super) description: Description,
}

impl Manifest {
    /// `None` if this is no metadata file. The input is then left untouched.
    pub(crate) fn read(path: &str, input: &mut Input<'_>) -> Option<Self> {
        // For `site/k-1.0.dist-info/RECORD`, the root is `site/`.
        let (folder, file_name) = path.rsplit_once(SEPARATORS)?;
        let folder_name = member_path::file_name(folder);
        let root = folder.strip_suffix(folder_name)?;
        let mut text = || String::from_utf8_lossy(input.get(0, MAX_SIZE)).into_owned();

        #[cfg(feature = "archives")]
        if is_conda_metadata(folder_name, file_name) {
            return Some(Self {
                path: path.into(),
                // `conda-meta` holds one file for each of many packages.
                key: path.into(),
                root: conda_root(root),
                description: super::conda::index(&text())?,
            });
        }

        let description = match (folder_name.strip_suffix(".dist-info"), file_name) {
            (Some(_), "METADATA") => wheel::metadata(&text()),
            (Some(_), "WHEEL") => wheel::tags(&text())?,
            (Some(stem), "RECORD") => wheel::record(stem, &text()),
            // The "folder" is an inner archive: `k.deb!/control.tar.xz!/control`.
            (None, "control") if folder_name.starts_with("control.tar") => debian::control(&text()),
            _ => return None,
        };
        Some(Self {
            path: path.into(),
            key: folder.into(),
            root: root.into(),
            description,
        })
    }
}

#[cfg(feature = "archives")]
fn is_conda_metadata(folder_name: &str, file_name: &str) -> bool {
    match folder_name {
        "conda-meta" => file_name.ends_with(".json"),
        "info" => file_name == "index.json",
        _ => false,
    }
}

/// A `.conda` file keeps its metadata in one inner archive, `info-NAME.tar.zst`, and its files in
/// another. So that metadata speaks for the whole of the outer archive.
#[cfg(feature = "archives")]
fn conda_root(root: &str) -> String {
    if let Some(inner) = member_path::archives(root).next()
        && member_path::within_archive(inner).starts_with("info-")
        && let Some(outer) = member_path::archives(inner).next()
    {
        return member_path::join(outer, "");
    }
    root.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str, text: &str) -> Option<Manifest> {
        Manifest::read(path, &mut Input::memory(text.as_bytes()))
    }

    #[test]
    fn the_files_of_a_dist_info_folder_share_a_key_and_a_root() {
        let metadata = read("site/k-1.dist-info/METADATA", "Name: k").unwrap();
        let record = read("site/k-1.dist-info/RECORD", "k.so,,").unwrap();
        assert_eq!(metadata.key, record.key);
        assert_eq!(record.root, "site/");
    }

    #[test]
    fn a_file_of_the_same_name_elsewhere_is_no_metadata() {
        assert!(read("docs/METADATA", "Name: k").is_none());
        assert!(read("debian/control", "Package: k").is_none());
    }

    #[test]
    fn a_control_file_speaks_for_the_whole_debian_package() {
        let manifest = read("k.deb!/control.tar.xz!/control", "Package: k").unwrap();
        assert_eq!(manifest.root, "k.deb!/");
    }

    #[test]
    #[cfg(feature = "archives")]
    fn an_index_speaks_for_the_whole_conda_package_in_both_formats() {
        let root = |path| read(path, r#"{"name": "k", "version": "1"}"#).unwrap().root;
        assert_eq!(
            root("k.conda!/info-k.tar.zst!/info/index.json"),
            "k.conda!/"
        );
        assert_eq!(root("k.tar.bz2!/info/index.json"), "k.tar.bz2!/");
    }
}
