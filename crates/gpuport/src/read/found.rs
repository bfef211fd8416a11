//! What reading has turned up, before files are matched with their packages.

use super::memory;
use crate::container::document::Document;
use crate::container::layer::Layer;
use crate::host::search_path::ListedFolder;
use crate::packages::manifest::Manifest;
use crate::source::paths::Link;
use gpuport_core::{Error, File, Runtime, Statement};

#[derive(Default)]
pub(crate) struct Found {
    /// The files that hold GPU code or could not be read in full.
    pub(crate) files: Vec<File>,
    /// The binaries that hold none, and use a GPU library or are one.
    pub(crate) host_files: Vec<File>,
    pub(crate) library_folders: Vec<ListedFolder>,
    pub(crate) manifests: Vec<Manifest>,
    pub(crate) linked_runtimes: Vec<LinkedRuntime>,
    /// The archives that hold a package's metadata, each after those within it.
    pub(crate) archive_sizes: Vec<ArchiveSize>,
    /// The tar files that may be layers of a container image, each after those within it.
    pub(crate) layers: Vec<Layer>,
    pub(crate) documents: Vec<Document>,
    /// The links in a folder, and those in a tar file that may stand for a layer.
    pub(crate) links: Vec<Link>,
    /// The statement that the input holds, if it is a saved one.
    pub(crate) saved: Option<Box<Statement>>,
    /// The path of a saved statement within a folder or an archive. Those are not opened.
    pub(crate) unopened_saved: Option<String>,
    #[cfg(feature = "offload")]
    pub(crate) kpack: crate::kpack::parts::Parts,
}

pub(crate) struct ArchiveSize {
    pub(crate) path: String,
    pub(crate) bytes: u64,
}

/// A GPU runtime that a host binary links, whether or not that binary holds GPU code.
pub(crate) struct LinkedRuntime {
    /// The path of the binary.
    pub(crate) path: String,
    pub(crate) runtime: Runtime,
}

impl Found {
    /// A file of which nothing could be read.
    pub(crate) fn unreadable(path: &str, error: Error) -> Self {
        Self {
            files: vec![File::new(path, Vec::new(), vec![error])],
            ..Self::default()
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.host_files.extend(other.host_files);
        self.library_folders.extend(other.library_folders);
        self.manifests.extend(other.manifests);
        self.linked_runtimes.extend(other.linked_runtimes);
        self.archive_sizes.extend(other.archive_sizes);
        self.layers.extend(other.layers);
        self.documents.extend(other.documents);
        self.links.extend(other.links);
        self.saved = self.saved.take().or(other.saved);
        self.unopened_saved = self.unopened_saved.take().or(other.unopened_saved);
        #[cfg(feature = "offload")]
        self.kpack.append(other.kpack);
    }

    /// What its lists take in memory. Modules and metadata are counted as they are read.
    pub(crate) fn memory(&self) -> u64 {
        let files = self.files.iter().chain(&self.host_files);
        let binaries = self.linked_runtimes.iter().map(|linked| &linked.path);
        let lists = self.library_folders.iter().map(|listed| &listed.path);
        let paths = binaries.chain(lists).map(|path| memory::of_path(path));
        files.map(memory::of_file).chain(paths).sum()
    }

    /// The paths of all that has a say in the statement. One path may come several times.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        let files = self.files.iter().chain(&self.host_files).map(File::path);
        let manifests = self.manifests.iter().map(Manifest::path);
        let binaries = self.linked_runtimes.iter().map(|linked| &*linked.path);
        let lists = self.library_folders.iter().map(|listed| &*listed.path);
        files.chain(manifests).chain(binaries).chain(lists)
    }

    /// Keeps what was found at some of its [paths](Self::paths).
    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.files.retain(|file| keep(file.path()));
        self.host_files.retain(|file| keep(file.path()));
        self.library_folders.retain(|listed| keep(&listed.path));
        self.manifests.retain(|manifest| keep(manifest.path()));
        self.linked_runtimes.retain(|linked| keep(&linked.path));
    }

    /// Records damage that came to light just after `path` was read, such as a wrong checksum.
    /// It puts the file's modules in doubt.
    pub(crate) fn add_damage(&mut self, path: &str, error: Error) {
        // What its tables say cannot be trusted either.
        self.host_files.pop_if(|file| file.path() == path);
        let file = self
            .files
            .pop_if(|file| file.path() == path)
            .unwrap_or_else(|| File::new(path, Vec::new(), Vec::new()));
        self.files.push(file.with_damage(error));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::{Container, ErrorKind, Module};

    fn found_in(path: &str) -> Found {
        let module = Module::new(Container::Bare, 0, 64, Vec::new());
        Found {
            files: vec![File::new(path, vec![module], Vec::new())],
            ..Found::default()
        }
    }

    fn damage() -> Error {
        Error::new(ErrorKind::Damaged, "wrong checksum")
    }

    #[test]
    fn damage_puts_the_modules_of_its_file_in_doubt() {
        let mut found = found_in("a");
        found.add_damage("a", damage());
        assert_eq!(found.files.len(), 1);
        assert!(!found.files[0].modules()[0].is_complete());
    }

    #[test]
    fn damage_to_a_file_without_gpu_code_spares_the_one_before() {
        let mut found = found_in("a");
        found.add_damage("b", damage());
        assert!(found.files[0].modules()[0].is_complete());
        assert_eq!(found.files[1].gaps(), [damage()]);
    }
}
