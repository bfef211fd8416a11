//! Recognises a package's metadata file by its path, and reads it.

use super::description::Description;
use super::{debian, wheel};
use crate::read::budget::Budget;
#[cfg(feature = "archives")]
use crate::read::json;
use crate::read::memory;
use crate::read::work::Work;
use crate::source::input::Input;
use crate::source::paths::SEPARATORS;
use gpuport_core::member_path;

/// No more of a metadata file is read.
pub(super) const MAX_SIZE: u64 = 32 << 20;

/// One metadata file. Several can describe one package.
pub(crate) struct Manifest {
    path: String,
    pub(super) description: Description,
}

impl Manifest {
    /// Whether a file at this path is taken for metadata.
    pub(crate) fn is_at(path: &str) -> bool {
        Kind::of(path).is_some()
    }

    /// `None` if this is no metadata file, and the input is then left untouched. `None` too if the
    /// budget does not allow for it.
    pub(crate) fn read(budget: &Budget, path: &str, input: &mut Input<'_>) -> Option<Self> {
        let kind = Kind::of(path)?;
        let bytes = input.get(0, MAX_SIZE);
        budget.record_work(Work::PARSED_BYTE.times(bytes.len() as u64));

        // A `RECORD` of short rows grows a hundredfold, so its rows are counted before it is parsed.
        if let Kind::WheelRecord { .. } = kind {
            let rows = memchr::memchr2_iter(b'\n', b'\r', bytes).count() as u64;
            budget.check_room_for(rows * memory::of_text("")).ok()?;
        }

        let text = String::from_utf8_lossy(bytes);
        let description = match kind {
            Kind::WheelMetadata => wheel::metadata(&text),
            Kind::WheelTags => wheel::tags(&text)?,
            Kind::WheelRecord { stem } => wheel::record(stem, &text),
            #[cfg(feature = "archives")]
            Kind::Conda => super::conda::index(&json::parse(budget, text.as_bytes())?)?,
            Kind::DebianControl => debian::control(&text),
        };
        budget.count_memory(description.memory(path)).ok()?;
        Some(Self {
            path: path.into(),
            description,
        })
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    /// The same for all metadata files of one package, given the `path` of one.
    pub(super) fn key(path: &str) -> &str {
        match Kind::of(path) {
            // `conda-meta` holds one file for each of many packages.
            #[cfg(feature = "archives")]
            Some(Kind::Conda) => path,
            _ => parent(path),
        }
    }

    /// The folder that a package's files are named from, with its closing separator. For the
    /// `path` `site/k-1.0.dist-info/RECORD` it is `site/`.
    pub(super) fn root(path: &str) -> String {
        let folder = parent(path);
        let root = &folder[..folder.len() - member_path::file_name(folder).len()];
        match Kind::of(path) {
            #[cfg(feature = "archives")]
            Some(Kind::Conda) => conda_root(root),
            _ => root.into(),
        }
    }
}

enum Kind<'a> {
    WheelMetadata,
    WheelTags,
    WheelRecord {
        /// The folder's name without `.dist-info`.
        stem: &'a str,
    },
    #[cfg(feature = "archives")]
    Conda,
    DebianControl,
}

impl<'a> Kind<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let folder_name = member_path::file_name(parent(path));
        let file_name = member_path::file_name(path);
        if let Some(stem) = folder_name.strip_suffix(".dist-info") {
            return match file_name {
                "METADATA" => Some(Self::WheelMetadata),
                "WHEEL" => Some(Self::WheelTags),
                "RECORD" => Some(Self::WheelRecord { stem }),
                _ => None,
            };
        }
        match (folder_name, file_name) {
            #[cfg(feature = "archives")]
            ("info", "index.json") => Some(Self::Conda),
            #[cfg(feature = "archives")]
            ("conda-meta", _) if file_name.ends_with(".json") => Some(Self::Conda),
            // The "folder" is an inner archive: `k.deb!/control.tar.xz!/control`.
            (_, "control") if folder_name.starts_with("control.tar") => Some(Self::DebianControl),
            _ => None,
        }
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once(SEPARATORS)
        .map_or("", |(folder, _)| folder)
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
        Manifest::read(
            &Budget::default(),
            path,
            &mut Input::memory(text.as_bytes()),
        )
    }

    #[test]
    fn the_files_of_a_dist_info_folder_share_a_key_and_a_root() {
        let metadata = "site/k-1.dist-info/METADATA";
        let record = "site/k-1.dist-info/RECORD";
        assert_eq!(Manifest::key(metadata), Manifest::key(record));
        assert_eq!(Manifest::root(record), "site/");
    }

    #[test]
    fn a_file_of_the_same_name_elsewhere_is_no_metadata() {
        assert!(read("docs/METADATA", "Name: k").is_none());
        assert!(read("debian/control", "Package: k").is_none());
    }

    #[test]
    fn a_control_file_speaks_for_the_whole_debian_package() {
        assert_eq!(Manifest::root("k.deb!/control.tar.xz!/control"), "k.deb!/");
    }

    #[test]
    #[cfg(feature = "archives")]
    fn an_index_speaks_for_the_whole_conda_package_in_both_formats() {
        let root = Manifest::root;
        assert_eq!(
            root("k.conda!/info-k.tar.zst!/info/index.json"),
            "k.conda!/"
        );
        assert_eq!(root("k.tar.bz2!/info/index.json"), "k.tar.bz2!/");
    }
}
